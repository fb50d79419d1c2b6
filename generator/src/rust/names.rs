//! Rust names for everything in the model: in Rust's cases, clear of its keywords and of each other.

use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use super::imports;
use super::layer::{Layer, Part};
use super::namespace::{NEVER, Namespace, is_keyword, words};
use crate::model::{FileId, InstructionId, Isa, ModuleId, OperandKind, OperandTypeId, PragmaArgumentKind};

/// The generated modules that are always there, and the names that a module cannot have.
const MODULES: &str = "selector catalogue ir dag rule decode is_soft_fail execute state procedures float internal inst decoder enums operands sema tables functions runtime lib main bin core std alloc \
                       isakit_runtime isakit_analysis isakit_registers clippy rustfmt u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 usize bool str f32 f64 \
                       con prn aux nul";
/// The types that the generated code names without importing them.
const PRELUDE: &str = "Default Option Some None Result Ok Err From Into TryFrom Clone Copy Debug Eq PartialEq Ord \
                       PartialOrd Hash Self";
/// The methods that a `State` has already, of its own or from a trait, and those that clippy expects of a trait.
const STATE_METHODS: &str = "new settle make_constant clone clone_from clone_into to_owned default eq ne cmp into try_into \
                             borrow borrow_mut";

/// The private functions of `sema` start with this, so the function of a builtin does not.
pub(super) const RULE_PREFIX: &str = "rule_";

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
    pub fn new(isa: &Isa, layer: &Layer) -> Self {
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
        let mut fields = Namespace::without(&[STATE_METHODS, NEVER]);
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
        names.name_types(isa, layer);
        names
    }

    fn name_types(&mut self, isa: &Isa, layer: &Layer) {
        let own = || layer.instructions(isa).map(|(_, instruction)| instruction);
        let decoded: FxHashSet<_> = own().flat_map(|it| &it.operands).map(|operand| operand.ty).collect();
        let aliases = own().flat_map(|it| &it.aliases).flat_map(|alias| &alias.slots);
        let expansions = own().flat_map(|it| &it.expansions).flat_map(|expansion| &expansion.slots);
        let leaves = layer
            .patterns(isa)
            .flat_map(|(_, pattern)| pattern.constants().flat_map(|id| pattern.operand_types(id, &isa.instructions)));
        let compiled = layer.compiled(isa).into_iter().flat_map(|id| &isa.instructions[id].operands).map(|it| it.ty);
        let arguments = isa.pragmas.iter().filter(|_| layer.part != Part::Base).flat_map(|pragma| &pragma.arguments);
        let integers = arguments.filter_map(|argument| match argument.kind {
            PragmaArgumentKind::Integer(ty) => Some(ty),
            _ => None,
        });
        let others: FxHashSet<_> =
            aliases.chain(expansions).map(|slot| slot.ty).chain(leaves).chain(compiled).chain(integers).collect();
        let mut enums = Namespace::without(&[&imports::names(imports::COMMON), PRELUDE, "FromNumber"]);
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
            self.types[id] = Some(TypeNames { snake: snakes.snake(name), keywords });
        }
    }

    pub fn enums(&self) -> impl Iterator<Item = &EnumNames> {
        self.files.iter().flatten().chain(self.types.iter().flatten().filter_map(|ty| ty.keywords.as_ref()))
    }

    /// A type that something uses.
    pub fn ty(&self, id: OperandTypeId) -> &TypeNames {
        self.types[id].as_ref().expect("every type that is used has been named")
    }
}

fn pragmas(isa: &Isa) -> Vec<PragmaNames> {
    let (mut variants, mut snakes) = (Namespace::without(&["Self"]), Namespace::without(&[]));
    let mut enums = Namespace::without(&[&imports::names(imports::PRAGMAS), PRELUDE, "LoopPragma FromWord"]);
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
    let (mut variants, mut snakes) = (Namespace::without(&["Self"]), Namespace::without(&[]));
    let snakes: IndexVec<InstructionId, _> = isa.instructions.iter().map(|own| snakes.snake(&own.name)).collect();
    let names = isa.instructions.iter().zip(&snakes).map(|(instruction, snake)| {
        // An operand must not hide a function that is called where it is in scope.
        let own = format!("state machine condition_{snake} execute_{snake} attempt_{snake}");
        let decoders: String = instruction.narrower.iter().map(|&id| format!("decode_{} ", snakes[id])).collect();
        let mut locals = Namespace::without(&[NEVER, &own, &decoders]);
        InstructionNames {
            variant: variants.camel(&instruction.name),
            snake: snake.clone(),
            operands: instruction.operands.iter().map(|operand| locals.identifier(&operand.name)).collect(),
            word: locals.snake("word"),
            field: locals.snake("field"),
            saved: locals.snake("saved"),
        }
    });
    names.collect()
}
