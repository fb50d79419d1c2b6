//! The IR's values. Each lies in the least integer type that holds it, with zeros above its width, or else in a float.

use cranelift_codegen::ir::{self, InstBuilder, MemFlags, Type, types};
use isakit_ir::{Sign, Width};

use super::Translator;
use crate::layout::Place;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Value {
    pub width: Width,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Constant(u128),
    /// Only its low `bits` can be set.
    Computed {
        value: ir::Value,
        bits: u32,
    },
}

/// Where a value comes from, as far as that saves work.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    Register(Place),
    Memory,
    /// A narrower value, with these bits above it. So a single that is put in a double's register stays a float.
    Widened {
        low: Value,
        high: u128,
    },
    /// A narrower value, with its sign above it.
    SignExtended(Value),
}

pub(super) fn integer_type(width: Width) -> Type {
    Type::int(width.bits().next_power_of_two().max(8) as u16).expect("a width is at most 128")
}

pub(super) fn float_type(width: Width) -> Type {
    if width == Width::WORD { types::F32 } else { types::F64 }
}

impl Value {
    pub fn constant(width: Width, value: u128) -> Self {
        Self { width, form: Form::Constant(value) }
    }

    pub fn computed(width: Width, value: ir::Value) -> Self {
        Self { width, form: Form::Computed { value, bits: width.bits() } }
    }

    pub fn as_constant(self) -> Option<u128> {
        if let Form::Constant(value) = self.form { Some(value) } else { None }
    }

    pub fn bits(self) -> u32 {
        match self.form {
            Form::Constant(value) => u128::BITS - value.leading_zeros(),
            Form::Computed { bits, .. } => bits,
        }
    }

    /// The same, of which only the low `most` bits can be set.
    pub fn within(self, most: u32) -> Self {
        match self.form {
            Form::Computed { value, bits } => Self { form: Form::Computed { value, bits: bits.min(most) }, ..self },
            Form::Constant(_) => self,
        }
    }

    /// Whether all its values are below a number.
    pub fn is_below(self, bound: u128) -> bool {
        self.as_constant().unwrap_or(u128::MAX.unbounded_shr(u128::BITS - self.bits())) < bound
    }
}

impl Translator<'_> {
    pub(super) fn type_of(&self, value: ir::Value) -> Type {
        self.cursor.func.dfg.value_type(value)
    }

    pub(super) fn origin(&self, value: Value) -> Option<Origin> {
        let Form::Computed { value, .. } = value.form else { return None };
        self.origins.get(&value).copied()
    }

    pub(super) fn number(&mut self, ty: Type, number: u128) -> ir::Value {
        if ty == types::I128 {
            let [low, high] = [number, number >> 64].map(|half| self.number(types::I64, half));
            return if number >> 64 == 0 {
                self.cursor.ins().uextend(ty, low)
            } else {
                self.cursor.ins().iconcat(low, high)
            };
        }
        self.cursor.ins().iconst(ty, (number as u64 & (u64::MAX >> (64 - ty.bits()))) as i64)
    }

    /// In whichever type it has.
    pub(super) fn raw(&mut self, value: Value) -> ir::Value {
        match value.form {
            Form::Constant(number) => self.number(integer_type(value.width), number),
            Form::Computed { value, .. } => value,
        }
    }

    /// In a type of its own size.
    pub(super) fn typed(&mut self, value: Value, ty: Type) -> ir::Value {
        let raw = self.raw(value);
        if self.type_of(raw) == ty { raw } else { self.cursor.ins().bitcast(ty, MemFlags::new(), raw) }
    }

    pub(super) fn integer(&mut self, value: Value) -> ir::Value {
        self.typed(value, integer_type(value.width))
    }

    pub(super) fn float(&mut self, value: Value) -> ir::Value {
        if let (Some(Origin::Register(place)), Width::DOUBLE) = (self.origin(value), value.width) {
            self.current.summary.floats.push(place);
        }
        self.typed(value, float_type(value.width))
    }

    /// An integer, cut or extended with zeros.
    pub(super) fn resize(&mut self, value: ir::Value, ty: Type) -> ir::Value {
        match self.type_of(value).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Less => self.cursor.ins().uextend(ty, value),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.cursor.ins().ireduce(ty, value),
        }
    }

    /// An integer of the width's type, of which any bits may be set.
    pub(super) fn masked(&mut self, width: Width, value: ir::Value) -> Value {
        let ty = integer_type(width);
        if ty.bits() == width.bits() {
            return Value::computed(width, value);
        }
        let mask = self.number(ty, width.mask());
        Value::computed(width, self.cursor.ins().band(value, mask))
    }

    /// As an integer of its type, which reads as the same number under `sign`.
    pub(super) fn extended(&mut self, value: Value, sign: Sign) -> ir::Value {
        let (integer, spare) = (self.integer(value), integer_type(value.width).bits() - value.width.bits());
        if sign == Sign::Unsigned || spare == 0 || value.bits() < value.width.bits() {
            return integer;
        }
        let raised = self.cursor.ins().ishl_imm(integer, i64::from(spare));
        self.cursor.ins().sshr_imm(raised, i64::from(spare))
    }

    /// The type in which two values of one width meet: a float's, if either is one.
    pub(super) fn common_type(&self, values: [Value; 2]) -> Type {
        let own = |value: &Value| {
            if let Form::Computed { value, .. } = value.form { Some(self.type_of(value)) } else { None }
        };
        values.iter().filter_map(own).find(|ty| ty.is_float()).unwrap_or(integer_type(values[0].width))
    }

    pub(super) fn select(&mut self, condition: Value, arms: [Value; 2]) -> Value {
        let width = arms[0].width;
        match (condition.as_constant(), arms.map(Value::as_constant)) {
            (Some(holds), _) => arms[usize::from(holds == 0)],
            _ if arms[0] == arms[1] => arms[0],
            (_, [Some(1), Some(0)]) if width == Width::BIT => condition,
            _ => {
                let ty = self.common_type(arms);
                let ([then, otherwise], condition) = (arms.map(|arm| self.typed(arm, ty)), self.integer(condition));
                Value::computed(width, self.cursor.ins().select(condition, then, otherwise))
                    .within(arms[0].bits().max(arms[1].bits()))
            }
        }
    }
}
