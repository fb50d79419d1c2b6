//! Hardware loops: the last instruction of a body also jumps to where the loop's `State` says.

use isakit_ir::{Comparison, StateId};

use super::value::Value;
use super::{Opaque, Translator};
use crate::plan::Node;

impl Translator<'_> {
    /// Comes after the semantics of each instruction.
    pub(super) fn loop_back(&mut self, node: &Node) -> Result<(), Opaque> {
        let set = &self.target.set;
        let Some(own) = set.hardware_loop.as_ref().filter(|_| self.plan.loop_ends.contains(&node.next)) else {
            return Ok(());
        };
        match self.known.jumps.as_constant() {
            Some(0) => {
                let next = Value::constant(set.library.xlen, node.next.into());
                let target = self.call(&own.loop_back, vec![next])?;
                self.known.jumps = self.compare(Comparison::Ne, target, next);
                self.known.target = Some(target);
                Ok(())
            }
            Some(_) => Ok(()),
            // A branch there could go three ways.
            None => Err(Opaque),
        }
    }

    /// Only the interpreter can take note of a new end, which may put compiled code out of date.
    pub(super) fn require_known_end(&mut self, state: StateId, value: Value) {
        let is_end = self.target.set.hardware_loop.as_ref().is_some_and(|it| it.end == state);
        if is_end && !value.as_constant().is_some_and(|end| self.plan.loop_ends.contains(&(end as u64))) {
            self.stop();
        }
    }
}
