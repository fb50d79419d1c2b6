//! A backend's intrinsics in IR: their names, their types and their declarations.

use isakit_runtime::Backend;
use isakit_runtime::dag;
use isakit_runtime::rule::{Effects, Intrinsic};

use crate::ir::Type;
use crate::register::Register;
use crate::toolchain::Features;

/// Until it is selected an intrinsic has this before its name, because LLVM would take `llvm.riscv.clmul.step` for an
/// overload of its own `llvm.riscv.clmul`.
pub(crate) const PRIVATE: &str = "@llvm.isakit.";

pub(crate) fn ir_type(ty: dag::Type) -> Type<'static> {
    match ty {
        dag::Type::Void => Type::Other("void"),
        dag::Type::Int(bits) => Type::Int(bits.into()),
        dag::Type::Float(bits) => Type::Float(bits.into()),
        dag::Type::BFloat => Type::BFloat,
        dag::Type::Vector(lanes, bits) => Type::Int(u32::from(lanes) * u32::from(bits)),
        dag::Type::Pointer => Type::Pointer,
    }
}

/// The type of a call that has these results.
pub(crate) fn result_type<'a>(results: impl IntoIterator<Item = Type<'a>>) -> String {
    let types: Vec<_> = results.into_iter().map(|ty| ty.to_string()).collect();
    match &types[..] {
        [] => "void".to_owned(),
        [one] => one.clone(),
        several => format!("{{ {} }}", several.join(", ")),
    }
}

/// Whether a group of attributes is that of a function under `FENV_ACCESS` or `-frounding-math`.
pub(crate) fn is_strict(attributes: &str) -> bool {
    attributes.split(' ').any(|word| word == "strictfp")
}

/// What a call may do. It keeps its place if the program can see the floating-point environment, or a reserved register
/// that it writes.
pub(crate) fn effects(backend: Backend, intrinsic: &Intrinsic, features: &Features, is_strict: bool) -> Effects {
    let is_ordered = (is_strict && intrinsic.effects.uses_float_environment)
        || Register::among(backend, intrinsic.defs.get()).any(|register| register.is_reserved(features));
    intrinsic.effects | Effects { is_ordered, ..Effects::NONE }
}

pub(crate) fn declaration(intrinsic: &Intrinsic, effects: Effects) -> String {
    let parameter = |(index, &ty)| {
        format!("{}{}", ir_type(ty), if intrinsic.constants.get().contains(&index) { " immarg" } else { "" })
    };
    let parameters: Vec<_> = intrinsic.parameters.get().iter().enumerate().map(parameter).collect();
    let promises = match effects {
        Effects { stores: true, .. } => "",
        Effects { loads: true, is_ordered: true, .. } => " memory(read, inaccessiblemem: readwrite)",
        Effects { is_ordered: true, .. } => " memory(inaccessiblemem: readwrite)",
        Effects { loads: true, .. } => " nofree nosync willreturn memory(read)",
        Effects { .. } => " nofree nosync willreturn memory(none)",
    };
    // Two calls with different constants must not become one with a variable.
    let merging = if intrinsic.takes_any_call { "" } else { " nomerge" };
    format!(
        "declare {} {PRIVATE}{}({}) nocallback{merging} nounwind{promises}",
        result_type(intrinsic.results.get().iter().map(|&ty| ir_type(ty))),
        intrinsic.name.get(),
        parameters.join(", ")
    )
}
