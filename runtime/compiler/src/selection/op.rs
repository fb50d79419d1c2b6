//! The operations that LLVM's IR is read as. The definitions say what each means and costs, under the same name.

macro_rules! operators {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Op {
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
}
