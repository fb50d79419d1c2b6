//! Keywords, classes, fields, records and operands.

use isakit_dsl::{Member, Symbol, SymbolKind, TokenKind};
use lsp_types::CompletionItemKind as Kind;

use super::Offers;
use crate::features::declarations::heading;
use crate::features::signature;
use crate::syntax::{Keyword, Outline, Part, Site, Statement, TYPES, pieces};
use crate::view::View;

/// Offers what may follow the text `before`.
pub(super) fn offer(view: &View, before: &str, offers: &mut Offers) {
    let outline = Outline::of(before);
    let (last, is_in_bracket) = (outline.last.map_or("", |last| last.text), outline.open_brackets().next().is_some());
    let mut offering = Offering { view, outline: &outline, offset: before.len(), offers };
    let Some((_, statement)) = outline.open_statements().next() else { return offering.keywords(false) };
    match (statement.keyword, statement.part) {
        _ if last == "." => offering.accessed(before),
        (Keyword::Class | Keyword::Multiclass, Part::Name) if matches!(last, "<" | ",") => offering.types(),
        _ if is_in_bracket => offering.values(),
        (keyword, Part::Inside) => offering.keywords(keyword.has_body()),
        (Keyword::Let, Part::Name) => offering.fields(),
        (Keyword::Defm | Keyword::Multiclass, Part::Parents) => {
            let takes_classes = statement.keyword == Keyword::Defm && last == ",";
            offering
                .globals(|it| it.kind() == SymbolKind::Multiclass || takes_classes && it.kind() == SymbolKind::Class);
        }
        (_, Part::Parents) => offering.globals(|symbol| symbol.kind() == SymbolKind::Class),
        (Keyword::Assert | Keyword::Dump | Keyword::If, _) | (_, Part::Value) => offering.values(),
        (Keyword::Defset, _) => offering.types(),
        _ => {}
    }
}

/// Offers what may follow a `$`: the operands so far, and the fields of the encoding that wait for one.
pub(super) fn offer_operands(view: &View, offset: usize, offers: &mut Offers) {
    offers.add_all(operands_around(view, offset), Kind::Variable);
    let Some(statement) = view.outline().around(offset) else { return };
    if let Some((insight, record)) = view.insight().zip(view.instructions_of(statement).next()) {
        insight.operands(record).into_iter().for_each(|it| offers.add(&it.name, Kind::Variable, Some(it.ty)));
    }
    let is_open = |member: &Member| member.is_open && member.name.starts_with(char::is_lowercase);
    view.inherited(statement).into_iter().filter(is_open).for_each(|it| offers.add(it.name, Kind::Field, Some(it.ty)));
    let inside = view.outline().statements.iter().filter(|it| statement.range.contains(&it.range.start));
    let declared = inside.filter(|it| it.keyword == Keyword::Field && it.part == Part::Name);
    let names = declared.filter_map(|it| Some(&view.text()[it.name.clone()?]));
    offers.add_all(names.filter(|name| name.starts_with(char::is_lowercase)), Kind::Field);
}

/// The names after a `$` in the dags of the statement around `offset`, but for the one that is being typed.
pub(super) fn operands_around<'a>(view: &View<'a>, offset: usize) -> impl Iterator<Item = &'a str> {
    let all = view.outline().around(offset).map_or_else(Vec::new, |it| pieces(view.text(), it.range.clone()));
    let variables = all.into_iter().filter(|it| it.site == Site::File && it.token.kind == TokenKind::Variable);
    let others = variables.filter(move |it| !(it.token.start..=it.token.range().end).contains(&offset));
    others.map(|it| it.name()).filter(|name| !name.is_empty())
}

struct Offering<'o, 'a> {
    view: &'o View<'a>,
    /// That of the text before the word.
    outline: &'o Outline<'o>,
    offset: usize,
    offers: &'o mut Offers,
}

impl<'a> Offering<'_, 'a> {
    fn keywords(&mut self, is_in_body: bool) {
        let fitting = Keyword::ALL.into_iter().filter(|(_, keyword)| !is_in_body || keyword.may_stand_in_body());
        self.offers.add_all(fitting.map(|(word, _)| word), Kind::Keyword);
        if is_in_body {
            self.types();
        }
    }

    fn types(&mut self) {
        self.offers.add_all(TYPES, Kind::Keyword);
        self.globals(|symbol| matches!(symbol.kind(), SymbolKind::Class | SymbolKind::Type));
    }

    /// The user's come first.
    fn globals(&mut self, is_wanted: impl Fn(Symbol<'a>) -> bool) {
        let files = &self.view.analysis.files;
        let all = self.view.insight().into_iter().flat_map(|insight| insight.records.globals());
        let mut wanted: Vec<_> = all.filter(|&(_, symbol)| is_wanted(symbol)).collect();
        wanted.sort_by_cached_key(|&(name, symbol)| (!files.is_users(symbol.declaration()), name));
        for (name, symbol) in wanted {
            let kind = match symbol.kind() {
                SymbolKind::Class | SymbolKind::Multiclass | SymbolKind::Type => Kind::Class,
                SymbolKind::Def => Kind::Constant,
                SymbolKind::Field | SymbolKind::Parameter | SymbolKind::Variable => Kind::Variable,
            };
            self.offers.add(name, kind, Some(heading(files, symbol)));
        }
    }

    fn members(&mut self, members: Vec<Member>) {
        members.into_iter().for_each(|member| self.offers.add(member.name, Kind::Field, Some(member.ty)));
    }

    /// The names that the open statements and their earlier parts declare.
    fn declared(&mut self, keywords: &[Keyword], kind: Kind) {
        let open: Vec<_> = self.outline.open_statements().map(|(index, _)| index).collect();
        let is_seen = |(index, it): &(usize, &Statement)| match it.keyword {
            Keyword::Foreach => open.contains(index),
            _ => it.outer.is_some_and(|outer| open.contains(&outer)) && !open.contains(index),
        };
        let seen =
            self.outline.statements.iter().enumerate().filter(|it| keywords.contains(&it.1.keyword) && is_seen(it));
        self.offers.add_all(seen.filter_map(|(_, it)| Some(&self.view.text()[it.name.clone()?])), kind);
    }

    /// Those of the record around a `let`, or else of the one that follows it, or else of any instruction.
    fn fields(&mut self) {
        self.declared(&[Keyword::Field], Kind::Field);
        let own = self.outline.open_statements().map(|(_, it)| it).find(|it| it.keyword.has_body());
        let mut later = self.view.outline().statements.iter().filter(|it| it.range.start > self.offset);
        let next = later.find(|it| it.keyword.has_body() || it.keyword == Keyword::Defm);
        let members = own.or(next).map_or_else(Vec::new, |record| self.view.inherited(record));
        let instruction =
            self.view.global("Instruction", SymbolKind::Class).filter(|_| members.is_empty() && own.is_none());
        self.members(instruction.map_or(members, Symbol::members));
    }

    /// The fields of the def before a `.`.
    fn accessed(&mut self, before: &str) {
        let before = before.trim_end().trim_end_matches('.');
        let name = before.rsplit(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next();
        let def = name.and_then(|name| self.view.global(name, SymbolKind::Def));
        self.members(def.map_or_else(Vec::new, Symbol::members));
    }

    /// What is in scope, and of the records those that fit.
    fn values(&mut self) {
        let (view, outline) = (self.view, self.outline);
        let innermost = outline.open_brackets().next();
        let operator = innermost.filter(|bracket| bracket.opener == "(").and_then(|bracket| bracket.head);
        let class = match operator.map(|operator| operator.text) {
            Some("ins" | "outs") => view.global("DAGOperand", SymbolKind::Class),
            _ if innermost.is_some_and(|it| it.opener != "(") => {
                signature::argument(view, outline).and_then(|argument| argument.parameter?.class)
            }
            _ => None,
        };
        let parameters = outline.open_statements().flat_map(|(_, statement)| &statement.parameters);
        self.offers.add_all(parameters.map(|parameter| parameter.text), Kind::Variable);
        self.declared(&[Keyword::Defvar, Keyword::Foreach], Kind::Variable);
        if class.is_none() && outline.open_statements().count() > 1 {
            self.declared(&[Keyword::Field], Kind::Field);
            let own = outline.open_statements().find(|(_, it)| it.keyword.has_body() && it.part == Part::Inside);
            self.members(own.map_or_else(Vec::new, |(_, record)| view.inherited(record)));
        }
        self.globals(|symbol| match (symbol.kind(), class) {
            (SymbolKind::Def | SymbolKind::Class, Some(class)) => symbol.inherits(class),
            (kind, _) => matches!(kind, SymbolKind::Def | SymbolKind::Class | SymbolKind::Variable),
        });
    }
}
