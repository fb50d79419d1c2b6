//! What is shown for the name or the value under the pointer.

use isakit_dsl::{Span, Symbol, TokenKind};
use isakit_generator::insight::{InstructionCard, Size};
use lsp_types as lsp;

use super::declarations::{Signature, comment, heading, one_line};
use crate::syntax::Site;
use crate::view::{Operand, Referent, View};

/// A `defm` or a loop may make hundreds.
const MOST_INSTRUCTIONS: usize = 4;
const MOST_SIZES: usize = 4;
const LONGEST_VALUE: usize = 60;

pub fn at(view: &View, offset: usize) -> Option<lsp::Hover> {
    let piece = view.piece_at(offset).filter(|piece| piece.token.kind != TokenKind::Comment)?;
    let (files, mut range, mut page) = (&view.analysis.files, piece.token.range(), Page::default());
    if piece.site == Site::Code
        && let Some((span, sizes)) = view.insight()?.value(view.span(range.clone()))
    {
        page.code(&value(files.text(span), &sizes));
        range = span.range();
    }
    match view.referent(piece) {
        Some(Referent::Symbols(symbols)) => page.symbols(view, &symbols),
        Some(Referent::Operand(operand)) => page.operand(view, &operand),
        Some(Referent::Function(function)) => {
            page.code(&format!("fn {}", Signature::of_function(&function).text()));
            function.declaration.into_iter().for_each(|declaration| page.comment(view, declaration));
        }
        Some(Referent::File(file)) => page.code(files.sources[file].name()),
        Some(Referent::Local(_)) | None => {}
    }
    let content = lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value: page.0.join("\n\n") };
    (!page.0.is_empty()).then(|| lsp::Hover { contents: content.into(), range: Some(view.document.lines.range(range)) })
}

/// As `rs1 + rs2: bits<32>`.
fn value(text: &str, sizes: &[Size]) -> String {
    let shown = sizes.iter().take(MOST_SIZES).map(|size| match size {
        Size::Bits(bits) => format!("bits<{bits}>"),
        Size::Constant(value) => format!("the constant {value}"),
    });
    let sizes: Vec<_> = shown.chain((sizes.len() > MOST_SIZES).then(|| "...".to_owned())).collect();
    let text = one_line(text);
    let text = text.char_indices().nth(LONGEST_VALUE).map_or(text.clone(), |(at, _)| format!("{}...", &text[..at]));
    format!("{text}: {}", sizes.join(", or "))
}

/// Paragraphs of Markdown. Whatever comes from the user's files stands in a code block.
#[derive(Default)]
struct Page(Vec<String>);

impl Page {
    fn code(&mut self, text: &str) {
        let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        self.0.push(format!("{fence}text\n{text}\n{fence}"));
    }

    fn comment(&mut self, view: &View, declaration: Span) {
        comment(&view.analysis.files, declaration).into_iter().for_each(|text| self.code(&text));
    }

    fn symbols(&mut self, view: &View, symbols: &[Symbol]) {
        let (Some(insight), Some(&first)) = (view.insight(), symbols.first()) else { return };
        let records = || symbols.iter().filter_map(|symbol| symbol.def()).filter(|def| def.is_a("Instruction"));
        let cards: Vec<_> = records().take(MOST_INSTRUCTIONS).filter_map(|def| insight.instruction(def)).collect();
        cards.iter().for_each(|card| self.instruction(card));
        match (cards.len(), records().count().saturating_sub(MOST_INSTRUCTIONS)) {
            (0, _) => {
                let legal = first.def().and_then(|def| insight.legal_values(def));
                let heading = heading(&view.analysis.files, first);
                self.code(&legal.map_or(heading.clone(), |legal| format!("{heading}\n{legal}")));
            }
            (_, 0) => {}
            (_, more) => self.0.push(format!("And {more} more.")),
        }
        self.comment(view, first.declaration());
    }

    fn instruction(&mut self, card: &InstructionCard) {
        let InstructionCard { name, syntax, diagram, example, word, operands, builtins } = card;
        let width = operands.iter().map(|operand| operand.name.len()).max().unwrap_or(0);
        let operands = operands.iter().map(|it| format!("${:width$}  {}: {}\n", it.name, it.ty, it.legal));
        let builtins = builtins.iter().map(|prototype| format!("\nBuiltin: {prototype}"));
        let (operands, builtins): (String, String) = (operands.collect(), builtins.collect());
        let gap = if operands.is_empty() { "" } else { "\n" };
        self.code(&format!("{name}: {syntax}\n\n{diagram}\n\n{operands}{gap}Example: {example} = {word}{builtins}"));
    }

    fn operand(&mut self, view: &View, Operand { name, ty, card, .. }: &Operand) {
        let written = || Some((ty.as_ref()?.name(), view.insight()?.legal_values((*ty)?)?));
        if let Some((ty, legal)) = card.as_ref().map(|card| (&*card.ty, &*card.legal)).or_else(written) {
            self.code(&format!("{ty}:${name}\n{legal}"));
        }
    }
}
