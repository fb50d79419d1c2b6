//! The names inside `[{ }]`.

use isakit_dsl::Token;
use isakit_generator::insight::{self, Block, Size};
use lsp_types::CompletionItemKind as Kind;

use super::{Offers, tablegen};
use crate::analysis::Analysis;
use crate::features::declarations::Signature;
use crate::syntax::{CODE_KEYWORDS, CodeContext, mended};
use crate::view::View;

pub(super) fn offer(view: &View, offset: usize, token: Token, offers: &mut Offers) {
    let context = CodeContext::at_end(&view.text()[..offset], token);
    if context.is_in_comment {
        return;
    }
    if context.innermost_call().is_some_and(|call| call.function == Some("trap") && call.commas == 0) {
        return offers.add_all(insight::trap_causes(), Kind::EnumMember);
    }
    for local in context.locals.iter().rev() {
        let sizes = view.insight().and_then(|insight| insight.value(view.span(local.range()))).map(|(_, sizes)| sizes);
        let width = if let Some([Size::Bits(bits)]) = sizes.as_deref() { Some(format!("bits<{bits}>")) } else { None };
        offers.add(local.text, Kind::Variable, width);
    }
    let block = block(view, offset);
    match &block {
        Some(block) => {
            block.given.iter().for_each(|it| offers.add(&it.name, Kind::Field, Some(format!("bits<{}>", it.bits))))
        }
        None => offers.add_all(tablegen::operands_around(view, offset), Kind::Field),
    }
    let has_effects = block.is_none_or(|block| block.has_effects);
    if let Some(insight) = view.insight() {
        let (files, mut functions) = (&view.analysis.files, insight.functions());
        // The user's helpers, then what is built in, and then the library's helpers.
        functions.sort_by_key(|it| it.declaration.map_or(1, |span| if files.is_users(span) { 0 } else { 2 }));
        for function in functions.iter().filter(|function| has_effects || !function.has_effects) {
            offers.add(&function.name, Kind::Function, Some(Signature::of_function(function).text()));
        }
        let states = insight.records.instances_of("State").filter(|_| has_effects);
        states.for_each(|state| offers.add(state.name(), Kind::Property, Some("State".to_owned())));
    }
    offers.add_all(context.helpers, Kind::Function);
    offers.add_all(has_effects.then_some("pc"), Kind::Property);
    offers.add("XLEN", Kind::Constant, None);
    offers.add_all(CODE_KEYWORDS, Kind::Keyword);
}

/// What the block is given. If its statement is not whole yet, the file is checked as if it ended here.
fn block(view: &View, offset: usize) -> Option<Block> {
    view.insight().and_then(|insight| insight.block(view.file, offset)).or_else(|| {
        let name = view.analysis.files.sources[view.file].name();
        let subject = view.workspace.subject(view.entry).with_text(name, mended(&view.text()[..offset]));
        let analysis = Analysis::new(view.entry, subject);
        analysis.insight?.block(analysis.files.id(view.address)?, offset)
    })
}
