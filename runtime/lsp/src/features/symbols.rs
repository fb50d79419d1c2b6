//! The outline of a file.

use std::ops::Range;

use lsp_types::{self as lsp, SymbolKind};

use crate::syntax::{Keyword, Site, Statement, pieces};
use crate::view::View;

/// Valid files nest no deeper, and JSON is written by recursion.
const DEEPEST: usize = 8;
const LONGEST_DETAIL: usize = 80;

pub fn of(view: &View) -> Vec<lsp::DocumentSymbol> {
    let statements = &view.outline().statements;
    // For each statement, the listed one that it is or lies in, and how deep that is.
    let mut holders: Vec<Option<(usize, usize)>> = Vec::new();
    let mut listed: Vec<(lsp::DocumentSymbol, Option<usize>)> = Vec::new();
    for statement in statements {
        let holder = statement.outer.and_then(|outer| holders[outer]);
        let depth = holder.map_or(0, |(_, depth)| depth + 1);
        let own = (depth < DEEPEST).then(|| symbol(view, statement)).flatten();
        holders.push(if own.is_some() { Some((listed.len(), depth)) } else { holder });
        listed.extend(own.map(|own| (own, holder.map(|(index, _)| index))));
    }
    let mut outermost = Vec::new();
    while let Some((mut symbol, holder)) = listed.pop() {
        symbol.children.iter_mut().for_each(|children| children.sort_by_key(|child| child.range.start));
        holder.map_or(&mut outermost, |holder| listed[holder].0.children.get_or_insert_default()).push(symbol);
    }
    outermost.reverse();
    outermost
}

fn symbol(view: &View, statement: &Statement) -> Option<lsp::DocumentSymbol> {
    let kind = match statement.keyword {
        Keyword::Class | Keyword::Multiclass => SymbolKind::Class,
        Keyword::Def | Keyword::Defm => SymbolKind::Object,
        Keyword::Defvar | Keyword::Defset => SymbolKind::Variable,
        Keyword::Deftype => SymbolKind::TypeParameter,
        Keyword::Field => SymbolKind::Field,
        _ => return None,
    };
    // A record with no name, such as a Pat, goes by its class and is told from others by its arguments.
    let name = statement.name.clone().or_else(|| Some(statement.parents.first()?.range()))?;
    let detail = if statement.name.is_some() {
        statement.parents.iter().map(|parent| parent.text).collect::<Vec<_>>().join(", ")
    } else {
        let words = view.text()[name.end..statement.range.end].split_whitespace();
        words.flat_map(|word| word.chars().chain([' '])).take(LONGEST_DETAIL).collect::<String>().trim_end().to_owned()
    };
    let children = Some(helpers(view, statement)).filter(|helpers| !helpers.is_empty());
    let detail = Some(detail).filter(|detail| !detail.is_empty());
    Some(lsp::DocumentSymbol { detail, children, ..named(view, kind, name, statement.range.clone()) })
}

fn helpers(view: &View, statement: &Statement) -> Vec<lsp::DocumentSymbol> {
    let all = if statement.keyword == Keyword::Def { pieces(view.text(), statement.range.clone()) } else { Vec::new() };
    let heads = all.windows(2).filter(|it| it[0].token.text == "fn" && it.iter().all(|it| it.site == Site::Code));
    heads
        .map(|it| named(view, SymbolKind::Function, it[1].token.range(), it[0].token.start..it[1].token.range().end))
        .collect()
}

#[expect(deprecated, reason = "the protocol still has the field")]
fn named(view: &View, kind: SymbolKind, name: Range<usize>, whole: Range<usize>) -> lsp::DocumentSymbol {
    let (lines, text) = (&view.document.lines, view.text()[name.clone()].to_owned());
    let (range, selection_range) = (lines.range(whole), lines.range(name));
    let (detail, tags, deprecated, children) = Default::default();
    lsp::DocumentSymbol { name: text, detail, kind, tags, deprecated, range, selection_range, children }
}
