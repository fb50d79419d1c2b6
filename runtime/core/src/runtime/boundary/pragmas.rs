//! The part of the [`Table`](super::super::Table) that serves loop pragmas.

use super::super::isa::description::MAX_OPERANDS;
use super::super::pragmas::schema::{Accepts, PragmaKind, PragmaParameter, PragmaValue};
use super::ffi::{Maybe, Sink, Slice, Text};
use super::table::{explain, Handle, Verdict};

#[derive(Clone, Copy)]
#[repr(C)]
#[doc(hidden)]
pub struct PragmaRecord {
    pub name: Text<'static>,
    pub metadata: Text<'static>,
    /// Empty if there is none.
    pub hook: Text<'static>,
}

#[derive(Clone, Copy)]
#[repr(C)]
#[doc(hidden)]
pub struct ParameterRecord {
    pub name: Text<'static>,
    pub kind: PragmaKind,
    pub legal: Text<'static>,
    pub min: i64,
    pub max: i64,
}

/// A [`PragmaValue`].
#[derive(Clone, Copy)]
#[repr(C, u8)]
#[doc(hidden)]
pub enum RawValue<'a> {
    Text(Text<'a>),
    Integer(i64),
}

/// Enough arguments to be too many for any pragma.
#[doc(hidden)]
pub const MOST_VALUES: usize = MAX_OPERANDS + 1;

/// Each takes a pragma's index, and then those of its parts.
#[repr(C)]
pub struct PragmaTable {
    pub pragma: extern "C" fn(Handle, usize) -> Maybe<PragmaRecord>,
    pub spelling: extern "C" fn(Handle, usize, usize) -> Maybe<Text<'static>>,
    pub parameter: extern "C" fn(Handle, usize, usize) -> Maybe<ParameterRecord>,
    pub keyword: extern "C" fn(Handle, usize, usize, usize) -> Maybe<Text<'static>>,
    pub conflict: extern "C" fn(Handle, usize, usize) -> bool,
    pub node: extern "C" fn(Handle, usize, Slice<'_, RawValue<'_>>, Sink<'_>) -> Verdict,
}

pub const PRAGMAS: PragmaTable = PragmaTable { pragma, spelling, parameter, keyword, conflict, node };

extern "C" fn pragma(handle: Handle, pragma: usize) -> Maybe<PragmaRecord> {
    let record = handle.isa().pragmas.get(pragma).map(|schema| PragmaRecord {
        name: Text::new(schema.name),
        metadata: Text::new(schema.metadata),
        hook: Text::new(schema.hook.unwrap_or("")),
    });
    record.into()
}

extern "C" fn spelling(handle: Handle, pragma: usize, index: usize) -> Maybe<Text<'static>> {
    handle.isa().pragmas.get(pragma).and_then(|schema| schema.spellings.get(index).copied()).map(Text::new).into()
}

fn find(handle: Handle, pragma: usize, parameter: usize) -> Option<&'static PragmaParameter> {
    handle.isa().pragmas.get(pragma)?.parameters.get(parameter)
}

extern "C" fn parameter(handle: Handle, pragma: usize, index: usize) -> Maybe<ParameterRecord> {
    let record = find(handle, pragma, index).map(|parameter| {
        let (kind, min, max) = match parameter.accepts {
            Accepts::Object => (PragmaKind::Object, 0, 0),
            Accepts::InductionVar => (PragmaKind::InductionVar, 0, 0),
            Accepts::Integer(ty) => (PragmaKind::Integer, ty.min, ty.max),
            Accepts::Keyword(_) => (PragmaKind::Keyword, 0, 0),
        };
        ParameterRecord { name: Text::new(parameter.name), kind, legal: Text::new(parameter.legal), min, max }
    });
    record.into()
}

extern "C" fn keyword(handle: Handle, pragma: usize, parameter: usize, index: usize) -> Maybe<Text<'static>> {
    match find(handle, pragma, parameter).map(|parameter| parameter.accepts) {
        Some(Accepts::Keyword(words)) => words.get(index).copied().map(Text::new).into(),
        _ => None.into(),
    }
}

extern "C" fn conflict(handle: Handle, first: usize, second: usize) -> bool {
    let pragmas = handle.isa().pragmas;
    pragmas.get(first).zip(pragmas.get(second)).is_some_and(|(first, second)| first.conflicts_with(second))
}

extern "C" fn node(handle: Handle, pragma: usize, arguments: Slice<'_, RawValue<'_>>, mut out: Sink<'_>) -> Verdict {
    let Some(schema) = handle.isa().pragmas.get(pragma) else { return Verdict::NoSuchCall };
    let mut values = [PragmaValue::Integer(0); MOST_VALUES];
    for (value, argument) in values.iter_mut().zip(arguments.get()) {
        *value = match *argument {
            RawValue::Text(text) => PragmaValue::Text(text.get()),
            RawValue::Integer(value) => PragmaValue::Integer(value),
        };
    }
    match (schema.write_node)(&values[..arguments.get().len().min(MOST_VALUES)], &mut out) {
        Ok(_) => Verdict::Accepted,
        Err(error) => {
            explain(out, &error);
            Verdict::Refused { argument: error.argument() }
        }
    }
}
