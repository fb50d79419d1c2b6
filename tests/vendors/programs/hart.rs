//! Runs one instruction on many inputs, and compares all that it may change with what a formula gives.
//!
//! Formulas work on exact integers. Three consecutive registers are varied: a0 to a2, or r1 to r3.

use std::collections::BTreeMap;

const PC: u64 = 0x100;

/// All that an instruction can see or change.
#[derive(Clone, Debug, PartialEq)]
pub struct World {
    bits: u32,
    big_endian: bool,
    first: usize,
    pub registers: [u64; 32],
    pub stored: BTreeMap<u64, u8>,
    pub target: Option<u64>,
    /// An address that can be neither read nor written.
    pub hole: Option<u64>,
}

/// The low `bits` of a value, as a number without a sign.
pub fn unsigned(value: i128, bits: u32) -> i128 {
    value.rem_euclid(1 << bits)
}

/// The low `bits` of a value, in two's complement.
pub fn signed(value: i128, bits: u32) -> i128 {
    let half = 1 << (bits - 1);
    unsigned(value + half, bits) - half
}

fn scramble(seed: u64) -> u64 {
    let mixed = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(32)
}

impl World {
    fn word(&self, value: i128) -> u64 {
        unsigned(value, self.bits) as u64
    }

    /// The addresses of an access's bytes, from the least significant.
    fn places(&self, address: i128, size: u32) -> Vec<u64> {
        let offset = |index| if self.big_endian { size - 1 - index } else { index };
        (0..size).map(|index| self.word(address).wrapping_add(offset(index).into())).collect()
    }

    pub fn pc(&self) -> u64 {
        PC
    }

    /// What memory holds before the instruction.
    pub fn byte(address: u64) -> u8 {
        scramble(address) as u8
    }

    pub fn load(&self, address: i128, size: u32) -> i128 {
        self.places(address, size).iter().rev().fold(0, |value, &place| value * 256 + i128::from(Self::byte(place)))
    }

    pub fn store(&mut self, address: i128, size: u32, value: i128) {
        self.stored.extend(self.places(address, size).into_iter().zip(value.to_le_bytes()));
    }

    /// Sets one of the three registers.
    pub fn set(&mut self, index: usize, value: i128) {
        self.registers[self.first + index] = self.word(value);
    }

    pub fn branch_if(&mut self, taken: bool, distance: i128) {
        self.target = taken.then(|| self.word(i128::from(PC) + distance));
    }
}

/// Runs an instruction, and tells whether it finished.
pub type Step = Box<dyn Fn(&mut World) -> bool>;

/// One generated crate.
pub struct Hart {
    pub name: &'static str,
    pub bits: u32,
    pub big_endian: bool,
    /// The number of the first of the three registers.
    pub first: usize,
    /// Gives an instruction's opcode too.
    pub assemble: fn(&str) -> (usize, Step),
    /// The mnemonics of the instructions that are still to be run, by opcode.
    pub untried: BTreeMap<usize, &'static str>,
}

impl Hart {
    pub fn passes(mut self, checks: &[fn(&mut Self)]) {
        assert!(!self.untried.is_empty());
        checks.iter().for_each(|check| check(&mut self));
        assert!(self.untried.is_empty(), "{} never ran {:?}", self.name, self.untried.values());
    }

    fn world(&self, inputs: [i128; 3]) -> World {
        let &Self { bits, big_endian, first, .. } = self;
        let stored = BTreeMap::new();
        let mut world = World { bits, big_endian, first, registers: [0; 32], stored, target: None, hole: None };
        inputs.into_iter().enumerate().for_each(|(index, value)| world.set(index, value));
        world
    }

    /// Each pair of corners in each two of the registers, and then scrambled values.
    fn inputs(&self) -> impl Iterator<Item = [i128; 3]> + use<> {
        let (bits, top) = (self.bits, 1_i128 << (self.bits - 1));
        let corners = [0, 1, -1, 15, -16, 31, 0x80, 0x7fff, 0x8000, 0x7fff_ffff, 0x8000_0000, top - 1, top];
        let count = corners.len();
        let paired = (0..count * count).map(move |n| [n / count + n, n / count, n].map(|pick| corners[pick % count]));
        let scrambled = (0..64).map(|n| [0, 1, 2].map(|index| i128::from(scramble(3 * n + index))));
        paired.chain(scrambled).map(move |inputs| inputs.map(|value| signed(value, bits)))
    }

    fn compare(&mut self, text: &str, cases: impl Iterator<Item = [i128; 3]>, effect: impl Fn(&mut World, [i128; 3])) {
        let (opcode, step) = (self.assemble)(text);
        self.untried.remove(&opcode);
        for inputs in cases {
            let (mut found, mut expected) = (self.world(inputs), self.world(inputs));
            effect(&mut expected, inputs);
            assert!(step(&mut found), "{}: `{text}` traps on {inputs:?}", self.name);
            assert_eq!(found, expected, "{}: `{text}` on {inputs:?}", self.name);
        }
    }

    /// The instruction does `effect`, which is given the three registers as signed numbers, and nothing else.
    pub fn does(&mut self, text: &str, effect: impl Fn(&mut World, [i128; 3])) {
        self.compare(text, self.inputs(), effect);
    }

    /// It only sets the first register.
    pub fn computes(&mut self, text: &str, formula: impl Fn(i128, i128, i128) -> i128) {
        self.does(text, |world, [first, second, third]| world.set(0, formula(first, second, third)));
    }

    /// It sets the first register to `result` on these inputs.
    pub fn gives(&mut self, text: &str, inputs: [i128; 3], result: i128) {
        self.compare(text, [inputs].into_iter(), |world, _| world.set(0, result));
    }

    /// It traps when there is nothing at `hole`, and leaves the registers as they were.
    pub fn faults(&self, text: &str, inputs: [i128; 3], hole: u64) {
        let mut world = World { hole: Some(hole), ..self.world(inputs) };
        assert!(!(self.assemble)(text).1(&mut world), "{}: `{text}` does not trap", self.name);
        assert_eq!(world.registers, self.world(inputs).registers, "{}: `{text}`", self.name);
    }
}

/// The [`Hart`] of a generated crate, from its name, the first of the three registers, its byte order, and the starts
/// of the mnemonics that must be run.
macro_rules! hart {
    ($isa:ident, $file:ident[$first:expr], big_endian: $big_endian:expr, $prefixes:expr) => {{
        use $crate::hart::World;
        use $isa::runtime::{Machine, RawInst, Trap};

        struct Bus<'a>(&'a mut World);

        impl Machine for Bus<'_> {
            fn pc(&self) -> u64 {
                self.0.pc()
            }

            fn jump(&mut self, target: u64) {
                self.0.target = Some(target);
            }

            fn load<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Trap> {
                if self.0.hole == Some(address) {
                    return Err(Trap::Load(address));
                }
                Ok(std::array::from_fn(|index| World::byte(address.wrapping_add(index as u64))))
            }

            fn store<const N: usize>(&mut self, address: u64, bytes: [u8; N]) -> Result<(), Trap> {
                if self.0.hole == Some(address) {
                    return Err(Trap::Store(address));
                }
                self.0.stored.extend((0..).map(|index| address.wrapping_add(index)).zip(bytes));
                Ok(())
            }
        }

        let count: usize = env!(concat!("INSTRUCTIONS_", stringify!($isa))).parse().unwrap();
        let mut untried = std::collections::BTreeMap::new();
        for opcode in 0..count {
            let inst = $isa::Inst::from_raw(&RawInst { opcode, operands: Default::default() }).unwrap();
            assert!(inst.has_semantics(), "`{}` has no semantics", inst.mnemonic());
            if $prefixes.iter().any(|prefix| inst.mnemonic().starts_with(prefix)) {
                untried.insert(opcode, inst.mnemonic());
            }
        }
        Hart {
            name: stringify!($isa),
            bits: 8 * size_of_val(&$isa::State::new().$file[0]) as u32,
            big_endian: $big_endian,
            first: $first,
            untried,
            assemble: |text| {
                let inst: $isa::Inst = text.parse().unwrap_or_else(|error| panic!("`{text}`: {error}"));
                let step = move |world: &mut World| {
                    let mut state = $isa::State::new();
                    state.$file.iter_mut().zip(world.registers).for_each(|(to, from)| *to = from as _);
                    let finished = inst.execute(&mut state, &mut Bus(world)).is_ok();
                    world.registers.iter_mut().zip(state.$file).for_each(|(to, from)| *to = from.into());
                    finished
                };
                (inst.to_raw().opcode, Box::new(step))
            },
        }
    }};
}

pub(crate) use hart;
