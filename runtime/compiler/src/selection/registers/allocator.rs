//! Finds the constraints for one instruction, by trying registers on the generated encoder.

use isakit_runtime::RawInst;
use isakit_runtime::rule::Step;

use super::{Allocation, Slot, bank};
use crate::carried;
use crate::register::{Bank, Register};
use crate::selection::target::Target;

/// The first version of LLVM with the constraints `cr`, `cf` and `R`.
const NARROW_CONSTRAINTS: u32 = 20;
/// How many encodings one question may try.
const MOST_TRIES: usize = 1 << 15;
/// Arguments and temporaries first, since nothing has to save them, and the frame pointer last.
const PREFERRED: [i64; 32] = [
    10, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30, 31, 5, 6, 7, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 9, 1, 8, 0, 2, 3,
    4,
];

/// An operand that needs a register.
struct Open {
    operand: usize,
    /// In order of preference.
    candidates: Vec<Register>,
    is_input: bool,
    is_output: bool,
    early_clobber: bool,
    is_restricted: bool,
}

pub(super) struct Allocator<'t> {
    target: &'t Target,
    /// With a legal value in every operand.
    inst: RawInst,
    open: Vec<Open>,
    slots: Vec<Slot>,
    /// The registers that the instruction uses beside its operands.
    implicit: Vec<Register>,
    /// Of those, the ones from which it takes a carried value, and in which it leaves one.
    carried_in: Vec<Register>,
    carried_out: Vec<Register>,
    tries: usize,
}

impl<'t> Allocator<'t> {
    /// `known` has the value of each operand that needs no register found.
    pub fn new(target: &'t Target, step: &Step, known: &[Option<i64>]) -> Self {
        let (outputs, inputs) = (step.usage.outputs.get(), step.usage.inputs.get());
        let mut open = Vec::new();
        for operand in (0..known.len()).filter(|&operand| known[operand].is_none()) {
            let [output, input] = [outputs, inputs].map(|ports| ports.iter().find(|port| port.operand == operand));
            let Some((port, bank)) = output.or(input).and_then(|port| Some((port, bank(target, port)?))) else {
                continue;
            };
            let members =
                PREFERRED.into_iter().filter(|&number| port.values.names.get().iter().any(|it| it.1 == number));
            open.push(Open {
                operand,
                candidates: members
                    .map(|number| Register { bank, number })
                    .filter(|&it| target.can_allocate(it))
                    .collect(),
                is_input: input.is_some(),
                is_output: output.is_some(),
                early_clobber: port.early_clobber,
                is_restricted: port.is_restricted,
            });
        }
        let values: Vec<_> = known.iter().map(|value| value.unwrap_or(0)).collect();
        let named =
            inputs.iter().filter_map(|it| Some(Register { bank: bank(target, it)?, number: known[it.operand]? }));
        let read: Vec<_> = Register::among(step.usage.uses.get()).chain(named).collect();
        let written: Vec<_> = Register::among(step.usage.defs.get()).collect();
        let carried = |all: &[Register]| {
            carried::registers(target.backend).filter(|&own| all.iter().any(|it| it.overlaps(own))).collect()
        };
        Self {
            target,
            inst: RawInst::new(step.usage.opcode, &values),
            open,
            slots: values.into_iter().map(Slot::Literal).collect(),
            carried_in: carried(&read),
            carried_out: carried(&written),
            implicit: [read, written].concat(),
            tries: 0,
        }
    }

    pub fn run(mut self) -> Option<Allocation> {
        let mut fixed = Vec::new();
        for (index, open) in self.open.iter().enumerate() {
            let first = open.candidates.first()?;
            self.inst.operands[open.operand] = first.number;
            match self.constraint(open) {
                Some(constraint) => self.slots[open.operand] = Slot::Free(first.bank, constraint),
                None => fixed.push(index),
            }
        }
        let restricted: Vec<_> = (0..self.open.len()).filter(|&index| self.open[index].is_restricted).collect();
        let are_free = !restricted.iter().any(|index| fixed.contains(index));
        let is_apart = [false, true].into_iter().find(|&is_apart| are_free && self.all_encode(&restricted, is_apart));
        if is_apart.is_none() {
            fixed.extend(restricted);
            fixed.sort_unstable();
            fixed.dedup();
        }
        let chosen = [true, false].into_iter().find_map(|is_apart| self.first_that_encodes(&fixed, is_apart))?;
        for (register, &index) in chosen.into_iter().zip(&fixed) {
            self.slots[self.open[index].operand] = Slot::Fixed(register);
        }
        Some(Allocation { slots: self.slots, is_apart: is_apart == Some(true) })
    }

    /// The widest constraint under which LLVM allocates only members of the class.
    fn constraint(&self, open: &Open) -> Option<&'static str> {
        let bank = open.candidates.first()?.bank;
        let covers = |numbers: std::ops::Range<i64>| {
            let all = numbers.step_by(if bank == Bank::Pair { 2 } else { 1 }).map(|number| Register { bank, number });
            all.filter(|&it| self.target.can_allocate(it)).all(|it| open.candidates.contains(&it))
        };
        let is_new = self.target.options.clang_major >= NARROW_CONSTRAINTS;
        match bank {
            Bank::Integer if covers(0..32) => Some("r"),
            Bank::Float if covers(0..32) => Some("f"),
            Bank::Pair if is_new && covers(0..32) => Some("R"),
            Bank::Integer if is_new && covers(8..16) => Some("^cr"),
            Bank::Float if is_new && covers(8..16) => Some("^cf"),
            _ => None,
        }
    }

    fn all_encode(&mut self, operands: &[usize], is_apart: bool) -> bool {
        let may_share = |a: &Open, b: &Open| {
            // One value can be both a tied input and another.
            let is_tied_and_plain = a.is_input && b.is_input && a.is_output != b.is_output;
            let are_kept_apart = is_apart || a.early_clobber || b.early_clobber;
            may_share(a, b, is_apart) || (!a.is_output && !b.is_output) || (is_tied_and_plain && !are_kept_apart)
        };
        self.tries = 0;
        operands.is_empty()
            || (self.search(operands, &mut Vec::new(), &may_share, &|_, _| true, false).is_none()
                && self.tries < MOST_TRIES)
    }

    fn first_that_encodes(&mut self, operands: &[usize], is_apart: bool) -> Option<Vec<Register>> {
        let [read, written] = match is_apart {
            true => [self.implicit.clone(), self.implicit.clone()],
            false => [self.carried_in.clone(), self.carried_out.clone()],
        };
        let is_usable = |open: &Open, register: Register| {
            let is_in = |all: &[Register]| all.iter().any(|it| it.overlaps(register));
            // A class of one register only gives a name to what the lists say too.
            (!is_apart && open.candidates.len() == 1)
                || !((open.is_input && is_in(&read)) || (open.is_output && is_in(&written)))
        };
        self.tries = 0;
        match operands {
            [] => Some(Vec::new()),
            _ => self.search(operands, &mut Vec::new(), &|a, b| may_share(a, b, is_apart), &is_usable, true),
        }
    }

    /// The first choice of registers of which the encoder says `wanted`.
    fn search(
        &mut self,
        operands: &[usize],
        chosen: &mut Vec<Register>,
        may_share: &dyn Fn(&Open, &Open) -> bool,
        is_usable: &dyn Fn(&Open, Register) -> bool,
        wanted: bool,
    ) -> Option<Vec<Register>> {
        let Some(&next) = operands.get(chosen.len()) else {
            self.tries += 1;
            return (self.target.backend.encode(&self.inst, &mut String::new()).is_some() == wanted)
                .then(|| chosen.clone());
        };
        let open = &self.open[next];
        for register in open.candidates.iter().copied().filter(|&it| is_usable(open, it)).collect::<Vec<_>>() {
            let clashes = |(other, &index): (&Register, &usize)| {
                other.overlaps(register) && !may_share(&self.open[index], &self.open[next])
            };
            if self.tries < MOST_TRIES && !chosen.iter().zip(operands).any(clashes) {
                self.inst.operands[self.open[next].operand] = register.number;
                chosen.push(register);
                let found = self.search(operands, chosen, may_share, is_usable, wanted);
                chosen.pop();
                if found.is_some() {
                    return found;
                }
            }
        }
        None
    }
}

/// Whether two operands with different values can have one register: only an input and a plain output can.
fn may_share(a: &Open, b: &Open, is_apart: bool) -> bool {
    let is_pair = |input: &Open, output: &Open| !input.is_output && !output.is_input && !output.early_clobber;
    !is_apart && (is_pair(a, b) || is_pair(b, a))
}
