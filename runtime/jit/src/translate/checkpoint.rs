//! Where the interpreter starts again after a fault.
//!
//! The registers are not written back before each access. The storage keeps them as they were at the last checkpoint, and
//! the interpreter runs the instructions from there once more. That gives the same results, unless one of them has
//! overwritten what an earlier one has read.

use cranelift_codegen::ir::TrapCode;

use super::Translator;
use crate::plan::Site;

/// Cranelift computes a value where it is first needed, so more instructions between checkpoints would keep all that they load.
const LONGEST_STRETCH: u32 = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Checkpoint {
    pc: u64,
    after: Option<usize>,
    owed: u32,
    /// It is given one by its first access.
    code: Option<TrapCode>,
    /// What the instructions since then have read.
    pub reads: Reads,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Reads {
    pub memory: bool,
    /// Some `State` that is not held.
    pub state: bool,
}

impl Translator<'_> {
    /// Makes the start of the running instruction the checkpoint.
    pub(super) fn take_checkpoint(&mut self) {
        self.save();
        let (pc, after, owed) = (self.current.pc, self.known.after, self.known.owed);
        self.known.checkpoint = Some(Checkpoint { pc, after, owed, code: None, reads: self.current.reads });
    }

    /// The code under which an access of the running instruction faults, unless the region has used them all.
    pub(super) fn trap_code(&mut self) -> Option<TrapCode> {
        self.current.summary.needs_log |= self.known.has_changed;
        let owed = self.known.owed;
        if self.known.checkpoint.is_none_or(|checkpoint| owed - checkpoint.owed > LONGEST_STRETCH) {
            self.take_checkpoint();
        }
        let in_arms = self.most_unsettled();
        let checkpoint = self.known.checkpoint.as_mut()?;
        if checkpoint.code.is_none() {
            checkpoint.code = Some(TrapCode::user((self.out.faulting.len() + 1).try_into().ok()?)?);
            self.out.faulting.push(self.out.sites.len());
            self.out.sites.push(Site {
                pc: checkpoint.pc,
                after: checkpoint.after,
                owed: checkpoint.owed,
                length: 0,
                rolls_back: self.current.logs,
            });
        }
        let site = &mut self.out.sites[self.out.faulting[usize::from(checkpoint.code?.as_raw().get()) - 1]];
        site.length = site.length.max(owed - checkpoint.owed + in_arms + 1);
        checkpoint.code
    }

    pub(super) fn note_read(&mut self, note: impl Fn(&mut Reads)) {
        note(&mut self.current.reads);
        self.known.checkpoint.iter_mut().for_each(|checkpoint| note(&mut checkpoint.reads));
    }

    /// Ends the checkpoint, if what the running instruction does would change what those since have read.
    pub(super) fn spoil(&mut self, is_spoilt: impl Fn(Reads) -> bool) {
        self.known.checkpoint.take_if(|checkpoint| is_spoilt(checkpoint.reads));
    }
}
