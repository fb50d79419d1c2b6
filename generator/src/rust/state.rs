//! The struct of all registers and `State`, with a pair of accessors for each register file.

use codegen::{Impl, Scope};
use isakit_ir::{State, StateId};

use super::code::{native, pure_function};
use super::layer::{BASE, Part};
use super::{Emitter, commas, parenthesised, tidy};
use crate::code::Pure;
use crate::model::{FileId, RegisterFile, Storage};

/// A field of the struct.
struct Bank<'m> {
    record: &'m str,
    field: &'m str,
    bits: u32,
    element: &'static str,
    length: Option<usize>,
    /// The Rust for its first value, and for its names.
    initial: String,
    names: String,
    is_in_base: bool,
}

/// The bodies of a register file's two accessors.
struct Access {
    read: String,
    write: String,
}

impl Emitter<'_> {
    /// ```text
    /// pub struct State { pub gpr: [u32; 32], pub acc: u64, ... }
    /// impl State { pub const fn new() -> Self; pub fn gpr(&self, number: usize) -> u32; pub fn set_gpr(...); ... }
    /// ```
    pub(super) fn state(&self) -> Scope {
        let (mut scope, mut blocks, is_base) = (Scope::new(), Scope::new(), self.layer.part == Part::Base);
        let mut banks = self.banks(&mut blocks);
        banks.retain(|bank| bank.is_in_base || !is_base);
        let (shared, own): (Vec<_>, Vec<_>) = banks.iter().partition(|bank| bank.is_in_base);
        let item = scope
            .new_struct("State")
            .vis("pub")
            .r#macro(self.derive_for_users("Clone, Debug, PartialEq, Eq"))
            .repr("C");
        item.attr("non_exhaustive").doc("The registers by their numbers, and each `State` record.");
        for bank in shared.iter().chain(&own) {
            let ty = bank.length.map_or(bank.element.to_owned(), |length| format!("[{}; {length}]", bank.element));
            let field = item.new_field(bank.field, ty).vis("pub");
            field.doc(format!("`{}`, of {} bits.", tidy::doc_text(bank.record), bank.bits));
            if bank.record.starts_with("isakit_") {
                field.annotation("#[doc(hidden)]");
            }
        }
        let methods = scope.new_impl("State");
        for (id, file) in self.isa.operands.files.iter_enumerated() {
            if !is_base || self.layer.base.files.contains(&id) {
                self.accessors(methods, &mut blocks, id, file);
            }
        }
        if is_base {
            scope.raw(blocks.to_string());
            return scope;
        }
        let fields = commas(banks.iter().map(|bank| format!("{}: {}", bank.field, bank.initial)));
        let new = methods.new_fn("new").vis("pub").set_const(true).ret("Self");
        new.doc("Zero, but for what has an `Init`.").line(format!("Self {{ {fields} }}"));
        let settle = self.isa.operands.files.iter_enumerated().map(|(id, file)| self.constants(id, file));
        let function = methods.new_fn("settle").vis("pub").arg_mut_self().line(settle.collect::<String>());
        function.doc("Makes constant registers zero again, after their fields have been written directly.");
        scope.new_impl("State").impl_trait("Default").new_fn("default").ret("Self").line("Self::new()");
        for Bank { field, .. } in shared {
            let [own, bases] =
                ["State", &format!("{BASE}::State")].map(|ty| format!("core::mem::offset_of!({ty}, {field})"));
            scope.raw(format!("const _: () = assert!({own} == {bases}, \"the base's steps run on this state\");"));
        }
        let banks = commas(banks.iter().map(|Bank { record, field, bits, length, names, .. }| {
            format!("Bank {{ name: {record:?}, offset: core::mem::offset_of!(State, {field}), bits: {bits}, len: {}, names: &[{names}] }}", length.unwrap_or(1))
        }));
        scope.raw(format!("pub const BANKS: &[Bank] = &[{banks}];")).raw(blocks.to_string());
        scope
    }

    /// `blocks` gets the items that they need.
    fn banks(&self, blocks: &mut Scope) -> Vec<Bank<'_>> {
        let operands = &self.isa.operands;
        let files = operands.files.iter_enumerated().filter(|(_, file)| matches!(file.storage, Storage::Own));
        let files = files.map(|(id, file)| {
            let (field, length) = (&self.names.banks[id], operands.length(id));
            let names = file.registers.iter().map(|&id| &operands.registers[id]).flat_map(|register| {
                register.spellings.iter().map(|name| format!("Name({name:?}, {})", register.number))
            });
            let (bits, element) = (file.width.bits(), native(file.width));
            Bank {
                record: &file.name,
                field,
                bits,
                element,
                length: Some(length),
                initial: format!("[0; {length}]"),
                names: commas(names),
                is_in_base: self.layer.base.files.contains(&id),
            }
        });
        let states = self.isa.functions.world.states.iter().zip(&self.names.states).enumerate();
        let states = states.map(|(index, (state, field))| {
            let (bits, element) = (state.width.bits(), native(state.width));
            let is_in_base = self.layer.base.states.contains(&StateId(index));
            Bank {
                record: &state.name,
                field,
                bits,
                element,
                length: state.length,
                initial: if self.layer.part == Part::Base { String::new() } else { initial(blocks, field, state) },
                names: String::new(),
                is_in_base,
            }
        });
        files.chain(states).collect()
    }

    /// Zeroing a constant register after every write is quicker than testing for it.
    fn constants(&self, id: FileId, file: &RegisterFile) -> String {
        let registers = file.registers.iter().map(|&id| &self.isa.operands.registers[id]);
        let constants = registers.filter(|register| register.is_constant && matches!(file.storage, Storage::Own));
        constants.map(|register| format!("self.{}[{}] = 0;", self.names.banks[id], register.number)).collect()
    }

    /// `blocks` gets the items that they need.
    fn accessors(&self, methods: &mut Impl, blocks: &mut Scope, id: FileId, file: &RegisterFile) {
        let (name, ty) = (&self.names.banks[id], native(file.width));
        let Access { read, write } = match &file.storage {
            Storage::Own => Access {
                read: format!("self.{name}[number]"),
                write: format!("self.{name}[number] = value; {}", self.constants(id, file)),
            },
            Storage::Inside { home, boxing, unboxing } => {
                self.inside(blocks, id, *home, boxing.as_deref(), unboxing.as_deref())
            }
            Storage::Parts(home) => self.in_parts(blocks, id, *home),
        };
        let record = tidy::doc_text(&file.name);
        let getter =
            methods.new_fn(name).vis("pub").attr("inline(always)").arg_ref_self().arg("number", "usize").ret(ty);
        getter.doc(format!("Reads a register of `{record}`.")).line(read);
        let setter = methods.new_fn(format!("set_{name}")).vis("pub").attr("inline(always)").arg_mut_self();
        setter.arg("number", "usize").arg("value", ty).doc(format!("Writes a register of `{record}`.")).line(write);
    }

    /// ```text
    /// unbox_fpr32(self.fpr64(number))
    /// self.set_fpr64(number, box_fpr32(value));
    /// ```
    fn inside(
        &self,
        blocks: &mut Scope,
        id: FileId,
        home: FileId,
        boxing: Option<&Pure>,
        unboxing: Option<&Pure>,
    ) -> Access {
        let (files, name, outer) = (&self.isa.operands.files, &self.names.banks[id], &self.names.banks[home]);
        let mut convert = |verb: &str, code: &Pure, value: &str| {
            blocks.push_fn(pure_function(&format!("{verb}_{name}"), code, &self.helpers));
            let fallback = if self.can_trap(code) { ".unwrap_or_default()" } else { "" };
            format!("{verb}_{name}({}){fallback}", if code.reads(0) { value } else { "" })
        };
        let (whole, held) = (native(files[home].width), format!("self.{outer}(number)"));
        let widened = if whole == native(files[id].width) { "value" } else { "value.into()" };
        let read = unboxing.map_or_else(|| narrowed(&held, whole, &files[id]), |code| convert("unbox", code, &held));
        let boxed = boxing.map_or_else(|| widened.to_owned(), |code| convert("box", code, "value"));
        Access { read, write: format!("self.set_{outer}(number, {boxed});") }
    }

    /// ```text
    /// let parts = PARTS_OF_GPR_PAIR[number]; u64::from(self.gpr(parts[0])) | (u64::from(self.gpr(parts[1])) << 32)
    /// ```
    fn in_parts(&self, blocks: &mut Scope, id: FileId, home: FileId) -> Access {
        let operands = &self.isa.operands;
        let (file, part, inner) = (&operands.files[id], &operands.files[home], &self.names.banks[home]);
        let (ty, count) = (native(file.width), file.width.bits() / part.width.bits());
        let row = |number: usize| match operands.register(id, number as i64) {
            Some(whole) => format!("[{}]", commas(whole.parts.iter().map(|&part| operands.registers[part].number))),
            None => format!("[{}]", commas((0..count).map(|_| 0))),
        };
        let (table, length) = (format!("PARTS_OF_{}", self.names.banks[id].to_uppercase()), operands.length(id));
        blocks.raw(format!("static {table}: [[usize; {count}]; {length}] = [{}];", commas((0..length).map(row))));
        let shifted = |value: &str, operator: &str, index: u32| match index * part.width.bits() {
            0 => parenthesised(value),
            bits => format!("({value} {operator} {bits})"),
        };
        let read = |index| shifted(&format!("{ty}::from(self.{inner}(parts[{index}]))"), "<<", index);
        let write = |index| {
            format!("self.set_{inner}(parts[{index}], {});", narrowed(&shifted("value", ">>", index), ty, part))
        };
        let parts = format!("let parts = {table}[number];");
        Access {
            read: format!("{parts} {}", (0..count).map(read).collect::<Vec<_>>().join(" | ")),
            write: parts + &(0..count).map(write).collect::<String>(),
        }
    }
}

/// The low bits of a value of the type `from` that a file's registers hold.
pub(super) fn narrowed(value: &str, from: &str, file: &RegisterFile) -> String {
    let to = native(file.width);
    let cast = if from == to { value.to_owned() } else { format!("{value} as {to}") };
    if to[1..] == file.width.bits().to_string() { cast } else { format!("{cast} & {:#x}", file.width.mask()) }
}

/// A table goes in a static, since rustc would build it with one store for each element.
fn initial(blocks: &mut Scope, field: &str, state: &State) -> String {
    match state.length {
        None => state.init.first().map_or("0".to_owned(), u128::to_string),
        Some(length) if state.init.is_empty() => format!("[0; {length}]"),
        Some(length) => {
            let name = format!("INITIAL_{}", field.to_uppercase());
            let values = commas(state.init.iter().copied().chain(std::iter::repeat(0)).take(length));
            blocks.raw(format!("static {name}: [{}; {length}] = [{values}];", native(state.width)));
            name
        }
    }
}
