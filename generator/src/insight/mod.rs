//! What the checks know of definitions that may well have errors, as an editor shows it.

mod blocks;
mod instructions;

use isakit_dsl::{Input, Options, Records, Report, Sources, Span};

pub use self::blocks::{Block, Function, Given, Size};
pub use self::instructions::{InstructionCard, OperandCard};
use crate::code::observations::Observation;
pub use crate::code::trap_causes;
use crate::model::Isa;

/// The records, and those parts of the model that have no error.
pub struct Insight {
    /// With their index of names.
    pub records: Records,
    /// `None` if there is no usable `Target`.
    isa: Option<Isa>,
    observations: Vec<(Span, Observation)>,
}

/// Runs every check that [`check`](crate::check) does. `None` if the text could not be evaluated at all.
pub fn inspect(input: &Input, options: &Options, sources: &mut Sources, report: &mut Report) -> Option<Insight> {
    let mut options = options.clone();
    options.keeps_index = true;
    let records = crate::records(input, &options, sources, report)?;
    let mut isa = crate::check::build(&crate::name_of(input), &records, sources, report).map(|(isa, dropped)| {
        dropped.into_iter().for_each(|note| report.push(note));
        isa
    });
    let observations = isa.as_mut().map(|isa| isa.functions.observer.take()).unwrap_or_default();
    Some(Insight { records, isa, observations })
}

impl Insight {
    /// Whether the definitions are whole enough to be checked by themselves, as a file that another includes is not.
    pub fn has_target(&self) -> bool {
        self.records.instances_of("Target").next().is_some()
    }
}
