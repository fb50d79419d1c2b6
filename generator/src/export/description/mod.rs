//! The model as `--format json` gives it, which the reference page shows too.
//!
//! These types are a promise to other programs: a field may be added, and none may go or change its meaning.

mod builtin;
mod instruction;
mod opcodes;
mod operand;
mod pragma;

use std::collections::BTreeSet;

use isakit_ir::{Body, FunctionId, Trapping};
use isakit_runtime::ByteOrder;
use serde::{Serialize, Serializer};

use super::{Scope, text};
use crate::GeneratedFile;
use crate::model::{self, Place};
pub(super) use builtin::Builtin;
pub(super) use instruction::{Field, Instruction};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
pub(super) struct Description<'a> {
    format_version: u32,
    name: &'a str,
    all: bool,
    xlen: u32,
    byte_order: &'static str,
    register_files: Vec<operand::RegisterFile<'a>>,
    operand_types: Vec<operand::OperandType<'a>>,
    state: Vec<State<'a>>,
    functions: Vec<String>,
    pub instructions: Vec<Instruction<'a>>,
    aliases: Vec<instruction::Alias<'a>>,
    intrinsics: Vec<builtin::Intrinsic<'a>>,
    pub builtins: Vec<Builtin<'a>>,
    patterns: Vec<builtin::Pattern<'a>>,
    pragmas: Vec<pragma::Pragma<'a>>,
    pub custom_opcodes: Vec<opcodes::CustomOpcode<'a>>,
}

/// A number that may pass 2^53, where JavaScript would round it, and so is a decimal string.
#[derive(Clone, Copy)]
struct Decimal(i64);

impl Serialize for Decimal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

#[derive(Serialize)]
struct Source<'a> {
    file: &'a str,
    line: usize,
}

impl<'a> From<&'a Place> for Source<'a> {
    fn from(place: &'a Place) -> Self {
        Self { file: &place.file, line: place.line }
    }
}

#[derive(Serialize)]
struct State<'a> {
    name: &'a str,
    width: u32,
    length: Option<usize>,
    init: Vec<String>,
}

pub(super) fn file(scope: &Scope<'_>) -> GeneratedFile {
    let json = serde_json::to_string_pretty(&Description::new(scope)).expect("every key is a string");
    // The mark opens the object. A page that embeds the file must find no tag in it.
    let text = json.trim_start_matches('{').replace('<', "\\u003c") + "\n";
    GeneratedFile { path: format!("{}.json", scope.name()), text }
}

impl<'a> Description<'a> {
    pub fn new(scope: &Scope<'a>) -> Self {
        let isa = scope.isa;
        let types = used_types(scope);
        let files: BTreeSet<_> = types.iter().filter_map(|&ty| Some(isa.operands.types[ty].class()?.file)).collect();
        let behaviours = || scope.instructions().filter_map(|(_, instruction)| instruction.behaviour.as_ref());
        let effects = behaviours().map(|behaviour| &behaviour.semantics.effects);
        let states: BTreeSet<_> = effects.flat_map(|effects| effects.reads.union(&effects.assigns)).collect();
        let state = states.into_iter().map(|id| &isa.functions.world.states[id.0]).map(|state| State {
            name: &state.name,
            width: state.width.bits(),
            length: state.length,
            init: state.init.iter().map(|value| format!("{value:#x}")).collect(),
        });
        Self {
            format_version: FORMAT_VERSION,
            name: &isa.name,
            all: scope.all,
            xlen: isa.target.word.bits(),
            byte_order: if isa.target.byte_order == ByteOrder::Big { "big" } else { "little" },
            register_files: files.into_iter().map(|file| operand::RegisterFile::new(isa, file)).collect(),
            operand_types: types.into_iter().map(|ty| operand::OperandType::new(isa, ty)).collect(),
            state: state.collect(),
            functions: used_functions(scope),
            instructions: scope.instructions().map(|(_, it)| Instruction::new(scope, it)).collect(),
            aliases: scope.aliases().map(|(id, alias)| instruction::Alias::new(isa, id, alias)).collect(),
            intrinsics: scope.intrinsics().map(|(_, intrinsic)| intrinsic.into()).collect(),
            builtins: scope.builtins().map(|it| Builtin::new(isa, it)).collect(),
            patterns: scope.patterns().map(|pattern| builtin::Pattern::new(isa, pattern)).collect(),
            pragmas: isa.pragmas.iter().map(|it| pragma::Pragma::new(isa, it)).collect(),
            custom_opcodes: isa.target.custom_opcodes.iter().map(|it| opcodes::CustomOpcode::new(isa, it)).collect(),
        }
    }
}

fn used_types(scope: &Scope<'_>) -> BTreeSet<model::OperandTypeId> {
    let operands = scope.instructions().flat_map(|(_, instruction)| &instruction.operands).map(|operand| operand.ty);
    let slots = scope.aliases().flat_map(|(_, alias)| &alias.slots).map(|slot| slot.ty);
    let leaves = scope.patterns().flat_map(|pattern| &pattern.variables).filter_map(builtin::operand_type);
    let arguments = scope.isa.pragmas.iter().flat_map(|pragma| &pragma.arguments).filter_map(pragma::operand_type);
    operands.chain(slots).chain(leaves).chain(arguments).collect()
}

/// The text of each `Functions` block that the covered code needs.
fn used_functions(scope: &Scope<'_>) -> Vec<String> {
    let (functions, types) = (&scope.isa.functions, &scope.isa.operands.types);
    let instructions = || scope.instructions().map(|(_, instruction)| instruction);
    let operands = used_types(scope).into_iter().filter_map(|ty| types[ty].immediate()).flat_map(operand::code);
    let patterns = scope.patterns().flat_map(builtin::code);
    let pure = instructions().filter_map(|it| it.condition.as_ref()).chain(operands).chain(patterns);
    let semantics = instructions().filter_map(|it| Some(&it.behaviour.as_ref()?.semantics.body));
    let mut pending: Vec<_> = pure.map(|code| code.body()).chain(semantics).flat_map(Body::callees).collect();
    let mut called = BTreeSet::new();
    while let Some(id) = pending.pop() {
        if called.insert(id.0) {
            pending.extend(functions[id].body.iter().flat_map(Body::callees));
        }
    }
    let mut blocks: Vec<_> = called.into_iter().filter_map(|id| functions.block(FunctionId(id))).collect();
    blocks.dedup();
    blocks.into_iter().map(text::dedent).collect()
}

fn trapping(trapping: Trapping) -> &'static str {
    match trapping {
        Trapping::Never => "never",
        Trapping::OnBadInput => "on_bad_input",
        Trapping::Explicitly => "explicitly",
    }
}
