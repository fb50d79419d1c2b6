//! What the backend makes of one statement.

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
