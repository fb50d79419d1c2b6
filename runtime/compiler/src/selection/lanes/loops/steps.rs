//! Which values of a loop change by a constant from one iteration to the next.

use rustc_hash::FxHashMap;

use crate::ir::{Arithmetic, Cast, Flags, Layout, Operand, Operation, Type, Value};
use crate::selection::early::{Facts, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Step {
    /// 0 for a value that does not change.
    pub by: i64,
    /// Whether it changes so when it is extended with its sign, too.
    is_signed: bool,
    is_unsigned: bool,
}

impl Step {
    pub const NONE: Self = Self { by: 0, is_signed: true, is_unsigned: true };

    fn wrapping(by: i64) -> Self {
        Self { by, is_signed: false, is_unsigned: false }
    }

    /// That of an operation with these flags on these operands.
    fn of(by: i64, flags: Flags<'_>, operands: [Self; 2]) -> Self {
        let has = |flag| flags.has(flag) || flags.has("disjoint");
        let is_signed = has("nsw") && operands.iter().all(|it| it.is_signed);
        Self { by, is_signed, is_unsigned: has("nuw") && operands.iter().all(|it| it.is_unsigned) }
    }
}

pub(super) struct Steps<'f, 'a> {
    facts: &'f Facts<'a>,
    layout: &'f Layout<'a>,
    block: usize,
    word: u32,
    pub known: FxHashMap<&'a str, Step>,
}

impl<'f, 'a> Steps<'f, 'a> {
    pub fn new(facts: &'f Facts<'a>, layout: &'f Layout<'a>, block: usize, word: u32) -> Self {
        Self { facts, layout, block, word, known: FxHashMap::default() }
    }

    /// Where a value is computed, if that is in the loop.
    pub fn inside(&self, value: Value<'_>) -> Option<Site> {
        self.facts.definition(value).filter(|site| site.block == self.block)
    }

    pub fn of(&self, value: Value<'a>) -> Option<Step> {
        match value {
            Value::Local(name) if self.inside(value).is_some() => self.known.get(name).copied(),
            _ => Some(Step::NONE),
        }
    }

    /// That of a phi, if `next` is the phi plus a constant, or the phi itself.
    pub fn of_phi(&self, phi: &'a str, next: Value<'a>) -> Option<Step> {
        let is_phi = |operand: &Operand<'a>| operand.value == Value::Local(phi);
        if next == Value::Local(phi) {
            return Some(Step::NONE);
        }
        let step = match *self.facts.operation(self.inside(next)?) {
            Operation::Arithmetic { op: Arithmetic::Add, flags, ref operands } if is_phi(&operands[0]) => {
                let Value::Int(by) = operands[1].value else { return None };
                let step = Step::of(by, flags, [Step::NONE; 2]);
                Step { is_unsigned: step.is_unsigned && by > 0, ..step }
            }
            Operation::Address { element, base, ref indices } if is_phi(&base) => {
                Step::wrapping(self.layout.offset(element, indices).filter(|it| it.terms.is_empty())?.constant)
            }
            _ => return None,
        };
        Some(step).filter(|step| step.by != 0)
    }

    /// `None` for an operation that is not so simple, and for one that must not run ahead of the loop.
    pub fn of_operation(&self, operation: &Operation<'a>) -> Option<Step> {
        let is_fixed = |operands: &[Operand<'a>]| operands.iter().all(|it| self.of(it.value) == Some(Step::NONE));
        match *operation {
            Operation::Arithmetic {
                op: Arithmetic::Sdiv | Arithmetic::Udiv | Arithmetic::Srem | Arithmetic::Urem,
                ..
            } => None,
            Operation::Arithmetic { op, ref operands, .. } if is_fixed(operands) && !op.takes_floats() => {
                Some(Step::NONE)
            }
            Operation::Compare { left, right, .. } if is_fixed(&[left, right]) => Some(Step::NONE),
            Operation::Select { condition, yes, no } if is_fixed(&[condition, yes, no]) => Some(Step::NONE),
            Operation::Cast { from, .. } if is_fixed(&[from]) => Some(Step::NONE),
            Operation::Arithmetic { op, flags, ref operands } => {
                let [left, right] = operands[..] else { return None };
                let steps = [self.of(left.value)?, self.of(right.value)?];
                let by = match (op, right.value) {
                    (Arithmetic::Add, _) => steps[0].by.checked_add(steps[1].by)?,
                    (Arithmetic::Or, _) if flags.has("disjoint") => steps[0].by.checked_add(steps[1].by)?,
                    (Arithmetic::Sub, _) => steps[0].by.checked_sub(steps[1].by)?,
                    (Arithmetic::Mul, Value::Int(factor @ 1..)) => steps[0].by.checked_mul(factor)?,
                    (Arithmetic::Shl, Value::Int(by @ 0..7)) => steps[0].by.checked_mul(1 << by)?,
                    _ => return None,
                };
                Some(Step::of(by, flags, steps))
            }
            Operation::Cast { op, flags, from, to } => {
                let step = self.of(from.value)?;
                let word = Type::Int(self.word);
                match op {
                    Cast::Trunc => Some(Step::of(step.by, flags, [step; 2])),
                    Cast::Sext if step.is_signed => Some(Step { is_unsigned: false, ..step }),
                    Cast::Zext if step.is_unsigned || (step.is_signed && flags.has("nneg")) => {
                        Some(Step { by: step.by, ..Step::NONE })
                    }
                    Cast::PtrToInt | Cast::IntToPtr if from.ty == word || to == word => Some(Step::wrapping(step.by)),
                    _ => None,
                }
            }
            Operation::Address { element, base, ref indices } if base.ty == Type::Pointer => {
                let mut by = self.of(base.value)?.by;
                for term in self.layout.offset(element, indices)?.terms {
                    // A narrow index is extended with its sign.
                    let is_whole = matches!(term.index.ty, Type::Int(bits) if bits >= self.word);
                    let step = self.of(term.index.value).filter(|step| is_whole || step.is_signed)?;
                    by = by.checked_add(step.by.checked_mul(term.scale.try_into().ok()?)?)?;
                }
                Some(if by == 0 { Step::NONE } else { Step::wrapping(by) })
            }
            _ => None,
        }
    }
}
