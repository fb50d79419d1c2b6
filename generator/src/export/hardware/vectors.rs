//! The inputs that the testbench and the self-test try, with what the generated Rust makes of them.

use std::collections::BTreeMap;

use fastrand::Rng;
use isakit_dsl::{Diagnostic, Report};
use isakit_ir::{Detached, Halt, Interpreter, Sign, Width};
use isakit_runtime::{Encoding, RawInst};

use super::carried::Carried;
use super::interface::{self, Reach};
use super::{Reference, Registers};
use crate::export::sample::{self, Sample};
use crate::model::{Arg, Bits, Input, Isa, prose};

/// For each instruction: so many pairs of corners, and as many random inputs.
const HALF: usize = 64;
/// How many different words an instruction with immediates is tried in.
const WORDS: usize = 16;
const ATTEMPTS: usize = 1 << 10;
/// So many of an operand's low bits take every value, in the search for those that are refused.
const SWEPT_BITS: u32 = 12;
const FEW: usize = 8;
/// An input whose loops take more of the interpreter's steps is dropped. A round takes at least one.
pub(super) const MOST_STEPS: u64 = 100_000;

pub(super) struct Vector {
    pub word: u32,
    pub reach: Reach,
    /// It needs `State` as it is after a reset.
    pub resets: bool,
    /// `None` for a word that the unit must refuse.
    pub usage: Option<Usage>,
    /// What the unit's three ports are given.
    pub inputs: [u64; 3],
    /// `None` if it traps. Without a destination, or with `zero` as one, it is zero.
    pub result: Option<u64>,
}

#[derive(Clone)]
pub(super) struct Usage {
    /// The position of the instruction among those that are carried.
    pub position: usize,
    pub inst: RawInst,
    pub line: String,
    pub is_golden: bool,
    pub sources: [Option<u8>; 3],
    pub destination: Option<u8>,
}

/// Whether a C function can give a register any value: it is neither `zero` nor one that holds a pointer.
fn is_free(register: u8) -> bool {
    matches!(register, 5..=7 | 9..)
}

/// Warns of each instruction that gives few results in the vectors up to some reach.
pub(super) fn report_gaps(all: &[Carried<'_>], vectors: &[Vector], reach: Reach, report: &mut Report) {
    let mut counts = vec![0; all.len()];
    let finishing = vectors.iter().filter(|vector| vector.result.is_some() && vector.reach <= reach);
    finishing.filter_map(|vector| vector.usage.as_ref()).for_each(|usage| counts[usage.position] += 1);
    for (carried, count) in all.iter().zip(counts).filter(|&(_, count)| count < FEW) {
        let message = format!("the tests have {} of `{}`", prose::count(count, "result"), carried.instruction.name);
        let warning = Diagnostic::warning(carried.instruction.place.span, message);
        report
            .push(warning.help(
                "the other inputs trap, loop for long, or need a register that C cannot set; add golden results",
            ));
    }
}

struct Maker<'a> {
    isa: &'a Isa,
    all: &'a [Carried<'a>],
    reference: &'a mut dyn Reference,
    random: Rng,
    xlen: u32,
}

/// In an order in which each can follow the one before, and each way to the unit can stop where its room ends.
pub(super) fn make<'a>(isa: &'a Isa, all: &'a [Carried<'a>], reference: &'a mut dyn Reference) -> Vec<Vector> {
    let mut maker = Maker { isa, all, reference, random: Rng::with_seed(1), xlen: isa.target.word.bits() };
    let (mut vectors, mut sequence) = (Vec::new(), Vec::new());
    for (position, carried) in all.iter().enumerate() {
        let words = maker.words(carried);
        let list = if carried.behaviour.has_side_effects { &mut sequence } else { &mut vectors };
        list.extend(maker.inputs(position, &words));
        list.extend(maker.near_misses(carried, words[0]));
        if carried.behaviour.has_side_effects {
            let after_reset = maker.inputs(position, &words[..1]).into_iter().rev().take(2 * FEW).enumerate();
            vectors.extend(after_reset.map(|(count, vector)| Vector {
                resets: count % FEW == 0,
                reach: Reach::Ports,
                ..vector
            }));
        }
    }
    maker.random.shuffle(&mut sequence);
    vectors.extend(sequence);
    vectors.extend(maker.golden());
    vectors.sort_by_key(|vector| vector.reach);
    let mut interpreter = Interpreter::new(&isa.functions, 0);
    vectors.retain_mut(|vector| maker.complete(vector, &mut interpreter));
    vectors
}

impl Maker<'_> {
    fn encoding(&self, word: u32) -> Encoding {
        Encoding::new(word.into(), 4, self.isa.target.byte_order)
    }

    /// `None` unless the word is an instruction of the unit.
    fn usage(&self, word: u32) -> Option<Usage> {
        let inst = self.reference.decode(self.encoding(word))?;
        let position = self.all.binary_search_by_key(&inst.opcode, |carried| carried.id.index()).ok()?;
        let (carried, number) = (&self.all[position], |operand: usize| inst.operands[operand] as u8);
        let line = sample::line(self.isa, carried.instruction, &inst.operands).replace('\t', " ");
        let (sources, destination) = (carried.sources.map(|it| it.map(number)), carried.destination.map(number));
        Some(Usage { position, line, is_golden: false, sources, destination, inst })
    }

    /// Legal words: one with plain operands, then those with the immediates' corners, then random ones.
    fn words(&mut self, carried: &Carried<'_>) -> Vec<u32> {
        let (instruction, types) = (carried.instruction, &self.isa.operands.types);
        let mut words = vec![Sample::new(self.isa, instruction).encoding.word() as u32];
        let has_numbers = carried.behaviour.inputs.iter().any(|input| matches!(input, Input::Number(_)));
        for attempt in 0..ATTEMPTS {
            if words.len() == if has_numbers { WORDS } else { 4 } {
                break;
            }
            let word = instruction.operands.iter().fold(instruction.value & instruction.fixed, |word, operand| {
                let top = operand.placed().checked_ilog2().map_or(0, |top| 1 << top);
                let field = match types[operand.ty].class() {
                    Some(class) => {
                        let free = class.numbers.iter().filter(|&&number| is_free(number as u8));
                        *self.random.choice(Vec::from_iter(free)).unwrap_or(&class.numbers[0]) as u64
                    }
                    None => [0, u64::MAX, top, !top, 1].get(attempt).copied().unwrap_or_else(|| self.random.u64(..)),
                };
                let copies = operand.copies.iter().map(|copy| copy.field.extract(field) << copy.at);
                copies.fold(word | operand.deposit(field), |word, copy| word | copy)
            }) as u32;
            if !words.contains(&word) && self.usage(word).is_some_and(|it| it.inst.opcode == carried.id.index()) {
                words.push(word);
            }
        }
        // `State` changes even if the result is thrown away.
        let discarded = carried.destination.filter(|_| carried.behaviour.has_side_effects);
        let discarding = discarded.map(|operand| words[0] & !(instruction.operands[operand].mask() as u32));
        words
            .extend(discarding.filter(|&word| self.usage(word).is_some_and(|it| it.inst.opcode == carried.id.index())));
        words
    }

    fn value(&mut self) -> u64 {
        let bits = self.random.u64(..);
        Bits::low(self.xlen)
            & match self.random.u8(..8) {
                0 | 1 => bits >> self.random.u32(64 - self.xlen..64),
                2 => !(bits >> self.random.u32(64 - self.xlen..64)),
                3 => u64::from_le_bytes(bits.to_le_bytes().map(|byte| [0, 0x7f, 0x80, 0xff][usize::from(byte % 4)])),
                _ => bits,
            }
    }

    fn inputs(&mut self, position: usize, words: &[u32]) -> Vec<Vector> {
        let (ones, reach) = (Bits::low(self.xlen), interface::reach(self.isa, &self.all[position]));
        let corners =
            [0, 1, ones, ones / 2, ones / 2 + 1, u64::from(self.xlen), ones / 0xff * 0x80, ones / 0xffff * 0x8000];
        let ports = self.all[position].sources.iter().flatten().count();
        let vectors = (0..2 * HALF).filter_map(|count| {
            let (low, high) = (count % corners.len(), count / corners.len());
            let word =
                words[if count < HALF && ports < 2 { high } else { self.random.usize(..words.len()) } % words.len()];
            let mut values = match count < HALF {
                true => [low, high, (low + high) % corners.len()].map(|corner| corners[corner]),
                false => [(); 3].map(|()| self.value()),
            }
            .into_iter();
            let usage = self.usage(word)?;
            let registers = usage.sources.iter().flatten().zip(&mut values).map(|(&number, value)| (number, value));
            let registers = registers.collect();
            Some(self.vector(word, usage, &registers, reach))
        });
        vectors.collect()
    }

    fn vector(&mut self, word: u32, usage: Usage, registers: &Registers, reach: Reach) -> Vector {
        let value = |number: u8| registers.get(&number).copied().filter(|_| number != 0).unwrap_or(0);
        let inputs = usage.sources.map(|source| source.map_or_else(|| self.value(), value));
        let mut named = usage.sources.into_iter().chain([usage.destination]).flatten();
        let reach = if named.all(|number| number == 0 || is_free(number)) { reach } else { Reach::Ports };
        Vector { word, reach, resets: false, usage: Some(usage), inputs, result: None }
    }

    /// Words that differ from a legal one in one bit or one operand, and are no instruction of the unit.
    fn near_misses(&mut self, carried: &Carried<'_>, legal: u32) -> Vec<Vector> {
        let mut words: Vec<_> = (0..32).map(|bit| legal ^ 1 << bit).collect();
        for operand in &carried.instruction.operands {
            let others = legal & !(operand.mask() as u32);
            let all = Bits(operand.placed())
                .values()
                .take(1 << SWEPT_BITS)
                .map(|field| others | operand.deposit(field) as u32);
            let all: Vec<_> = all.map(|word| (word, self.reference.decode(self.encoding(word)).is_some())).collect();
            let edges = all.windows(2).filter(|pair| pair[0].1 != pair[1].1).flatten().map(|&(word, _)| word);
            words.extend(edges.take(2 * WORDS).chain([others, legal | operand.mask() as u32]));
        }
        words.retain(|&word| self.usage(word).is_none());
        let reach = interface::reach(self.isa, carried);
        let refused = |word| Vector {
            word,
            reach,
            resets: false,
            usage: None,
            inputs: [(); 3].map(|()| self.value()),
            result: None,
        };
        words.into_iter().map(refused).collect()
    }

    fn golden(&mut self) -> Vec<Vector> {
        let vectors = self.reference.golden().into_iter().filter_map(|golden| {
            let word = (golden.encoding.as_bytes().len() == 4).then(|| golden.encoding.word() as u32)?;
            let usage = Usage { is_golden: true, ..self.usage(word)? };
            let carried = &self.all[usage.position];
            let resets = carried.behaviour.has_side_effects;
            let reach = if resets { Reach::Ports } else { interface::reach(self.isa, carried) };
            Some(Vector { resets, ..self.vector(word, usage, &golden.registers, reach) })
        });
        vectors.collect()
    }

    /// Gives a vector its result, unless that takes too long. The interpreter only keeps count of the steps.
    fn complete(&mut self, vector: &mut Vector, interpreter: &mut Interpreter<'_>) -> bool {
        let Some(usage) = &vector.usage else { return true };
        if vector.resets {
            interpreter.reset();
            self.reference.reset();
        }
        let given = usage.sources.iter().zip(vector.inputs).filter_map(|(&number, value)| Some((number?, value)));
        let (registers, behaviour): (BTreeMap<_, _>, _) = (given.collect(), self.all[usage.position].behaviour);
        let operand = |arg| match arg {
            Arg::Slot(operand) => usage.inst.operands[operand],
            Arg::Fixed(value) => value,
        };
        let arguments = behaviour.inputs.iter().zip(&behaviour.semantics.body.locals).map(|(input, local)| {
            let value = match *input {
                Input::Register(at) => registers.get(&(operand(at.number) as u8)).copied().unwrap_or(0),
                Input::Number(arg) => operand(arg).cast_unsigned(),
            };
            Sign::Signed.extend(Width::DOUBLE, local.width, value.into())
        });
        interpreter.steps = MOST_STEPS;
        if interpreter.run(&behaviour.semantics.body, &Vec::from_iter(arguments), &mut Detached)
            == Err(Halt::OutOfSteps)
        {
            return false;
        }
        vector.result = self.reference.execute(self.encoding(vector.word), &registers, usage.destination.unwrap_or(0));
        true
    }
}
