//! The struct of all registers and `State`, with a pair of accessors for each register file.

use codegen::{Impl, Scope};

use super::code::native;
use super::{Emitter, commas, tidy};
use crate::code::Pure;
use crate::code::effect::State;
use crate::model::{FileId, RegisterFile, RegisterId, Storage};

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
}

impl Emitter<'_> {
    /// ```text
    /// pub struct State { pub gpr: [u32; 32], pub acc: u64, ... }
    /// impl State { pub const fn new() -> Self; pub fn gpr(&self, number: usize) -> u32; pub fn set_gpr(...); ... }
    /// ```
    pub(super) fn state(&self) -> Scope {
        let (banks, mut scope, mut blocks) = (self.banks(), Scope::new(), Scope::new());
        let item = scope.new_struct("State").vis("pub").derive("Clone, Debug, PartialEq, Eq").repr("C");
        item.doc("The registers by their numbers, and each `State` record.");
        for bank in &banks {
            let ty = bank.length.map_or(bank.element.to_owned(), |length| format!("[{}; {length}]", bank.element));
            item.new_field(bank.field, ty).vis("pub").doc(format!(
                "`{}`, of {} bits.",
                tidy::doc_text(bank.record),
                bank.bits
            ));
        }
        let methods = scope.new_impl("State");
        let fields = commas(banks.iter().map(|bank| format!("{}: {}", bank.field, bank.initial)));
        let new = methods.new_fn("new").vis("pub").set_const(true).ret("Self");
        new.doc("Zero, but for what has an `Init`.").line(format!("Self {{ {fields} }}"));
        for (id, file) in self.isa.operands.files.iter_enumerated() {
            self.accessors(methods, &mut blocks, id, file);
        }
        let settle = self.isa.operands.files.iter_enumerated().map(|(id, file)| self.constants(id, file));
        let function = methods.new_fn("settle").vis("pub").arg_mut_self().line(settle.collect::<String>());
        function.doc("Makes constant registers zero again, after their fields have been written directly.");
        scope.new_impl("State").impl_trait("Default").new_fn("default").ret("Self").line("Self::new()");
        let banks = commas(banks.iter().map(|Bank { record, field, bits, length, names, .. }| {
            format!("Bank {{ name: {record:?}, offset: core::mem::offset_of!(State, {field}), bits: {bits}, len: {}, names: &[{names}] }}", length.unwrap_or(1))
        }));
        scope.raw(format!("pub const BANKS: &[Bank] = &[{banks}];")).raw(blocks.to_string());
        scope
    }

    fn banks(&self) -> Vec<Bank<'_>> {
        let operands = &self.isa.operands;
        let files =
            operands.files.iter().zip(&self.names.banks).filter(|(file, _)| matches!(file.storage, Storage::Own));
        let files = files.map(|(file, field)| {
            let registers = || file.registers.iter().map(|&id| &operands.registers[id]);
            let length = registers().map(|register| register.number as usize + 1).max().unwrap_or(0);
            let names = registers().flat_map(|register| {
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
            }
        });
        let states = self.isa.functions.world.states.iter().zip(&self.names.states).map(|(state, field)| {
            let (bits, element) = (state.width.bits(), native(state.width));
            Bank {
                record: &state.name,
                field,
                bits,
                element,
                length: state.length,
                initial: initial(state),
                names: String::new(),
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

    fn accessors(&self, methods: &mut Impl, blocks: &mut Scope, id: FileId, file: &RegisterFile) {
        let (name, ty) = (&self.names.banks[id], native(file.width));
        let (read, write) = match &file.storage {
            Storage::Own => {
                (format!("self.{name}[number]"), format!("self.{name}[number] = value; {}", self.constants(id, file)))
            }
            Storage::Inside { home, boxing, unboxing } => {
                let (outer, whole) = (&self.names.banks[*home], native(self.isa.operands.files[*home].width));
                let mut convert = |verb: &str, code: Option<&Pure>, value: String, plain: String| {
                    let Some(code) = code else { return plain };
                    blocks.push_fn(super::code::pure_function(&format!("{verb}_{name}"), code, &self.isa.functions));
                    let fallback = if self.can_trap(code) { ".unwrap_or_default()" } else { "" };
                    format!("{verb}_{name}({}){fallback}", if code.reads(0) { value } else { String::new() })
                };
                let inner = format!("self.{outer}(number)");
                let widened = if whole == ty { "value".to_owned() } else { "value.into()".to_owned() };
                let read = convert("unbox", unboxing.as_deref(), inner.clone(), narrowed(&inner, whole, file));
                (
                    read,
                    format!(
                        "self.set_{outer}(number, {});",
                        convert("box", boxing.as_deref(), "value".to_owned(), widened)
                    ),
                )
            }
            Storage::Parts(home) => {
                let (inner, part) = (&self.names.banks[*home], &self.isa.operands.files[*home]);
                let registers = || file.registers.iter().map(|&id| &self.isa.operands.registers[id]);
                let numbers =
                    |parts: &[RegisterId]| commas(parts.iter().map(|&part| self.isa.operands.registers[part].number));
                let count = (file.width.bits() / part.width.bits()) as usize;
                let mut rows = vec![
                    commas(vec![0; count]);
                    registers().map(|register| register.number as usize + 1).max().unwrap_or(0)
                ];
                registers().for_each(|register| rows[register.number as usize] = numbers(&register.parts));
                let table = format!("PARTS_OF_{}", name.to_uppercase());
                blocks.raw(format!(
                    "const {table}: [[usize; {count}]; {}] = [{}];",
                    rows.len(),
                    commas(rows.iter().map(|row| format!("[{row}]")))
                ));
                let shift = |index: usize, operator| {
                    if index == 0 { String::new() } else { format!(" {operator} {}", index as u32 * part.width.bits()) }
                };
                let reads = (0..count).map(|index| {
                    super::parenthesised(&format!("{ty}::from(self.{inner}(parts[{index}])){}", shift(index, "<<")))
                });
                let writes = (0..count).map(|index| {
                    let bits = super::parenthesised(&format!("value{}", shift(index, ">>")));
                    format!("self.set_{inner}(parts[{index}], {});", narrowed(&bits, ty, part))
                });
                let parts = format!("let parts = {table}[number];");
                (format!("{parts} {}", reads.collect::<Vec<_>>().join(" | ")), parts + &writes.collect::<String>())
            }
        };
        let record = tidy::doc_text(&file.name);
        let getter =
            methods.new_fn(name).vis("pub").attr("inline(always)").arg_ref_self().arg("number", "usize").ret(ty);
        getter.doc(format!("Reads a register of `{record}`.")).line(read);
        let setter = methods.new_fn(format!("set_{name}")).vis("pub").attr("inline(always)").arg_mut_self();
        setter.arg("number", "usize").arg("value", ty).doc(format!("Writes a register of `{record}`.")).line(write);
    }
}

/// The low bits of a value of the type `from` that a file's registers hold.
fn narrowed(value: &str, from: &str, file: &RegisterFile) -> String {
    let to = native(file.width);
    let cast = if from == to { value.to_owned() } else { format!("{value} as {to}") };
    if to[1..] == file.width.bits().to_string() { cast } else { format!("{cast} & {:#x}", file.width.mask()) }
}

fn initial(state: &State) -> String {
    match state.length {
        None => state.init.first().map_or("0".to_owned(), u128::to_string),
        Some(length) if state.init.is_empty() => format!("[0; {length}]"),
        Some(length) => format!("[{}]", commas(state.init.iter().copied().chain(std::iter::repeat(0)).take(length))),
    }
}
