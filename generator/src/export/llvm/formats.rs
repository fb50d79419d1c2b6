//! The class of LLVM's that lays out most of an instruction's bits, and the `let`s for the rest.

use super::records::Record;
use crate::export::riscv::{self, Relocation};
use crate::export::text;
use crate::model::{Content, Instruction, Isa, Operand, library_names};

/// A field of LLVM's classes, and what in the library says where it lies.
#[derive(Clone, Copy)]
enum Field {
    /// Where the manual's field of this name is.
    Named(&'static str),
    /// The third source, in the place of `funct5`.
    Third,
    /// Where a standard instruction has its immediate.
    Immediate { name: &'static str, like: &'static str },
}

const FUNCT7: Field = Field::Named("funct7");
const FUNCT2: Field = Field::Named("funct2");
const FUNCT3: Field = Field::Named("funct3");
const OPCODE: Field = Field::Named("opcode");
const RS3: Field = Field::Third;
const RS2: Field = Field::Named("rs2");
const RS1: Field = Field::Named("rs1");
const RD: Field = Field::Named("rd");
const IMM_I: Field = Field::Immediate { name: "imm12", like: "ADDI" };
const IMM_S: Field = Field::Immediate { name: "imm12", like: "SW" };
const IMM_B: Field = Field::Immediate { name: "imm12", like: "BEQ" };
const IMM_U: Field = Field::Immediate { name: "imm20", like: "LUI" };
const IMM_J: Field = Field::Immediate { name: "imm20", like: "JAL" };

/// The bits of the word that hold a field, from its top bit down.
struct Positions(Vec<u32>);

impl Field {
    fn name(self) -> &'static str {
        match self {
            Self::Named(name) | Self::Immediate { name, .. } => name,
            Self::Third => "rs3",
        }
    }

    /// In an instruction of `size` bytes.
    fn positions(self, isa: &Isa, size: u32) -> Option<Positions> {
        Some(Positions(match self {
            Self::Named(name) => {
                let field = isa.target.field_names.iter().find(|field| field.name == name && field.size == size)?;
                (field.bits.low..=field.bits.high()).rev().collect()
            }
            Self::Third => return Self::Named("funct5").positions(isa, size),
            Self::Immediate { like, .. } => {
                let standard = library_names::find(&isa.instructions.raw, |it| &it.name, like)?;
                standard.operands.iter().find(|it| isa.operands.types[it.ty].class().is_none())?.positions().collect()
            }
        }))
    }
}

impl Positions {
    fn mask(&self) -> u64 {
        self.0.iter().map(|position| 1 << position).sum()
    }

    /// As a literal, if an instruction has them all fixed.
    fn fixed(&self, instruction: &Instruction) -> Option<String> {
        let digits = self.0.iter().map(|position| if instruction.value >> position & 1 == 1 { '1' } else { '0' });
        (instruction.fixed & self.mask() == self.mask()).then(|| format!("0b{}", digits.collect::<String>()))
    }

    /// The operand whose whole field they are.
    fn holder(&self, instruction: &Instruction) -> Option<usize> {
        let is_whole = |operand: &Operand| operand.placed().trailing_ones() as usize == self.0.len();
        instruction.operands.iter().position(|it| is_whole(it) && it.positions().eq(self.0.iter().copied()))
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

/// The major opcode, as `OPC_OP`, if `bits` are just its bits in an instruction of the usual size.
fn opcode<'a>(isa: &'a Isa, instruction: &Instruction, bits: u64) -> Option<&'a str> {
    let is_usual = instruction.size == 4 && riscv::is_riscv(isa);
    OPCODE.positions(isa, instruction.size).filter(|it| is_usual && it.mask() == bits)?.fixed(instruction)?;
    Some(&isa.surroundings.opcodes.iter().find(|it| it.value as u64 == instruction.value & bits)?.name)
}

impl Format {
    /// `names` has one for each operand, and `ports` all that the record's lists have.
    fn fit(&self, isa: &Isa, instruction: &Instruction, names: &[String], ports: &[String]) -> Option<Fit> {
        let covered = OPCODE.positions(isa, instruction.size)?.mask();
        let (opcode, class) = (opcode(isa, instruction, covered)?, self.class.to_owned());
        let mut fit = Fit { class, covered, ..Fit::default() };
        for field in self.arguments {
            let positions = field.positions(isa, instruction.size)?;
            fit.before.push(positions.fixed(instruction)?);
            fit.covered |= positions.mask();
        }
        fit.before.push(opcode.to_owned());
        for field in self.fields {
            let (name, positions) = (field.name(), field.positions(isa, instruction.size)?);
            let holder = positions.holder(instruction);
            fit.covered |= positions.mask();
            if name == IMM_I.name() && self.relocation.is_none() {
                fit.low_part = holder;
            }
            if let Some(index) = holder.filter(|&index| names[index] == name) {
                fit.declared.push(index);
                continue;
            }
            // The later classes can give a number these bits under its own name.
            let is_number = |index: usize| isa.operands.types[instruction.operands[index].ty].class().is_none();
            let is_misnamed = [RS2.name(), RS3.name()].contains(&name) && holder.is_some_and(is_number);
            if is_misnamed || ports.iter().any(|port| port == name) {
                return None;
            }
            let is_zero = instruction.value & positions.mask() == 0;
            let fixed = positions.fixed(instruction).map(|bits| if is_zero { "0".to_owned() } else { bits });
            fit.lines.push(format!("let {name} = {};", fixed.or(holder.map(|index| names[index].clone()))?));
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
            let (value, name) = match (cell.content, opcode(isa, instruction, cell.bits.mask())) {
                (Content::Fixed(_), Some(opcode)) => (format!("{opcode}.Value"), None),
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
