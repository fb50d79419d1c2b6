//! `isakit export`: the checked definitions in other tools' terms.

use std::collections::BTreeSet;

use isakit_dsl::{Diagnostic, Report, Severity};
use isakit_generator::{ExportFormat, ExportOptions, GoldenEncoding, GoldenLines, HardwareFormats};
use isakit_mc::golden::{self, Agreed, AgreedResults};

use super::reference::Compiled;
use crate::arguments::{Export, Format};
use crate::backend::{self, Crates, Profile};
use crate::definitions::{Checked, Definitions};
use crate::input;
use crate::output::{Output, Writer};
use crate::session::{Outcome, Session};
use crate::wording::count;

pub fn run(session: &mut Session, arguments: &Export) -> Outcome {
    let definitions = Definitions::new(&arguments.isa)?;
    let checked = definitions.check(session)?;
    if arguments.format.iter().any(|format| matches!(format, Format::Llvm | Format::CHeader)) {
        backend::require_right_pats(session, &definitions, &checked)?;
    }
    let golden = match arguments.format.contains(&Format::Llvm) {
        true => golden_lines(session, &definitions, &checked)?,
        false => GoldenLines::default(),
    };
    let mut options = ExportOptions::default();
    options.all = arguments.all;
    let (mut files, mut report) = (Vec::new(), Report::default());
    for format in BTreeSet::from_iter(&arguments.format) {
        let format = match format {
            Format::Llvm => ExportFormat::Llvm,
            Format::CHeader => ExportFormat::CHeader,
            Format::Html => ExportFormat::Html,
            Format::Json => ExportFormat::Json,
            Format::Verilog | Format::Selftest => continue,
        };
        let progress = session.audience().if_slow("exporting");
        files.extend(progress.during(|| checked.model.export_with(format, options, &golden, &mut report)));
    }
    let [verilog, selftest] = [Format::Verilog, Format::Selftest].map(|format| arguments.format.contains(&format));
    if verilog || selftest {
        let (formats, mut reference) =
            (HardwareFormats { verilog, selftest }, reference(session, &definitions, &checked)?);
        let progress = session.audience().if_slow("exporting the hardware and its tests");
        files.extend(progress.during(|| checked.model.export_hardware(formats, options, &mut reference, &mut report)));
    }
    session.report_all(report.finish());
    session.require_clean()?;
    let output = Output { folder: &arguments.output, files: &files, writer: Writer::Export };
    if arguments.check { output.check(session) } else { output.update(session) }
}

/// The backend, with the results of the golden file beside the definitions.
fn reference(session: &mut Session, definitions: &Definitions, checked: &Checked) -> Outcome<Compiled> {
    let backend = backend::of_model(session, definitions, checked, Profile::Complete, Crates::Layered)?;
    let file = super::verify::beside(&definitions.input).map(|path| input::read_text(session, &path)).transpose()?;
    let AgreedResults { starts, faults } =
        golden::agreed_results(backend, file.map_or("", |it| session.sources[it].text()));
    if faults > 0 {
        let message = format!("the definitions fail {}, so the hardware may be wrong", count(faults, "golden line"));
        return Err(Diagnostic::new(Severity::Error, message)
            .help(format!("`isakit verify {}` shows why", definitions.name))
            .into());
    }
    let compiled = Compiled::new(backend, starts)
        .map_err(|error| Diagnostic::new(Severity::Error, format!("cannot run the instructions: {error}")))?;
    if compiled.unusable() > 0 {
        let results = count(compiled.unusable(), "golden result");
        let note = Diagnostic::new(
            Severity::Note,
            format!("the vectors lack {results} in which `State` or a float is set before the arrow"),
        );
        session.report(note.help("a unit has ports for integer registers alone"));
    }
    Ok(compiled)
}

/// Those of the golden file beside the definitions, for LLVM's tests.
fn golden_lines(session: &mut Session, definitions: &Definitions, checked: &Checked) -> Outcome<GoldenLines> {
    let Some(path) = super::verify::beside(&definitions.input) else { return Ok(GoldenLines::default()) };
    let warning = |message: String| Diagnostic::new(Severity::Warning, message);
    if !backend::has_rustc() {
        session.report(warning(format!("LLVM's tests lack the lines of `{}`: reading it needs rustc", path.display())));
        return Ok(GoldenLines::default());
    }
    let file = input::read_text(session, &path)?;
    let backend = backend::of_model(session, definitions, checked, Profile::Quick, Crates::Layered)?;
    let Agreed { encodings, refused, faults } = golden::agreed(backend, session.sources[file].text());
    if faults > 0 {
        let message = format!("LLVM's tests lack {} that the definitions fail", count(faults, "golden line"));
        session.report(warning(message).help(format!("`isakit verify {}` shows why", definitions.name)));
    }
    let decode = |bytes: isakit_runtime::Encoding| {
        Some(GoldenEncoding { inst: backend.decode(bytes.as_bytes()).ok()?.inst, bytes })
    };
    Ok(GoldenLines { encodings: encodings.into_iter().filter_map(decode).collect(), refused })
}
