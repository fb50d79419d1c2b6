//! What running the two sides of a Pat says of it.

use isakit_dsl::{Diagnostic, Severity};
use isakit_generator::comparison::{Claim, Comparison, Quantities, Sides};
use isakit_ir::Quantity;
use isakit_mc::ByteList;
use isakit_prover::rewrite::{Access, Conduct, Difference, Fault};

use crate::wording::list;

pub fn pattern_noun(claim: Claim) -> &'static str {
    if claim == Claim::CompressPat { "CompressPat" } else { "Pat" }
}

pub fn wrong_pattern(pattern: &Comparison, sides: &Sides, difference: &Difference) -> Diagnostic {
    let noun = pattern_noun(pattern.claim);
    let message = match difference.fault {
        Fault::Value => format!("the two sides of this {noun} give different results"),
        Fault::Loads => format!("the two sides of this {noun} load different bytes"),
        Fault::Stores => format!("the two sides of this {noun} store different bytes"),
        Fault::Trap if pattern.claim == Claim::CompressPat => format!("the two sides of this {noun} do not trap alike"),
        Fault::Trap => format!("the result of this {noun} traps where what it matches does not"),
    };
    let inputs = sides.inputs.names.iter().zip(&sides.inputs.types).zip(&difference.inputs);
    let inputs = inputs.filter_map(|((name, &quantity), &value)| {
        let name = name.as_ref().filter(|name| value != 0 || !is_element(name))?;
        Some(format!("{name} = {}", number(quantity, value)))
    });
    let inputs: Vec<_> = inputs.collect();
    let mut error = Diagnostic::error(pattern.place, message);
    if !inputs.is_empty() {
        error = error.note(format!("with {}", list(&inputs)));
    }
    let (source, result) = (&difference.source, &difference.result);
    let error = error.note(format!("`{}` {}", pattern.source, deeds(&sides.results, source, result)));
    error.note(format!("`{}` {}", pattern.result, deeds(&sides.results, result, source)))
}

/// Only a Pat that changes how other code is compiled gets a warning.
pub fn unchecked_pattern(pattern: &Comparison, why: &str) -> Diagnostic {
    let severity = if pattern.claim == Claim::Pat { Severity::Warning } else { Severity::Note };
    Diagnostic::new(severity, format!("this {} could not be checked: {why}", pattern_noun(pattern.claim)))
        .label(pattern.place, "")
}

/// Whether a name is that of an element of an array, most of which do not matter.
fn is_element(name: &str) -> bool {
    name.ends_with(']')
}

/// The elements of an array are left out where the `other` side has the same.
fn deeds(results: &Quantities, conduct: &Conduct, other: &Conduct) -> String {
    if conduct.is_undefined {
        return "has no defined value, but LLVM may run it ahead of the test that guards it".to_owned();
    }
    let bytes = |access: &Access| ByteList(&access.bytes[..access.size]).to_string();
    let loads = conduct.loads.iter().map(|load| format!("loads {} from {:#x}", bytes(load), load.address));
    let stores = conduct.stores.iter().map(|store| format!("stores {} at {:#x}", bytes(store), store.address));
    let values = conduct.values.iter().enumerate().filter_map(|(at, &value)| match results.names.get(at)? {
        Some(name) if is_element(name) && other.values.get(at) == Some(&value) => None,
        Some(name) => Some(format!("leaves {name} = {}", number(results.types[at], value))),
        None => Some(format!("gives {}", number(results.types[at], value))),
    });
    let deeds: Vec<_> =
        loads.chain(stores).chain(values).chain(conduct.trap.map(|trap| format!("traps: {trap}"))).collect();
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
