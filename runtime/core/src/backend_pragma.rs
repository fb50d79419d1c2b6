//! A backend's loop pragmas, behind a safe face.

use core::fmt::Write;
use core::ops::RangeInclusive;

use crate::internal::{ParameterRecord, PragmaRecord, RawValue, Sink, Slice, Text, Verdict, MOST_VALUES};
use crate::{Backend, PragmaKind, PragmaValue, Table};

impl Backend {
    /// The loop pragmas that the definitions declare.
    #[doc(hidden)]
    pub fn pragmas(self) -> impl Iterator<Item = Pragma> {
        let table = self.table;
        (0..).map_while(move |index| {
            let record = (table.pragmas.pragma)(table.handle, index).get().ok()?;
            Some(Pragma { table, index, record })
        })
    }
}

/// What a [`Backend`] knows of one loop pragma.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Pragma {
    table: &'static Table,
    index: usize,
    record: PragmaRecord,
}

impl Pragma {
    /// Its record's name.
    pub fn name(self) -> &'static str {
        self.record.name.get()
    }

    /// The first operand of its metadata node.
    pub fn metadata(self) -> &'static str {
        self.record.metadata.get()
    }

    /// The C function that is called after each iteration.
    pub fn hook(self) -> Option<&'static str> {
        Some(self.record.hook.get()).filter(|hook| !hook.is_empty())
    }

    /// What may follow `#pragma`, with one space between the words.
    pub fn spellings(self) -> impl Iterator<Item = &'static str> {
        let Self { table, index: pragma, .. } = self;
        (0..).map_while(move |index| (table.pragmas.spelling)(table.handle, pragma, index).get().ok().map(Text::get))
    }

    /// One for each argument.
    pub fn parameters(self) -> impl Iterator<Item = PragmaParameter> {
        let Self { table, index: pragma, .. } = self;
        (0..).map_while(move |index| {
            let record = (table.pragmas.parameter)(table.handle, pragma, index).get().ok()?;
            Some(PragmaParameter { table, pragma, index, record })
        })
    }

    /// Whether one loop cannot have both. A pragma conflicts with itself.
    pub fn conflicts_with(self, other: Self) -> bool {
        (self.table.pragmas.conflict)(self.table.handle, self.index, other.index)
    }

    /// Checks the arguments, and writes their metadata node as IR. An error is the index of the argument at fault,
    /// and then the reason is written instead.
    pub fn node(self, arguments: &[PragmaValue<'_>], out: &mut impl Write) -> Result<(), usize> {
        let mut values = [RawValue::Integer(0); MOST_VALUES];
        for (value, argument) in values.iter_mut().zip(arguments) {
            *value = match *argument {
                PragmaValue::Text(text) => RawValue::Text(Text::new(text)),
                PragmaValue::Integer(value) => RawValue::Integer(value),
            };
        }
        let values = Slice::new(&values[..arguments.len().min(MOST_VALUES)]);
        match (self.table.pragmas.node)(self.table.handle, self.index, values, Sink::new(out)) {
            Verdict::Accepted => Ok(()),
            Verdict::Refused { argument } => Err(argument),
            Verdict::NoSuchCall => unreachable!("the backend itself gave this pragma's index"),
        }
    }
}

/// What one argument of a [`Pragma`] may be.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct PragmaParameter {
    table: &'static Table,
    pragma: usize,
    index: usize,
    record: ParameterRecord,
}

impl PragmaParameter {
    /// Its name, without the `$`.
    pub fn name(self) -> &'static str {
        self.record.name.get()
    }

    /// What it is.
    pub fn kind(self) -> PragmaKind {
        self.record.kind
    }

    /// What it accepts, in words.
    pub fn legal(self) -> &'static str {
        self.record.legal.get()
    }

    /// From an integer's least legal value to its greatest. There may be holes.
    pub fn range(self) -> RangeInclusive<i64> {
        self.record.min..=self.record.max
    }

    /// A keyword's words, in order.
    pub fn keywords(self) -> impl Iterator<Item = &'static str> {
        let Self { table, pragma, index: parameter, .. } = self;
        (0..).map_while(move |index| {
            (table.pragmas.keyword)(table.handle, pragma, parameter, index).get().ok().map(Text::get)
        })
    }
}
