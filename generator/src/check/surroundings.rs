//! Gathers what the instructions' code relies on.

use isakit_dsl::{Origin, Record, Value};

use super::context::Context;
use super::fields::Fields;
use crate::code::words;
use crate::model::{Constant, Declaration, Literal, Setting, Surroundings};

struct Class {
    name: &'static str,
    /// The fields that its template arguments set.
    arguments: &'static [&'static str],
    fields: &'static [&'static str],
}

const CLASSES: [Class; 7] = [
    Class { name: "State", arguments: &["Width", "Length"], fields: &["Init"] },
    Class { name: "Functions", arguments: &["Body"], fields: &[] },
    Class { name: "CSR", arguments: &["Value", "Name"], fields: &["Read", "Write"] },
    Class { name: "Interrupt", arguments: &["Number", "Line"], fields: &[] },
    Class { name: "TrapEntry", arguments: &["Body"], fields: &[] },
    Class { name: "TrapReturn", arguments: &["Body"], fields: &[] },
    Class {
        name: "Target",
        arguments: &["WordBits", "ParcelBytes"],
        fields: &["BigEndian", "Length", "CommentString", "BuiltinPrefix", "FloatFlags", "RoundingMode"],
    },
];

pub(super) fn read(cx: &Context<'_>) -> Surroundings {
    let is_users = |record: Record<'_>| cx.places.is_users(cx.places.span(record));
    let (users, library): (Vec<_>, Vec<_>) = cx.places.0.files().partition(|file| file.origin() == Origin::User);
    let is_included = |name: &&str| users.iter().any(|file| file.text().contains(&format!("\"{name}\"")));
    let mut includes: Vec<_> = library.iter().map(|file| file.name()).filter(is_included).collect();
    includes.extend(library.first().filter(|_| users.is_empty()).map(|file| file.name()));
    let declarations = CLASSES
        .iter()
        .flat_map(|class| cx.kept(class.name).filter(|&it| is_users(it)).map(|it| declaration(class, it)));
    let opcodes = cx.records.instances_of("RISCVOpcode").filter(|&record| !is_users(record));
    Surroundings {
        includes: includes.into_iter().map(str::to_owned).collect(),
        declarations: declarations.collect(),
        opcodes: opcodes
            .filter_map(|it| Some(Constant { name: it.name().to_owned(), value: it.int("Value")? }))
            .collect(),
    }
}

fn declaration(class: &Class, record: Record<'_>) -> Declaration {
    let literal = |field: &str| match record.value(field) {
        Value::String(text) if ["Name", "CommentString", "BuiltinPrefix"].contains(&field) => {
            Some(Literal::Text(text.as_str().to_owned()))
        }
        Value::String(text) => Some(Literal::Code(text.as_str().to_owned())),
        Value::List(list) => Some(Literal::Ints(list.iter().filter_map(Value::as_int).collect())),
        value => {
            value.as_int().map(Literal::Int).or_else(|| Some(Literal::Record(value.as_record()?.name().to_owned())))
        }
    };
    let is_set = |value: &Literal| match value {
        Literal::Int(number) => *number != 0,
        Literal::Ints(numbers) => !numbers.is_empty(),
        Literal::Text(text) | Literal::Code(text) | Literal::Record(text) => !text.is_empty(),
    };
    let setting = |&field: &&'static str| Some(Setting { field, value: literal(field).filter(is_set)? });
    Declaration {
        name: (!record.is_anonymous()).then(|| record.name().to_owned()),
        class: class.name,
        arguments: class.arguments.iter().filter_map(|field| literal(field)).collect(),
        fields: class.fields.iter().filter_map(setting).collect(),
    }
}

/// The `int` fields of a record that its code in `fields` names.
pub(super) fn constants(record: Record<'_>, fields: &[&str]) -> Vec<Constant> {
    let mut names: Vec<_> = fields.iter().flat_map(|field| words(record.text(field))).collect();
    names.sort_unstable();
    names.dedup();
    let constant = |name: &str| match record.value(name) {
        Value::Int(value) => Some(Constant { name: name.to_owned(), value }),
        _ => None,
    };
    names.into_iter().filter_map(constant).collect()
}
