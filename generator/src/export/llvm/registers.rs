//! Registers and their classes: LLVM's own where it has them, and else new ones.

use super::{Exporter, Record};
use crate::export::riscv::Bank;
use crate::export::text::tablegen_string;
use crate::model::{Class, OperandTypeId, Place, Register, library_names};

/// The library's classes that LLVM has too, under the same names and with decoders for all their varying bits.
const STANDARD_CLASSES: [&str; 8] = ["GPR", "GPRNoX0", "GPRC", "GPRPair", "FPR32", "FPR64", "FPR32C", "FPR64C"];

impl Exporter<'_, '_> {
    pub(super) fn register(&mut self, register: &Register) -> String {
        if let Some(name) = self.names.register(self.isa, register) {
            return name;
        }
        let name = self.names.declare(register);
        let spellings: Vec<_> = register.spellings.iter().map(|spelling| tablegen_string(spelling)).collect();
        let mut record = match &spellings[..] {
            [others @ .., own] if self.names.target.is_riscv && !others.is_empty() => {
                let mut record = Record::new(format!("{name} : Register<{own}, [{}]>", others.join(", ")));
                record.set("RegAltNameIndices", "[ABIRegAltName]");
                record
            }
            // With no index for alternative names, the one that is printed must be its own.
            _ => Record::new(format!("{name} : Register<{}, [{}]>", spellings[0], spellings[1..].join(", "))),
        };
        record.set("Namespace", tablegen_string(&self.names.target.target));
        record.set("HWEncoding", register.number);
        record.body.extend(register.is_constant.then(|| "let isConstant = 1;".to_owned()));
        self.output.registers.push(record);
        name
    }

    /// The register with this number in the file of a class.
    pub(super) fn member(&mut self, class: &Class, number: i64) -> String {
        self.isa.operands.register(class.file, number).map(|register| self.register(register)).unwrap_or_default()
    }

    pub(super) fn class(&mut self, id: OperandTypeId, class: &Class, user: &Place) -> String {
        let (ty, bank) = (&self.isa.operands.types[id], Bank::of(self.isa, class.file));
        let name = library_names::declared(&ty.name);
        let standard = library_names::find(&self.isa.operands.types.raw, |it| &it.name, name);
        if bank.is_some() && STANDARD_CLASSES.contains(&name) && standard.is_some_and(|it| it.name == ty.name) {
            return name.to_owned();
        }
        if let Some(name) = self.classes.get(&id) {
            return name.clone();
        }
        let name = self.names.camel(&ty.name);
        let members = class.numbers.iter().map(|&number| self.member(class, number)).collect::<Vec<_>>().join(", ");
        let (types, width) = (
            class.types.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
            self.isa.operands.files[class.file].width.bits(),
        );
        // The intersection keeps LLVM's order of allocation.
        let mut record = Record::new(match bank.map(Bank::class) {
            Some("GPR") => format!("{name} : GPRRegisterClass<(and GPR, (add {members}))>"),
            Some(whole) => format!(
                "{name} : RISCVRegisterClass<{whole}.RegTypes, {whole}.Alignment, (and {whole}, (add {members}))>"
            ),
            None => format!(
                "{name} : RegisterClass<\"{}\", [{types}], {}, (add {members})>",
                self.names.target.target,
                width.max(8)
            ),
        });
        record.set("DecoderMethod", self.register_decoder(&name, class, ty.varying));
        let problem = match bank {
            Some(Bank::Pair | Bank::Single) => {
                Some("LLVM's parser needs a case in `validateTargetOperandClass` to take its registers")
            }
            None if self.names.target.is_riscv => {
                record.set("isAllocatable", 0);
                Some(
                    "its registers are assembled and disassembled, but LLVM needs C++ to allocate, copy and spill them",
                )
            }
            _ => None,
        };
        if let Some(problem) = problem {
            self.omit(user, format!("`{}` is a class of its own: {problem}", ty.name));
        }
        self.output.registers.push(record);
        self.amend_registers(&name);
        self.classes.insert(id, name.clone());
        name
    }

    /// The record for a register operand, of whose number an instruction holds the bits `placed`.
    pub(super) fn register_operand(&mut self, id: OperandTypeId, class: &Class, placed: u64, user: &Place) -> String {
        let (ty, own) = (&self.isa.operands.types[id], self.class(id, class, user));
        if placed == ty.varying {
            // LLVM parses a pair only as one of these two.
            return if own == Bank::Pair.class() { format!("{own}RV{}", self.isa.target.word.bits()) } else { own };
        }
        let name = self.names.camel(&format!("{}_op", ty.name));
        let mut record = Record::new(format!("{name} : RegisterOperand<{own}>"));
        record.set("DecoderMethod", self.register_decoder(&name, class, placed));
        self.output.operands.push(record);
        self.amend_registers(&name);
        name
    }
}
