//! Asks, in terms, for inputs on which the two sides differ. It says of all inputs what the bench says of one.

use isakit_ir::term::{Outcome, Place, TermId, Terms};
use isakit_ir::{Binary, Comparison, Quantity, Sign, Width};

use super::Subject;
use crate::query::{Case, LIMITS, Query};
use crate::sat::Solver;

pub(super) struct Claim {
    pub query: Query,
    /// The inputs whose constants the selector takes.
    pub admitted: Case,
    /// Those of them on which the source may be defined.
    pub defined: Case,
}

/// What a side does to the byte at one address.
struct Touch {
    is_read: TermId,
    is_written: TermId,
    value: TermId,
}

struct Logic(Terms);

impl Logic {
    fn all(&mut self, parts: impl IntoIterator<Item = TermId>) -> TermId {
        parts.into_iter().fold(self.0.truth(true), |all, part| self.0.binary(Binary::And, all, part))
    }

    fn any(&mut self, parts: impl IntoIterator<Item = TermId>) -> TermId {
        parts.into_iter().fold(self.0.truth(false), |any, part| self.0.binary(Binary::Or, any, part))
    }

    fn differ(&mut self, pairs: impl IntoIterator<Item = [TermId; 2]>) -> TermId {
        let each: Vec<_> = pairs.into_iter().map(|[a, b]| self.0.compare(Comparison::Ne, a, b)).collect();
        self.any(each)
    }

    fn traps(&mut self, side: &Outcome) -> TermId {
        let does_not = self.any([side.succeeds, side.is_cut_off]);
        self.0.not(does_not)
    }

    /// Whether it does something that is not compared.
    fn is_obscure(&mut self, side: &Outcome) -> TermId {
        self.any([side.is_cut_off, side.jumps, side.syncs_code])
    }

    fn is_misaligned(&mut self, side: &Outcome) -> TermId {
        let each = side.accesses.iter().map(|access| {
            let [size, zero] = [access.bytes, 0].map(|value| self.0.constant(Width::DOUBLE, value.into()));
            let rest = self.0.binary(Binary::Rem(Sign::Unsigned), access.address, size);
            let is_odd = self.differ([[rest, zero]]);
            self.all([access.condition, is_odd])
        });
        let each: Vec<_> = each.collect();
        self.any(each)
    }

    fn touch(&mut self, side: &Outcome, probe: TermId) -> Touch {
        let (no, width) = (self.0.truth(false), self.0[probe].width);
        let mut touch = Touch { is_read: no, is_written: no, value: self.0.constant(Width::BYTE, 0) };
        let mut stored = side.writes.get(&Place::Memory).into_iter().flatten();
        for access in &side.accesses {
            for offset in 0..access.bytes {
                let write = access.is_store.then(|| stored.next()).flatten();
                let address = write.map(|write| self.0.resize(write.index, width)).unwrap_or_else(|| {
                    let (first, offset) = (self.0.resize(access.address, width), self.0.constant(width, offset.into()));
                    self.0.binary(Binary::Add, first, offset)
                });
                let is_there = self.0.compare(Comparison::Eq, address, probe);
                let hits = self.all([access.condition, is_there]);
                match write {
                    Some(write) => {
                        touch.is_written = self.any([touch.is_written, hits]);
                        touch.value = self.0.select(hits, write.value, touch.value);
                    }
                    None => touch.is_read = self.any([touch.is_read, hits]),
                }
            }
        }
        touch
    }
}

impl Claim {
    /// `None` if the code is too long to follow.
    pub fn new(subject: Subject<'_>) -> Option<Self> {
        let (rewrite, mut terms) = (subject.rewrite, Terms::from_reset());
        let input = |(index, quantity): (usize, &Quantity)| Some(terms.input(index, Width::new(quantity.bits)?));
        let inputs: Vec<_> = subject.inputs.iter().enumerate().map(input).collect::<Option<_>>()?;
        let mut run = |body| terms.execute(&rewrite.library, rewrite.byte_order, body, &inputs, LIMITS);
        let (guard, source, result) = (run(&rewrite.guard)?, run(&rewrite.source)?, run(&rewrite.result)?);
        // One more input: an address at which the sides may treat memory differently.
        let probe = terms.input(inputs.len(), rewrite.library.xlen);
        let mut logic = Logic(terms);

        let (wanted, found) = (logic.touch(&source, probe), logic.touch(&result, probe));
        let memory_differs = logic.differ([
            [wanted.is_read, found.is_read],
            [wanted.is_written, found.is_written],
            [wanted.value, found.value],
        ]);
        let values_differ = logic.differ(source.outputs.values().zip(result.outputs.values()).map(|(&a, &b)| [a, b]));
        let gives_nothing = logic.0.not(result.value);
        let differs = logic.any([values_differ, memory_differs, gives_nothing]);

        let is_admitted = logic.all([guard.succeeds, guard.value]);
        let has_no_value = logic.0.not(source.value);
        let (is_defined, is_undefined) =
            (logic.all([source.succeeds, source.value]), logic.all([source.succeeds, has_no_value]));
        let (source_traps, result_traps) = (logic.traps(&source), logic.traps(&result));
        let (is_speculated, is_excusable) = (logic.0.truth(subject.must_never_trap), logic.0.truth(subject.is_aligned));
        let (is_speculated, is_misaligned) = (logic.all([is_speculated, is_undefined]), logic.is_misaligned(&source));
        let is_excused = logic.all([is_excusable, is_misaligned]);
        let (must_not_trap, has_no_excuse) = (logic.any([is_defined, is_speculated]), logic.0.not(is_excused));
        let causes_differ = logic.differ([[source.cause, result.cause]]);
        let traps_otherwise = logic.any([result.succeeds, causes_differ, memory_differs]);
        let cases = vec![
            vec![is_admitted, logic.all([is_defined, result.succeeds]), differs],
            vec![is_admitted, logic.all([must_not_trap, has_no_excuse]), result_traps],
            vec![is_admitted, source_traps, traps_otherwise],
        ];

        let (result_runs, result_is_obscure) = (logic.any([must_not_trap, source_traps]), logic.is_obscure(&result));
        let obscure = [logic.is_obscure(&source), logic.all([result_runs, result_is_obscure])];
        let is_obscure = logic.any(obscure);
        let is_obscure = logic.all([is_admitted, is_obscure]);
        let doubt = logic.any([guard.is_cut_off, is_obscure]);
        let defined = vec![is_admitted, logic.0.not(is_undefined)];
        Some(Self {
            query: Query { terms: logic.0, cases, doubt, solver: Solver::Strong },
            admitted: vec![is_admitted],
            defined,
        })
    }
}
