//! `isakit completions`: a script that teaches a shell the commands and their options.

use std::io::Write;

use clap::CommandFactory;

use crate::arguments::{Arguments, Completions};
use crate::session::{Outcome, Session};

pub fn run(session: &Session, arguments: &Completions) -> Outcome {
    // Into memory first, because the generator panics when a write fails.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Arguments::command(), "isakit", &mut script);
    session.print(|out| out.write_all(&script))
}
