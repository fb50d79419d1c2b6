//! The standard instructions that put a loop's count in a register.

use isakit_runtime::RawInst;

use super::trips::Formula;
use super::verdict::Obstacle;
use crate::selection::gpr::Gpr;
use crate::selection::late::known::wrapped;
use crate::selection::target::Target;
use crate::standard;

/// The bits of a constant that `addi` adds, below those of `lui`.
const LOW_BITS: u32 = 12;

pub(super) struct Code<'c, 'a> {
    target: &'c Target<'a>,
    /// The registers that it may overwrite.
    free: &'c [Gpr],
    pub insts: Vec<RawInst>,
}

impl<'c, 'a> Code<'c, 'a> {
    pub fn new(target: &'c Target<'a>, free: &'c [Gpr]) -> Self {
        Self { target, free, insts: Vec::new() }
    }

    pub fn nop(&mut self) -> Result<(), Obstacle> {
        self.push("ADDI", Gpr::ZERO, &[0, 0]).map(drop)
    }

    /// Gives the register that then holds it, as does [`formula`](Self::formula).
    pub fn constant(&mut self, value: i64) -> Result<Gpr, Obstacle> {
        self.load(self.free(0)?, value)
    }

    pub fn formula(&mut self, Formula { plus, minus, before, factor, shift, after }: Formula) -> Result<Gpr, Obstacle> {
        let mut value = plus;
        if minus != Gpr::ZERO {
            value = self.push("SUB", self.free(0)?, &[value.number(), minus.number()])?;
        }
        if factor == 1 && shift == 0 {
            return self.add(value, before.wrapping_add(after));
        }
        value = self.add(value, before)?;
        if factor != 1 {
            (self.target.has("m") || self.target.has("zmmul")).then_some(()).ok_or(Obstacle::Stride)?;
            let factor = self.load(self.free(1)?, factor)?;
            value = self.push("MUL", self.free(0)?, &[value.number(), factor.number()])?;
        }
        if shift != 0 {
            value = self.push("SRLI", self.free(0)?, &[value.number(), shift.into()])?;
        }
        self.add(value, after)
    }

    fn free(&self, index: usize) -> Result<Gpr, Obstacle> {
        self.free.get(index).copied().ok_or(Obstacle::Registers)
    }

    fn push(&mut self, name: &str, result: Gpr, inputs: &[i64]) -> Result<Gpr, Obstacle> {
        let instruction = standard::instruction(self.target.backend, name).ok_or(Obstacle::Stride)?;
        self.insts.push(RawInst::new(instruction.opcode(), &[&[result.number()], inputs].concat()));
        Ok(result)
    }

    fn add(&mut self, value: Gpr, constant: i64) -> Result<Gpr, Obstacle> {
        match wrapped(constant, self.target.word) {
            0 => Ok(value),
            small if self.target.small.contains(&small) => self.push("ADDI", self.free(0)?, &[value.number(), small]),
            large => {
                let large = self.load(self.free(1)?, large)?;
                self.push("ADD", self.free(0)?, &[value.number(), large.number()])
            }
        }
    }

    /// In at most two instructions.
    fn load(&mut self, result: Gpr, value: i64) -> Result<Gpr, Obstacle> {
        let low = wrapped(value, LOW_BITS);
        let high = wrapped(value.wrapping_sub(low), self.target.word);
        let high = i32::try_from(high).or(Err(Obstacle::Stride))?.cast_unsigned();
        let base = if high == 0 { Gpr::ZERO } else { self.push("LUI", result, &[(high >> LOW_BITS).into()])? };
        if low != 0 || high == 0 { self.push("ADDI", result, &[base.number(), low]) } else { Ok(result) }
    }
}
