//! The intrinsics. Each integer or vector is a whole word there, since RISC-V's selector has no other type in a `GPR`.

use isakit_ir::Trapping;

use super::{Exporter, Record, names};
use crate::export::effects;
use crate::export::rule::wants_constant;
use crate::export::text::{Namespace, identifier};
use crate::model::{CType, Effects, IntrinsicId, Isa, ValueType};

/// Whether every Pat for a bare call wants a constant at `index`.
pub(super) fn is_immediate(isa: &Isa, id: IntrinsicId, index: usize) -> bool {
    let mut calls = effects::definitions(isa, id).peekable();
    calls.peek().is_some() && calls.all(|pattern| wants_constant(pattern, index))
}

pub(super) fn widened(isa: &Isa, ty: ValueType) -> ValueType {
    let ty = ty.packed();
    if matches!(ty, ValueType::Int(width) if width.bits() < isa.target.word.bits()) {
        isa.target.word_type()
    } else {
        ty
    }
}

/// What LLVM's properties will say of it. A call that had no result and no effect would be deleted.
///
/// IR has no other way than a side effect to keep a call in its place between changes of the rounding mode.
pub(super) fn effects(isa: &Isa, id: IntrinsicId) -> Effects {
    let own = effects::of_call(isa, id);
    let may_touch_state = own.may_touch_state
        || (isa.intrinsics[id].results.is_empty() && !own.may_store)
        || own.trapping == Trapping::Explicitly
        || own.uses_float_environment;
    let may_store = own.may_store || (own.may_load && may_touch_state);
    Effects { may_load: own.may_load || may_store, may_store, may_touch_state, ..own }
}

/// As in LLVM's `FloatTy`.
pub(super) fn float_name(ty: ValueType) -> &'static str {
    match (ty, ty.width().bits()) {
        (ValueType::BFloat, _) => "BFloat",
        (_, 16) => "Half",
        (_, 32) => "Float",
        _ => "Double",
    }
}

fn types(isa: &Isa, types: &[CType]) -> String {
    let record = |ty: &CType| match ty.value.map(|value| widened(isa, value)) {
        _ if ty.pointee.is_some() => "llvm_ptr_ty".to_owned(),
        Some(ty @ (ValueType::Float(_) | ValueType::BFloat)) => format!("llvm_{}_ty", float_name(ty).to_lowercase()),
        value => format!("llvm_{}_ty", value.unwrap_or(isa.target.word_type())),
    };
    format!("[{}]", types.iter().map(record).collect::<Vec<_>>().join(", "))
}

impl Exporter<'_, '_> {
    pub(super) fn intrinsics(&mut self) {
        let (isa, mut taken) = (self.isa, Namespace::default());
        for (id, intrinsic) in self.scope.intrinsics() {
            if !self.names.target.is_riscv {
                let message = format!(
                    "`{}` and its builtins are left out: LLVM has no such target to put them in",
                    intrinsic.name
                );
                self.omit(&intrinsic.place, message);
                continue;
            }
            let bare = intrinsic.ir_name.strip_prefix("llvm.").unwrap_or(&intrinsic.ir_name);
            let bare = &identifier(&format!("_{}", bare.strip_prefix("riscv.").unwrap_or(bare)))[1..];
            let prefix =
                if names::is_llvms_intrinsic(bare) { format!("{}_", self.names.target.feature) } else { String::new() };
            let name = taken.claim(&format!("riscv_{prefix}{bare}"));
            let ir_name = format!("llvm.{}", name.replace('_', "."));
            if ir_name != intrinsic.ir_name {
                let message =
                    format!("`{}` becomes `{ir_name}`, to fit among LLVM's own intrinsics", intrinsic.ir_name);
                self.remark(isakit_dsl::Severity::Note, &intrinsic.place, message);
            }
            let Effects { may_load, may_store, may_touch_state, trapping, .. } = effects(isa, id);
            let memory = (!may_store).then_some(if may_load { "IntrReadMem" } else { "IntrNoMem" });
            let own = memory.into_iter().chain(may_touch_state.then_some("IntrHasSideEffects")).map(str::to_owned);
            let immediates = (0..intrinsic.parameters.len()).filter(|&index| is_immediate(isa, id, index));
            let properties: Vec<_> = own.chain(immediates.map(|index| format!("ImmArg<ArgIndex<{index}>>"))).collect();
            // The default attributes promise that it returns.
            let is_plain = !may_store && !may_touch_state && trapping == Trapping::Never;
            let class = if is_plain { "DefaultAttrsIntrinsic" } else { "Intrinsic" };
            let (results, parameters) = (types(isa, &intrinsic.results), types(isa, &intrinsic.parameters));
            let arguments = [results, parameters, format!("[{}]", properties.join(", "))];
            self.output.intrinsics.push(Record::of(&format!("int_{name}"), class, &arguments));
            self.names.intrinsics.insert(id, name);
        }
    }
}
