//! IEEE 754 operations. The host's result stands if it is the guest's and raises no flag that is not raised already.
//!
//! The host rounds to nearest even, and its flags are not read. Any other case goes to the runtime's own arithmetic.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self, BlockArg, InstBuilder, MemFlags, types};
use isakit_ir::{Binary, Comparison, Float, Sign, Width};
use isakit_runtime::float::Rounding;

use super::Translator;
use super::value::{Value, float_type, integer_type};
use crate::context::Request;

/// The bit of the IEEE 754 flags.
const INEXACT: u32 = 0;

/// The host's result, and whether it stands.
struct Attempt {
    result: ir::Value,
    stands: ir::Value,
}

/// Which results show that nothing but inexact was raised.
#[derive(Clone, Copy)]
enum Usual {
    /// A tiny sum is exact, so it never underflows.
    Finite,
    /// The least normal numbers may come of an underflow.
    WellInRange,
}

fn mode_number(mode: Rounding) -> u128 {
    (0..8).find(|&bits| Rounding::from_bits(bits) == Some(mode)).map_or(0, u128::from)
}

/// The bits of the exponent.
fn exponent_bits(width: Width) -> u32 {
    if width == Width::WORD { 8 } else { 11 }
}

impl Translator<'_> {
    pub(super) fn float_operation(&mut self, op: Float, values: &[Value], to: Width) -> Value {
        let (operands, mode) = match values {
            [operands @ .., mode] if op.rounds() => (operands, Some(*mode)),
            _ => (values, None),
        };
        let is_number = op.compares() || matches!(op, Float::ToInt(_));
        let ty = if is_number { integer_type(to) } else { float_type(to) };
        let attempt = self.attempt(op, operands, mode, to);
        let is_cold = self.cursor.func.layout.is_cold(self.here());
        let (slow, next) = (self.block(is_cold || attempt.is_some()), self.block(is_cold));
        let result = self.cursor.func.dfg.append_block_param(next, ty);
        match attempt {
            Some(Attempt { result, stands }) => {
                self.cursor.ins().brif(stands, next, &[BlockArg::Value(result)], slow, &[])
            }
            None => self.cursor.ins().jump(slow, &[]),
        };

        self.cursor.goto_bottom(slow);
        let before = self.known.clone();
        let mut arguments: Vec<_> = operands.iter().copied().enumerate().collect();
        let mode = mode.map_or(Value::constant(Width::BYTE, 0), |mode| self.resolved(mode));
        arguments.push((3, self.require_below(mode, 1 + mode_number(Rounding::NearestAway))));
        if let Some(flags) = self.target.set.library.world.float_flags.filter(|_| self.current.logs) {
            // That puts them in the log.
            _ = self.read_state(flags, None).and_then(|old| self.write_state(flags, None, old));
        }
        let exact = self.request(Request::Float { op, from: operands[0].width, to }, &arguments, ty);
        self.jump(next, [exact]);
        self.cursor.goto_bottom(next);
        self.known = super::Known { has_changed: true, ..before };
        self.spoil(|reads| reads.state);
        if is_number { self.masked(to, result) } else { Value::computed(to, result) }
    }

    /// The mode that a number stands for.
    fn resolved(&mut self, mode: Value) -> Value {
        let is_default = self.compare(Comparison::Eq, mode, Value::constant(mode.width, Float::DEFAULT_MODE));
        let state = self.target.set.library.world.rounding_mode.filter(|_| is_default.as_constant() != Some(0));
        let default =
            state.map(|state| self.target.homes[state.0].first).map_or(Value::constant(mode.width, 0), |place| {
                // It is seldom needed, so it is not held for later.
                let held = self.known.held.iter().find(|held| held.place == place).map(|held| held.value);
                held.unwrap_or_else(|| {
                    Value::computed(
                        place.width,
                        self.cursor.ins().load(types::I8, super::registers::FLAGS, self.base, place.offset),
                    )
                })
            });
        self.select(is_default, [Value { width: mode.width, ..default }, mode])
    }

    /// Whether inexact is raised already, and `mode` is the one that is wanted.
    fn rounds_as(&mut self, mode: Value, wanted: Rounding) -> ir::Value {
        let is_shared = mode.as_constant() == Some(Float::DEFAULT_MODE) && wanted == Rounding::NearestEven;
        if let Some(known) = self.known.rounds_alike.filter(|_| is_shared) {
            return known;
        }
        let mode = self.resolved(mode);
        let mut holds = self.compare(Comparison::Eq, mode, Value::constant(mode.width, mode_number(wanted)));
        if let Some(Ok(flags)) = self.target.set.library.world.float_flags.map(|state| self.read_state(state, None)) {
            let is_inexact = self.slice(flags, INEXACT, Width::BIT);
            holds = self.binary(Binary::And, holds, is_inexact);
        }
        let holds = self.integer(holds);
        self.known.rounds_alike = if is_shared { Some(holds) } else { self.known.rounds_alike };
        holds
    }

    /// A result that the host has rounded.
    fn rounded(&mut self, result: ir::Value, width: Width, mode: Value, usual: Usual) -> Attempt {
        let rounds_alike = self.rounds_as(mode, Rounding::NearestEven);
        self.in_range(result, width, Some(rounds_alike), usual)
    }

    /// The result stands if it is usual, and `condition` holds.
    fn in_range(&mut self, result: ir::Value, width: Width, condition: Option<ir::Value>, usual: Usual) -> Attempt {
        let (least, end) = (if matches!(usual, Usual::Finite) { 0 } else { 2 }, (1 << exponent_bits(width)) - 1);
        let bits = self.cursor.ins().bitcast(integer_type(width), MemFlags::new(), result);
        let unsigned = self.cursor.ins().iadd(bits, bits);
        let exponent = self.cursor.ins().ushr_imm(unsigned, i64::from(width.bits() - exponent_bits(width)));
        let exponent = self.resize(exponent, types::I32);
        let above = self.cursor.ins().iadd_imm(exponent, -least);
        let [some, none] = [end - least, 0].map(|count| self.number(types::I32, count as u128));
        let count = condition.map_or(some, |condition| self.cursor.ins().select(condition, some, none));
        Attempt { result, stands: self.cursor.ins().icmp(IntCC::UnsignedLessThan, above, count) }
    }

    fn attempt(&mut self, op: Float, operands: &[Value], mode: Option<Value>, to: Width) -> Option<Attempt> {
        let (from, mode) = (operands[0].width, mode.unwrap_or(Value::constant(Width::BYTE, 0)));
        // Below this, a mode cannot be one that traps.
        let is_fixed = mode.as_constant().is_some_and(|mode| mode <= mode_number(Rounding::NearestAway));
        if let Float::FromInt(sign) = op {
            return Some(self.of_integer(operands[0], sign, mode, to));
        }
        let floats: Vec<_> = operands.iter().map(|&operand| self.float(operand)).collect();
        let ins = self.cursor.ins();
        let (result, usual) = match (op, &floats[..]) {
            (Float::Add, &[a, b]) => (ins.fadd(a, b), Usual::Finite),
            (Float::Sub, &[a, b]) => (ins.fsub(a, b), Usual::Finite),
            (Float::Mul, &[a, b]) => (ins.fmul(a, b), Usual::WellInRange),
            (Float::Div, &[a, b]) => (ins.fdiv(a, b), Usual::WellInRange),
            (Float::Sqrt, &[a]) => (ins.sqrt(a), Usual::Finite),
            (Float::Fma, &[a, b, c]) if self.target.has_fma => (ins.fma(a, b, c), Usual::WellInRange),
            (Float::Convert, &[a]) if to.bits() < from.bits() => (ins.fdemote(float_type(to), a), Usual::WellInRange),
            (Float::Convert, &[a]) if to.bits() > from.bits() && is_fixed => {
                let wide = ins.fpromote(float_type(to), a);
                return Some(self.in_range(wide, to, None, Usual::Finite));
            }
            (Float::Convert, &[a]) if to.bits() > from.bits() => (ins.fpromote(float_type(to), a), Usual::Finite),
            (Float::Eq | Float::Lt | Float::Le, &[a, b]) => {
                let code = match op {
                    Float::Eq => FloatCC::Equal,
                    Float::Lt => FloatCC::LessThan,
                    _ => FloatCC::LessThanOrEqual,
                };
                return Some(Attempt {
                    result: ins.fcmp(code, a, b),
                    stands: self.cursor.ins().fcmp(FloatCC::Ordered, a, b),
                });
            }
            (Float::Min | Float::Max, &[a, b]) => {
                let is_first = ins.fcmp(if op == Float::Min { FloatCC::LessThan } else { FloatCC::GreaterThan }, a, b);
                let result = self.cursor.ins().select(is_first, a, b);
                return Some(Attempt { result, stands: self.cursor.ins().fcmp(FloatCC::OrderedNotEqual, a, b) });
            }
            (Float::ToInt(sign), &[a]) => return Some(self.integer_of(a, sign, mode, to)),
            _ => return None,
        };
        Some(self.rounded(result, to, mode, usual))
    }

    fn of_integer(&mut self, operand: Value, sign: Sign, mode: Value, to: Width) -> Attempt {
        let (number, significand) = (self.integer(operand), to.bits() - exponent_bits(to));
        let result = self.cursor.ins().fcvt_from_sint(float_type(to), number);
        let raised = self.cursor.ins().iadd_imm(number, if sign == Sign::Signed { 1 << (significand - 1) } else { 0 });
        let is_small = self.cursor.ins().icmp_imm(IntCC::UnsignedLessThan, raised, 1 << significand);
        let resolved = self.resolved(mode);
        let last = Value::constant(mode.width, mode_number(Rounding::NearestAway));
        let exists = self.compare(Comparison::Le(Sign::Unsigned), resolved, last);
        let exists = self.integer(exists);
        let (is_exact, mut is_rounded) =
            (self.cursor.ins().band(is_small, exists), self.rounds_as(mode, Rounding::NearestEven));
        if sign == Sign::Unsigned {
            let is_positive = self.cursor.ins().icmp_imm(IntCC::SignedGreaterThanOrEqual, number, 0);
            is_rounded = self.cursor.ins().band(is_rounded, is_positive);
        }
        Attempt { result, stands: self.cursor.ins().bor(is_exact, is_rounded) }
    }

    /// The host cuts the fraction off, and gives the least or the greatest number for what is out of its range.
    fn integer_of(&mut self, float: ir::Value, sign: Sign, mode: Value, to: Width) -> Attempt {
        let whole = self.cursor.ins().fcvt_to_sint_sat(types::I64, float);
        let bits = (to.bits() - u32::from(sign == Sign::Signed)).min(62);
        let (below, count) = if sign == Sign::Signed { (1 << bits, 2 << bits) } else { (0, 1_u64 << bits) };
        let raised = self.cursor.ins().iadd_imm(whole, below);
        let fits = self.cursor.ins().icmp_imm(IntCC::UnsignedLessThan, raised, count as i64);
        let is_number = self.cursor.ins().fcmp(FloatCC::Ordered, float, float);
        let (fits, cuts) = (self.cursor.ins().band(fits, is_number), self.rounds_as(mode, Rounding::TowardZero));
        Attempt { result: self.resize(whole, integer_type(to)), stands: self.cursor.ins().band(fits, cuts) }
    }
}
