//! The edits that carry out what a diagnostic suggests.

use std::ops::Range;

use crate::text::{Dialect, TokenKind, is_word_byte, tokens};
use crate::{Diagnostic, Origin, Sources, Span};

/// One way to correct what a diagnostic reports.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Fix {
    /// What it does, such as ``write `GPR` ``.
    pub message: String,
    /// The edits, which do not overlap.
    pub edits: Vec<Edit>,
}

/// New text for a span. An empty span inserts it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Edit {
    /// The text that goes.
    pub span: Span,
    /// The text that takes its place.
    pub text: String,
}

/// A fix as a check states it, without the source text at hand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Remedy {
    /// Another spelling for a word, in the first label that has it once.
    Respell {
        /// As it is written.
        wrong: String,
        /// As it should be.
        right: String,
    },
    /// Text to put before the primary place.
    Prepend(&'static str),
    /// Text to put after it.
    Append(&'static str),
    /// Text to put after another place.
    After(Span, &'static str),
    /// The primary place goes.
    Remove,
    /// Makes a value the first argument of a call.
    Call {
        /// The name of the function.
        function: &'static str,
        /// The value.
        value: Span,
        /// What follows it.
        rest: Rest,
    },
    /// Two pieces of text change places.
    Swap([Span; 2]),
    /// An `include` of this path, after those that come before the primary place.
    Include(&'static str),
    /// A `let SETTING in` before a `def`.
    Let {
        /// The name of the def.
        record: Span,
        /// As `Field = value`.
        setting: String,
    },
}

/// The second argument of a [`Remedy::Call`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rest {
    /// A number.
    Number(u32),
    /// A later value. The operator between the two becomes a comma.
    Operand(Span),
}

impl Diagnostic {
    /// The fixes that its help suggests. They edit only the user's files.
    pub fn fixes(&self, sources: &Sources) -> Vec<Fix> {
        let is_users = |edit: &Edit| sources[edit.span.file()].origin() == Origin::User;
        let fixes = self.remedies.iter().filter_map(|remedy| remedy.fix(self, sources));
        fixes.filter(|fix| fix.edits.iter().all(is_users)).collect()
    }
}

impl Remedy {
    fn fix(&self, diagnostic: &Diagnostic, sources: &Sources) -> Option<Fix> {
        let place = diagnostic.span()?;
        let text = |span: Span| sources[span.file()].text().get(span.range());
        let replace = |span: Span, text: &str| Edit { span, text: text.to_owned() };
        let insert = |beside: Span, at: usize, text: &str| replace(Span::new(beside.file(), at..at), text);
        let (message, edits) = match self {
            Self::Respell { wrong, right } => {
                let word = diagnostic.labels.iter().find_map(|label| {
                    let mut found = words(text(label.span)?, wrong);
                    found.next().filter(|_| found.next().is_none()).map(|range| label.span.part(range))
                })?;
                (format!("write `{right}`"), vec![replace(word, right)])
            }
            Self::Prepend(new) => (format!("add `{}`", new.trim()), vec![insert(place, place.range().start, new)]),
            Self::Append(new) => (format!("add `{}`", new.trim()), vec![insert(place, place.range().end, new)]),
            Self::After(span, new) => (format!("add `{new}`"), vec![insert(*span, span.range().end, new)]),
            Self::Remove => (format!("remove `{}`", text(place)?), vec![replace(place, "")]),
            Self::Call { function, value, rest } => {
                let mut edits = vec![insert(*value, value.range().start, &format!("{function}("))];
                match *rest {
                    Rest::Number(number) => edits.push(insert(*value, value.range().end, &format!(", {number})"))),
                    Rest::Operand(second) => {
                        edits.push(replace(Span::new(value.file(), value.range().end..second.range().start), ", "));
                        edits.push(insert(second, second.range().end, ")"));
                    }
                }
                (format!("use `{function}`"), edits)
            }
            Self::Swap([first, second]) => {
                let [one, other] = [text(*first)?, text(*second)?];
                (format!("swap `{one}` and `{other}`"), vec![replace(*first, other), replace(*second, one)])
            }
            Self::Include(path) => {
                let at = after_includes(sources[place.file()].text().get(..place.range().start)?)?;
                (format!("add `include \"{path}\"`"), vec![insert(place, at, &format!("\ninclude \"{path}\""))])
            }
            Self::Let { record, setting } => {
                let before = sources[record.file()].text().get(..record.range().start)?;
                let before = before.trim_end().strip_suffix("def")?;
                let line = before.rsplit('\n').next()?;
                let gap = if line.trim().is_empty() { format!("\n{line}") } else { " ".to_owned() };
                (format!("add `let {setting}`"), vec![insert(*record, before.len(), &format!("let {setting} in{gap}"))])
            }
        };
        Some(Fix { message, edits })
    }
}

/// The end of the last `include` that is read whenever the end of `text` is, with any comment on its line.
fn after_includes(text: &str) -> Option<usize> {
    // The answer so far, and then one for each `#ifdef` that is open.
    let (mut ends, mut previous) = (vec![None], "");
    for token in tokens(text, 0..text.len(), Dialect::TableGen) {
        let end = ends.last_mut()?;
        match token.kind {
            TokenKind::String if previous == "include" => *end = Some(token.range().end),
            TokenKind::Comment if end.is_some_and(|end| text[end..token.start].bytes().all(|byte| byte == b' ')) => {
                *end = Some(token.range().end);
            }
            TokenKind::Directive if token.text.starts_with("#if") => ends.push(None),
            TokenKind::Directive if token.text.starts_with("#else") => *end = None,
            TokenKind::Directive if token.text.starts_with("#endif") => _ = ends.pop(),
            _ => {}
        }
        previous = token.text;
    }
    ends.into_iter().flatten().last()
}

/// Where `word` stands in `text`, other than as a part of a longer name. The letter of an escape such as `\t` is none.
pub fn words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let (bytes, found) = (text.as_bytes(), text.match_indices(word).filter(|_| !word.is_empty()));
    let joins = move |at: usize| match bytes[..at] {
        [.., b'\\', _] | [] => false,
        [.., last] => is_word_byte(last) && bytes.get(at).copied().is_some_and(is_word_byte),
    };
    found.map(|(at, _)| at..at + word.len()).filter(move |range| !joins(range.start) && !joins(range.end))
}
