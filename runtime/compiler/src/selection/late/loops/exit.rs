//! A loop's test, as a counter that moves by a constant and a bound that stays.

use super::Converter;
use super::linear::{self, Linear, Registers};
use super::shape::Shape;
use crate::ir::Predicate;
use crate::selection::gpr::Gpr;
use crate::selection::late::body::Body;
use crate::selection::late::known::wrapped;
use crate::selection::late::statement::Freedom;

/// Accesses that are at most 2 to this many bytes apart cannot pass over what a program may not touch.
const WIDEST_SWEEP: u32 = 8;

/// What a register holds at the loop's head, and a constant.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub register: Gpr,
    pub offset: i64,
}

/// After trip `n`, the loop goes on if `first + n * step` compares so with `bound`.
pub(super) struct Exit {
    pub predicate: Predicate,
    pub first: Side,
    pub step: i64,
    pub bound: Side,
    /// If the counter went all the way round, the loop would load or store all over the address space. No C program may.
    pub cannot_wrap: bool,
}

impl Exit {
    pub fn of<'a>(converter: &Converter<'_, 'a>, body: &Body<'a>, shape: &Shape) -> Option<Self> {
        let target = converter.tools.target;
        let head = Registers::unknown(shape.head, target.word);
        let (mut registers, mut addresses) = (head.clone(), Vec::new());
        for &position in &shape.positions {
            let statement = body.at(position);
            // An inner loop's statements run many times.
            let meaning = linear::meaning(target, statement).filter(|_| !converter.is_converted(statement.line));
            let is_ordinary = statement.is_custom || statement.freedom == Freedom::Any;
            let address = meaning.filter(|_| is_ordinary).and_then(|it| it.address.as_ref());
            addresses.extend(address.and_then(|tree| registers.value(tree, statement)));
            registers.run(position, statement, meaning);
        }
        let branch = body.at(shape.branch);
        let test =
            registers.condition(branch, linear::meaning(target, branch)).filter(|_| branch.writes().is_empty())?;
        let step_of = |value: &Linear| {
            value.terms.iter().try_fold(0_i64, |sum, &(symbol, factor)| {
                let own = registers.0[symbol.register].minus(&head.0[symbol.register]).as_constant();
                let own = own.filter(|_| symbol.after == 0)?;
                Some(wrapped(sum.wrapping_add(own.wrapping_mul(factor)), target.word))
            })
        };
        let test = if step_of(&test.sides[0])? == 0 { test.swapped() } else { test };
        let [counter, bound] = &test.sides;
        let step = step_of(counter).filter(|&step| step != 0 && step_of(bound) == Some(0))?;
        let sweeps = |stride: i64| (step.trailing_zeros()..=WIDEST_SWEEP).contains(&stride.trailing_zeros());
        Some(Self {
            predicate: test.predicate,
            first: Side::of(&counter.shifted(step.wrapping_neg()))?,
            step,
            bound: Side::of(bound)?,
            cannot_wrap: addresses.iter().filter_map(step_of).any(sweeps),
        })
    }
}

impl Side {
    fn of(value: &Linear) -> Option<Self> {
        let register = match value.terms[..] {
            [] => Gpr::ZERO,
            [(symbol, 1)] => Gpr::new(symbol.register as i64),
            _ => return None,
        };
        Some(Self { register, offset: value.offset })
    }

    pub fn value(self, registers: &Registers) -> Linear {
        registers.0[self.register.index()].shifted(self.offset)
    }
}
