//! What a pattern matches, as calls of its nodes' semantics and of what its intrinsics select.

use codegen::Scope;

use super::on_machine;
use crate::code::Width;
use crate::model::{Matched, Meaning, MeaningId, Pattern, Term};
use crate::rust::calls::narrowed;
use crate::rust::{Emitter, code, commas, tidy};

impl Emitter<'_> {
    /// A node's semantics, and the function that passes on what is undefined.
    pub(super) fn node(&self, scope: &mut Scope, id: MeaningId, meaning: &Meaning) {
        let (body, id) = (&meaning.semantics.body, id.index());
        let mut function = on_machine(&format!("meaning_{id}"));
        function.doc(format!("`{}`", tidy::doc_text(&meaning.node)));
        function
            .arg("given", format!("[u128; {}]", body.parameters))
            .arg("result", "&mut u128")
            .ret("Result<(), Trap>");
        let ty = code::native(meaning.result.unwrap_or(Width::BIT));
        let output = |_, value: &str| format!("*result = <{ty} as Into<u128>>::into({value});");
        let input = |at: usize| narrowed(&format!("given[{at}]"), body.locals[at].width);
        let (functions, taken) = (&self.isa.functions, ["given", "result"].map(str::to_owned));
        scope.push_fn(code::semantics_function(
            function,
            &meaning.semantics,
            functions,
            &self.machine(&output),
            &taken,
            &input,
        ));

        let run = |later: &dyn Fn(usize) -> String| {
            let given = commas((0..body.parameters).map(|at| if at == 0 { "given[0]?".to_owned() } else { later(at) }));
            format!("meaning_{id}(state, machine, [{given}], &mut result).ok()?;")
        };
        let mut function = on_machine(&format!("node_{id}"));
        function
            .arg("given", format!("[Option<u128>; {}]", body.parameters))
            .ret("Option<u128>")
            .line("let mut result = 0;");
        if meaning.chooses {
            // A first run chooses among the operands' being defined.
            function.line(run(&|at| format!("given[{at}].is_some() as u128"))).line("if result == 0 { return None; }");
            function.line(run(&|at| format!("given[{at}].unwrap_or(0)")));
        } else {
            function.line(run(&|at| format!("given[{at}]?")));
        }
        scope.push_fn(function.line("Some(result)").clone());
    }
}

/// What a pattern matches, as it is being written.
pub(super) struct Source<'e, 's> {
    pub emitter: &'e Emitter<'e>,
    pub scope: &'s mut Scope,
    pub index: usize,
    pub lines: Vec<String>,
}

impl Source<'_, '_> {
    /// An `Option` of an array that starts with its results.
    pub fn values(&mut self, term: &Term) -> String {
        let Term::Call { patterns, results, operands } = term else {
            return format!("(match {} {{ Some(value) => Some([value]), None => None }})", self.value(term));
        };
        let given = self.operands(operands);
        let mut function = on_machine(&format!("call_{}_{}", self.index, self.lines.len()));
        function.arg("given", format!("[Option<u128>; {}]", operands.len())).ret(format!("Option<[u128; {results}]>"));
        for &index in patterns {
            function.line(stand_in(index, &self.emitter.isa.patterns[index]));
        }
        self.scope.push_fn(function.line("None").clone());
        self.bind(format!("call_{}_{}(state, machine, [{given}])", self.index, self.lines.len()))
    }

    /// An `Option` of its one result.
    fn value(&mut self, term: &Term) -> String {
        match term {
            Term::Variable(id) => format!("Some(inputs[{}])", id.index()),
            Term::Literal(value) => format!("Some({value:#x})"),
            Term::Call { .. } => format!("{}.map(|values| values[0])", self.values(term)),
            Term::Node { meaning, operands } => {
                let given = self.operands(operands);
                self.bind(format!("node_{}(state, machine, [{given}])", meaning.index()))
            }
        }
    }

    fn operands(&mut self, operands: &[Term]) -> String {
        commas(operands.iter().map(|operand| self.value(operand)))
    }

    fn bind(&mut self, value: String) -> String {
        let name = format!("value_{}", self.lines.len());
        self.lines.push(format!("let {name} = {value};"));
        name
    }
}

/// Returns what a pattern for a bare call selects, if it takes the operands `given`.
fn stand_in(index: usize, pattern: &Pattern) -> String {
    let (mut conditions, mut inputs) = (vec!["true".to_owned()], vec![String::new(); pattern.variables.len()]);
    for (at, argument) in pattern.bare_call().into_iter().flat_map(|(_, arguments)| arguments).enumerate() {
        match argument {
            Matched::Variable(id) => inputs[id.index()] = format!("given[{at}]?"),
            Matched::Literal { value, ty } => {
                conditions.push(format!("given[{at}]? == {:#x}", *value as u128 & ty.width().mask()))
            }
            _ => {}
        }
    }
    format!(
        "if {} {{ match result_{index}(state, machine, &[{}]) {{ Err(Halt::Refused) => {{}} ending => return ending.ok() }} }}",
        conditions.join(" && "),
        commas(inputs),
    )
}
