//! Random instructions that make a loop, each of which has run once with no fault.

use std::io::{empty, sink};

use fastrand::Rng;
use isakit_runtime::{Backend, Instruction, OperandKind, RawInst};
use isakit_simulator::{Environment, Program, Simulator, Status};

use crate::elf::{ENTRY, executable};
use crate::toolchain::Width;

/// A stream writes none of these: two pointers to data, one to its own start, and a counter.
pub const KEPT: [&str; 4] = ["sp", "s0", "s1", "t6"];
/// The numbers of the registers that operands are. The first are the pointers, of which `a5` may be written.
const POOL: [i64; 14] = [2, 8, 9, 15, 0, 1, 5, 10, 11, 12, 13, 14, 20, 28];
const NUMBERS: [u128; 8] =
    [0, 1, u128::MAX, 1 << 31, 1 << 63, 0x7ff0_0000_0000_0000, 0x3ff8_0000_0000_0001, 0xffff_ffff_4049_0fdb];
pub const WORDS: usize = 96;

pub fn width(backend: Backend) -> Width {
    if backend.word_bits() == 32 { Width::Rv32 } else { Width::Rv64 }
}

pub fn load(backend: Backend, file: &[u8]) -> Simulator {
    let environment = Environment::new(["stream"]).stdin(empty()).stdout(sink()).stderr(sink());
    Simulator::load(backend, &Program::parse(file).unwrap(), environment).unwrap()
}

/// Gives every register a value, and the pointers theirs.
pub fn scatter(simulator: &mut Simulator, backend: Backend, data: u64, random: &mut Rng) {
    let mask = u128::MAX >> (128 - backend.word_bits());
    for number in POOL {
        let mut value = || {
            let usual = f64::from(random.i16(..)) / 7.0;
            let choices = [usual.to_bits().into(), u128::from((usual as f32).to_bits()) | !0 << 32, random.u128(..)];
            let among = if random.bool() { &choices[..] } else { &NUMBERS };
            *random.choice(among).unwrap()
        };
        simulator.set_register(&format!("x{number}"), value() & mask).unwrap();
        simulator.set_register(&format!("f{number}"), value() & u128::from(u64::MAX)).unwrap();
    }
    for (name, value) in [("sp", data), ("s0", data), ("a5", data), ("s1", ENTRY)] {
        simulator.set_register(name, value.into()).unwrap();
    }
}

pub fn bytes(backend: Backend, mnemonic: &str, operands: &[i64]) -> Vec<u8> {
    let opcode = backend.instructions().find(|it| it.mnemonic() == mnemonic).unwrap().opcode();
    backend.encode(&RawInst::new(opcode, operands), &mut String::new()).unwrap().as_bytes().to_vec()
}

pub struct Recipe<'a> {
    pub backend: Backend,
    pub instructions: &'a [Instruction],
    pub jumps_back: bool,
}

impl Recipe<'_> {
    fn candidate(&self, instruction: Instruction, at: u64, is_access: bool, random: &mut Rng) -> Option<Vec<u8>> {
        let operands = instruction.operands().map(|operand| {
            let (min, max) = operand.range().into_inner();
            match (operand.kind(), random.u8(..4)) {
                (OperandKind::Register, _) if is_access && operand.name() == "rs1" => POOL[random.usize(..4)],
                (OperandKind::Register, _) => POOL[random.usize(..POOL.len())],
                (OperandKind::PcRelative, choice) => {
                    4 * random.i64(if self.jumps_back && choice == 0 { -6..0 } else { 1..5 }) - (at % 4) as i64
                }
                (_, 0) => *random.choice(&[min, max]).unwrap(),
                (_, 1) => random.i64(0..8) * operand.step(),
                _ => min + random.i64(0..=(max - min) / operand.step()) * operand.step(),
            }
        });
        let inst = RawInst::new(instruction.opcode(), &Vec::from_iter(operands));
        let encoding = self.backend.encode(&inst, &mut String::new())?;
        self.backend.outputs(&inst).all(|name| !KEPT.contains(&name)).then(|| encoding.as_bytes().to_vec())
    }

    /// [`WORDS`] words, of which the last few are `nop`s, so that no jump leaves them. Each starts an instruction.
    pub fn stream(&self, random: &mut Rng) -> Vec<u8> {
        let mut trial = load(self.backend, &executable(width(self.backend), &[0; WORDS]));
        let data = trial.register("sp").unwrap() as u64 / 16 * 16 - 0x4000;
        let mut stream = bytes(self.backend, "addi", &[15, 8, 0]);
        while stream.len() < 4 * (WORDS - 6) || !stream.len().is_multiple_of(4) {
            let (at, instruction) = (ENTRY + stream.len() as u64, *random.choice(self.instructions).unwrap());
            let size = instruction.example().as_bytes().len() as u64;
            if at % 4 + size > 4 {
                stream.extend(bytes(self.backend, "c.nop", &[]));
                continue;
            }
            let mut is_access = false;
            let attempt = |_| {
                let candidate = self.candidate(instruction, at, is_access, random)?;
                scatter(&mut trial, self.backend, data, random);
                trial.set_memory(at, &candidate).unwrap();
                trial.set_pc(at);
                let (status, next, start) = (trial.step(), trial.pc(), if self.jumps_back { ENTRY } else { at + 1 });
                is_access |= status != Status::Paused;
                let stays = next == at + size || (next.is_multiple_of(4) && (start..=at + 16).contains(&next));
                let is_near = |pointer: u128| pointer.abs_diff(data.into()) < 64;
                let keeps = trial.register("sp") == Ok(data.into());
                // A jump back that is always taken would leave the rest unreached.
                let is_endless = next <= at && instruction.mnemonic().contains('j');
                (status == Status::Paused && stays && keeps && !is_endless && trial.register("a5").is_ok_and(is_near))
                    .then_some(candidate)
            };
            stream.extend((0..40).find_map(attempt).unwrap_or_default());
        }
        let nop = bytes(self.backend, "addi", &[0, 0, 0]);
        stream.extend(nop.iter().cycle().take(4 * WORDS - stream.len()));
        stream
    }
}
