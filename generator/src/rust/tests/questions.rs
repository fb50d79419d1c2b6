//! Makes up questions about an instruction set, and has the interpreter answer them.

use fastrand::Rng;
use isakit_ir::{Body, Builder, Cell, Expr, Halt, Interpreter, Sign, StateId, Width};

use super::{Host, Observer, symbolic};
use crate::lower::{Bound, Lowering, Word, encode, give};
use crate::model::{Bits, Instruction, InstructionId, Isa, OperandType, Pattern, ValueType};

const WORDS: usize = 60;
const CONSTANTS: usize = 400;
/// Only an instruction's first long loop runs to its end.
const FEW_STEPS: u64 = 1 << 16;

#[derive(Clone, Copy, Debug)]
enum Kind {
    Encode,
    Decode,
    Execute,
    Admit,
}

pub(super) struct Question {
    kind: Kind,
    /// The index of an instruction or a Pat, and then the inputs.
    numbers: Vec<u128>,
    pub subject: String,
    pub answer: String,
}

impl Question {
    pub fn line(&self) -> String {
        self.numbers.iter().fold(format!("{:?}", self.kind), |line, number| format!("{line} {number}")) + "\n"
    }
}

pub(super) struct Examiner<'i> {
    isa: &'i Isa,
    lowering: Lowering<'i>,
    /// How many runs the symbolic executor has been held against.
    pub symbolic_runs: usize,
    rng: Rng,
    questions: Vec<Question>,
}

/// A body that gives some values as its outputs.
fn giving(parameters: Vec<Width>, write: impl FnOnce(&mut Builder, &[Expr]) -> Vec<Expr>) -> Body {
    Builder::body(parameters, |b, parameters| {
        let values = write(b, parameters);
        give(b, values);
        Expr::truth(true)
    })
}

fn unsigned(values: &[i64]) -> Vec<u128> {
    values.iter().map(|value| value.cast_unsigned().into()).collect()
}

impl<'i> Examiner<'i> {
    pub fn new(isa: &'i Isa) -> Self {
        Self { isa, lowering: Lowering::new(isa), symbolic_runs: 0, rng: Rng::with_seed(0), questions: Vec::new() }
    }

    pub fn questions(&mut self) -> Vec<Question> {
        self.isa.instructions.iter_enumerated().for_each(|(id, instruction)| self.instruction(id, instruction));
        self.isa.patterns.iter().enumerate().for_each(|(rule, pattern)| self.pattern(rule, pattern));
        std::mem::take(&mut self.questions)
    }

    fn host(&self) -> Host {
        Host { observer: Observer::default(), order: self.isa.target.byte_order, outputs: Vec::new() }
    }

    /// `None` if it traps.
    fn outputs(&self, body: &Body, arguments: &[u128]) -> Option<Vec<i64>> {
        let mut host = self.host();
        Interpreter::new(&self.lowering.library, u64::MAX).run(body, arguments, &mut host).ok()?;
        Some(host.outputs)
    }

    fn ask(&mut self, kind: Kind, index: usize, inputs: &[u128], answer: String) {
        let subject = match kind {
            Kind::Admit => self.isa.patterns[index].place.to_string(),
            _ => self.isa.instructions.raw[index].name.clone(),
        };
        self.questions.push(Question { kind, numbers: [&[index as u128], inputs].concat(), subject, answer });
    }

    /// Near an end of its range, or in it.
    fn operand(&mut self, ty: &OperandType) -> i64 {
        let any = self.rng.i64(ty.min..=ty.max);
        let value = [ty.min, ty.max, any, any - (any - ty.min) % ty.step][self.rng.usize(..4)];
        if self.rng.u8(..4) == 0 { value.wrapping_add(self.rng.i64(-1..=1)) } else { value }
    }

    fn value(&mut self, width: Width) -> u128 {
        let (any, float) = (self.rng.u128(..), self.rng.f64() * 64.0 - 32.0);
        let boxed = u128::from((float as f32).to_bits()) | (u128::MAX << 32);
        let shapes =
            [any, any, any % 4, !(any % 4), any % 256, any << 3, float.to_bits().into(), boxed, any | (!0 << 32)];
        shapes[self.rng.usize(..shapes.len())] & width.mask()
    }

    fn instruction(&mut self, id: InstructionId, instruction: &Instruction) {
        let (isa, operands) = (self.isa, vec![Width::DOUBLE; instruction.operands.len()]);
        let encoder = giving(operands.clone(), |b, values| vec![encode(b, isa, instruction, values)]);
        let decoder =
            giving(vec![Width::DOUBLE], |b, word| Word::whole(word[0].clone()).decode(b, &isa.operands, instruction));
        let executor = instruction.behaviour.as_ref().map(|behaviour| {
            giving(operands, |b, values| {
                self.lowering.execute(b, behaviour, values);
                Vec::new()
            })
        });
        let mut steps = u64::MAX;
        let library = self.lowering.library.clone();
        let terms = |body| symbolic::Executed::new(&library, isa.target.byte_order, body);
        let [encoding, decoding] = [&encoder, &decoder].map(terms);
        let execution = executor.as_ref().and_then(terms);
        for round in 0..WORDS {
            let values: Vec<_> =
                instruction.operands.iter().map(|it| self.operand(&isa.operands.types[it.ty])).collect();
            let word = self.outputs(&encoder, &unsigned(&values)).map(|word| word[0] as u64);
            self.ask(Kind::Encode, id.index(), &unsigned(&values), format!("{word:?}"));
            self.check_terms(encoding.as_ref(), &unsigned(&values));

            let any =
                instruction.pattern() | (self.rng.u64(..) & !instruction.mask() & Bits::low(8 * instruction.size));
            let word = word.filter(|_| round % 2 == 0).unwrap_or(any);
            // The encoder refuses the operands of a word that is a narrower instruction's.
            let is_own = |values: &Vec<i64>| self.outputs(&encoder, &unsigned(values)).is_some();
            let values = self.outputs(&decoder, &[word.into()]).filter(is_own);
            self.ask(Kind::Decode, id.index(), &[word.into()], format!("{values:?}"));
            self.check_terms(decoding.as_ref(), &[word.into()]);

            if let Some((executor, values)) = executor.as_ref().zip(values) {
                self.execution(id, executor, &unsigned(&values), &mut steps);
                self.check_terms(execution.as_ref(), &unsigned(&values));
            }
        }
    }

    fn check_terms(&mut self, executed: Option<&symbolic::Executed<'_>>, arguments: &[u128]) {
        let Some(executed) = executed else { return };
        let cells = if executed.has_state() { self.cells() } else { Vec::new() };
        let cells =
            cells.into_iter().map(|cell| (cell, self.value(self.lowering.library.world.states[cell.state.0].width)));
        let cells = cells.collect();
        self.symbolic_runs += usize::from(executed.agrees_on(arguments, &cells));
    }

    /// The register files come first, as in the generated `State`.
    fn cells(&self) -> Vec<Cell> {
        let states = (0..self.isa.functions.world.states.len()).map(StateId);
        let all = self.lowering.banks.iter().flatten().copied().chain(states);
        let length = |state: StateId| self.lowering.library.world.states[state.0].length.unwrap_or(1);
        all.flat_map(|state| (0..length(state)).map(move |index| Cell { state, index })).collect()
    }

    fn is_constant(&self, cell: Cell) -> bool {
        let file = self.lowering.banks.position(|&bank| bank == Some(cell.state));
        file.and_then(|file| self.isa.operands.register(file, cell.index as i64)).is_some_and(|it| it.is_constant)
    }

    fn execution(&mut self, id: InstructionId, body: &Body, operands: &[u128], steps: &mut u64) {
        let (library, cells, mut host) = (self.lowering.library.clone(), self.cells(), self.host());
        let (mut interpreter, mut before) = (Interpreter::new(&library, *steps), Vec::new());
        for &cell in &cells {
            let value = if self.is_constant(cell) { 0 } else { self.value(library.world.states[cell.state.0].width) };
            interpreter.write(cell, value);
            before.push(value);
        }
        let ending = match interpreter.run(body, operands, &mut host) {
            Ok(_) => Ok(()),
            Err(Halt::Trap(trap)) => Err(trap),
            Err(Halt::OutOfSteps) => return,
        };
        if *steps - interpreter.steps > FEW_STEPS {
            *steps = FEW_STEPS;
        }
        let answer = host.observer.summary(ending, &before, cells.iter().map(|&cell| interpreter.read(cell)));
        self.ask(Kind::Execute, id.index(), &[operands, &before].concat(), answer);
    }

    fn pattern(&mut self, rule: usize, pattern: &Pattern) {
        let widths: Vec<_> = pattern.variables.iter().map(|variable| variable.ty.width()).collect();
        let guard = giving(widths.clone(), |b, values| self.lowering.admit(b, Bound { pattern, values }));
        let library = self.lowering.library.clone();
        let terms = symbolic::Executed::new(&library, self.isa.target.byte_order, &guard);
        for _ in 0..if pattern.constants().next().is_some() { CONSTANTS } else { 1 } {
            let (mut inputs, mut constants) = (vec![0; widths.len()], Vec::new());
            for id in pattern.constants() {
                let (width, types) = (widths[id.index()], pattern.operand_types(id, &self.isa.instructions));
                let bit = 1_u128 << self.rng.u32(..width.bits());
                let shapes = [bit, !bit, bit - 1, self.rng.u128(..40), self.value(width)];
                let value = match self.rng.choice(types).filter(|_| self.rng.bool()) {
                    Some(ty) => self.operand(&self.isa.operands.types[ty]) as u128,
                    None => shapes[self.rng.usize(..shapes.len())],
                };
                inputs[id.index()] = value & width.mask();
                let sign =
                    if pattern.variables[id].ty == ValueType::Int(width) { Sign::Signed } else { Sign::Unsigned };
                constants.push(sign.extend(width, Width::DOUBLE, inputs[id.index()]));
            }
            let answer = format!("{:?}", self.outputs(&guard, &inputs));
            self.ask(Kind::Admit, rule, &constants, answer);
            self.check_terms(terms.as_ref(), &inputs);
        }
    }
}
