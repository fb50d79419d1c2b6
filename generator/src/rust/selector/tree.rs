//! All patterns, merged into one tree of tests. Values are numbered in the order in which they are reached.

use indexmap::IndexMap;

use crate::model::{Isa, Matched, Pattern, ValueType, VariableKind};
use crate::rust::catalogue::value_type;
use crate::rust::layer::Layer;

/// A question about a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Test {
    Node(usize),
    Literal(usize),
    Constant(usize),
    Same(usize, usize),
}

/// The answer that a pattern needs.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Answer {
    /// `key` is a Rust pattern, and `operands` are the values that the node brings in.
    Node {
        key: String,
        operands: std::ops::Range<usize>,
        commutative: bool,
    },
    Literal(i64),
    Yes,
}

/// In the order in which the patterns first need them.
pub(super) type Answers = IndexMap<Answer, Branch>;

#[derive(Default)]
pub(super) struct Branch {
    /// The patterns that have passed all their tests.
    pub accepted: Vec<Accepted>,
    pub tests: IndexMap<Test, Answers>,
}

pub(super) struct Accepted {
    pub rule: usize,
    pub nodes: Vec<usize>,
    /// The value of each variable.
    pub variables: Vec<usize>,
}

impl Branch {
    pub fn root(isa: &Isa, layer: &Layer) -> Self {
        let mut root = Self::default();
        layer.patterns(isa).for_each(|(rule, pattern)| root.insert(isa, rule, pattern));
        root
    }

    fn after(&mut self, test: Test, answer: Answer) -> &mut Self {
        self.tests.entry(test).or_default().entry(answer).or_default()
    }

    fn insert(&mut self, isa: &Isa, rule: usize, pattern: &Pattern) {
        let (mut branch, mut pending, mut values) = (self, vec![(0, &pattern.from)], 1);
        let (mut nodes, mut variables) = (Vec::new(), vec![None; pattern.variables.len()]);
        while let Some((at, matched)) = pending.pop() {
            let (op, ty, operands, commutative) = match matched {
                Matched::Variable(id) => {
                    branch = match (variables[id.index()], &pattern.variables[*id].kind) {
                        (Some(first), _) => branch.after(Test::Same(first, at), Answer::Yes),
                        (None, VariableKind::Constant { .. }) => branch.after(Test::Constant(at), Answer::Yes),
                        (None, VariableKind::Value(_)) => branch,
                    };
                    variables[id.index()].get_or_insert(at);
                    continue;
                }
                Matched::Literal { value, ty } => {
                    branch = branch.after(Test::Literal(at), Answer::Literal(ty.sign_extended(*value)));
                    continue;
                }
                Matched::Type(ty) => (format!("Op::Narrow({})", ty.width().bits()), None, &[][..], false),
                Matched::Node { name, commutative, operands, .. } => {
                    (name.to_uppercase(), matched.key_type(pattern, isa), &operands[..], *commutative)
                }
                Matched::Intrinsic { id, operands } => {
                    let result = isa.intrinsics[*id].results.first().and_then(|ty| ty.value).map(ValueType::packed);
                    (format!("Op::Intrinsic({})", id.index()), result, &operands[..], false)
                }
            };
            let (key, brought) = (format!("({op}, {})", value_type(ty)), values..values + operands.len());
            values = brought.end;
            nodes.push(at);
            pending.extend(brought.clone().zip(operands).rev());
            branch = branch.after(Test::Node(at), Answer::Node { key, operands: brought, commutative });
        }
        branch.accepted.push(Accepted { rule, nodes, variables: variables.into_iter().flatten().collect() });
    }
}
