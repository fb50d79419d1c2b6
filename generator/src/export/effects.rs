//! What a compiler must be told of a call, beyond its intrinsic's properties.

use isakit_ir::Trapping;

use super::implicit::Implicit;
use crate::model::{Effects, IntrinsicId, Isa, Pattern};

/// The Pats that say what an intrinsic does.
pub(super) fn definitions(isa: &Isa, id: IntrinsicId) -> impl Iterator<Item = &Pattern> {
    isa.patterns.iter().filter(move |pattern| pattern.bare_call().is_some_and(|(own, _)| own == id))
}

/// A register that carries a value counts as `State`.
pub(super) fn of_call(isa: &Isa, id: IntrinsicId) -> Effects {
    let mut effects = isa.intrinsics[id].effects;
    effects.may_touch_state |= Implicit::of_patterns(isa, definitions(isa, id)).carries();
    effects
}

/// Whether a call may run anywhere, any number of times.
pub(super) fn is_speculatable(effects: Effects) -> bool {
    let Effects { may_load, may_store, may_touch_state, trapping, uses_float_environment } = effects;
    !(may_load || may_store || may_touch_state || uses_float_environment) && trapping == Trapping::Never
}
