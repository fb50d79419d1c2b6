//! The fixed words of an instruction: its opcode, its flags and its predicate.

use std::fmt;

use super::{Type, words};

/// The words between an opcode and its first operand, such as `nuw nsw`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flags<'a>(&'a str);

impl<'a> Flags<'a> {
    pub const NO_SIGNED_WRAP: Self = Self("nsw");

    /// The flags that `text` starts with, and the rest.
    pub fn take(text: &'a str) -> (Self, &'a str) {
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
            pub fn parse(text: &str) -> Option<Self> {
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
keywords!(FloatPredicate {
    Oeq = "oeq", One = "one", Olt = "olt", Ole = "ole", Ogt = "ogt", Oge = "oge", Ord = "ord",
    Une = "une", Ueq = "ueq", Uge = "uge", Ugt = "ugt", Ule = "ule", Ult = "ult", Uno = "uno"
});
keywords!(Cast { Trunc = "trunc", Zext = "zext", Sext = "sext", PtrToInt = "ptrtoint", IntToPtr = "inttoptr", Bitcast = "bitcast" });

impl Arithmetic {
    pub fn takes_floats(self) -> bool {
        matches!(self, Self::Fadd | Self::Fsub | Self::Fmul | Self::Fdiv | Self::Fneg)
    }
}

impl Cast {
    /// A type that is not known here may be a vector of anything.
    pub fn may_convert(self, from: Type<'_>, to: Type<'_>) -> bool {
        match (self, from, to) {
            (_, Type::Other(_), _) | (_, _, Type::Other(_)) => true,
            (Self::Trunc, Type::Int(from), Type::Int(to)) => from > to,
            (Self::Zext | Self::Sext, Type::Int(from), Type::Int(to)) => from < to,
            (Self::PtrToInt, Type::Pointer, Type::Int(_)) | (Self::IntToPtr, Type::Int(_), Type::Pointer) => true,
            (Self::Bitcast, Type::Int(from) | Type::Float(from), Type::Int(to) | Type::Float(to)) => from == to,
            (Self::Bitcast, Type::Pointer, Type::Pointer) => true,
            _ => false,
        }
    }
}

impl FloatPredicate {
    /// What holds exactly when this does not.
    pub fn inverse(self) -> Self {
        use FloatPredicate::*;
        [Une, Ueq, Uge, Ugt, Ule, Ult, Uno, Oeq, One, Olt, Ole, Ogt, Oge, Ord][self as usize]
    }

    /// The same, of the operands the other way round.
    pub fn swapped(self) -> Self {
        use FloatPredicate::*;
        [Oeq, One, Ogt, Oge, Olt, Ole, Ord, Une, Ueq, Ule, Ult, Uge, Ugt, Uno][self as usize]
    }
}

impl Predicate {
    /// What holds exactly when this does not.
    pub fn inverse(self) -> Self {
        use Predicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The same test against the next constant of `bits` bits, as `x < 6` is `x <= 5`.
    pub fn neighbour(self, constant: i64, bits: u32) -> Option<(Self, i64)> {
        let top = i64::MAX >> (64 - bits);
        match self {
            Self::Slt if constant != !top => Some((Self::Sle, constant - 1)),
            Self::Sgt if constant != top => Some((Self::Sge, constant + 1)),
            Self::Sge if constant != !top => Some((Self::Sgt, constant - 1)),
            Self::Sle if constant != top => Some((Self::Slt, constant + 1)),
            Self::Ult if constant != 0 => Some((Self::Ule, constant.wrapping_sub(1))),
            Self::Ugt if constant != -1 => Some((Self::Uge, constant.wrapping_add(1))),
            Self::Uge if constant != 0 => Some((Self::Ugt, constant.wrapping_sub(1))),
            Self::Ule if constant != -1 => Some((Self::Ult, constant.wrapping_add(1))),
            _ => None,
        }
    }

    /// The same, of the operands the other way round.
    pub fn swapped(self) -> Self {
        use Predicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }
}
