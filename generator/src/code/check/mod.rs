//! The type checker: from a block's tree to the typed form. `None` always means that an error has been reported, and
//! whatever depends on it stays silent.

mod assignment;
mod calls;
mod exact;
mod expressions;
mod flow;
mod machine;
mod statements;

use isakit_dsl::{Diagnostic, Remedy, Report, Span, code as ast};
use isakit_ir::{Body, Effect, Expr, Local, LocalId, StateId, Width};
use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::Signature;
use super::observations::Observation;
use super::{Expect, Functions, Parameter};
pub(crate) use calls::built_ins;
pub(super) use calls::is_built_in;
use exact::Exact;
use flow::Value;
pub use machine::trap_causes;

/// How many operations a block may have once its `for` loops are unrolled. rustc has to compile them all.
const MOST_WORK: usize = 50_000;

/// What a name stands for.
#[derive(Clone)]
enum Binding {
    Exact(Exact),
    /// A parameter or a `let`.
    Fixed(Expr),
    Variable(LocalId),
    /// One that is no array.
    State(StateId),
    Pc,
    /// A declaration with an error.
    Broken,
}

/// A binding, and the place of its name unless it is a parameter.
type Declared = (Binding, Option<Span>);

pub(super) struct Checker<'a> {
    functions: &'a Functions,
    constants: &'a dyn Fn(&str) -> Option<i128>,
    report: &'a mut Report,
    locals: Vec<Local>,
    names: FxHashMap<&'a str, Declared>,
    /// What each declaration in an open block hides.
    hidden: Vec<(&'a str, Option<Declared>)>,
    /// The outermost `for` that is being unrolled.
    unrolling: Option<Span>,
    /// The places with an error in that loop, which its later rounds would report again.
    faulty: FxHashSet<Option<Span>>,
    unassigned: assignment::Unassigned,
    has_effects: bool,
    /// The place of the block. In one whose text was computed, everything has that place.
    whole: Option<Span>,
    /// Where a helper's parameters are declared.
    parameter_places: FxHashMap<&'a str, Span>,
    work: usize,
    failed: bool,
}

impl<'a> Checker<'a> {
    pub fn new(functions: &'a Functions, constants: &'a dyn Fn(&str) -> Option<i128>, report: &'a mut Report) -> Self {
        let (locals, names, hidden, faulty, unassigned) = Default::default();
        Self {
            functions,
            constants,
            report,
            locals,
            names,
            hidden,
            unrolling: None,
            faulty,
            unassigned,
            has_effects: false,
            whole: None,
            parameter_places: FxHashMap::default(),
            work: 0,
            failed: false,
        }
    }

    /// Lets the code reach the machine.
    pub fn with_effects(self) -> Self {
        Self { has_effects: true, ..self }
    }

    /// Says that the code is this helper's.
    pub fn declared_in(self, function: &ast::Function<'a>) -> Self {
        Self { parameter_places: function.parameters.iter().map(|it| (it.name.text, it.name.span)).collect(), ..self }
    }

    fn enter(&mut self, block: &ast::Block<'a>, parameters: &'a [Parameter]) {
        self.whole = Some(block.span);
        for Parameter { name, width } in parameters {
            if let Some(&span) = self.parameter_places.get(name.as_str()) {
                self.observe(span, || Some(Observation::Local(span)));
                self.observe(span, || Some(Observation::Width(*width)));
            }
            let local = self.local(name, *width);
            self.names.insert(name, (Binding::Fixed(Expr::local(*width, local)), None));
        }
    }

    pub fn signature(mut self, function: &ast::Function<'a>) -> Option<Signature> {
        let mut seen = FxHashSet::default();
        let mut parameters = Vec::new();
        for ast::Parameter { name, width } in &function.parameters {
            if !seen.insert(name.text) {
                self.error(Diagnostic::error(name.span, format!("there are two parameters named `{}`", name.text)));
            }
            parameters.extend(self.width(width).map(|width| Parameter { name: name.text.into(), width }));
        }
        let result = self.width(&function.result)?;
        (!self.failed).then_some(Signature { parameters, result })
    }

    pub fn body(mut self, block: &ast::Block<'a>, parameters: &'a [Parameter], expect: Expect) -> Option<Body> {
        self.enter(block, parameters);
        let value = self.block_value(block)?;
        let width = match expect {
            Expect::Exactly(width) => width,
            Expect::Any { default } => value.width().unwrap_or(default),
        };
        let value = self.fit(value, width, block.value.as_ref().map_or(block.span, |value| value.span))?;
        (!self.failed).then_some(Body { parameters: parameters.len(), locals: self.locals, value })
    }

    fn error(&mut self, error: Diagnostic) {
        self.failed = true;
        if self.unrolling.is_none() || self.faulty.insert(error.span()) {
            self.report.push(error);
        }
    }

    fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.error(error);
        None
    }

    fn is_exact(&self, span: Span) -> bool {
        self.whole.is_some_and(|whole| whole != span)
    }

    fn observe(&self, span: Span, observation: impl FnOnce() -> Option<Observation>) {
        self.functions.observer.note(span, || self.is_exact(span).then(observation)?);
    }

    /// Adds fixes to an error, if its place is in the code.
    fn fixable(&self, error: Diagnostic, remedies: impl IntoIterator<Item = Remedy>) -> Diagnostic {
        if error.span().is_some_and(|span| self.is_exact(span)) { error.remedies(remedies) } else { error }
    }

    /// Counts one operation.
    fn spend(&mut self, span: Span) -> Option<()> {
        self.work += 1;
        if self.work == MOST_WORK + 1 {
            self.failed = true;
            self.report.push(match self.unrolling {
                Some(range) => {
                    Diagnostic::error(range, format!("this loop unrolls to more than {MOST_WORK} operations"))
                        .help("write it with `while`, which is not unrolled")
                }
                None => Diagnostic::error(span, format!("this block has more than {MOST_WORK} operations"))
                    .help("move some of them into helpers"),
            });
        }
        (self.work <= MOST_WORK).then_some(())
    }

    fn local(&mut self, name: &str, width: Width) -> LocalId {
        self.locals.push(Local { name: name.into(), width });
        LocalId(self.locals.len() - 1)
    }

    fn bind(&mut self, name: ast::Name<'a>, binding: Binding) {
        self.observe(name.span, || Some(Observation::Local(name.span)));
        self.observe(name.span, || match &binding {
            Binding::Exact(exact) => Some(Observation::Constant(exact.to_string())),
            Binding::Fixed(value) => Some(Observation::Width(value.width)),
            Binding::Variable(local) => Some(Observation::Width(self.locals[local.0].width)),
            _ => None,
        });
        self.hidden.push((name.text, self.names.insert(name.text, (binding, Some(name.span)))));
    }

    /// Runs `check`, and then forgets the names that it declared.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.hidden.len();
        let result = check(self);
        for (name, hidden) in self.hidden.drain(outer..).rev() {
            match hidden {
                Some(binding) => self.names.insert(name, binding),
                None => self.names.remove(name),
            };
        }
        result
    }

    fn look_up(&mut self, ast::Name { text, span }: ast::Name) -> Option<Binding> {
        if let Some((binding, declared)) = self.names.get(text) {
            self.observe(span, || declared.or(self.parameter_places.get(text).copied()).map(Observation::Local));
            return Some(binding.clone());
        }
        match self.state_named(text) {
            Some(_) if !self.has_effects => return self.fail(effect(text, span)),
            Some(state) if self.functions.world.states[state.0].length.is_none() => return Some(Binding::State(state)),
            Some(_) => {
                return self.fail(Diagnostic::error(span, format!("`{text}` is an array: write `{text}[index]`")));
            }
            None if text == "pc" && self.has_effects => return Some(Binding::Pc),
            None => {}
        }
        let constant = if text == "XLEN" { Some(self.functions.xlen.bits().into()) } else { (self.constants)(text) };
        if let Some(value) = constant {
            return Some(Binding::Exact(Exact::new(value)));
        }
        let unknown = Diagnostic::error(span, format!("unknown name `{text}`"));
        self.fail(match text {
            "pc" => effect(text, span),
            "true" | "false" => {
                self.fixable(unknown.help("a condition is `1` or `0`"), [respell(text, u8::from(text == "true"))])
            }
            _ if is_built_in(text) || self.functions.by_name.contains_key(text) => {
                unknown.help(format!("it is a function: write `{text}(...)`"))
            }
            _ => {
                let states = self.functions.world.states.iter().map(|state| state.name.as_str());
                let unknown = unknown.suggest(text, self.names.keys().copied().chain(states).chain(["XLEN"]));
                let is_register =
                    self.has_effects && text.starts_with(char::is_uppercase) && text.ends_with(char::is_numeric);
                if is_register {
                    unknown.note("a register that is no operand must be listed in `Uses` or `Defs`")
                } else {
                    unknown
                }
            }
        })
    }

    fn name(&mut self, name: ast::Name) -> Option<Value> {
        match self.look_up(name)? {
            Binding::Exact(value) => Some(Value::Exact(value, name.span)),
            Binding::Fixed(value) => Some(Value::Sized(value)),
            Binding::Variable(local) => self.read_variable(local, name.span).map(Value::Sized),
            Binding::State(state) => Some(Value::Sized(self.read_state(state, None))),
            Binding::Pc => Some(Value::Sized(Expr::effect(self.functions.xlen, Effect::Pc, Vec::new()))),
            Binding::Broken => None,
        }
    }
}

fn respell(wrong: &str, right: impl ToString) -> Remedy {
    Remedy::Respell { wrong: wrong.to_owned(), right: right.to_string() }
}

fn effect(name: &str, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{name}` cannot be used here"))
        .note("this code only computes a value: it cannot reach memory, `pc` or `State`, or trap")
}
