//! Holds a backend's encoder, decoder, printer and parser against one another, on seeded operands.

use fastrand::Rng;
use isakit_runtime::{Backend, Encoding, Instruction, Operand, Owner, ParseOptions, PrintOptions, RawInst, Symbol};
use rayon::prelude::*;

use crate::notation::{Unheard, exact, inline, print};
use crate::{Word, statement};

/// How the round trips went.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct RoundTrips {
    /// How many encodings were tried.
    pub count: usize,
    /// The first fault of each instruction that has one.
    pub faults: Vec<(Instruction, RoundTripFault)>,
}

/// Two parts of a backend disagree.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RoundTripFault {
    /// An instruction's word decodes as something else.
    #[error("`{text}` encodes as {}, which {}", Word(*encoding), decoded.as_ref().map_or("does not decode".to_owned(), |text| format!("decodes as `{text}`")))]
    Decode {
        /// The instruction.
        text: String,
        /// Its word.
        encoding: Encoding,
        /// What the word decodes as.
        decoded: Option<String>,
    },
    /// A word's instruction encodes as something else.
    #[error("{} decodes as `{text}`, which {}", Word(*word), encoded.map_or("does not encode".to_owned(), |word| format!("encodes as {}", Word(word))))]
    Encode {
        /// The word.
        word: Encoding,
        /// Its instruction.
        text: String,
        /// What the instruction encodes as.
        encoded: Option<Encoding>,
    },
    /// An instruction's text assembles to another word.
    #[error("{} prints as `{text}`, which assembles to {}", Word(*word), Word(*assembled))]
    Misread {
        /// The word.
        word: Encoding,
        /// Its text.
        text: String,
        /// What the text assembles to.
        assembled: Encoding,
    },
    /// An instruction's text does not assemble.
    #[error("{} prints as `{text}`, which is refused: {reason}", Word(*word))]
    Unreadable {
        /// The word.
        word: Encoding,
        /// Its text.
        text: String,
        /// Why the text is refused.
        reason: String,
    },
    /// The encoder takes a value that the operand cannot hold.
    #[error("`{operand}` cannot be {value}, and yet that encodes")]
    OutOfRange {
        /// The operand's name.
        operand: &'static str,
        /// The value.
        value: i64,
    },
}

/// Sends corner, single-bit and random operands of every instruction through the backend and back.
pub fn round_trips(backend: Backend) -> RoundTrips {
    // Random trips for the user's instructions share a budget, so that a large set is still quick to verify.
    const BUDGET: usize = 2048;
    const FEWEST: usize = 4;
    const MOST: usize = 128;
    let own = backend.instructions().filter(|instruction| instruction.owner() == Owner::User).count();
    let trips = |opcode| {
        let instruction = backend.instruction(opcode)?;
        let is_own = instruction.owner() == Owner::User;
        // Seeded by the word, so that adding an instruction changes no other's operands.
        let rng = Rng::with_seed(instruction.example().word());
        let mut trip = Trip { backend, instruction, rng, count: 0 };
        let fault = trip.run(if is_own { (BUDGET / own).clamp(FEWEST, MOST) } else { FEWEST }).err();
        Some((trip.count, fault))
    };
    let (counts, faults): (Vec<_>, Vec<_>) =
        (0..backend.instructions().count()).into_par_iter().filter_map(trips).unzip();
    let faults = backend.instructions().zip(faults).filter_map(|(instruction, fault)| Some((instruction, fault?)));
    RoundTrips { count: counts.into_iter().sum(), faults: faults.collect() }
}

/// How far a trip goes. Text costs far more than bits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Through {
    Bits,
    Text,
}

struct Trip {
    backend: Backend,
    instruction: Instruction,
    rng: Rng,
    count: usize,
}

type Outcome = Result<(), RoundTripFault>;

impl Trip {
    fn run(&mut self, random: usize) -> Outcome {
        let example = self.instruction.example();
        let Ok(decoded) = self.backend.decode(example.as_bytes()) else {
            let text = self.instruction.mnemonic().to_owned();
            return Err(RoundTripFault::Decode { text, encoding: example, decoded: None });
        };
        let base = RawInst { opcode: self.instruction.opcode(), ..decoded.inst };
        self.word(example)?;
        let operands: Vec<Operand> = self.instruction.operands().collect();
        for (index, &operand) in operands.iter().enumerate() {
            self.vary(base, index, operand)?;
        }
        let fixed = self.instruction.fixed_bits();
        for _ in 0..if operands.is_empty() { 0 } else { random } {
            let values: Vec<i64> = operands.iter().map(|&operand| self.random_value(operand)).collect();
            self.operands(&RawInst::new(base.opcode, &values), Through::Text)?;
            let word = (example.word() & fixed) | (self.rng.u64(..) & !fixed);
            self.word(Encoding::new(word, example.as_bytes().len(), self.backend.byte_order()))?;
        }
        Ok(())
    }

    /// Moves one operand over its corners and single bits, and just outside its range.
    fn vary(&mut self, base: RawInst, index: usize, operand: Operand) -> Outcome {
        let with = |value: i64| {
            let mut inst = base;
            inst.operands[index] = value;
            inst
        };
        let (min, max, step) = (*operand.range().start(), *operand.range().end(), operand.step());
        let mut corners = vec![min, max, 0, step, -step];
        corners.retain(|value| operand.range().contains(value) && *value != base.operands[index]);
        corners.sort_unstable();
        corners.dedup();
        corners.into_iter().try_for_each(|value| self.operands(&with(value), Through::Text))?;

        let powers = (0..63).flat_map(|bit| [Some(1 << bit), Some(-1 << bit), min.checked_add(1 << bit)]);
        let inner = powers.chain([min.checked_add(step), max.checked_sub(step)]).flatten();
        inner
            .filter(|value| operand.range().contains(value))
            .try_for_each(|it| self.operands(&with(it), Through::Bits))?;

        let off_step = min.checked_add(1).filter(|_| step > 1);
        let outside = [min.checked_sub(1), min.checked_sub(step), max.checked_add(1), max.checked_add(step), off_step];
        match outside.into_iter().flatten().find(|&value| self.encode(&with(value)).is_some()) {
            Some(value) => Err(RoundTripFault::OutOfRange { operand: operand.name(), value }),
            None => Ok(()),
        }
    }

    fn random_value(&mut self, operand: Operand) -> i64 {
        let (min, step) = (*operand.range().start(), operand.step().unsigned_abs().max(1));
        min.wrapping_add_unsigned(step * self.rng.u64(..=operand.range().end().abs_diff(min) / step))
    }

    fn encode(&self, inst: &RawInst) -> Option<Encoding> {
        self.backend.encode(inst, &mut Unheard)
    }

    fn show(&self, inst: &RawInst) -> String {
        inline(self.backend, inst, &PrintOptions::NO_ALIASES)
    }

    /// Operands that the encoder refuses are no fault: there may be a hole, a condition or a narrower instruction.
    fn operands(&mut self, inst: &RawInst, through: Through) -> Outcome {
        let Some(encoding) = self.encode(inst) else { return Ok(()) };
        self.count += 1;
        match self.backend.decode(encoding.as_bytes()) {
            Ok(back) if back.inst == *inst && back.size == encoding.as_bytes().len() && !back.soft_fail => {
                if through == Through::Text { self.text(inst, encoding) } else { Ok(()) }
            }
            other => {
                let decoded = other.ok().map(|back| self.show(&back.inst));
                Err(RoundTripFault::Decode { text: self.show(inst), encoding, decoded })
            }
        }
    }

    /// Whatever decodes must encode as it was: the decoder is as strict as the encoder.
    fn word(&mut self, word: Encoding) -> Outcome {
        let Some(decoded) = self.backend.decode(word.as_bytes()).ok().filter(|it| !it.soft_fail) else { return Ok(()) };
        self.count += 1;
        match self.encode(&decoded.inst) {
            Some(encoded) if encoded == word => self.text(&decoded.inst, word),
            encoded => Err(RoundTripFault::Encode { word, text: self.show(&decoded.inst), encoded }),
        }
    }

    fn text(&self, inst: &RawInst, word: Encoding) -> Outcome {
        let mut last = String::new();
        for options in [PrintOptions::NO_ALIASES, exact(), PrintOptions::default()] {
            let text = print(self.backend, inst, &options);
            if text == last {
                continue;
            }
            let shown = || text.replace('\t', " ");
            let parsed = statement::parse(self.backend, &text, &ParseOptions::default(), |_| Symbol::Undefined)
                .map_err(|error| RoundTripFault::Unreadable { word, text: shown(), reason: error.value.reason })?;
            let is_namesake =
                || parsed.inst.opcode != inst.opcode && print(self.backend, &parsed.inst, &options) == text;
            if parsed.inst != *inst && !self.backend.stands_for(inst, &parsed.inst) && !is_namesake() {
                return Err(RoundTripFault::Misread { word, text: shown(), assembled: parsed.encoding });
            }
            last = text;
        }
        Ok(())
    }
}
