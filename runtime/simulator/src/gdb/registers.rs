//! The registers that GDB is shown: the integer and floating-point ones, the CSRs, and the user's `State`.

use std::fmt::Write;

use isakit_mc::machine::hart::Register;

use crate::helpers::Helpers;
use crate::simulator::Simulator;

/// A longer array of `State` would not fit GDB's packets. `monitor state` reads it.
const MOST_BYTES: usize = 1024;

#[derive(Clone, Copy)]
enum Home {
    Pc,
    /// So many elements from this one on.
    Hart(Register, usize),
    /// The low half of a register.
    Single(Register),
    Csr(u16),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Feature {
    Integers,
    Floats,
    Csrs,
    State,
}

struct Entry {
    name: String,
    feature: Feature,
    home: Home,
    /// Of one element.
    bytes: usize,
}

/// In the order of GDB's numbers.
pub struct Registers {
    entries: Vec<Entry>,
    helpers: Helpers,
}

impl Registers {
    pub fn new(simulator: &mut Simulator) -> Self {
        let (backend, hart) = (simulator.backend, &simulator.hart);
        let (word, helpers) = (backend.word_bits() as usize / 8, Helpers::new(backend, hart));
        let has = |extension| backend.instructions().any(|it| it.extension() == Some(extension));
        let file = |letter| {
            (0..32).map(move |number| format!("{letter}{number}")).filter_map(|it| Some((hart.find(&it)?, it)))
        };
        let entry = |name, feature, home, bytes| Entry { name, feature, home, bytes };
        let mut entries: Vec<_> =
            file('x').map(|(it, name)| entry(name, Feature::Integers, Home::Hart(it, 1), word)).collect();
        entries.push(entry("pc".to_owned(), Feature::Integers, Home::Pc, word));
        let (has_singles, has_doubles) = (has("f"), has("d"));
        entries.extend(file('f').filter(|_| has_singles).map(|(it, name)| match has_doubles {
            true => entry(name, Feature::Floats, Home::Hart(it, 1), 8),
            false => entry(name, Feature::Floats, Home::Single(it), 4),
        }));
        for csr in &helpers.set.csrs {
            let is_for_floats = has_singles && ["fflags", "frm", "fcsr"].contains(&csr.name.as_str());
            let (feature, bytes) = if is_for_floats { (Feature::Floats, 4) } else { (Feature::Csrs, word) };
            entries.push(entry(csr.name.clone(), feature, Home::Csr(csr.number), bytes));
        }
        for bank in hart.banks().iter().filter(|bank| bank.len * bank.stride <= MOST_BYTES) {
            let name = bank.name.get();
            let first = hart.state(name).filter(|&first| hart.is_state(first) && !name.starts_with("isakit_"));
            entries
                .extend(first.map(|it| entry(name.to_owned(), Feature::State, Home::Hart(it, bank.len), bank.stride)));
        }
        entries.sort_by_key(|entry| entry.feature as u8);
        let mut registers = Self { entries, helpers };
        let is_readable: Vec<_> =
            (0..registers.entries.len()).map(|it| registers.read(it, simulator).is_some()).collect();
        let mut is_readable = is_readable.into_iter();
        registers.entries.retain(|_| is_readable.next() == Some(true));
        registers
    }

    /// How many GDB reads at once. It asks for the others one by one.
    pub fn general(&self) -> usize {
        self.entries.iter().take_while(|entry| entry.feature == Feature::Integers).count()
    }

    pub fn read(&self, number: usize, simulator: &mut Simulator) -> Option<Vec<u8>> {
        let &Entry { home, bytes, .. } = self.entries.get(number)?;
        let values = match home {
            Home::Pc => vec![simulator.pc().into()],
            Home::Hart(first, count) if count > 1 => (0..count).map(|it| simulator.hart.get(first.at(it))).collect(),
            Home::Hart(register, _) | Home::Single(register) => vec![simulator.hart.get(register)],
            Home::Csr(csr) => {
                simulator.synchronise();
                vec![self.helpers.call_as_machine("read_csr", &[csr.into()], simulator)?.value.into()]
            }
        };
        Some(values.into_iter().flat_map(|value: u128| value.to_le_bytes().into_iter().take(bytes)).collect())
    }

    pub fn write(&self, number: usize, given: &[u8], simulator: &mut Simulator) -> Option<()> {
        let &Entry { home, bytes, .. } = self.entries.get(number)?;
        let count = if let Home::Hart(_, count) = home { count } else { 1 };
        let value = |bytes: &[u8]| bytes.iter().rfold(0, |all, &byte| all << 8 | u128::from(byte));
        (given.len() == count * bytes).then_some(())?;
        match home {
            Home::Pc => simulator.set_pc(value(given) as u64),
            Home::Hart(register, 1) => simulator.hart.set(register, value(given)),
            Home::Hart(first, _) => {
                given.chunks(bytes).enumerate().for_each(|(it, own)| simulator.hart.set(first.at(it), value(own)));
            }
            Home::Single(register) => simulator.hart.set(register, u128::MAX << 32 | value(given)),
            Home::Csr(csr) => {
                // A counter allows for the instruction that writes it, so this write stands in for the last one.
                simulator.synchronise();
                let retired = simulator.instructions();
                simulator.hart.head_mut().retired = retired.wrapping_sub(1);
                let outcome = self.helpers.call_as_machine("write_csr", &[csr.into(), value(given) as u64], simulator);
                simulator.hart.head_mut().retired = retired;
                outcome?.commit(&mut simulator.hart);
            }
        }
        Some(())
    }

    /// GDB's target description. With no operating system, GDB leaves stepping to us, who know the custom branches.
    pub fn description(&self, word_bits: u32) -> String {
        let mut xml =
            format!("<target version=\"1.0\"><architecture>riscv:rv{word_bits}</architecture><osabi>none</osabi>");
        for group in self.entries.chunk_by(|a, b| a.feature == b.feature) {
            let (feature, attributes) = match group[0].feature {
                Feature::Integers => ("org.gnu.gdb.riscv.cpu", ""),
                Feature::Floats => ("org.gnu.gdb.riscv.fpu", ""),
                Feature::Csrs => ("org.gnu.gdb.riscv.csr", " group=\"csr\" save-restore=\"no\""),
                Feature::State => ("isakit.state", " group=\"state\""),
            };
            let (mut types, mut registers) = (String::new(), String::new());
            for (index, &Entry { ref name, feature, home, bytes }) in group.iter().enumerate() {
                let (mut bits, name) = (8 * bytes, name.replace(|it: char| !it.is_ascii_alphanumeric(), "_"));
                let ty = match (feature, home) {
                    (_, Home::Pc) => "code_ptr".to_owned(),
                    (Feature::Floats, Home::Single(_)) => "ieee_single".to_owned(),
                    (Feature::Floats, Home::Hart(..)) => "ieee_double".to_owned(),
                    (Feature::State, Home::Hart(_, 1)) => format!("uint{bits}"),
                    (Feature::State, Home::Hart(_, count)) => {
                        let _ = write!(types, "<vector id=\"array{index}\" type=\"uint{bits}\" count=\"{count}\"/>");
                        bits *= count;
                        format!("array{index}")
                    }
                    _ => "int".to_owned(),
                };
                let _ = write!(registers, "<reg name=\"{name}\" bitsize=\"{bits}\" type=\"{ty}\"{attributes}/>");
            }
            let _ = write!(xml, "<feature name=\"{feature}\">{types}{registers}</feature>");
        }
        xml + "</target>"
    }
}
