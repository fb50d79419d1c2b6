//! Gathers the constants at which the two sides of a pattern are likeliest to part.

use std::collections::BTreeSet;

use isakit_ir::Expr;

use super::Planner;
use crate::code::Pure;
use crate::model::{Matched, Pattern, Produced, VariableKind};

impl Planner<'_, '_> {
    /// Those in the patterns, and then those in their instructions' semantics.
    pub(super) fn hints(&self, patterns: &BTreeSet<usize>) -> Vec<u128> {
        let mut hints = Vec::new();
        for pattern in patterns.iter().map(|&index| &self.patterns[index]) {
            literals(&pattern.from, &mut hints);
            let inputs = pattern.to.instructions().into_iter().flat_map(|(_, inputs)| inputs);
            hints.extend(
                inputs.filter_map(
                    |input| {
                        if let Produced::Literal(value) = input { Some(*value as u128) } else { None }
                    },
                ),
            );
            for code in self.blocks(pattern) {
                hints.extend(code.literals().into_iter().chain(self.gather(code.body(), Expr::as_constant)));
            }
        }
        for behaviour in patterns.iter().flat_map(|&index| self.behaviours(index)) {
            hints.extend(self.gather(&behaviour.semantics.body, Expr::as_constant));
        }
        let mut seen = BTreeSet::new();
        hints.retain(|&hint| seen.insert(hint));
        hints
    }

    /// The code that a pattern's constants go through.
    fn blocks<'p>(&'p self, pattern: &'p Pattern) -> Vec<&'p Pure> {
        let mut blocks = Vec::from_iter(&pattern.condition);
        for id in pattern.constants() {
            if let VariableKind::Constant { predicate, .. } = &pattern.variables[id].kind {
                blocks.extend(predicate);
            }
            let types = pattern.operand_types(id, self.instructions).into_iter();
            blocks.extend(types.filter_map(|ty| self.operands.types[ty].immediate()?.predicate.as_ref()));
        }
        for (id, inputs) in pattern.to.instructions() {
            blocks.extend(&self.instructions[id].condition);
            blocks.extend(
                inputs
                    .iter()
                    .filter_map(|input| if let Produced::Computed { code, .. } = input { Some(code) } else { None }),
            );
        }
        blocks
    }
}

fn literals(matched: &Matched, found: &mut Vec<u128>) {
    match matched {
        Matched::Node { operands, .. } | Matched::Intrinsic { operands, .. } => {
            operands.iter().for_each(|operand| literals(operand, found));
        }
        Matched::Literal { value, .. } => found.push(*value as u128),
        Matched::Variable(_) | Matched::Type(_) => {}
    }
}
