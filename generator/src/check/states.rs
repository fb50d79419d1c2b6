//! Reads `State`, `Interrupt` and `CSR` records.

use std::collections::BTreeSet;

use isakit_dsl::{Diagnostic, Record, Report, Value};
use isakit_ir::{Interrupt, State, StateId, Width, World};

use super::context::{Context, Places};
use super::fields::Fields;
use crate::code::csrs::Csr;
use crate::model::Instruction;

/// The generated state is one struct, which a program may well put on its stack.
const LONGEST_ARRAY: i64 = 1 << 16;

pub(super) fn world(records: &[Record<'_>], target: Record<'_>, places: Places<'_>, report: &mut Report) -> World {
    let states: Vec<_> = records.iter().filter_map(|&record| report.ok(state(record, places))).collect();
    let mut role = |field: &str, bits: u32| {
        let name = target.record(field)?.name();
        let index = states.iter().position(|state| state.name == name)?;
        let fits = states[index].width.bits() == bits && states[index].length.is_none();
        let error = || places.field_error(target, field, format!("`{field}` must be a `State<{bits}>`"));
        report.ok(fits.then_some(StateId(index)).ok_or_else(error))
    };
    World { float_flags: role("FloatFlags", 5), rounding_mode: role("RoundingMode", 3), states, interrupts: Vec::new() }
}

/// `None` if its line has an error, or is dropped.
pub(super) fn interrupt(
    record: Record<'_>,
    world: &World,
    word: Width,
    places: Places<'_>,
) -> Result<Option<Interrupt>, Diagnostic> {
    let number =
        record.int("Number").and_then(|number| u32::try_from(number).ok()).filter(|&number| number < word.bits());
    let message = || format!("an interrupt's number is a bit of `mip`: 0 to {}", word.bits() - 1);
    let number = number.ok_or_else(|| places.error(record, message()))?;
    let name = record
        .record("Line")
        .ok_or_else(|| places.error(record, "an interrupt needs a `State<1>` as its line"))?
        .name();
    match world.states.iter().enumerate().find(|(_, state)| state.name == name) {
        Some((index, State { width: Width::BIT, length: None, .. })) => {
            Ok(Some(Interrupt { number, line: StateId(index) }))
        }
        Some(_) => Err(places.error(record, format!("an interrupt's line is a `State<1>`, and `{name}` is not"))),
        None => Ok(None),
    }
}

fn state(record: Record<'_>, places: Places<'_>) -> Result<State, Diagnostic> {
    let name = record.name();
    if record.defs_named(name).any(|other| other != record && other.is_a("State"))
        && places.is_users(places.span(record))
    {
        let error =
            places.error(record, format!("the library has a `State` named `{name}`, and code can name only one"));
        return Err(error.help("give yours another name"));
    }
    let width = record.int("Width").and_then(|bits| Width::new(u32::try_from(bits).ok()?));
    let width = width.ok_or_else(|| places.error(record, format!("`{name}` must be 1 to 128 bits wide")))?;
    let length = record.int("Length").filter(|length| (0..=LONGEST_ARRAY).contains(length));
    let length = length
        .ok_or_else(|| places.error(record, format!("`{name}` can have 1 to {LONGEST_ARRAY} elements")))?
        as usize;
    let error = |problem: String| places.field_error(record, "Init", format!("the `Init` of `{name}` {problem}"));
    let given = record.list("Init");
    if given.len() > length.max(1) {
        return Err(error(format!("has {} values, and there is room for {}", given.len(), length.max(1))));
    }
    let value = |value: &Value<'_>| {
        let fits =
            |&number: &i64| width.bits() >= 64 || (-(1 << (width.bits() - 1))..=width.mask() as i64).contains(&number);
        let number =
            value.as_int().filter(fits).ok_or_else(|| error(format!("has {value}, which does not fit in {width}")))?;
        Ok(i128::from(number) as u128 & width.mask())
    };
    let init = given.iter().map(value).collect::<Result<_, Diagnostic>>()?;
    Ok(State { name: name.to_owned(), width, length: (length > 0).then_some(length), init })
}

/// The `State` that some instruction or trap assigns, and the IEEE 754 flags. The rest is constant.
pub(super) fn mutable(cx: &Context<'_>, instructions: &[Instruction]) -> BTreeSet<StateId> {
    let behaviours = instructions.iter().flat_map(|instruction| &instruction.behaviour);
    let assigned = behaviours.flat_map(|behaviour| &behaviour.semantics.effects.assigns).copied();
    assigned.chain(cx.functions.assigned_by_traps.iter().copied()).chain(cx.functions.world.float_flags).collect()
}

/// A value that is lost from a pasted table moves every later one, and few tests would show it.
pub(super) fn check_tables(cx: &Context<'_>, instructions: &[Instruction], report: &mut Report) {
    let mutable = mutable(cx, instructions);
    for (index, State { name, length, init, .. }) in cx.functions.world.states.iter().enumerate() {
        let Some(length) = length.filter(|&length| (1..length).contains(&init.len())) else { continue };
        let record = cx.kept("State").find(|record| record.name() == name);
        if let Some(record) = record.filter(|_| !mutable.contains(&StateId(index))) {
            let message = format!("the `Init` of the constant `{name}` has {} of its {length} values", init.len());
            let warning = Diagnostic::warning(cx.places.span(record), message);
            report.push(warning.help("the rest are 0: write them out if you mean that"));
        }
    }
}

pub(super) fn csr<'a>(record: Record<'a>, places: Places<'_>) -> Csr<'a> {
    let number = record.int("Value").unwrap_or(0) as u16;
    Csr { name: record.text("Name"), number, read: places.code(record, "Read"), write: places.code(record, "Write") }
}
