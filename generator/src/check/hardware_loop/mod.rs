//! Reads the `HardwareLoop` record.

mod counting;
mod setups;

use isakit_dsl::{Diagnostic, Record, Report, Value};
use isakit_ir::hardware_loop::{HardwareLoop, LoopRules};
use isakit_ir::{State, StateId};

use self::counting::Counting;
use super::context::{Context, Fault, Reported};
use super::fields::Fields;
use super::instructions::Instructions;
use crate::lower::loop_back;
use crate::model::{self, Operands};

const MOST_LEVELS: usize = 8;
/// Of a length, an alignment and a distance.
const LARGEST_RULE: i64 = 1 << 12;

/// Where the loops are kept.
#[derive(Clone, Copy)]
struct Storage {
    start: StateId,
    end: StateId,
    count: StateId,
    levels: usize,
}

pub(super) fn read<'a>(
    cx: &Context<'a>,
    operands: &Operands,
    instructions: &Instructions<'a>,
    report: &mut Report,
) -> Option<model::HardwareLoop> {
    let mut records: Vec<_> = cx.kept("HardwareLoop").collect();
    records.sort_by_key(|&record| cx.places.is_users(cx.places.span(record)));
    let (&record, others) = records.split_first()?;
    for &other in others {
        let message = format!("there is a `HardwareLoop` already, at {}", cx.places.place(record));
        report.push(cx.places.error(other, message).help("for several levels, give one record arrays of `State`"));
    }
    let rules = rules(cx, record, instructions, report);
    let storage @ Storage { start, end, count, levels } = Fault::report(storage(cx, record), report)?;
    let world = &cx.functions.world;
    let counting = Counting::read(cx, record, world.states[count.0].width, report);
    let rules = rules?;
    let setups = setups::Reader { cx, record, operands, storage, alignment: rules.alignment }.all(instructions, report);
    let Counting { repeats, next_count, last_count } = counting?;
    let parts = [start, end, count];
    let is_user = |instruction: &model::Instruction| {
        let effects = instruction.behaviour.as_ref().map(|it| &it.semantics.effects);
        effects.is_some_and(|it| parts.iter().any(|part| it.reads.contains(part) || it.assigns.contains(part)))
    };
    let trap_return = cx.functions.helpers.iter().rfind(|helper| helper.name == "isakit_leave_trap");
    let checked = HardwareLoop {
        start,
        end,
        count,
        levels,
        count_bits: world.states[count.0].width.bits(),
        last_count,
        loop_back: loop_back(&cx.functions, parts, &repeats, &next_count),
        setups: setups?,
        rules,
        users: instructions.all.iter_enumerated().filter(|(_, it)| is_user(it)).map(|(id, _)| id.index()).collect(),
        is_restored_by_traps: trap_return.is_some_and(|it| parts.iter().all(|part| it.effects.assigns.contains(part))),
    };
    Some(model::HardwareLoop { place: cx.places.place(record), checked })
}

fn storage<'a>(cx: &Context<'a>, record: Record<'a>) -> Result<Storage, Fault> {
    let (states, word) = (&cx.functions.world.states, cx.target.word);
    let error = |field, message: String| Fault::from(cx.places.field_error(record, field, message));
    let find = |field| {
        let state =
            record.record(field).ok_or_else(|| error(field, format!("a loop's `{field}` must be a `State`")))?;
        if cx.failed_predicate(state).is_some() {
            return Err(error(
                field,
                format!("`{}` is left out by its `Predicates`, and this loop is not", state.name()),
            ));
        }
        states.iter().position(|it| it.name == state.name()).map(StateId).ok_or(Fault::Reported)
    };
    let (start, end, count) = (find("Start")?, find("End")?, find("Count")?);
    if start == end || start == count || end == count {
        return Err(error("End", "a loop's start, end and count must be three different `State`s".to_owned()));
    }
    for (field, id) in [("Start", start), ("End", end), ("Count", count)] {
        let State { name, width, length, .. } = &states[id.0];
        let bits = word.bits();
        if id == count && width.bits() > bits {
            return Err(error(field, format!("`{name}` is a loop's count, so it can have at most {bits} bits")));
        } else if id != count && *width != word {
            return Err(error(field, format!("`{name}` holds an address, so it must have {bits} bits")));
        } else if *length != states[start.0].length {
            let first = &states[start.0].name;
            return Err(error(field, format!("`{first}` and `{name}` must have the same length, one for each level")));
        }
    }
    match states[start.0].length.unwrap_or(1) {
        levels @ ..=MOST_LEVELS => Ok(Storage { start, end, count, levels }),
        levels => Err(error("Start", format!("this loop has {levels} levels, and the most is {MOST_LEVELS}"))),
    }
}

fn rules<'a>(
    cx: &Context<'a>,
    record: Record<'a>,
    instructions: &Instructions<'a>,
    report: &mut Report,
) -> Option<LoopRules> {
    let number = |field: &str, least: i64| {
        let error = || cx.places.field_error(record, field, format!("`{field}` must be {least} to {LARGEST_RULE}"));
        record.int(field).filter(|it| (least..=LARGEST_RULE).contains(it)).map(|it| it as u64).ok_or_else(error)
    };
    let is_power = |alignment: u64| -> Result<u64, Diagnostic> {
        let error = || cx.places.field_error(record, "Alignment", "`Alignment` must be a power of two");
        alignment.is_power_of_two().then_some(alignment).ok_or_else(error)
    };
    let numbers = [number("LeastInstructions", 1), number("Alignment", 1).and_then(is_power), number("EndDistance", 0)];
    let [least, alignment, end_distance] = numbers.map(|number| report.ok(number));
    let forbidden = forbidden(cx, record, instructions, report);
    Some(LoopRules {
        least_instructions: least? as usize,
        alignment: alignment?,
        end_distance: end_distance?,
        allows_compressed: record.flag("AllowsCompressed"),
        allows_branches: record.flag("AllowsBranches"),
        forbidden: forbidden.ok()?,
    })
}

/// With their compressed forms. The library may name instructions of an extension that is not included.
fn forbidden<'a>(
    cx: &Context<'a>,
    record: Record<'a>,
    instructions: &Instructions<'a>,
    report: &mut Report,
) -> Result<Vec<usize>, Reported> {
    let (all, mut opcodes) = (&instructions.all, Vec::new());
    for mnemonic in record.list("Forbidden").into_iter().filter_map(Value::as_str) {
        let is_named = |it: &model::Instruction| it.syntax.mnemonic.eq_ignore_ascii_case(mnemonic);
        let is_member = |it: &model::Instruction| {
            is_named(it) || it.expansions.iter().any(|wider| wider.printed && is_named(&all[wider.to]))
        };
        let known = opcodes.len();
        opcodes.extend(all.iter_enumerated().filter(|(_, it)| is_member(it)).map(|(id, _)| id.index()));
        if opcodes.len() == known && cx.places.is_users(cx.places.span(record)) && report.is_clean() {
            let error =
                cx.places.field_error(record, "Forbidden", format!("no instruction has the mnemonic `{mnemonic}`"));
            let error = cx.places.at_word(error, record, "Forbidden", mnemonic);
            report.push(error.suggest(mnemonic, all.iter().map(|it| it.syntax.mnemonic.as_str())));
            return Err(Reported);
        }
    }
    Ok(opcodes)
}
