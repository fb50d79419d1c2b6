//! One line of assembly: its labels, its statement and its comment, and what the backend makes of the statement.

use isakit_runtime::{Backend, ParseErrorKind, ParseOptions, Parsed, Symbol};

use crate::Located;
use crate::notation::Unheard;

/// Why the backend refuses an instruction.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
#[non_exhaustive]
pub struct Refused {
    /// The kind of fault.
    pub kind: ParseErrorKind,
    /// The reason in words.
    pub reason: String,
}

/// Assembles one statement. A refusal is located in `text`.
pub(crate) fn parse(
    backend: Backend,
    text: &str,
    options: &ParseOptions,
    symbols: impl Fn(&str) -> Symbol,
) -> Result<Parsed, Located<Refused>> {
    let mut reason = String::new();
    backend.parse(text, options, symbols, &mut reason).map_err(|refusal| {
        if matches!(refusal.kind, ParseErrorKind::UnknownMnemonic | ParseErrorKind::UndefinedSymbol) {
            reason = format!("{reason} `{}`", &text[refusal.span.clone()]);
        }
        Located::new(refusal.span, Refused { kind: refusal.kind, reason })
    })
}

/// Assembles a statement that stands alone, when the reason for a refusal is of no interest.
pub(crate) fn try_parse(backend: Backend, text: &str, options: &ParseOptions) -> Option<Parsed> {
    backend.parse(text, options, |_| Symbol::Undefined, &mut Unheard).ok()
}

/// The first word of a statement, and the rest.
pub(crate) fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// Whether the first word of `text` is the mnemonic of an instruction or an alias.
pub(crate) fn starts_with_mnemonic(backend: Backend, text: &str) -> bool {
    let parsed = backend.parse(first_word(text).0, &ParseOptions::default(), |_| Symbol::Undefined, &mut Unheard);
    !parsed.is_err_and(|refusal| refusal.kind == ParseErrorKind::UnknownMnemonic)
}

/// Whether a statement speaks to the assembler.
pub(crate) fn is_directive(backend: Backend, text: &str) -> bool {
    text.starts_with('.') && !starts_with_mnemonic(backend, text)
}

/// Whether a `;` outside any string starts another statement in `code`.
pub(crate) fn has_separator(code: &str) -> bool {
    let code = code.replace("\\\\", "").replace("\\\"", "");
    code.trim_end_matches([';', ' ']).split('"').step_by(2).any(|outside| outside.contains(';'))
}

/// A line without its comment, and the comment without what starts it. Both are trimmed.
///
/// Beside the target's own `leader`, `//` starts a comment, and so do `#` and `;` at the start of a line. Elsewhere
/// `#` may mark an immediate, so it needs a space after it.
pub(crate) fn split_comment<'a>(line: &'a str, leader: &str) -> (&'a str, &'a str) {
    let line = line.trim();
    let leaders = [leader, "//", "# "].into_iter().filter(|leader| !leader.is_empty());
    let start = if line.starts_with(['#', ';']) { Some(0) } else { leaders.filter_map(|it| line.find(it)).min() };
    let (code, comment) = line.split_at(start.unwrap_or(line.len()));
    (code.trim_end(), comment.strip_prefix(leader).unwrap_or(comment).trim_start_matches(['#', ';', '/']).trim_start())
}

/// The label that `code` begins with, and what follows its colon.
pub(crate) fn split_label(code: &str) -> Option<(&str, &str)> {
    let end = code.find(|character: char| !character.is_alphanumeric() && !"_.$".contains(character))?;
    let rest = code[end..].trim_start().strip_prefix(':')?;
    (end > 0).then_some((&code[..end], rest.trim_start()))
}

/// `text` with its `/* */` comments turned to spaces, so that every offset holds. An error is an unclosed one.
pub(crate) fn blank_block_comments(text: &str, leader: &str) -> Result<String, usize> {
    let mut blanked = String::with_capacity(text.len());
    while blanked.len() < text.len() {
        let rest = &text[blanked.len()..];
        let line = rest.split_inclusive('\n').next().unwrap_or(rest);
        let is_code = |&start: &usize| split_comment(&line[..start + 1], leader).0.ends_with('/');
        let Some(start) = line.find("/*").filter(is_code) else {
            blanked.push_str(line);
            continue;
        };
        blanked.push_str(&line[..start]);
        let length = rest[start + 2..].find("*/").ok_or(blanked.len())? + "/**/".len();
        blanked.extend(rest[start..start + length].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
    }
    Ok(blanked)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_may_mark_an_immediate_where_it_is_not_the_comment() {
        assert_eq!(split_comment(" mov r1, #4 ; four", ";"), ("mov r1, #4", "four"));
        assert_eq!(split_comment("mov r1, #4 # four", ";"), ("mov r1, #4", "four"));
        assert_eq!(split_comment("li a0, 4 #four", "#"), ("li a0, 4", "four"));
    }

    #[test]
    fn block_comments_keep_offsets_and_lines() {
        assert_eq!(blank_block_comments("a /* é\n */ b # /*\n", "#").unwrap(), "a      \n    b # /*\n");
        assert_eq!(blank_block_comments("a\nb /*/", "#"), Err(4));
    }
}
