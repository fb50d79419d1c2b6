//! Compiles and runs the programs with a set of candidates.

use std::ffi::OsString;
use std::path::PathBuf;

use isakit_dsl::{Diagnostic, Report, Sources};
use isakit_explorer::mining::{self, Candidate, Definition, Space};
use isakit_runtime::Backend;
use rayon::prelude::*;

use super::{Subject, file};
use crate::arguments::Isa;
use crate::backend::{self, Pats, Profile};
use crate::definitions::Definitions;
use crate::experiment::{Laboratory, Measure, Measured};
use crate::session::{Outcome, Session};
use crate::wording::{count, io_error};

/// What messages call the definitions of a trial.
const NAME: &str = "the suggested instructions";

pub(super) struct Bench<'a> {
    pub laboratory: &'a Laboratory<'a>,
    pub base: &'a Definitions,
    pub isa: &'a Isa,
    pub backend: Backend,
    pub space: Space,
    pub subjects: &'a [Subject],
}

pub(super) struct Trial {
    pub candidates: Vec<Candidate>,
    pub definitions: Vec<Definition>,
    backend: Backend,
    /// By subject.
    pub measured: Vec<Measured>,
}

impl Trial {
    /// The shares of their instructions that the subjects do without, summed.
    pub fn saving(&self, subjects: &[Subject]) -> f64 {
        subjects.iter().zip(&self.measured).map(|(subject, now)| 1.0 - subject.share(now.instructions as i64)).sum()
    }

    /// How often a candidate has run, in the same measure.
    pub fn runs(&self, index: usize, subjects: &[Subject]) -> f64 {
        let count = |measured: &Measured| measured.count(&self.definitions[index].mnemonic) as i64;
        subjects.iter().zip(&self.measured).map(|(subject, now)| subject.share(count(now))).sum()
    }
}

impl Bench<'_> {
    /// One path serves every trial, so that rustc keeps its work from one to the next.
    fn path(&self) -> PathBuf {
        self.laboratory.folder.path().join("suggested.isa")
    }

    fn write(&self, definitions: &[Definition]) -> Result<Definitions, Diagnostic> {
        let start = file::include(self.base, None)?;
        let text = definitions.iter().fold(start, |text, definition| text + &definition.text);
        std::fs::write(self.path(), text).map_err(|cause| io_error("write", &self.path(), &cause))?;
        let definitions = Definitions::new(&Isa { entry: self.path(), preprocessor: self.isa.preprocessor.clone() })?;
        Ok(Definitions { name: NAME.to_owned(), ..definitions })
    }

    fn define(&self, candidates: &[Candidate]) -> Vec<Definition> {
        mining::define(candidates, self.backend, self.space.clone())
    }

    /// Those from whose `Semantics` no Pat follows, or whose names the definitions have.
    pub fn unselectable<'c>(&self, candidates: &'c [Candidate]) -> Result<Vec<&'c Candidate>, Diagnostic> {
        let definitions = self.define(candidates);
        let is_sound = |definitions: &[Definition]| {
            let Definitions { input, options, .. } = self.write(definitions)?;
            Ok(isakit_generator::check(&input, &options, &mut Sources::default(), &mut Report::default()).is_some())
        };
        if is_sound(&definitions)? {
            return Ok(Vec::new());
        }
        let verdicts: Vec<_> = definitions.chunks(1).map(is_sound).collect::<Result<_, Diagnostic>>()?;
        Ok(candidates
            .iter()
            .zip(verdicts)
            .filter_map(|(candidate, is_sound)| (!is_sound).then_some(candidate))
            .collect())
    }

    /// `None` if there is no candidate.
    pub fn try_out(&self, session: &mut Session, candidates: Vec<Candidate>) -> Outcome<Option<Trial>> {
        if candidates.is_empty() {
            return Ok(None);
        }
        let definitions = self.define(&candidates);
        let backend = backend::of_definitions(session, &self.write(&definitions)?, Profile::Fast, Pats::Used)?;
        let runs = self.subjects.iter().map(|subject| (subject, None)).collect();
        let measured =
            self.measure(session, format!("trying {}", count(candidates.len(), "instruction")), backend, runs)?;
        Ok(Some(Trial { candidates, definitions, backend, measured }))
    }

    /// By candidate and by subject, how many more instructions run without it. One that never runs saves none.
    pub fn savings(&self, session: &mut Session, trial: &Trial) -> Outcome<Vec<Vec<i64>>> {
        self.write(&trial.definitions)?;
        let pairs =
            trial.definitions.iter().flat_map(|it| self.subjects.iter().zip(&trial.measured).map(move |own| (it, own)));
        let has_run =
            |(definition, (_, with)): &(&Definition, (&Subject, &Measured))| with.count(&definition.mnemonic) > 0;
        let runs =
            pairs.clone().filter(has_run).map(|(definition, (subject, _))| (subject, Some(&*definition.mnemonic)));
        let mut without =
            self.measure(session, "measuring each".to_owned(), trial.backend, runs.collect())?.into_iter();
        let saved = pairs.map(|pair| {
            let without = has_run(&pair).then(|| without.next()).flatten();
            without.map_or(0, |without| without.instructions as i64 - pair.1.1.instructions as i64)
        });
        Ok(saved.collect::<Vec<_>>().chunks(self.subjects.len()).map(Vec::from).collect())
    }

    /// Builds each subject with all the instructions but the one that goes with it, and sees that it does as before.
    fn measure(
        &self,
        session: &Session,
        title: String,
        backend: Backend,
        runs: Vec<(&Subject, Option<&str>)>,
    ) -> Outcome<Vec<Measured>> {
        let bar = session.audience().counting(title, runs.len());
        let outcomes = runs.into_par_iter().map(|(subject, left_out)| {
            let left_out = left_out.map(|mnemonic| OsString::from(format!("--no-select={mnemonic}")));
            let keeping = ["--isakit-keep-steps".into(), self.laboratory.folder.path().into()];
            let flags = Vec::from_iter(subject.flags.iter().cloned().chain(left_out).chain(keeping));
            let file = self.laboratory.build(&self.path(), NAME, &flags)?;
            let measured = self.laboratory.run(backend, NAME, &file, Measure::Instructions)?;
            subject.baseline.agrees(&measured, [&self.base.name, NAME])?;
            bar.step();
            Ok(measured)
        });
        let outcomes: Vec<Result<_, Diagnostic>> = outcomes.collect();
        drop(bar);
        Ok(outcomes.into_iter().collect::<Result<_, _>>()?)
    }
}
