//! The preprocessor: `#define`, `#ifdef`, `#ifndef`, `#else` and `#endif`.

use rustc_hash::FxHashSet;

use super::cursor::{Cursor, is_word_byte};
use crate::{Diagnostic, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Directive {
    Define,
    IfDefined,
    IfNotDefined,
    Else,
    EndIf,
}

impl Directive {
    /// The directive that `text` starts with, and its length. Any other `#` is the paste operator.
    pub fn at_start_of(text: &str) -> Option<(Self, usize)> {
        let word = text.strip_prefix('#')?;
        let (word, rest) = word.split_at(word.bytes().take_while(|&byte| is_word_byte(byte)).count());
        let directive = match word {
            "define" => Self::Define,
            "ifdef" => Self::IfDefined,
            "ifndef" => Self::IfNotDefined,
            "else" => Self::Else,
            "endif" => Self::EndIf,
            _ => return None,
        };
        let stands_alone = matches!(rest.as_bytes(), [] | [b' ' | b'\t' | b'\n', ..] | [b'/', b'/' | b'*', ..]);
        stands_alone.then_some((directive, word.len() + 1))
    }
}

struct Region {
    opened: Span,
    is_live: bool,
    is_inside_live: bool,
    is_else: bool,
}

/// The `#ifdef` regions that are open in one file.
#[derive(Default)]
pub(super) struct Regions(Vec<Region>);

impl Regions {
    /// Whether the text here counts.
    pub fn is_live(&self) -> bool {
        self.0.last().is_none_or(|region| region.is_live && region.is_inside_live)
    }

    /// Obeys the directive at the cursor, and moves to the end of its line.
    pub fn obey(
        &mut self,
        (directive, length): (Directive, usize),
        cursor: &mut Cursor,
        defines: &mut FxHashSet<String>,
    ) -> Result<(), Diagnostic> {
        let span = cursor.span(cursor.at, length);
        let word = &cursor.rest()[..length];
        let unopened = || Diagnostic::error(span, format!("`{word}` has no `#ifdef` or `#ifndef` before it"));
        cursor.at += length;
        match directive {
            Directive::Define if !self.is_live() => return Ok(()),
            Directive::Define => drop(defines.insert(macro_name(cursor, word, span)?.to_owned())),
            Directive::IfDefined | Directive::IfNotDefined => {
                let is_live = defines.contains(macro_name(cursor, word, span)?) == (directive == Directive::IfDefined);
                self.0.push(Region { opened: span, is_live, is_inside_live: self.is_live(), is_else: false });
            }
            Directive::Else => {
                let region = self.0.last_mut().ok_or_else(unopened)?;
                if region.is_else {
                    return Err(Diagnostic::error(span, "this is a second `#else`").label(region.opened, "for this"));
                }
                (region.is_live, region.is_else) = (!region.is_live, true);
            }
            Directive::EndIf => {
                self.0.pop().ok_or_else(unopened)?;
            }
        }
        loop {
            cursor.skip_while(|byte| matches!(byte, b' ' | b'\t'));
            if cursor.rest().is_empty() || cursor.rest().starts_with('\n') {
                return Ok(());
            }
            if !cursor.skip_comment()? {
                let message = format!("only a comment may follow `{word}` on its line");
                return Err(Diagnostic::error(cursor.span(cursor.at, 1), message).expose(cursor.rest()));
            }
        }
    }

    /// Checks that the file has closed all its regions.
    pub fn finish(&self) -> Result<(), Diagnostic> {
        self.0.last().map_or(Ok(()), |region| Err(Diagnostic::error(region.opened, "this has no `#endif`")))
    }
}

fn macro_name<'t>(cursor: &mut Cursor<'t>, directive: &str, span: Span) -> Result<&'t str, Diagnostic> {
    cursor.skip_while(|byte| matches!(byte, b' ' | b'\t'));
    let name = cursor.skip_while(is_word_byte);
    if name.starts_with(|first: char| !first.is_ascii_digit()) {
        Ok(name)
    } else {
        Err(Diagnostic::error(span, format!("expected a name after `{directive}`")).expose(cursor.rest()))
    }
}
