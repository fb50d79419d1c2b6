//! The statements of a text, and what is still open at its end. A keyword or a `;` closes what a slip has left open.

use std::ops::Range;

use isakit_dsl::{Dialect, Token, TokenKind, tokens};

/// How many open brackets a closing one may pass over. That keeps the time linear.
const MOST_UNCLOSED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Assert,
    Class,
    Def,
    Defm,
    Defset,
    Deftype,
    Defvar,
    Dump,
    /// The declaration of a field, which starts with its type.
    Field,
    Foreach,
    If,
    Include,
    Let,
    Multiclass,
}

impl Keyword {
    pub const ALL: [(&str, Self); 13] = [
        ("assert", Self::Assert),
        ("class", Self::Class),
        ("def", Self::Def),
        ("defm", Self::Defm),
        ("defset", Self::Defset),
        ("deftype", Self::Deftype),
        ("defvar", Self::Defvar),
        ("dump", Self::Dump),
        ("foreach", Self::Foreach),
        ("if", Self::If),
        ("include", Self::Include),
        ("let", Self::Let),
        ("multiclass", Self::Multiclass),
    ];

    pub fn of(word: &str) -> Option<Self> {
        Self::ALL.iter().find(|(known, _)| *known == word).map(|&(_, keyword)| keyword)
    }

    pub fn has_body(self) -> bool {
        matches!(self, Self::Class | Self::Def)
    }

    pub fn may_stand_in_body(self) -> bool {
        matches!(self, Self::Assert | Self::Defvar | Self::Dump | Self::Field | Self::Let)
    }
}

/// How far a statement has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Name,
    Parents,
    Value,
    /// Its body, or the statements that it holds.
    Inside,
}

#[derive(Debug)]
pub struct Statement<'t> {
    pub keyword: Keyword,
    pub range: Range<usize>,
    pub name: Option<Range<usize>>,
    pub parameters: Vec<Token<'t>>,
    pub parents: Vec<Token<'t>>,
    /// The index of the statement that holds it.
    pub outer: Option<usize>,
    pub part: Part,
}

/// A bracket in a value.
#[derive(Debug)]
pub struct Bracket<'t> {
    pub opener: &'t str,
    /// The name before a `<`, or the operator after a `(`.
    pub head: Option<Token<'t>>,
    pub commas: usize,
    /// The name before the `=` of the argument that has been reached.
    pub named: Option<&'t str>,
}

#[derive(Debug)]
enum Frame<'t> {
    Statement(usize),
    /// Those of the statement below.
    Braces,
    Bracket(Bracket<'t>),
}

#[derive(Debug, Default)]
pub struct Outline<'t> {
    /// In the order in which they start.
    pub statements: Vec<Statement<'t>>,
    open: Vec<Frame<'t>>,
    /// The last token that is no comment.
    pub last: Option<Token<'t>>,
}

impl<'t> Outline<'t> {
    pub fn of(text: &'t str) -> Self {
        let mut outline = Self::default();
        for token in tokens(text, 0..text.len(), Dialect::TableGen) {
            if !matches!(token.kind, TokenKind::Comment | TokenKind::Directive) {
                outline.read(token);
                outline.last = Some(token);
            }
        }
        for frame in &outline.open {
            if let Frame::Statement(index) = frame {
                outline.statements[*index].range.end = text.len();
            }
        }
        outline
    }

    /// The statements that are open at the end, from the innermost out.
    pub fn open_statements(&self) -> impl Iterator<Item = (usize, &Statement<'t>)> {
        self.open.iter().rev().filter_map(|frame| match frame {
            Frame::Statement(index) => Some((*index, &self.statements[*index])),
            _ => None,
        })
    }

    /// The brackets that are open in the innermost of those, from the innermost out.
    pub fn open_brackets(&self) -> impl Iterator<Item = &Bracket<'t>> {
        self.open.iter().rev().map_while(|frame| if let Frame::Bracket(bracket) = frame { Some(bracket) } else { None })
    }

    /// The statement whose operands a name at `offset` may mean: the record around it, or else the innermost.
    pub fn around(&self, offset: usize) -> Option<&Statement<'t>> {
        let around = || self.statements.iter().rev().filter(|it| (it.range.start..=it.range.end).contains(&offset));
        around().find(|it| it.keyword.has_body() || it.keyword == Keyword::Defm).or_else(|| around().next())
    }

    /// The text that closes all that is open.
    pub fn closers(&self) -> String {
        let closers = self.open.iter().rev().map(|frame| match frame {
            Frame::Bracket(bracket) => closer(bracket.opener),
            Frame::Braces => "}",
            Frame::Statement(index) if self.statements[*index].part == Part::Inside => "",
            Frame::Statement(_) => ";",
        });
        closers.collect()
    }

    fn read(&mut self, token: Token<'t>) {
        let (word, end) = (if token.kind == TokenKind::Word { token.text } else { "" }, token.range().end);
        match (Keyword::of(word), token.text) {
            (Some(keyword), _) => self.start(keyword, token, Part::Name),
            (_, "else") => self.start(Keyword::If, token, Part::Inside),
            (_, ";") => {
                self.close_brackets();
                self.finish(end);
            }
            (_, "}" | ")" | "]" | ">") => self.close(token),
            _ => {
                if !word.is_empty() && self.is_in_body() {
                    self.start(Keyword::Field, token, Part::Name);
                }
                match self.open.last() {
                    Some(&Frame::Statement(index)) => self.in_statement(index, token),
                    Some(Frame::Bracket(_)) => self.in_bracket(token),
                    _ => {}
                }
            }
        }
    }

    fn is_in_body(&self) -> bool {
        matches!(self.open[..], [.., Frame::Statement(owner), Frame::Braces] if self.statements[owner].keyword.has_body())
    }

    fn start(&mut self, keyword: Keyword, token: Token<'t>, part: Part) {
        let end = self.last.map_or(0, |last| last.range().end);
        self.close_brackets();
        if matches!(self.open.last(), Some(&Frame::Statement(index)) if self.statements[index].part != Part::Inside) {
            self.finish(end);
        }
        if self.is_in_body() && !keyword.may_stand_in_body() {
            self.open.pop();
            self.finish(end);
        }
        let outer = self.open_statements().next().map(|(index, _)| index);
        let (range, name, parameters, parents) = (token.range(), None, Vec::new(), Vec::new());
        self.open.push(Frame::Statement(self.statements.len()));
        self.statements.push(Statement { keyword, range, name, parameters, parents, outer, part });
    }

    /// Ends the innermost statement, and those that hold only it.
    fn finish(&mut self, end: usize) {
        while let Some(&Frame::Statement(index)) = self.open.last() {
            self.statements[index].range.end = end;
            self.open.pop();
        }
    }

    fn close_brackets(&mut self) {
        self.open.truncate(self.open.len() - self.open_brackets().count());
    }

    fn close(&mut self, token: Token<'t>) {
        self.end_parameter();
        let closed = self.open_brackets().take(MOST_UNCLOSED).position(|it| closer(it.opener) == token.text);
        if let Some(depth) = closed {
            self.open.truncate(self.open.len() - depth - 1);
            if let Some(&Frame::Statement(index)) = self.open.last() {
                self.extend_name(index, token);
            }
        } else if token.text == "}" {
            self.close_brackets();
            self.finish(self.last.map_or(0, |last| last.range().end));
            self.open.pop();
            self.finish(token.range().end);
        }
    }

    fn in_statement(&mut self, index: usize, token: Token<'t>) {
        let (statement, previous) = (&mut self.statements[index], self.last.map_or("", |last| last.text));
        let holds_others = matches!(statement.keyword, Keyword::Multiclass | Keyword::Defset);
        match (statement.keyword, statement.part, token.text) {
            (Keyword::Include, ..) => self.finish(token.range().end),
            (keyword, part, "{") if keyword.has_body() || holds_others || part == Part::Inside => {
                statement.part = Part::Inside;
                self.open.push(Frame::Braces);
            }
            (Keyword::Let | Keyword::Foreach | Keyword::If, _, "in" | "then") => statement.part = Part::Inside,
            (_, Part::Name, ":") => statement.part = Part::Parents,
            (_, Part::Name, "=") => statement.part = Part::Value,
            (Keyword::Let, Part::Value, ",") => statement.part = Part::Name,
            (.., "{" | "(" | "[" | "<") => self.open_bracket(token),
            (_, Part::Parents, _) if token.kind == TokenKind::Word && matches!(previous, ":" | ",") => {
                statement.parents.push(token);
            }
            (Keyword::Def | Keyword::Defm, ..) => self.extend_name(index, token),
            (_, Part::Name, _) if token.kind == TokenKind::Word => statement.name = Some(token.range()),
            _ => {}
        }
    }

    /// The name of a `def` may be any expression.
    fn extend_name(&mut self, index: usize, token: Token<'t>) {
        let statement = &mut self.statements[index];
        if matches!((statement.keyword, statement.part), (Keyword::Def | Keyword::Defm, Part::Name)) {
            statement.name = Some(statement.name.as_ref().map_or(token.start, |name| name.start)..token.range().end);
        }
    }

    fn open_bracket(&mut self, token: Token<'t>) {
        let head = self.last.filter(|last| token.text == "<" && last.kind == TokenKind::Word);
        self.open.push(Frame::Bracket(Bracket { opener: token.text, head, commas: 0, named: None }));
    }

    fn in_bracket(&mut self, token: Token<'t>) {
        if matches!(token.text, "," | "=") {
            self.end_parameter();
        }
        let previous = self.last.map_or("", |last| last.text);
        let Some(Frame::Bracket(bracket)) = self.open.last_mut() else { return };
        match token.text {
            "{" | "(" | "[" | "<" => self.open_bracket(token),
            "," => (bracket.commas, bracket.named) = (bracket.commas + 1, None),
            "=" => bracket.named = Some(previous),
            _ if previous == "(" => bracket.head = Some(token),
            _ => {}
        }
    }

    /// Takes the last token as the name of a parameter, if a class is declaring one.
    fn end_parameter(&mut self) {
        if let [.., Frame::Statement(index), Frame::Bracket(Bracket { named: None, .. })] = self.open[..]
            && let Statement { keyword: Keyword::Class | Keyword::Multiclass, part: Part::Name, parameters, .. } =
                &mut self.statements[index]
        {
            parameters.extend(self.last.filter(|last| last.kind == TokenKind::Word));
        }
    }
}

fn closer(opener: &str) -> &'static str {
    match opener {
        "{" => "}",
        "(" => ")",
        "[" => "]",
        _ => ">",
    }
}
