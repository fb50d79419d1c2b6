//! The enum of all instructions, and what it can do.

use codegen::{Impl, Scope};

use super::layer::Part;
use super::{Emitter, commas, picture, tidy};

impl Emitter<'_> {
    pub(super) fn inst(&self) -> Scope {
        let mut scope = Scope::new();
        self.variants(&mut scope);
        let methods = scope.new_impl("Inst");
        self.encode(methods);
        self.to_raw(methods);
        self.of_raw(methods);
        if self.layer.part == Part::Whole {
            let mnemonic = methods.new_fn("mnemonic").vis("pub").doc("Its own mnemonic, and never an alias's.");
            mnemonic
                .arg_self()
                .ret("&'static str")
                .line("tables::ISA.instructions[self.to_raw().opcode].form.mnemonic");
            text_conversions(&mut scope);
        }
        scope
    }

    /// ```text
    /// pub enum Inst { Addi { rd: Gpr, rs1: Gpr, imm12: i32 }, ... }
    /// ```
    fn variants(&self, scope: &mut Scope) {
        let item = scope.new_enum("Inst").vis("pub").derive("Clone, Copy");
        item.r#macro(self.derive_for_users("Debug, PartialEq, Eq, Hash"));
        // The library's files may gain instructions in a later release.
        if self.isa.modules.iter().any(|module| module.in_library) {
            item.r#macro("#[non_exhaustive]");
        }
        item.doc("An instruction with its operands. Registers that are tied are one operand.");
        for (_, instruction, names) in self.instructions() {
            let variant = item.new_variant(&names.variant);
            variant.doc(picture::doc(self.isa, instruction));
            for (operand, name) in instruction.operands.iter().zip(&names.operands) {
                let legal = tidy::doc_text(&self.isa.operands.types[operand.ty].legal);
                variant.new_named(name, self.rust_type(operand.ty)).doc(format!("`{legal}`"));
            }
        }
    }

    /// ```text
    /// match self { Self::Addi { rd, rs1, imm12 } => i::encode_addi(rd, rs1, imm12), ... }
    /// ```
    fn encode(&self, methods: &mut Impl) {
        let arms = self.instructions().map(|(id, _, names)| {
            let encoder = self.item_path(id, None, |snake| format!("encode_{snake}"));
            format!("Self::{} => {encoder}({}),", names.construction(), commas(&names.operands))
        });
        let function = methods.new_fn("encode").vis("pub").arg_self().ret("Result<Encoding, EncodeError>");
        function.doc("Its bytes. An operand that does not fit is an error, and is never cut to size.");
        function.line(format!("match self {{ {} }}", arms.collect::<String>()));
    }

    /// ```text
    /// match self { Self::Addi { rd, rs1, imm12 } => RawInst::new(18, &[rd as i64, rs1 as i64, imm12 as i64]), ... }
    /// ```
    fn to_raw(&self, methods: &mut Impl) {
        let arms = self.instructions().map(|(id, _, names)| {
            let operands = self.isa.instructions[id].operands.iter().zip(&names.operands);
            let values = commas(operands.map(|(operand, name)| self.as_value(name, operand.ty)));
            format!("Self::{} => RawInst::new({}, &[{values}]),", names.construction(), id.index())
        });
        let function = methods.new_fn("to_raw").vis("pub").arg_self().ret("RawInst");
        function.doc("The form in which tools that work on any instruction set take it.");
        function.line(format!("match self {{ {} }}", arms.collect::<String>()));
    }

    /// ```text
    /// match raw.opcode { 18 => Self::Addi { rd: Gpr::from_number(operands[0])?, ... }, ... }
    /// ```
    fn of_raw(&self, methods: &mut Impl) {
        let arms = self.instructions().map(|(id, _, names)| {
            let operands = self.isa.instructions[id].operands.iter().zip(&names.operands).enumerate();
            let fields = commas(operands.map(|(index, (operand, name))| match self.rust_type(operand.ty) {
                "i64" => format!("{name}: raw.operands[{index}]"),
                "i32" => format!("{name}: raw.small({index})?"),
                other => format!("{name}: {other}::from_number(raw.operands[{index}])?"),
            }));
            let fields = if fields.is_empty() { fields } else { format!("{{ {fields} }}") };
            format!("{} => Some(Self::{} {fields}),", id.index(), names.variant)
        });
        let function = methods.new_fn("from_raw").vis("pub").arg("raw", "&RawInst").ret("Option<Self>");
        function.doc("The inverse of [`Self::to_raw`].");
        function.line(format!("match raw.opcode {{ {} _ => None }}", arms.collect::<String>()));
    }
}

fn text_conversions(scope: &mut Scope) {
    let display = scope.new_impl("Inst").impl_trait("core::fmt::Display").new_fn("fmt").arg_ref_self();
    display.doc("The mnemonic, a tab and the operands. An alias is used where one fits, except by `{:#}`.");
    display.arg("f", "&mut core::fmt::Formatter<'_>").ret("core::fmt::Result");
    display.line("tables::ISA.display(&self.to_raw(), f)");

    let parse =
        scope.new_impl("Inst").impl_trait("core::str::FromStr").associate_type("Err", "ParseError").new_fn("from_str");
    parse
        .doc("Assembles one instruction, with no label or comment.")
        .arg("text", "&str")
        .ret("Result<Self, ParseError>");
    parse.line("let parsed = tables::ISA.parse(text, &ParseOptions::default(), &|_| Symbol::Undefined)?;");
    parse.line("Ok(Self::from_raw(&parsed.inst).expect(\"the parser has encoded it\"))");
}
