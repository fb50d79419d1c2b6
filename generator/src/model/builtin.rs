//! Intrinsics, and the C builtins that lower to them.

use isakit_ir::Trapping;

use super::{Place, ValueType};

index_vec::define_index_type! { pub(crate) struct IntrinsicId = u32; }

#[derive(Debug)]
pub(crate) struct Intrinsic {
    pub name: String,
    /// As `llvm.riscv.mac`.
    pub ir_name: String,
    pub place: Place,
    pub results: Vec<CType>,
    pub parameters: Vec<CType>,
    pub effects: Effects,
}

/// What a call of an intrinsic may do.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effects {
    pub may_load: bool,
    pub may_store: bool,
    pub may_touch_state: bool,
    /// No property speaks of this or the next, so both follow from the semantics of its instructions.
    pub trapping: Trapping,
    pub uses_float_environment: bool,
}

#[derive(Debug)]
pub(crate) struct Builtin {
    /// As `mac`.
    pub name: String,
    /// As `__builtin_riscv_mac`.
    pub c_name: String,
    pub place: Place,
    pub result: CType,
    /// The intrinsic's, then a pointer for each of its results after the first.
    pub parameters: Vec<CType>,
    pub intrinsic: IntrinsicId,
    /// The indices of the patterns that select every call whose constants they take.
    pub patterns: Vec<usize>,
    /// For each of the intrinsic's parameters, the constants that those patterns take, in words.
    pub legal: Vec<String>,
}

impl Builtin {
    /// As `int __builtin_riscv_mac(int, int, int)`.
    pub fn prototype(&self) -> String {
        let parameters: Vec<_> = self.parameters.iter().map(|parameter| parameter.spelling.as_str()).collect();
        format!("{} {}({})", self.result.spelling, self.c_name, parameters.join(", "))
    }
}

/// A type as C and IR tell types apart.
#[derive(Clone, Debug)]
pub(crate) struct CType {
    /// As a prototype or an intrinsic's record spells it.
    pub spelling: String,
    /// `None` for `void`. A pointer is a word.
    pub value: Option<ValueType>,
    pub is_signed: bool,
    pub is_const: bool,
    pub pointee: Option<Box<CType>>,
}

impl CType {
    /// What stands before `_Vector<N, TYPE>` in its spelling, that TYPE, and what stands after.
    pub fn around_vector(&self) -> Option<[&str; 3]> {
        let (before, rest) = self.spelling.split_once("_Vector<")?;
        let (element, after) = rest.split_once(", ")?.1.split_once('>')?;
        Some([before, element, after])
    }

    /// Its spelling, with a vector as C compilers take one. A space stands on each side of every name.
    pub fn in_c(&self) -> String {
        let innermost = std::iter::successors(Some(self), |ty| ty.pointee.as_deref()).last().and_then(|ty| ty.value);
        match (self.around_vector(), innermost) {
            (Some([before, element, after]), Some(vector)) => {
                let bytes = vector.width().bits() / 8;
                format!("{before}__typeof__( {element} __attribute__((__vector_size__({bytes})))){after}")
            }
            _ => self.spelling.clone(),
        }
    }

    /// Whether IR has one type for both.
    pub fn lowers_like(&self, other: &Self) -> bool {
        self.value == other.value && self.pointee.is_some() == other.pointee.is_some()
    }

    /// As an intrinsic has it: with no sign, no qualifier, and nothing known of what it points to.
    pub fn in_ir(&self) -> Self {
        let void = Self { spelling: "void".to_owned(), value: None, is_signed: false, is_const: false, pointee: None };
        let pointee = self.pointee.as_ref().map(|_| Box::new(void.clone()));
        Self { spelling: self.lowered(), value: self.value, pointee, ..void }
    }

    /// The type in IR.
    pub fn lowered(&self) -> String {
        match (self.value, &self.pointee) {
            (None, _) => "void".to_owned(),
            (_, Some(_)) => "ptr".to_owned(),
            (Some(value), None) => value.to_string(),
        }
    }
}
