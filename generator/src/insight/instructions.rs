//! Instructions and operands, summed up.

use isakit_dsl::{Record, Span};

use super::Insight;
use crate::export::sample::{self, Sample};
use crate::model::{Instruction, InstructionId, Isa};
use crate::rust::picture;

/// What there is to say of an instruction.
#[derive(Debug)]
pub struct InstructionCard {
    /// The name of its record.
    pub name: String,
    /// As `add rd, rs1, rs2`.
    pub syntax: String,
    /// Two lines: the positions of its fields, and what they hold.
    pub diagram: String,
    /// A legal line of assembly.
    pub example: String,
    /// That line's word, in hex.
    pub word: String,
    /// Its outputs, and then its inputs.
    pub operands: Vec<OperandCard>,
    /// The C prototype of each builtin that compiles to it.
    pub builtins: Vec<String>,
}

/// An entry of an instruction's `outs` or `ins`.
#[derive(Debug)]
pub struct OperandCard {
    /// Without its `$`.
    pub name: String,
    /// The name of its register class or its immediate.
    pub ty: String,
    /// Its legal values, in words.
    pub legal: String,
    /// Its name in the dag, with the `$`.
    pub place: Option<Span>,
}

impl Insight {
    /// The instruction that a record is, unless it has an error or is left out.
    pub fn instruction(&self, record: Record<'_>) -> Option<InstructionCard> {
        let isa = self.isa.as_ref()?;
        let id = isa.instructions.position(|it| it.name == record.qualified_name())?;
        let instruction = &isa.instructions[id];
        let sample = Sample::new(isa, instruction);
        Some(InstructionCard {
            name: record.name().to_owned(),
            syntax: instruction.syntax.fill(|index| instruction.operands[index].name.clone()),
            diagram: picture::table(isa, instruction),
            example: sample::line(isa, instruction, &sample.values),
            word: instruction.hex(sample.encoding.word()),
            operands: operands(isa, instruction),
            builtins: builtins(isa, id),
        })
    }

    /// The same for its operands alone.
    pub fn operands(&self, record: Record<'_>) -> Vec<OperandCard> {
        let found =
            |isa: &Isa| Some(operands(isa, isa.instructions.iter().find(|it| it.name == record.qualified_name())?));
        self.isa.as_ref().and_then(found).unwrap_or_default()
    }

    /// The legal values of a register class or an immediate, in words.
    pub fn legal_values(&self, record: Record<'_>) -> Option<&str> {
        let class = record.field("RegClass").and_then(|field| field.value().as_record()).unwrap_or(record);
        let types = &self.isa.as_ref()?.operands.types;
        let named = |name: &str| types.iter().find(|ty| ty.name == name);
        named(class.qualified_name()).or_else(|| named(class.name())).map(|ty| ty.legal.as_str())
    }
}

fn operands(isa: &Isa, instruction: &Instruction) -> Vec<OperandCard> {
    let cards = instruction.ports().map(|port| {
        let ty = &isa.operands.types[instruction.operands[port.operand].ty];
        OperandCard { name: port.name.clone(), ty: ty.name.clone(), legal: ty.legal.clone(), place: port.place }
    });
    cards.collect()
}

fn builtins(isa: &Isa, id: InstructionId) -> Vec<String> {
    let selects = |&pattern: &usize| isa.patterns[pattern].to.instructions().iter().any(|(own, _)| *own == id);
    isa.builtins.iter().filter(|builtin| builtin.patterns.iter().any(selects)).map(|it| it.prototype()).collect()
}
