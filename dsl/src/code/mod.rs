//! The syntax of code blocks, `[{ ... }]`: from text to a tree with exact places.

mod ast;
mod brackets;
mod build;
mod expected;

use std::ops::Range;

use pest::Parser;
use pest::iterators::Pairs;

pub use ast::{BinaryOp, Block, Expr, ExprKind, Function, Name, Parameter, Statement, UnaryOp};

use crate::text::hidden_lines;
use crate::{Diagnostic, Severity, Span};
use grammar::{Grammar, Rule};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "code/grammar.pest"]
    pub(super) struct Grammar;
}

/// A block's text, and where it stands.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The text between `[{` and `}]`.
    pub text: &'a str,
    /// Its place.
    pub span: Span,
    /// Whether `span` covers the text verbatim. If so errors point inside it, and otherwise at all of it.
    pub exact: bool,
}

impl<'a> Source<'a> {
    /// Parses statements with an optional final value.
    pub fn body(self) -> Result<Block<'a>, Diagnostic> {
        build::body(self, self.parse(Rule::whole_body)?)
    }

    /// Parses `fn` items.
    pub fn functions(self) -> Result<Vec<Function<'a>>, Diagnostic> {
        build::functions(self, self.parse(Rule::whole_functions)?)
    }

    /// The text on one line, without comments.
    pub fn one_line(self) -> String {
        let code = self.text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
        code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    }

    fn parse(self, rule: Rule) -> Result<Pairs<'a, Rule>, Diagnostic> {
        brackets::check(self)?;
        self.check_comments()?;
        Grammar::parse(rule, self.text).map_err(|error| expected::explain(self, rule, &error))
    }

    /// Refuses a comment that hides code behind a word processor's line break.
    fn check_comments(self) -> Result<(), Diagnostic> {
        let mut start = 0;
        for line in self.text.split_inclusive('\n') {
            if let Some(at) = line.find("//")
                && let Some(error) = hidden_lines(&line[at..], |from| {
                    self.place(start + at + from..start + line.trim_end().len().max(at + from))
                })
                && error.severity == Severity::Error
            {
                return Err(error);
            }
            start += line.len();
        }
        Ok(())
    }

    fn place(self, range: Range<usize>) -> Span {
        let start = self.span.range().start;
        if self.exact { Span::new(self.span.file(), start + range.start..start + range.end) } else { self.span }
    }

    /// The words and single other characters of the text, with their offsets. Comments are left out.
    fn tokens(self) -> impl Iterator<Item = (usize, &'a str)> {
        let mut at = 0;
        std::iter::from_fn(move || {
            loop {
                let rest = &self.text[at..];
                let first = rest.chars().next()?;
                if rest.starts_with("//") {
                    at += rest.find('\n').unwrap_or(rest.len());
                    continue;
                }
                let word = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
                let token = &rest[..word.max(first.len_utf8())];
                at += token.len();
                if !matches!(first, ' ' | '\t' | '\r' | '\n') {
                    return Some((at - token.len(), token));
                }
            }
        })
    }
}
