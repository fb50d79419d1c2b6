//! The record of each operand type. A plain immediate uses LLVM's own methods, and any other gets functions in the header.

use super::{Exporter, Record, cxx};
use crate::export::formula::{ANY, Formula};
use crate::export::riscv::Relocation;
use crate::export::text::{self, tablegen_string};
use crate::model::{Bits, Immediate, Instruction, Mapping, OperandKind, OperandTypeId, Place};

/// LLVM's own decoders take no wider field.
const WIDEST_PLAIN: u32 = 32;

impl Exporter<'_, '_> {
    /// The record for an operand of an instruction, whether LLVM has that already or not.
    pub(super) fn operand_of(&mut self, instruction: &Instruction, index: usize) -> String {
        let operand = &instruction.operands[index];
        match Relocation::of(self.isa, instruction, index) {
            Some(Relocation::Branch) => "bare_simm13_lsb0".to_owned(),
            Some(Relocation::Jump) => "simm21_lsb0_jal".to_owned(),
            None => self.operand(operand.ty, operand.placed(), &instruction.place),
        }
    }

    /// `user` is blamed for what the type loses.
    pub(super) fn operand(&mut self, id: OperandTypeId, placed: u64, user: &Place) -> String {
        if let Some(name) = self.operands.get(&(id, placed)) {
            return name.clone();
        }
        let name = match &self.isa.operands.types[id].kind {
            OperandKind::Register(class) => self.register_operand(id, class, placed, user),
            OperandKind::Immediate(immediate) => self.immediate(id, immediate, placed, user),
        };
        self.operands.insert((id, placed), name.clone());
        name
    }

    fn immediate(&mut self, id: OperandTypeId, immediate: &Immediate, placed: u64, user: &Place) -> String {
        let (ty, is_riscv) = (&self.isa.operands.types[id], self.names.target.is_riscv);
        let (name, camel) = (self.names.lower(&ty.name), self.names.camel(&ty.name));
        let (bits, extension) = (immediate.field_bits, self.names.target.extension.clone());
        let is_identity = matches!(immediate.mapping, Mapping::Linear { bias: 0, shift: 0 });
        let is_plain = is_riscv && is_identity && ty.is_total && placed == Bits::low(bits) && bits <= WIDEST_PLAIN;
        let sign = if ty.min < 0 { 'S' } else { 'U' };
        let formula = Formula::new(self.isa);

        let mut parser = Record::new(format!("{camel}AsmOperand : AsmOperandClass"));
        let word = if is_riscv { "XLenVT".to_owned() } else { self.isa.target.word_type().to_string() };
        // A `CompressPat` wants both this leaf and the predicate below.
        let legality = cxx::predicate(&formula, formula.is_legal(ty, formula.input("Imm", ANY)));
        let mut operand = Record::new(format!("{name} : Operand<{word}>, ImmLeaf<{word}, {}>", cxx::block(&legality)));
        operand.comment = Some(text::comment(&ty.legal));
        let (predicate, decoder) = if is_plain {
            (format!("is{sign}Imm<{bits}>"), format!("\"decode{sign}ImmOperand<{bits}>\""))
        } else {
            self.output.has_own_predicates = true;
            (format!("is{extension}{sign}Imm<{}>", self.legality(&camel, ty)), self.decoder(&camel, ty, placed))
        };
        parser.set("Name", tablegen_string(&camel));
        parser.set("PredicateMethod", tablegen_string(&predicate));
        parser.set("RenderMethod", "\"addImmOperands\"");
        parser.set("DiagnosticType", format!("\"Invalid{camel}\""));
        // TableGen puts this between quotes in C++ as it is.
        parser.set("DiagnosticString", text::assembly_string(&format!("operand must be {}", ty.legal)));
        operand.set("ParserMatchClass", format!("{camel}AsmOperand"));
        operand.set("OperandType", "\"OPERAND_IMMEDIATE\"");
        operand.set(
            "EncoderMethod",
            if is_riscv && is_identity { "\"getImmOpValue\"".to_owned() } else { self.encoder(&camel, ty) },
        );
        operand.set("DecoderMethod", decoder);
        if !immediate.names.is_empty() {
            self.output.has_named_values = true;
            parser.set("ParserMethod", format!("\"parse{extension}Name<{}>\"", self.finder(&camel, immediate)));
            operand.set("PrintMethod", self.printer(&camel, immediate));
        }
        let mut lines =
            ["if (!MCOp.isImm())", "  return false;", "int64_t Imm = MCOp.getImm();"].map(str::to_owned).to_vec();
        lines.extend(legality);
        operand.set("MCOperandPredicate", cxx::block(&lines).replace('\n', "\n  "));
        self.output.operands.extend([parser, operand]);

        if immediate.pc_relative {
            self.omit(user, format!("a `{}` is a number and never a label: no fixup of LLVM's fits it", ty.name));
        }
        if let Some(caveat) = formula.caveat() {
            self.omit(user, format!("`{}` may take less: {caveat}", ty.name));
        }
        name
    }
}
