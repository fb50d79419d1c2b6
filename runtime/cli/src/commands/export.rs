//! `isakit export`: the checked definitions in other tools' terms.

use std::collections::BTreeSet;

use isakit_dsl::Report;
use isakit_generator::{ExportFormat, ExportOptions};

use crate::arguments::{Export, Format};
use crate::backend;
use crate::definitions::Definitions;
use crate::output::{Output, Writer};
use crate::session::{Outcome, Session};

pub fn run(session: &mut Session, arguments: &Export) -> Outcome {
    let definitions = Definitions::new(&arguments.isa)?;
    let checked = definitions.check(session)?;
    if arguments.format.iter().any(|format| matches!(format, Format::Llvm | Format::CHeader)) {
        backend::require_right_pats(session, &definitions, &checked)?;
    }
    let mut options = ExportOptions::default();
    options.all = arguments.all;
    let (mut files, mut report) = (Vec::new(), Report::default());
    for format in BTreeSet::from_iter(&arguments.format) {
        let format = match format {
            Format::Llvm => ExportFormat::Llvm,
            Format::CHeader => ExportFormat::CHeader,
            Format::Html => ExportFormat::Html,
            Format::Json => ExportFormat::Json,
        };
        files.extend(checked.model.export(format, options, &mut report));
    }
    session.report_all(report.finish());
    session.require_clean()?;
    let output = Output { folder: &arguments.output, files: &files, writer: Writer::Export };
    if arguments.check { output.check(session) } else { output.update(session) }
}
