//! One open file in the light of an analysis: what each name in it stands for.

use std::cell::OnceCell;
use std::ops::Range;

use isakit_dsl::{FileId, Member, Record, Span, Symbol, SymbolKind, TokenKind};
use isakit_generator::insight::{Function, Insight, OperandCard};
use rustc_hash::FxHashMap;

use crate::address::Address;
use crate::analysis::Analysis;
use crate::syntax::{Keyword, Outline, Piece, Site, Statement, pieces};
use crate::workspace::{Document, Workspace};

/// What a name stands for.
pub enum Referent<'a> {
    /// A `defm` or a `def` in a loop names several records at once.
    Symbols(Vec<Symbol<'a>>),
    /// A variable of a code block, by its declaration.
    Local(Span),
    Function(Function),
    /// An operand of an instruction, or a variable of a pattern.
    Operand(Operand<'a>),
    File(FileId),
}

pub struct Operand<'a> {
    pub name: &'a str,
    pub declaration: Option<Span>,
    /// The record that is written before the `:` of its declaration.
    pub ty: Option<Record<'a>>,
    pub card: Option<OperandCard>,
    /// The statement in which it is known.
    pub extent: Range<usize>,
}

pub struct View<'a> {
    pub workspace: &'a Workspace,
    pub entry: &'a Address,
    pub analysis: &'a Analysis,
    pub address: &'a Address,
    pub document: &'a Document,
    pub file: FileId,
    outline: OnceCell<Outline<'a>>,
    mentions: OnceCell<FxHashMap<Range<usize>, Vec<Symbol<'a>>>>,
    locals: OnceCell<FxHashMap<Range<usize>, Span>>,
}

impl<'a> View<'a> {
    /// `None` if the analysis has not read the file.
    pub fn new(
        workspace: &'a Workspace,
        entry: &'a Address,
        analysis: &'a Analysis,
        address: &'a Address,
        document: &'a Document,
    ) -> Option<Self> {
        let (file, (outline, mentions, locals)) = (analysis.files.id(address)?, Default::default());
        Some(Self { workspace, entry, analysis, address, document, file, outline, mentions, locals })
    }

    pub fn text(&self) -> &'a str {
        &self.document.text
    }

    pub fn insight(&self) -> Option<&'a Insight> {
        self.analysis.insight.as_ref()
    }

    pub fn outline(&self) -> &Outline<'a> {
        self.outline.get_or_init(|| Outline::of(self.text()))
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range)
    }

    /// The piece under a cursor. A name that ends there wins over the mark that follows it.
    pub fn piece_at(&self, offset: usize) -> Option<Piece<'a>> {
        let all = pieces(self.text(), 0..self.text().len()).into_iter();
        let touched = all.filter(|piece| (piece.token.start..=piece.token.range().end).contains(&offset));
        touched.max_by_key(|piece| matches!(piece.token.kind, TokenKind::Word | TokenKind::Variable))
    }

    pub fn globals_named(&self, name: &str) -> Vec<Symbol<'a>> {
        self.insight().map_or_else(Vec::new, |insight| insight.records.globals_named(name))
    }

    pub fn global(&self, name: &str, kind: SymbolKind) -> Option<Symbol<'a>> {
        self.globals_named(name).into_iter().find(|symbol| symbol.kind() == kind)
    }

    /// The fields that a statement's parents give it.
    pub fn inherited(&self, statement: &Statement) -> Vec<Member<'a>> {
        let parents = statement.parents.iter().filter_map(|parent| self.global(parent.text, SymbolKind::Class));
        parents.flat_map(Symbol::members).collect()
    }

    fn mentions(&self) -> &FxHashMap<Range<usize>, Vec<Symbol<'a>>> {
        self.mentions.get_or_init(|| {
            let mut found: FxHashMap<_, Vec<_>> = FxHashMap::default();
            let all = self.insight().into_iter().flat_map(|insight| insight.records.mentions());
            for (span, symbol) in all.filter(|(span, _)| span.file() == self.file) {
                let symbols = found.entry(span.range()).or_default();
                symbols.extend((symbols.last() != Some(&symbol)).then_some(symbol));
            }
            found
        })
    }

    /// What the evaluation took exactly this text for.
    pub fn mentioned(&self, range: Range<usize>) -> Option<&[Symbol<'a>]> {
        self.mentions().get(&range).map(Vec::as_slice)
    }

    /// The declaration of the variable that this text in a code block is.
    pub fn local(&self, range: Range<usize>) -> Option<Span> {
        let all = || self.insight().into_iter().flat_map(Insight::locals).filter(|(span, _)| span.file() == self.file);
        self.locals
            .get_or_init(|| all().map(|(span, declared)| (span.range(), declared)).collect())
            .get(&range)
            .copied()
    }

    pub fn function(&self, name: &str) -> Option<Function> {
        self.insight()?.functions().into_iter().find(|function| function.name == name)
    }

    /// Whether a `(` follows a piece.
    pub fn is_called(&self, piece: Piece) -> bool {
        self.text()[piece.token.range().end..].trim_start().starts_with('(')
    }

    pub fn referent(&self, piece: Piece<'a>) -> Option<Referent<'a>> {
        let range = piece.token.range();
        match (piece.site, piece.token.kind) {
            (Site::Code, TokenKind::Word) if self.is_called(piece) => {
                self.function(piece.name()).map(Referent::Function)
            }
            (Site::Code, TokenKind::Word) => {
                let operand = || self.operand(piece).map(Referent::Operand);
                self.local(range).map(Referent::Local).or_else(operand).or_else(|| self.guessed(piece))
            }
            (_, TokenKind::Variable) => self.operand(piece).map(Referent::Operand),
            (Site::String, _) => {
                let mut includes = self.insight()?.records.includes();
                includes.find(|&(span, _)| span == self.span(range.clone())).map(|(_, file)| Referent::File(file))
            }
            (Site::File, TokenKind::Word) => {
                let pasted = || self.mentions().iter().find(|(it, _)| it.start <= range.start && range.end <= it.end);
                let symbols = self.mentioned(range.clone()).or_else(|| Some(pasted()?.1));
                symbols.map(|symbols| Referent::Symbols(symbols.to_vec())).or_else(|| self.guessed(piece))
            }
            _ => None,
        }
    }

    /// What a name means by its spelling alone, as in a statement that does not parse.
    fn guessed(&self, piece: Piece<'a>) -> Option<Referent<'a>> {
        let inherited = self.outline().around(piece.token.start).map_or_else(Vec::new, |it| self.inherited(it));
        let field = inherited.into_iter().find(|member| member.name == piece.name()).and_then(|member| member.symbol);
        let symbol = field.or_else(|| self.globals_named(piece.name()).into_iter().next())?;
        Some(Referent::Symbols(vec![symbol]))
    }

    /// The instructions that a statement makes, or that inherit from the class that it is.
    pub fn instructions_of(&self, statement: &Statement) -> impl Iterator<Item = Record<'a>> {
        let class = statement.name.clone().filter(|_| statement.keyword == Keyword::Class).map(|it| &self.text()[it]);
        let is_inside = |span: Span| span.file() == self.file && statement.range.contains(&span.range().start);
        let all = self.insight().into_iter().flat_map(|insight| insight.records.instances_of("Instruction"));
        all.filter(move |record| record.places().any(is_inside) || class.is_some_and(|class| record.is_a(class)))
    }

    fn operand(&self, piece: Piece<'a>) -> Option<Operand<'a>> {
        let (name, statement) = (piece.name(), self.outline().around(piece.token.start)?);
        let first = self.insight().zip(self.instructions_of(statement).next());
        let card = first.and_then(|(insight, record)| insight.operands(record).into_iter().find(|it| it.name == name));
        let all = pieces(self.text(), statement.range.clone());
        let is_own = |it: &Piece| it.site == Site::File && it.token.kind == TokenKind::Variable && it.name() == name;
        let typed = all.windows(3).find(|it| it[1].token.text == ":" && is_own(&it[2]));
        let written = typed.map(|it| it[2]).or(all.iter().copied().find(is_own));
        let declaration = card.as_ref().and_then(|card| card.place).or(written.map(|it| self.span(it.token.range())));
        let ty = typed.and_then(|it| self.global(it[0].token.text, SymbolKind::Def)?.def());
        let extent = statement.range.clone();
        (card.is_some() || declaration.is_some()).then_some(Operand { name, declaration, ty, card, extent })
    }
}
