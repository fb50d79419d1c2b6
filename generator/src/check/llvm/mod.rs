//! What lets LLVM's own `.td` files load: the meanings that `defs/llvm/` gives to their C++ and to their names.

pub(super) mod code;
pub(super) mod features;
pub(super) mod fields;
pub(super) mod methods;
pub(super) mod order;
pub(super) mod spelling;
pub(super) mod twins;

use isakit_dsl::cxx::Scalar;
use isakit_dsl::{Record, Records, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use super::fields::Fields;
use super::instructions::is_pseudo;
use super::references;
use crate::code::cxx::{KnownFunction, Slot};

/// The tables of `llvm/target.isa` and `llvm/riscv.isa`.
pub(super) struct Vocabulary<'a> {
    functions: Vec<KnownFunction>,
    methods: Vec<Record<'a>>,
    spellings: Vec<Record<'a>>,
    /// By opcode or by function, without spaces.
    meanings: FxHashMap<String, Record<'a>>,
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

impl<'a> Vocabulary<'a> {
    /// `None` unless the definitions include it.
    pub fn read(records: &'a Records) -> Option<Self> {
        records.def("isakit_llvm")?;
        Some(Self {
            functions: records.instances_of("IsakitCxx").map(function).collect(),
            methods: records.instances_of("IsakitMethod").collect(),
            spellings: records.instances_of("IsakitSpelling").collect(),
            meanings: records.instances_of("IsakitMeaning").map(|it| (without_spaces(it.text("Name")), it)).collect(),
        })
    }

    /// The fragment that an `SDNode` or a `ComplexPattern` stands for.
    pub fn meaning(&self, record: Record<'a>) -> Option<Record<'a>> {
        let field = if record.is_a("ComplexPattern") { "SelectFunc" } else { "Opcode" };
        self.meanings.get(&without_spaces(record.text(field))).copied()
    }
}

fn function(record: Record<'_>) -> KnownFunction {
    let slot =
        |name| Scalar::named(name).map_or(if name == "APInt" { Slot::ApInt } else { Slot::Generic }, Slot::Fixed);
    let whole = record.text("Name");
    let (name, templates) = whole.strip_suffix('>').and_then(|it| it.split_once('<')).unwrap_or((whole, ""));
    KnownFunction {
        name: name.to_owned(),
        templates: templates.split_terminator(',').map(str::to_owned).collect(),
        parameters: record.list("Parameters").into_iter().filter_map(Value::as_str).map(slot).collect(),
        result: slot(record.text("Result")),
        value: record.text("Value").to_owned(),
    }
}

/// The operands that bits or syntax depend on. LLVM's files have many others, for pseudo-instructions and for Pats.
pub(super) fn needed_operands<'a>(cx: &Context<'a>) -> FxHashSet<Record<'a>> {
    let instructions = cx.kept("Instruction").filter(|&record| !is_pseudo(record));
    let mut pending: Vec<_> =
        instructions.flat_map(|it| [it.value("OutOperandList"), it.value("InOperandList")]).collect();
    pending.extend(cx.kept("InstAlias").chain(cx.kept("CompressPat")).flat_map(references::of).map(Value::Record));
    pending.extend(cx.kept("LoopPragma").map(|pragma| pragma.value("Arguments")));
    let mut needed = FxHashSet::default();
    while let Some(value) = pending.pop() {
        match value {
            Value::Dag(dag) => pending.extend(dag.args().map(|arg| arg.value).chain([dag.operator()])),
            Value::Record(record)
                if record.is_a("DAGOperand") && !record.is_a("IsakitForeign") && needed.insert(record) =>
            {
                pending.extend(["MIOperandInfo", "RegClass"].map(|field| record.value(field)));
            }
            _ => {}
        }
    }
    needed
}

/// The operands that an operand is made of, if there are several.
pub(super) fn parts(operand: Record<'_>) -> Vec<Value<'_>> {
    operand.dag("MIOperandInfo").into_iter().flat_map(|dag| dag.args()).map(|part| part.value).collect()
}
