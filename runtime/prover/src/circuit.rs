//! Boolean gates. Two that are built alike are one, and each knows its value on some sample inputs.

use std::ops::Not;

use fastrand::Rng;
use rustc_hash::FxHashMap;

/// The output of a gate, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

impl Lit {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn constant(value: bool) -> Self {
        Self(value.into())
    }

    pub fn of(gate: usize) -> Self {
        Self(2 * gate as u32)
    }

    pub fn gate(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }

    pub fn is_constant(self) -> bool {
        self.gate() == 0
    }

    pub fn negated_if(self, negates: bool) -> Self {
        Self(self.0 ^ u32::from(negates))
    }

    fn positive(self) -> Self {
        Self::of(self.gate())
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

/// Its inputs are earlier gates.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gate {
    False,
    Free,
    And([Lit; 2]),
    Xor([Lit; 2]),
    /// Of a condition, the value for true and the value for false.
    Choice([Lit; 3]),
    Majority([Lit; 3]),
}

/// A bit for each of 128 inputs to the circuit.
pub type Lanes = u128;

impl Gate {
    pub fn inputs(&self) -> &[Lit] {
        match self {
            Self::False | Self::Free => &[],
            Self::And(two) | Self::Xor(two) => two,
            Self::Choice(three) | Self::Majority(three) => three,
        }
    }

    /// `None` if it is free.
    fn apply(self, values: &[Lanes]) -> Option<Lanes> {
        let of = |lit| lanes(values, lit);
        Some(match self {
            Self::Free => return None,
            Self::False => 0,
            Self::And([a, b]) => of(a) & of(b),
            Self::Xor([a, b]) => of(a) ^ of(b),
            Self::Choice([c, a, b]) => (of(c) & of(a)) | (!of(c) & of(b)),
            Self::Majority([a, b, c]) => (of(a) & of(b)) | (of(c) & (of(a) | of(b))),
        })
    }
}

fn lanes(values: &[Lanes], lit: Lit) -> Lanes {
    if lit.is_negated() { !values[lit.gate()] } else { values[lit.gate()] }
}

/// The value of every gate, for one input.
pub struct Assignment(Vec<Lanes>);

impl Assignment {
    pub fn holds(&self, lit: Lit) -> bool {
        lanes(&self.0, lit) != 0
    }

    /// The bits start with the least significant.
    pub fn number(&self, bits: &[Lit]) -> u128 {
        bits.iter().rfold(0, |number, &bit| (number << 1) | u128::from(self.holds(bit)))
    }
}

pub struct Circuit {
    pub gates: Vec<Gate>,
    /// What every input of interest makes true.
    pub premises: Vec<Lit>,
    /// How many gates were asked for, be they new or not.
    pub work: usize,
    samples: Vec<Lanes>,
    /// For each gate, itself or the constant that the premises make it.
    known: Vec<Lit>,
    ids: FxHashMap<Gate, Lit>,
    rng: Rng,
}

impl Circuit {
    pub fn new() -> Self {
        let (premises, ids, rng) = (Vec::new(), FxHashMap::default(), Rng::with_seed(0));
        Self { gates: vec![Gate::False], premises, work: 0, samples: vec![0], known: vec![Lit::FALSE], ids, rng }
    }

    pub fn sample(&self, lit: Lit) -> Lanes {
        lanes(&self.samples, lit)
    }

    /// The samples that meet the premises.
    pub fn valid_samples(&self) -> Lanes {
        self.premises.iter().fold(Lanes::MAX, |all, &premise| all & self.sample(premise))
    }

    pub fn assignment(&self, is_set: impl Fn(usize) -> bool) -> Assignment {
        let mut values = Vec::with_capacity(self.gates.len());
        for (index, gate) in self.gates.iter().enumerate() {
            values.push(gate.apply(&values).unwrap_or_else(|| if is_set(index) { Lanes::MAX } else { 0 }));
        }
        Assignment(values)
    }

    /// Adds a premise. Later gates take it, and each part of it if it is a conjunction, for true.
    pub fn assume(&mut self, premise: Lit) {
        self.premises.push(premise);
        let mut facts = vec![premise];
        while let Some(fact) = facts.pop() {
            if !self.settled(fact).is_constant() {
                self.known[fact.gate()] = Lit::constant(!fact.is_negated());
                if let (Gate::And(parts), false) = (self.gates[fact.gate()], fact.is_negated()) {
                    facts.extend(parts);
                }
            }
        }
    }

    pub fn settled(&self, lit: Lit) -> Lit {
        self.known[lit.gate()].negated_if(lit.is_negated())
    }

    /// In a quarter of the samples it is mostly false, and in another mostly true.
    pub fn free(&mut self) -> Lit {
        const QUARTER: Lanes = u32::MAX as Lanes;
        let [any, one, other] = [(); 3].map(|()| self.rng.u128(..));
        self.push(Gate::Free, ((any & !(QUARTER & (one | other))) | ((QUARTER << 32) & (one | other))) & !1)
    }

    fn push(&mut self, gate: Gate, sample: Lanes) -> Lit {
        let lit = Lit::of(self.gates.len());
        self.gates.push(gate);
        self.samples.push(sample);
        self.known.push(lit);
        lit
    }

    fn intern(&mut self, gate: Gate) -> Lit {
        self.work += 1;
        if let Some(&lit) = self.ids.get(&gate) {
            return self.settled(lit);
        }
        let lit = self.push(gate, gate.apply(&self.samples).unwrap_or(0));
        self.ids.insert(gate, lit);
        lit
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        match [a.min(b), a.max(b)] {
            [Lit::FALSE, _] => Lit::FALSE,
            [a, b] if a == Lit::TRUE || a == b => b,
            [a, b] if a == !b => Lit::FALSE,
            sorted => self.intern(Gate::And(sorted)),
        }
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn all(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        lits.into_iter().fold(Lit::TRUE, |all, lit| self.and(all, lit))
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let positive = match [a.min(b).positive(), a.max(b).positive()] {
            [Lit::FALSE, other] => other,
            [a, b] if a == b => Lit::FALSE,
            sorted => self.intern(Gate::Xor(sorted)),
        };
        positive.negated_if(a.is_negated() != b.is_negated())
    }

    pub fn choose(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        match (condition, then, otherwise) {
            (Lit::FALSE, ..) => otherwise,
            _ if condition.is_negated() => self.choose(!condition, otherwise, then),
            _ if then == otherwise => then,
            _ if then == !otherwise => self.xor(condition, otherwise),
            _ if then == Lit::TRUE || then == condition => self.or(condition, otherwise),
            _ if then == Lit::FALSE || then == !condition => self.and(!condition, otherwise),
            _ if otherwise == Lit::TRUE || otherwise == !condition => self.or(!condition, then),
            _ if otherwise == Lit::FALSE || otherwise == condition => self.and(condition, then),
            _ if then.is_negated() => !self.intern(Gate::Choice([condition, !then, !otherwise])),
            _ => self.intern(Gate::Choice([condition, then, otherwise])),
        }
    }

    pub fn majority(&mut self, mut inputs: [Lit; 3]) -> Lit {
        inputs.sort_unstable();
        match inputs {
            [a, b, c] if a == b || b == c => b,
            [a, b, c] if a == !b => c,
            [a, b, c] if b == !c => a,
            [Lit::FALSE, b, c] => self.and(b, c),
            [Lit::TRUE, b, c] => self.or(b, c),
            [a, b, c] if a.is_negated() => !self.intern(Gate::Majority([!a, !b, !c])),
            sorted => self.intern(Gate::Majority(sorted)),
        }
    }
}
