//! Finds the instructions that copy a loop's `State` to a register and back, by running their `Semantics`.

use isakit_ir::hardware_loop::HardwareLoop;
use isakit_ir::{Cell, Detached, InstructionSet, Interpreter, StateId};
use isakit_runtime::{Instruction, OperandKind, RawInst};

use super::takes_integers;
use crate::selection::Meanings;

/// The register that is tried. Every base has it, and so has the class of compressed instructions.
pub(super) const REGISTER: i64 = 15;
/// Each is aligned, and has the bits that the other lacks.
const SAMPLES: [u128; 2] = [0x5a5a_a5a5_3c3c_c3c3, 0xa5a5_5a5a_c3c3_3c3c];
/// Of the values of one immediate that has no names, and of all of an instruction's operands together.
const MOST_VALUES: usize = 32;
const MOST_TRIALS: usize = 1 << 12;
const MOST_STEPS: u64 = 1 << 16;

/// An instruction, with [`REGISTER`] as one operand.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub inst: RawInst,
    pub operand: usize,
}

/// The ways to one start, end or count.
pub(super) struct Access {
    pub cell: Cell,
    pub reads: Vec<Move>,
    pub writes: Vec<Move>,
}

impl Move {
    /// Whether an instruction is this one, with whatever register.
    pub fn is(&self, inst: &RawInst) -> bool {
        let mut own = self.inst;
        own.operands[self.operand] = inst.operands[self.operand];
        own == *inst
    }
}

/// In the order of [`HardwareLoop::cells`].
pub(super) fn all(meanings: &Meanings, hardware: &HardwareLoop) -> Vec<Access> {
    let mut all: Vec<_> = hardware.cells().map(|cell| Access { cell, reads: Vec::new(), writes: Vec::new() }).collect();
    let Some(bank) = meanings.bank() else { return all };
    let (backend, bench) = (meanings.backend, Bench { set: meanings.set(), hardware, bank });
    for instruction in hardware.users.iter().filter_map(|&opcode| backend.instruction(opcode)) {
        let is_integer = |&(index, _): &(usize, _)| takes_integers(backend, instruction.opcode(), index);
        for (operand, kind) in instruction.operands().enumerate().filter(is_integer) {
            for inst in
                instances(instruction, operand).filter(|inst| backend.encode(inst, &mut String::new()).is_some())
            {
                let [first, second] = SAMPLES.map(|sample| bench.moved(&inst, sample, kind.is_output()));
                if let Some(access) = all.iter_mut().find(|it| first == Some(it.cell) && second == first) {
                    let moves = if kind.is_output() { &mut access.reads } else { &mut access.writes };
                    moves.push(Move { inst, operand });
                }
            }
        }
    }
    all
}

/// With each value of its immediates, and with zero for its other registers.
fn instances(instruction: Instruction, register: usize) -> impl Iterator<Item = RawInst> {
    let mut all = vec![RawInst::new(instruction.opcode(), &[])];
    for (index, operand) in instruction.operands().enumerate() {
        let mut values: Vec<_> = match operand.kind() {
            OperandKind::Register => vec![if index == register { REGISTER } else { 0 }],
            _ => instruction.value_names(index).map(|(_, value)| value).collect(),
        };
        if values.is_empty() {
            // Beside a CSR's number, an immediate is what is written to it.
            let most = if all.len() > MOST_VALUES { 1 } else { MOST_VALUES };
            values.extend(operand.range().step_by(operand.step().max(1) as usize).take(most));
        }
        let with = |mut inst: RawInst, value| {
            inst.operands[index] = value;
            inst
        };
        all =
            all.iter().flat_map(|&inst| values.iter().map(move |&value| with(inst, value))).take(MOST_TRIALS).collect();
    }
    all.into_iter()
}

struct Bench<'a> {
    set: &'a InstructionSet,
    hardware: &'a HardwareLoop,
    bank: StateId,
}

impl Bench<'_> {
    /// The cell that an instruction copies to the register, or from it, if it changes nothing else.
    fn moved(&self, inst: &RawInst, sample: u128, is_read: bool) -> Option<Cell> {
        let (library, body) = (&self.set.library, self.set.instructions[inst.opcode].as_ref()?);
        let register = Cell { state: self.bank, index: REGISTER as usize };
        let fitted = |cell: Cell, value: u128| {
            let is_address = cell.state != self.hardware.count;
            let unaligned = if is_address { u128::from(self.hardware.rules.alignment) - 1 } else { 0 };
            value & library.world.states[cell.state.0].width.mask() & !unaligned
        };
        let mut before: Vec<_> =
            self.hardware.cells().zip(1..).map(|(cell, n)| (cell, fitted(cell, !sample + 20 * n))).collect();
        before.push((register, fitted(register, sample)));
        let mut interpreter = Interpreter::new(library, MOST_STEPS);
        before.iter().for_each(|&(cell, value)| interpreter.write(cell, value));
        let operands: Vec<_> = inst.operands[..body.parameters].iter().map(|&it| u128::from(it as u64)).collect();
        interpreter.run(body, &operands, &mut Detached).ok()?;
        let changed: Vec<_> = interpreter.written().filter(|written| !before.contains(written)).collect();
        let [(cell, value)] = changed[..] else { return None };
        match is_read {
            true => before.iter().find(|it| cell == register && it.1 == value).map(|it| it.0),
            false => (value == fitted(cell, fitted(register, sample))).then_some(cell),
        }
    }
}
