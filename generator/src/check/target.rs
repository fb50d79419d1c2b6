//! Reads the one `Target` record.

use isakit_dsl::{Diagnostic, Record, Records, Report, Severity};
use isakit_ir::Width;
use isakit_runtime::ByteOrder;

use super::context::Places;
use super::fields::Fields;
use crate::code::{Expect, Functions, Parameter, Scope};
use crate::model::{BitRange, CustomOpcode, FieldName, Target};

/// The record, and the width of its word.
pub(super) fn find<'a>(records: &'a Records, places: Places<'_>) -> Result<(Record<'a>, Width), Diagnostic> {
    let mut targets = records.instances_of("Target");
    let Some(record) = targets.next() else {
        let error = Diagnostic::new(Severity::Error, "these definitions have no target");
        return Err(error.help("start the file with a base or a preset, such as `include \"riscv/rv32imac.isa\"`"));
    };
    if let Some(second) = targets.next() {
        return Err(places.error(second, "this is a second target").label(places.span(record), "the first is here"));
    }
    let word = record.int("WordBits").filter(|bits| (8..=64).contains(bits)).and_then(|bits| Width::new(bits as u32));
    Ok((record, word.ok_or_else(|| places.field_error(record, "WordBits", "`WordBits` must be 8 to 64"))?))
}

pub(super) fn read(
    record: Record<'_>,
    word: Width,
    places: Places<'_>,
    functions: &Functions,
    report: &mut Report,
) -> Option<Target> {
    let rule = places.code(record, "Length");
    // The rule is tried on every parcel that an instruction can begin with.
    let largest = if rule.is_some() { 2 } else { 8 };
    let parcel_size = record.int("ParcelBytes").filter(|size| (1..=largest).contains(size)).ok_or_else(|| {
        places.field_error(record, "ParcelBytes", "`ParcelBytes` must be 1 to 8, and with a `Length` rule 1 or 2")
    });
    let parcel_size = report.ok(parcel_size)? as u32;
    let parameters = [Parameter { name: "Parcel".to_owned(), width: Width::new(8 * parcel_size)? }];
    let scope = Scope { parameters: &parameters, constants: &|_| None };
    let length = match rule {
        Some(rule) => Some(functions.pure(rule, &scope, Expect::Exactly(Width::new(8)?), report)?),
        None => None,
    };
    let comment = record.text("CommentString");
    if comment.is_empty() || !comment.chars().all(|character| character.is_ascii_punctuation()) {
        report.push(places.field_error(record, "CommentString", "`CommentString` must be punctuation, such as `#`"));
        return None;
    }
    let field_names = record.records("FieldNames").into_iter().filter_map(|name| report.ok(field_name(name, places)));
    let field_names = field_names.collect();
    let custom_opcodes = record.records("CustomOpcodes").into_iter().filter_map(|space| {
        let major = report.ok(field_name(space.record("Major")?, places))?;
        let minor = report.ok(field_name(space.record("Minor")?, places))?;
        Some(CustomOpcode { name: space.text("Name").to_owned(), major, value: space.int("Value")? as u64, minor })
    });
    Some(Target {
        word,
        byte_order: if record.flag("BigEndian") { ByteOrder::Big } else { ByteOrder::Little },
        parcel_size,
        length,
        comment: comment.to_owned(),
        builtin_prefix: record.text("BuiltinPrefix").to_owned(),
        field_names,
        custom_opcodes: custom_opcodes.collect(),
    })
}

fn field_name(record: Record<'_>, places: Places<'_>) -> Result<FieldName, Diagnostic> {
    let name = record.text("Name").to_owned();
    match [record.int("Size"), record.int("High"), record.int("Low")] {
        [Some(size @ 1..=8), Some(high), Some(low)] if (0..=high).contains(&low) && high < 8 * size => {
            let bits = BitRange { low: low as u32, width: (high - low + 1) as u32 };
            Ok(FieldName { name, size: size as u32, bits })
        }
        _ => Err(places.error(record, format!("the field `{name}` does not lie inside an instruction of its size"))),
    }
}
