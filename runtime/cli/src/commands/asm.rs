//! `isakit asm`: assembly to golden lines.

use std::io::Write;

use crate::arguments::Asm;
use crate::backend::{self, Profile};
use crate::definitions::Definitions;
use crate::findings;
use crate::session::{Outcome, Session};

pub fn run(session: &mut Session, arguments: &Asm) -> Outcome {
    let file = session.read_text(&arguments.file)?;
    let backend = backend::of_definitions(session, &Definitions::new(&arguments.isa), Profile::Quick)?;
    let assembly = isakit_mc::assemble(backend, session.sources[file].text());
    session.print(|out| assembly.lines.iter().try_for_each(|line| writeln!(out, "{}", line.value)))?;
    for error in assembly.errors {
        session.report(findings::assembly_error(backend, &session.sources, file, error));
    }
    Ok(())
}
