//! Offsets in a text, to and from the protocol's lines and UTF-16 columns.

use std::ops::Range;

use line_index::{LineIndex, TextSize, WideEncoding, WideLineCol};
use lsp_types as lsp;

pub struct Lines(LineIndex);

impl Lines {
    pub fn new(text: &str) -> Self {
        Self(LineIndex::new(text))
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, text: &str, lsp::Position { line, character }: lsp::Position) -> usize {
        let Some(whole) = self.0.line(line) else { return text.len() };
        let (start, content) = (usize::from(whole.start()), text[whole].trim_end_matches('\n'));
        let column = self.0.to_utf8(WideEncoding::Utf16, WideLineCol { line, col: character });
        let column = column.map_or(content.len(), |column| content.len().min(column.col as usize));
        start + (0..=column).rfind(|&at| content.is_char_boundary(at)).unwrap_or(0)
    }

    pub fn position(&self, offset: usize) -> lsp::Position {
        let offset = TextSize::try_from(offset).map_or(self.0.len(), |offset| offset.min(self.0.len()));
        let mut earlier = (0..4).filter_map(|back| self.0.try_line_col(offset.checked_sub(back.into())?));
        let wide = earlier.find_map(|found| self.0.to_wide(WideEncoding::Utf16, found));
        wide.map_or_else(Default::default, |wide| lsp::Position { line: wide.line, character: wide.col })
    }

    pub fn range(&self, range: Range<usize>) -> lsp::Range {
        lsp::Range { start: self.position(range.start), end: self.position(range.end) }
    }
}
