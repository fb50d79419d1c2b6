//! Registers by their numbers, and an instruction's semantics joined to them.

use isakit_ir::{Binary, Builder, Effect, Expr, Sign, Unary, Width};

use super::lookup::{Row, is_among, look_up};
use super::{Lowering, number};
use crate::code::Pure;
use crate::model::{Arg, Behaviour, FileId, Input, RegisterId, Storage};

/// The value of an `Arg` among those of the slots.
pub(super) fn argument(arg: Arg, slots: &[Expr]) -> Expr {
    match arg {
        Arg::Slot(index) => slots[index].clone(),
        Arg::Fixed(value) => number(value),
    }
}

/// A register's value as that of another file. Without code it is cut or extended, and code that traps gives zero.
fn converted(b: &mut Builder, code: Option<&Pure>, value: Expr, width: Width) -> Expr {
    let Some(code) = code else { return value.resize(Sign::Unsigned, width) };
    let result = b.variable(Expr::constant(width, 0));
    let succeeds = b.attempt(|b| {
        let value = b.inline(code.body(), [value]);
        b.assign(result, value);
    });
    b.bind(succeeds);
    result.get()
}

impl Lowering<'_> {
    /// Runs an instruction on the values of its operands.
    pub fn execute(&self, b: &mut Builder, behaviour: &Behaviour, operands: &[Expr]) {
        self.execute_as(b, behaviour, operands, operands);
    }

    /// The same, where the semantics see `numbers` as the values of the operands, wherever the registers lie.
    pub(super) fn execute_as(&self, b: &mut Builder, behaviour: &Behaviour, operands: &[Expr], numbers: &[Expr]) {
        let inputs = self.inputs(b, behaviour, operands, numbers);
        let widths = behaviour.outputs.iter().map(|location| self.isa.operands.files[location.file].width);
        let outputs: Vec<_> = widths.map(|width| b.variable(Expr::constant(width, 0))).collect();
        b.inline_with_outputs(&behaviour.semantics.body, inputs, &outputs);
        for (location, output) in behaviour.outputs.iter().zip(outputs) {
            self.write(b, location.file, argument(location.number, operands), output.get());
        }
    }

    /// The arguments of an instruction's semantics.
    pub(super) fn inputs(
        &self,
        b: &mut Builder,
        behaviour: &Behaviour,
        operands: &[Expr],
        numbers: &[Expr],
    ) -> Vec<Expr> {
        let inputs = behaviour.inputs.iter().map(|input| match *input {
            Input::Register(location) => self.read(b, location.file, argument(location.number, operands)),
            Input::Number(arg) => argument(arg, numbers),
        });
        inputs.collect()
    }

    pub(super) fn read(&self, b: &mut Builder, id: FileId, register: Expr) -> Expr {
        let file = &self.isa.operands.files[id];
        let zero = Expr::constant(file.width, 0);
        let value = match &file.storage {
            Storage::Own => {
                self.banks[id].map_or(zero, |it| Expr::effect(file.width, Effect::Read(it), vec![register]))
            }
            Storage::Inside { home, unboxing, .. } => {
                let held = self.read(b, *home, register);
                converted(b, unboxing.as_deref(), held, file.width)
            }
            Storage::Parts(home) => self.parts(id, *home, &register).fold(zero, |whole, part| {
                whole.binary(Binary::Or, self.read(b, *home, part.register).placed(number(part.low.into()), file.width))
            }),
        };
        b.bind(value)
    }

    /// The value is cut or extended with zeros to fit.
    pub(super) fn write(&self, b: &mut Builder, id: FileId, register: Expr, value: Expr) {
        let operands = &self.isa.operands;
        let file = &operands.files[id];
        let value = b.bind(value.resize(Sign::Unsigned, file.width));
        match &file.storage {
            Storage::Own => {
                let registers = file.registers.iter().map(|&id| &operands.registers[id]);
                let constants: Vec<_> = registers.filter(|own| own.is_constant).map(|own| own.number).collect();
                if let Some(bank) = self.banks[id] {
                    let can_change = is_among(&register, &constants).unary(Unary::Not);
                    b.when(can_change, |b| b.perform(Effect::Write(bank), vec![register, value]));
                }
            }
            Storage::Inside { home, boxing, .. } => {
                let boxed = converted(b, boxing.as_deref(), value, operands.files[*home].width);
                self.write(b, *home, register, boxed);
            }
            Storage::Parts(home) => {
                for part in self.parts(id, *home, &register) {
                    self.write(b, *home, part.register, value.clone().slice(part.low, operands.files[*home].width));
                }
            }
        }
    }

    pub(super) fn read_named(&self, b: &mut Builder, id: RegisterId) -> Option<Expr> {
        let register = &self.isa.operands.registers[id];
        Some(self.read(b, register.file?, number(register.number)))
    }

    fn parts(&self, id: FileId, home: FileId, register: &Expr) -> impl Iterator<Item = Part> {
        let operands = &self.isa.operands;
        let (file, bits) = (&operands.files[id], operands.files[home].width.bits());
        (0..file.width.bits() / bits).filter_map(move |index| {
            let row = |&whole: &RegisterId| {
                let whole = &operands.registers[whole];
                Row { key: whole.number, value: number(operands.registers[whole.parts[index as usize]].number) }
            };
            let rows: Vec<_> = file.registers.iter().map(row).collect();
            Some(Part { register: look_up(register, &rows)?, low: index * bits })
        })
    }
}

/// A register that holds the bits of a wider one from `low` up.
struct Part {
    register: Expr,
    low: u32,
}
