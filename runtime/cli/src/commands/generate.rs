//! `isakit gen`: check, generate, verify, and only then write.

use isakit_generator::CrateOptions;

use crate::arguments::Generate;
use crate::backend::Crates;
use crate::commands::verify::verify;
use crate::definitions::Definitions;
use crate::output::{Output, Writer, needs_own_workspace};
use crate::session::{Outcome, Session};

pub fn run(session: &mut Session, arguments: &Generate) -> Outcome {
    let folder = &arguments.output;
    let definitions = Definitions::new(&arguments.verify.isa)?;
    let checked = definitions.check(session)?;

    let mut options = CrateOptions::default();
    options.runtime_crate = arguments.runtime_crate;
    options.own_workspace = needs_own_workspace(folder);
    let files = session.audience().if_slow("generating Rust").during(|| checked.model.generate(options));

    if !arguments.no_verify {
        verify(session, &definitions, &checked, &arguments.verify, Crates::Whole)?;
    }

    let output = Output { folder, files: &files, writer: Writer::Gen };
    if arguments.check { output.check(session) } else { output.update(session) }
}
