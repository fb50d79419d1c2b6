//! For each type of operand: its description, the field for a value, and the value for a field.

use codegen::Scope;
use rustc_hash::FxHashSet;

use super::code::pure_function;
use super::{Emitter, commas, tidy};
use crate::model::{OperandKind, OperandType, OperandTypeId};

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
        let operands = self.instructions().flat_map(|(_, instruction, _)| &instruction.operands);
        let whole: FxHashSet<_> =
            operands.filter(|own| own.placed() == types[own.ty].varying).map(|own| own.ty).collect();
        for (id, ty) in types.iter_enumerated() {
            let Some(names) = &self.names.types[id] else { continue };
            let subject = Subject { id, ty, snake: &names.snake };
            self.description(&mut scope, subject);
            let mut field =
                pure_function(&format!("field_{}", names.snake), ty.encoder(&self.isa.functions), &self.helpers);
            field.attr("inline");
            scope.push_fn(field);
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

    /// Whether a type's decoder returns an `Option`.
    pub(super) fn can_refuse(&self, id: OperandTypeId) -> bool {
        let ty = &self.isa.operands.types[id];
        if self.enum_of(id).is_some() { !ty.is_total } else { self.can_trap(ty.decoder(&self.isa.functions)) }
    }

    /// Its argument has the field's varying bits, and zeros elsewhere.
    ///
    /// ```text
    /// pub fn decode_simm12(field: u64) -> i32 { value_simm12(field) as i32 }
    /// ```
    fn decode_function(&self, scope: &mut Scope, Subject { id, ty, snake }: Subject<'_>) {
        let rust_type = self.rust_type(id);
        let body = self.enum_of(id).map(|_| self.enum_match(id, "field", ty.varying)).unwrap_or_else(|| {
            let (name, decoder) = (format!("value_{snake}"), ty.decoder(&self.isa.functions));
            scope.push_fn(pure_function(&name, decoder, &self.helpers).attr("inline").clone());
            let call = format!("{name}({})", if decoder.reads(0) { "field" } else { "" });
            if self.can_refuse(id) {
                format!("{call}.map(|value| value as {rust_type})")
            } else {
                format!("{call} as {rust_type}")
            }
        });
        let function = scope.new_fn(format!("decode_{snake}")).vis("pub").attr("inline").arg("field", "u64");
        function
            .ret(if self.can_refuse(id) { format!("Option<{rust_type}>") } else { rust_type.to_owned() })
            .line(body);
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
