//! The tree of a code block. Its depth is capped, so readers may recurse.

use crate::Span;

/// A name as written.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    /// The name.
    pub text: &'a str,
    /// Its place.
    pub span: Span,
}

/// `fn name(parameters) -> bits<result> { body }`.
#[derive(Debug)]
pub struct Function<'a> {
    /// Its name.
    pub name: Name<'a>,
    /// Its parameters.
    pub parameters: Vec<Parameter<'a>>,
    /// The width of its result.
    pub result: Expr<'a>,
    /// Its body.
    pub body: Block<'a>,
}

/// `name: bits<width>`.
#[derive(Debug)]
pub struct Parameter<'a> {
    /// Its name.
    pub name: Name<'a>,
    /// Its width.
    pub width: Expr<'a>,
}

/// Statements, and perhaps a value.
#[derive(Debug)]
pub struct Block<'a> {
    /// The statements.
    pub statements: Vec<Statement<'a>>,
    /// A last expression with no `;`. An `if` or a block here is a statement where no value is wanted.
    pub value: Option<Box<Expr<'a>>>,
    /// Its place.
    pub span: Span,
}

/// A step of a block.
#[derive(Debug)]
pub enum Statement<'a> {
    /// `let name: bits<width> = value;`, or the same with `var`.
    Declare {
        /// Whether it is a `var`.
        mutable: bool,
        /// The new name.
        name: Name<'a>,
        /// The width, if one is written.
        width: Option<Expr<'a>>,
        /// The first value.
        value: Expr<'a>,
    },
    /// `target = value;`.
    Assign {
        /// Whatever stands on the left.
        target: Expr<'a>,
        /// The new value.
        value: Expr<'a>,
    },
    /// `for index in start..end { body }`.
    For {
        /// The name of the index.
        index: Name<'a>,
        /// Its first value.
        start: Expr<'a>,
        /// The value after its last.
        end: Expr<'a>,
        /// What is repeated.
        body: Block<'a>,
    },
    /// `while condition { body }`.
    While {
        /// What is tested before each round.
        condition: Expr<'a>,
        /// What is repeated.
        body: Block<'a>,
    },
    /// An `if`, a block, or an expression with a `;`, such as `store(a, x);`.
    Expr(Expr<'a>),
}

/// An expression.
#[derive(Debug)]
pub struct Expr<'a> {
    /// What it is.
    pub kind: ExprKind<'a>,
    /// Its place.
    pub span: Span,
    /// The longest path down to a leaf.
    pub(super) height: usize,
}

/// The forms of an expression.
#[derive(Debug)]
pub enum ExprKind<'a> {
    /// A literal.
    Number(u128),
    /// A name.
    Name(Name<'a>),
    /// An operator and its operand.
    Unary(UnaryOp, Box<Expr<'a>>),
    /// An operator, its place, and its two sides.
    Binary(BinaryOp, Span, Box<[Expr<'a>; 2]>),
    /// `name(arguments)`.
    Call(Name<'a>, Vec<Expr<'a>>),
    /// `value[index]`, in that order.
    Index(Box<[Expr<'a>; 2]>),
    /// `value[high:low]`, in that order.
    Slice(Box<[Expr<'a>; 3]>),
    /// `if condition { ... } else { ... }`. An `else if` is a block whose value is an `if`.
    If(Box<Expr<'a>>, Block<'a>, Option<Block<'a>>),
    /// `{ ... }`.
    Block(Block<'a>),
}

/// An operator before its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// `-`
    Negate,
    /// `~`
    Complement,
    /// `!`
    Not,
}

macro_rules! binary_operators {
    ($($name:ident $symbol:literal $precedence:literal,)*) => {
        /// An operator between its operands.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum BinaryOp {
            $(#[doc = concat!("`", $symbol, "`")] $name,)*
        }

        impl BinaryOp {
            pub(crate) fn from_symbol(symbol: &str) -> Option<Self> {
                match symbol { $($symbol => Some(Self::$name),)* _ => None }
            }

            /// How it is written.
            pub fn symbol(self) -> &'static str {
                match self { $(Self::$name => $symbol,)* }
            }

            pub(super) fn precedence(self) -> u8 {
                match self { $(Self::$name => $precedence,)* }
            }
        }
    };
}

binary_operators! {
    Mul "*" 9, Div "/" 9, Rem "%" 9,
    Add "+" 8, Sub "-" 8,
    Shl "<<" 7, Shr ">>" 7,
    And "&" 6,
    Xor "^" 5,
    Or "|" 4,
    Eq "==" 3, Ne "!=" 3, Lt "<" 3, Le "<=" 3, Gt ">" 3, Ge ">=" 3,
    Both "&&" 2,
    Either "||" 1,
}
