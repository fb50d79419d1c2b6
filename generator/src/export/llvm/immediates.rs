//! The record of each operand type: LLVM's own, or one with LLVM's methods, or else one with functions in the header.

use super::{Exporter, Record, cxx};
use crate::export::formula::{ANY, Formula};
use crate::export::riscv::Relocation;
use crate::export::text::{self, tablegen_string};
use crate::model::{Bits, Immediate, Instruction, Mapping, OperandKind, OperandType, OperandTypeId, Place};

/// LLVM's own decoders take no wider field.
const WIDEST_PLAIN: u32 = 32;

/// LLVM's 12-bit operand, which takes `%lo(symbol)` too.
pub(super) const LOW_PART: &str = "simm12_lo";

/// LLVM's own operands whose fields hold their whole values, and which are leaves of Pats too.
const LEAVES: &str =
    "uimm1 uimm2 uimm3 uimm4 uimm5 uimm6 uimm7 simm5 simm6 uimm7_lsb00 uimm8_lsb00 uimm8_lsb000 uimm9_lsb000";
/// Those that are not, and so cannot be in a `CompressPat`.
const NO_LEAVES: &str = "uimm8 uimm16 uimm20 uimm32";

/// The name that LLVM would give a type whose values are all the aligned ones of its field, as `uimm7_lsb00`.
pub(super) fn plain_name(ty: &OperandType) -> Option<String> {
    let immediate = ty.immediate().filter(|it| it.names.is_empty() && !it.pc_relative && ty.is_total)?;
    let (bits, zeros) = (64 - ty.varying.leading_zeros(), ty.varying.trailing_zeros());
    let is_identity = matches!(immediate.mapping, Mapping::Linear { bias: 0, shift: 0 });
    let is_whole = ty.constant == 0 && ty.varying != 0 && ty.varying >> zeros == Bits::low(bits - zeros);
    let suffix = if zeros > 0 { format!("_lsb{:0width$}", 0, width = zeros as usize) } else { String::new() };
    (is_identity && is_whole).then(|| format!("{}imm{bits}{suffix}", if ty.min < 0 { 's' } else { 'u' }))
}

impl Exporter<'_, '_> {
    fn has_aliases(&self) -> bool {
        let mut all = self.scope.instructions();
        self.scope.aliases().next().is_some() || all.any(|(_, instruction)| !instruction.expansions.is_empty())
    }

    /// LLVM's own operand for a type, if it has one that `is_leaf` needs.
    fn standard(&self, ty: &OperandType, is_leaf: bool) -> Option<String> {
        let others = NO_LEAVES.split(' ').filter(|_| !is_leaf);
        let name = plain_name(ty).filter(|_| self.names.target.is_riscv)?;
        LEAVES.split(' ').chain(others).any(|own| own == name).then_some(name)
    }

    /// The operand that matches a type's values in a Pat.
    pub(super) fn operand_leaf(&mut self, id: OperandTypeId, user: &Place) -> Option<String> {
        let ty = &self.isa.operands.types[id];
        if self.names.target.is_riscv && plain_name(ty).is_some_and(|name| name == "simm12") {
            return Some(LOW_PART.to_owned());
        }
        let is_own = self.standard(ty, false).is_none() && !ty.immediate()?.pc_relative;
        self.standard(ty, true).or_else(|| is_own.then(|| self.operand(id, ty.varying, user)))
    }

    /// Whether a symbol can stand for the operand at `index`: C++ that reads it as a number would fail on one.
    pub(super) fn takes_low_part(&self, instruction: &Instruction, index: usize) -> bool {
        let operand = &instruction.operands[index];
        let is_free = instruction.condition.is_none() && instruction.narrower.is_empty() && operand.copies.is_empty();
        is_free && plain_name(&self.isa.operands.types[operand.ty]).is_some_and(|name| name == "simm12")
    }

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
        let has_aliases = self.has_aliases();
        if let Some(name) = self.standard(ty, has_aliases).filter(|_| placed == ty.varying) {
            return name;
        }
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
        if has_aliases {
            operand.set("MCOperandPredicate", cxx::block(&lines).replace('\n', "\n  "));
        }
        self.output.operands.0.extend([parser, operand]);
        if !is_plain || immediate.pc_relative || immediate.omission.is_some() || !immediate.names.is_empty() {
            self.amend_immediate(&name, ty, immediate);
        }

        if immediate.pc_relative {
            self.omit(user, format!("a `{}` is a number and never a label: no fixup of LLVM's fits it", ty.name));
        }
        if let Some(caveat) = formula.caveat() {
            self.omit(user, format!("`{}` may take less: {caveat}", ty.name));
        }
        name
    }
}
