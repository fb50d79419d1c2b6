//! `isakit asm`: assembly to golden lines.

use std::io::Write;

use crate::arguments::Asm;
use crate::backend::{self, Pats, Profile};
use crate::definitions::Definitions;
use crate::session::{Outcome, Session};
use crate::{findings, input};

pub fn run(session: &mut Session, arguments: &Asm) -> Outcome {
    let definitions = Definitions::new(&arguments.isa)?;
    let file = input::read_snippet(session, &arguments.file)?;
    let backend = backend::of_definitions(session, &definitions, Profile::Quick, Pats::Unused)?;
    let assembly = isakit_mc::assemble(backend, session.sources[file].text());
    session.print(|out| assembly.lines.iter().try_for_each(|line| writeln!(out, "{}", line.value)))?;
    for error in assembly.errors {
        session.report(findings::assembly_error(backend, &session.sources, file, error));
    }
    session.require_clean().map_err(|_| definitions.explain_failure(session))
}
