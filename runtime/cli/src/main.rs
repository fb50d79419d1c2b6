//! The `isakit` command.

mod arguments;
mod backend;
mod commands;
mod definitions;
mod experiment;
mod findings;
mod input;
mod interruption;
mod output;
mod progress;
mod session;
mod streams;
mod trials;
mod usage;
mod wording;

use std::process::ExitCode;

use arguments::{Arguments, Command};
use session::Session;

fn main() -> ExitCode {
    let Arguments { command, messages } = match Arguments::read() {
        Ok(arguments) => arguments,
        Err(answer) => return usage::show(answer),
    };
    let mut session = Session::new(messages);
    let outcome = match command {
        Command::New(arguments) => commands::new::run(&session, &arguments),
        Command::Check(arguments) => commands::check::run(&mut session, &arguments),
        Command::Gen(arguments) => commands::generate::run(&mut session, &arguments),
        Command::Verify(arguments) => commands::verify::run(&mut session, &arguments),
        Command::Asm(arguments) => commands::asm::run(&mut session, &arguments),
        Command::Disasm(arguments) => commands::disasm::run(&mut session, &arguments),
        Command::Cc(arguments) => commands::cc::run(&mut session, &arguments),
        Command::Run(arguments) => commands::run::run(&mut session, &arguments),
        Command::Compare(arguments) => commands::compare::run(&mut session, &arguments),
        Command::Suggest(arguments) => commands::suggest::run(&mut session, &arguments),
        Command::Export(arguments) => commands::export::run(&mut session, &arguments),
        Command::Records(arguments) => commands::records::run(&mut session, &arguments),
        Command::Lsp(arguments) => commands::lsp::run(&arguments),
        Command::Completions(arguments) => commands::completions::run(&session, &arguments),
    };
    interruption::give_way();
    session.finish(outcome)
}
