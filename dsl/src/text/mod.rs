//! From files to one text for the grammar: includes spliced in, comments and `#ifdef` regions left out.

mod cursor;
mod directive;
mod encoding;
mod include;
mod map;
mod pasted;
mod scan;
mod tokens;

pub(crate) use cursor::is_word_byte;
pub use encoding::decode_text;
pub(crate) use encoding::invalid_bytes;
pub use include::{Input, Options, Unsaved};
pub(crate) use map::{Place, SourceMap};
pub(crate) use pasted::{Lookalike, hidden_lines};
pub use pasted::{document_kind, plain_text};
pub(crate) use scan::splice;
pub use tokens::{Dialect, Token, TokenKind, tokens};
