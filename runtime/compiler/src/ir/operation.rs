//! The typed view of an instruction.

use std::fmt;

use super::words::{self, first_word, inside, items};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type<'a> {
    Int(u32),
    /// `float` or `double`, by its width.
    Float(u32),
    Pointer,
    /// `void` too.
    Other(&'a str),
}

impl<'a> Type<'a> {
    pub fn parse(text: &'a str) -> Self {
        match text {
            "ptr" => Self::Pointer,
            "float" => Self::Float(32),
            "double" => Self::Float(64),
            _ => text.strip_prefix('i').and_then(|bits| bits.parse().ok()).map_or(Self::Other(text), Self::Int),
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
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
    fn parse(text: &'a str) -> Self {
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

    pub fn has(&self, attribute: &str) -> bool {
        words::words(self.attributes).any(|word| word == attribute)
    }
}

impl fmt::Display for Operand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.value)
    }
}

/// The words between an opcode and its first operand, such as `nuw nsw`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flags<'a>(&'a str);

impl<'a> Flags<'a> {
    pub const NO_SIGNED_WRAP: Self = Self("nsw");

    fn take(text: &'a str) -> (Self, &'a str) {
        const ALL: &str = "nuw nsw nusw exact disjoint nneg samesign inbounds volatile atomic \
                           fast nnan ninf nsz arcp contract afn reassoc";
        let first = words::words(text).find(|word| !ALL.split(' ').any(|flag| flag == *word));
        let (flags, rest) = text.split_at(first.map_or(text.len(), |word| words::offset(text, word)));
        (Self(flags), rest)
    }

    pub fn has(self, flag: &str) -> bool {
        self.0.split(' ').any(|own| own == flag)
    }
}

macro_rules! keywords {
    ($name:ident { $($variant:ident = $text:literal),* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum $name { $($variant),* }

        impl $name {
            fn parse(text: &str) -> Option<Self> {
                match text { $($text => Some(Self::$variant),)* _ => None }
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),* }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

keywords!(Arithmetic {
    Add = "add", Sub = "sub", Mul = "mul", Sdiv = "sdiv", Udiv = "udiv", Srem = "srem", Urem = "urem",
    And = "and", Or = "or", Xor = "xor", Shl = "shl", Lshr = "lshr", Ashr = "ashr",
    Fadd = "fadd", Fsub = "fsub", Fmul = "fmul", Fdiv = "fdiv", Fneg = "fneg"
});
keywords!(Predicate {
    Eq = "eq", Ne = "ne", Slt = "slt", Sle = "sle", Sgt = "sgt", Sge = "sge",
    Ult = "ult", Ule = "ule", Ugt = "ugt", Uge = "uge"
});
keywords!(Cast { Trunc = "trunc", Zext = "zext", Sext = "sext", PtrToInt = "ptrtoint", IntToPtr = "inttoptr", Bitcast = "bitcast" });

impl Predicate {
    /// What holds exactly when this does not.
    pub fn inverse(self) -> Self {
        use Predicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The same, of the operands the other way round.
    pub fn swapped(self) -> Self {
        use Predicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }
}

/// A `call`, an `invoke` or a `callbr`.
#[derive(Clone, Debug)]
pub(crate) struct Call<'a> {
    pub result: Type<'a>,
    /// With its `@` or `%`. For inline asm, its constraints.
    pub callee: &'a str,
    /// The template of inline asm, with its quotes.
    pub template: Option<&'a str>,
    pub arguments: Vec<Operand<'a>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Operation<'a> {
    /// The result has the operands' type.
    Arithmetic {
        op: Arithmetic,
        flags: Flags<'a>,
        operands: Vec<Operand<'a>>,
    },
    Compare {
        predicate: Predicate,
        left: Operand<'a>,
        right: Operand<'a>,
    },
    Cast {
        op: Cast,
        flags: Flags<'a>,
        from: Operand<'a>,
        to: Type<'a>,
    },
    Select {
        condition: Operand<'a>,
        yes: Operand<'a>,
        no: Operand<'a>,
    },
    /// `is_plain` is false for an access that is volatile or atomic.
    Load {
        ty: Type<'a>,
        address: Operand<'a>,
        align: u32,
        is_plain: bool,
    },
    Store {
        value: Operand<'a>,
        address: Operand<'a>,
        align: u32,
        is_plain: bool,
    },
    /// `getelementptr`.
    Address {
        element: &'a str,
        base: Operand<'a>,
        indices: Vec<Operand<'a>>,
    },
    Call(Call<'a>),
    Other,
}

impl<'a> Operation<'a> {
    pub(super) fn parse(opcode: &str, rest: &'a str) -> Option<Self> {
        let (flags, rest) = Flags::take(rest);
        let mut parts = items(rest);
        let is_plain = !flags.has("volatile") && !flags.has("atomic");
        // The ordering of an atomic access follows its address.
        let address = |text: &'a str| match flags.has("atomic") {
            true => Operand::parse(text.split_once(" syncscope(").or_else(|| text.rsplit_once(' '))?.0),
            false => Operand::parse(text),
        };
        let align = |text: Option<&str>| text.and_then(|text| text.strip_prefix("align ")?.parse().ok()).unwrap_or(1);
        let beside = |first: Operand<'a>, text| Operand::new(first.ty, Value::parse(text));
        Some(match opcode {
            "call" | "invoke" | "callbr" => Self::Call(Call::parse(rest)?),
            "icmp" => {
                let (predicate, left) = first_word(parts.next()?);
                let left = Operand::parse(left)?;
                Self::Compare { predicate: Predicate::parse(predicate)?, left, right: beside(left, parts.next()?) }
            }
            "select" => {
                let mut operand = || Operand::parse(parts.next()?);
                Self::Select { condition: operand()?, yes: operand()?, no: operand()? }
            }
            "load" => {
                let ty = Type::parse(parts.next()?);
                Self::Load { ty, address: address(parts.next()?)?, align: align(parts.next()), is_plain }
            }
            "store" => {
                let value = Operand::parse(parts.next()?)?;
                Self::Store { value, address: address(parts.next()?)?, align: align(parts.next()), is_plain }
            }
            "getelementptr" => {
                let (element, base) = (parts.next()?, Operand::parse(parts.next()?)?);
                Self::Address { element, base, indices: parts.map(Operand::parse).collect::<Option<_>>()? }
            }
            _ => match Cast::parse(opcode) {
                Some(op) => {
                    let (from, to) = rest.rsplit_once(" to ")?;
                    Self::Cast { op, flags, from: Operand::parse(from)?, to: Type::parse(to) }
                }
                None => {
                    let (op, first) = (Arithmetic::parse(opcode)?, Operand::parse(parts.next()?)?);
                    let operands = [first].into_iter().chain(parts.map(|text| beside(first, text))).collect();
                    Self::Arithmetic { op, flags, operands }
                }
            },
        })
    }
}

impl<'a> Call<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let all: Vec<_> = words::words(text).collect();
        let is_callee = |word: &&str| word.starts_with(['@', '%', '"']) && word.ends_with(')');
        let at = all.iter().position(is_callee)?;
        let length = match all[at].as_bytes()[0] {
            b'"' => all[at][1..].find('"')? + 2,
            sigil => words::names(all[at], sigil).next()?.len(),
        };
        let (callee, arguments) = all[at].split_at(length);
        let asm = all[..at].iter().position(|word| *word == "asm");
        // A variadic function's parameter types stand between its result and its name.
        let result = all[..asm.unwrap_or(at)].iter().rfind(|word| !word.starts_with('('))?;
        Some(Self {
            result: Type::parse(result),
            callee,
            template: asm.and_then(|_| all[at - 1].strip_suffix(',')),
            arguments: items(inside(arguments)?).map(Operand::parse).collect::<Option<_>>()?,
        })
    }
}
