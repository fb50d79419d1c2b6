//! The operators on strings.

use regex_lite::{Regex, RegexBuilder};

use super::Folded;
use crate::eval::{Eval, Evaluator, Fault, within};
use crate::limits::Limit;
use crate::store::{Node, Quote, Type, Val, bounded};

impl Evaluator<'_> {
    fn computed(&mut self, text: &str, quote: Quote) -> Folded {
        within(Limit::StringBytes, text.len())?;
        self.spend(text.len() / 16)?;
        Ok(Some(self.string(text, quote)))
    }

    fn quoted(&self, value: Val) -> Option<(&str, Quote)> {
        match self.node(value) {
            Node::String(text, quote) => Some((&self.names[text], quote)),
            _ => None,
        }
    }

    pub(super) fn concatenate(&mut self, left: Val, right: Val) -> Folded {
        let (Some(left), Some(right)) = (self.quoted(left), self.quoted(right)) else { return Ok(None) };
        self.computed(&[left.0, right.0].concat(), left.1.max(right.1))
    }

    pub(super) fn interleave(&mut self, list: Val, separator: Val) -> Folded {
        let (Node::List(items), Some(separator)) = (self.node(list), self.text(separator)) else { return Ok(None) };
        let holds_strings = self.types.element(self.type_of(list)) == Some(Type::STRING);
        let (mut text, mut quote) = (String::new(), Quote::Plain);
        for (index, &item) in self.values[items].iter().enumerate() {
            text.push_str(if index > 0 { separator } else { "" });
            match (self.quoted(item), self.integer(item)) {
                (Some((piece, own)), _) if holds_strings => {
                    text.push_str(piece);
                    quote = if index > 0 { quote.max(own) } else { quote };
                }
                (_, Some(number)) if !holds_strings => text.push_str(&number.to_string()),
                _ => return Ok(None),
            }
            within(Limit::StringBytes, text.len())?;
        }
        self.spend(self.values[items].len())?;
        self.computed(&text, quote)
    }

    pub(super) fn substitute(&mut self, target: Val, replacement: Val, value: Val) -> Folded {
        match [target, replacement, value].map(|operand| self.node(operand)) {
            [from @ Node::Def(_), Node::Def(_), this @ Node::Def(_)]
            | [from @ Node::Variable(_), Node::Variable(_), this @ Node::Variable(_)] => {
                Ok(Some(if from == this { replacement } else { value }))
            }
            [Node::String(from, _), Node::String(to, _), Node::String(text, _)] => {
                let (from, to, text) = (&self.names[from], &self.names[to], &self.names[text]);
                if from.is_empty() {
                    return Err(Fault::new("`!subst` cannot replace the empty string"));
                }
                within(Limit::StringBytes, text.matches(from).count().saturating_mul(to.len()))?;
                let (work, replaced) = (text.len() / 4, text.replace(from, to));
                self.spend(work)?;
                self.computed(&replaced, Quote::Plain)
            }
            _ => Ok(None),
        }
    }

    pub(super) fn substring(&mut self, text: Val, start: Val, length: Val) -> Folded {
        let (Some((text, quote)), Some(start), Some(length)) =
            (self.quoted(text), self.plain_int(start), self.plain_int(length))
        else {
            return Ok(None);
        };
        let rest = from_offset(text, start)?;
        let length = usize::try_from(length).map_err(|_| Fault::new(format!("the length {length} is negative")))?;
        let piece = String::from_utf8(rest.get(..length).unwrap_or(rest).to_vec());
        self.computed(
            &piece.map_err(|_| Fault::new("`!substr` counts bytes, and would cut a character in two"))?,
            quote,
        )
    }

    pub(super) fn find(&mut self, text: Val, wanted: Val, start: Val) -> Folded {
        let (Some(text), Some(wanted), Some(start)) = (self.text(text), self.text(wanted), self.plain_int(start))
        else {
            return Ok(None);
        };
        let start = text.len() - from_offset(text, start)?.len();
        let boundary = (start..text.len()).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len());
        let found = if wanted.is_empty() { Some(start) } else { text[boundary..].find(wanted).map(|at| boundary + at) };
        self.spend(text.len() / 16)?;
        Ok(Some(self.int(found.map_or(-1, |at| at as i64))))
    }

    pub(super) fn matches(&mut self, text: Val, pattern: Val) -> Folded {
        let Node::String(text, _) = self.node(text) else { return Ok(None) };
        let Some(regex) = self.regex(pattern)? else { return Ok(None) };
        self.spend(self.names[text].len() * regex.as_str().len())?;
        Ok(Some(Val::bit(regex.is_match(&self.names[text]))))
    }

    pub(in crate::eval) fn regex(&mut self, pattern: Val) -> Eval<Option<Regex>> {
        self.spend(100)?;
        let Some(pattern) = self.text(pattern) else { return Ok(None) };
        let invalid = |why: &dyn std::fmt::Display| Fault::new(format!("`{pattern}` is no regular expression: {why}"));
        if pattern.is_empty() {
            return Err(invalid(&"it is empty"));
        }
        let built = RegexBuilder::new(&from_posix(pattern)).dot_matches_new_line(true).size_limit(1 << 16).build();
        built.map(Some).map_err(|why| invalid(&why))
    }

    pub(super) fn change_case(&mut self, text: Val, change: fn(&str) -> String) -> Folded {
        self.text(text).map(change).map_or(Ok(None), |text| self.computed(&text, Quote::Plain))
    }

    pub(super) fn repr(&mut self, value: Val) -> Folded {
        let most = Limit::StringBytes.most();
        let text = match self.node(value) {
            Node::Def(record) => bounded(self.show_record(record), most),
            _ if self.values.is_concrete(value) => bounded(self.show(value), most),
            _ => return Ok(None),
        };
        self.spend(text.as_ref().map_or(most, String::len))?;
        self.computed(&text.map_err(|_| Limit::StringBytes)?, Quote::Plain)
    }
}

fn from_offset(text: &str, start: i64) -> Eval<&[u8]> {
    let rest = usize::try_from(start).ok().and_then(|start| text.as_bytes().get(start..));
    rest.ok_or_else(|| Fault::new(format!("the start {start} is outside the string, which has {} bytes", text.len())))
}

/// TableGen's patterns are POSIX's: a backslash only ever quotes, and inside brackets it is an ordinary character.
fn from_posix(pattern: &str) -> String {
    let mut out = String::new();
    let mut rest = pattern;
    let mut bracket_start = None;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match (first, bracket_start) {
            ('\\', None) => match rest[1..].chars().next() {
                // A back reference is passed on, to be refused.
                Some('1'..='9') | None => out.push(first),
                Some(quoted) => {
                    out.push_str(&regex_lite::escape(quoted.encode_utf8(&mut [0; 4])));
                    length += quoted.len_utf8();
                }
            },
            ('[', None) => {
                length += usize::from(rest.starts_with("[^"));
                out.push_str(&rest[..length]);
                bracket_start = Some(out.len());
            }
            ('[', Some(_)) if rest.starts_with("[:") => {
                length = rest.find(":]").map_or(rest.len(), |end| end + 2);
                out.push_str(&rest[..length]);
            }
            (']', Some(start)) if out.len() > start => {
                out.push(first);
                bracket_start = None;
            }
            ('\\' | '[' | ']' | '&' | '~', Some(_)) => out.extend(['\\', first]),
            ('{', None) if !rest[1..].starts_with(|next: char| next.is_ascii_digit()) => out.push_str("\\{"),
            _ => out.push(first),
        }
        rest = &rest[length..];
    }
    out
}
