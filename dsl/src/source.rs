//! The files that were read, and places in them.

use std::ops::{Index, Range};
use std::path::PathBuf;
use std::sync::OnceLock;

/// A file in [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

impl FileId {
    pub(crate) const FIRST: Self = Self(0);
}

/// A range of bytes in a file's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    file: FileId,
    start: u32,
    end: u32,
}

impl Span {
    /// The bytes `range` of `file`. An offset past 4 GiB points at that limit.
    #[doc(hidden)]
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        let offset = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self { file, start: offset(range.start), end: offset(range.end) }
    }

    /// The file that holds the span.
    pub fn file(self) -> FileId {
        self.file
    }

    /// The byte offsets in that file's text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Some of its bytes, counted from its start.
    #[doc(hidden)]
    pub fn part(self, range: Range<usize>) -> Self {
        Self::new(self.file, self.start as usize + range.start..self.start as usize + range.end)
    }
}

/// Where a file came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// The user's own.
    User,
    /// The embedded library.
    Library,
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

/// The text of one file.
#[derive(Debug)]
pub struct SourceFile {
    name: String,
    text: String,
    origin: Origin,
    /// How many lines of the file come before the text.
    skipped_lines: usize,
    /// The byte behind each U+FFFD of the text.
    invalid_bytes: Vec<Option<u8>>,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    /// The path as messages show it. For a library file, its path in the library.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The decoded text, which spans index.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whose file it is.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// The line and column of a byte offset.
    pub(crate) fn position(&self, offset: usize) -> Position {
        let offset = self.boundary(offset);
        let line = self.line_starts().partition_point(|&start| start <= offset);
        let column = self.text[self.line_starts()[line - 1]..offset].chars().count() + 1;
        Position { line: self.skipped_lines + line, column }
    }

    /// The bytes of the lines `first` to `last`, without the last line break.
    pub(crate) fn lines(&self, first: usize, last: usize) -> Range<usize> {
        let (starts, first, last) = (self.line_starts(), first - self.skipped_lines, last - self.skipped_lines);
        starts[first - 1]..starts.get(last).map_or(self.text.len(), |next| next - 1)
    }

    /// What to say of an invalid byte on the line of `offset`: the first from there on, or else the last before it.
    pub(crate) fn invalid_byte_help(&self, offset: usize) -> Option<String> {
        const MARK: char = char::REPLACEMENT_CHARACTER;
        let (offset, line) = (self.boundary(offset), self.position(offset).line);
        let Range { start, end } = self.lines(line, line);
        let later = self.text[offset..end].find(MARK).map(|at| offset + at);
        let at = later.or_else(|| Some(start + self.text[start..offset].rfind(MARK)?))?;
        let column = self.position(at).column;
        Some(match self.invalid_bytes.get(self.text[..at].matches(MARK).count()) {
            Some(Some(byte)) => {
                format!("the byte 0x{byte:02X} in column {column} is not UTF-8: save the file as UTF-8")
            }
            _ => format!("U+FFFD in column {column} stands for an invalid byte: retype it, and save the file as UTF-8"),
        })
    }

    /// The start of the character at `offset`, or the end of the text.
    pub(crate) fn boundary(&self, offset: usize) -> usize {
        (0..=offset.min(self.text.len())).rfind(|&at| self.text.is_char_boundary(at)).unwrap_or(0)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let later = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(later).collect()
        })
    }
}

/// A path on disk that was tried as the entry file or for an `include`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lookup {
    /// The path.
    pub path: PathBuf,
    /// The file that was there, if any.
    pub file: Option<FileId>,
}

/// Every file that a diagnostic may point into.
#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
    lookups: Vec<Lookup>,
}

impl Sources {
    /// Adds a file.
    #[doc(hidden)]
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>, origin: Origin) -> FileId {
        let id = FileId(self.files.len() as u32);
        let (invalid_bytes, line_starts) = Default::default();
        let (name, text) = (name.into(), text.into());
        self.files.push(SourceFile { name, text, origin, skipped_lines: 0, invalid_bytes, line_starts });
        id
    }

    /// Adds one line of a user's file that is too long to keep.
    #[doc(hidden)]
    pub fn add_line(&mut self, name: impl Into<String>, number: usize, text: impl Into<String>) -> FileId {
        let id = self.add(name, text, Origin::User);
        self.files[id.0 as usize].skipped_lines = number.saturating_sub(1);
        id
    }

    /// Lets messages name the invalid bytes of a file, which was decoded from `bytes`.
    #[doc(hidden)]
    pub fn note_invalid_bytes(&mut self, file: FileId, bytes: &[u8]) {
        self.files[file.0 as usize].invalid_bytes = crate::text::invalid_bytes(bytes);
    }

    /// The files, in the order in which they were added.
    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter()
    }

    /// The same files, as they are known in a [`Span`].
    #[doc(hidden)]
    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    /// Every path on disk that was tried. The records can change only if one of them does.
    pub fn lookups(&self) -> impl Iterator<Item = &Lookup> {
        self.lookups.iter()
    }

    pub(crate) fn add_lookup(&mut self, lookup: Lookup) {
        self.lookups.push(lookup);
    }

    /// Where a span starts.
    pub fn position(&self, span: Span) -> Position {
        self[span.file].position(span.range().start)
    }

    /// Where the first character after a span is.
    pub fn end_position(&self, span: Span) -> Position {
        self[span.file].position(span.range().end)
    }
}

impl Index<FileId> for Sources {
    type Output = SourceFile;

    fn index(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }
}
