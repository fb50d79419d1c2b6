//! Reads everything that an operand can be, and finds it again by its record.

use isakit_dsl::{Record, Report};
use rustc_hash::FxHashMap;

use super::context::{Context, Fault};
use super::fields::Fields;
use super::{convention, immediates, llvm, registers};
use crate::model::{OperandKind, OperandType, OperandTypeId, Operands, RegisterId};

#[derive(Default)]
pub(super) struct OperandTable<'a> {
    pub model: Operands,
    pub registers: FxHashMap<Record<'a>, RegisterId>,
    pub types: FxHashMap<Record<'a>, OperandTypeId>,
}

pub(super) fn read<'a>(cx: &Context<'a>, report: &mut Report) -> OperandTable<'a> {
    let mut table = OperandTable::default();
    registers::read(cx, &mut table, report);
    convention::read_roles(cx, &mut table, report);
    let mut names: FxHashMap<Option<Record<'a>>, Vec<Record<'a>>> = FxHashMap::default();
    for named in cx.kept("NamedValue") {
        names.entry(named.record("Operand")).or_default().push(named);
    }
    let needed = cx.llvm.as_ref().map(|_| llvm::needed_operands(cx));
    let is_wanted = |record: &Record<'a>| {
        let is_idle = || needed.as_ref().is_some_and(|needed| !needed.contains(record));
        // These may be beyond us, so they are read only if bits depend on them.
        let is_doubtful =
            || llvm::methods::describe(cx, *record) || record.int("FieldBits").is_some_and(|bits| bits > 32);
        llvm::parts(*record).is_empty() && !(is_doubtful() && is_idle())
    };
    for record in cx.records.instances_of("Operand").filter(is_wanted) {
        let names = names.get(&Some(record)).map_or(&[][..], Vec::as_slice);
        if let Some(ty) = Fault::report(immediates::read(cx, record, names, report), report) {
            table.types.insert(record, table.model.types.push(ty));
        }
    }
    table
}

impl<'a> OperandTable<'a> {
    /// The type that a `DAGOperand` record stands for, unless it has an error.
    pub fn type_of(&self, record: Record<'a>) -> Option<OperandTypeId> {
        let class = record.record("RegClass").filter(|_| record.is_a("RegisterOperand"));
        self.types.get(&class.unwrap_or(record)).copied()
    }

    pub fn get(&self, id: OperandTypeId) -> &OperandType {
        &self.model.types[id]
    }

    /// Whether both are immediates, or both classes of one register file.
    pub fn are_akin(&self, a: OperandTypeId, b: OperandTypeId) -> bool {
        self.get(a).class().map(|class| class.file) == self.get(b).class().map(|class| class.file)
    }

    /// The value that a register's or a named value's record has as an operand of type `ty`.
    pub fn value_named(&self, record: Record<'a>, ty: OperandTypeId) -> Option<i64> {
        match &self.get(ty).kind {
            OperandKind::Register(class) => {
                let register = &self.model.registers[*self.registers.get(&record)?];
                (register.file == Some(class.file)).then_some(register.number)
            }
            OperandKind::Immediate(_) => record.int("Value").filter(|_| record.is_a("NamedValue")),
        }
    }
}
