//! What runs the instructions: the backend's interpreter, and with the `jit` feature compiled code where that pays.

use isakit_mc::machine::hart::Site;
use isakit_runtime::internal::{Answer, Request, Stop};

use crate::simulator::{Simulator, System};
use crate::watch::Watch;

fn bus(watch: &mut Watch, system: &mut System) -> impl FnMut(Request) -> Answer {
    |request| {
        watch.answer(request, |request| match system {
            System::Linux(_) => Answer::Memory,
            System::Board(board) => board.bus.answer(request),
        })
    }
}

impl Simulator {
    /// Runs at most `budget` instructions, and none after `slice` cycles. `run` does so where there is no core.
    pub(crate) fn run_for(&mut self, budget: u64, slice: u64, run: fn(&mut Self, u64) -> Stop) -> Stop {
        let Some(mut pipeline) = self.pipeline.take() else { return run(self, budget.min(slice)) };
        let stop = self.run_timed(&mut pipeline, budget, slice);
        self.pipeline = Some(pipeline);
        stop
    }

    pub(crate) fn interpret(&mut self, budget: u64) -> Stop {
        self.hart.on_bus(bus(&mut self.watch, &mut self.system), |hart| hart.run(&mut self.memory, budget))
    }
}

#[cfg(feature = "jit")]
impl Simulator {
    /// Compiles nothing, as if the `jit` feature were off.
    pub fn interpret_only(&mut self) {
        self.compiles = false;
    }

    /// To be called before the first run.
    #[doc(hidden)]
    pub fn compile_with(&mut self, settings: isakit_jit::Settings) {
        self.jit = isakit_jit::Jit::new(self.backend, &mut self.hart, &mut self.memory, settings);
    }

    /// How many of the [`instructions`](Self::instructions) have run as compiled code.
    pub fn compiled_instructions(&self) -> u64 {
        self.jit.as_ref().map_or(0, isakit_jit::Jit::compiled)
    }

    pub(crate) fn run_hart(&mut self, budget: u64) -> Stop {
        let Some(jit) = self.jit.as_mut().filter(|_| self.compiles) else { return self.interpret(budget) };
        self.hart.on_bus(bus(&mut self.watch, &mut self.system), |hart| jit.run(hart, &mut self.memory, budget))
    }

    pub(crate) fn compiled_sites(&mut self) -> Vec<(Site, u64)> {
        self.jit.iter_mut().flat_map(|jit| jit.counts(&mut self.hart)).collect()
    }
}

#[cfg(not(feature = "jit"))]
impl Simulator {
    pub(crate) fn run_hart(&mut self, budget: u64) -> Stop {
        self.interpret(budget)
    }

    pub(crate) fn compiled_sites(&mut self) -> Vec<(Site, u64)> {
        Vec::new()
    }
}
