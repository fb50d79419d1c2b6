//! The set of words that an instruction matches, as tests that can judge a word of which only some bits are known.

use super::context::Context;
use crate::code::Functions;
use crate::model::{Bits, Instruction, Mapping, Operand, OperandType, Operands, Port};

/// A word whose bits in `known` are those of `word`. Its other bits are zero there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Partial {
    pub known: u64,
    pub word: u64,
}

#[derive(Clone)]
pub(super) enum Test<'m> {
    /// The bits of a mask have a value.
    Bits(Partial),
    /// Two bits are equal.
    Copy {
        first: u32,
        second: u32,
    },
    /// An operand's bits hold a legal value.
    Legal(&'m Operand),
    Condition(&'m Instruction),
    /// Not all of these pass.
    Unless(Vec<Test<'m>>),
}

#[derive(Clone, Copy)]
pub(super) struct Words<'m> {
    operands: &'m Operands,
    functions: &'m Functions,
    /// The mask of `XLEN` bits.
    word_mask: u128,
}

impl<'m> Words<'m> {
    pub fn new(cx: &'m Context<'_>, operands: &'m Operands) -> Self {
        Self { operands, functions: &cx.functions, word_mask: cx.target.word.mask() }
    }

    /// What a word must pass, beyond its fixed bits, to be this instruction and none of the narrower ones.
    pub fn own_tests(
        self,
        instruction: &'m Instruction,
        narrower: impl Iterator<Item = &'m Instruction>,
    ) -> Vec<Test<'m>> {
        self.tests(instruction).into_iter().chain(narrower.map(|narrow| Test::Unless(self.all_tests(narrow)))).collect()
    }

    /// What a word must pass, beyond its fixed bits, to be this instruction.
    pub fn tests(self, instruction: &'m Instruction) -> Vec<Test<'m>> {
        let mut tests = Vec::new();
        for operand in &instruction.operands {
            let ty = self.ty(operand);
            if !ty.is_total || operand.placed() != ty.varying {
                tests.push(Test::Legal(operand));
            }
            for copy in &operand.copies {
                let bits = (0..copy.field.width).map(|bit| (operand.position_of(copy.field.low + bit), copy.at + bit));
                tests.extend(bits.map(|(first, second)| Test::Copy { first, second }));
            }
        }
        tests.extend(instruction.condition.is_some().then_some(Test::Condition(instruction)));
        tests
    }

    /// The same, with its fixed bits.
    pub fn all_tests(self, instruction: &'m Instruction) -> Vec<Test<'m>> {
        let fixed = Test::Bits(Partial { known: instruction.mask(), word: instruction.pattern() });
        std::iter::once(fixed).chain(self.tests(instruction)).collect()
    }

    fn ty(self, operand: &Operand) -> &'m OperandType {
        &self.operands.types[operand.ty]
    }

    pub fn value(self, operand: &Operand, word: u64) -> Option<i64> {
        self.ty(operand).value_of(operand.extract(word), operand.placed(), self.functions)
    }

    /// A word of an instruction in assembly.
    pub fn spell(self, instruction: &Instruction, word: u64) -> String {
        instruction.syntax.fill(|index| {
            let operand = &instruction.operands[index];
            self.operands.spell(operand.ty, self.value(operand, word).unwrap_or(0))
        })
    }

    /// Whether the test passes, or `None` if that depends on bits that are not known.
    pub fn judge(self, test: &Test<'m>, at: Partial) -> Option<bool> {
        let is_known = |mask: u64| mask & !at.known == 0;
        match test {
            Test::Bits(bits) if (bits.word ^ at.word) & bits.known & at.known != 0 => Some(false),
            Test::Bits(bits) => is_known(bits.known).then_some(true),
            Test::Copy { first, second } => {
                is_known(test.mask()).then(|| (at.word >> first) & 1 == (at.word >> second) & 1)
            }
            Test::Legal(operand) if is_known(operand.mask()) => Some(self.value(operand, at.word).is_some()),
            Test::Legal(operand) => self.judge_range(operand, at),
            Test::Condition(instruction) => is_known(test.mask()).then(|| self.holds(instruction, at.word)),
            Test::Unless(tests) => self.judge_all(tests, at).map(|all| !all),
        }
    }

    pub fn judge_all(self, tests: &[Test<'m>], at: Partial) -> Option<bool> {
        let mut verdict = Some(true);
        for test in tests {
            match self.judge(test, at) {
                Some(false) => return Some(false),
                Some(true) => {}
                None => verdict = None,
            }
        }
        verdict
    }

    fn holds(self, instruction: &Instruction, word: u64) -> bool {
        let Some(condition) = &instruction.condition else { return true };
        let argument = |(index, port): (usize, &Port)| match condition.reads(index) {
            true => Some(self.value(&instruction.operands[port.operand], word)? as u128 & self.word_mask),
            false => Some(0),
        };
        let arguments: Option<Vec<_>> = instruction.ports().enumerate().map(argument).collect();
        arguments.and_then(|arguments| self.functions.evaluate(condition, &arguments)) == Some(1)
    }

    /// Judges a linear immediate by the least and greatest value that its unknown bits allow, so that a wide range
    /// is never walked.
    fn judge_range(self, operand: &Operand, at: Partial) -> Option<bool> {
        let ty = self.ty(operand);
        let immediate = ty.immediate()?;
        let Mapping::Linear { shift, .. } = immediate.mapping else { return None };
        let unknown = operand.extract(!at.known);
        let sign = if immediate.is_signed { unknown & (1 << (immediate.field_bits - 1)) } else { 0 };
        let field = operand.extract(at.word) | ty.constant;
        let low = ty.value_in(field | sign, self.functions)?;
        let high = ty.value_in(field | (unknown & !sign), self.functions)?;
        if high < ty.min || low > ty.max {
            return Some(false);
        }
        let has_hole = immediate
            .exclude
            .get(immediate.exclude.partition_point(|&hole| hole < low))
            .is_some_and(|&hole| hole <= high);
        let on_step = (low - ty.min) % ty.step == 0 && (1_i64 << (unknown.trailing_zeros() + shift)) % ty.step == 0;
        let is_plain = immediate.predicate.is_none() && !immediate.names_only;
        (is_plain && on_step && !has_hole && ty.min <= low && high <= ty.max).then_some(true)
    }

    /// Settings of one operand each that are likely to matter to a condition: its ends, and the constants nearby.
    pub fn hints(self, test: &Test<'m>) -> Vec<Partial> {
        match test {
            Test::Condition(instruction) => {
                let literals = instruction.condition.iter().flat_map(|condition| condition.literals());
                let width = self.word_mask.count_ones();
                let values: Vec<i64> = literals
                    .flat_map(|literal| [literal as i64, Bits::sign_extend(literal as u64, width)])
                    .flat_map(|value| [value.wrapping_sub(1), value, value.wrapping_add(1)])
                    .collect();
                let settings = |operand: &Operand| {
                    let ty = self.ty(operand);
                    let fields =
                        values.iter().chain([&ty.min, &ty.max]).filter_map(|&value| ty.field_of(value, self.functions));
                    fields
                        .map(|field| Partial { known: operand.mask(), word: operand.deposit(field) })
                        .collect::<Vec<_>>()
                };
                instruction.condition_operands().flat_map(settings).collect()
            }
            Test::Unless(tests) => tests.iter().flat_map(|test| self.hints(test)).collect(),
            _ => Vec::new(),
        }
    }
}

impl Test<'_> {
    /// The bits that it looks at.
    pub fn mask(&self) -> u64 {
        match self {
            Self::Bits(bits) => bits.known,
            Self::Copy { first, second } => (1 << first) | (1 << second),
            Self::Legal(operand) => operand.mask(),
            Self::Condition(instruction) => {
                instruction.condition_operands().fold(0, |mask, operand| mask | operand.mask())
            }
            Self::Unless(tests) => tests.iter().fold(0, |mask, test| mask | test.mask()),
        }
    }

    /// The unknown bit that tells most: an operand's are taken from the top.
    pub fn next_bit(&self, known: u64) -> Option<u32> {
        let is_unknown = |&bit: &u32| (known >> bit) & 1 == 0;
        match self {
            Self::Legal(operand) => operand.positions().find(is_unknown),
            Self::Condition(instruction) => {
                instruction.condition_operands().flat_map(Operand::positions).find(is_unknown)
            }
            _ => Bits(self.mask()).positions().find(is_unknown),
        }
    }
}
