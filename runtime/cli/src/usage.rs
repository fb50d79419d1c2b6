//! Shows what clap has to say in place of a run: the help, the version, or why the call is wrong.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::CommandFactory;
use clap::builder::StyledStr;
use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::arguments::{Arguments, Messages};
use crate::session::{Session, Stop};
use crate::streams;
use crate::wording::list;

const WRONG_CALL: u8 = 2;

pub fn show(mut answer: clap::Error) -> ExitCode {
    if !answer.use_stderr() {
        let text = render(&answer, streams::takes_colour(&io::stdout()));
        let printed = streams::print(|out| out.write_all(text.as_bytes()));
        return Session::new(Messages::default()).finish(printed.map_err(Stop::Error));
    }
    if let Some(tip) = tip(&answer) {
        answer.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![StyledStr::from(tip)]));
    }
    streams::tell(&render(&answer, streams::takes_colour(&io::stderr())));
    WRONG_CALL.into()
}

fn render(answer: &clap::Error, in_colour: bool) -> String {
    if in_colour { answer.render().ansi().to_string() } else { answer.render().to_string() }
}

/// For the mistakes on which clap's own tip is missing or misleads.
fn tip(answer: &clap::Error) -> Option<String> {
    let understood = Arguments::command().ignore_errors(true).try_get_matches().ok();
    let command = understood.as_ref().and_then(clap::ArgMatches::subcommand_name);
    let is_misspelt = answer.get(ContextKind::SuggestedArg).or(answer.get(ContextKind::SuggestedSubcommand)).is_some();
    if is_misspelt {
        return None;
    }
    match (answer.kind(), command) {
        (ErrorKind::InvalidSubcommand, _) => {
            let all = Arguments::command();
            let names: Vec<&str> = all.get_subcommands().map(clap::Command::get_name).collect();
            Some(format!("the commands are {}", list(&names)))
        }
        (ErrorKind::UnknownArgument, None) => Some("the command comes first: 'isakit check -I DIR mac.isa'".into()),
        (ErrorKind::UnknownArgument, Some("cc")) => {
            Some("clang's arguments go after the ISA: 'isakit cc mac.isa -O2 main.c'".into())
        }
        (ErrorKind::UnknownArgument, Some("run")) => {
            Some("the program's arguments go after it; to give flags to clang, compile with 'isakit cc' first".into())
        }
        (ErrorKind::MissingRequiredArgument, Some("run")) => {
            Some("name both the ISA and the program: 'isakit run rv32imac main.c'".into())
        }
        _ => None,
    }
}
