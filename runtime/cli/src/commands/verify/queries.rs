//! `verify --dump-smt`: a file for each of the solver's queries.

use std::path::Path;

use isakit_generator::comparison::{Comparison, Method, Scope};
use isakit_generator::{GeneratedFile, Model};
use isakit_prover::rewrite::Trial;
use isakit_prover::{Answer, Effort, Query};
use rayon::prelude::*;

use crate::findings::pattern_noun;
use crate::output::{Output, Writer, query_mark};
use crate::session::{Outcome, Session};

pub fn write(session: &mut Session, model: &Model, folder: &Path, effort: Effort) -> Outcome {
    let (sources, progress) = (&session.sources, session.audience().if_slow("solving the queries"));
    let of_pattern = |(index, pattern): (usize, &Comparison)| {
        let Method::Run(sides) = &pattern.method else { return None };
        let (name, line) = (sources[pattern.place.file()].name(), sources.position(pattern.place).line);
        let sought = format!("inputs on which {} and {} differ, at {name}:{line}", pattern.source, pattern.result);
        let kind = pattern_noun(pattern.claim).to_lowercase();
        Some(file(&kind, index, &sought, Trial::new(sides.subject()).query()?, effort))
    };
    let mut files: Vec<_> = model.comparisons(Scope::All).par_iter().enumerate().filter_map(of_pattern).collect();
    let questions = model.questions().into_par_iter().enumerate();
    files.par_extend(questions.map(|(index, it)| file(it.kind, index, &it.sought, &it.query, effort)));
    drop(progress);
    Output { folder, files: &files, writer: Writer::Queries }.update(session)
}

fn file(kind: &str, index: usize, sought: &str, query: &Query, effort: Effort) -> GeneratedFile {
    let status = match query.solve(effort) {
        Answer::Found(_) => "sat",
        Answer::Impossible => "unsat",
        Answer::Open => "unknown",
    };
    let (path, sought) = (format!("{kind}-{:04}.smt2", index + 1), sought.replace(char::is_control, " "));
    let text = format!("{}\n; Sought: {sought}\n(set-info :status {status})\n{}", query_mark(&path), query.to_smt());
    GeneratedFile::new(path, text)
}
