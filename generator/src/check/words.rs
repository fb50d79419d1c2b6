//! Asks the prover for a word that is some instructions and not others.

use isakit_ir::{Binary, Builder, Expr, Unary, Width};
use isakit_prover::{Answer, Effort, Query};

use crate::code::{Functions, Pure};
use crate::lower::Word;
use crate::model::{Bits, Instruction, Operand, Operands};

/// Where the solver has no answer, as for a long loop, the code is run on the words. So many bits can all be tried.
const MOST_TRIED_BITS: u32 = 20;
/// Of more, so many settings are.
const GUESSES: usize = 1 << 14;

/// A word whose bits in `known` are those of `word`. Its other bits are zero there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Partial {
    pub known: u64,
    pub word: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Found(u64),
    Impossible,
    Undecided,
}

/// The words that agree with `start`, decode as each of `wanted`, and decode as none of `unwanted`.
pub(crate) struct Words<'m> {
    pub operands: &'m Operands,
    pub functions: &'m Functions,
    pub start: Partial,
    pub wanted: Vec<&'m Instruction>,
    pub unwanted: Vec<&'m Instruction>,
}

impl<'m> Words<'m> {
    /// The words that the encoder can give for an instruction.
    pub fn own(
        operands: &'m Operands,
        functions: &'m Functions,
        instruction: &'m Instruction,
        narrower: impl Iterator<Item = &'m Instruction>,
    ) -> Self {
        let start = Partial { known: instruction.fixed, word: instruction.value };
        Self { operands, functions, start, wanted: vec![instruction], unwanted: narrower.collect() }
    }

    /// Those of both, unless their fixed bits disagree.
    pub fn shared(operands: &'m Operands, functions: &'m Functions, [a, b]: [&'m Instruction; 2]) -> Option<Self> {
        ((a.value ^ b.value) & a.mask() & b.mask() == 0).then(|| {
            let start = Partial { known: a.mask() | b.mask(), word: a.pattern() | b.pattern() };
            Self { operands, functions, start, wanted: vec![a, b], unwanted: Vec::new() }
        })
    }

    /// Those of the first that are not the second's.
    pub fn outside(operands: &'m Operands, functions: &'m Functions, [own, other]: [&'m Instruction; 2]) -> Self {
        let start = Partial { known: own.mask(), word: own.pattern() };
        Self { operands, functions, start, wanted: vec![own], unwanted: vec![other] }
    }

    pub fn query(&self) -> Option<Query> {
        Query::of_condition(self.functions, self.test().body())
    }

    /// The one whose operands have the least fields.
    pub fn find(&self) -> Outcome {
        let open = self.open_bits();
        if open == 0 && self.unwanted.is_empty() && self.wanted.iter().all(|it| self.is_plain(it)) {
            return Outcome::Found(self.start.word);
        }
        let test = self.test();
        let passes = |word: &u64| self.functions.evaluate(&test, &[(*word).into()]) == Some(1);
        if passes(&self.start.word) {
            return Outcome::Found(self.start.word);
        }
        let operands = self.wanted.iter().flat_map(|instruction| &instruction.operands);
        let order: Vec<_> = operands.flat_map(Operand::positions).chain((0..u64::BITS).rev()).collect();
        match Query::of_condition(self.functions, test.body()).map(|it| it.solve_least(Effort::Usual, &order)) {
            Some(Answer::Found(witness)) => Outcome::Found(self.start.word | (witness.input(0) as u64 & open)),
            Some(Answer::Impossible) => Outcome::Impossible,
            _ if open.count_ones() <= MOST_TRIED_BITS => {
                let settings = std::iter::successors(Some(0), |&bits: &u64| {
                    Some(bits.wrapping_sub(open) & open).filter(|&next| next != 0)
                });
                settings.map(|bits| self.start.word | bits).find(passes).map_or(Outcome::Impossible, Outcome::Found)
            }
            _ => {
                let mut rng = fastrand::Rng::with_seed(0);
                let mut guesses = (0..GUESSES).map(|_| self.start.word | (rng.u64(..) & open));
                guesses.find(passes).map_or(Outcome::Undecided, Outcome::Found)
            }
        }
    }

    /// Whether any bits will do for an operand.
    fn is_free(&self, operand: &Operand) -> bool {
        let ty = &self.operands.types[operand.ty];
        ty.is_total && operand.placed() == ty.varying && operand.copies.is_empty()
    }

    fn is_plain(&self, instruction: &Instruction) -> bool {
        instruction.condition.is_none() && instruction.operands.iter().all(|operand| self.is_free(operand))
    }

    /// The unknown bits that can matter.
    fn open_bits(&self) -> u64 {
        let tested = self.wanted.iter().chain(&self.unwanted).map(|instruction| {
            let operands = instruction.operands.iter().filter(|operand| !self.is_free(operand));
            let pieces =
                operands.chain(instruction.condition_operands()).flat_map(|it| it.pieces.iter().chain(&it.copies));
            pieces.fold(instruction.mask(), |bits, piece| bits | piece.word().mask())
        });
        tested.fold(0, |all, bits| all | bits) & !self.start.known & Bits::low(8 * self.wanted[0].size)
    }

    /// Code that says whether a word is one of these. It reads only the open bits.
    fn test(&self) -> Pure {
        let body = Builder::body([Width::DOUBLE], |b, word| {
            let [open, rest] = [self.open_bits(), self.start.word].map(|it| Expr::constant(Width::DOUBLE, it.into()));
            let word = Word::whole(b.bind(word[0].clone().binary(Binary::And, open).binary(Binary::Or, rest)));
            for instruction in &self.wanted {
                word.decode(b, self.operands, instruction);
            }
            for instruction in &self.unwanted {
                let decodes = b.attempt(|b| _ = word.decode(b, self.operands, instruction));
                b.require(decodes.unary(Unary::Not));
            }
            Expr::truth(true)
        });
        let blocks = self.wanted.iter().chain(&self.unwanted).flat_map(|instruction| {
            let immediates = instruction.operands.iter().filter_map(|it| self.operands.types[it.ty].immediate());
            instruction.condition.iter().chain(immediates.flat_map(|immediate| immediate.blocks()))
        });
        self.functions.composed(body, blocks)
    }
}
