//! Reads an instruction's `outs`, `ins` and `Constraints` into ports and the operands that they share.

use isakit_dsl::{DagArg, Diagnostic, Record, Span, Value};
use isakit_runtime::MAX_OPERANDS;

use super::context::{Context, Fault};
use super::fields::{Fields, operator_name};
use super::llvm;
use super::operands::OperandTable;
use crate::model::{OperandTypeId, Port};

/// An operand before its bits are known.
pub(super) struct Declared<'a> {
    /// One name, or a tied input's and then its output's.
    pub names: Vec<&'a str>,
    pub ty: OperandTypeId,
    /// The first of those names, in its dag.
    pub place: Option<Span>,
}

pub(super) struct Signature<'a> {
    pub operands: Vec<Declared<'a>>,
    pub outputs: Vec<Port>,
    pub inputs: Vec<Port>,
}

impl<'a> Signature<'a> {
    pub fn operand_named(&self, name: &str) -> Option<usize> {
        self.operands.iter().position(|operand| operand.names.contains(&name))
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.operands.iter().flat_map(|operand| operand.names.iter().copied())
    }
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    name: &'a str,
    ty: OperandTypeId,
    place: Option<Span>,
    early_clobber: bool,
    /// For an input, the output that it is tied to.
    tie: Option<usize>,
}

pub(super) fn read<'a>(cx: &Context<'a>, record: Record<'a>, table: &OperandTable<'a>) -> Result<Signature<'a>, Fault> {
    let mut outputs = entries(cx, record, table, "OutOperandList", "outs")?;
    let mut inputs = entries(cx, record, table, "InOperandList", "ins")?;
    let error = |entry: &Entry<'_>, message| cx.places.narrow(cx.places.error(record, message), record, entry.place);
    let name = record.name();
    if outputs.len() + inputs.len() > 2 * MAX_OPERANDS {
        return Err(too_many(cx, record).into());
    }
    let all: Vec<_> = outputs.iter().chain(&inputs).collect();
    if let Some(index) = (0..all.len()).find(|&index| all[..index].iter().any(|it| it.name == all[index].name)) {
        let twice = all[index].name;
        let help = format!(
            "to read and write one register, name the output `${twice}_wb` and set `Constraints = \"${twice} = ${twice}_wb\"`"
        );
        return Err(error(all[index], format!("`{name}` has two operands called `${twice}`")).help(help).into());
    }
    if let Some(output) = outputs.iter().find(|output| table.get(output.ty).class().is_none()) {
        return Err(error(output, format!("the output `${}` of `{name}` must be a register", output.name)).into());
    }
    for constraint in record.text("Constraints").split(',').map(str::trim).filter(|text| !text.is_empty()) {
        apply(constraint, &mut outputs, &mut inputs, table).map_err(|problem| {
            let message = format!("the constraint `{constraint}` of `{name}` {problem}");
            cx.places.at_word(cx.places.field_error(record, "Constraints", message), record, "Constraints", constraint)
        })?;
    }
    let mut operands: Vec<_> = outputs
        .iter()
        .map(|output| Declared { names: vec![output.name], ty: output.ty, place: output.place })
        .collect();
    let port = |entry: &Entry<'_>, operand| Port {
        name: entry.name.to_owned(),
        operand,
        early_clobber: entry.early_clobber,
        place: entry.place,
    };
    let inputs = inputs.iter().map(|input| {
        let index = input.tie.unwrap_or(operands.len());
        match operands.get_mut(index) {
            Some(tied) => {
                tied.names.insert(0, input.name);
                tied.place = input.place;
                tied.ty = narrower(tied.ty, input.ty, table).unwrap_or(input.ty);
            }
            None => operands.push(Declared { names: vec![input.name], ty: input.ty, place: input.place }),
        }
        port(input, index)
    });
    let inputs = inputs.collect();
    if operands.len() > MAX_OPERANDS {
        return Err(too_many(cx, record).into());
    }
    Ok(Signature {
        operands,
        outputs: outputs.iter().zip(0..).map(|(output, index)| port(output, index)).collect(),
        inputs,
    })
}

fn too_many(cx: &Context<'_>, record: Record<'_>) -> Diagnostic {
    cx.places.error(record, format!("`{}` has more operands than the limit of {MAX_OPERANDS}", record.name()))
}

fn entries<'a>(
    cx: &Context<'a>,
    record: Record<'a>,
    table: &OperandTable<'a>,
    field: &str,
    head: &str,
) -> Result<Vec<Entry<'a>>, Fault> {
    let error = |problem: String| {
        cx.places.field_error(record, field, format!("the `{field}` of `{}` {problem}", record.name()))
    };
    let at = |token: Option<Span>, problem: String| cx.places.narrow(error(problem), record, token);
    let (dag, operator) = (record.dag(field), record.dag(field).and_then(|dag| dag.operator_place()));
    let dag = dag.filter(|&dag| operator_name(dag) == head);
    let dag = dag.ok_or_else(|| at(operator, format!("must be a list such as `({head} ...)`")))?;
    let flat = dag.args().flat_map(|arg| match arg.value {
        Value::Dag(whole) => {
            match whole.operator().as_record().map(llvm::parts).filter(|parts| parts.len() == whole.len()) {
                Some(parts) if !parts.is_empty() => parts.into_iter().zip(whole.args()).collect(),
                _ => vec![(arg.value, arg)],
            }
        }
        value => vec![(value, arg)],
    });
    let entries = flat.map(|(value, arg): (_, DagArg<'a>)| {
        let error = |problem| at(arg.value_place.or(arg.name_place), problem);
        let ty = value.as_record().filter(|ty| ty.is_a("DAGOperand"));
        let ty =
            ty.ok_or_else(|| error(format!("has `{value}`, which is neither a register class nor an immediate")))?;
        if ty.is_a("IsakitForeign") {
            let known = cx.records.instances_of("DAGOperand").filter(|it| !it.is_a("IsakitForeign")).map(Record::name);
            return Err(error(format!("has `{value}`, which is not declared")).suggest(ty.name(), known).into());
        }
        if !llvm::parts(ty).is_empty() {
            let help = format!("name a field for each part, as in `({value} $rs1, $rs2):$address`");
            return Err(error(format!("has `{value}`, whose parts have no names")).help(help).into());
        }
        let name = arg.name.ok_or_else(|| error(format!("has a `{0}` with no name: write `{0}:$name`", ty.name())))?;
        Ok(Entry {
            name,
            ty: table.type_of(ty).ok_or(Fault::Reported)?,
            place: arg.name_place,
            early_clobber: false,
            tie: None,
        })
    });
    entries.collect()
}

/// Of two register classes, the one that lies inside the other.
fn narrower(a: OperandTypeId, b: OperandTypeId, table: &OperandTable<'_>) -> Option<OperandTypeId> {
    let (first, second) = (table.get(a).class()?, table.get(b).class()?);
    let inside =
        |inner: &[i64], outer: &[i64]| first.file == second.file && inner.iter().all(|number| outer.contains(number));
    inside(&first.numbers, &second.numbers).then_some(a).or(inside(&second.numbers, &first.numbers).then_some(b))
}

fn apply(
    constraint: &str,
    outputs: &mut [Entry<'_>],
    inputs: &mut [Entry<'_>],
    table: &OperandTable<'_>,
) -> Result<(), String> {
    let find =
        |entries: &[Entry<'_>], name: &str| entries.iter().position(|entry| name.strip_prefix('$') == Some(entry.name));
    if let Some(name) = constraint.strip_prefix("@earlyclobber") {
        let output = find(outputs, name.trim()).ok_or("must name an output")?;
        outputs[output].early_clobber = true;
        return Ok(());
    }
    let (left, right) = constraint.split_once('=').ok_or("is neither `$in = $out` nor `@earlyclobber $out`")?;
    let (left, right) = (left.trim(), right.trim());
    if let Some(unknown) = [left, right].into_iter().find(|name| find(inputs, name).or(find(outputs, name)).is_none()) {
        return Err(format!("names `{unknown}`, which is no operand"));
    }
    let pair = |input, output| find(inputs, input).zip(find(outputs, output));
    let (input, output) = pair(left, right).or(pair(right, left)).ok_or("must tie an input to an output")?;
    if inputs[input].tie.is_some() || inputs.iter().any(|other| other.tie == Some(output)) {
        return Err("ties an operand that is tied already".to_owned());
    }
    let (from, to) = (inputs[input].ty, outputs[output].ty);
    if narrower(from, to, table).is_none() {
        return Err(format!("ties a `{}` to a `{}`", table.get(from).name, table.get(to).name));
    }
    inputs[input].tie = Some(output);
    Ok(())
}
