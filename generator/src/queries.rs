//! The questions about encodings that the checks put to the prover, for `verify --dump-smt`.

use std::collections::BTreeSet;

use isakit_prover::Query;

use crate::check::inverse::{self, Fields};
use crate::check::words::Words;
use crate::model::{Isa, Mapping, Tree};

/// A question, and the names that it is about.
pub struct Question {
    /// As `overlap`.
    pub kind: &'static str,
    /// What is sought, in words.
    pub sought: String,
    /// The same for the solver.
    pub query: Query,
}

pub(crate) fn of(isa: &Isa) -> Vec<Question> {
    let (operands, functions, mut questions) = (&isa.operands, &isa.functions, Vec::new());
    let mut ask =
        |kind, sought, query: Option<Query>| questions.extend(query.map(|query| Question { kind, sought, query }));
    let trees = Tree::by_size(&isa.instructions, isa.instructions.indices());
    let pairs: BTreeSet<_> = (trees.values().flat_map(Tree::leaves))
        .flat_map(|leaf| (0..leaf.len()).flat_map(move |at| leaf[..at].iter().map(move |&first| [first, leaf[at]])))
        .collect();
    for pair @ [a, b] in pairs.into_iter().map(|pair| pair.map(|id| &isa.instructions[id])) {
        let Some(shared) = Words::shared(operands, functions, pair) else { continue };
        ask("overlap", format!("a word of both {} and {}", a.name, b.name), shared.query());
        for pair @ [own, other] in [[a, b], [b, a]] {
            let sought = format!("a word of {} that is none of {}", own.name, other.name);
            ask("overlap", sought, Words::outside(operands, functions, pair).query());
        }
    }
    for ty in &operands.types {
        if let Some(immediate) = ty.immediate().filter(|it| matches!(it.mapping, Mapping::Code { .. })) {
            let sought = format!("a field of {} whose Encode does not undo its Decode", ty.name);
            ask("inverse", sought, inverse::query(functions, immediate, ty.steps(), Fields::OneWay));
        }
    }
    questions
}
