//! Chooses the fewest instructions that set up one loop.

use isakit_ir::hardware_loop::{Address, Count, Setup};
use isakit_runtime::RawInst;

use super::Converter;
use super::code::Code;
use super::trips::{Formula, Trips};
use super::verdict::Obstacle;
use crate::loops::takes_integers;
use crate::selection::gpr::{Gpr, Gprs};

/// What runs before a body.
pub(super) struct Prologue {
    /// The standard instructions that compute the count.
    pub code: Vec<RawInst>,
    /// Each with the register that it reads.
    pub setups: Vec<(RawInst, Gprs)>,
}

impl Prologue {
    pub fn insts(&self) -> impl Iterator<Item = &RawInst> {
        self.code.iter().chain(self.setups.iter().map(|(inst, _)| inst))
    }
}

/// The ways to set each part once, with no address in a register. Each is in the order in which it runs.
fn sequences(all: &[Setup], level: usize) -> Vec<Vec<Setup>> {
    let is_usable = |it: &&Setup| {
        it.level == level && ![it.start, it.end].iter().any(|it| matches!(it, Some(Address::Register(_))))
    };
    let parts = |it: &Setup| [it.start.is_some(), it.end.is_some(), it.count.is_some()];
    let mut sequences = vec![Vec::<Setup>::new()];
    for part in 0..3 {
        let extended = |sequence: Vec<Setup>| {
            if sequence.iter().any(|it| parts(it)[part]) {
                return vec![sequence];
            }
            let is_new =
                |new: &&Setup| sequence.iter().all(|it| (0..3).all(|part| !(parts(it)[part] && parts(new)[part])));
            let next = all.iter().filter(is_usable).filter(|it| parts(it)[part]).filter(is_new);
            next.map(|&next| [&sequence[..], &[next]].concat()).collect()
        };
        sequences = sequences.into_iter().flat_map(extended).collect();
    }
    // A count starts the loop, so it comes as late as it can.
    sequences.iter_mut().for_each(|it| it.sort_by_key(|it| (it.start == Some(Address::Next), it.count.is_some())));
    sequences
}

impl Converter<'_, '_> {
    /// For a body of `length` bytes. It may overwrite the `free` registers.
    pub(super) fn prologue(
        &self,
        level: usize,
        trips: &Trips,
        length: u64,
        free: &[Gpr],
    ) -> Result<Prologue, Obstacle> {
        let each = sequences(&self.hardware.setups, level).into_iter().map(|it| self.with(&it, trips, length, free));
        let rank = |it: &Result<Prologue, _>| match it {
            Ok(prologue) => (0, prologue.insts().count()),
            Err(obstacle) => (1, usize::from(matches!(obstacle, Obstacle::OutOfRange))),
        };
        each.min_by_key(rank).unwrap_or(Err(Obstacle::OutOfRange))
    }

    fn with(&self, sequence: &[Setup], trips: &Trips, length: u64, free: &[Gpr]) -> Result<Prologue, Obstacle> {
        let (backend, mut code) = (self.tools.target.backend, Code::new(self.tools.target, free));
        let size = |opcode| backend.instruction(opcode).map_or(0, |it| it.example().as_bytes().len() as i64);
        let (mut to_start, mut setups) = (sequence.iter().map(|it| size(it.opcode)).sum::<i64>(), Vec::new());
        for setup in sequence {
            let (mut inst, mut reads) = (RawInst::new(setup.opcode, &[]), Gprs::NONE);
            setup.selector.into_iter().for_each(|(operand, value)| inst.operands[operand] = value);
            for (address, distance) in [(setup.start, to_start), (setup.end, to_start + length as i64)] {
                match address {
                    Some(Address::Relative { operand, scale, offset })
                        if distance.wrapping_sub(offset) % scale == 0 =>
                    {
                        inst.operands[operand] = distance.wrapping_sub(offset) / scale;
                    }
                    Some(Address::Next) if distance == size(setup.opcode) => {}
                    Some(_) => return Err(Obstacle::OutOfRange),
                    None => {}
                }
            }
            if let Some(count) = setup.count {
                let (value, register) = self.count(setup.opcode, count, trips, &mut code)?;
                (inst.operands[count.operand], reads) = (value, register);
            }
            backend.encode(&inst, &mut String::new()).ok_or(Obstacle::OutOfRange)?;
            to_start -= size(setup.opcode);
            setups.push((inst, reads));
        }
        let prologue = Prologue { code: code.insts, setups };
        let is_aligned =
            prologue.insts().all(|it| (size(it.opcode) as u64).is_multiple_of(self.hardware.rules.alignment));
        is_aligned.then_some(prologue).ok_or(Obstacle::OutOfRange)
    }

    /// The operand's value, and the register that it names.
    fn count(
        &self,
        opcode: usize,
        count: Count,
        trips: &Trips,
        code: &mut Code<'_, '_>,
    ) -> Result<(i64, Gprs), Obstacle> {
        let bias = (self.hardware.last_count - 1).wrapping_sub(count.offset);
        let register = match *trips {
            Trips::Constant(trips) if !count.is_register => return Ok(((trips as i64).wrapping_add(bias), Gprs::NONE)),
            _ if !count.is_register || !takes_integers(self.tools.target.backend, opcode, count.operand) => {
                return Err(Obstacle::OutOfRange);
            }
            Trips::Constant(trips) => code.constant((trips as i64).wrapping_add(bias))?,
            Trips::Computed { formula, .. } => {
                code.formula(Formula { after: formula.after.wrapping_add(bias), ..formula })?
            }
        };
        Ok((register.number(), register.into()))
    }
}
