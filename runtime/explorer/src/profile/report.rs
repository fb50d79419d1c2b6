//! The tables of the hottest functions and loops.

use std::cmp::Reverse;

use super::{Cost, Profile, Spot};

const ROWS: usize = 10;
/// A row has at least this share.
const LEAST_SHARE: f64 = 0.1;

fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

impl Profile<'_> {
    /// Shares are of the cycles if there are any, and else of the instructions.
    pub fn report(&self) -> String {
        self.table("function", self.functions()) + &self.table("loop", self.loops())
    }

    fn table(&self, kind: &str, mut spots: Vec<Spot<'_>>) -> String {
        let (total, has_cycles) = (Cost::of(self.executed), self.has_cycles());
        let share = |cost: Cost| match has_cycles {
            true => percent(cost.cycles, total.cycles),
            false => percent(cost.instructions, total.instructions),
        };
        let cycles = |text: String| if has_cycles { format!("{text:>14}") } else { String::new() };
        spots.retain(|spot| share(spot.cost) >= LEAST_SHARE);
        spots.sort_by_key(|spot| Reverse(spot.cost));
        let heading = format!("\n share{}  instructions  custom  {kind}\n", cycles("cycles".to_owned()));
        let rows = spots.iter().take(ROWS).map(|Spot { function, line, cost, head }| {
            let place = match (line, head) {
                (Some(line), _) => format!(", {line}"),
                (None, Some((address, _))) => format!(", at {address:#x}"),
                (None, None) => String::new(),
            };
            let rounds = head.map_or_else(String::new, |(_, rounds)| format!(", {rounds} rounds"));
            let (share, custom) = (share(*cost), percent(cost.custom, cost.instructions));
            let counts = format!("{}{:>14}", cycles(cost.cycles.to_string()), cost.instructions);
            format!("{share:5.1}%{counts}  {custom:5.1}%  {}{place}{rounds}\n", function.replace(char::is_control, "?"))
        });
        if spots.is_empty() { String::new() } else { [heading].into_iter().chain(rows).collect() }
    }
}
