//! The metadata node of a loop pragma: writing it, and taking it apart again.

use core::fmt::{self, Write};

use super::schema::PragmaValue;

/// Takes the operands of a metadata node, in order.
pub trait MetadataSink {
    /// A metadata string.
    fn string(&mut self, text: fmt::Arguments<'_>) -> fmt::Result;

    /// An `i32`.
    fn integer(&mut self, value: i32) -> fmt::Result;
}

/// Writes operands as IR has them.
#[doc(hidden)]
pub struct NodeText<'w> {
    out: &'w mut dyn Write,
    separator: &'static str,
}

impl NodeText<'_> {
    /// Writes a node with the formatter's width, fill and alignment.
    pub fn display(f: &mut fmt::Formatter<'_>, operands: impl Fn(&mut NodeText<'_>) -> fmt::Result) -> fmt::Result {
        super::super::assembly::print::pad(f, |out| {
            out.write_str("!{")?;
            operands(&mut NodeText { out, separator: "" })?;
            out.write_str("}")
        })
    }
}

impl MetadataSink for NodeText<'_> {
    fn string(&mut self, text: fmt::Arguments<'_>) -> fmt::Result {
        write!(self.out, "{}!\"", core::mem::replace(&mut self.separator, ", "))?;
        Escaped(self.out).write_fmt(text)?;
        self.out.write_char('"')
    }

    fn integer(&mut self, value: i32) -> fmt::Result {
        write!(self.out, "{}i32 {value}", core::mem::replace(&mut self.separator, ", "))
    }
}

struct Escaped<'w>(&'w mut dyn Write);

impl Write for Escaped<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().try_for_each(|byte| match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => self.0.write_char(byte.into()),
            _ => write!(self.0, "\\{byte:02X}"),
        })
    }
}

/// Fails at the first operand that differs from a node's.
#[doc(hidden)]
pub struct NodeMatch<'n>(core::slice::Iter<'n, PragmaValue<'n>>);

impl<'n> NodeMatch<'n> {
    pub fn holds(node: &'n [PragmaValue<'n>], operands: impl FnOnce(&mut Self) -> fmt::Result) -> bool {
        let mut rest = Self(node.iter());
        operands(&mut rest).is_ok() && rest.0.next().is_none()
    }
}

impl MetadataSink for NodeMatch<'_> {
    fn string(&mut self, text: fmt::Arguments<'_>) -> fmt::Result {
        let Some(PragmaValue::Text(own)) = self.0.next() else { return Err(fmt::Error) };
        let mut unmatched = Unmatched(own);
        unmatched.write_fmt(text)?;
        unmatched.0.is_empty().then_some(()).ok_or(fmt::Error)
    }

    fn integer(&mut self, value: i32) -> fmt::Result {
        let equals = |&own: &PragmaValue<'_>| own.unsigned() == PragmaValue::Integer(value.into()).unsigned();
        self.0.next().is_some_and(equals).then_some(()).ok_or(fmt::Error)
    }
}

struct Unmatched<'a>(&'a str);

impl Write for Unmatched<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.strip_prefix(text).ok_or(fmt::Error)?;
        Ok(())
    }
}

#[doc(hidden)]
impl PragmaValue<'_> {
    /// An `i32`'s bits as a number that is not negative.
    #[must_use]
    pub fn unsigned(self) -> Self {
        match self {
            Self::Integer(value) => {
                Self::Integer(i32::try_from(value).map_or(value, |bits| bits.cast_unsigned().into()))
            }
            Self::Text(_) => self,
        }
    }

    /// The arguments in a string that has `start` before the first, and one of `after` after each.
    pub fn split<const N: usize>(self, start: &str, after: [&str; N]) -> Option<[Self; N]> {
        let Self::Text(text) = self else { return None };
        let mut rest = text.strip_prefix(start)?;
        let mut values = [self; N];
        for (index, (value, after)) in values.iter_mut().zip(after).enumerate() {
            // No argument is empty, and a number's sign is not the text after it.
            let first = rest.chars().next()?.len_utf8();
            let length =
                if index + 1 == N { rest.strip_suffix(after)?.len() } else { first + rest[first..].find(after)? };
            *value = rest[..length].parse().map_or(Self::Text(&rest[..length]), Self::Integer);
            rest = &rest[length + after.len()..];
        }
        Some(values)
    }
}
