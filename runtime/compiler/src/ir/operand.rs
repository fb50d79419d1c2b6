//! Types, values, and operands, which have one of each.

use std::fmt;

use super::words::{self, first_word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type<'a> {
    Int(u32),
    /// `half`, `float` or `double`, by its width.
    Float(u32),
    BFloat,
    Pointer,
    /// `void` too.
    Other(&'a str),
}

impl<'a> Type<'a> {
    pub fn parse(text: &'a str) -> Self {
        match text {
            "ptr" => Self::Pointer,
            "half" => Self::Float(16),
            "bfloat" => Self::BFloat,
            "float" => Self::Float(32),
            "double" => Self::Float(64),
            _ => text.strip_prefix('i').and_then(|bits| bits.parse().ok()).map_or(Self::Other(text), Self::Int),
        }
    }

    /// Whether arithmetic on floats, or else on integers, may take it. Any other type may be a vector of them.
    pub fn may_be_number(self, is_float: bool) -> bool {
        match self {
            Self::Int(_) => !is_float,
            Self::Float(_) | Self::BFloat => is_float,
            Self::Pointer => false,
            Self::Other(_) => true,
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Float(16) => f.write_str("half"),
            Self::BFloat => f.write_str("bfloat"),
            Self::Float(32) => f.write_str("float"),
            Self::Float(_) => f.write_str("double"),
            Self::Pointer => f.write_str("ptr"),
            Self::Other(text) => f.write_str(text),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value<'a> {
    /// With its `%`.
    Local(&'a str),
    /// As IR prints it: signed, but `true` is 1.
    Int(i64),
    /// A global, or any other constant.
    Other(&'a str),
}

impl<'a> Value<'a> {
    pub fn parse(text: &'a str) -> Self {
        match text {
            "true" => Self::Int(1),
            "false" => Self::Int(0),
            _ if text.starts_with('%') => Self::Local(text),
            _ => text.parse().map_or(Self::Other(text), Self::Int),
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(text) | Self::Other(text) => f.write_str(text),
            Self::Int(value) => value.fmt(f),
        }
    }
}

/// A value with its type. It displays without its attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Operand<'a> {
    pub ty: Type<'a>,
    /// As `noundef signext`.
    pub attributes: &'a str,
    pub value: Value<'a>,
}

impl<'a> Operand<'a> {
    pub fn new(ty: Type<'a>, value: Value<'a>) -> Self {
        Self { ty, attributes: "", value }
    }

    pub fn parse(text: &'a str) -> Option<Self> {
        const EXPRESSIONS: &str = "getelementptr ptrtoint ptrtoaddr inttoptr bitcast trunc add sub mul shl xor splat dso_local_equivalent no_cfi";
        let (mut ty, mut rest) = first_word(text);
        if rest.starts_with("addrspace(") {
            rest = first_word(rest).1;
            ty = text[..text.len() - rest.len()].trim();
        }
        let is_expression = |word: &&str| EXPRESSIONS.split(' ').any(|known| known == *word);
        let value = words::words(rest).find(is_expression).or_else(|| words::words(rest).last())?;
        let (attributes, value) = rest.split_at(words::offset(rest, value));
        Some(Self { ty: Type::parse(ty), attributes: attributes.trim_end(), value: Value::parse(value) })
    }

    /// Only an integer is written as a number, and no integer as `null`.
    pub fn is_well_typed(&self) -> bool {
        !matches!(
            (self.ty, self.value),
            (Type::Float(_) | Type::Pointer, Value::Int(_)) | (Type::Int(_) | Type::Float(_), Value::Other("null"))
        )
    }

    pub fn has(&self, attribute: &str) -> bool {
        words::words(self.attributes).any(|word| word == attribute)
    }
}

impl fmt::Display for Operand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.value)
    }
}
