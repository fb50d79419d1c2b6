//! Faults in assembly and in hex.

use isakit_dsl::{Diagnostic, FileId, Sources, Span};
use isakit_mc::{AssemblyError, BitRanges, ByteList, Disassembled, HexError, Located, Refused, Word};
use isakit_runtime::{Backend, DecodeError, Encoding, ParseErrorKind};

use crate::wording::count;

pub fn assembly_error(backend: Backend, sources: &Sources, file: FileId, error: Located<AssemblyError>) -> Diagnostic {
    let span = Span::new(file, error.span);
    match &error.value {
        AssemblyError::Refused(refused) => refusal(backend, sources, span, refused),
        AssemblyError::Redefined { first, .. } => {
            Diagnostic::error(span, error.value.to_string()).label(Span::new(file, first.span.clone()), "first here")
        }
        other => Diagnostic::error(span, other.to_string()),
    }
}

pub(super) fn refusal(backend: Backend, sources: &Sources, span: Span, refused: &Refused) -> Diagnostic {
    let diagnostic = Diagnostic::error(span, refused.to_string());
    match refused.kind {
        ParseErrorKind::UnknownMnemonic => {
            diagnostic.suggest(&sources[span.file()].text()[span.range()], backend.mnemonics())
        }
        _ => diagnostic,
    }
}

pub fn hex_error(file: FileId, error: &Located<HexError>) -> Diagnostic {
    let diagnostic = Diagnostic::error(Span::new(file, error.span.clone()), error.value.to_string());
    match error.value {
        HexError::NotHex(_) => diagnostic.help("write bytes as `0x2b,0x75` or `2b 75`, and a word as `09f5752b`"),
        HexError::Ambiguous => diagnostic.help(
            "write each instruction as one word with all its digits, such as `00008067`, or as bytes on one line",
        ),
        _ => diagnostic,
    }
}

/// What is wrong with a word, if anything is.
pub fn odd_word(backend: Backend, file: FileId, item: &Located<Disassembled>) -> Option<Diagnostic> {
    let span = Span::new(file, item.span.clone());
    match &item.value {
        Disassembled::Instruction { soft_fail_bits: 0, .. } => None,
        Disassembled::Instruction { text, soft_fail_bits, .. } => {
            let (text, bits) = (text.replace('\t', " "), BitRanges(*soft_fail_bits));
            let message = format!("this word decodes as `{text}`, but differs from its encoding in {bits}");
            Some(Diagnostic::warning(span, message).note("the definition lists those bits under `SoftFail`"))
        }
        Disassembled::Invalid { bytes, error: error @ DecodeError::Truncated { .. }, .. } => {
            Some(Diagnostic::error(span, error.to_string()).label(span, format!("only {}", count(bytes.len(), "byte"))))
        }
        Disassembled::Invalid { bytes, error, .. } => {
            let word = Encoding::from_bytes(bytes, backend.byte_order());
            let word = word.map_or_else(|| ByteList(bytes).to_string(), |word| Word(word).to_string());
            Some(Diagnostic::error(span, format!("{error}: {word}")))
        }
    }
}
