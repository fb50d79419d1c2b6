//! Registers for the user's own tools: their names, where each keeps its value, and access to `State` by register.

use std::collections::BTreeSet;

use codegen::Scope;
use rustc_hash::FxHashSet;

use super::code::native;
use super::names::EnumNames;
use super::namespace::{Namespace, words};
use super::state::narrowed;
use super::{Emitter, commas, tidy};
use crate::model::{FileId, Operands, Register, Storage};

/// A register that keeps a value of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    file: FileId,
    number: i64,
}

/// Where the register with this number keeps its value, from the low end. It follows the accessors of `State`.
fn cells(operands: &Operands, file: FileId, number: i64) -> Vec<Cell> {
    let Some(register) = operands.register(file, number) else { return Vec::new() };
    match operands.files[file].storage {
        Storage::Own => Vec::from_iter((!register.is_constant).then_some(Cell { file, number })),
        Storage::Inside { home, .. } => cells(operands, home, number),
        Storage::Parts(home) => {
            register.parts.iter().flat_map(|&part| cells(operands, home, operands.registers[part].number)).collect()
        }
    }
}

impl Emitter<'_> {
    /// ```text
    /// impl State { pub fn get<R: InState<Self>>(&self, register: R) -> R::Value { ... } ... }
    /// impl enums::Gpr { pub const A0: Self = Self::X10; ... }
    /// static REGISTERS: [Register; 63] = [Register::new(0, "GPR", 1, "ra"), ...];
    /// pub static FILE_GPR: RegisterFile = RegisterFile { name: "GPR", members: &[...] };
    /// ```
    pub(super) fn registers(&self) -> Scope {
        let (operands, mut scope) = (&self.isa.operands, Scope::new());
        let (mut all, mut records) = (Vec::new(), Vec::new());
        for (file, own) in operands.files.iter_enumerated().filter(|(_, own)| matches!(own.storage, Storage::Own)) {
            for Register { number, spellings, .. } in self.members(file).filter(|register| !register.is_constant) {
                records.push(format!("Register::new({}, {:?}, {number}, {:?})", all.len(), own.name, spellings[0]));
                all.push(Cell { file, number: *number });
            }
        }
        self.state_methods(&mut scope);
        self.access_by_any_register(&mut scope, &all.iter().map(|cell| cell.file).collect());
        for (file, names) in self.names.files.iter_enumerated().filter_map(|(id, names)| Some((id, names.as_ref()?))) {
            self.enum_items(&mut scope, file, names);
            self.enum_traits(&mut scope, file, names);
        }
        scope.raw(format!("static REGISTERS: [Register; {}] = [{}];", all.len(), commas(records)));
        self.named_files().into_iter().for_each(|file| _ = scope.raw(self.file_description(file, &all)));
        scope
    }

    /// The name of the static that describes a file.
    pub(super) fn file_table(&self, file: FileId) -> String {
        format!("FILE_{}", self.names.banks[file].to_uppercase())
    }

    fn members(&self, file: FileId) -> impl Iterator<Item = &Register> {
        self.isa.operands.files[file].registers.iter().map(|&id| &self.isa.operands.registers[id])
    }

    /// Those that have an enum, or that an instruction's summary names.
    fn named_files(&self) -> BTreeSet<FileId> {
        let mut files: BTreeSet<_> = self.names.files.indices().filter(|&id| self.names.files[id].is_some()).collect();
        for instruction in &self.isa.instructions {
            let Some(behaviour) = &instruction.behaviour else { continue };
            files
                .extend(self.locations_read(instruction, behaviour).iter().chain(&behaviour.outputs).map(|at| at.file));
        }
        files
    }

    /// `all` is sorted.
    fn file_description(&self, file: FileId, all: &[Cell]) -> String {
        let members = self.members(file).map(|Register { number, spellings, .. }| {
            let storage = cells(&self.isa.operands, file, *number).into_iter();
            format!(
                "Member {{ number: {number}, names: &{spellings:?}, storage: &[{}] }}",
                commas(storage.map(|cell| format!("&REGISTERS[{}]", all.partition_point(|&other| other < cell)))),
            )
        });
        format!(
            "pub static {}: RegisterFile = RegisterFile {{ name: {:?}, members: &[{}] }};",
            self.file_table(file),
            self.isa.operands.files[file].name,
            commas(members),
        )
    }

    /// A register file that has the name of one of these keeps it for its own accessor.
    fn state_methods(&self, scope: &mut Scope) {
        let accessors: String = self.names.banks.iter().map(|bank| format!("{bank} ")).collect();
        let (mut names, methods) = (Namespace::without(&[&accessors]), scope.new_impl("State"));
        let get = methods.new_fn(names.snake("get")).vis("pub").attr("inline").generic("R: InState<Self>");
        get.doc("Reads a register, which is a value of its file's enum or a [`Register`].");
        get.arg_ref_self().arg("register", "R").ret("R::Value").line("register.read_from(self)");
        let set = methods.new_fn(names.snake("set")).vis("pub").attr("inline").generic("R: InState<Self>");
        set.doc("Writes a register as an instruction does. Bits beyond its width are dropped, and a constant one stays zero.");
        set.arg_mut_self().arg("register", "R").arg("value", "R::Value").line("register.write_to(self, value);");
        let all = methods.new_fn(names.snake("registers")).vis("pub");
        all.doc("Every register that keeps a value of its own, in the order of [`Register::index`].");
        all.ret("impl ExactSizeIterator<Item = Register> + Clone").line("REGISTERS.iter().copied()");
    }

    /// ```text
    /// match self.file() { "GPR" => state.gpr(self.number()).into(), ... }
    /// ```
    fn access_by_any_register(&self, scope: &mut Scope, files: &BTreeSet<FileId>) {
        if files.is_empty() {
            return;
        }
        let (mut reads, mut writes) = (String::new(), String::new());
        for &id in files {
            let (file, bank) = (&self.isa.operands.files[id], &self.names.banks[id]);
            let widened = if native(file.width) == "u128" { "" } else { ".into()" };
            reads += &format!("{:?} => state.{bank}(self.number()){widened},", file.name);
            writes +=
                &format!("{:?} => state.set_{bank}(self.number(), {}),", file.name, narrowed("value", "u128", file));
        }
        let foreign = "_ => panic!(\"`{self}` is a register of another instruction set\"),";
        let [read, write] = [reads, writes].map(|arms| format!("match self.file() {{ {arms} {foreign} }}"));
        scope.raw(in_state("Register", "u128", &read, &write));
    }

    fn enum_items(&self, scope: &mut Scope, file: FileId, names: &EnumNames) {
        scope.raw(format!(
            "impl enums::{} {{ {}\n\
             /// The registers that keep its value: itself, its parts or the wider one that it lies in, and none if it is constant.\n\
             pub fn storage(self) -> impl Iterator<Item = Register> + Clone {{ {}.storage(self as usize) }} }}",
            names.name,
            self.name_constants(file, names),
            self.file_table(file),
        ));
    }

    /// A constant for each name in assembly, unless a variant or an earlier constant is called that. Names that are
    /// identifiers go first, so that `%a` does not take `A` from `a`.
    fn name_constants(&self, file: FileId, names: &EnumNames) -> String {
        let mut taken: FxHashSet<_> = names.variants.iter().map(|(_, variant)| variant.clone()).collect();
        let mut spellings = Vec::new();
        for (register, (_, variant)) in self.members(file).zip(&names.variants) {
            spellings.extend(register.spellings.iter().map(|spelling| (spelling, variant)));
        }
        let is_identifier = |text: &str| {
            text.starts_with(|first: char| first.is_ascii_alphabetic())
                && text.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
        };
        spellings.sort_by_key(|(spelling, _)| !is_identifier(spelling));
        let constants = spellings.into_iter().filter_map(|(spelling, variant)| {
            let name = if is_identifier(spelling) { spelling.clone() } else { words(spelling) }.to_ascii_uppercase();
            let doc = tidy::doc_text(spelling);
            taken.insert(name.clone()).then(|| format!("\n/// `{doc}`\npub const {name}: Self = Self::{variant};"))
        });
        constants.collect()
    }

    fn enum_traits(&self, scope: &mut Scope, id: FileId, names: &EnumNames) {
        let (ty, table) = (format!("enums::{}", names.name), self.file_table(id));
        scope.raw(format!(
            "impl core::fmt::Display for {ty} {{\n/// The name that assembly prints.\n\
             fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {{ {table}.display(*self as usize, f) }} }}"
        ));
        scope.raw(format!(
            "impl core::str::FromStr for {ty} {{ type Err = UnknownRegister;\n/// Takes any of its names in assembly, in any case.\n\
             fn from_str(text: &str) -> Result<Self, UnknownRegister> {{ \
             Ok(Self::numbered({table}.parse(text)?).expect(\"the enum has the whole file\")) }} }}"
        ));
        scope.raw(format!(
            "impl NamedRegister for {ty} {{ fn file() -> &'static RegisterFile {{ &{table} }} \
             fn own_number(self) -> usize {{ self as usize }} \
             fn numbered(number: usize) -> Option<Self> {{ Self::from_number(number as i64) }} }}"
        ));
        let (file, bank) = (&self.isa.operands.files[id], &self.names.banks[id]);
        let value = native(file.width);
        let write = format!("state.set_{bank}(self as usize, {});", narrowed("value", value, file));
        scope.raw(in_state(&ty, value, &format!("state.{bank}(self as usize)"), &write));
    }
}

fn in_state(register: &str, value: &str, read: &str, write: &str) -> String {
    format!(
        "impl InState<State> for {register} {{ type Value = {value}; \
         #[inline] fn read_from(self, state: &State) -> {value} {{ {read} }} \
         #[inline] fn write_to(self, state: &mut State, value: {value}) {{ {write} }} }}"
    )
}
