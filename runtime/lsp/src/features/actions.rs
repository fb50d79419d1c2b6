//! Quick fixes.

use std::collections::HashMap;

use isakit_dsl::{Diagnostic, Fix};
use lsp_types as lsp;
use rustc_hash::FxHashSet;

use super::diagnostics::placed;
use crate::view::View;

/// The fixes of the diagnostics on the lines of `range`.
pub fn within(view: &View, range: lsp::Range) -> Vec<lsp::CodeAction> {
    let files = &view.analysis.files;
    let is_asked = |diagnostic: &&Diagnostic| {
        let own = diagnostic.span().filter(|span| files.address(span.file()) == view.address).map(|it| files.range(it));
        own.is_some_and(|own| own.start.line <= range.end.line && range.start.line <= own.end.line)
    };
    let (mut actions, mut seen) = (Vec::new(), FxHashSet::default());
    for diagnostic in view.analysis.diagnostics.iter().filter(is_asked) {
        let fixes = diagnostic.fixes(&files.sources);
        let new = fixes.iter().filter(|fix| seen.insert(fix.edits.clone()));
        actions.extend(new.filter_map(|fix| action(view, diagnostic, fix, fixes.len() == 1)));
    }
    actions
}

fn action(view: &View, diagnostic: &Diagnostic, fix: &Fix, is_only: bool) -> Option<lsp::CodeAction> {
    let (files, mut changes) = (&view.analysis.files, HashMap::<_, Vec<_>>::new());
    for edit in &fix.edits {
        let lsp::Location { uri, range } = view.workspace.location(files, edit.span)?;
        changes.entry(uri).or_default().push(lsp::TextEdit { range, new_text: edit.text.clone() });
    }
    let (first, rest) = fix.message.split_at_checked(1)?;
    Some(lsp::CodeAction {
        title: first.to_uppercase() + rest,
        kind: Some(lsp::CodeActionKind::QuickFix),
        diagnostics: Some(vec![placed(view.workspace, files, view.entry, diagnostic).diagnostic]),
        is_preferred: Some(is_only),
        edit: Some(lsp::WorkspaceEdit { changes: Some(changes), ..Default::default() }),
        ..Default::default()
    })
}
