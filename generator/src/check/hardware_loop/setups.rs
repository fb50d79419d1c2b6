//! Finds what the operands of a loop's instructions mean. Each meaning is guessed from two samples, and then proved.

use isakit_dsl::{Record, Report};
use isakit_ir::hardware_loop::{Address, Count, Setup};
use isakit_ir::term::{Limits, Op, Place, TermId, Terms, Unknown};
use isakit_ir::{Binary, Comparison, Sign, StateId};
use isakit_prover::{Answer, Effort, Query};
use isakit_runtime::MAX_OPERANDS;

use super::Storage;
use crate::check::context::Context;
use crate::check::fields::Fields;
use crate::check::instructions::Instructions;
use crate::model::{Arg, Behaviour, Input, Instruction, InstructionId, Location, OperandType, Operands};

const LIMITS: Limits = Limits { rounds: 8, steps: 20_000 };

pub(super) struct Reader<'c, 'a> {
    pub cx: &'c Context<'a>,
    pub record: Record<'a>,
    pub operands: &'c Operands,
    pub storage: Storage,
    pub alignment: u64,
}

/// An instruction's semantics as terms, in which input `n` is operand `n`, or what its register holds.
struct Run<'r> {
    reader: &'r Reader<'r, 'r>,
    instruction: &'r Instruction,
    terms: Terms,
}

impl<'a> Reader<'_, 'a> {
    pub fn all(&self, instructions: &Instructions<'a>, report: &mut Report) -> Option<Vec<Setup>> {
        let (cx, mut setups, mut is_whole) = (self.cx, Vec::new(), true);
        let error = |message: String| cx.places.field_error(self.record, "Setups", message);
        for record in self.record.records("Setups").into_iter().filter(|&it| cx.failed_predicate(it).is_none()) {
            match instructions.ids.get(&record).map(|&id| self.each_level(id, &instructions.all[id])) {
                Some(Ok(own)) => setups.extend(own),
                Some(Err(why)) => {
                    is_whole = false;
                    report.push(error(format!("`{}` cannot set up this loop: {why}", record.name())));
                }
                None => is_whole = false,
            }
        }
        is_whole.then_some(())?;
        let Storage { start, end, count, levels } = self.storage;
        for level in 0..levels {
            let own = || setups.iter().filter(|it| it.level == level);
            let has = [
                own().any(|it| it.start.is_some()),
                own().any(|it| it.end.is_some()),
                own().any(|it| it.count.is_some()),
            ];
            if let Some((_, state)) = has.into_iter().zip([start, end, count]).find(|(has, _)| !has) {
                let index = if levels > 1 { format!("[{level}]") } else { String::new() };
                report.push(error(format!("none of this loop's instructions sets `{}{index}`", self.name(state))));
                return None;
            }
        }
        Some(setups)
    }

    fn name(&self, state: StateId) -> &str {
        &self.cx.functions.world.states[state.0].name
    }

    fn types(&self, instruction: &Instruction) -> impl Iterator<Item = &OperandType> {
        instruction.operands.iter().map(|operand| &self.operands.types[operand.ty])
    }

    /// The error reads on from the instruction's name.
    fn each_level(&self, id: InstructionId, instruction: &Instruction) -> Result<Vec<Setup>, String> {
        let behaviour = instruction.behaviour.as_ref().ok_or("it has no `Semantics`")?;
        let with = |selector| self.setup(id, instruction, behaviour, selector);
        let without = with(None).map(|setup| vec![setup]);
        let can_select = |(_, ty): &(usize, &OperandType)| {
            ty.immediate().is_some() && ty.max.abs_diff(ty.min) / (ty.step.max(1) as u64) < self.storage.levels as u64
        };
        let selectors = self.types(instruction).enumerate().filter(can_select);
        selectors.fold(without, |known, (operand, ty)| {
            let values = (ty.min..=ty.max).step_by(ty.step.max(1) as usize);
            known.or_else(|_| values.map(|value| with(Some((operand, value)))).collect())
        })
    }

    fn setup(
        &self,
        id: InstructionId,
        instruction: &Instruction,
        behaviour: &Behaviour,
        selector: Option<(usize, i64)>,
    ) -> Result<Setup, String> {
        let Storage { start, end, count, .. } = self.storage;
        let (body, mut terms) = (&behaviour.semantics.body, Terms::default());
        let is_immediate = |operand| self.types(instruction).nth(operand).is_some_and(|ty| ty.immediate().is_some());
        let argument = |(index, input): (usize, &Input)| {
            let width = body.locals[index].width;
            match (*input, selector) {
                (Input::Number(Arg::Slot(own)), Some((operand, value))) if own == operand => {
                    terms.constant(width, value as u128)
                }
                (Input::Number(Arg::Slot(operand)), _) if is_immediate(operand) => terms.input(operand, width),
                (Input::Register(Location { number: Arg::Slot(operand), .. }), _) if width == self.cx.target.word => {
                    terms.input(operand, width)
                }
                _ => terms.input(MAX_OPERANDS + index, width),
            }
        };
        let arguments: Vec<_> = behaviour.inputs.iter().enumerate().map(argument).collect();
        let outcome = terms.execute(&self.cx.functions, self.cx.target.byte_order, body, &arguments, LIMITS);
        let outcome = outcome.ok_or("its semantics are too long to follow")?;
        let is_own = |place: &Place| [start, end, count].map(Place::State).contains(place);
        let effects = &behaviour.semantics.effects;
        if !outcome.writes.keys().all(is_own) || !behaviour.outputs.is_empty() || effects.loads || effects.jumps {
            return Err("it does more than assign the loop's `State`".to_owned());
        }
        let (mut level, mut values) = (None, [None; 3]);
        for (value, state) in values.iter_mut().zip([start, end, count]) {
            for write in outcome.writes.get(&Place::State(state)).into_iter().flatten() {
                match (terms.as_constant(write.condition), terms.as_constant(write.index)) {
                    (Some(0), _) => {}
                    (Some(_), Some(index)) if *level.get_or_insert(index) == index => *value = Some(write.value),
                    (Some(_), _) => return Err("it must set one level, which is fixed or is an operand".to_owned()),
                    (None, _) => return Err(format!("it assigns `{}` only on a condition", self.name(state))),
                }
            }
        }
        if terms.as_constant(outcome.succeeds) != Some(1) {
            return Err("it can trap".to_owned());
        }
        let level = level.ok_or("it assigns none of the loop's `State`")? as usize;
        let mut run = Run { reader: self, instruction, terms };
        let mut address = |value: Option<TermId>, state| {
            let why = || {
                let name = self.name(state);
                format!("`{name}` must get the next address, `pc` plus a multiple of an immediate, or a register")
            };
            value.map(|value| run.address(value).ok_or_else(why)).transpose()
        };
        let (start, end) = (address(values[0], start)?, address(values[1], end)?);
        let why = || format!("`{}` must get an operand, with at most a constant added", self.name(count));
        let count = values[2].map(|value| run.count(value).ok_or_else(why)).transpose()?;
        let operand_of = |address| match address {
            Address::Next => None,
            Address::Relative { operand, .. } | Address::Register(operand) => Some(operand),
        };
        let used =
            [start.and_then(operand_of), end.and_then(operand_of), count.map(|it| it.operand), selector.map(|it| it.0)];
        for (index, operand) in instruction.operands.iter().enumerate() {
            if used.iter().filter(|&&it| it == Some(index)).count() != 1 {
                return Err(format!(
                    "`${}` must give just one of the level, the start, the end and the count",
                    operand.name
                ));
            }
        }
        Ok(Setup { opcode: id.index(), level, selector, start, end, count })
    }
}

impl Run<'_> {
    /// The one operand that a value depends on, if there is one.
    fn operand(&self, value: TermId) -> Option<(usize, &OperandType)> {
        let input = |id| if let Op::Unknown(Unknown::Input(index)) = self.terms[id].op { Some(index) } else { None };
        let index = self.terms.reach(&[value]).into_iter().find_map(input)?;
        Some((index, self.reader.types(self.instruction).nth(index)?))
    }

    /// The value with its sign, if `pc` is zero and the operand is `operand`.
    fn sample(&self, value: TermId, operand: i64) -> i64 {
        let of = self.terms.evaluate(|unknown, _| if let Unknown::Input(_) = unknown { operand as u128 } else { 0 });
        self.terms[value].width.signed(of(value)) as i64
    }

    fn number(&mut self, value: i64) -> TermId {
        self.terms.constant(self.reader.cx.target.word, value as u128)
    }

    fn address(&mut self, value: TermId) -> Option<Address> {
        let word = self.reader.cx.target.word;
        let pc = self.terms.make(Op::Unknown(Unknown::Pc), word, &[]);
        let (address, operand, scale, offset) = match self.operand(value) {
            None => (Address::Next, None, 0, self.instruction.size.into()),
            Some((operand, ty)) if ty.class().is_some() => {
                let register = self.terms.input(operand, word);
                return self.is_proved(value, register, None, &[register]).then_some(Address::Register(operand));
            }
            Some((operand, ty)) => {
                // Samples that are this far apart are aligned alike.
                let step = ty.step.max(1).checked_mul(self.reader.alignment as i64)?;
                let offset = self.sample(value, 0);
                let scale = Some(self.sample(value, step).wrapping_sub(offset) / step).filter(|&scale| scale > 0)?;
                (Address::Relative { operand, scale, offset }, Some(operand), scale, offset)
            }
        };
        let input = operand.map(|operand| self.terms.input(operand, word)).unwrap_or_else(|| self.number(0));
        let (scale, offset) = (self.number(scale), self.number(offset));
        let scaled = self.terms.binary(Binary::Mul, input, scale);
        let distance = self.terms.binary(Binary::Add, scaled, offset);
        let expected = self.terms.binary(Binary::Add, pc, distance);
        self.is_proved(value, expected, operand, &[pc, expected]).then_some(address)
    }

    fn count(&mut self, value: TermId) -> Option<Count> {
        let (operand, is_register) = self.operand(value).map(|(operand, ty)| (operand, ty.class().is_some()))?;
        let offset = self.sample(value, 0);
        let (input, added) = (self.terms.input(operand, self.reader.cx.target.word), self.number(offset));
        let sum = self.terms.binary(Binary::Add, input, added);
        let expected = self.terms.resize(sum, self.terms[value].width);
        let immediate = (!is_register).then_some(operand);
        self.is_proved(value, expected, immediate, &[]).then_some(Count { operand, is_register, offset })
    }

    /// Whether two values are equal, wherever an immediate is in its range and some addresses are aligned.
    fn is_proved(&mut self, value: TermId, expected: TermId, immediate: Option<usize>, aligned: &[TermId]) -> bool {
        let mut is_wrong = self.terms.compare(Comparison::Ne, value, expected);
        let mut premises = Vec::new();
        let (mask, zero) = (self.number(self.reader.alignment as i64 - 1), self.number(0));
        for &address in aligned {
            let low = self.terms.binary(Binary::And, address, mask);
            premises.push(self.terms.compare(Comparison::Eq, low, zero));
        }
        if let Some((operand, ty)) = immediate.and_then(|it| Some((it, self.reader.types(self.instruction).nth(it)?))) {
            let (input, least) = (self.terms.input(operand, self.reader.cx.target.word), self.number(ty.min));
            let (above, span) =
                (self.terms.binary(Binary::Sub, input, least), self.number(ty.max.wrapping_sub(ty.min)));
            premises.push(self.terms.compare(Comparison::Le(Sign::Unsigned), above, span));
        }
        premises.into_iter().for_each(|premise| is_wrong = self.terms.binary(Binary::And, is_wrong, premise));
        matches!(Query::of_term(self.terms.clone(), is_wrong).solve(Effort::Usual), Answer::Impossible)
    }
}
