//! A custom branch whose target is out of range goes to a jump instead.
//!
//! ```text
//!     cv.beqimm a0, 3, 1f
//!     j 2f
//! 1:  j target
//! 2:
//! ```

use isakit_runtime::{Backend, Encoding, OperandKind, RawInst};

use super::mnemonics::{Verdict, directive};
use crate::selection::Meanings;

const JUMP_SIZE: usize = 4;

pub(super) fn size(branch: Encoding) -> usize {
    branch.as_bytes().len() + 2 * JUMP_SIZE
}

/// `near` is the branch as it would be `shift` bytes further on, where its target is in range.
pub(super) fn relaxed(meanings: &Meanings, near: Encoding, shift: i64) -> Option<Verdict> {
    let backend = meanings.backend;
    let mut inst = backend.decode(near.as_bytes()).ok().filter(|it| meanings.is_plain_branch(it.inst.opcode))?.inst;
    let operand = backend.instruction(inst.opcode)?.operands().position(|it| it.kind() == OperandKind::PcRelative)?;
    let to_jump = (near.as_bytes().len() + JUMP_SIZE) as i64;
    let distance = std::mem::replace(&mut inst.operands[operand], to_jump) + shift - to_jump;
    let reach =
        crate::standard::instruction(backend, "JAL")?.operands().find(|it| it.kind() == OperandKind::PcRelative)?;
    let encoding = backend.encode(&inst, &mut String::new()).filter(|_| reach.range().contains(&distance))?;
    Some(Verdict::Relaxed { encoding, distance })
}

/// `label` makes the branch's mapping symbol unique.
pub(super) fn directives(backend: Backend, branch: Encoding, distance: i64, label: &str) -> String {
    let jump = |distance| {
        let inst = RawInst::new(crate::standard::instruction(backend, "JAL")?.opcode(), &[0, distance]);
        Some(directive(backend.encode(&inst, &mut String::new())?, None, label))
    };
    let jumps = [2 * JUMP_SIZE as i64, distance].into_iter().filter_map(jump);
    [directive(branch, None, label)].into_iter().chain(jumps).collect::<Vec<_>>().join("\n")
}
