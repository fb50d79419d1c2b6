//! Places in the spliced text, and the way back from them to the files.

use std::ops::Range;

use crate::{FileId, Span};

/// A range of bytes in the spliced text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    start: u32,
    end: u32,
}

impl Place {
    /// Stands for what was computed, and so is written nowhere.
    pub const NOWHERE: Self = Self { start: 0, end: 0 };

    /// The limit on source text keeps offsets within 32 bits.
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_somewhere(self) -> bool {
        self != Self::NOWHERE
    }
}

/// A stretch of the spliced text that was copied from one file.
#[derive(Clone, Copy, Debug)]
struct Stretch {
    start: u32,
    from: Span,
    user_include: Option<Span>,
}

/// Says which file each byte of the spliced text came from.
#[derive(Debug)]
pub(crate) struct SourceMap {
    stretches: Vec<Stretch>,
    /// The path of each `include`, with the file that it led to.
    pub includes: Vec<(Span, FileId)>,
}

impl SourceMap {
    pub fn new(entry: FileId) -> Self {
        let first = Stretch { start: 0, from: Span::new(entry, 0..0), user_include: None };
        Self { stretches: vec![first], includes: Vec::new() }
    }

    /// Notes that the text from `start` on is a copy of `from`.
    pub fn push(&mut self, start: usize, from: Span, user_include: Option<Span>) {
        self.stretches.push(Stretch { start: start as u32, from, user_include });
    }

    pub fn span(&self, place: Place) -> Span {
        let offset = |stretch: &Stretch, at: u32| {
            let from = stretch.from.range();
            (from.start + (at - stretch.start) as usize).min(from.end)
        };
        let first = self.stretch(place.start);
        let last = self.stretch(place.end.saturating_sub(1).max(place.start));
        let last = if last.from.file() == first.from.file() { last } else { first };
        let start = offset(first, place.start);
        Span::new(first.from.file(), start..offset(last, place.end).max(start))
    }

    /// For a place in the library, the user's `include` that led there.
    pub fn user_include(&self, place: Place) -> Option<Span> {
        self.stretch(place.start).user_include
    }

    fn stretch(&self, at: u32) -> &Stretch {
        &self.stretches[self.stretches.partition_point(|stretch| stretch.start <= at) - 1]
    }
}
