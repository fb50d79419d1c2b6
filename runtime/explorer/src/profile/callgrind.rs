//! Callgrind's format, with a cost for each address and source line, and no calls.

use std::fmt::Write;

use super::{Cost, Profile};

/// What callgrind calls a file that it does not know.
const UNKNOWN: &str = "???";

/// A name stays on its line, and is not taken for the `(12)` that stands for an earlier one.
fn escaped(name: &str) -> String {
    let name = name.replace(char::is_control, "?");
    if name.starts_with('(') { format!("?{name}") } else { name }
}

impl Profile<'_> {
    /// `command` is the program with its arguments.
    pub fn callgrind(&self, program: &str, command: &str) -> String {
        let has_cycles = self.has_cycles();
        let costs = |Cost { cycles, instructions, custom }| match has_cycles {
            true => format!("{cycles} {instructions} {custom}"),
            false => format!("{instructions} {custom}"),
        };
        let (cycles, total) = (if has_cycles { "Cycles " } else { "" }, costs(Cost::of(self.executed)));
        let mut text = format!(
            "# callgrind format\nversion: 1\ncreator: isakit\ncmd: {}\npositions: instr line\n\
             event: Custom : Custom instructions\nevents: {cycles}Ir Custom\nsummary: {total}\n\nob={}\n",
            escaped(command),
            escaped(program),
        );
        for (function, own) in self.by_function() {
            let lines: Vec<_> = own.iter().map(|it| self.binary.line(it.pc)).collect();
            let home = lines.iter().flatten().next().map_or(UNKNOWN, |line| &line.file);
            let _ = write!(text, "\nfl={}\nfn={}\n", escaped(home), escaped(function));
            let mut file = home;
            for (executed, line) in own.iter().zip(&lines) {
                // Inlined code has a file of its own.
                if let Some(line) = line.as_ref().filter(|line| line.file != file) {
                    file = &line.file;
                    let _ = writeln!(text, "{}={}", if file == home { "fe" } else { "fi" }, escaped(file));
                }
                let (number, cost) =
                    (line.as_ref().map_or(0, |it| it.number), Cost::of(std::slice::from_ref(executed)));
                let _ = writeln!(text, "{:#x} {number} {}", executed.pc, costs(cost));
            }
        }
        text + &format!("\ntotals: {total}\n")
    }
}
