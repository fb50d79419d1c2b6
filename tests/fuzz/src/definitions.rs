//! Takes definitions through the generator.

use isakit_dsl::{Input, Report, Sources, Style};
use isakit_generator::{CrateOptions, ExportFormat, ExportOptions, Model};

const FORMATS: [ExportFormat; 4] = [ExportFormat::Llvm, ExportFormat::CHeader, ExportFormat::Html, ExportFormat::Json];

/// Text is refused with an error, or else gives records.
pub fn evaluate(text: &str) {
    let (mut sources, mut report) = (Sources::default(), Report::default());
    let records = isakit_dsl::evaluate(&input(text), &isakit_generator::options(), &mut sources, &mut report);
    assert_eq!(records.is_some(), report.is_clean());
    show(report, &sources);
}

/// Definitions are refused with an error, or else give a crate or an export. Making all five would be slow, so the
/// text's length chooses one.
pub fn expand(text: &str) {
    let (mut sources, mut report) = (Sources::default(), Report::default());
    let model = isakit_generator::check(&input(text), &isakit_generator::options(), &mut sources, &mut report);
    assert_eq!(model.is_some(), report.is_clean());
    match (model, FORMATS.get(text.len() % (FORMATS.len() + 1))) {
        (Some(model), Some(&format)) => drop(model.export(format, ExportOptions::default(), &mut report)),
        (Some(model), None) => generate(&model),
        (None, _) => {}
    }
    show(report, &sources);
}

fn input(text: &str) -> Input {
    Input::Text { name: "fuzzed.isa".into(), text: text.into() }
}

fn generate(model: &Model) {
    let mut options = CrateOptions::default();
    options.runtime_crate = true;
    for file in model.generate(options).iter().filter(|file| file.path.ends_with(".rs")) {
        assert!(syn::parse_file(&file.text).is_ok(), "{} is not Rust:\n{}", file.path, file.text);
    }
}

fn show(report: Report, sources: &Sources) {
    for diagnostic in report.finish() {
        assert!(!diagnostic.render(sources, Style::Plain).is_empty());
    }
}
