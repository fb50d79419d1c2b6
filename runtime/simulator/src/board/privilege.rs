//! The hart's machine mode, as the definitions keep it in `State`.

use isakit_mc::machine::hart::{Hart, Register};
use isakit_runtime::{Backend, Owner};

use super::clint::{CYCLES_PER_TICK, Clint};
use super::protection::{Mode, Protection};
use crate::helpers::{HelperId, Helpers};

const ENTRIES: usize = 16;
const TIMER: u64 = 1 << 7;
/// The fields of `mstatus`.
const PREVIOUS_IS_MACHINE: u128 = 1 << 11;
const FLOAT_STATUS: u128 = 3 << 13;
const MODIFIES_PRIVILEGE: u128 = 1 << 17;

/// What `base/modes.isa` declares. Zicsr brings it in, and so do the privileged instructions.
pub struct Modes {
    in_machine: Register,
    status: Register,
    time_base: Register,
    idle: Register,
}

/// What `base/traps.isa` declares.
pub struct Traps {
    pub enter: HelperId,
    pub next_interrupt: HelperId,
    pub has_handler: Register,
    pub waits: Register,
    enabled: Register,
    software: Register,
    timer: Register,
}

/// A core may lack each part.
pub struct Privilege {
    modes: Option<Modes>,
    pub traps: Option<Traps>,
    /// `pmpcfg` and `pmpaddr`, and their bytes when they were last read.
    entries: Option<[Register; 2]>,
    seen: [Vec<u8>; 2],
}

/// The state of the floating-point unit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Floats {
    Off,
    /// Initial or clean.
    Unused,
    Dirty,
}

impl Privilege {
    /// Puts the hart in machine mode.
    pub fn reset(backend: Backend, helpers: &Helpers, hart: &mut Hart) -> Self {
        let state = |name| hart.state(&format!("isakit_{name}"));
        let modes = || {
            let time_base = state("counter_base")?.at(1);
            Some(Modes { in_machine: state("in_machine")?, status: state("mstatus")?, time_base, idle: state("idle")? })
        };
        let traps = || {
            Some(Traps {
                enter: helpers.find("isakit_enter_trap")?,
                next_interrupt: helpers.find("isakit_next_interrupt")?,
                has_handler: state("has_handler")?,
                waits: state("waits")?,
                enabled: state("mie")?,
                software: state("msip")?,
                timer: state("mtip")?,
            })
        };
        let entries = state("pmpcfg").zip(state("pmpaddr")).map(Into::into);
        let privilege = Self { modes: modes(), traps: traps(), entries, seen: Default::default() };
        // With no way to write `mstatus`, floats are always on.
        let status = if entries.is_some() { 0 } else { FLOAT_STATUS };
        let values = [
            ("on_board", 1),
            ("in_machine", 1),
            ("mstatus", status),
            ("tick", CYCLES_PER_TICK.into()),
            ("letters", letters(backend, hart)),
        ];
        for (register, value) in values.map(|(name, value)| (state(name), value)) {
            register.into_iter().for_each(|register| hart.set(register, value));
        }
        privilege
    }

    pub fn mode(&self, hart: &Hart) -> Mode {
        if self.modes.as_ref().is_some_and(|modes| hart.get(modes.in_machine) == 0) {
            Mode::User
        } else {
            Mode::Machine
        }
    }

    /// The mode of loads and stores.
    pub fn data_mode(&self, hart: &Hart) -> Mode {
        let status = self.modes.as_ref().map_or(0, |modes| hart.get(modes.status));
        if status & (MODIFIES_PRIVILEGE | PREVIOUS_IS_MACHINE) == MODIFIES_PRIVILEGE {
            Mode::User
        } else {
            self.mode(hart)
        }
    }

    pub fn floats(&self, hart: &Hart) -> Floats {
        match self.modes.as_ref().map_or(FLOAT_STATUS, |modes| hart.get(modes.status) & FLOAT_STATUS) {
            0 => Floats::Off,
            FLOAT_STATUS => Floats::Dirty,
            _ => Floats::Unused,
        }
    }

    pub fn soil_floats(&self, hart: &mut Hart) {
        self.modes.iter().for_each(|modes| hart.set(modes.status, hart.get(modes.status) | FLOAT_STATUS));
    }

    /// `None` if the entries are as they were.
    pub fn new_protection(&mut self, hart: &Hart) -> Option<Protection> {
        let [configurations, addresses] = self.entries?;
        let now = [configurations, addresses].map(|register| hart.bank_bytes(register));
        if now[0] == self.seen[0] && now[1] == self.seen[1] {
            return None;
        }
        self.seen = now.map(Vec::from);
        let entry = |index| (hart.get(configurations.at(index)) as u8, hart.get(addresses.at(index)) as u64);
        Some(Protection::new((0..ENTRIES).map(entry)))
    }

    /// Shows the CLINT's time and its interrupts to the CSRs.
    pub fn follow(&self, clint: &Clint, hart: &mut Hart) {
        if let Some(modes) = &self.modes {
            hart.set(modes.time_base, clint.base.into());
            hart.set(modes.idle, clint.cycles(0).into());
        }
        if let Some(traps) = &self.traps {
            hart.set(traps.software, clint.software.into());
            hart.set(traps.timer, (clint.due(hart.head().retired) == Some(0)).into());
        }
    }
}

impl Traps {
    pub fn enabled(&self, hart: &Hart) -> u64 {
        hart.get(self.enabled) as u64
    }

    pub fn has_timer(&self, hart: &Hart) -> bool {
        self.enabled(hart) & TIMER != 0
    }
}

/// The low bits of `misa`: the extensions of one letter, user mode, and X for any that is not standard.
fn letters(backend: Backend, hart: &Hart) -> u128 {
    let letters = backend.instructions().filter_map(|it| match (it.owner(), it.extension().map(str::as_bytes)) {
        (Owner::Library, Some(b"i")) if hart.find("x16").is_none() => Some(b'e'),
        (Owner::Library, Some(&[letter])) => Some(letter),
        (Owner::Library, _) => None,
        _ => Some(b'x'),
    });
    letters.chain([b'u']).filter(u8::is_ascii_lowercase).fold(0, |all, letter| all | 1 << (letter - b'a'))
}
