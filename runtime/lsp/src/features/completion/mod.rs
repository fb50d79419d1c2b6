//! Completion. The text before the word that is being typed says what kind of name may come.

mod code;
mod paths;
mod tablegen;

use isakit_dsl::{Dialect, TokenKind, tokens};
use lsp_types::{self as lsp, CompletionItemKind as Kind};
use rustc_hash::FxHashSet;

use crate::syntax::{Keyword, Outline};
use crate::view::View;

/// The names on offer, the likeliest first.
#[derive(Default)]
struct Offers {
    items: Vec<lsp::CompletionItem>,
    seen: FxHashSet<String>,
}

impl Offers {
    fn add(&mut self, name: &str, kind: Kind, detail: Option<String>) {
        // Such names are the library's own business.
        let is_private = name.starts_with("isakit_") || name.starts_with("Isakit");
        if !is_private && self.seen.insert(name.to_owned()) {
            let (label, sort_text) = (name.to_owned(), Some(format!("{:06}", self.items.len())));
            self.items.push(lsp::CompletionItem { label, kind: Some(kind), detail, sort_text, ..Default::default() });
        }
    }

    fn add_all<'n>(&mut self, names: impl IntoIterator<Item = &'n str>, kind: Kind) {
        names.into_iter().for_each(|name| self.add(name, kind, None));
    }
}

pub fn at(view: &View, offset: usize) -> Vec<lsp::CompletionItem> {
    let text = &view.text()[..offset];
    let before = text.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
    let last = tokens(text, 0..offset, Dialect::TableGen).last().filter(|token| token.range().end == offset);
    let (mut offers, mut start) = (Offers::default(), before.len());
    match last {
        Some(token) if token.kind == TokenKind::Code && token.is_open => code::offer(view, offset, token, &mut offers),
        Some(token) if token.kind == TokenKind::String && token.is_open => {
            let outline = Outline::of(&text[..token.start]);
            if outline.open_statements().next().is_some_and(|(_, it)| it.keyword == Keyword::Include) {
                start = token.inside().start;
                paths::offer(view, &text[start..], &mut offers);
            } else if before.ends_with('$') || before.ends_with("${") {
                tablegen::offer_operands(view, offset, &mut offers);
            }
        }
        Some(token) => match token.kind {
            TokenKind::Comment | TokenKind::Directive | TokenKind::String | TokenKind::Code | TokenKind::Number => {}
            TokenKind::Variable => tablegen::offer_operands(view, offset, &mut offers),
            TokenKind::Operator => {
                offers.add_all(isakit_dsl::operators().map(|it| it.trim_start_matches('!')), Kind::Function)
            }
            TokenKind::Word | TokenKind::Mark => tablegen::offer(view, before, &mut offers),
        },
        None => tablegen::offer(view, before, &mut offers),
    }
    let range = view.document.lines.range(start..offset);
    for item in &mut offers.items {
        item.text_edit = Some(lsp::TextEdit { range, new_text: item.label.clone() }.into());
    }
    offers.items
}
