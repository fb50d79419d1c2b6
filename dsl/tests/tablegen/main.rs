//! Tests of the TableGen front end. Adding a file to `accepted/` or `refused/` needs no Rust.
//!
//! Beside each accepted file, `NAME.records` holds the defs as llvm-tblgen prints them. In a refused file, a line
//! `//~^ error: TEXT` follows each line that must get an error. The tests in `oracle` hold both to llvm-tblgen.

mod corpus;
mod hiding;
mod includes;
mod limits;
mod oracle;
mod pasted;
mod places;

use isakit_dsl::{Diagnostic, Input, Options, Records, Report, Severity, Sources, Span, Style, evaluate};

fn with_library(library: &'static [(&'static str, &'static str)]) -> Options {
    let mut options = Options::default();
    options.library = library;
    options
}

/// All that came of one evaluation.
struct Run {
    records: Option<Records>,
    diagnostics: Vec<Diagnostic>,
    sources: Sources,
}

impl Run {
    fn new(input: &Input, options: &Options) -> Self {
        let (mut sources, mut report) = (Sources::default(), Report::default());
        let records = evaluate(input, options, &mut sources, &mut report);
        assert_eq!(records.is_some(), report.is_clean(), "records come exactly when there is no error");
        Self { records, diagnostics: report.finish(), sources }
    }

    fn text(text: &str, options: &Options) -> Self {
        Self::new(&Input::Text { name: "test.td".into(), text: text.into() }, options)
    }

    fn rendered(&self) -> String {
        self.diagnostics.iter().map(|diagnostic| diagnostic.render(&self.sources, Style::Plain) + "\n").collect()
    }

    #[track_caller]
    fn records(&self) -> &Records {
        self.records.as_ref().unwrap_or_else(|| panic!("refused:\n{}", self.rendered()))
    }

    fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error)
    }

    #[track_caller]
    fn only_error(&self) -> &Diagnostic {
        assert_eq!(self.errors().count(), 1, "{}", self.rendered());
        self.errors().next().unwrap()
    }

    /// A span as `file:line: text`.
    fn quote(&self, span: Span) -> String {
        let file = &self.sources[span.file()];
        format!("{}:{}: {}", file.name(), self.sources.position(span).line, &file.text()[span.range()])
    }
}
