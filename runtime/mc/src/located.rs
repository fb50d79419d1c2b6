//! Values with a place in the text that they came from.

use std::ops::Range;

/// A value, and the bytes of the input that it is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located<T> {
    /// The bytes of the input.
    pub span: Range<usize>,
    /// The value.
    pub value: T,
}

impl<T> Located<T> {
    pub(crate) fn new(span: Range<usize>, value: T) -> Self {
        Self { span, value }
    }

    /// A value at `part`, which is a slice of `whole`.
    pub(crate) fn at(whole: &str, part: &str, value: T) -> Self {
        Self::new(span_of(whole, part), value)
    }

    pub(crate) fn map<U>(self, change: impl FnOnce(T) -> U) -> Located<U> {
        Located::new(self.span, change(self.value))
    }

    /// The same value, for an input that has `offset` more bytes in front.
    pub(crate) fn shifted(self, offset: usize) -> Self {
        Self::new(self.span.start + offset..self.span.end + offset, self.value)
    }
}

/// Where `part`, which is a slice of `whole`, lies in it.
pub(crate) fn span_of(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}
