//! Runs code blocks, for the checks that are made before any Rust is compiled.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use isakit_dsl::{Diagnostic, Report, Span};
use isakit_ir::{Detached, Interpreter, MOST_ROUNDS};

use super::{Functions, Pure};

/// Enough for a small loop to run all its rounds.
const MOST_STEPS: u64 = 16 * MOST_ROUNDS as u64;

/// A run of more steps than this is a slow one.
const QUICK_STEPS: u64 = 1 << 10;

/// The checks run a block on many inputs, so one that loops for long on each would make them hang.
#[derive(Debug, Default)]
pub(super) struct Patience {
    /// What slow runs may still take in all. 0 sets no limit.
    steps: AtomicU64,
    /// The block that used it up.
    culprit: OnceLock<Option<Span>>,
}

impl Functions {
    /// Limits the time that is spent in slow code from now on. Past the limit, no block has a value.
    pub fn limit_slow_code(&self) {
        self.patience.steps.store(MOST_STEPS / 2, Ordering::Relaxed);
    }

    /// Reports the block that passed the limit, if one did.
    pub fn lift_limit(&self, report: &mut Report) {
        self.patience.steps.store(0, Ordering::Relaxed);
        if let Some(&Some(span)) = self.patience.culprit.get() {
            let error = Diagnostic::error(span, "this code runs for too long to be checked");
            report.push(error.help("see that each `while` ends for every input"));
        }
    }

    /// The value of `code`, given one masked argument for each parameter of its scope. `None` if it traps, or takes
    /// unreasonably long.
    pub fn evaluate(&self, code: &Pure, arguments: &[u128]) -> Option<u128> {
        if code.span.is_some() && self.patience.culprit.get().is_some() {
            return None;
        }
        let mut interpreter = Interpreter::new(self, MOST_STEPS);
        let value = interpreter.run(&code.body, arguments, &mut Detached).ok();
        match (MOST_STEPS - interpreter.steps, self.patience.steps.load(Ordering::Relaxed)) {
            (..=QUICK_STEPS, _) | (_, 0) => {}
            (taken, left) if taken < left => self.patience.steps.store(left - taken, Ordering::Relaxed),
            _ => _ = self.patience.culprit.set(code.span),
        }
        value
    }
}
