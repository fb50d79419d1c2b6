//! The model as IR: operands, encodings, registers, instructions and the two sides of each Pat.
//!
//! An operand's value is a signed number of 64 bits, and a register operand's is the register's number. What is not
//! legal traps.

mod compression;
mod conversion;
mod encoding;
mod flow;
mod guard;
mod hardware_loop;
mod lanes;
mod lookup;
mod machine;
pub(crate) mod operand;
mod result;
mod seats;
mod source;
mod usage;

use std::sync::Arc;

use index_vec::IndexVec;
use isakit_ir::{
    Body, Boxing, Builder, Cell, Effect, Expr, InstructionSet, Library, OperandOf, Rewrite, Sign, State, StateId, Width,
};

pub(crate) use self::conversion::Mapper;
pub(crate) use self::encoding::{Word, encode};
pub(crate) use self::flow::{ADDRESS_PARAMETER, FlowFinder, Target};
#[cfg(test)]
pub(crate) use self::guard::Bound;
pub(crate) use self::hardware_loop::loop_back;
pub(crate) use self::operand::value_of;
use crate::model::{FileId, Instruction, Isa, Storage};

/// Lowers what runs on registers.
pub(crate) struct Lowering<'i> {
    isa: &'i Isa,
    /// That of the instruction set, with an array of `State` for each register file that has storage of its own.
    pub library: Arc<Library>,
    pub banks: IndexVec<FileId, Option<StateId>>,
}

impl<'i> Lowering<'i> {
    pub fn new(isa: &'i Isa) -> Self {
        let mut library = Library::clone(&isa.functions);
        let states = &mut library.world.states;
        let banks = isa.operands.files.iter_enumerated().map(|(id, file)| {
            matches!(file.storage, Storage::Own).then(|| {
                let length = Some(isa.operands.length(id));
                states.push(State { name: file.name.clone(), width: file.width, length, init: Vec::new() });
                StateId(states.len() - 1)
            })
        });
        let banks = banks.collect();
        Self { isa, library: Arc::new(library), banks }
    }

    /// What a backend carries.
    pub fn instruction_set(&self) -> InstructionSet {
        let body = |instruction: &Instruction| {
            let behaviour = instruction.behaviour.as_ref()?;
            Some(Builder::body(vec![Width::DOUBLE; instruction.operands.len()], |b, operands| {
                self.execute(b, behaviour, operands);
                Expr::truth(true)
            }))
        };
        let has_floats =
            |it: &Instruction| it.behaviour.as_ref().is_some_and(|behaviour| self.isa.has_floats(behaviour));
        let constants = self.isa.operands.registers.iter().filter(|register| register.is_constant);
        let constants =
            constants.filter_map(|it| Some(Cell { state: self.banks[it.file?]?, index: it.number as usize }));
        InstructionSet {
            hardware_loop: self.isa.hardware_loop.as_ref().map(|it| it.checked.clone()),
            library: Library::clone(&self.library),
            constants: constants.collect(),
            instructions: self.isa.instructions.iter().map(body).collect(),
            boxings: self.isa.operands.files.indices().filter_map(|id| self.boxing(id)).collect(),
            has_floats: self.isa.instructions.iter().map(has_floats).collect(),
            usages: self.isa.instructions.iter().map(|instruction| self.usage(instruction)).collect(),
            cores: self.isa.cores.clone(),
            csrs: self.isa.functions.csrs.readable.clone(),
        }
    }

    fn boxing(&self, id: FileId) -> Option<Boxing> {
        let operands = &self.isa.operands;
        let Storage::Inside { boxing: Some(boxing), .. } = &operands.files[id].storage else { return None };
        let uses = self.isa.instructions.iter().enumerate().flat_map(|(opcode, instruction)| {
            let classes = instruction.operands.iter().map(|operand| operands.types[operand.ty].class());
            classes
                .enumerate()
                .filter_map(move |(index, class)| (class?.file == id).then_some(OperandOf { opcode, index }))
        });
        Some(Boxing { code: boxing.body().clone(), operands: uses.collect() })
    }

    /// `side` writes one side, and gives whether it is defined. `guard` traps where no claim is made.
    fn rewrite(
        &self,
        inputs: &[Width],
        guard: impl FnOnce(&mut Builder, &[Expr]),
        side: impl Fn(&mut Builder, &[Expr], Side) -> Expr,
    ) -> Rewrite {
        let simplified = |mut body: Body| {
            self.library.simplify(&mut body);
            body
        };
        let body = |which| Builder::body(inputs.iter().copied(), |b, inputs| side(b, inputs, which));
        Rewrite {
            library: self.library.clone(),
            byte_order: self.isa.target.byte_order,
            guard: simplified(Builder::body(inputs.iter().copied(), |b, inputs| b.attempt(|b| guard(b, inputs)))),
            source: simplified(body(Side::Source)),
            result: simplified(body(Side::Result)),
        }
    }

    /// The operands that name a cell.
    fn index(&self, cell: Cell) -> Vec<Expr> {
        Vec::from_iter(self.library.world.states[cell.state.0].length.map(|_| bits(cell.index as u64)))
    }

    fn read_state(&self, cell: Cell) -> Expr {
        Expr::effect(self.library.world.states[cell.state.0].width, Effect::Read(cell.state), self.index(cell))
    }

    fn write_state(&self, b: &mut Builder, cell: Cell, value: Expr) {
        b.perform(Effect::Write(cell.state), [self.index(cell), vec![value]].concat());
    }
}

#[derive(Clone, Copy)]
enum Side {
    Source,
    Result,
}

/// An operand's value.
fn number(value: i64) -> Expr {
    Expr::constant(Width::DOUBLE, value.cast_unsigned().into())
}

/// A word, a field or a mask.
fn bits(value: u64) -> Expr {
    Expr::constant(Width::DOUBLE, value.into())
}

fn sign(is_signed: bool) -> Sign {
    if is_signed { Sign::Signed } else { Sign::Unsigned }
}

/// Makes the values the body's outputs, in order.
pub(crate) fn give(b: &mut Builder, values: impl IntoIterator<Item = Expr>) {
    for (position, value) in values.into_iter().enumerate() {
        b.perform(Effect::Output(position), vec![value]);
    }
}
