//! What `--stats` and `--stats-json` write.

use std::path::Path;
use std::time::Duration;

use isakit_simulator::{Count, Simulator};
use serde_json::json;

use crate::output::write_result;
use crate::session::{Outcome, Session};
use crate::wording::count;

pub struct Statistics {
    instructions: u64,
    cycles: Option<u64>,
    compiled: u64,
    counts: Vec<Count>,
    seconds: f64,
}

impl Statistics {
    pub fn new(simulator: &mut Simulator, time: Duration) -> Self {
        Self {
            instructions: simulator.instructions(),
            cycles: simulator.cycles(),
            compiled: simulator.compiled_instructions(),
            counts: simulator.counts(),
            seconds: time.as_secs_f64(),
        }
    }

    pub fn table(&self) -> String {
        let (total, seconds) = (self.instructions, self.seconds);
        let speed = total as f64 / seconds.max(1e-9) / 1e6;
        let mut text =
            format!("{} in {seconds:.3} s, {speed:.1} million a second\n", count(total as usize, "instruction"));
        if let Some(cycles) = self.cycles {
            text +=
                &format!("{}, {:.2} for each\n", count(cycles as usize, "cycle"), cycles as f64 / total.max(1) as f64);
        }
        let width = self.counts.iter().map(|it| it.mnemonic.len()).max().unwrap_or(0);
        let digits = total.to_string().len();
        for &Count { mnemonic, is_custom, count, .. } in &self.counts {
            let (share, mark) = (100.0 * count as f64 / total as f64, if is_custom { "  custom" } else { "" });
            text += &format!("  {mnemonic:width$}  {count:digits$}  {share:5.1}%{mark}\n");
        }
        text
    }

    pub fn write_json(&self, session: &Session, path: &Path) -> Outcome {
        let mut json = json!({
            "instructions": self.instructions,
            "compiled": self.compiled,
            "seconds": self.seconds,
            "by_mnemonic": self.counts.iter().map(|it| (it.mnemonic, it.count)).collect::<serde_json::Value>(),
            "custom": self.counts.iter().filter(|it| it.is_custom).map(|it| it.mnemonic).collect::<Vec<_>>(),
        });
        self.cycles.into_iter().for_each(|cycles| json["cycles"] = cycles.into());
        write_result(session, path, &format!("{json:#}\n"))
    }
}
