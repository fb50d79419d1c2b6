//! Reads `Pat` records and instructions' own `Pattern`, `Prototype` and `Select` fields, and sees that every intrinsic can be selected.

mod derived;
mod fragments;
mod lanes;
mod leaves;
mod matched;
mod own_nodes;
mod produced;
mod tree;
mod typing;

use index_vec::IndexVec;
use isakit_dsl::{Diagnostic, Record, Report, Span, Value};
use isakit_ir::Width;
use rustc_hash::FxHashSet;

use self::fragments::Trees;
pub(super) use self::lanes::is_lanewise;
use self::tree::Tree;
use super::context::{Context, Fault};
use super::fields::{Fields, as_dag, operator_name};
use super::instructions::Instructions;
use super::intrinsics::{self, Intrinsics};
use super::operands::OperandTable;
use super::{dropped, llvm, references};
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

/// The intrinsics and the patterns. An intrinsic of LLVM's files is left out if no Pat that can be read selects it.
pub(super) fn with_intrinsics<'a>(
    cx: &Context<'a>,
    table: &OperandTable<'a>,
    instructions: &Instructions<'a>,
    report: &mut Report,
) -> (Intrinsics<'a>, Vec<Pattern>) {
    let read_all = |report: &mut Report| {
        let intrinsics = intrinsics::read(cx, &table.model, instructions, report);
        let patterns = read(cx, table, instructions, &intrinsics, report);
        (intrinsics, patterns)
    };
    if cx.kept("Intrinsic").any(|intrinsic| cx.is_llvms(intrinsic)) {
        let (intrinsics, patterns) = read_all(&mut Report::default());
        let selected: FxHashSet<_> = patterns.iter().filter_map(|pattern| Some(pattern.bare_call()?.0)).collect();
        let is_idle = |record: &Record<'a>| {
            cx.is_llvms(*record) && intrinsics.ids.get(record).is_none_or(|id| !selected.contains(id))
        };
        cx.kept("Intrinsic").filter(is_idle).for_each(|record| cx.leave_out(record, "no Pat selects such a call"));
    }
    read_all(report)
}

/// Whether a pattern is left out if it cannot be read: it is in one of LLVM's files, or has something that only they do.
fn is_optional<'a>(cx: &Context<'a>, record: Record<'a>) -> bool {
    let is_llvms = |part: Record<'a>| {
        ["IsakitUnmatched", "ComplexPattern", "Pseudo"].iter().any(|class| part.is_a(class))
            || !part.text("Opcode").is_empty()
            || ["ImmediateCode", "PredicateCode", "XFormFunction"]
                .iter()
                .any(|field| llvm::code::is_cxx(cx, part, field))
    };
    cx.is_llvms(record) || (cx.llvm.is_some() && references::of(record).into_iter().any(is_llvms))
}

fn read<'a>(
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
        if is_optional(cx, record) {
            let read = |report: &mut Report| {
                let sides = Fault::report(reader(record).sides(), report)?;
                let each = sides.from.iter().map(|from| reader(record).llvms_pattern(from, &sides, report));
                let all: Result<Vec<_>, _> = each.collect();
                Fault::report(all, report)
            };
            if dropped::cause(cx, record).is_none() {
                patterns.extend(cx.attempt(record, read).into_iter().flatten());
            }
            continue;
        }
        let errors = report.errors();
        let Some(sides) = Fault::report(reader(record).sides(), report) else {
            excused.extend(operators(record));
            continue;
        };
        for from in &sides.from {
            patterns.extend(Fault::report(reader(record).pattern(from, &sides.result_for(from), report), report));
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
    /// The operands of its address modes, which are 0 in a choice that lacks them.
    optional: Vec<&'a str>,
}

impl<'a> Sides<'a> {
    fn result_for(&self, from: &Tree<'a>) -> Tree<'a> {
        self.to.with_zero_for(&|name| self.optional.contains(&name) && !from.has_name(name))
    }
}

impl<'a> Reader<'_, 'a> {
    fn error(&self, message: impl Into<String>) -> Fault {
        self.cx.places.error(self.record, message).into()
    }

    /// Moves an error to a token, unless it is at one already.
    fn at(&self, token: Option<Span>, fault: Fault) -> Fault {
        fault.narrow(self.cx.places, self.record, token)
    }

    fn sides(&self) -> Result<Sides<'a>, Fault> {
        let mut trees = Trees::new(self.cx);
        if self.record.is_a("Pat") {
            let from = trees
                .source(self.record.value("PatternToMatch"))
                .map_err(|problem| self.at(trees.culprit, self.error(problem)))?;
            let to = trees
                .result(self.record.value("ResultInstr"))
                .map_err(|problem| self.at(trees.culprit, self.error(problem)))?;
            return Ok(Sides { from, to, optional: trees.optional });
        }
        let instruction = &self.instructions.all[*self.instructions.ids.get(&self.record).ok_or(Fault::Reported)?];
        let inputs = self.record.dag("InOperandList").into_iter().flat_map(|dag| dag.args());
        let args = inputs.map(|input| Tree::variable(input.name)).collect();
        let from = trees
            .source(self.own_source(instruction)?)
            .map_err(|problem| self.at(trees.culprit, self.error(problem)))?;
        Ok(Sides { from, to: Tree::Apply { operator: self.record, args, place: None }, optional: trees.optional })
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
        let (matched, results) = self.source(from, report).map_err(|fault| self.at(from.place(), fault))?;
        self.finish(matched, &results, [from, to], report)
    }

    /// LLVM's selector sees no integer but a whole register, so a Pat of its own on any other never matches there.
    fn llvms_pattern(self, from: &Tree<'a>, sides: &Sides<'a>, report: &mut Report) -> Result<Pattern, Fault> {
        let (cx, record, intrinsics) = (self.cx, self.record, self.intrinsics);
        let pattern = self.pattern(from, &sides.result_for(from), report)?;
        let operands = pattern.from.nodes().into_iter().filter_map(|node| match node {
            Matched::Node { operands, .. } => Some(operands.iter().chain([node])),
            _ => None,
        });
        let values = operands.flatten().filter(|it| !matches!(it, Matched::Type(_) | Matched::Literal { .. }));
        let types: Vec<_> = values.filter_map(|value| value.ty(&pattern, &intrinsics.all)).collect();
        match types
            .into_iter()
            .find(|&ty| cx.is_llvms(record) && matches!(ty, ValueType::Int(_)) && ty != cx.target.word_type())
        {
            Some(ty) => Err(cx.places.error(record, format!("LLVM has no {ty} on this target")).into()),
            None => Ok(pattern),
        }
    }

    /// The Pat that an instruction's `Prototype` implies: the arguments of a call are its inputs, in order.
    fn call(mut self, id: IntrinsicId, report: &mut Report) -> Result<Pattern, Fault> {
        let intrinsic = &self.intrinsics.all[id];
        let inputs = self.record.dag("InOperandList").into_iter().flat_map(|dag| dag.args());
        let (mut operands, mut args) = (Vec::new(), Vec::new());
        for (input, ty) in inputs.zip(matched::types(&intrinsic.parameters)) {
            operands.push(self.leaf(input.value, input.name, ty, report)?);
            args.push(Tree::leaf(&input));
        }
        let to = Tree::Apply { operator: self.record, args, place: None };
        self.finish(Matched::Intrinsic { id, operands }, &matched::types(&intrinsic.results), [&to, &to], report)
    }

    fn finish(
        mut self,
        from: Matched,
        results: &[ValueType],
        [source, to]: [&Tree<'a>; 2],
        report: &mut Report,
    ) -> Result<Pattern, Fault> {
        self.find_constants(to);
        let (root, to) = self.result(&from, to, results, report).map_err(|fault| self.at(to.place(), fault))?;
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
            let warning = Diagnostic::warning(self.cx.places.span(self.record), message);
            report.push(self.cx.places.narrow(warning, self.record, source.place_of(&variable.name)));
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
