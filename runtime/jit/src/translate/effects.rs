//! The IR's effects, on `State` and on control.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, MemFlags, types};
use isakit_ir::{Cell, Effect, Expr, StateId, Width};

use super::registers::FLAGS;
use super::value::{Value, integer_type};
use super::{Opaque, Translator};
use crate::context::{Context, MOST_UNDONE, Undo};

/// Where some bytes of the host's lie.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub pointer: ir::Value,
    pub offset: i32,
    pub flags: MemFlags,
}

impl Translator<'_> {
    pub(super) fn effect(&mut self, effect: Effect, operands: &[Expr], width: Width) -> Result<Value, Opaque> {
        let nothing = Value::constant(width, 0);
        match (effect, operands) {
            (Effect::Load, [address]) => return self.load_memory(address, width),
            (Effect::Store, [address, value]) => return self.store_memory(address, value).map(|()| nothing),
            _ => {}
        }
        let values: Vec<_> = operands.iter().map(|operand| self.expr(operand)).collect::<Result<_, _>>()?;
        match (effect, &values[..]) {
            (Effect::Pc, _) => return Ok(Value::constant(width, u128::from(self.current.pc) & width.mask())),
            (Effect::Retired, _) => return Ok(self.retired()),
            (Effect::Read(state), index) => {
                let is_cached = self.target.homes[state.0].is_cached;
                self.note_read(|reads| reads.state |= !is_cached);
                return self.read_state(state, index.first().copied());
            }
            (Effect::Float(op), _) => return Ok(self.float_operation(op, &values, width)),
            (Effect::Write(state), [index @ .., value]) => self.write_state(state, index.first().copied(), *value)?,
            (Effect::Jump, &[target]) => {
                self.require_aligned(target);
                (self.known.jumps, self.known.target) = (Value::constant(Width::BIT, 1), Some(target))
            }
            (Effect::Trap(_) | Effect::SyncCode | Effect::Yield, _) => self.stop(),
            (Effect::Blame, _) => {}
            _ => return Err(Opaque),
        }
        Ok(nothing)
    }

    fn require_aligned(&mut self, target: Value) {
        let mask = self.plan.rules.misaligned_jump;
        match target.as_constant() {
            Some(address) if address as u8 & mask != 0 => self.stop(),
            None if mask != 0 => {
                let address = self.integer(target);
                let low = self.cursor.ins().band_imm(address, i64::from(mask));
                let is_aligned = self.cursor.ins().icmp_imm(IntCC::Equal, low, 0);
                self.stop_unless(is_aligned);
            }
            _ => {}
        }
    }

    fn retired(&mut self) -> Value {
        self.current.is_ordered = true;
        let (end, fuel) =
            (self.field(offset_of!(Context, retired_at_end), types::I64), self.cursor.ins().get_pinned_reg(types::I64));
        let (settled, owed) = (self.cursor.ins().isub(end, fuel), self.known.owed);
        Value::computed(Width::DOUBLE, self.cursor.ins().iadd_imm(settled, i64::from(owed)))
    }

    /// The index of an element, kept in range whatever the IR promises.
    fn element(&mut self, state: StateId, index: Option<Value>) -> Value {
        let length = self.target.set.library.world.states[state.0].length.unwrap_or(1);
        index.map_or(Value::constant(Width::BIT, 0), |index| self.require_below(index, length as u128))
    }

    fn state_address(&mut self, state: StateId, index: Value) -> Address {
        let home = self.target.homes[state.0];
        if let Some(index) = index.as_constant() {
            return Address { pointer: self.base, offset: home.element(index).offset, flags: FLAGS };
        }
        let index = self.integer(index);
        let index = self.resize(index, types::I64);
        let scaled = self.cursor.ins().ishl_imm(index, i64::from(home.stride().ilog2()));
        Address { pointer: self.cursor.ins().iadd(self.base, scaled), offset: home.first.offset, flags: FLAGS }
    }

    pub(super) fn read_state(&mut self, state: StateId, index: Option<Value>) -> Result<Value, Opaque> {
        let (home, index) = (self.target.homes[state.0], self.element(state, index));
        if home.is_cached {
            let index = index.as_constant().ok_or(Opaque)?;
            let is_zero = self.target.set.constants.contains(&Cell { state, index: index as usize });
            return Ok(if is_zero { Value::constant(home.first.width, 0) } else { self.read(home.element(index)) });
        }
        let Address { pointer, offset, flags } = self.state_address(state, index);
        Ok(Value::computed(
            home.first.width,
            self.cursor.ins().load(integer_type(home.first.width), flags, pointer, offset),
        ))
    }

    pub(super) fn write_state(&mut self, state: StateId, index: Option<Value>, value: Value) -> Result<(), Opaque> {
        let (home, index, world) =
            (self.target.homes[state.0], self.element(state, index), &self.target.set.library.world);
        if [world.float_flags, world.rounding_mode].contains(&Some(state)) {
            self.known.rounds_alike = None;
        }
        self.require_known_end(state, value);
        if home.is_cached {
            self.write(home.element(index.as_constant().ok_or(Opaque)?), value);
        } else {
            let (address, value) = (self.state_address(state, index), self.raw(value));
            self.overwrite(address, &[value]);
            self.spoil(|_| true);
        }
        Ok(())
    }

    /// Stores some values one after the other. Only the first store may fault.
    pub(super) fn overwrite(&mut self, mut address: Address, values: &[ir::Value]) {
        for &value in values {
            let (Address { pointer, offset, flags }, ty) = (address, self.type_of(value));
            let old = self.current.logs.then(|| {
                let count = self.field(offset_of!(Context, undone), types::I64);
                let has_room = self.cursor.ins().icmp_imm(IntCC::UnsignedLessThan, count, MOST_UNDONE as i64);
                self.stop_unless(has_room);
                (count, self.cursor.ins().load(ty, flags, pointer, offset))
            });
            self.cursor.ins().store(flags, value, pointer, offset);
            if let Some((count, old)) = old {
                let scaled = self.cursor.ins().imul_imm(count, size_of::<Undo>() as i64);
                let entry = self.cursor.ins().iadd(self.base, scaled);
                let place = self.cursor.ins().iadd_imm(pointer, i64::from(offset));
                let size = self.number(types::I64, ty.bytes().into());
                for (field, value) in
                    [(offset_of!(Undo, place), place), (offset_of!(Undo, size), size), (offset_of!(Undo, old), old)]
                {
                    self.cursor.ins().store(
                        FLAGS,
                        value,
                        entry,
                        self.target.layout.context(offset_of!(Context, undo) + field),
                    );
                }
                let count = self.cursor.ins().iadd_imm(count, 1);
                self.set_field(offset_of!(Context, undone), count);
            }
            address.offset += ty.bytes() as i32;
        }
        self.known.has_changed = true;
    }
}
