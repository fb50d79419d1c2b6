//! The tree of some C++. Its depth is capped, so readers may recurse.

use crate::code::{BinaryOp, UnaryOp};

/// An integer type. `bool` has one bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    /// Its width.
    pub bits: u32,
    /// Whether it has negative values.
    pub is_signed: bool,
}

impl Scalar {
    /// `bool`
    pub const BOOL: Self = Self { bits: 1, is_signed: false };
    /// `int`
    pub const INT: Self = Self { bits: 32, is_signed: true };

    /// The type that is spelt so, as `unsigned` or `int64_t`.
    pub fn named(name: &str) -> Option<Self> {
        let bits = match name {
            "bool" => return Some(Self::BOOL),
            "int" | "unsigned" | "unsigned int" => 32,
            _ => name.trim_start_matches('u').strip_prefix("int")?.strip_suffix("_t")?.parse().ok()?,
        };
        Some(Self { bits, is_signed: !name.starts_with('u') })
    }
}

/// A step of a function's body.
#[derive(Debug)]
pub enum Statement<'a> {
    /// `TYPE name = value;`, with no type for `auto`.
    Declare(Option<Scalar>, &'a str, Expr<'a>),
    /// `name = value;`. A `name += value;` comes as `name = name + value;`.
    Assign(&'a str, Expr<'a>),
    /// `if (condition) ... else ...`
    If(Expr<'a>, Box<Self>, Option<Box<Self>>),
    /// `{ ... }`
    Block(Vec<Self>),
    /// `return value;`
    Return(Expr<'a>),
}

/// An expression.
#[derive(Debug)]
pub enum Expr<'a> {
    /// A literal, with the type that its size and its suffix give it.
    Number(u64, Scalar),
    /// A name, with any namespaces.
    Name(&'a str),
    /// An operator and its operand.
    Unary(UnaryOp, Box<Self>),
    /// An operator and its two sides.
    Binary(BinaryOp, Box<[Self; 2]>),
    /// `condition ? then : otherwise`
    Choice(Box<[Self; 3]>),
    /// A conversion, however it is written.
    Cast(Scalar, Box<Self>),
    /// A call of a function or a method.
    Call(Box<Call<'a>>),
}

/// `receiver.name<templates>(arguments)`, or the same with `->` or with no receiver.
#[derive(Debug)]
pub struct Call<'a> {
    /// What stands before the `.` or the `->`.
    pub receiver: Option<Expr<'a>>,
    /// With any namespaces.
    pub name: &'a str,
    /// What stands between `<` and `>`.
    pub templates: Vec<Template>,
    /// What stands between the parentheses.
    pub arguments: Vec<Expr<'a>>,
}

/// An argument of a template.
#[derive(Clone, Copy, Debug)]
pub enum Template {
    /// A constant.
    Number(u32),
    /// A type.
    Type(Scalar),
}
