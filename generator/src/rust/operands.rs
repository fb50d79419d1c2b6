//! For each type of operand: its description, the field for a value, and the value for a field.

use codegen::Scope;
use rustc_hash::FxHashSet;

use super::calls::{sign_extended, widened};
use super::{Emitter, commas, parenthesised, tidy};
use crate::model::{Bits, Class, Immediate, Mapping, OperandKind, OperandType, OperandTypeId};

/// One type, as it is being written.
#[derive(Clone, Copy)]
struct Subject<'m> {
    id: OperandTypeId,
    ty: &'m OperandType,
    snake: &'m str,
}

impl Emitter<'_> {
    pub(super) fn operands(&self) -> Scope {
        let mut scope = Scope::new();
        let types = &self.isa.operands.types;
        // Only an instruction that holds all of a type's field calls its decoder.
        let operands = self.isa.instructions.iter().flat_map(|instruction| &instruction.operands);
        let whole: FxHashSet<_> =
            operands.filter(|own| own.placed() == types[own.ty].varying).map(|own| own.ty).collect();
        for (id, ty) in types.iter_enumerated() {
            let Some(names) = &self.names.types[id] else { continue };
            let subject = Subject { id, ty, snake: &names.snake };
            self.description(&mut scope, subject);
            match &ty.kind {
                OperandKind::Register(class) => register_field(&mut scope, subject, class),
                OperandKind::Immediate(immediate) => self.immediate_field(&mut scope, subject, immediate),
            }
            if whole.contains(&id) && !ty.is_single() {
                self.decode_function(&mut scope, subject);
            }
        }
        scope
    }

    /// The path of a type's description, from another module.
    pub(super) fn type_path(&self, id: OperandTypeId) -> String {
        format!("operands::{}", self.names.ty(id).snake.to_uppercase())
    }

    /// ```text
    /// pub static SIMM12: OperandType = OperandType { name: "simm12", legal: "-2048 to 2047", field: field_simm12, .. };
    /// ```
    fn description(&self, scope: &mut Scope, Subject { ty, snake, .. }: Subject<'_>) {
        let operands = &self.isa.operands;
        let name = |text: &str, value: i64| format!("Name({text:?}, {value})");
        let (kind, names) = match &ty.kind {
            OperandKind::Register(class) => {
                let is_kin = |other: &OperandType| other.class().is_some_and(|other| other.file == class.file);
                let mut kin = operands
                    .types
                    .iter_enumerated()
                    .filter(|(id, other)| self.names.types[*id].is_some() && is_kin(other));
                // Every class knows its whole file by name, so that a register outside it is refused by name.
                let first = kin.next().map_or(snake, |(id, _)| &self.names.ty(id).snake);
                if first == snake {
                    let registers = operands.files[class.file].registers.iter().map(|&id| &operands.registers[id]);
                    let names = registers
                        .flat_map(|register| register.spellings.iter().map(|text| name(text, register.number)));
                    scope.raw(format!("const fn names_{snake}() -> &'static [Name] {{ &[{}] }}", commas(names)));
                }
                ("Register", format!("names_{first}()"))
            }
            OperandKind::Immediate(immediate) => {
                let kind = match immediate {
                    _ if immediate.names_only => "Keyword",
                    _ if immediate.pc_relative => "PcRelative",
                    _ => "Immediate",
                };
                (kind, format!("&[{}]", commas(immediate.names.iter().map(|named| name(&named.name, named.value)))))
            }
        };
        let OperandType { name, legal, min, max, step, .. } = ty;
        scope.raw(format!(
            "/// `{}`: `{}`.\npub static {}: OperandType = OperandType {{ name: {name:?}, kind: OperandKind::{kind}, \
             names: {names}, legal: {legal:?}, min: {min}, max: {max}, step: {step}, field: field_{snake} }};",
            tidy::doc_text(name),
            tidy::doc_text(legal),
            snake.to_uppercase(),
        ));
    }

    /// ```text
    /// fn field_simm12(value: i64) -> Option<u64> {
    ///     if !matches!(value, -2048..=2047) { return None; }
    ///     Some(value as u64 & 0xfff)
    /// }
    /// ```
    fn immediate_field(&self, scope: &mut Scope, Subject { ty, snake, .. }: Subject<'_>, immediate: &Immediate) {
        let mut refusals = Vec::new();
        if immediate.names_only {
            let mut values: Vec<_> = immediate.names.iter().map(|named| named.value).collect();
            values.dedup();
            refusals.push(format!("!matches!(value, {})", pattern(&values)));
        } else {
            refusals.push(format!("!matches!(value, {})", range(ty.min, ty.max)));
            if ty.step > 1 && !ty.is_single() {
                let offset =
                    if ty.min % ty.step == 0 { "value".to_owned() } else { parenthesised(&plus("value", -ty.min)) };
                refusals.push(format!("{offset} % {} != 0", ty.step));
            }
            if !immediate.exclude.is_empty() {
                refusals.push(format!("matches!(value, {})", pattern(&immediate.exclude)));
            }
        }
        if let Some(predicate) = &immediate.predicate {
            let call = self.call(scope, &format!("allows_{snake}"), predicate, |_| "value".to_owned());
            refusals.push(self.fails(&call, predicate));
        }
        let mask = Bits::low(immediate.field_bits);
        let result = match &immediate.mapping {
            Mapping::Linear { bias, shift } => {
                let unbiased = parenthesised(&plus("value", -bias));
                let field = if *shift == 0 { unbiased } else { format!("({unbiased} >> {shift})") };
                if immediate.is_signed {
                    format!("Some({field} as u64 & {mask:#x})")
                } else {
                    format!("Some({field} as u64)")
                }
            }
            Mapping::Code { encode, decode, .. } => {
                let call = self.call(scope, &format!("map_{snake}"), encode, |_| "value".to_owned());
                self.call(scope, &format!("unmap_{snake}"), decode, |_| String::new());
                let cast = if encode.width().bits() > 32 { "" } else { " as u64" };
                let check = if self.can_trap(encode) { "?" } else { "" };
                let back = parenthesised(&self.value_in(snake, immediate));
                format!("let field = {call}{check}{cast} & {mask:#x}; ({back} == value).then_some(field)")
            }
        };
        let function = scope.new_fn(format!("field_{snake}")).arg("value", "i64").ret("Option<u64>");
        function.attr("inline").line(format!("if {} {{ return None; }} {result}", refusals.join(" || ")));
    }

    /// The `i64` that `field` maps to.
    fn value_in(&self, snake: &str, immediate: &Immediate) -> String {
        let extended = "field as i64".to_owned();
        let extended = if immediate.is_signed { sign_extended(&extended, immediate.field_bits) } else { extended };
        match &immediate.mapping {
            Mapping::Linear { bias: 0, shift: 0 } => extended,
            Mapping::Linear { bias, shift: 0 } => plus(&parenthesised(&extended), *bias),
            Mapping::Linear { bias, shift } => {
                plus(&format!("{} * {}", parenthesised(&extended), 1_i64 << shift), *bias)
            }
            Mapping::Code { decode, signed_values, .. } => {
                let call = self.call_again(&format!("unmap_{snake}"), decode, |_| extended.clone());
                widened(
                    &format!("{call}{}", if self.can_trap(decode) { "?" } else { "" }),
                    decode.width(),
                    *signed_values,
                )
            }
        }
    }

    /// Whether a type's decoder returns an `Option`.
    pub(super) fn can_refuse(&self, id: OperandTypeId) -> bool {
        let ty = &self.isa.operands.types[id];
        let traps =
            |immediate: &Immediate| matches!(&immediate.mapping, Mapping::Code { decode, .. } if self.can_trap(decode));
        !ty.is_total || (self.enum_of(id).is_none() && ty.immediate().is_some_and(traps))
    }

    /// Its argument has the field's varying bits, and zeros elsewhere.
    ///
    /// ```text
    /// pub fn decode_simm12(field: u64) -> i32 { let value = ((field as i64) << 52) >> 52; value as i32 }
    /// ```
    fn decode_function(&self, scope: &mut Scope, Subject { id, ty, snake }: Subject<'_>) {
        let rust_type = self.rust_type(id);
        let function = scope.new_fn(format!("decode_{snake}")).vis("pub").attr("inline").arg("field", "u64");
        function.ret(if self.can_refuse(id) { format!("Option<{rust_type}>") } else { rust_type.to_owned() });
        if ty.class().is_some() && !ty.is_total {
            let number = if ty.constant == 0 { "field".to_owned() } else { format!("(field | {:#x})", ty.constant) };
            function.line(format!(
                "let number = {number} as i64; field_{snake}(number)?; {rust_type}::from_number(number)"
            ));
            return;
        }
        let (None, Some(immediate)) = (self.enum_of(id), ty.immediate()) else {
            function.line(self.enum_match(id, "field", ty.varying));
            return;
        };
        if ty.constant != 0 {
            function.line(format!("let field = field | {:#x};", ty.constant));
        }
        let value = self.value_in(snake, immediate);
        let narrow = |value: &str| {
            if rust_type == "i64" { value.to_owned() } else { format!("{} as i32", parenthesised(value)) }
        };
        if self.can_refuse(id) {
            function.line(format!(
                "let value = {value}; (field_{snake}(value) == Some(field)).then_some({})",
                narrow("value")
            ));
        } else {
            function.line(narrow(&value));
        }
    }

    /// A `match` from the bits `placed` of a field to an enum's variant: in an `Option`, unless none is missing.
    pub(super) fn enum_match(&self, id: OperandTypeId, field: &str, placed: u64) -> String {
        let ty = &self.isa.operands.types[id];
        let Some(names) = self.enum_of(id) else { return String::new() };
        let legal = names
            .variants
            .iter()
            .filter_map(|&(value, _)| Some((ty.field_of(value, &self.isa.functions)? & placed, names.path(value))));
        let mut arms: Vec<_> = legal.collect();
        arms.sort();
        let is_total = placed == ty.varying && ty.is_total;
        let last = if is_total { arms.pop().map(|(_, variant)| variant) } else { None };
        let arm = |(field, variant): (u64, String)| {
            if is_total { format!("{field} => {variant},") } else { format!("{field} => Some({variant}),") }
        };
        format!(
            "match {field} {{ {} _ => {} }}",
            arms.into_iter().map(arm).collect::<String>(),
            last.as_deref().unwrap_or("None")
        )
    }
}

/// ```text
/// fn field_gprc(value: i64) -> Option<u64> { matches!(value, 8..=15).then_some(value as u64) }
/// ```
fn register_field(scope: &mut Scope, subject: Subject<'_>, class: &Class) {
    let function =
        scope.new_fn(format!("field_{}", subject.snake)).attr("inline").arg("value", "i64").ret("Option<u64>");
    function.line(format!("matches!(value, {}).then_some(value as u64)", pattern(&class.numbers)));
}

fn range(min: i64, max: i64) -> String {
    if min == max { min.to_string() } else { format!("{min}..={max}") }
}

/// Sorted values as a pattern, such as `0 | 2..=7`.
fn pattern(values: &[i64]) -> String {
    let runs = values.chunk_by(|&a, &b| a.checked_add(1) == Some(b));
    runs.map(|run| range(run[0], run[run.len() - 1])).collect::<Vec<_>>().join(" | ")
}

fn plus(expression: &str, constant: i64) -> String {
    match constant {
        0 => expression.to_owned(),
        ..0 => format!("{expression} - {}", constant.unsigned_abs()),
        _ => format!("{expression} + {constant}"),
    }
}
