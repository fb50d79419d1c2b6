//! The class of LLVM's that lays out most of an instruction's bits, and the `let`s for the rest.

use super::records::Record;
use crate::export::riscv::{self, Relocation};
use crate::export::text;
use crate::model::{Content, Instruction, Isa};

/// Some bits of the word, as runs from the field's top bit down.
#[derive(Clone, Copy)]
struct Field {
    name: &'static str,
    runs: &'static [[u32; 2]],
}

const FUNCT7: Field = Field { name: "funct7", runs: &[[31, 25]] };
const FUNCT2: Field = Field { name: "funct2", runs: &[[26, 25]] };
const FUNCT3: Field = Field { name: "funct3", runs: &[[14, 12]] };
const OPCODE: Field = Field { name: "opcode", runs: &[[6, 0]] };
const RS3: Field = Field { name: "rs3", runs: &[[31, 27]] };
const RS2: Field = Field { name: "rs2", runs: &[[24, 20]] };
const RS1: Field = Field { name: "rs1", runs: &[[19, 15]] };
const RD: Field = Field { name: "rd", runs: &[[11, 7]] };
const IMM_I: Field = Field { name: "imm12", runs: &[[31, 20]] };
const IMM_S: Field = Field { name: "imm12", runs: &[[31, 25], [11, 7]] };
const IMM_B: Field = Field { name: "imm12", runs: &[[31, 31], [7, 7], [30, 25], [11, 8]] };
const IMM_U: Field = Field { name: "imm20", runs: &[[31, 12]] };
const IMM_J: Field = Field { name: "imm20", runs: &[[31, 31], [19, 12], [20, 20], [30, 21]] };

impl Field {
    fn positions(self) -> impl Iterator<Item = u32> {
        self.runs.iter().flat_map(|&[high, low]| (low..=high).rev())
    }

    fn mask(self) -> u64 {
        self.positions().map(|position| 1 << position).sum()
    }

    /// Its bits as a literal, if an instruction has them all fixed.
    fn fixed(self, instruction: &Instruction) -> Option<String> {
        let digits = self.positions().map(|position| if instruction.value >> position & 1 == 1 { '1' } else { '0' });
        (instruction.fixed & self.mask() == self.mask()).then(|| format!("0b{}", digits.collect::<String>()))
    }
}

struct Format {
    class: &'static str,
    /// Its first template arguments. The opcode follows them.
    arguments: &'static [Field],
    fields: &'static [Field],
    /// The format chooses the fixup for a label.
    relocation: Option<Relocation>,
}

/// The first that fits is taken.
const FORMATS: [Format; 9] = [
    Format { class: "RVInstR", arguments: &[FUNCT7, FUNCT3], fields: &[RS2, RS1, RD], relocation: None },
    Format { class: "RVInstR4", arguments: &[FUNCT2, FUNCT3], fields: &[RS3, RS2, RS1, RD], relocation: None },
    Format { class: "RVInstI", arguments: &[FUNCT3], fields: &[IMM_I, RS1, RD], relocation: None },
    Format { class: "RVInstS", arguments: &[FUNCT3], fields: &[IMM_S, RS2, RS1], relocation: None },
    Format { class: "RVInstB", arguments: &[FUNCT3], fields: &[IMM_B, RS2, RS1], relocation: Some(Relocation::Branch) },
    Format { class: "RVInstU", arguments: &[], fields: &[IMM_U, RD], relocation: None },
    Format { class: "RVInstJ", arguments: &[], fields: &[IMM_J, RD], relocation: Some(Relocation::Jump) },
    Format { class: "RVInstRBase", arguments: &[FUNCT3], fields: &[RS2, RS1, RD], relocation: None },
    Format { class: "RVInstIBase", arguments: &[FUNCT3], fields: &[RS1, RD], relocation: None },
];

/// A class, and what it leaves to the record.
#[derive(Default)]
pub(super) struct Fit {
    pub class: String,
    /// Its template arguments before the operands, and after the syntax.
    pub before: Vec<String>,
    pub after: Vec<String>,
    /// The operand that lies where the fixup for `%lo(symbol)` goes.
    pub low_part: Option<usize>,
    /// The operands for which the class has a field of the same name.
    declared: Vec<usize>,
    /// The `let`s of its other fields.
    lines: Vec<String>,
    covered: u64,
}

/// The name of the major opcode.
fn opcode<'a>(isa: &'a Isa, instruction: &Instruction) -> Option<&'a str> {
    OPCODE.fixed(instruction).filter(|_| instruction.size == 4 && riscv::is_riscv(isa))?;
    let named = isa.surroundings.opcodes.iter().find(|it| it.value as u64 == instruction.value & OPCODE.mask())?;
    Some(&named.name)
}

impl Format {
    /// `names` has one for each operand, and `ports` all that the record's lists have.
    fn fit(&self, isa: &Isa, instruction: &Instruction, names: &[String], ports: &[String]) -> Option<Fit> {
        let mut fit = Fit { class: self.class.to_owned(), covered: OPCODE.mask(), ..Fit::default() };
        for field in self.arguments {
            fit.before.push(field.fixed(instruction)?);
            fit.covered |= field.mask();
        }
        fit.before.push(opcode(isa, instruction)?.to_owned());
        for &field in self.fields {
            fit.covered |= field.mask();
            let holder = instruction.operands.iter().position(|operand| {
                operand.placed().trailing_ones() == field.mask().count_ones()
                    && operand.positions().eq(field.positions())
            });
            if holder.is_some() && field.name == IMM_I.name && self.relocation.is_none() {
                fit.low_part = holder;
            }
            if let Some(index) = holder.filter(|&index| names[index] == field.name) {
                fit.declared.push(index);
                continue;
            }
            // The classes below can give a number these bits under its own name.
            let is_number = |index: usize| isa.operands.types[instruction.operands[index].ty].class().is_none();
            let is_misnamed = [RS2.name, RS3.name].contains(&field.name) && holder.is_some_and(is_number);
            if is_misnamed || ports.iter().any(|port| port == field.name) {
                return None;
            }
            let is_zero = instruction.value & field.mask() == 0;
            let fixed = field.fixed(instruction).map(|bits| if is_zero { "0".to_owned() } else { bits });
            fit.lines.push(format!("let {} = {};", field.name, fixed.or(holder.map(|index| names[index].clone()))?));
        }
        Some(fit)
    }
}

impl Fit {
    pub fn of_riscv(isa: &Isa, instruction: &Instruction, names: &[String], ports: &[String]) -> Self {
        let relocation = (0..names.len()).find_map(|index| Relocation::of(isa, instruction, index));
        let mut formats = FORMATS.iter().filter(|format| format.relocation == relocation);
        formats.find_map(|format| format.fit(isa, instruction, names, ports)).unwrap_or_else(|| {
            let format = match relocation {
                Some(Relocation::Branch) => "B",
                Some(Relocation::Jump) => "J",
                None => "Other",
            };
            let bits = if instruction.size == 4 { String::new() } else { (8 * instruction.size).to_string() };
            let after = vec!["[]".to_owned(), format!("InstFormat{format}")];
            Self { class: format!("RVInst{bits}"), after, ..Self::default() }
        })
    }

    /// With a class that lays out nothing.
    pub fn bare(class: String) -> Self {
        Self { class, ..Self::default() }
    }

    /// Adds the bits that the class does not lay out.
    pub fn complete(self, isa: &Isa, instruction: &Instruction, names: &[String], record: &mut Record) {
        let widths: Vec<_> = instruction.operands.iter().map(|operand| 64 - operand.placed().leading_zeros()).collect();
        let own = (0..names.len()).filter(|index| !self.declared.contains(index));
        record.body.extend(own.map(|index| format!("bits<{}> {};", widths[index], names[index])));
        record.body.extend((!record.body.is_empty()).then(String::new));
        record.body.extend(self.lines);
        for cell in instruction.cells(&isa.target).into_iter().filter(|cell| cell.bits.mask() & self.covered == 0) {
            let (value, name) = match (cell.content, opcode(isa, instruction)) {
                (Content::Fixed(_), Some(opcode)) if cell.bits.mask() == OPCODE.mask() => {
                    (format!("{opcode}.Value"), None)
                }
                (Content::Fixed(name), _) => (format!("0b{}", cell.label), name),
                (Content::Operand(index, field), _) if field.width == widths[index] => (names[index].clone(), None),
                (Content::Operand(index, field), _) => (format!("{}{{{field}}}", names[index]), None),
            };
            let comment = name.map(|name| format!(" // {}", text::comment(name))).unwrap_or_default();
            record.body.push(format!("let Inst{{{}}} = {value};{comment}", cell.bits));
        }
        if instruction.soft_fail != 0 {
            let bits = 8 * instruction.size as usize;
            record.body.push(format!("field bits<{bits}> SoftFail = 0b{:0bits$b};", instruction.soft_fail));
        }
    }
}
