//! The module of each file of instructions: for each, its encoder, the decoder of its operands, and its description.

use std::collections::BTreeMap;

use codegen::{Function, Scope};

use super::layer::BASE;
use super::names::InstructionNames;
use super::{Emitter, MOST_ARGUMENTS, commas, parenthesised};
use crate::model::{BitRange, Bits, Instruction, InstructionId, ModuleId, Operand};

impl Emitter<'_> {
    pub(super) fn extensions(&self) -> BTreeMap<ModuleId, Scope> {
        let mut scopes = BTreeMap::new();
        for (id, instruction, names) in self.instructions() {
            let scope = scopes.entry(instruction.module).or_insert_with(Scope::new);
            scope.raw(self.instruction_description(id));
            let breaks = instruction.condition.as_ref().map(|condition| {
                let operands: Vec<_> = instruction.ports().map(|port| port.operand).collect();
                let value = |port: usize| {
                    self.as_value(&names.operands[operands[port]], instruction.operands[operands[port]].ty)
                };
                self.fails(&self.call(scope, &format!("condition_{}", names.snake), condition, value), condition)
            });
            scope.push_fn(self.encoder(instruction, names, breaks.as_deref()));
            scope.push_fn(self.operand_decoder(instruction, names, breaks.as_deref()));
        }
        scopes
    }

    /// The path of an instruction's item, such as `decode_addi`, from the module `from`.
    pub(super) fn item_path(&self, id: InstructionId, from: Option<ModuleId>, item: impl Fn(&str) -> String) -> String {
        let (module, item) = (self.isa.instructions[id].module, item(&self.names.instructions[id].snake));
        match &self.names.modules[module] {
            name if !self.layer.has(id) => format!("{BASE}::{name}::{item}"),
            _ if from == Some(module) => item,
            name => format!("{name}::{item}"),
        }
    }

    /// ```text
    /// pub fn encode_addi(rd: Gpr, rs1: Gpr, imm12: i32) -> Result<Encoding, EncodeError> {
    ///     let mut word = 0x00000013;
    ///     word |= (rd as u64) << 7;
    ///     word |= operands::SIMM12.encode("imm12", imm12 as i64)? << 20;
    ///     Ok(Encoding::new(word, 4, ByteOrder::Little))
    /// }
    /// ```
    fn encoder(&self, instruction: &Instruction, names: &InstructionNames, breaks: Option<&str>) -> Function {
        let (word, mnemonic) = (&names.word, &instruction.syntax.mnemonic);
        let mut function = Function::new(format!("encode_{}", names.snake));
        function.vis("pub").ret("Result<Encoding, EncodeError>");
        if instruction.operands.len() > MOST_ARGUMENTS {
            function.allow("clippy::too_many_arguments");
        }
        let mutable = if instruction.operands.iter().any(|operand| !operand.pieces.is_empty()) { "mut" } else { "" };
        function.line(format!("let {mutable} {word}: u64 = {};", instruction.hex(instruction.value)));
        for (operand, variable) in instruction.operands.iter().zip(&names.operands) {
            function.arg(variable, self.rust_type(operand.ty)).line(self.deposit(operand, variable, names));
        }
        if let Some((breaks, condition)) = breaks.zip(instruction.condition.as_ref()) {
            let error =
                format!("EncodeError::Condition {{ mnemonic: {mnemonic:?}, condition: {:?} }}", condition.text());
            function.line(format!("if {breaks} {{ return Err({error}); }}"));
        }
        for &id in &instruction.narrower {
            let narrow = &self.isa.instructions[id];
            let decoder = self.item_path(id, Some(instruction.module), |snake| format!("decode_{snake}"));
            let error = format!("EncodeError::Shadowed {{ mnemonic: {mnemonic:?}, by: {:?} }}", narrow.syntax.mnemonic);
            let tests =
                compare(word, narrow, narrow.mask()).into_iter().chain([format!("{decoder}({word}).is_some()")]);
            function.line(format!("if {} {{ return Err({error}); }}", tests.collect::<Vec<_>>().join(" && ")));
        }
        function.line(format!("Ok(Encoding::new({word}, {}, {}))", instruction.size, self.byte_order()));
        function
    }

    /// The statements that check an operand and put it in the word.
    fn deposit(&self, operand: &Operand, variable: &str, names: &InstructionNames) -> String {
        let ty = &self.isa.operands.types[operand.ty];
        let is_whole_file =
            ty.class().is_some_and(|class| class.numbers.len() == self.isa.operands.files[class.file].registers.len());
        let checked = format!(
            "{}.encode({:?}, {})?",
            self.type_path(operand.ty),
            operand.name,
            self.as_value(variable, operand.ty)
        );
        let pieces: Vec<_> = operand.pieces.iter().chain(&operand.copies).collect();
        let value = if is_whole_file { format!("({variable} as u64)") } else { checked.clone() };
        let (mut code, field) = match pieces.len() {
            0 => return format!("{checked};"),
            1 => (String::new(), value),
            _ if is_whole_file => (String::new(), value),
            _ => (format!("let {} = {value};", names.field), names.field.clone()),
        };
        for piece in pieces {
            let is_top = (ty.varying | ty.constant) >> piece.field.high() <= 1;
            let moved = moved(&field, piece.field, !is_top, piece.at);
            let bare = moved.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).filter(|_| moved == field);
            code += &format!("{} |= {};", names.word, bare.unwrap_or(&moved));
        }
        code
    }

    /// It takes a word whose fixed bits are the instruction's.
    ///
    /// ```text
    /// pub fn decode_addi(word: u64) -> Option<Inst> {
    ///     let rd = operands::decode_gpr((word >> 7) & 0x1f);
    ///     let imm12 = operands::decode_simm12((word >> 20) & 0xfff);
    ///     Some(Inst::Addi { rd, imm12 })
    /// }
    /// ```
    fn operand_decoder(&self, instruction: &Instruction, names: &InstructionNames, breaks: Option<&str>) -> Function {
        let word = &names.word;
        let unused = if instruction.operands.iter().all(|operand| operand.pieces.is_empty()) { "_" } else { "" };
        let mut function = Function::new(format!("decode_{}", names.snake));
        function.vis("pub").attr("inline").arg(format!("{unused}{word}"), "u64").ret("Option<Inst>");
        for (operand, variable) in instruction.operands.iter().zip(&names.operands) {
            for copy in &operand.copies {
                for bit in 0..copy.field.width {
                    let (first, second) = (operand.position_of(copy.field.low + bit), copy.at + bit);
                    let read = |low| parenthesised(&moved(word, BitRange { low, width: 1 }, true, 0));
                    function.line(format!("if {} != {} {{ return None; }}", read(first), read(second)));
                }
            }
            function.line(format!("let {variable} = {};", self.extract(operand, word)));
        }
        if let Some(breaks) = breaks {
            function.line(format!("if {breaks} {{ return None; }}"));
        }
        function.line(format!("Some(Inst::{})", names.construction()));
        function
    }

    /// An operand's value in a word.
    fn extract(&self, operand: &Operand, word: &str) -> String {
        let ty = &self.isa.operands.types[operand.ty];
        if ty.is_single() {
            let number = || format!("{}_{}", ty.min, self.rust_type(operand.ty));
            return self.enum_of(operand.ty).map_or_else(number, |names| names.path(ty.min));
        }
        let parts: Vec<_> =
            operand.pieces.iter().map(|piece| moved(word, piece.word(), true, piece.field.low)).collect();
        let field = match parts.as_slice() {
            [only] => only.clone(),
            _ => parts.iter().map(|part| parenthesised(part)).collect::<Vec<_>>().join(" | "),
        };
        if operand.placed() != ty.varying {
            return format!("{}?", self.enum_match(operand.ty, &field, operand.placed()));
        }
        format!(
            "operands::decode_{}({field}){}",
            self.names.ty(operand.ty).snake,
            if self.can_refuse(operand.ty) { "?" } else { "" }
        )
    }
}

impl InstructionNames {
    /// The variant with a variable for each operand, as a value or as a pattern.
    pub(super) fn construction(&self) -> String {
        if self.operands.is_empty() {
            self.variant.clone()
        } else {
            format!("{} {{ {} }}", self.variant, commas(&self.operands))
        }
    }
}

/// The bits `from` of `value`, moved to start at bit `to`.
pub(super) fn moved(value: &str, from: BitRange, needs_mask: bool, to: u32) -> String {
    let steps = [
        (from.low > 0).then(|| format!(">> {}", from.low)),
        needs_mask.then(|| format!("& {:#x}", Bits::low(from.width))),
        (to > 0).then(|| format!("<< {to}")),
    ];
    let mut steps = steps.into_iter().flatten();
    let first = steps.next().map_or(value.to_owned(), |step| format!("{value} {step}"));
    steps.fold(first, |so_far, step| format!("({so_far}) {step}"))
}

/// Whether the bits `mask` of a word are an instruction's, unless there are none.
pub(super) fn compare(word: &str, instruction: &Instruction, mask: u64) -> Option<String> {
    let masked = if mask == u64::MAX { word.to_owned() } else { format!("{word} & {}", instruction.hex(mask)) };
    (mask != 0).then(|| format!("{masked} == {}", instruction.hex(instruction.value & mask)))
}
