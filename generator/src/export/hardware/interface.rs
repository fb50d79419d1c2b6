//! `NAME_pcpi.v` and `NAME_cfu.v`, which join the unit to a core, and what each bus cannot carry.

use isakit_dsl::{Diagnostic, Report, Severity};
use serde::Serialize;

use super::carried::{Carried, RD, lies_in};
use super::decoder::Decoder;
use super::unit;
use crate::GeneratedFile;
use crate::export::{Escape, Scope, render, text};
use crate::model::{Arg, BitRange, Input, Instruction, Isa};

const OPCODE: u64 = 0x7f;
const CUSTOM_0: u64 = 0x0b;
const FUNCT3: BitRange = BitRange { low: 12, width: 3 };
const FUNCT7: BitRange = BitRange { low: 25, width: 7 };

/// The narrowest way to the unit that has room for something. Each has room for all that the one before has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) enum Reach {
    Cfu,
    Pcpi,
    /// A program on a core that has all of the unit.
    Core,
    /// Only the testbench.
    Ports,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Obstacle {
    #[error("has registers of 64 bits")]
    Wide,
    #[error("reads a third register, or one outside the fields of `rs1` and `rs2`")]
    ThirdRegister,
    #[error("writes a register outside the field of `rd`")]
    Destination,
    #[error("is not in the opcode `OPC_CUSTOM_0`")]
    Opcode,
    #[error("needs bits of `{0}` that lie outside `funct7` and `funct3`")]
    Hidden(String),
    #[error("has no result, and the core would write the register in bits 11 to 7")]
    NoResult,
    #[error("can trap")]
    Traps,
    #[error("may have the same `funct7` and `funct3` as `{0}`")]
    Ambiguous(String),
}

impl Obstacle {
    fn reach(&self) -> Reach {
        if matches!(self, Self::Wide | Self::ThirdRegister | Self::Destination) { Reach::Core } else { Reach::Pcpi }
    }
}

fn function_id(word: u64) -> u64 {
    FUNCT7.extract(word) << FUNCT3.width | FUNCT3.extract(word)
}

fn fits(isa: &Isa, carried: &Carried<'_>) -> Result<(), Obstacle> {
    let (instruction, visible) = (carried.instruction, FUNCT7.mask() | FUNCT3.mask() | OPCODE);
    let is_register = |position: usize| isa.operands.types[instruction.operands[position].ty].class().is_some();
    let has_immediate = !(0..instruction.operands.len()).all(is_register);
    let is_needed = |position: usize| {
        let mut inputs = carried.behaviour.inputs.iter().enumerate();
        let is_number = |input: &Input| matches!(input, Input::Number(it) if *it == Arg::Slot(position));
        !is_register(position)
            || inputs.any(|(at, input)| is_number(input) && carried.behaviour.semantics.body.reads(at))
            || (has_immediate
                && instruction.condition_operands().any(|it| it.name == instruction.operands[position].name))
    };
    let hidden = instruction.operands.iter().enumerate().find(|&(at, it)| it.bits & !visible != 0 && is_needed(at));
    let is_alike = |other: &&Instruction| {
        let differences = (other.pattern() ^ instruction.pattern()) & other.mask() & instruction.mask();
        !std::ptr::eq(*other, instruction) && other.size == instruction.size && differences & visible == 0
    };
    let names_zero = instruction.mask() & RD.mask() == RD.mask() && RD.extract(instruction.pattern()) == 0;
    Err(match carried.destination {
        _ if isa.target.word.bits() != 32 => Obstacle::Wide,
        _ if carried.sources[2].is_some() => Obstacle::ThirdRegister,
        Some(operand) if !lies_in(isa, instruction, operand, RD) => Obstacle::Destination,
        _ if instruction.mask() & OPCODE != OPCODE || instruction.pattern() & OPCODE != CUSTOM_0 => Obstacle::Opcode,
        None if !names_zero => Obstacle::NoResult,
        _ if carried.can_trap() => Obstacle::Traps,
        _ => match (hidden, isa.instructions.iter().find(is_alike)) {
            (Some((_, operand)), _) => Obstacle::Hidden(operand.name.clone()),
            (None, Some(other)) => Obstacle::Ambiguous(other.name.clone()),
            (None, None) => return Ok(()),
        },
    })
}

pub(super) fn reach(isa: &Isa, carried: &Carried<'_>) -> Reach {
    fits(isa, carried).map_or_else(|obstacle| obstacle.reach(), |()| Reach::Cfu)
}

#[derive(Serialize)]
struct Wrapper {
    name: String,
    /// The parameters of what it leaves out.
    absent: Vec<String>,
    functions: Vec<Function>,
}

#[derive(Serialize)]
struct Function {
    mnemonic: String,
    /// For `casez`.
    id: String,
    /// The bits of a legal word that the bus does not carry, in hex.
    rest: String,
}

impl Function {
    fn new(instruction: &Instruction) -> Self {
        let (mask, pattern) = (function_id(instruction.mask()), function_id(instruction.pattern()));
        let digit = |bit: u32| ["?", "?", "0", "1"][(2 * (mask >> bit & 1) + (pattern >> bit & 1)) as usize];
        let digits = |bits: std::ops::Range<u32>| bits.rev().map(digit).collect::<String>();
        Self {
            mnemonic: text::comment(&instruction.syntax.mnemonic),
            id: format!("{}_{}", digits(3..10), digits(0..3)),
            rest: format!("{:08x}", instruction.example & !(FUNCT7.mask() | FUNCT3.mask())),
        }
    }
}

pub(super) fn files(
    scope: &Scope<'_>,
    decoder: &Decoder,
    all: &[Carried<'_>],
    report: &mut Report,
) -> Vec<GeneratedFile> {
    if scope.isa.target.word.bits() != 32 {
        report
            .push(Diagnostic::new(Severity::Note, "PCPI and the CFU bus are 32 bits wide, so neither gets a wrapper"));
        return Vec::new();
    }
    for carried in all {
        let Err(obstacle) = fits(scope.isa, carried) else { continue };
        let who =
            if obstacle.reach() == Reach::Core { "the PCPI and CFU wrappers leave" } else { "the CFU wrapper leaves" };
        let message = format!("{who} out `{}`: it {obstacle}", carried.instruction.name);
        let mnemonic = &carried.instruction.syntax.mnemonic;
        let warning = Diagnostic::warning(carried.instruction.place.span, message).note(format!(
            "`isakit cc` still uses it, unless it is given `--no-select {mnemonic}` and no builtin is called"
        ));
        let help =
            "an accumulator in `rd` is a third register: let the compiler add the result, or keep the sum in `State`";
        report.push(if matches!(obstacle, Obstacle::ThirdRegister) { warning.help(help) } else { warning });
    }
    let wrappers = [
        (Reach::Pcpi, "pcpi", include_str!("../../../templates/hardware/pcpi.v.tera")),
        (Reach::Cfu, "cfu", include_str!("../../../templates/hardware/cfu.v.tera")),
    ];
    let files = wrappers.map(|(bus, suffix, template)| {
        let (present, absent): (Vec<_>, Vec<_>) = all.iter().partition(|carried| reach(scope.isa, carried) <= bus);
        let wrapper = Wrapper {
            name: scope.name(),
            absent: absent.into_iter().map(|carried| unit::parameter(decoder, carried)).collect(),
            functions: present.into_iter().map(|carried| Function::new(carried.instruction)).collect(),
        };
        GeneratedFile {
            path: format!("{}_{suffix}.v", wrapper.name),
            text: render(template, &wrapper, Escape::Nothing),
        }
    });
    files.into()
}
