//! Expands the fragments of a pattern, and the nodes and address modes of LLVM's that stand for one.

use isakit_dsl::{DagArg, Record, Report, Span, Value};
use isakit_ir::Width;

use super::tree::Tree;
use crate::check::context::Context;
use crate::check::fields::Fields;
use crate::code::{Expect, Parameter};
use crate::model::prose;

const MAX_DEPTH: usize = 64;
/// Over all the choices of fragments.
const MAX_NODES: usize = 20_000;

/// The fields with which LLVM narrows an access start with one of these.
const ACCESS_TESTS: [&str; 5] = ["Is", "MemoryVT", "ScalarMemoryVT", "MinAlignment", "AddressSpaces"];

/// A fragment's parameter, and what stands for it.
struct Binding<'a> {
    name: Option<&'a str>,
    tree: Tree<'a>,
}

/// Expands a dag into one tree for each choice of its fragments.
pub(super) struct Trees<'c, 'a> {
    cx: &'c Context<'a>,
    nodes: usize,
    /// The names of the operands of address modes. A choice may lack some.
    pub optional: Vec<&'a str>,
    /// The name that the source gives to a whole address, and the names that then stand for its parts.
    whole: Option<(&'a str, Vec<&'a str>)>,
    is_in_result: bool,
    /// The innermost token of the user's that was being read when an error arose.
    pub culprit: Option<Span>,
}

impl<'c, 'a> Trees<'c, 'a> {
    pub fn new(cx: &'c Context<'a>) -> Self {
        Self { cx, nodes: 0, optional: Vec::new(), whole: None, is_in_result: false, culprit: None }
    }

    pub fn source(&mut self, value: Value<'a>) -> Result<Vec<Tree<'a>>, String> {
        self.value(value, None, None, &[], 0)
    }

    /// It comes after the source.
    pub fn result(&mut self, value: Value<'a>) -> Result<Tree<'a>, String> {
        (self.nodes, self.is_in_result) = (0, true);
        self.value(value, None, None, &[], 0)?.pop().ok_or_else(|| "this Pat has no result".to_owned())
    }

    fn spend(&mut self, tree: &Tree<'_>) -> Result<(), String> {
        self.nodes += tree.size();
        if self.nodes > MAX_NODES || tree.depth() > MAX_DEPTH { Err(too_large()) } else { Ok(()) }
    }

    /// `place` is that of the argument which `value` is. What the library's fragments hold takes the place of their use.
    fn value(
        &mut self,
        value: Value<'a>,
        name: Option<&'a str>,
        place: Option<Span>,
        bindings: &[Binding<'a>],
        depth: usize,
    ) -> Result<Vec<Tree<'a>>, String> {
        let operator = if let Value::Dag(dag) = value { dag.operator_place() } else { None };
        let place = self.users(operator).or(place);
        self.expand(value, name, place, bindings, depth).inspect_err(|_| self.culprit = self.culprit.or(place))
    }

    fn users(&self, place: Option<Span>) -> Option<Span> {
        place.filter(|&place| self.cx.places.is_users(place))
    }

    fn expand(
        &mut self,
        value: Value<'a>,
        name: Option<&'a str>,
        place: Option<Span>,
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
            Value::Record(record) if record.is_a("ComplexPattern") && !self.is_in_result => {
                return self.whole_address(record, name, place, depth);
            }
            Value::Record(record) if is_fragment(record) && !is_constant(record) => (record, Vec::new()),
            _ => {
                let bound = bindings.iter().find(|binding| name.is_some() && binding.name == name);
                let tree = bound.map_or(Tree::Leaf { value, name, place }, |binding| binding.tree.clone());
                self.spend(&tree)?;
                return Ok(vec![tree]);
            }
        };
        let mut choices: Vec<Vec<Tree<'a>>> = vec![Vec::new()];
        for arg in args {
            if let Some(parts) = self.parts_of(&arg) {
                choices.iter_mut().for_each(|choice| choice.extend(parts.clone()));
                continue;
            }
            let options = self.value(arg.value, arg.name, self.users(arg.place()).or(place), bindings, depth + 1)?;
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
            trees.extend(self.apply(operator, args, place, depth)?);
        }
        trees.into_iter().map(|tree| tree.named(name)).collect()
    }

    /// What stands in the result for the name of a whole address.
    fn parts_of(&self, arg: &DagArg<'a>) -> Option<Vec<Tree<'a>>> {
        let (_, parts) = self.whole.as_ref().filter(|(whole, _)| self.is_in_result && arg.name == Some(whole))?;
        Some(parts.iter().map(|&name| Tree::variable(Some(name))).collect())
    }

    /// `MODE:$name`, whose parts take the names that the mode's meaning gives them.
    fn whole_address(
        &mut self,
        mode: Record<'a>,
        name: Option<&'a str>,
        place: Option<Span>,
        depth: usize,
    ) -> Result<Vec<Tree<'a>>, String> {
        let parts: Vec<_> = parameters(self.meaning(mode)?).into_iter().flatten().collect();
        let args = parts.iter().map(|&name| Tree::variable(Some(name))).collect();
        match (self.whole.replace((name.unwrap_or_default(), parts)), name) {
            (None, Some(_)) => self.apply(mode, args, place, depth),
            _ => Err(format!("`{}` must have a name, and be the only such address", mode.name())),
        }
    }

    /// The fragment that an operator is, or stands for.
    fn meaning(&self, operator: Record<'a>) -> Result<Record<'a>, String> {
        if is_fragment(operator) {
            return self.check_predicate(operator).map(|()| operator);
        }
        self.cx.llvm.as_ref().and_then(|llvm| llvm.meaning(operator)).ok_or_else(|| match operator.text("SelectFunc") {
            "" => format!("only LLVM's C++ makes the node `{}`", operator.name()),
            function => format!("what `{function}` matches is not known"),
        })
    }

    /// A fragment may ask no more of its node than whether the match pays.
    fn check_predicate(&self, fragment: Record<'a>) -> Result<(), String> {
        let name = if fragment.is_anonymous() { "a fragment".to_owned() } else { format!("`{}`", fragment.name()) };
        let is_test =
            |field: &&str| self.cx.llvm.is_some() && ACCESS_TESTS.iter().any(|start| field.starts_with(start));
        if let Some(field) = fragment.fields().map(|field| field.name()).find(is_test) {
            return Err(format!("the `{field}` of {name} cannot be tested"));
        }
        if fragment.record("OperandTransform").is_some_and(|xform| !xform.text("XFormFunction").trim().is_empty()) {
            return Err(format!("{name} transforms a node that is no constant"));
        }
        let node = [Parameter { name: "Imm".to_owned(), width: self.cx.target.word }];
        match self.cx.pure(fragment, "PredicateCode", &node, Expect::Exactly(Width::BIT), &mut Report::default()) {
            Ok(None) => Ok(()),
            Ok(Some(code)) if !code.reads(0) && self.cx.functions.evaluate(&code, &[0]) == Some(1) => Ok(()),
            _ => Err(format!("{name} tests its node with C++")),
        }
    }

    fn apply(
        &mut self,
        operator: Record<'a>,
        args: Vec<Tree<'a>>,
        place: Option<Span>,
        depth: usize,
    ) -> Result<Vec<Tree<'a>>, String> {
        let is_leaf =
            is_constant(operator) || operator.is_a("DAGOperand") || self.cx.records.def("node") == Some(operator);
        if args.is_empty() && is_leaf {
            return Ok(vec![Tree::Leaf { value: Value::Record(operator), name: None, place }]);
        }
        if self.cx.records.def("isakit_compare") == Some(operator) {
            let condition = if let [Tree::Leaf { value, .. }, ..] = args[..] { value.as_record() } else { None };
            let operator =
                condition.and_then(|it| it.record("Node")).ok_or("a comparison needs a condition, such as `SETEQ`")?;
            return Ok(vec![Tree::Apply { operator, args: args[1..].to_vec(), place }]);
        }
        let is_mode = operator.is_a("ComplexPattern");
        if !is_fragment(operator) && !is_mode && operator.text("Opcode").is_empty() {
            return Ok(vec![Tree::Apply { operator, args, place }]);
        }
        if is_mode {
            self.optional.extend(args.iter().filter_map(Tree::name));
        }
        let fragments = self.meaning(operator)?;
        let names = parameters(fragments);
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
        for fragment in fragments.list("Fragments") {
            trees.extend(self.value(fragment, None, place, &bindings, depth + 1)?);
        }
        Ok(trees)
    }
}

fn parameters(fragment: Record<'_>) -> Vec<Option<&str>> {
    fragment.dag("Operands").into_iter().flat_map(|dag| dag.args()).map(|arg| arg.name).collect()
}

/// The library's accesses and comparisons only pass for fragments.
fn is_fragment(record: Record<'_>) -> bool {
    record.is_a("PatFrags") && !record.is_a("IsakitNode")
}

/// Whether it matches constants, as a `PatLeaf` of `imm` does.
fn is_constant(record: Record<'_>) -> bool {
    let is_any = |value: Value<'_>| value.as_record().is_some_and(|it| it.is_a("IsakitConstant"));
    let is_of_any = |fragment: &Value<'_>| match *fragment {
        Value::Dag(dag) if dag.operator().as_record().is_some_and(|it| it.is_a("ValueType")) => {
            dag.args().all(|arg| is_any(arg.value))
        }
        Value::Dag(dag) => is_any(dag.operator()),
        _ => false,
    };
    record.is_a("IsakitConstant")
        || record.is_a("ImmLeaf")
        || (record.is_a("PatLeaf") && record.list("Fragments").iter().all(is_of_any))
}

fn too_large() -> String {
    format!("with its fragments expanded, this pattern passes the limit of {MAX_NODES} nodes or {MAX_DEPTH} levels")
}
