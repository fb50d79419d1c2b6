//! Rust names for everything in the model: in Rust's cases, clear of its keywords and of each other.

use heck::{ToSnakeCase, ToUpperCamelCase};
use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tidy::Imports;
use crate::model::{FileId, InstructionId, Isa, ModuleId, OperandKind, OperandTypeId, PragmaArgumentKind};

/// The generated modules that are always there, and the names that a module cannot have.
const MODULES: &str = "selector catalogue dag rule decode is_soft_fail execute state procedures float internal inst decoder enums operands sema tables functions runtime lib main bin core std alloc \
                       isakit_runtime clippy rustfmt u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 usize bool str f32 f64 \
                       con prn aux nul";
const RUNTIME: &str = "Machine Trap Argument ByteOrder DecodeError EncodeError Encoding OperandKind Owner ParseError ParseOptions \
                       PrintOptions RawInst SemaError Symbol Table";
const INTERNAL: &str = "Bank Core Execution Prepared Semantics Step Alias Arg Expansion FieldName Form Instruction Isa Name Operand OperandType Parameter \
                        Printed Spelling Slice Text";
const PRELUDE: &str = "Inst State Default Decoded Option Some None Result Ok Err From Into TryFrom Clone Copy Debug Eq PartialEq Ord \
                       PartialOrd Hash Self NodeId Op Search Type ValueId";
/// What only the `pragmas` module imports. It imports no enum, so one of these names may be an enum's too.
const PRAGMA_RUNTIME: &str = "MetadataSink PragmaError PragmaValue";
const PRAGMA_INTERNAL: &str = "Accepts NodeMatch NodeText PragmaParameter PragmaSchema";
/// Keywords that cannot even be raw identifiers, and names that clippy takes for placeholders.
const NEVER: &str = "self super crate foo baz quux";

/// The private functions of `sema` start with this, so the function of a builtin does not.
pub(super) const RULE_PREFIX: &str = "rule_";

fn is_keyword(name: &str) -> bool {
    name == "gen" || syn::parse_str::<syn::Ident>(name).is_err()
}

/// Hands out names that are all different.
struct Namespace {
    taken: FxHashSet<String>,
    /// How many times each name has been asked for.
    asked: FxHashMap<String, usize>,
}

impl Namespace {
    fn without(reserved: &[&str]) -> Self {
        let taken = reserved.iter().flat_map(|names| names.split_whitespace()).map(str::to_owned).collect();
        Self { taken, asked: FxHashMap::default() }
    }

    /// `name`, or else the first of `name2`, `name3` and so on that is free.
    fn claim(&mut self, name: String, separator: &str) -> String {
        let asked = self.asked.entry(name.clone()).or_default();
        loop {
            *asked += 1;
            let candidate = if *asked == 1 { name.clone() } else { format!("{name}{separator}{asked}") };
            if self.taken.insert(candidate.clone()) {
                return candidate;
            }
        }
    }

    fn snake(&mut self, name: &str) -> String {
        self.claim(words(name), "_")
    }

    fn camel(&mut self, name: &str) -> String {
        self.claim(words(name).to_upper_camel_case(), "")
    }

    /// A name that stands alone in snake case, and so may be a keyword.
    fn identifier(&mut self, name: &str) -> String {
        let name = self.snake(name);
        if is_keyword(&name) { format!("r#{name}") } else { name }
    }
}

/// The ASCII words of a name in snake case, starting with a letter.
fn words(name: &str) -> String {
    let name = name.replace(|character: char| !character.is_ascii_alphanumeric(), "_").to_snake_case();
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) { name } else { format!("n{name}") }
}

/// The name of the generated package.
pub(super) fn package(isa: &str) -> String {
    let name = words(isa);
    let reserved = "core std alloc test proc_macro build deps examples incremental isakit isakit_runtime";
    if is_keyword(&name) || reserved.split(' ').any(|reserved| reserved == name) { format!("{name}_isa") } else { name }
}

pub(super) struct InstructionNames {
    /// As `CAddi`.
    pub variant: String,
    /// As `c_addi`, which names its functions, and in capitals its description.
    pub snake: String,
    pub operands: Vec<String>,
    /// Locals that no operand is called.
    pub word: String,
    pub field: String,
    pub saved: String,
}

/// An enum for a register file, or for an operand that is written by name.
pub(super) struct EnumNames {
    pub name: String,
    /// By value.
    pub variants: Vec<(i64, String)>,
}

impl EnumNames {
    /// The path of the variant for a value that it has.
    pub fn path(&self, value: i64) -> String {
        let index = self.variants.partition_point(|(own, _)| *own < value);
        format!("{}::{}", self.name, self.variants[index].1)
    }
}

pub(super) struct TypeNames {
    pub snake: String,
    /// Whether an instruction has an operand of the type, and so decodes it.
    pub is_decoded: bool,
    pub keywords: Option<EnumNames>,
}

pub(super) struct PragmaNames {
    pub variant: String,
    pub snake: String,
    /// For each argument, its field, and its enum if it is a keyword.
    pub fields: Vec<String>,
    pub keywords: Vec<Option<EnumNames>>,
}

pub(super) struct Names {
    pub modules: IndexVec<ModuleId, String>,
    pub instructions: IndexVec<InstructionId, InstructionNames>,
    /// Only the files and types that something uses are generated.
    pub files: IndexVec<FileId, Option<EnumNames>>,
    pub types: IndexVec<OperandTypeId, Option<TypeNames>>,
    pub builtins: Vec<String>,
    pub pragmas: Vec<PragmaNames>,
    /// The module of each file's semantics.
    pub semantics: IndexVec<ModuleId, String>,
    /// In the state: each register file's field and accessor, and each `State` record's field.
    pub banks: IndexVec<FileId, String>,
    pub states: Vec<String>,
}

impl Names {
    pub fn new(isa: &Isa) -> Self {
        let mut modules = Namespace::without(&[MODULES, NEVER, if isa.pragmas.is_empty() { "" } else { "pragmas" }]);
        let module = |file: &str| {
            let name =
                words(file.rsplit('/').next().map_or(file, |name| name.rsplit_once('.').map_or(name, |parts| parts.0)));
            if is_keyword(&name) { format!("{name}_isa") } else { name }
        };
        let builtin =
            |name: &str| format!("{}{name}", if words(name).starts_with(RULE_PREFIX) { "builtin_" } else { "" });
        let mut builtins = Namespace::without(&["check", NEVER]);
        let own: IndexVec<ModuleId, _> = isa.modules.iter().map(|own| modules.snake(&module(&own.file))).collect();
        let mut fields = Namespace::without(&["new settle clone default", NEVER]);
        let mut field = |name: &str| {
            let name = words(name);
            fields.snake(&if is_keyword(&name) || name.starts_with("set_") { format!("the_{name}") } else { name })
        };
        let mut names = Self {
            semantics: own.iter().map(|name| modules.snake(&format!("{name}_semantics"))).collect(),
            modules: own,
            banks: isa.operands.files.iter().map(|file| field(&file.name)).collect(),
            states: isa.functions.world.states.iter().map(|state| field(&state.name)).collect(),
            instructions: instructions(isa),
            pragmas: pragmas(isa),
            files: isa.operands.files.iter().map(|_| None).collect(),
            types: isa.operands.types.iter().map(|_| None).collect(),
            builtins: isa.builtins.iter().map(|own| builtins.identifier(&builtin(&own.name))).collect(),
        };
        names.name_types(isa);
        names
    }

    fn name_types(&mut self, isa: &Isa) {
        let decoded: FxHashSet<_> =
            isa.instructions.iter().flat_map(|own| &own.operands).map(|operand| operand.ty).collect();
        let aliases = isa.instructions.iter().flat_map(|own| &own.aliases).flat_map(|alias| &alias.slots);
        let expansions = isa.instructions.iter().flat_map(|own| &own.expansions).flat_map(|expansion| &expansion.slots);
        let leaves = isa
            .patterns
            .iter()
            .flat_map(|pattern| pattern.constants().flat_map(|id| pattern.operand_types(id, &isa.instructions)));
        let integers =
            isa.pragmas.iter().flat_map(|pragma| &pragma.arguments).filter_map(|argument| match argument.kind {
                PragmaArgumentKind::Integer(ty) => Some(ty),
                _ => None,
            });
        let others: FxHashSet<_> =
            aliases.chain(expansions).map(|slot| slot.ty).chain(leaves).chain(integers).collect();
        let mut enums = Namespace::without(&[RUNTIME, INTERNAL, PRELUDE]);
        let mut snakes = Namespace::without(&[]);
        let mut new_enum = |name: &str, values: Vec<(i64, &str)>| {
            let mut variants = Namespace::without(&["Self"]);
            EnumNames {
                name: enums.camel(name),
                variants: values.into_iter().map(|(value, name)| (value, variants.camel(name))).collect(),
            }
        };
        for (id, ty) in
            isa.operands.types.iter_enumerated().filter(|(id, _)| decoded.contains(id) || others.contains(id))
        {
            let mut keywords = None;
            match &ty.kind {
                OperandKind::Register(class) if self.files[class.file].is_none() => {
                    let file = &isa.operands.files[class.file];
                    let registers = file.registers.iter().map(|&id| &isa.operands.registers[id]);
                    let names = new_enum(
                        &file.name,
                        registers.map(|register| (register.number, register.name.as_str())).collect(),
                    );
                    self.files[class.file] = Some(names);
                }
                OperandKind::Immediate(immediate) if immediate.names_only && decoded.contains(&id) => {
                    let mut values: Vec<_> =
                        immediate.names.iter().map(|named| (named.value, named.name.as_str())).collect();
                    values.dedup_by_key(|(value, _)| *value);
                    keywords = Some(new_enum(&ty.name, values));
                }
                _ => {}
            }
            let name = ty.name.strip_prefix("isakit_").unwrap_or(&ty.name);
            self.types[id] = Some(TypeNames { snake: snakes.snake(name), is_decoded: decoded.contains(&id), keywords });
        }
    }

    pub fn enums(&self) -> impl Iterator<Item = &EnumNames> {
        self.files.iter().flatten().chain(self.types.iter().flatten().filter_map(|ty| ty.keywords.as_ref()))
    }

    /// A type that something uses.
    pub fn ty(&self, id: OperandTypeId) -> &TypeNames {
        self.types[id].as_ref().expect("every type that is used has been named")
    }

    pub fn imports(&self) -> Imports {
        let each = |names: &'static str, home| names.split_whitespace().map(move |name| (name.to_owned(), home));
        let modules = self.modules.iter().chain(&self.semantics).map(|name| (name.clone(), ""));
        let enums = self.enums().map(|own| (own.name.clone(), "enums"));
        let own = each("decoder functions operands procedures state tables", "").chain(each("Inst", "inst"));
        let own = own.chain(each("State", "state")).chain(each("dag float internal rule", "runtime"));
        each(RUNTIME, "runtime")
            .chain(each(INTERNAL, "runtime::internal"))
            .chain(own)
            .chain(modules)
            .chain(enums)
            .collect()
    }
}

pub(super) fn pragma_imports() -> Imports {
    let each = |names: &'static str, home| names.split_whitespace().map(move |name| (name.to_owned(), home));
    each(PRAGMA_RUNTIME, "runtime")
        .chain(each(PRAGMA_INTERNAL, "runtime::internal"))
        .chain(each("operands", ""))
        .collect()
}

fn pragmas(isa: &Isa) -> Vec<PragmaNames> {
    let (mut variants, mut snakes) = (Namespace::without(&["Self"]), Namespace::without(&[]));
    let mut enums = Namespace::without(&["LoopPragma", PRAGMA_RUNTIME, PRAGMA_INTERNAL, PRELUDE]);
    let names = isa.pragmas.iter().map(|pragma| {
        let snake = snakes.snake(&pragma.name);
        let mut fields = Namespace::without(&["node pragma", &format!("new_{snake}"), NEVER]);
        let keywords = pragma.arguments.iter().map(|argument| {
            let PragmaArgumentKind::Keyword(words) = &argument.kind else { return None };
            let mut variants = Namespace::without(&["Self"]);
            let variants = (0..).zip(words).map(|(index, word)| (index, variants.camel(word))).collect();
            Some(EnumNames { name: enums.camel(&format!("{}_{}", pragma.name, argument.name)), variants })
        });
        // A format string cannot name a raw identifier.
        let mut field = |name: String| fields.snake(&if is_keyword(&name) { format!("the_{name}") } else { name });
        PragmaNames {
            variant: variants.camel(&pragma.name),
            snake,
            fields: pragma.arguments.iter().map(|argument| field(words(&argument.name))).collect(),
            keywords: keywords.collect(),
        }
    });
    names.collect()
}

fn instructions(isa: &Isa) -> IndexVec<InstructionId, InstructionNames> {
    let mut variants = Namespace::without(&["Self"]);
    let mut snakes = Namespace::without(&[]);
    let names = isa.instructions.iter().map(|instruction| {
        let mut locals = Namespace::without(&[NEVER, "state machine"]);
        InstructionNames {
            variant: variants.camel(&instruction.name),
            snake: snakes.snake(&instruction.name),
            operands: instruction.operands.iter().map(|operand| locals.identifier(&operand.name)).collect(),
            word: locals.snake("word"),
            field: locals.snake("field"),
            saved: locals.snake("saved"),
        }
    });
    names.collect()
}
