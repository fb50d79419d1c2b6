//! Puts each diagnostic in its file, and tells the editor of those that have changed.

use std::collections::BTreeMap;

use isakit_dsl::{Diagnostic, Label, Note, Severity};
use lsp_types as lsp;
use rustc_hash::FxHashSet;

use crate::address::Address;
use crate::files::Files;
use crate::verification::Verifier;
use crate::workspace::Workspace;

#[derive(Clone)]
pub struct Placed {
    pub file: Address,
    pub diagnostic: lsp::Diagnostic,
}

/// A diagnostic at its first place in the user's files, or else at the start of the entry file.
pub fn placed(workspace: &Workspace, files: &Files, entry: &Address, diagnostic: &Diagnostic) -> Placed {
    at_label(workspace, files, entry, diagnostic, diagnostic.labels.iter().find(|label| files.is_users(label.span)))
}

/// The same, and again at its first place in another of the user's files. So a golden line that fails shows at its
/// instruction too, in the file that is being edited.
pub fn with_echo(workspace: &Workspace, files: &Files, entry: &Address, diagnostic: &Diagnostic) -> Vec<Placed> {
    let own = placed(workspace, files, entry, diagnostic);
    let is_elsewhere = |label: &&Label| files.is_users(label.span) && *files.address(label.span.file()) != own.file;
    let echo = diagnostic.labels.iter().find(is_elsewhere);
    let echo = echo.map(|label| at_label(workspace, files, entry, diagnostic, Some(label)));
    [own].into_iter().chain(echo).collect()
}

fn at_label(
    workspace: &Workspace,
    files: &Files,
    entry: &Address,
    diagnostic: &Diagnostic,
    own: Option<&Label>,
) -> Placed {
    let notes = diagnostic.notes.iter().filter_map(|note| match note {
        Note::Note(text) => Some(format!("note: {text}")),
        Note::Help(text) => Some(format!("help: {text}")),
        _ => None,
    });
    let words = own.filter(|&label| Some(label) == diagnostic.labels.first() && !label.text.is_empty());
    let lines = [diagnostic.message.clone()].into_iter().chain(words.map(|label| label.text.clone())).chain(notes);
    let related = diagnostic.labels.iter().filter(|&label| Some(label) != own).filter_map(|label| {
        let line = || files.text(label.span).lines().next().unwrap_or_default();
        let message = if label.text.is_empty() { line() } else { &label.text }.to_owned();
        Some(lsp::DiagnosticRelatedInformation { location: workspace.location(files, label.span)?, message })
    });
    let related: Vec<_> = related.collect();
    Placed {
        file: own.map_or(entry, |label| files.address(label.span.file())).clone(),
        diagnostic: lsp::Diagnostic {
            range: own.map_or_else(Default::default, |label| files.range(label.span)),
            severity: Some(match diagnostic.severity {
                Severity::Error => lsp::DiagnosticSeverity::Error,
                Severity::Warning => lsp::DiagnosticSeverity::Warning,
                _ => lsp::DiagnosticSeverity::Information,
            }),
            source: Some("isakit".to_owned()),
            message: lines.collect::<Vec<_>>().join("\n").into(),
            related_information: (!related.is_empty()).then_some(related),
            ..Default::default()
        },
    }
}

/// Remembers what the editor has been told.
#[derive(Default)]
pub struct Publisher(BTreeMap<Address, lsp::PublishDiagnosticsParams>);

impl Publisher {
    /// The list of each file that has a new version or other diagnostics.
    pub fn news(&mut self, workspace: &Workspace, verifier: &Verifier) -> Vec<lsp::PublishDiagnosticsParams> {
        let mut lists: BTreeMap<_, _> = workspace.documents.keys().map(|file| (file.clone(), Vec::new())).collect();
        let mut seen = FxHashSet::default();
        for (entry, analysis) in workspace.analyses().filter(|(entry, _)| !matches!(entry, Address::Library(_))) {
            let checked = analysis.diagnostics.iter().map(|it| placed(workspace, &analysis.files, entry, it));
            for Placed { file, diagnostic } in checked.chain(verifier.findings(entry).iter().cloned()) {
                if seen.insert((file.clone(), diagnostic.range, diagnostic.message.clone())) {
                    lists.entry(file).or_default().push(diagnostic);
                }
            }
        }
        let current = lists.into_iter().filter_map(|(file, diagnostics)| {
            let version = workspace.documents.get(&file).map(|document| document.version);
            let params = lsp::PublishDiagnosticsParams { uri: workspace.uri(&file)?, version, diagnostics };
            Some((file, params))
        });
        let earlier = std::mem::replace(&mut self.0, current.collect());
        let gone = earlier.iter().filter(|(file, old)| self.0.get(file).is_none_or(|new| new.uri != old.uri));
        let cleared = gone.map(|(_, old)| lsp::PublishDiagnosticsParams::new(old.uri.clone(), None, Vec::new()));
        let changed = self.0.iter().filter(|&(file, new)| earlier.get(file) != Some(new));
        cleared.chain(changed.map(|(_, new)| new.clone())).collect()
    }
}
