//! One builtin: a function if it takes no constant, and else a macro that checks its constants and chooses a Pat.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use isakit_dsl::{Diagnostic, Report};
use serde::Serialize;

use super::registers::{self, Carrier, Refusal};
use super::statement::Statement;
use super::types;
use crate::export::formula::{Check, Dialect, Formula, Printer, Term};
use crate::export::implicit::Implicit;
use crate::export::rule::{self, Argument, Rule, wants_constant};
use crate::export::{Scope, effects, riscv, text};
use crate::model::{Builtin, CType, Pattern};

/// What the header has for the builtins.
#[derive(Default, Serialize)]
pub(super) struct Builtins {
    definitions: Vec<Definition>,
    impossible: Vec<Impossible>,
    carriers: BTreeSet<Carrier>,
}

/// A builtin whose every call is an error.
#[derive(Serialize)]
struct Impossible {
    name: String,
    /// A string literal.
    message: String,
}

#[derive(Serialize)]
struct Definition {
    name: String,
    comments: Vec<String>,
    refusal: Option<Refusal>,
    /// `None` for a macro.
    function: Option<Function>,
    parameters: Vec<String>,
    lines: Vec<String>,
}

#[derive(Serialize)]
struct Function {
    name: String,
    result: String,
    attributes: &'static str,
}

/// How the Pats take an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Value,
    Constant,
    Either,
}

/// A Pat that C can express.
struct Choice<'f> {
    checks: Vec<Check<'f>>,
    statements: Vec<Statement<'f>>,
}

struct Writer<'f> {
    scope: &'f Scope<'f>,
    formula: &'f Formula<'f>,
    builtin: &'f Builtin,
}

pub(super) fn define_all(scope: &Scope<'_>, report: &mut Report) -> Builtins {
    let (isa, mut all) = (scope.isa, Builtins::default());
    for builtin in scope.builtins() {
        let implicit = Implicit::of_patterns(isa, effects::definitions(isa, builtin.intrinsic));
        let Some(why) = registers::obstacle(isa, &implicit) else {
            all.definitions.extend(define(scope, builtin, &mut all.carriers, report));
            continue;
        };
        let message = format!("the header refuses each call of `{}`: {why}", builtin.c_name);
        all.impossible.push(Impossible { name: builtin.c_name.clone(), message: text::c_string(&message) });
        report.push(Diagnostic::warning(builtin.place.span, message));
    }
    all
}

fn define(
    scope: &Scope<'_>,
    builtin: &Builtin,
    carriers: &mut BTreeSet<Carrier>,
    report: &mut Report,
) -> Option<Definition> {
    let (isa, name) = (scope.isa, &builtin.c_name);
    if !riscv::is_riscv(isa) {
        report.push(Diagnostic::warning(
            builtin.place.span,
            format!("the header leaves out `{name}`: it knows only RISC-V's compilers"),
        ));
        return None;
    }
    let formula = Formula::new(isa);
    let writer = Writer { scope, formula: &formula, builtin };
    let mut patterns: Vec<_> = builtin.patterns.iter().map(|&index| &isa.patterns[index]).collect();
    patterns.sort_by_key(|pattern| (Reverse(pattern.complexity()), pattern.to.instructions().len()));
    let count = isa.intrinsics[builtin.intrinsic].parameters.len();
    let roles: Vec<_> = (0..builtin.parameters.len()).map(|index| role(&patterns, index, count)).collect();
    let arguments: Vec<_> = (0..count).map(|index| writer.argument(index, roles[index])).collect();
    let mut choices = Vec::new();
    for pattern in patterns {
        match writer.choice(pattern, &arguments) {
            Ok(choice) => choices.push(choice),
            Err(why) => report.push(Diagnostic::warning(
                pattern.place.span,
                format!("the header leaves out this Pat of `{name}`: {why}"),
            )),
        }
    }
    if choices.is_empty() {
        report.push(Diagnostic::warning(
            builtin.place.span,
            format!("the header leaves out `{name}`: it has no Pat that C can express"),
        ));
        return None;
    }
    if let Some(caveat) = formula.caveat() {
        report.push(Diagnostic::warning(builtin.place.span, format!("`{name}` may take less in the header: {caveat}")));
    }
    let carried = choices.iter().flat_map(|choice| &choice.statements).flat_map(Statement::carried);
    carriers.extend(carried.map(|register| Carrier::new(isa, register)));
    Some(writer.definition(&roles, &choices))
}

/// The parameters past the intrinsic's `count` are pointers to results.
fn role(patterns: &[&Pattern], index: usize, count: usize) -> Role {
    match patterns.iter().filter(|pattern| index < count && wants_constant(pattern, index)).count() {
        0 => Role::Value,
        wanting if wanting == patterns.len() => Role::Constant,
        _ => Role::Either,
    }
}

impl<'f> Writer<'f> {
    fn argument(&self, index: usize, role: Role) -> Argument<'f> {
        let (ty, position) = (&self.builtin.parameters[index], index + 1);
        let text = format!("(long long)({})__k{position}", types::integer(rule::bits_of(ty), ty.is_signed));
        let is_constant = match role {
            Role::Either => self.formula.input(format!("(long long)__is_k{position}"), 0..=1),
            _ => self.formula.truth(role == Role::Constant),
        };
        Argument { is_constant, value: self.formula.input(text, rule::range_of(ty)) }
    }

    fn choice(&self, pattern: &'f Pattern, arguments: &[Argument<'f>]) -> Result<Choice<'f>, String> {
        let mut rule = Rule::of_call(self.formula, self.builtin, pattern, arguments);
        let mut statements = Vec::new();
        for step in std::mem::take(&mut rule.steps) {
            let statement = Statement::new(self.formula, self.builtin, pattern, step, &statements)?;
            statement.checks().into_iter().for_each(|check| rule.demand(check.holds, check.message));
            statements.push(statement);
        }
        let banks = statements.last().map(Statement::result_banks).unwrap_or_default();
        match self.results().zip(banks).find(|(ty, bank)| !types::fits(ty, *bank)) {
            Some((ty, bank)) => Err(format!("C cannot take a `{}` from a `{}`", ty.spelling, bank.class())),
            None => Ok(Choice { checks: rule.checks, statements }),
        }
    }

    /// The one that is returned, and then those that are stored.
    fn results(&self) -> impl Iterator<Item = &'f CType> {
        let Builtin { result, parameters, intrinsic, .. } = self.builtin;
        let stored = parameters[self.scope.isa.intrinsics[*intrinsic].parameters.len()..].iter();
        result.value.map(|_| result).into_iter().chain(stored.filter_map(|pointer| pointer.pointee.as_deref()))
    }

    fn definition(&self, roles: &[Role], choices: &[Choice<'f>]) -> Definition {
        let builtin = self.builtin;
        let is_macro = roles.iter().any(|&role| role != Role::Value);
        let declaration = |index: usize| format!("{} __v{}", types::spelling(&builtin.parameters[index]), index + 1);
        let mut lines = Vec::new();
        for (index, &role) in roles.iter().enumerate().filter(|_| is_macro) {
            lines.extend((role != Role::Constant).then(|| format!("{} = (__a{});", declaration(index), index + 1)));
            lines.extend(self.constant(index, role));
        }
        let has_result = builtin.result.value.is_some();
        lines.extend(has_result.then(|| format!("{} __result;", types::unqualified(&builtin.result))));
        lines.extend(self.body(choices));
        lines.extend(match (is_macro, has_result) {
            (true, true) => Some("__result;".to_owned()),
            (true, false) => Some("(void)0;".to_owned()),
            (false, _) => has_result.then(|| "return __result;".to_owned()),
        });
        let parameter = |index| if is_macro { format!("__a{}", index + 1) } else { declaration(index) };
        Definition {
            name: builtin.c_name.clone(),
            comments: self.comments(),
            refusal: self.refusal(choices),
            function: (!is_macro).then(|| self.function()),
            parameters: (0..roles.len()).map(parameter).collect(),
            lines,
        }
    }

    fn comments(&self) -> Vec<String> {
        let prototype = format!("{}, from {}", self.builtin.prototype(), self.builtin.place);
        let constants = self.builtin.legal.iter().zip(1..).filter(|(legal, _)| !legal.is_empty());
        let constants = constants.map(|(legal, position)| format!("Argument {position} as a constant: {legal}"));
        std::iter::once(prototype).chain(constants).map(|line| text::comment(&line)).collect()
    }

    fn refusal(&self, choices: &[Choice<'f>]) -> Option<Refusal> {
        let mut named = choices.iter().flat_map(|choice| &choice.statements).flat_map(Statement::named);
        named.find_map(|register| Refusal::of_missing(&self.builtin.c_name, register))
    }

    fn function(&self) -> Function {
        let is_speculatable = effects::is_speculatable(effects::of_call(self.scope.isa, self.builtin.intrinsic));
        let attributes = if is_speculatable && self.results().count() == 1 { ", __const__" } else { "" };
        let name = format!("__isakit_{}_{}", self.scope.name(), self.builtin.c_name.trim_start_matches('_'));
        Function { name, result: types::unqualified(&self.builtin.result), attributes }
    }

    /// Declares an argument's constant. One that its parameter's type would cut short is none.
    fn constant(&self, index: usize, role: Role) -> Vec<String> {
        let (position, ty) = (index + 1, &self.builtin.parameters[index]);
        let bits = rule::bits_of(ty);
        let argument =
            if rule::is_bool(ty) { format!("(__ISAKIT_BOOL)(__a{position})") } else { format!("__a{position}") };
        let fits = format!("__ISAKIT_FITS(__k{position}, {bits})");
        let message = format!("argument {position} of `{}` does not fit its type", self.builtin.c_name);
        match role {
            Role::Value => Vec::new(),
            Role::Constant => vec![
                format!("__ISAKIT_DEFINE(__k{position}, (long long)(({argument}) | 0));"),
                format!("__ISAKIT_ASSERT({fits}, {});", text::c_string(&message)),
            ],
            Role::Either => vec![
                format!("__ISAKIT_DEFINE(__k{position}, __ISAKIT_CONSTANT_OR_0({argument}));"),
                format!("__ISAKIT_DEFINE(__is_k{position}, __ISAKIT_IS_CONSTANT({argument}) && {fits});"),
            ],
        }
    }

    fn body(&self, choices: &[Choice<'f>]) -> Vec<String> {
        let takes = |choice: &Choice<'f>| self.formula.all(choice.checks.iter().map(|check| check.holds));
        let reached = 1 + choices.iter().position(|choice| takes(choice).is_true()).unwrap_or(choices.len() - 1);
        let (choices, name) = (&choices[..reached], &self.builtin.c_name);
        let mut checks = match choices {
            [only] => only.checks.clone(),
            _ => vec![Check { holds: self.formula.any(choices.iter().map(takes)), message: self.choices_in_words() }],
        };
        checks.retain(|check| !check.holds.is_true());
        let tests: Vec<Term<'f>> = choices[..reached - 1].iter().map(takes).collect();
        let immediates = choices.iter().flat_map(|choice| &choice.statements).flat_map(Statement::immediates);
        let roots: Vec<_> = checks.iter().map(|check| check.holds).chain(tests.clone()).chain(immediates).collect();
        let printer = Printer::new(self.formula, Dialect::C, "__t", &roots);
        let mut lines: Vec<_> =
            printer.bindings.iter().map(|it| format!("__ISAKIT_DEFINE({}, {});", it.name, it.value)).collect();
        lines.extend(checks.iter().map(|check| {
            let message = text::c_string(&format!("in a call of `{name}`, {}", check.message));
            format!("__ISAKIT_ASSERT({}, {message});", printer.test(check.holds))
        }));
        for (index, choice) in choices.iter().enumerate() {
            let own = self.run(choice, &printer);
            lines.extend(match (index, tests.get(index)) {
                (0, None) => return [lines, own].concat(),
                (0, Some(&test)) => Some(format!("if ({}) {{", printer.test(test))),
                (_, Some(&test)) => Some(format!("}} else if ({}) {{", printer.test(test))),
                (_, None) => Some("} else {".to_owned()),
            });
            lines.extend(own.iter().map(|line| format!("  {line}")));
        }
        lines.push("}".to_owned());
        lines
    }

    fn choices_in_words(&self) -> String {
        let constants = self.builtin.legal.iter().zip(1..).filter(|(legal, _)| !legal.is_empty());
        let constants: Vec<_> = constants.map(|(legal, position)| format!("argument {position}: {legal}")).collect();
        format!("the constants must fit one of its Pats ({})", constants.join("; "))
    }

    /// The instructions of one Pat, and what becomes of the last one's outputs.
    fn run(&self, choice: &Choice<'f>, printer: &Printer) -> Vec<String> {
        let (name, xlen) = (self.scope.name(), self.scope.isa.target.word.bits());
        let mut lines: Vec<_> =
            choice.statements.iter().flat_map(|statement| statement.lines(&name, printer)).collect();
        let outputs = choice.statements.last().map(Statement::results).unwrap_or_default();
        let first_pointer = self.scope.isa.intrinsics[self.builtin.intrinsic].parameters.len();
        for (index, (ty, output)) in self.results().zip(outputs).enumerate() {
            let target = if index == 0 { "__result".to_owned() } else { format!("*__v{}", first_pointer + index) };
            lines.push(format!("{target} = {};", types::truncated(&output, ty, xlen)));
        }
        lines
    }
}
