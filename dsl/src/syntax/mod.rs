//! The grammar, and a cursor that hands out one statement at a time.

mod mistake;

use pest::Parser;

pub(crate) use self::grammar::Rule;
pub(crate) use self::mistake::Mistake;
use crate::text::{Place, is_word_byte};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "syntax/tablegen.pest"]
    pub(crate) struct Grammar;
}

/// A piece of syntax.
pub(crate) type Syntax<'t> = pest::iterators::Pair<'t, Rule>;

/// The pieces inside a piece of syntax, in order.
pub(crate) struct Parts<'t>(std::iter::Peekable<pest::iterators::Pairs<'t, Rule>>);

impl<'t> Parts<'t> {
    pub fn of(syntax: Syntax<'t>) -> Self {
        Self(syntax.into_inner().peekable())
    }

    /// The next part, which the grammar requires.
    pub fn required(&mut self) -> Syntax<'t> {
        self.0.next().expect("the grammar requires this part")
    }

    /// The next part, if it is a `rule`.
    pub fn optional(&mut self, rule: Rule) -> Option<Syntax<'t>> {
        self.0.next_if(|part| part.as_rule() == rule)
    }

    /// The next part, unless it is a `rule`.
    pub fn unless(&mut self, rule: Rule) -> Option<Syntax<'t>> {
        self.0.next_if(|part| part.as_rule() != rule)
    }
}

impl<'t> Iterator for Parts<'t> {
    type Item = Syntax<'t>;

    fn next(&mut self) -> Option<Syntax<'t>> {
        self.0.next()
    }
}

/// A position in the spliced text, between statements.
pub(crate) struct Statements<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Statements<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: 0 }
    }

    /// Where a piece of this text stands.
    pub fn place(&self, piece: &str) -> Place {
        let start = piece.as_ptr().addr() - self.text.as_ptr().addr();
        Place::new(start..start + piece.len())
    }

    /// The next word or character, which is empty at the end of the text.
    pub fn peek(&mut self) -> &'t str {
        let token = token_at(self.text, self.at);
        self.at = self.place(token).range().start;
        token
    }

    /// The word or character after the next.
    pub fn peek_second(&mut self) -> &'t str {
        let next = self.peek();
        token_at(self.text, self.at + next.len())
    }

    /// Moves past `token` if it is next.
    pub fn accept(&mut self, token: &str) -> Option<Place> {
        let next = self.peek();
        (next == token).then(|| {
            self.at += next.len();
            self.place(next)
        })
    }

    /// The next statement, or only its head if it holds others. After a mistake, moves on to the one that follows.
    pub fn statement(&mut self) -> Result<Syntax<'t>, Mistake<'t>> {
        self.peek();
        match grammar::Grammar::parse(Rule::statement, &self.text[self.at..]) {
            Ok(mut parsed) => {
                let statement = parsed.next().expect("a statement is one rule");
                self.at += statement.as_str().len();
                Ok(statement)
            }
            Err(error) => Err(self.recover(&error)),
        }
    }
}

/// The first word, string, code block or other character at or after `at`.
fn token_at(text: &str, at: usize) -> &str {
    let rest = text[at..].trim_ascii_start();
    let word = |from: usize| from + rest.bytes().skip(from).take_while(|&byte| is_word_byte(byte)).count();
    let length = match rest.as_bytes() {
        [b'[', b'{', ..] => rest[2..].find("}]").map_or(rest.len(), |end| end + 4),
        [b'"', inside @ ..] => {
            let mut is_escaped = false;
            let end = inside.iter().position(|&byte| {
                let is_end = byte == b'"' && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
                is_end
            });
            end.map_or(rest.len(), |end| end + 2)
        }
        [b'$' | b'!', ..] => word(1),
        _ => word(0).max(rest.chars().next().map_or(0, char::len_utf8)),
    };
    &rest[..length]
}
