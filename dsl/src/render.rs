//! Diagnostics as text for people, and as JSON for tools.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use serde::Serialize;

use crate::{Diagnostic, Edit, FileId, Fix, Label, Note, Severity, Sources, Span};

/// How a diagnostic is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// Text with source excerpts.
    Plain,
    /// The same with ANSI colours.
    Colour,
    /// One line of JSON.
    Json,
}

impl Diagnostic {
    /// The diagnostic in a style, with no final line break.
    pub fn render(&self, sources: &Sources, style: Style) -> String {
        let blamed = self.labels.first().filter(|_| self.severity != Severity::Note);
        let help = blamed.and_then(|Label { span, .. }| sources[span.file()].invalid_byte_help(span.range().start));
        let whole = help.into_iter().fold(self.clone(), Self::help);
        match style {
            Style::Plain => Renderer::plain().render(&[whole.group(sources)]),
            Style::Colour => Renderer::styled().render(&[whole.group(sources)]),
            Style::Json => whole.json(sources),
        }
    }

    fn group<'a>(&'a self, sources: &'a Sources) -> Group<'a> {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut files: Vec<FileId> = Vec::new();
        for label in &self.labels {
            if !files.contains(&label.span.file()) {
                files.push(label.span.file());
            }
        }
        let notes = self.notes.iter().map(|note| match note {
            Note::Note(text) => Level::NOTE.message(text),
            Note::Help(text) => Level::HELP.message(text),
        });
        Group::with_title(level.primary_title(&self.message))
            .elements(files.into_iter().map(|file| self.excerpt(sources, file)))
            .elements(notes)
    }

    /// Only the lines between the labels are handed over, so the cost does not grow with the file.
    fn excerpt<'a>(&'a self, sources: &'a Sources, id: FileId) -> Snippet<'a, Annotation<'a>> {
        let file = &sources[id];
        let labels = || self.labels.iter().enumerate().filter(|(_, label)| label.span.file() == id);
        let lines = || labels().map(|(_, label)| sources.position(label.span).line);
        let first = lines().min().unwrap_or(1);
        let window = file.lines(first, lines().max().unwrap_or(1));
        let annotations = labels().map(|(index, Label { span, text })| {
            let line = sources.position(*span).line;
            let start = file.boundary(span.range().start);
            let end = file.boundary(span.range().end).min(file.lines(line, line).end).max(start);
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            kind.span(start - window.start..end - window.start).label((!text.is_empty()).then_some(text.as_str()))
        });
        Snippet::source(&file.text()[window.clone()]).path(file.name()).line_start(first).annotations(annotations)
    }

    fn json<'a>(&'a self, sources: &Sources) -> String {
        let place = |span: Span| {
            let (start, end, file) = (sources.position(span), sources.end_position(span), sources[span.file()].name());
            JsonPlace { file, line: start.line, column: start.column, end_line: end.line, end_column: end.column }
        };
        let edit = |Edit { span, text }| JsonEdit { place: place(span), text };
        let fix = |Fix { message, edits }| JsonFix { message, edits: edits.into_iter().map(edit).collect() };
        let note = |note: &'a Note| match note {
            Note::Note(message) => JsonNote { kind: "note", message },
            Note::Help(message) => JsonNote { kind: "help", message },
        };
        let json = JsonDiagnostic {
            severity: match self.severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
                Severity::Note => "note",
            },
            message: &self.message,
            place: self.span().map(place),
            labels: self
                .labels
                .iter()
                .map(|label| JsonLabel { place: place(label.span), message: &label.text })
                .collect(),
            notes: self.notes.iter().map(note).collect(),
            fixes: self.fixes(sources).into_iter().map(fix).collect(),
        };
        serde_json::to_string(&json).expect("strings and numbers always serialise")
    }
}

#[derive(Serialize)]
struct JsonDiagnostic<'a> {
    severity: &'static str,
    message: &'a str,
    #[serde(flatten)]
    place: Option<JsonPlace<'a>>,
    labels: Vec<JsonLabel<'a>>,
    notes: Vec<JsonNote<'a>>,
    fixes: Vec<JsonFix<'a>>,
}

#[derive(Serialize)]
struct JsonFix<'a> {
    message: String,
    edits: Vec<JsonEdit<'a>>,
}

#[derive(Serialize)]
struct JsonEdit<'a> {
    #[serde(flatten)]
    place: JsonPlace<'a>,
    text: String,
}

#[derive(Serialize)]
struct JsonNote<'a> {
    kind: &'static str,
    message: &'a str,
}

#[derive(Serialize)]
struct JsonLabel<'a> {
    #[serde(flatten)]
    place: JsonPlace<'a>,
    message: &'a str,
}

#[derive(Serialize)]
struct JsonPlace<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}
