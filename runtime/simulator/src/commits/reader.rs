//! Reads a commit log, with one line in memory at a time.

use std::io::{self, BufRead, Read};
use std::ops::Range;

use super::line::{Line, Problem, Spanned};
use super::outcome::{Excerpt, Failure};

/// In bytes, with its line break.
pub const LONGEST_LINE: usize = 1 << 16;
/// How much of a longer one a message shows.
const SHOWN: usize = 60;

pub struct Reader<R> {
    source: R,
    bytes: Vec<u8>,
    text: String,
    number: usize,
    /// That of the first commit.
    hart: Option<u64>,
}

impl<R: BufRead> Reader<R> {
    pub fn new(source: R) -> Self {
        Self { source, bytes: Vec::new(), text: String::new(), number: 0, hart: None }
    }

    /// `None` at the end of the log.
    pub fn next_commit(&mut self) -> Result<Option<Line>, Failure> {
        while self.next_line()? {
            let parsed = Line::parse(&self.text).map_err(|Spanned { value, span }| self.refusal(value, span))?;
            let Some(line) = parsed else { continue };
            if let Some(Spanned { value, span }) = &line.hart
                && self.hart.get_or_insert(*value) != value
            {
                return Err(self.refusal(Problem::OtherHart, span.clone()));
            }
            return Ok(Some(line));
        }
        Ok(None)
    }

    /// A part of the line that was read last.
    pub(super) fn excerpt(&self, span: Range<usize>) -> Excerpt {
        Excerpt { number: self.number, text: self.text.clone(), span }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    fn next_line(&mut self) -> Result<bool, Failure> {
        let size = self.read_line()?;
        self.number += 1;
        let is_too_long = size > LONGEST_LINE;
        // What the program prints need not be text.
        let text = String::from_utf8_lossy(&self.bytes[..if is_too_long { SHOWN } else { size }]);
        self.text.clear();
        self.text.push_str(text.trim_start_matches('\u{feff}').trim_end());
        if is_too_long { Err(self.refusal(Problem::TooLong, 0..0)) } else { Ok(size > 0) }
    }

    /// Reads up to a CR or an LF, or to just past the limit. An LF after a CR is no line of its own.
    fn read_line(&mut self) -> io::Result<usize> {
        if self.bytes.ends_with(b"\r") && self.source.fill_buf()?.starts_with(b"\n") {
            self.source.consume(1);
        }
        self.bytes.clear();
        let mut limited = self.source.by_ref().take(LONGEST_LINE as u64 + 1);
        loop {
            let buffer = limited.fill_buf()?;
            let end = buffer.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
            let size = end.map_or(buffer.len(), |end| end + 1);
            self.bytes.extend_from_slice(&buffer[..size]);
            limited.consume(size);
            if end.is_some() || size == 0 {
                return Ok(self.bytes.len());
            }
        }
    }

    fn refusal(&self, problem: Problem, span: Range<usize>) -> Failure {
        Failure::Malformed(self.excerpt(span), problem)
    }
}
