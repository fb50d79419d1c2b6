//! Keeps the verdict on each Pat by the Pat's content, so that an edit proves only what it has changed.

use isakit_prover::Effort;
use isakit_prover::rewrite::{Trial, Verdict};
use serde::{Deserialize, Serialize};

use super::cache::{Cache, Kind};
use super::digest::Digest;

#[derive(Serialize, Deserialize)]
enum Entry {
    Proved,
    Tested {
        inputs: usize,
        is_thorough: bool,
    },
    /// Only a thorough search may have found it, so no later one may settle for less.
    Refuted,
}

pub struct Verdicts {
    cache: Option<Cache>,
    program: Option<Digest>,
}

impl Verdicts {
    pub fn open() -> Self {
        let program = std::env::current_exe().and_then(|path| Digest::of_program(&path)).ok();
        Self { cache: Cache::open().ok(), program }
    }

    /// An entry only saves time, so one that cannot be written is no error.
    pub fn judge(&self, trial: &Trial<'_>, effort: Effort) -> Verdict {
        let Some((cache, program)) = self.cache.as_ref().zip(self.program) else { return trial.judge(effort) };
        let key = Digest::of([program.as_ref(), trial.content().as_bytes()]);
        let effort = match cache.read(key, Kind::Proof).and_then(|json| serde_json::from_slice(&json).ok()) {
            Some(Entry::Proved) => return Verdict::Proved,
            Some(Entry::Tested { inputs, is_thorough }) if is_thorough || effort == Effort::Usual => {
                return Verdict::Tested(inputs);
            }
            Some(Entry::Refuted) => Effort::Thorough,
            _ => effort,
        };
        let verdict = trial.judge(effort);
        let entry = match verdict {
            Verdict::Proved => Entry::Proved,
            Verdict::Tested(inputs) => Entry::Tested { inputs, is_thorough: effort == Effort::Thorough },
            Verdict::Differ(_) if effort == Effort::Thorough => Entry::Refuted,
            _ => return verdict,
        };
        let _ = serde_json::to_vec(&entry).map(|json| cache.write(key, Kind::Proof, &json));
        verdict
    }
}
