//! Reads `Pat` records and instructions' own `Pattern`, `Prototype` and `Select` fields, and sees that every intrinsic can be selected.

mod derived;
mod leaves;
mod matched;
mod own_nodes;
mod produced;
mod tree;
mod typing;

use index_vec::IndexVec;
use isakit_dsl::{Diagnostic, Record, Report, Value};
use isakit_ir::Width;
use rustc_hash::FxHashSet;

use self::tree::{Tree, Trees};
use super::context::{Context, Fault};
use super::fields::{Fields, as_dag, operator_name};
use super::instructions::Instructions;
use super::intrinsics::Intrinsics;
use super::operands::OperandTable;
use crate::code::{Expect, Parameter};
use crate::model::{Instruction, IntrinsicId, Matched, Pattern, ValueType, Variable, VariableId};

/// What the parts of one pattern are read with.
struct Reader<'c, 'a> {
    cx: &'c Context<'a>,
    table: &'c OperandTable<'a>,
    instructions: &'c Instructions<'a>,
    intrinsics: &'c Intrinsics<'a>,
    /// The `Pat`, or the instruction whose `Pattern` this is.
    record: Record<'a>,
    variables: IndexVec<VariableId, Variable>,
    /// The variables that the result or the condition reads.
    used: FxHashSet<VariableId>,
}

pub(super) fn read<'a>(
    cx: &Context<'a>,
    table: &OperandTable<'a>,
    instructions: &Instructions<'a>,
    intrinsics: &Intrinsics<'a>,
    report: &mut Report,
) -> Vec<Pattern> {
    let owners = cx.kept("Instruction").filter(|record| !record.list("Pattern").is_empty());
    let mut records: Vec<_> = cx.kept("Pat").chain(owners).collect();
    records.sort();
    let mut patterns = Vec::new();
    // The roots of the patterns that have errors, which are not reported again for having no pattern.
    let mut excused = FxHashSet::default();
    let reader = |record| Reader {
        cx,
        table,
        instructions,
        intrinsics,
        record,
        variables: IndexVec::new(),
        used: FxHashSet::default(),
    };
    for (id, &record) in intrinsics.records.iter_enumerated().filter(|(_, record)| record.is_a("Instruction")) {
        let explain = |fault| match fault {
            Fault::New(error) => error.note("the instruction's `Prototype` declares a Pat for its builtin").into(),
            Fault::Reported => fault,
        };
        patterns.extend(Fault::report(reader(record).call(id, report).map_err(explain), report));
        excused.insert(record);
    }
    for record in records {
        let errors = report.errors();
        let Some(sides) = Fault::report(reader(record).sides(), report) else {
            excused.extend(operators(record));
            continue;
        };
        for from in &sides.from {
            patterns.extend(Fault::report(reader(record).pattern(from, &sides.to, report), report));
        }
        let is_broken =
            |used: &Record<'a>| cx.failed_predicate(*used).is_none() && !instructions.ids.contains_key(used);
        if report.errors() > errors || sides.to.records().iter().filter(|used| used.is_a("Instruction")).any(is_broken)
        {
            excused.extend(sides.from.iter().flat_map(Tree::records));
        }
    }
    for (id, &record) in instructions.records.iter_enumerated().filter(|(_, record)| record.flag("Select")) {
        patterns.extend(
            Fault::report(derived::patterns(cx, &table.model, id, record, &instructions.all[id]), report)
                .into_iter()
                .flatten(),
        );
    }
    let selected: FxHashSet<_> = patterns.iter().filter_map(|pattern| Some(pattern.bare_call()?.0)).collect();
    for (&record, id) in
        intrinsics.ids.iter().filter(|(record, id)| cx.is_whole && !selected.contains(id) && !excused.contains(record))
    {
        let calls = |pattern: &&Pattern| pattern.from.calls(*id);
        report.push(unselected(cx, record, patterns.iter().find(calls)));
    }
    patterns
}

/// The records that head the dags of a pattern's source, near its root.
fn operators(record: Record<'_>) -> Vec<Record<'_>> {
    let roots = record.list("Pattern").into_iter().chain([record.value("PatternToMatch")]).filter_map(as_dag);
    let dags = roots.flat_map(|root| root.args().filter_map(|arg| as_dag(arg.value)).chain([root]).collect::<Vec<_>>());
    dags.filter_map(|dag| dag.operator().as_record()).collect()
}

fn unselected<'a>(cx: &Context<'a>, intrinsic: Record<'a>, special: Option<&Pattern>) -> Diagnostic {
    let name = intrinsic.name();
    let error = cx.places.error(intrinsic, format!("no Pat selects the intrinsic `{name}`"));
    if let Some(pattern) = special {
        let help = "add a Pat in which each argument is a variable of its own, or a number";
        return error.label(pattern.place.span, "this one takes only some calls").help(help);
    }
    let mut pats = cx.records.instances_of("Pat").chain(cx.records.instances_of("Instruction"));
    match pats.find(|&pat| operators(pat).contains(&intrinsic)) {
        Some(pat) if operators(pat).last() == Some(&intrinsic) || cx.failed_predicate(pat).is_some() => error
            .label(cx.places.span(pat), "a predicate drops this Pat, or its instruction")
            .help("give the intrinsic the same `Predicates`, and its builtin goes with it"),
        _ => error.help(format!("add `def : Pat<({name} ...), (INSTRUCTION ...)>;`")),
    }
}

/// A pattern's source, once for each choice of its fragments, and its result.
struct Sides<'a> {
    from: Vec<Tree<'a>>,
    to: Tree<'a>,
}

impl<'a> Reader<'_, 'a> {
    fn error(&self, message: impl Into<String>) -> Fault {
        self.cx.places.error(self.record, message).into()
    }

    fn sides(&self) -> Result<Sides<'a>, Fault> {
        let expand = |value| Trees::default().expand(value).map_err(|problem| self.error(problem));
        if self.record.is_a("Pat") {
            let to =
                expand(self.record.value("ResultInstr"))?.pop().ok_or_else(|| self.error("this Pat has no result"))?;
            return Ok(Sides { from: expand(self.record.value("PatternToMatch"))?, to });
        }
        let instruction = &self.instructions.all[*self.instructions.ids.get(&self.record).ok_or(Fault::Reported)?];
        let inputs = self.record.dag("InOperandList").into_iter().flat_map(|dag| dag.args());
        let args = inputs.map(|input| Tree::Leaf { value: Value::Unset, name: input.name }).collect();
        Ok(Sides { from: expand(self.own_source(instruction)?)?, to: Tree::Apply { operator: self.record, args } })
    }

    /// What an instruction's `Pattern` computes, with its `set` taken off.
    fn own_source(&self, instruction: &Instruction) -> Result<Value<'a>, Fault> {
        let [Value::Dag(dag)] = self.record.list("Pattern")[..] else {
            return Err(self.error(format!("the `Pattern` of `{}` must be one dag", instruction.name)));
        };
        if operator_name(dag) != "set" {
            return Ok(Value::Dag(dag));
        }
        let mut args: Vec<_> = dag.args().collect();
        let source = args.pop().map_or(Value::Unset, |source| source.value);
        if !args.iter().map(|arg| arg.name).eq(instruction.outputs.iter().map(|port| Some(port.name.as_str()))) {
            return Err(self.error(format!("the `set` of `{}` must name its outputs, in order", instruction.name)));
        }
        Ok(source)
    }

    fn pattern(mut self, from: &Tree<'a>, to: &Tree<'a>, report: &mut Report) -> Result<Pattern, Fault> {
        let (from, results) = self.source(from, report)?;
        self.finish(from, &results, to, report)
    }

    /// The Pat that an instruction's `Prototype` implies: the arguments of a call are its inputs, in order.
    fn call(mut self, id: IntrinsicId, report: &mut Report) -> Result<Pattern, Fault> {
        let intrinsic = &self.intrinsics.all[id];
        let inputs = self.record.dag("InOperandList").into_iter().flat_map(|dag| dag.args());
        let (mut operands, mut args) = (Vec::new(), Vec::new());
        for (input, ty) in inputs.zip(matched::types(&intrinsic.parameters)) {
            operands.push(self.leaf(input.value, input.name, ty, report)?);
            args.push(Tree::Leaf { value: input.value, name: input.name });
        }
        let to = Tree::Apply { operator: self.record, args };
        self.finish(Matched::Intrinsic { id, operands }, &matched::types(&intrinsic.results), &to, report)
    }

    fn finish(
        mut self,
        from: Matched,
        results: &[ValueType],
        to: &Tree<'a>,
        report: &mut Report,
    ) -> Result<Pattern, Fault> {
        self.find_constants(to);
        let (root, to) = self.result(&from, to, results, report)?;
        let condition = match self.record.is_a("Pat") {
            true => self.cx.pure(self.record, "Condition", &self.parameters(), Expect::Exactly(Width::BIT), report)?,
            false => None,
        };
        let constants: Vec<_> = Variable::constants(&self.variables).collect();
        let is_idle = |(id, variable): &(VariableId, &Variable)| {
            !self.used.contains(id) && !constants.contains(id) && !variable.name.is_empty()
        };
        for (_, variable) in self.variables.iter_enumerated().filter(is_idle) {
            let message = format!("the result of this Pat does not use `${}`", variable.name);
            report.push(Diagnostic::warning(self.cx.places.span(self.record), message));
        }
        Ok(Pattern {
            place: self.cx.places.place(self.record),
            variables: self.variables,
            root,
            from,
            to,
            condition,
            added_complexity: self.record.int("AddedComplexity").unwrap_or(0),
        })
    }

    /// What the pattern's code blocks see.
    fn parameters(&self) -> Vec<Parameter> {
        let parameter =
            |id: VariableId| Parameter { name: self.variables[id].name.clone(), width: self.variables[id].ty.width() };
        Variable::constants(&self.variables).map(parameter).collect()
    }

    fn variable_named(&self, name: &str) -> Option<VariableId> {
        self.variables.position(|variable| variable.name == name)
    }
}
