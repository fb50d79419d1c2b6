//! One side of a pattern as a tree, with its fragments expanded.

use isakit_dsl::{Record, Value};

use crate::check::fields::Fields;
use crate::model::prose;

const MAX_DEPTH: usize = 64;
/// Over all the choices of fragments.
const MAX_NODES: usize = 20_000;

#[derive(Clone)]
pub(super) enum Tree<'a> {
    Apply { operator: Record<'a>, args: Vec<Tree<'a>> },
    Leaf { value: Value<'a>, name: Option<&'a str> },
}

impl<'a> Tree<'a> {
    /// The records that it applies.
    pub fn records(&self) -> Vec<Record<'a>> {
        match self {
            Self::Apply { operator, args } => args.iter().flat_map(Self::records).chain([*operator]).collect(),
            Self::Leaf { .. } => Vec::new(),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Apply { args, .. } => 1 + args.iter().map(Self::size).sum::<usize>(),
            Self::Leaf { .. } => 1,
        }
    }

    fn depth(&self) -> usize {
        match self {
            Self::Apply { args, .. } => 1 + args.iter().map(Self::depth).max().unwrap_or(0),
            Self::Leaf { .. } => 0,
        }
    }

    /// Gives a name to a leaf, through any casts.
    fn named(self, name: Option<&'a str>) -> Result<Self, String> {
        match (self, name) {
            (tree, None) => Ok(tree),
            (Self::Leaf { value, name: None }, name) => Ok(Self::Leaf { value, name }),
            (Self::Apply { operator, mut args }, name) if operator.is_a("ValueType") && args.len() == 1 => {
                args = args.pop().map(|arg| arg.named(name)).into_iter().collect::<Result<_, _>>()?;
                Ok(Self::Apply { operator, args })
            }
            (_, Some(name)) => Err(format!("`${name}` names a whole subtree, and only a leaf can have a name")),
        }
    }
}

/// A fragment's parameter, and what stands for it.
struct Binding<'a> {
    name: Option<&'a str>,
    tree: Tree<'a>,
}

/// Expands a dag into one tree for each choice of its fragments.
#[derive(Default)]
pub(super) struct Trees {
    nodes: usize,
}

impl Trees {
    pub fn expand<'a>(&mut self, value: Value<'a>) -> Result<Vec<Tree<'a>>, String> {
        self.value(value, None, &[], 0)
    }

    fn spend(&mut self, tree: &Tree<'_>) -> Result<(), String> {
        self.nodes += tree.size();
        if self.nodes > MAX_NODES || tree.depth() > MAX_DEPTH { Err(too_large()) } else { Ok(()) }
    }

    fn value<'a>(
        &mut self,
        value: Value<'a>,
        name: Option<&'a str>,
        bindings: &[Binding<'a>],
        depth: usize,
    ) -> Result<Vec<Tree<'a>>, String> {
        if depth > MAX_DEPTH {
            return Err(too_large());
        }
        let (operator, args) = match value {
            Value::Dag(dag) => {
                let operator =
                    dag.operator().as_record().ok_or_else(|| format!("`{}` is not a node", dag.operator()))?;
                (operator, dag.args().collect())
            }
            Value::Record(record) if record.is_a("PatFrags") => (record, Vec::new()),
            _ => {
                let bound = bindings.iter().find(|binding| name.is_some() && binding.name == name);
                let tree = bound.map_or(Tree::Leaf { value, name }, |binding| binding.tree.clone());
                self.spend(&tree)?;
                return Ok(vec![tree]);
            }
        };
        let mut choices: Vec<Vec<Tree<'a>>> = vec![Vec::new()];
        for arg in args {
            let options = self.value(arg.value, arg.name, bindings, depth + 1)?;
            let mut longer = Vec::new();
            for (choice, option) in choices.iter().flat_map(|choice| options.iter().map(move |option| (choice, option)))
            {
                choice.iter().chain([option]).try_for_each(|tree| self.spend(tree))?;
                longer.push(choice.iter().chain([option]).cloned().collect());
            }
            choices = longer;
        }
        let mut trees = Vec::new();
        for args in choices {
            trees.extend(self.apply(operator, args, depth)?);
        }
        trees.into_iter().map(|tree| tree.named(name)).collect()
    }

    fn apply<'a>(&mut self, operator: Record<'a>, args: Vec<Tree<'a>>, depth: usize) -> Result<Vec<Tree<'a>>, String> {
        if args.is_empty()
            && (operator.is_a("IsakitConstant") || operator.is_a("ImmLeaf") || operator.is_a("DAGOperand"))
        {
            return Ok(vec![Tree::Leaf { value: Value::Record(operator), name: None }]);
        }
        if !operator.is_a("PatFrags") {
            return Ok(vec![Tree::Apply { operator, args }]);
        }
        let names: Vec<_> =
            operator.dag("Operands").into_iter().flat_map(|dag| dag.args()).map(|arg| arg.name).collect();
        if names.len() != args.len() {
            return Err(format!(
                "`{}` takes {}, not {}",
                operator.name(),
                prose::count(names.len(), "operand"),
                args.len()
            ));
        }
        let bindings: Vec<_> = names.into_iter().zip(args).map(|(name, tree)| Binding { name, tree }).collect();
        let mut trees = Vec::new();
        for fragment in operator.list("Fragments") {
            trees.extend(self.value(fragment, None, &bindings, depth + 1)?);
        }
        Ok(trees)
    }
}

fn too_large() -> String {
    format!("with its fragments expanded, this pattern passes the limit of {MAX_NODES} nodes or {MAX_DEPTH} levels")
}
