//! Calls of code blocks from generated code, in which every operand's value is an `i64`.

use codegen::Scope;
use isakit_ir::Width;

use super::{Emitter, code, commas, parenthesised};
use crate::code::Pure;

impl Emitter<'_> {
    /// Adds the function for a code block, and gives a call of it. `argument` gives each parameter's `i64`.
    pub(super) fn call(
        &self,
        scope: &mut Scope,
        name: &str,
        code: &Pure,
        argument: impl Fn(usize) -> String,
    ) -> String {
        scope.push_fn(code::pure_function(name, code, &self.helpers));
        let read = (0..code.body().parameters).filter(|&index| code.reads(index));
        format!("{name}({})", commas(read.map(|index| narrowed(&argument(index), code.parameter_width(index)))))
    }

    pub(super) fn can_trap(&self, code: &Pure) -> bool {
        code::can_trap(code, &self.isa.functions)
    }

    /// Whether a call of a condition fails, as one that traps does.
    pub(super) fn fails(&self, call: &str, condition: &Pure) -> String {
        if self.can_trap(condition) { format!("{call} != Some(true)") } else { format!("!{call}") }
    }
}

pub(super) fn narrowed(value: &str, width: Width) -> String {
    let cast = format!("{} as {}", parenthesised(value), code::native(width));
    if width.bits() >= 8 && width.bits().is_power_of_two() { cast } else { format!("{cast} & {:#x}", width.mask()) }
}

/// A block's result of up to 64 bits as an `i64`.
pub(super) fn widened(result: &str, width: Width, is_signed: bool) -> String {
    match width.bits() {
        bits @ (8 | 16 | 32) if is_signed => format!("i64::from({result} as i{bits})"),
        bits @ ..64 if is_signed => sign_extended(&format!("{result} as i64"), bits),
        ..=32 => format!("i64::from({result})"),
        _ => format!("{result} as i64"),
    }
}

/// The low `bits` bits of an `i64`, as a signed number.
fn sign_extended(value: &str, bits: u32) -> String {
    format!("({} << {spare}) >> {spare}", parenthesised(value), spare = 64 - bits)
}
