//! Go to definition, and references.

use isakit_dsl::{Span, Symbol, TokenKind};
use lsp_types as lsp;
use rustc_hash::FxHashSet;

use crate::syntax::{Piece, Site, pieces};
use crate::view::{Referent, View};

pub fn definitions(view: &View, offset: usize) -> Vec<lsp::Location> {
    let referent = view.piece_at(offset).and_then(|piece| view.referent(piece));
    locations(view, referent.map_or_else(Vec::new, |referent| declarations(&referent)))
}

/// Looks through every entry file that includes this one.
pub fn references(view: &View, offset: usize, context: lsp::ReferenceContext) -> Vec<lsp::Location> {
    let View { workspace, address, document, .. } = *view;
    let views = workspace.analyses().filter_map(|(entry, it)| View::new(workspace, entry, it, address, document));
    let found = views.flat_map(|view| {
        let Some(referent) = view.piece_at(offset).and_then(|piece| view.referent(piece)) else { return Vec::new() };
        let (mut spans, declared) = (mentions(&view, &referent), declarations(&referent));
        spans.retain(|span| !declared.contains(span));
        spans.extend(declared.into_iter().filter(|_| context.include_declaration));
        locations(&view, spans)
    });
    let mut seen = FxHashSet::default();
    found.filter(|location| seen.insert(location.clone())).collect()
}

/// Each once, with the user's first.
fn locations(view: &View, mut spans: Vec<Span>) -> Vec<lsp::Location> {
    let files = &view.analysis.files;
    spans.sort_by_key(|&span| (!files.is_users(span), span));
    spans.dedup();
    let in_file = |spans: &[Span]| {
        let uri = view.workspace.uri(files.address(spans[0].file()))?;
        Some(spans.iter().map(|&span| lsp::Location { uri: uri.clone(), range: files.range(span) }).collect::<Vec<_>>())
    };
    spans.chunk_by(|one, other| one.file() == other.file()).filter_map(in_file).flatten().collect()
}

fn declarations(referent: &Referent) -> Vec<Span> {
    match referent {
        Referent::Symbols(symbols) => symbols.iter().copied().map(Symbol::declaration).collect(),
        Referent::Local(declaration) => vec![*declaration],
        Referent::Function(function) => Vec::from_iter(function.declaration),
        Referent::Operand(operand) => Vec::from_iter(operand.declaration),
        Referent::File(file) => vec![Span::new(*file, 0..0)],
    }
}

fn mentions(view: &View, referent: &Referent) -> Vec<Span> {
    let Some(insight) = view.insight() else { return Vec::new() };
    match referent {
        Referent::Symbols(symbols) => {
            let wanted: FxHashSet<_> = symbols.iter().collect();
            let named = insight.records.mentions().filter(|(_, it)| wanted.contains(it)).map(|(span, _)| span);
            let states = symbols.iter().filter_map(|symbol| symbol.def()).filter(|def| def.is_a("State"));
            let states: FxHashSet<_> = states.map(|def| def.name()).collect();
            let in_code = (!states.is_empty())
                .then(|| words_in_code(view, |word, is_called| !is_called && states.contains(word)));
            named.chain(in_code.into_iter().flatten()).collect()
        }
        Referent::Local(declaration) => {
            insight.locals().filter(|(_, own)| own == declaration).map(|(span, _)| span).collect()
        }
        Referent::Function(function) => words_in_code(view, |word, is_called| is_called && word == function.name),
        Referent::Operand(operand) => {
            let is_own = |piece: &Piece| match (piece.site, piece.token.kind) {
                (Site::Code, TokenKind::Word) => !view.is_called(*piece) && view.local(piece.token.range()).is_none(),
                (_, kind) => kind == TokenKind::Variable,
            };
            let all = pieces(view.text(), operand.extent.clone()).into_iter();
            all.filter(|it| it.name() == operand.name && is_own(it)).map(|it| view.span(it.token.range())).collect()
        }
        Referent::File(file) => insight.records.includes().filter(|(_, it)| it == file).map(|(span, _)| span).collect(),
    }
}

/// The words in the code blocks of all files that are no local variable, and are wanted by their text and by whether
/// a `(` follows.
fn words_in_code(view: &View, is_wanted: impl Fn(&str, bool) -> bool) -> Vec<Span> {
    let (files, mut found) = (&view.analysis.files, Vec::new());
    let locals: FxHashSet<_> = view.insight().into_iter().flat_map(|it| it.locals()).map(|(span, _)| span).collect();
    for file in files.sources.ids().filter(|&file| files.id(files.address(file)) == Some(file)) {
        let text = files.sources[file].text();
        let all = pieces(text, 0..text.len());
        for (index, piece) in all.iter().enumerate().filter(|(_, it)| it.site == Site::Code) {
            let is_called = all.get(index + 1).is_some_and(|next| next.token.text == "(");
            let span = Span::new(file, piece.token.range());
            found.extend((is_wanted(piece.token.text, is_called) && !locals.contains(&span)).then_some(span));
        }
    }
    found
}
