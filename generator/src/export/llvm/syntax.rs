//! Which lines RISC-V's parser can read, and the operand that lets it read `register(base)`.

use super::{Exporter, Record};
use crate::export::riscv::Bank;
use crate::export::text::tablegen_string;
use crate::model::{Class, Isa, OperandTypeId, Place, Syntax, Token};

/// Whether the parser makes the registers of a class as the class has them. It narrows and pairs only LLVM's own.
fn is_parsed_as_is(isa: &Isa, class: &Class) -> bool {
    !matches!(Bank::of(isa, class.file), Some(Bank::Pair | Bank::Single))
}

/// Whether a base follows the operand at `index`.
pub(super) fn is_offset(syntax: &Syntax, index: usize) -> bool {
    let mut pairs = syntax.tokens.windows(2);
    pairs.any(|pair| matches!(pair, [Token::Operand(own), Token::Text(next)] if *own == index && next.trim() == "("))
}

/// Whether it can split the line: commas between operands, of which one may be `offset(base)` or `(base)`.
pub(super) fn is_parsable(isa: &Isa, syntax: &Syntax, types: &[OperandTypeId]) -> bool {
    // A number, any register, or a register that can be an offset.
    let line = syntax.fill(|index| match isa.operands.types[types[index]].class() {
        None => "\x01".to_owned(),
        Some(class) => if is_parsed_as_is(isa, class) { "\x03" } else { "\x02" }.to_owned(),
    });
    let is_word = |text: &str| text.chars().all(|it| it.is_ascii_alphanumeric() || "._".contains(it));
    let is_operand = |text: &str| {
        let solid: Vec<_> = text.bytes().filter(|it| !it.is_ascii_whitespace()).collect();
        matches!(solid[..], [] | [1..=3] | [b'(', 2 | 3, b')'] | [1 | 3, b'(', 2 | 3, b')'])
    };
    is_word(&syntax.mnemonic) && line[syntax.mnemonic.len()..].split(',').all(is_operand)
}

impl Exporter<'_, '_> {
    /// `types` has that of each of the syntax's operands.
    pub(super) fn report_syntax(&mut self, syntax: &Syntax, types: &[OperandTypeId], place: &Place) {
        if self.names.target.is_riscv && !is_parsable(self.isa, syntax, types) {
            let line = syntax.fill(|_| "_".to_owned());
            self.omit(place, format!("`{line}` is printed, but LLVM's parser needs C++ to read such a line"));
        }
    }

    /// The record for the operand at `index`, if that is a register with a base after it. Its word holds the bits `placed`.
    pub(super) fn offset_register(
        &mut self,
        syntax: &Syntax,
        index: usize,
        (id, placed): (OperandTypeId, u64),
        user: &Place,
    ) -> Option<String> {
        let ty = &self.isa.operands.types[id];
        let class = ty.class().filter(|class| self.names.target.is_riscv && is_parsed_as_is(self.isa, class))?;
        if !is_offset(syntax, index) {
            return None;
        }
        if let Some(name) = self.offsets.get(&(id, placed)) {
            return Some(name.clone());
        }
        let (own, name) = (self.class(id, class, user), self.names.camel(&format!("{}_offset", ty.name)));
        let extension = &self.names.target.extension;
        let mut parser = Record::new(format!("{name}AsmOperand : AsmOperandClass"));
        parser.set("Name", tablegen_string(&name));
        parser.set("ParserMethod", format!("\"parse{extension}Offset\""));
        parser.set("PredicateMethod", format!("\"is{extension}Register<RISCV::{own}RegClassID>\""));
        parser.set("RenderMethod", "\"addRegOperands\"");
        let mut operand = Record::new(format!("{name} : RegisterOperand<{own}>"));
        operand.set("ParserMatchClass", format!("{name}AsmOperand"));
        if placed != ty.varying {
            operand.set("DecoderMethod", self.register_decoder(&name, class, placed));
        }
        self.output.operands.0.extend([parser, operand]);
        self.amend_registers(&name);
        self.output.has_offset_registers = true;
        self.offsets.insert((id, placed), name.clone());
        Some(name)
    }
}
