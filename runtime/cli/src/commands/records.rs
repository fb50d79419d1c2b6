//! `isakit records`: the evaluated records of any TableGen file.

use isakit_dsl::Report;

use crate::arguments::Records;
use crate::definitions;
use crate::input::{is_stream, piped};
use crate::session::{Outcome, Session, Stop};

pub fn run(session: &mut Session, arguments: &Records) -> Outcome {
    let file = &arguments.file;
    let input = if is_stream(file) { piped(session)? } else { isakit_generator::input(file) };
    let (options, mut report) = (definitions::options(&arguments.preprocessor), Report::default());
    let records = session
        .audience()
        .if_slow("evaluating")
        .during(|| isakit_dsl::evaluate(&input, &options, &mut session.sources, &mut report));
    session.report_all(report.finish());
    session.require_clean()?;
    // The process is about to end, and freeing tens of thousands of records one by one only delays that.
    let records = std::mem::ManuallyDrop::new(records.ok_or(Stop::Reported)?);
    if arguments.quiet {
        Ok(())
    } else if arguments.json {
        session.print(|out| records.write_json(&session.sources, out))
    } else {
        session.print(|out| records.write_text(out))
    }
}
