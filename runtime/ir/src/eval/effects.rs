//! Carries out effects, on `State` and on the machine.

use isakit_runtime::internal::rounding;
use isakit_runtime::{ByteOrder, Trap};

use super::{Cell, Halt, Interpreter, Machine, float};
use crate::{Cause, Effect, Expr, Float, Width};

/// A fused multiply-add has three, and its rounding mode.
const MOST_OPERANDS: usize = 4;

impl Interpreter<'_> {
    /// One that gives no value gives 0.
    pub(super) fn effect(
        &mut self,
        effect: Effect,
        operands: &[Expr],
        width: Width,
        machine: &mut dyn Machine,
    ) -> Result<u128, Halt> {
        let mut values = [0; MOST_OPERANDS];
        for (value, operand) in values.iter_mut().zip(operands) {
            *value = self.value(operand, machine)?;
        }
        let [first, second, ..] = values;
        match effect {
            Effect::Pc => return Ok(u128::from(machine.pc()) & width.mask()),
            Effect::Retired => return Ok(machine.retired().into()),
            Effect::Read(state) => return Ok(self.read_on(Cell { state, index: first as usize }, machine)),
            Effect::Load => return Ok(load(machine, first as u64, width)?),
            Effect::Float(op) => {
                return Ok(self.float(op, &values[..operands.len()], [operands[0].width, width], machine)?);
            }
            Effect::Trap(cause) => return Err(trap(cause).into()),
            Effect::Jump => machine.jump(first as u64),
            Effect::Store => store(machine, first as u64, second, operands[1].width)?,
            Effect::Write(state) if operands.len() == 1 => self.write(Cell { state, index: 0 }, first),
            Effect::Write(state) => self.write(Cell { state, index: first as usize }, second),
            Effect::Output(position) => machine.output(position, first),
            Effect::SyncCode => machine.sync_code(),
            Effect::Yield | Effect::Blame => {}
        }
        Ok(0)
    }

    fn read_on(&self, cell: Cell, machine: &dyn Machine) -> u128 {
        machine.state(cell).filter(|_| !self.written.contains_key(&cell)).unwrap_or_else(|| self.read(cell))
    }

    fn float(
        &mut self,
        op: Float,
        operands: &[u128],
        [from, to]: [Width; 2],
        machine: &dyn Machine,
    ) -> Result<u128, Trap> {
        let world = &self.library.world;
        let [flags_cell, mode_cell] =
            [world.float_flags, world.rounding_mode].map(|state| Some(Cell { state: state?, index: 0 }));
        let [mut flags, default] =
            [flags_cell, mode_cell].map(|cell| cell.map_or(0, |cell| self.read_on(cell, machine) as u8));
        let mode = operands.last().filter(|_| op.rounds()).map_or(0, |&mode| mode as u8);
        let value = float::Operation { op, operands, from, to, mode: rounding(mode, default)? }.apply(&mut flags);
        if let Some(cell) = flags_cell {
            self.write(cell, flags.into());
        }
        Ok(value.into())
    }
}

fn trap(cause: Cause) -> Trap {
    match cause {
        Cause::Illegal => Trap::Illegal,
        Cause::EnvCall => Trap::EnvCall,
        Cause::Breakpoint => Trap::Breakpoint,
        Cause::Misaligned => Trap::Misaligned,
    }
}

fn load(machine: &mut dyn Machine, address: u64, width: Width) -> Result<u128, Trap> {
    let mut all = [0; 16];
    let bytes = &mut all[..width.bits() as usize / 8];
    machine.load(address, bytes)?;
    if machine.byte_order() == ByteOrder::Big {
        bytes.reverse();
    }
    Ok(u128::from_le_bytes(all))
}

fn store(machine: &mut dyn Machine, address: u64, value: u128, width: Width) -> Result<(), Trap> {
    let bytes = &mut value.to_le_bytes()[..width.bits() as usize / 8];
    if machine.byte_order() == ByteOrder::Big {
        bytes.reverse();
    }
    machine.store(address, bytes)
}
