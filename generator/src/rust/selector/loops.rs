//! The tree of tests as nested loops.

use std::collections::BTreeSet;

use codegen::Scope;
use heck::ToSnakeCase;

use super::tree::{Accepted, Answer, Branch, Test};
use crate::model::VariableId;
use crate::rust::layer::{BASE, Part};
use crate::rust::{Emitter, commas, tidy};

/// After this many tests a branch goes on in a function of its own, which bounds the nesting.
const TESTS_IN_A_FUNCTION: usize = 4;

/// A local of the generated code. It has the number of its value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Local {
    /// The node that is being tried for a value.
    Node(usize),
    Value(usize),
    /// The constant that a value is.
    Constant(usize),
}

impl std::fmt::Display for Local {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Node(index) => write!(f, "n{index}"),
            Self::Value(index) => write!(f, "v{index}"),
            Self::Constant(index) => write!(f, "c{index}"),
        }
    }
}

/// Some statements, and the locals that they read without binding them.
#[derive(Default)]
struct Code {
    text: String,
    reads: BTreeSet<Local>,
}

impl Code {
    fn read(&mut self, local: Local) -> Local {
        self.reads.insert(local);
        local
    }

    /// How a local is bound just outside this code.
    fn bind(&mut self, local: Local) -> String {
        if self.reads.remove(&local) { local.to_string() } else { "_".to_owned() }
    }

    fn append(&mut self, other: Self) {
        self.text += &other.text;
        self.reads.extend(other.reads);
    }
}

struct Writer<'e> {
    emitter: &'e Emitter<'e>,
    functions: Vec<String>,
}

/// ```text
/// pub fn select(search: &Search<'_>, v0: ValueId) {
///     for n0 in search.nodes(v0) {
///         match search.key(n0) {
///             (ADD, Type::Int(32)) => { for [v1, v2] in search.either_way(n0) { ... } }
/// ```
pub(super) fn select(emitter: &Emitter<'_>, scope: &mut Scope, root: &Branch) {
    let mut writer = Writer { emitter, functions: Vec::new() };
    let mut body = writer.branch(root, 0);
    if emitter.layer.part == Part::Top {
        let value = body.read(Local::Value(0));
        body.text.insert_str(0, &format!("{BASE}::selector::select(search, {value});"));
    }
    let select = scope.new_fn("select").vis("pub").doc("Offers every match whose root is `v0`.");
    select.arg(if body.text.is_empty() { "_" } else { "search" }, "&Search<'_>");
    select.arg(body.bind(Local::Value(0)), "ValueId").line(body.text);
    writer.functions.iter().for_each(|function| _ = scope.raw(function));
}

impl Writer<'_> {
    fn branch(&mut self, branch: &Branch, depth: usize) -> Code {
        if depth >= TESTS_IN_A_FUNCTION && !branch.tests.is_empty() {
            let body = self.branch(branch, 0);
            return self.outline(&format!("branch_{}", self.functions.len()), body);
        }
        let mut code = Code::default();
        for accepted in &branch.accepted {
            code.append(self.offer(accepted));
        }
        for (test, answers) in &branch.tests {
            code.append(self.test(*test, &Vec::from_iter(answers), depth + 1));
        }
        code
    }

    /// Moves code into a function, and gives its call.
    fn outline(&mut self, name: &str, body: Code) -> Code {
        let (mut parameters, mut arguments) = (String::new(), String::new());
        for (ty, kind) in [("NodeId", Local::Node(0)), ("ValueId", Local::Value(0)), ("i64", Local::Constant(0))] {
            let is_kin = |local: &&Local| std::mem::discriminant(*local) == std::mem::discriminant(&kind);
            let locals: Vec<_> = body.reads.iter().filter(is_kin).collect();
            let (pattern, ty) = match locals[..] {
                [] => continue,
                [only] => (only.to_string(), ty.to_owned()),
                _ => (format!("[{}]", commas(&locals)), format!("[{ty}; {}]", locals.len())),
            };
            parameters += &format!(", {pattern}: {ty}");
            arguments += &format!(", {pattern}");
        }
        self.functions.push(format!("fn {name}(search: &Search<'_>{parameters}) {{ {} }}", body.text));
        Code { text: format!("{name}(search{arguments});"), reads: body.reads }
    }

    fn offer(&self, Accepted { rule, nodes, variables }: &Accepted) -> Code {
        let (pattern, mut code) = (&self.emitter.isa.patterns[*rule], Code::default());
        let nodes = commas(nodes.iter().map(|&at| code.read(Local::Node(at))));
        let values = commas(variables.iter().map(|&at| code.read(Local::Value(at))));
        let constant = |id: VariableId| code.read(Local::Constant(variables[id.index()])).to_string();
        let immediates = self.emitter.immediates_call(*rule, "", pattern.constants().map(constant));
        let comment = tidy::comment(&format!("The Pat at {}.", pattern.place));
        code.text = format!("\n{comment}search.offer({rule}, &[{nodes}], &[{values}], {immediates});");
        code
    }

    fn test(&mut self, test: Test, answers: &[(&Answer, &Branch)], depth: usize) -> Code {
        let mut code = Code::default();
        code.text = match (test, answers) {
            (Test::Constant(at), [(_, next)]) => {
                let mut body = self.branch(next, depth);
                let (constant, value) = (body.bind(Local::Constant(at)), code.read(Local::Value(at)));
                code.reads.extend(body.reads);
                format!("for {constant} in search.constants({value}) {{ {} }}", body.text)
            }
            (Test::Node(at), _) => {
                let node = Local::Node(at);
                let choice = self.choice(&mut code, &format!("search.key({node})"), node, answers, depth);
                code.reads.remove(&node);
                format!("for {node} in search.nodes({}) {{ {choice} }}", code.read(Local::Value(at)))
            }
            (Test::Literal(at), [_, _, ..]) => {
                let choice = self.choice(&mut code, "literal", Local::Node(at), answers, depth);
                format!("for literal in search.literals({}) {{ {choice} }}", code.read(Local::Value(at)))
            }
            _ => {
                let first = condition(&mut code, test, answers[0].0);
                let (others, body) = self.guarded(&mut code, answers[0].1, depth);
                format!("if {} {{ {body} }}", first.into_iter().chain(others).collect::<Vec<_>>().join(" && "))
            }
        };
        code
    }

    /// A `match` on `subject`, or an `if` where there is one answer.
    fn choice(
        &mut self,
        code: &mut Code,
        subject: &str,
        node: Local,
        answers: &[(&Answer, &Branch)],
        depth: usize,
    ) -> String {
        let mut arms = Vec::new();
        for (answer, next) in answers {
            let (key, (guards, body)) = match answer {
                Answer::Node { key, operands, commutative } if !operands.is_empty() => {
                    let mut body = self.branch(next, depth);
                    let values = commas(operands.clone().map(|at| body.bind(Local::Value(at))));
                    body.text = match commutative {
                        true => format!("for [{values}] in search.either_way({node}) {{ {} }}", body.text),
                        false => format!("let [{values}] = search.operands({node}); {}", body.text),
                    };
                    body.read(node);
                    // Each kind of root has a function of its own.
                    let body = if node == Local::Node(0) { self.outline(&root_name(key), body) } else { body };
                    code.reads.extend(body.reads);
                    (key.clone(), (Vec::new(), body.text))
                }
                Answer::Node { key, .. } => (key.clone(), self.guarded(code, next, depth)),
                Answer::Literal(value) => (value.to_string(), self.guarded(code, next, depth)),
                Answer::Yes => continue,
            };
            let guard =
                |word| if guards.is_empty() { String::new() } else { format!(" {word} {}", guards.join(" && ")) };
            if answers.len() == 1 {
                return format!("if {subject} == {key}{} {{ {body} }}", guard("&&"));
            }
            let call = body.strip_suffix(';').filter(|call| !call.contains([';', '\n', '{']));
            arms.push(format!("{key}{} => {},", guard("if"), call.map_or(format!("{{ {body} }}"), str::to_owned)));
        }
        format!("match {subject} {{ {} _ => {{}} }}", arms.concat())
    }

    /// The plain conditions that a branch begins with, and the code after them.
    fn guarded(&mut self, code: &mut Code, mut branch: &Branch, depth: usize) -> (Vec<String>, String) {
        let mut conditions = Vec::new();
        while let Some((test, answers)) =
            branch.tests.first().filter(|_| branch.accepted.is_empty() && branch.tests.len() == 1)
            && let Some((answer, next)) = answers.first().filter(|_| answers.len() == 1)
            && let Some(condition) = condition(code, *test, answer)
        {
            conditions.push(condition);
            branch = next;
        }
        let body = self.branch(branch, depth);
        code.reads.extend(body.reads);
        (conditions, body.text)
    }
}

/// `(ADD, Type::Int(32))` is `at_add_int_32`.
fn root_name(key: &str) -> String {
    format!("at {}", key.replace("Op::", "").replace("Type::", "")).to_snake_case()
}

/// A test that needs no loop, as an expression.
fn condition(code: &mut Code, test: Test, answer: &Answer) -> Option<String> {
    match (test, answer) {
        (Test::Same(a, b), _) => Some(format!("{} == {}", code.read(Local::Value(a)), code.read(Local::Value(b)))),
        (Test::Literal(at), Answer::Literal(value)) => {
            Some(format!("search.is({}, {value})", code.read(Local::Value(at))))
        }
        _ => None,
    }
}
