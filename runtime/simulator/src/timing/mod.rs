//! Counts cycles. The interpreter runs one block at a time, and a model of the core's pipeline follows it.

mod block;
mod pipeline;

use isakit_ir::InstructionSet;
use isakit_runtime::internal::Stop;

use self::block::Model;
pub(crate) use self::pipeline::Pipeline;
use self::pipeline::Progress;
use crate::simulator::{Simulator, System};

/// With fewer cycles than this to go, instructions run one by one, so that none starts after an interrupt is due.
const NEAR: u64 = 1 << 13;

/// The definitions have no core of that name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no such core")]
#[non_exhaustive]
pub struct NoSuchCore {
    /// The names of those that they have.
    pub known: Vec<String>,
}

impl Simulator {
    /// Counts cycles as the `Core` record of this name has them, and so compiles nothing. To be called before the first run.
    pub fn time_as(&mut self, core: &str) -> Result<(), NoSuchCore> {
        let set = InstructionSet::of(self.backend);
        let found = set.cores.iter().find(|it| it.name == core);
        let found = found.or_else(|| set.cores.iter().find(|it| it.name.eq_ignore_ascii_case(core))).cloned();
        let core = found.ok_or_else(|| NoSuchCore { known: set.cores.iter().map(|it| it.name.clone()).collect() })?;
        let model = Model::new(core, set, self.backend, matches!(self.system, System::Board(_)));
        let pipeline = Pipeline::new(model, &self.hart);
        let rules = &mut self.hart.head_mut().rules;
        rules.keeps_short_blocks = true;
        rules.split_word = if pipeline.counts_splits() { self.backend.word_bits() as u8 / 8 } else { 0 };
        self.pipeline = Some(Box::new(pipeline));
        Ok(())
    }

    /// The cycles that the [`instructions`](Self::instructions) have taken, if there is a core. Those in `wfi` are left out.
    pub fn cycles(&self) -> Option<u64> {
        self.pipeline.as_ref().map(|pipeline| pipeline.now)
    }

    /// Runs at most `budget` instructions, and starts none once `slice` cycles have passed.
    pub(crate) fn run_timed(&mut self, pipeline: &mut Pipeline, mut budget: u64, slice: u64) -> Stop {
        let end = pipeline.now.saturating_add(slice);
        let mut stop = Stop::Budget;
        while stop == Stop::Budget && budget > 0 && pipeline.now < end {
            self.hart.prepare(&mut self.memory);
            let id = pipeline.find(self.backend, &self.hart, &self.memory);
            let (length, before) = (pipeline.block(id).all.len() as u64, self.instructions());
            self.note_stalls(pipeline.now, pipeline.block(id).is_ordered);
            let extra = pipeline.extra(id, &self.hart);
            stop = self.interpret(if end - pipeline.now < NEAR { 1 } else { length.clamp(1, budget) });
            let (finished, head) = (self.instructions() - before, self.hart.head_mut());
            let split_accesses = std::mem::take(&mut head.split_accesses);
            if length > 0 {
                pipeline.account(id, Progress { finished: finished as usize, extra, split_accesses, pc: head.pc });
            } else if finished > 0 {
                pipeline.account_plainly(None);
            }
            budget -= finished;
            // A split access ends its block, and is no news to the system.
            if stop == Stop::Yield && split_accesses > 0 && matches!(self.system, System::Linux(_)) {
                stop = Stop::Budget;
            }
        }
        self.note_stalls(pipeline.now, false);
        stop
    }

    /// Tells the counters of the cycles that are beyond one for each instruction.
    pub(crate) fn note_stalls(&mut self, cycles: u64, is_read: bool) {
        let mut stalls = cycles - self.instructions();
        if let System::Board(board) = &mut self.system {
            board.bus.clint.stalls = stalls;
            stalls = board.bus.clint.cycles(0);
        }
        if let Some(register) = is_read.then(|| self.hart.state("isakit_idle")).flatten() {
            self.hart.set(register, stalls.into());
        }
    }
}
