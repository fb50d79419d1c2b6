//! The text of one open file.

use std::path::PathBuf;
use std::sync::Arc;

use isakit_dsl::decode_text;
use lsp_types::{TextDocumentContentChangeEvent as Change, Uri};

use crate::address;
use crate::lines::Lines;

pub struct Document {
    pub uri: Uri,
    /// The editor's count.
    pub version: i32,
    /// Ours, which never repeats.
    pub revision: u64,
    /// Decoded as the checks decode it, so that their offsets hold in it.
    pub text: Arc<str>,
    pub lines: Lines,
}

impl Document {
    pub fn new(uri: Uri, version: i32, revision: u64, text: &str) -> Self {
        // An editor that sends a byte order mark counts it as a column.
        let text =
            decode_text(text.strip_prefix('\u{feff}').map_or(text.to_owned(), |rest| format!(" {rest}")).as_bytes());
        Self { uri, version, revision, lines: Lines::new(&text), text: text.into() }
    }

    pub fn path(&self) -> Option<PathBuf> {
        address::path_of(&self.uri)
    }

    pub fn apply(&mut self, change: Change) {
        let text = match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let [start, end] = [part.range.start, part.range.end].map(|it| self.lines.offset(&self.text, it));
                [&self.text[..start], &part.text, &self.text[end.max(start)..]].concat()
            }
        };
        *self = Self::new(self.uri.clone(), self.version, self.revision, &text);
    }
}
