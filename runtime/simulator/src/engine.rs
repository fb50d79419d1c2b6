//! What runs the instructions: the backend's interpreter, and with the `jit` feature compiled code where that pays.

use isakit_runtime::internal::Stop;

use crate::simulator::Simulator;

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
        match self.jit.as_mut().filter(|_| self.compiles) {
            Some(jit) => jit.run(&mut self.hart, &mut self.memory, budget),
            None => self.hart.run(&mut self.memory, budget),
        }
    }

    pub(crate) fn count(&mut self, opcode: usize) -> u64 {
        self.hart.count(opcode) + self.jit.as_mut().map_or(0, |jit| jit.count(&mut self.hart, opcode))
    }
}

#[cfg(not(feature = "jit"))]
impl Simulator {
    pub(crate) fn run_hart(&mut self, budget: u64) -> Stop {
        self.hart.run(&mut self.memory, budget)
    }

    pub(crate) fn count(&mut self, opcode: usize) -> u64 {
        self.hart.count(opcode)
    }
}
