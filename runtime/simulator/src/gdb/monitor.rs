//! The commands that GDB passes on after `monitor`.

use isakit_mc::Word;
use isakit_mc::board::parse_address;

use crate::fetched::Fetched;
use crate::simulator::Simulator;

const HELP: &str = "\
monitor disassemble [PLACE [COUNT]]   Shows instructions, custom ones too, from an address, a symbol or the pc.
monitor state NAME                    Shows a `State`, or an element such as TABLE[3].
";
const USUAL_COUNT: usize = 10;
const MOST: usize = 10_000;

pub fn run(command: &str, simulator: &Simulator) -> String {
    let words: Vec<_> = command.split_whitespace().collect();
    let outcome = match words[..] {
        [verb, ref rest @ ..] if rest.len() <= 2 && (verb == "disasm" || "disassemble".starts_with(verb)) => {
            disassemble(rest.first().copied(), rest.get(1).copied(), simulator)
        }
        ["state", name] => {
            simulator.register(name).map(|value| format!("{name} = {value:#x}\n")).map_err(|error| error.to_string())
        }
        _ => Ok(HELP.to_owned()),
    };
    outcome.unwrap_or_else(|error| error + "\n")
}

fn disassemble(place: Option<&str>, count: Option<&str>, simulator: &Simulator) -> Result<String, String> {
    let mut pc = match place {
        None | Some("$pc") => simulator.pc(),
        Some(place) => (simulator.symbol(place).or_else(|| parse_address(place).ok()))
            .ok_or_else(|| format!("`{place}` is neither a symbol nor an address"))?,
    };
    let count = count.map_or(Some(USUAL_COUNT), |count| count.parse().ok().filter(|&count| count <= MOST));
    let mut text = String::new();
    for _ in 0..count.ok_or_else(|| format!("the count is a number up to {MOST}"))? {
        let Some(fetched) = Fetched::at(pc, simulator.backend, &simulator.memory) else {
            return Ok(text + &format!("there is no code at {pc:#x}\n"));
        };
        let mark = if pc == simulator.pc() { "=>" } else { "  " };
        let place = simulator.place(pc).map_or_else(String::new, |place| format!(" <{place}>"));
        let assembly = fetched.assembly(simulator.backend).unwrap_or_else(|| "(unknown)".to_owned());
        text += &format!("{mark} {pc:#x}  {:10}  {assembly:31}{place}\n", Word(fetched.word).to_string());
        pc += fetched.word.as_bytes().len() as u64;
    }
    Ok(text)
}
