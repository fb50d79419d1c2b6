//! Reads registers and their classes, and groups them into register files.

use std::collections::BTreeMap;

use isakit_dsl::{Dag, Diagnostic, Record, Report, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Context, Fault};
use super::fields::{Fields, operator_name};
use super::operands::OperandTable;
use super::{legal, storage, syntax};
use crate::model::{
    Class, FileId, OperandKind, OperandType, Operands, Register, RegisterFile, Storage, ValueType, prose,
};

struct RawClass<'a> {
    record: Record<'a>,
    members: Vec<Record<'a>>,
    types: Vec<ValueType>,
}

pub(super) fn read<'a>(cx: &Context<'a>, table: &mut OperandTable<'a>, report: &mut Report) {
    for record in cx.records.instances_of("Register").filter(|record| !record.is_a("IsakitInferredRegister")) {
        if let Some(register) = report.ok(register(cx, record, table)) {
            table.registers.insert(record, table.model.registers.push(register));
        }
    }
    let mut classes: Vec<RawClass<'a>> = Vec::new();
    for record in cx.records.instances_of("RegisterClass") {
        classes.extend(Fault::report(class(cx, record, &classes, table), report));
    }
    let mut members = Vec::new();
    for group in groups(&classes) {
        if let Some(file) = report.ok(file(cx, &group, table)) {
            members.push((file, group.iter().map(|class| class.record).collect::<Vec<_>>()));
            for class in group {
                let ty = operand_type(class, file, table);
                table.types.insert(class.record, table.model.types.push(ty));
            }
        }
    }
    let Operands { registers, files, .. } = &mut table.model;
    for (id, register) in registers.iter_mut_enumerated().filter(|(_, register)| register.file.is_none()) {
        let alone = RegisterFile {
            name: register.name.clone(),
            registers: vec![id],
            width: cx.target.word,
            storage: Storage::Own,
            is_for_floats: false,
        };
        register.file = Some(files.push(alone));
    }
    for (file, classes) in members {
        let storage = Fault::report(storage::read(cx, &table.model, file, classes[0], report), report);
        storage.iter().for_each(|storage| storage::check_boxing(cx, storage, &classes, report));
        table.model.files[file].storage = storage.unwrap_or(Storage::Own);
    }
}

fn register<'a>(cx: &Context<'a>, record: Record<'a>, table: &OperandTable<'a>) -> Result<Register, Diagnostic> {
    let name = record.name();
    let number = record.int("HWEncoding").ok_or_else(|| {
        cx.places.field_error(record, "HWEncoding", format!("the number of `{name}` has bits that are unset"))
    })?;
    let mut spellings: Vec<&str> = record.list("AltNames").into_iter().filter_map(Value::as_str).collect();
    spellings.push(record.text("AsmName"));
    if let Some(bad) = spellings.iter().find(|spelling| !syntax::is_one_token(spelling, &cx.target)) {
        return Err(cx.places.error(record, format!("{bad:?} cannot be a register's name in assembly")));
    }
    Ok(Register {
        name: record.qualified_name().to_owned(),
        number,
        spellings: spellings.into_iter().map(str::to_owned).collect(),
        file: None,
        parts: record.records("SubRegs").iter().filter_map(|part| table.registers.get(part).copied()).collect(),
        is_constant: record.flag("isConstant"),
        roles: Default::default(),
        rank: None,
    })
}

fn class<'a>(
    cx: &Context<'a>,
    record: Record<'a>,
    earlier: &[RawClass<'a>],
    table: &OperandTable<'a>,
) -> Result<RawClass<'a>, Fault> {
    let name = record.name();
    let members = Sets { cx, class: record, earlier }.evaluate(record.value("MemberList"))?;
    let types: Vec<_> = record.records("RegTypes").into_iter().filter_map(|ty| cx.value_type(ty)).collect();
    if members.is_empty() {
        return Err(cx.places.error(record, format!("the class `{name}` has no register")).into());
    }
    if types.is_empty() {
        return Err(cx.places.error(record, format!("the class `{name}` needs a type of 1 to 128 bits")).into());
    }
    let is_read = members.iter().all(|member| table.registers.contains_key(member));
    is_read.then_some(RawClass { record, members, types }).ok_or(Fault::Reported)
}

/// Works out the ordered set of registers that a class's list stands for.
struct Sets<'c, 'a> {
    cx: &'c Context<'a>,
    class: Record<'a>,
    earlier: &'c [RawClass<'a>],
}

impl<'a> Sets<'_, 'a> {
    fn error(&self, message: String) -> Fault {
        self.cx.places.error(self.class, message).into()
    }

    fn evaluate(&self, value: Value<'a>) -> Result<Vec<Record<'a>>, Fault> {
        match value {
            Value::Record(record) if record.is_a("Register") => Ok(vec![record]),
            Value::Record(record) if record.is_a("RegisterClass") => {
                let class = self.earlier.iter().find(|class| class.record == record);
                class.map(|class| class.members.clone()).ok_or(Fault::Reported)
            }
            Value::List(list) => self.union(list.iter()),
            Value::Dag(dag) => self.apply(dag),
            _ => Err(self.error(format!("`{value}` is neither a register nor a register class"))),
        }
    }

    fn union(&self, values: impl Iterator<Item = Value<'a>>) -> Result<Vec<Record<'a>>, Fault> {
        let mut seen = FxHashSet::default();
        let mut union = Vec::new();
        for value in values {
            union.extend(self.evaluate(value)?.into_iter().filter(|&member| seen.insert(member)));
        }
        Ok(union)
    }

    fn apply(&self, dag: Dag<'a>) -> Result<Vec<Record<'a>>, Fault> {
        let args: Vec<_> = dag.args().map(|arg| arg.value).collect();
        match (operator_name(dag), args.as_slice()) {
            ("add", _) => self.union(args.into_iter()),
            (operator @ ("sub" | "and"), [first, rest @ ..]) => {
                let others: FxHashSet<_> = self.union(rest.iter().copied())?.into_iter().collect();
                let kept = |member: &Record<'a>| others.contains(member) == (operator == "and");
                Ok(self.evaluate(*first)?.into_iter().filter(kept).collect())
            }
            ("shl", [set, Value::Int(count @ 0..)]) => {
                Ok(self.evaluate(*set)?.into_iter().skip(*count as usize).collect())
            }
            (operator @ ("rotl" | "rotr"), [set, Value::Int(count)]) => {
                let mut set = self.evaluate(*set)?;
                let count = count.rem_euclid(set.len().max(1) as i64) as usize;
                if operator == "rotl" {
                    set.rotate_left(count)
                } else {
                    set.rotate_right(count)
                }
                Ok(set)
            }
            ("sequence", [Value::String(format), Value::Int(first), Value::Int(last), stride @ ..]) => match stride {
                [] => self.sequence(format.as_str(), *first, *last, 1),
                [Value::Int(stride @ 1..)] => self.sequence(format.as_str(), *first, *last, *stride as usize),
                _ => Err(self.error("the stride of a `sequence` must be a number above 0".to_owned())),
            },
            _ => Err(self.error(format!(
                "`{}` is no set of registers: use `add`, `sub`, `and`, `shl`, `rotl`, `rotr` or `sequence`",
                Value::Dag(dag)
            ))),
        }
    }

    fn sequence(&self, format: &str, first: i64, last: i64, stride: usize) -> Result<Vec<Record<'a>>, Fault> {
        if !format.contains("%u") && !format.contains("%d") {
            return Err(self.error(format!("the `sequence` {format:?} has no `%u` for the number")));
        }
        let register = |distance: u64| {
            let number = if first <= last {
                first.wrapping_add_unsigned(distance)
            } else {
                first.wrapping_sub_unsigned(distance)
            };
            let name = format.replace("%d", "%u").replace("%u", &number.to_string());
            let record = self.class.defs_named(&name).find(|record| record.is_a("Register"));
            record.ok_or_else(|| self.error(format!("the `sequence` names `{name}`, which is no register")))
        };
        (0..=first.abs_diff(last)).step_by(stride).map(register).collect()
    }
}

/// The classes that are linked by shared registers, each group with its largest first.
fn groups<'c, 'a>(classes: &'c [RawClass<'a>]) -> Vec<Vec<&'c RawClass<'a>>> {
    let mut group_of: Vec<usize> = (0..classes.len()).collect();
    let mut first_class: FxHashMap<Record<'a>, usize> = FxHashMap::default();
    for (index, class) in classes.iter().enumerate() {
        for &member in &class.members {
            let (a, b) = (group_of[*first_class.entry(member).or_insert(index)], group_of[index]);
            if a != b {
                group_of.iter_mut().filter(|group| **group == a.max(b)).for_each(|group| *group = a.min(b));
            }
        }
    }
    let mut groups: BTreeMap<usize, Vec<&RawClass<'a>>> = BTreeMap::new();
    for (class, group) in classes.iter().zip(group_of) {
        groups.entry(group).or_default().push(class);
    }
    groups.values_mut().for_each(|group| group.sort_by_key(|class| std::cmp::Reverse(class.members.len())));
    groups.into_values().collect()
}

fn file<'a>(cx: &Context<'a>, group: &[&RawClass<'a>], table: &mut OperandTable<'a>) -> Result<FileId, Diagnostic> {
    let mut by_number: BTreeMap<i64, Record<'a>> = BTreeMap::new();
    let mut by_spelling: FxHashMap<String, Record<'a>> = FxHashMap::default();
    let newest = group.iter().map(|class| class.record).max().unwrap_or(group[0].record);
    for &member in group.iter().flat_map(|class| &class.members) {
        let register = &table.model.registers[table.registers[&member]];
        let clash = |other: Record<'a>, what: String| {
            let message =
                format!("`{}` and `{}` are in one register file, and both {what}", other.name(), register.name);
            cx.places.error(newest, message).label(cx.places.span(member), "")
        };
        let other = *by_number.entry(register.number).or_insert(member);
        if other != member {
            let help = "give each its own `HWEncoding`, or keep them in classes that share no register";
            return Err(clash(other, format!("have the number {}", register.number)).help(help));
        }
        for spelling in &register.spellings {
            let other = *by_spelling.entry(spelling.to_ascii_lowercase()).or_insert(member);
            if other != member {
                return Err(clash(other, format!("are written `{spelling}`")));
            }
        }
    }
    let registers: Vec<_> = by_number.values().map(|member| table.registers[member]).collect();
    let widths = group.iter().flat_map(|class| &class.types).map(|ty| ty.width());
    let width = widths.max_by_key(|width| width.bits()).unwrap_or(cx.target.word);
    let id = table.model.files.next_idx();
    registers.iter().for_each(|&register| table.model.registers[register].file = Some(id));
    Ok(table.model.files.push(RegisterFile {
        name: group[0].record.qualified_name().to_owned(),
        registers,
        width,
        storage: Storage::Own,
        is_for_floats: group.iter().flat_map(|class| &class.types).all(|ty| ty.is_float()),
    }))
}

fn operand_type<'a>(class: &RawClass<'a>, file: FileId, table: &OperandTable<'a>) -> OperandType {
    let register = |member: &Record<'a>| &table.model.registers[table.registers[member]];
    let names: BTreeMap<i64, &str> = class
        .members
        .iter()
        .map(register)
        .map(|register| (register.number, register.spellings.last().map_or("", String::as_str)))
        .collect();
    let numbers: Vec<i64> = names.keys().copied().collect();
    let words = prose::runs(&numbers, |number| names[&number].to_owned());
    let fields: Vec<u64> = numbers.iter().map(|&number| number as u64).collect();
    let kind = OperandKind::Register(Class { file, numbers: numbers.clone(), types: class.types.clone() });
    legal::listed(class.record.qualified_name(), kind, words, &numbers, &fields)
}
