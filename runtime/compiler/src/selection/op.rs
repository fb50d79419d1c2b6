//! The operations that LLVM's IR is read as. The definitions say what each means and costs, under the same name.

use isakit_ir::Sign;

use crate::ir::{FloatPredicate, Predicate};

/// A sum of this many terms can be bracketed in 301 ways, counting its parts.
pub(crate) const MOST_TERMS: usize = 6;

macro_rules! operators {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Op {
            /// Extended from its type with its sign, or with zeros for an intrinsic's unsigned parameter.
            Constant(i64),
            /// The narrow type of a `SextInreg`, by its width.
            Narrow(u8),
            /// By its index in the backend.
            Intrinsic(u32),
            $($name),*
        }

        impl Op {
            /// From the name of a node's record, such as `sext_inreg`, or of an instruction in IR.
            pub fn named(record: &str) -> Option<Self> {
                let name = record.replace('_', "");
                [$((stringify!($name), Self::$name)),*].into_iter().find(|it| it.0.eq_ignore_ascii_case(&name)).map(|it| it.1)
            }
        }
    };
}

operators! {
    Add Sub Mul Mulhs Mulhu Sdiv Udiv Srem Urem And Or Xor Shl Srl Sra Rotl Rotr Fshl Fshr Smin Smax Umin Umax
    Abs Ctpop Ctlz Cttz Bswap Bitreverse SextInreg Saddsat Ssubsat Uaddsat Usubsat Fadd Fsub Fmul Fdiv Fma Fneg Fabs
    Seteq Setne Setlt Setle Setgt Setge Setult Setule Setugt Setuge Select
    Load Sextloadi8 Sextloadi16 Sextloadi32 Zextloadi8 Zextloadi16 Zextloadi32
    Store Truncstorei8 Truncstorei16 Truncstorei32
    PostLoad PostSextloadi8 PostSextloadi16 PostSextloadi32 PostZextloadi8 PostZextloadi16 PostZextloadi32
    PostStore PostTruncsti8 PostTruncsti16 PostTruncsti32
    Vselect SplatVector Extractelt Insertelt VecreduceAdd
    Brcond Sext Zext Trunc CtlzZeroUndef CttzZeroUndef
    Setoeq Setone Setolt Setole Setogt Setoge Seto Setune Setueq Setuo
    Fsqrt Fcopysign Fminnum Fmaxnum Fsin Fcos Ftan Fasin Facos Fatan Fatan2 Fsinh Fcosh Ftanh Fexp Fexp2 Fexp10 Flog Flog2
    Flog10 Fpow Ffloor Fceil Ftrunc Fround Froundeven Frint Fnearbyint
}

/// Each access, and the same one that then advances its pointer.
const ACCESSES: [(Op, Op); 11] = [
    (Op::Load, Op::PostLoad),
    (Op::Sextloadi8, Op::PostSextloadi8),
    (Op::Sextloadi16, Op::PostSextloadi16),
    (Op::Sextloadi32, Op::PostSextloadi32),
    (Op::Zextloadi8, Op::PostZextloadi8),
    (Op::Zextloadi16, Op::PostZextloadi16),
    (Op::Zextloadi32, Op::PostZextloadi32),
    (Op::Store, Op::PostStore),
    (Op::Truncstorei8, Op::PostTruncsti8),
    (Op::Truncstorei16, Op::PostTruncsti16),
    (Op::Truncstorei32, Op::PostTruncsti32),
];

const COMPARISONS: [(Predicate, Op); 10] = [
    (Predicate::Eq, Op::Seteq),
    (Predicate::Ne, Op::Setne),
    (Predicate::Slt, Op::Setlt),
    (Predicate::Sle, Op::Setle),
    (Predicate::Sgt, Op::Setgt),
    (Predicate::Sge, Op::Setge),
    (Predicate::Ult, Op::Setult),
    (Predicate::Ule, Op::Setule),
    (Predicate::Ugt, Op::Setugt),
    (Predicate::Uge, Op::Setuge),
];

impl Op {
    pub(crate) fn comparing(predicate: Predicate) -> Self {
        COMPARISONS[predicate as usize].1
    }

    /// The operator that gives the first of two values if they pass a test, and else the second.
    pub(crate) fn picking(predicate: Predicate) -> Option<Self> {
        match predicate {
            Predicate::Slt | Predicate::Sle => Some(Self::Smin),
            Predicate::Sgt | Predicate::Sge => Some(Self::Smax),
            Predicate::Ult | Predicate::Ule => Some(Self::Umin),
            Predicate::Ugt | Predicate::Uge => Some(Self::Umax),
            Predicate::Eq | Predicate::Ne => None,
        }
    }

    /// `None` for the unordered tests of order, which are only the opposites of nodes.
    pub(crate) fn comparing_floats(predicate: FloatPredicate) -> Option<Self> {
        match predicate {
            FloatPredicate::Ord => Some(Self::Seto),
            FloatPredicate::Uno => Some(Self::Setuo),
            FloatPredicate::Uge | FloatPredicate::Ugt | FloatPredicate::Ule | FloatPredicate::Ult => None,
            _ => Self::named(&format!("set{predicate}")),
        }
    }

    /// The count that is defined for zero too, or else the operator itself.
    pub fn defined(self) -> Self {
        match self {
            Self::CtlzZeroUndef => Self::Ctlz,
            Self::CttzZeroUndef => Self::Cttz,
            _ => self,
        }
    }

    pub fn compares(self) -> bool {
        self.predicate().is_some()
    }

    pub(crate) fn predicate(self) -> Option<Predicate> {
        COMPARISONS.iter().find(|it| it.1 == self).map(|it| it.0)
    }

    pub fn commutes(self) -> bool {
        self.associates()
            || matches!(self, Self::Mulhs | Self::Mulhu | Self::Smin | Self::Smax | Self::Umin | Self::Umax)
    }

    pub fn associates(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor)
    }

    /// Whether it computes a float from floats.
    pub fn takes_floats(self) -> bool {
        !matches!(self, Self::Fshl | Self::Fshr) && format!("{self:?}").starts_with('F')
    }

    pub fn shifts(self) -> bool {
        matches!(self, Self::Shl | Self::Srl | Self::Sra)
    }

    pub fn is_access(self) -> bool {
        ACCESSES.iter().any(|&(plain, advancing)| self == plain || self == advancing)
    }

    /// For a load or a store, the same one that then advances its pointer.
    pub fn with_increment(self) -> Option<Self> {
        ACCESSES.iter().find(|it| it.0 == self).map(|it| it.1)
    }

    /// How many bits a load extends, and how.
    pub fn extending_load(self) -> Option<(u32, Sign)> {
        let index = ACCESSES[1..7].iter().position(|it| it.0 == self)?;
        Some((8 << (index % 3), if index < 3 { Sign::Signed } else { Sign::Unsigned }))
    }

    /// Whether the selector knows its nodes by no type.
    pub fn has_no_type(self) -> bool {
        matches!(self, Self::Narrow(_))
            || ACCESSES[8..].iter().any(|&(plain, advancing)| self == plain || self == advancing)
    }
}
