//! The guest's loads and stores. The host's page protection checks them where that is exact, and else they check themselves.

use std::mem::offset_of;

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, AliasRegion, InstBuilder, MemFlags, types};
use isakit_ir::{Binary, Expr, Kind, Sign, Unary, Width};
use isakit_mc::machine::space::MARGIN;
use isakit_runtime::ByteOrder;
use isakit_runtime::internal::{Guest, natural_alignment, page};

use super::effects::Address;
use super::value::{Origin, Value, integer_type};
use super::{Opaque, Translator};
use crate::context::{COPIES, Context, Request};

const GUEST: MemFlags = MemFlags::new().with_alias_region(Some(AliasRegion::Heap));

/// An address of the guest's, as a value and a constant that is small beside the margin.
#[derive(Clone, Copy)]
struct Sum {
    base: Value,
    offset: i32,
}

/// The sizes in bytes that the host moves for an access of some size, from the low address up.
fn pieces(width: Width) -> impl Iterator<Item = u32> {
    let bytes = width.bits() / 8;
    [8, 8, 4, 2, 1]
        .into_iter()
        .scan(bytes, |left, size| Some(left.checked_sub(size).map(|rest| (*left = rest, size).1)))
        .flatten()
}

impl Translator<'_> {
    fn sum(&mut self, address: &Expr) -> Result<Sum, Opaque> {
        let Kind::Binary(Binary::Add, sides) = &address.kind else {
            return Ok(Sum { base: self.expr(address)?, offset: 0 });
        };
        let (base, other) = (self.expr(&sides[0])?, self.expr(&sides[1])?);
        let offset = other.as_constant().map(|offset| address.width.signed(offset));
        Ok(match offset.filter(|offset| offset.unsigned_abs() < MARGIN as u128 / 2 && base.as_constant().is_none()) {
            Some(offset) => Sum { base, offset: offset as i32 },
            None => Sum { base: self.binary(Binary::Add, base, other), offset: 0 },
        })
    }

    /// One of the context's bounds. Each comes from another copy, or Cranelift would keep it in a register.
    fn bound(&mut self, field: usize) -> ir::Value {
        self.bounds_read += 1;
        self.field(field + self.bounds_read % COPIES * size_of::<u64>(), types::I64)
    }

    fn locate(&mut self, sum: Sum, width: Width, is_store: bool) -> Address {
        // The host could allow the first piece of a store, and refuse the next.
        let is_checked = self.current.asks
            || if is_store { self.plan.checks.stores || pieces(width).count() > 1 } else { self.plan.checks.loads };
        let Some(code) = (!is_checked).then(|| self.trap_code()).flatten() else {
            // The region may have run out of trap codes, which the instruction's summary does not know.
            if !self.known.unsettled.is_empty() {
                self.save();
            }
            return self.check(sum, width, is_store);
        };
        let (base, flags) = (self.integer(sum.base), GUEST.with_trap_code(Some(code)));
        let wide = self.resize(base, types::I64);
        // An address that wraps round, or that only its offset brings in range, is left to the interpreter.
        if self.plan.has_limit && !sum.base.is_below(MARGIN as u128 * 1024) && !self.known.bounded.contains(&base) {
            let limit = self.bound(offset_of!(Context, limit));
            let is_past = self.cursor.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, wide, limit);
            self.cursor.ins().trapnz(is_past, code);
            self.known.bounded.push(base);
        }
        let alignment = natural_alignment(width.bits() as usize / 8);
        if self.plan.rules.aligns_accesses && alignment > 1 {
            let address = self.cursor.ins().iadd_imm(wide, i64::from(sum.offset) & (alignment as i64 - 1));
            let is_misaligned = self.cursor.ins().band_imm(address, alignment as i64 - 1);
            self.cursor.ins().trapnz(is_misaligned, code);
        }
        if is_store && self.plan.checks.avoids_code && (sum.offset < 0 || !self.known.past_code.contains(&base)) {
            let (start, end) = (
                self.cursor.ins().iadd_imm(wide, i64::from(sum.offset.min(0))),
                self.bound(offset_of!(Context, code_end)),
            );
            let is_before = self.cursor.ins().icmp(IntCC::SignedLessThan, start, end);
            self.cursor.ins().trapnz(is_before, code);
            self.known.past_code.push(base);
        }
        Address {
            pointer: self.cursor.ins().iadd(self.base, wide),
            offset: self.target.layout.memory + sum.offset,
            flags,
        }
    }

    fn check(&mut self, Sum { base, offset }: Sum, width: Width, is_store: bool) -> Address {
        let offset = Value::constant(base.width, i128::from(offset) as u128 & base.width.mask());
        let address = self.binary(Binary::Add, base, offset);
        let narrow = self.integer(address);
        let wide = self.resize(narrow, types::I64);
        if self.plan.has_limit {
            let limit = self.bound(offset_of!(Context, limit));
            let is_below = self.cursor.ins().icmp(IntCC::UnsignedLessThan, wide, limit);
            self.stop_unless(is_below);
        }
        let permissions = self.field(offset_of!(Context, memory) + offset_of!(Guest, permissions), types::I64);
        let page = self.cursor.ins().ushr_imm(wide, i64::from(page::SIZE.ilog2()));
        let place = self.cursor.ins().iadd(permissions, page);
        let byte = self.cursor.ins().uload8(types::I32, MemFlags::trusted(), place, 0);
        let is_quick =
            self.cursor.ins().band_imm(byte, i64::from(if is_store { page::QUICK_WRITE } else { page::QUICK_READ }));
        let (slow, next) = (self.block(true), self.block(self.cursor.func.layout.is_cold(self.here())));
        // A quick bit says nothing of the next page, which an aligned access does not reach.
        if width.bits() > 8 {
            let aligned = self.block(self.cursor.func.layout.is_cold(self.here()));
            let is_misaligned = self.cursor.ins().band_imm(wide, i64::from((width.bits() / 8).next_power_of_two() - 1));
            self.cursor.ins().brif(is_misaligned, slow, &[], aligned, &[]);
            self.cursor.goto_bottom(aligned);
        }
        self.cursor.ins().brif(is_quick, next, &[], slow, &[]);
        self.cursor.goto_bottom(slow);
        let request = Request::Access { is_store, size: width.bits() as usize / 8 };
        let (is_allowed, stop) = (self.request(request, &[(0, address)], types::I8), self.stop_block());
        self.cursor.ins().brif(is_allowed, next, &[], stop, &[]);
        self.cursor.goto_bottom(next);
        Address {
            pointer: self.cursor.ins().iadd(self.base, wide),
            offset: self.target.layout.memory,
            flags: GUEST.with_notrap(),
        }
    }

    fn in_memory_order(&mut self, value: Value) -> Value {
        if self.target.byte_order == ByteOrder::Big { self.unary(Unary::SwapBytes, value) } else { value }
    }

    pub(super) fn load_memory(&mut self, address: &Expr, width: Width) -> Result<Value, Opaque> {
        let sum = self.sum(address)?;
        let Address { pointer, offset, flags } = self.locate(sum, width, false);
        self.note_read(|reads| reads.memory = true);
        let (mut whole, mut low) = (Value::constant(width, 0), 0);
        for size in pieces(width) {
            let own = Width::new(8 * size).ok_or(Opaque)?;
            let ty = if self.current.loads_float && width == Width::DOUBLE { types::F64 } else { integer_type(own) };
            let loaded: ir::Value = self.cursor.ins().load(ty, flags, pointer, offset + low as i32);
            whole = if own == width {
                self.origins.insert(loaded, Origin::Memory);
                Value::computed(width, loaded)
            } else {
                let part = self.extend(Sign::Unsigned, Value::computed(own, loaded), width);
                let part = self.binary(Binary::ShiftLeft, part, Value::constant(Width::WORD, (8 * low).into()));
                self.binary(Binary::Or, whole, part)
            };
            low += size;
        }
        Ok(self.in_memory_order(whole))
    }

    pub(super) fn store_memory(&mut self, address: &Expr, value: &Expr) -> Result<(), Opaque> {
        let (sum, value) = (self.sum(address)?, self.expr(value)?);
        let (address, value) = (self.locate(sum, value.width, true), self.in_memory_order(value));
        let (mut parts, mut low) = (Vec::new(), 0);
        for size in pieces(value.width) {
            let part = self.slice(value, low, Width::new(8 * size).ok_or(Opaque)?);
            parts.push(self.raw(part));
            low += 8 * size;
        }
        self.overwrite(address, &parts);
        self.spoil(|reads| reads.memory);
        Ok(())
    }
}
