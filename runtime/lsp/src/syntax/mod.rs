//! The shape of a text that may be half typed. It needs no evaluation, and never fails.

mod code;
mod outline;
mod pieces;

use isakit_dsl::{Dialect, TokenKind, tokens};

pub use self::code::{CODE_KEYWORDS, CodeContext};
pub use self::outline::{Bracket, Keyword, Outline, Part, Statement};
pub use self::pieces::{Piece, Site, pieces};

/// The reserved words of TableGen that start no statement.
pub const TYPES: [&str; 7] = ["bit", "bits", "code", "dag", "int", "list", "string"];
pub const CONNECTIVES: [&str; 6] = ["else", "false", "field", "in", "then", "true"];

/// The start of a text, with all that it leaves open closed, so that it can be evaluated.
pub fn mended(start: &str) -> String {
    let (mut regions, mut last) = (0_usize, None);
    for token in tokens(start, 0..start.len(), Dialect::TableGen) {
        if token.kind == TokenKind::Directive {
            regions += usize::from(token.text.starts_with("#if"));
            regions = regions.saturating_sub(token.text.starts_with("#endif").into());
        }
        last = Some(token);
    }
    let end = match last.filter(|token| token.is_open) {
        // An empty block would not be checked at all.
        Some(token) if token.kind == TokenKind::Code => "\n0 }]",
        Some(token) if token.kind == TokenKind::String => "\"",
        Some(token) if token.text.starts_with("/*") => "*/",
        _ => "",
    };
    format!("{start}{end}\n{}{}\n", Outline::of(start).closers(), "\n#endif".repeat(regions))
}
