//! What running the two sides of a Pat says of it.

use isakit_dsl::{Diagnostic, Severity};
use isakit_generator::comparison::{Comparison, Named, Sides};
use isakit_mc::ByteList;
use isakit_mc::patterns::{Conduct, Difference, Fault};
use isakit_runtime::internal::Access;
use isakit_runtime::{Quantity, Trap};

use super::instructions::list;

pub fn wrong_pattern(pattern: &Comparison, sides: &Sides, difference: &Difference) -> Diagnostic {
    let (message, trap) = match difference.fault {
        Fault::Value => ("the two sides of this Pat give different results", None),
        Fault::Loads => ("the two sides of this Pat load different bytes", None),
        Fault::Stores => ("the two sides of this Pat store different bytes", None),
        Fault::Trap(trap) => ("the result of this Pat traps where what it matches does not", Some(trap)),
    };
    let inputs = sides.inputs.iter().zip(&difference.inputs);
    let inputs: Vec<_> = inputs
        .filter_map(|(input, &value)| Some(format!("{} = {}", input.name.as_ref()?, number(input.quantity, value))))
        .collect();
    let mut error = Diagnostic::error(pattern.place, message);
    if !inputs.is_empty() {
        error = error.note(format!("with {}", list(&inputs)));
    }
    error.note(format!("`{}` {}", pattern.source, deeds(&sides.results, &difference.source, None))).note(format!(
        "`{}` {}",
        pattern.result,
        deeds(&sides.results, &difference.result, trap)
    ))
}

/// A Pat that only maps an intrinsic to instructions makes no claim of its own, so it gets no warning.
pub fn unchecked_pattern(pattern: &Comparison, why: &str) -> Diagnostic {
    let severity = if pattern.is_bare { Severity::Note } else { Severity::Warning };
    Diagnostic::new(severity, format!("this Pat could not be checked: {why}")).label(pattern.place, "")
}

fn deeds(results: &[Named], conduct: &Conduct, trap: Option<Trap>) -> String {
    let bytes = |access: &Access| ByteList(&access.bytes[..access.size]).to_string();
    let loads = conduct.loads.iter().map(|load| format!("loads {} from {:#x}", bytes(load), load.address));
    let stores = conduct.stores.iter().map(|store| format!("stores {} at {:#x}", bytes(store), store.address));
    let values = results.iter().zip(&conduct.values).map(|(result, &value)| match &result.name {
        Some(state) => format!("leaves {state} = {}", number(result.quantity, value)),
        None => format!("gives {}", number(result.quantity, value)),
    });
    let deeds: Vec<_> = loads.chain(stores).chain(values).chain(trap.map(|trap| format!("traps: {trap}"))).collect();
    if deeds.is_empty() { "does nothing".to_owned() } else { list(&deeds) }
}

/// As `3`, `-1 (0xffffffff)` or `1.5 (0x3fc00000)`.
fn number(quantity: Quantity, value: u128) -> String {
    match quantity.float(value) {
        Some(float) if quantity.bits == 32 => format!("{:?} ({value:#x})", float as f32),
        Some(float) => format!("{float:?} ({value:#x})"),
        None if value < 10 => value.to_string(),
        None => format!("{} ({value:#x})", quantity.signed(value)),
    }
}
