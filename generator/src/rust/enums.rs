//! An enum for each register file, and for each operand that is written by name.

use codegen::Scope;

use super::names::EnumNames;
use super::{Emitter, tidy};
use crate::model::{OperandKind, OperandTypeId, prose};

impl Emitter<'_> {
    pub(super) fn enums(&self) -> Scope {
        let operands = &self.isa.operands;
        let mut scope = Scope::new();
        for (id, names) in self.names.files.iter_enumerated().filter_map(|(id, names)| Some((id, names.as_ref()?))) {
            let spellings = |number| operands.register(id, number).map_or(&[][..], |register| &register.spellings);
            let doc = format!("A register of `{}`.", tidy::doc_text(&operands.files[id].name));
            self.declare(&mut scope, names, &doc, |number| {
                prose::names(spellings(number).iter().map(|name| tidy::doc_text(name)), "or")
            });
        }
        for (id, names) in
            self.names.types.iter_enumerated().filter_map(|(id, ty)| Some((id, ty.as_ref()?.keywords.as_ref()?)))
        {
            let doc = format!("A value of `{}`.", tidy::doc_text(&operands.types[id].name));
            self.declare(&mut scope, names, &doc, |value| format!("`{}`", tidy::doc_text(&operands.spell(id, value))));
        }
        scope
    }

    /// The enum that an instruction's operand of this type is, unless it is a number.
    pub(super) fn enum_of(&self, ty: OperandTypeId) -> Option<&EnumNames> {
        match &self.isa.operands.types[ty].kind {
            OperandKind::Register(class) => self.names.files[class.file].as_ref(),
            OperandKind::Immediate(_) => self.names.ty(ty).keywords.as_ref(),
        }
    }

    /// The Rust type of an instruction's operand.
    pub(super) fn rust_type(&self, id: OperandTypeId) -> &str {
        let ty = &self.isa.operands.types[id];
        let is_small = i32::try_from(ty.min).is_ok() && i32::try_from(ty.max).is_ok();
        self.enum_of(id).map_or(if is_small { "i32" } else { "i64" }, |names| &names.name)
    }

    /// An operand's variable as an `i64`.
    pub(super) fn as_value(&self, variable: &str, ty: OperandTypeId) -> String {
        if self.rust_type(ty) == "i64" { variable.to_owned() } else { format!("{variable} as i64") }
    }

    /// ```text
    /// pub enum Gpr { X0 = 0, X1 = 1, ... }
    /// impl Gpr { pub const fn from_number(number: i64) -> Option<Self> { ... } }
    /// ```
    fn declare(&self, scope: &mut Scope, names: &EnumNames, doc: &str, spell: impl Fn(i64) -> String) {
        let item = scope.new_enum(&names.name).vis("pub").doc(format!("{doc} Its number is `value as i64`."));
        item.derive("Clone, Copy").r#macro(self.derive_for_users("Debug, PartialEq, Eq, PartialOrd, Ord, Hash"));
        if names.variants.iter().any(|(value, _)| i32::try_from(*value).is_err()) {
            item.repr("i64");
        }
        for (value, name) in &names.variants {
            item.new_variant(name).discriminant(value).doc(spell(*value));
        }
        let arms: String =
            names.variants.iter().map(|(value, name)| format!("{value} => Some(Self::{name}),")).collect();
        let function = scope.new_impl(&names.name).new_fn("from_number").vis("pub").set_const(true);
        function.doc("The one that has this number.").attr("inline").arg("number", "i64").ret("Option<Self>");
        function.line(format!("match number {{ {arms} _ => None }}"));
    }
}
