//! The descriptions that the runtime's parser and printer, and isakit's tools, read.

use codegen::Scope;

use super::layer::{BASE, Part};
use super::{Emitter, commas, picture};
use crate::lower::Lowering;
use crate::model::{Alias, Arg, Expansion, InstructionId, Module, ModuleId, OperandTypeId, Syntax, Token};

const IR_LINE: usize = 2048;

/// One form of a mnemonic.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Spelling {
    mnemonic: String,
    /// An instruction's own form comes before every alias.
    alias: Option<(usize, usize)>,
    id: InstructionId,
}

impl Emitter<'_> {
    /// ```text
    /// pub static ISA: Isa = Isa { word_bits: 32, instructions: &[&i::LUI, ...], ... };
    /// pub static BACKEND: Table = Table::new(&ISA);
    /// ```
    pub(super) fn tables(&self) -> Scope {
        let target = &self.isa.target;
        let field_names = target.field_names.iter().map(|field| {
            format!("FieldName {{ name: {:?}, size: {}, bits: {:#x} }}", field.name, field.size, field.bits.mask())
        });
        let instructions = self.isa.instructions.indices().map(|id| self.description_path(id, None));
        let pragmas = if self.isa.pragmas.is_empty() { "&[]" } else { "super::pragmas::SCHEMAS" };
        let mut scope = self.raw_entry_points();
        if self.layer.part == Part::Base {
            return scope;
        }
        let [encoder, decoder] = match self.layer.part {
            Part::Top => [
                format!("|raw| {BASE}::tables::encode(raw).or_else(|| encode(raw))"),
                format!("|bytes| {BASE}::tables::decode(bytes).or_else(|_| decode(bytes))"),
            ],
            _ => ["encode", "decode"].map(str::to_owned),
        };
        scope.raw("/// The entry points through which isakit's tools and libraries use this instruction set.");
        scope.raw("pub static BACKEND: Table = Table::new(&ISA);");
        scope.raw(format!(
            "pub static ISA: Isa = Isa {{ word_bits: {}, byte_order: {}, parcel_size: {}, comment: {:?}, field_names: &[{}], \
             instructions: &[{}], spellings: &[{}], check_builtin: super::sema::check, \
             catalogue: &super::catalogue::CATALOGUE, selector: super::selector::select, \
             pragmas: {pragmas}, \
             encoder: {encoder}, decoder: {decoder}, ir: super::ir::IR, execution: EXECUTION }};",
            target.word.bits(),
            self.byte_order(),
            target.parcel_size,
            target.comment,
            commas(field_names),
            commas(instructions),
            commas(self.spellings()),
        ));
        let execution = |value| format!("const EXECUTION: Option<&Execution> = {value};");
        if self.is_crate {
            scope.raw(format!("#[cfg(isakit_quick)] {} #[cfg(not(isakit_quick))]", execution("None")));
        }
        scope.raw(execution("Some(&super::execute::EXECUTION)"));
        scope
    }

    fn raw_entry_points(&self) -> Scope {
        let mut scope = Scope::new();
        let encode = scope.new_fn("encode").vis("pub").arg("raw", "&RawInst");
        encode.ret("Option<Result<Encoding, EncodeError>>").line("Inst::from_raw(raw).map(Inst::encode)");
        let decode =
            scope.new_fn("decode").vis("pub").arg("bytes", "&[u8]").ret("Result<(RawInst, usize), DecodeError>");
        decode.line("decoder::decode(bytes).map(|(inst, size)| (inst.to_raw(), size))");
        scope
    }

    /// ```text
    /// pub const IR: &str = "QAUNaXNha2l0X2ZmbGFncwU...";
    /// ```
    pub(super) fn ir(&self) -> Scope {
        let text = Lowering::new(self.isa).instruction_set().to_text();
        let lines: Vec<_> = text.as_bytes().chunks(IR_LINE).map(String::from_utf8_lossy).collect();
        let mut scope = Scope::new();
        scope.raw(format!("pub const IR: &str = \"\\\n{}\";", lines.join("\\\n")));
        scope
    }

    pub(super) fn description_path(&self, id: InstructionId, from: Option<ModuleId>) -> String {
        format!("&{}", self.item_path(id, from, str::to_uppercase))
    }

    fn spellings(&self) -> impl Iterator<Item = String> {
        let mut spellings = Vec::new();
        for (id, instruction) in self.isa.instructions.iter_enumerated() {
            let spelling =
                |syntax: &Syntax, alias| Spelling { mnemonic: syntax.mnemonic.to_ascii_lowercase(), alias, id };
            spellings.push(spelling(&instruction.syntax, None));
            spellings.extend(
                instruction
                    .aliases
                    .iter()
                    .zip(0..)
                    .map(|(alias, index)| spelling(&alias.syntax, Some((alias.sequence, index)))),
            );
        }
        spellings.sort();
        spellings.into_iter().map(|Spelling { alias, id, .. }| {
            format!("Spelling({}, {:?})", self.description_path(id, None), alias.map(|(_, index)| index))
        })
    }

    /// ```text
    /// pub static ADDI: Instruction = Instruction { opcode: 18, name: "ADDI", form: Form { .. }, aliases: &[..], .. };
    /// ```
    pub(super) fn instruction_description(&self, id: InstructionId) -> String {
        let instruction = &self.isa.instructions[id];
        let module = &self.isa.modules[instruction.module];
        let operands = instruction.operands.iter().map(|operand| self.operand(&operand.name, operand.ty, operand.bits));
        format!(
            "{}pub static {}: Instruction = Instruction {{ opcode: {}, name: {:?}, owner: Owner::{}, extension: {:?}, form: {}, \
             outputs: {}, size: {}, fixed: {}, soft_fail: {:#x}, example: {}, aliases: &[{}], expansions: &[{}] }};",
            picture::doc(self.isa, instruction)
                .lines()
                .map(|line| format!("/// {line}").trim_end().to_owned() + "\n")
                .collect::<String>(),
            self.names.instructions[id].snake.to_uppercase(),
            id.index(),
            instruction.name,
            owner(module),
            module.extension.as_ref().filter(|_| module.in_library).map(|extension| &extension.name),
            form(&instruction.syntax, operands),
            instruction.outputs.len(),
            instruction.size,
            instruction.hex(instruction.fixed),
            instruction.soft_fail,
            instruction.hex(instruction.example),
            commas(instruction.aliases.iter().map(|alias| self.alias(alias))),
            commas(instruction.expansions.iter().map(|expansion| self.expansion(expansion, instruction.module))),
        )
    }

    fn operand(&self, name: &str, ty: OperandTypeId, bits: u64) -> String {
        format!("Operand::new({name:?}, &{}, {bits:#x})", self.type_path(ty))
    }

    fn alias(&self, alias: &Alias) -> String {
        let form = form(&alias.syntax, alias.slots.iter().map(|slot| self.operand(&slot.name, slot.ty, 0)));
        format!("Alias {{ form: {form}, args: {}, printed: Printed::{:?} }}", args(&alias.args), alias.printed)
    }

    fn expansion(&self, expansion: &Expansion, from: ModuleId) -> String {
        format!(
            "Expansion {{ variables: &[{}], narrow: {}, to: {}, wide: {}, printed: {} }}",
            commas(expansion.slots.iter().map(|slot| format!("&{}", self.type_path(slot.ty)))),
            args(&expansion.narrow),
            self.description_path(expansion.to, Some(from)),
            args(&expansion.wide),
            expansion.printed,
        )
    }
}

fn owner(module: &Module) -> &'static str {
    match &module.extension {
        _ if !module.in_library => "User",
        Some(extension) if !extension.standard => "Vendor",
        _ => "Library",
    }
}

/// What follows the mnemonic, with `$` and a hex digit for each operand.
pub(super) fn template(syntax: &Syntax) -> String {
    let tokens = syntax.tokens.iter().map(|token| match token {
        Token::Text(text) => text.replace('$', "$$"),
        Token::Operand(index) => format!("${index:x}"),
    });
    tokens.collect()
}

fn form(syntax: &Syntax, operands: impl Iterator<Item = String>) -> String {
    let (mnemonic, syntax) = (&syntax.mnemonic, template(syntax));
    format!("Form {{ mnemonic: {mnemonic:?}, syntax: {syntax:?}, operands: &[{}] }}", commas(operands))
}

pub(super) fn arg(arg: Arg) -> String {
    match arg {
        Arg::Slot(index) => format!("Arg::Variable({index})"),
        Arg::Fixed(value) => format!("Arg::Fixed({value})"),
    }
}

fn args(args: &[Arg]) -> String {
    format!("&[{}]", commas(args.iter().copied().map(arg)))
}
