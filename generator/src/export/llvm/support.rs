//! The header's functions, which LLVM's generated parser, encoder, decoder and printer call.

use super::cxx::{self, Case, Function};
use super::{Exporter, names};
use crate::export::formula::{ANY, Check, Formula, Outcome};
use crate::export::text::{self, c_string, tablegen_string};
use crate::model::{Class, Immediate, Instruction, InstructionId, OperandType};

const FAIL: &str = "  return MCDisassembler::Fail;";
const SUCCEED: &str = "return MCDisassembler::Success;";

/// LLVM passes no field to the decoder of an operand that has no bits.
fn decoder_parameters(placed: u64) -> &'static str {
    match placed {
        0 => "MCInst &Inst, const MCDisassembler *",
        _ => "MCInst &Inst, int64_t Field, uint64_t, const MCDisassembler *",
    }
}

impl Exporter<'_, '_> {
    /// Adds a function, and gives its whole name.
    fn function(&mut self, result: &str, name: String, parameters: &str, lines: Vec<String>) -> String {
        self.output.functions.push(Function {
            comment: None,
            signature: format!("{result} {name}({parameters})"),
            lines,
        });
        format!("{}::{name}", self.names.target.support)
    }

    pub(super) fn legality(&mut self, name: &str, ty: &OperandType) -> String {
        let formula = Formula::new(self.isa);
        let lines = cxx::predicate(&formula, formula.is_legal(ty, formula.input("Imm", ANY)));
        let path = self.function("bool", format!("is{name}"), "int64_t Imm", lines);
        if let Some(function) = self.output.functions.last_mut() {
            function.comment = Some(text::comment(&format!("`{}`: {}", ty.name, ty.legal)));
        }
        path
    }

    /// This one and those below give the name as a string of TableGen.
    pub(super) fn encoder(&mut self, name: &str, ty: &OperandType) -> String {
        let formula = Formula::new(self.isa);
        let field = formula.encode(ty, formula.input("Imm", ANY)).value;
        let mut lines = vec!["[[maybe_unused]] int64_t Imm = Inst.getOperand(OpNo).getImm();".to_owned()];
        lines.extend(cxx::lines(&formula, &[field], |printer| vec![format!("return {};", printer.value(field))]));
        let parameters = "const MCInst &Inst, unsigned OpNo, SmallVectorImpl<MCFixup> &, const MCSubtargetInfo &";
        tablegen_string(&self.function("uint64_t", format!("encode{name}"), parameters, lines))
    }

    pub(super) fn decoder(&mut self, name: &str, ty: &OperandType, placed: u64) -> String {
        let formula = Formula::new(self.isa);
        let field = if placed == 0 { formula.constant(0) } else { formula.input("Field", 0..=placed as i64) };
        let Outcome { value, succeeds: is_legal, .. } = formula.decode(ty, field, placed);
        let lines = cxx::lines(&formula, &[value, !is_legal], |printer| {
            let refusal = (!is_legal.is_true()).then(|| [format!("if ({})", printer.test(!is_legal)), FAIL.to_owned()]);
            let success =
                [format!("Inst.addOperand(MCOperand::createImm({}));", printer.value(value)), SUCCEED.to_owned()];
            refusal.into_iter().flatten().chain(success).collect()
        });
        tablegen_string(&self.function(
            "MCDisassembler::DecodeStatus",
            format!("decode{name}"),
            decoder_parameters(placed),
            lines,
        ))
    }

    pub(super) fn register_decoder(&mut self, name: &str, class: &Class, placed: u64) -> String {
        let mut lines = vec![format!("switch ({}) {{", if placed == 0 { "0" } else { "Field" })];
        for &number in &class.numbers {
            let register = self.member(class, number);
            lines.push(format!("case {}:", number & placed as i64));
            lines.push(format!("  Inst.addOperand(MCOperand::createReg({}::{register}));", self.names.target.target));
            lines.push(format!("  {SUCCEED}"));
        }
        lines.extend(["default:", FAIL, "}"].map(str::to_owned));
        tablegen_string(&self.function(
            "MCDisassembler::DecodeStatus",
            format!("decode{name}"),
            decoder_parameters(placed),
            lines,
        ))
    }

    pub(super) fn printer(&mut self, name: &str, immediate: &Immediate) -> String {
        let mut lines = vec!["switch (int64_t Imm = Inst->getOperand(OpNo).getImm()) {".to_owned()];
        for same in immediate.names.chunk_by(|a, b| a.value == b.value) {
            lines.extend([
                format!("case {}:", same[0].value),
                format!("  OS << {};", c_string(&same[0].name)),
                "  return;".to_owned(),
            ]);
        }
        lines.extend(["default:", "  OS << Imm;", "}"].map(str::to_owned));
        let subtarget = if self.names.target.is_riscv { "const MCSubtargetInfo &, " } else { "" };
        let parameters = format!("const MCInst *Inst, unsigned OpNo, {subtarget}raw_ostream &OS");
        tablegen_string(&self.function("void", format!("print{name}"), &parameters, lines))
    }

    /// Gives the bare name of the function from a name to its value.
    pub(super) fn finder(&mut self, name: &str, immediate: &Immediate) -> String {
        let tests = immediate.names.iter().flat_map(|named| {
            [format!("if (Name.equals_insensitive({}))", c_string(&named.name)), format!("  return {};", named.value)]
        });
        let lines = tests.chain(["return std::nullopt;".to_owned()]).collect();
        self.function("std::optional<int64_t>", format!("find{name}"), "StringRef Name", lines)
    }

    /// Adds the case that compares the bits which an instruction holds twice. LLVM's decoder does not.
    pub(super) fn copies(&mut self, id: InstructionId, instruction: &Instruction) {
        let tests = instruction.operands.iter().flat_map(|operand| {
            let bits = operand.copies.iter().flat_map(|copy| (0..copy.field.width).map(move |bit| (copy, bit)));
            bits.map(|(copy, bit)| {
                format!("Bit({}) == Bit({})", copy.at + bit, operand.position_of(copy.field.low + bit))
            })
        });
        let tests: Vec<_> = tests.collect();
        if !tests.is_empty() {
            let label = format!("{}::{}", self.names.target.target, self.names.instruction(self.isa, id));
            let lines = vec![format!("return {};", tests.join(" &&\n           "))];
            self.output.copies.push(Case { label, lines, is_block: false });
        }
    }

    /// Adds the case that refuses what an instruction's condition or a narrower instruction rules out.
    pub(super) fn restrictions(&mut self, id: InstructionId, instruction: &Instruction) {
        let formula = Formula::new(self.isa);
        let types = || instruction.operands.iter().map(|operand| &self.isa.operands.types[operand.ty]);
        let names = names::variables(instruction.operands.iter().map(|operand| operand.name.as_str()));
        let values: Vec<_> = types().zip(&names).map(|(ty, name)| formula.input(name, ty.min..=ty.max)).collect();
        let mut checks = formula.restrictions(instruction, &values);
        checks.retain(|check| !check.holds.is_true());
        let failures: Vec<_> = checks.iter().map(|check| !check.holds).collect();
        let reads = formula.any(failures.iter().copied()).needs(&values).into_iter().map(|index| {
            let position = instruction.ports().position(|port| port.operand == index).unwrap_or(0);
            let name = &names[index];
            match self.isa.operands.types[instruction.operands[index].ty].class() {
                Some(_) => format!("int64_t {name} = MRI.getEncodingValue(Inst.getOperand({position}).getReg());"),
                None => format!("int64_t {name} = Inst.getOperand({position}).getImm();"),
            }
        });
        let tests = cxx::lines(&formula, &failures, |printer| {
            let test = |check: &Check<'_>| {
                [format!("if ({})", printer.test(!check.holds)), format!("  return {};", c_string(&check.message))]
            };
            checks.iter().flat_map(test).chain(["break;".to_owned()]).collect()
        });
        if !checks.is_empty() {
            let label = format!("{}::{}", self.names.target.target, self.names.instruction(self.isa, id));
            self.output.restrictions.push(Case { label, lines: reads.chain(tests).collect(), is_block: true });
        }
        if let Some(caveat) = formula.caveat() {
            self.omit(&instruction.place, format!("`{}` may take less: {caveat}", instruction.name));
        }
    }
}
