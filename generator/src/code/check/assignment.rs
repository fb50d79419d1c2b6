//! Checks assignments, and that each output is assigned on every path before it is read or written back.

use isakit_dsl::code::{self as ast, ExprKind};
use isakit_dsl::{Diagnostic, Span};
use isakit_ir::{Binary, Body, Effect, Expr, LocalId, Node, StateId, Statement, Unary, Width};
use rustc_hash::FxHashMap;

use super::{Binding, Checker, Value};
use crate::code::Parameter;
use crate::code::observations::Observation;
use crate::code::semantics::whole_of;

/// For each output, the bits that some path has not assigned yet.
pub(super) type Unassigned = FxHashMap<LocalId, u128>;

/// What can be assigned as a whole.
enum Target {
    Local(LocalId),
    /// With its index, if it is an array.
    State(StateId, Option<Expr>),
    Pc,
}

/// Some bits of a target.
struct Part {
    low: Expr,
    width: Width,
}

impl<'a> Checker<'a> {
    /// Checks a block that gives no value. It ends by writing `outputs`, in order.
    pub(in crate::code) fn action_body(
        mut self,
        block: &ast::Block<'a>,
        parameters: &'a [Parameter],
        outputs: &'a [Parameter],
    ) -> Option<Body> {
        self.enter(block, parameters);
        let mut statements = Vec::new();
        let locals: Vec<_> = outputs.iter().map(|output| self.output(output, &mut statements)).collect();
        self.block(block, &mut statements);
        if self.failed {
            return None;
        }
        for (position, (output, &local)) in outputs.iter().zip(&locals).enumerate() {
            if let Some(&bits) = self.unassigned.get(&local) {
                let what = if bits == output.width.mask() { "is not" } else { "has bits that are not" };
                self.error(Diagnostic::error(
                    block.span,
                    format!("the output `{}` {what} assigned on every path", output.name),
                ));
            }
            statements.push(Statement::Discard(Expr::effect(
                Width::BIT,
                Effect::Output(position),
                vec![Expr::local(output.width, local)],
            )));
            declare_late(local, output.width, &mut statements);
        }
        let value = Expr::truth(false).after(statements);
        (!self.failed).then_some(Body { parameters: parameters.len(), locals: self.locals, value })
    }

    fn output(&mut self, Parameter { name, width }: &'a Parameter, out: &mut Vec<Statement>) -> LocalId {
        let local = self.local(name, *width);
        match self.names.insert(name, (Binding::Variable(local), None)) {
            Some((Binding::Fixed(input), _)) => out.push(Statement::Let(local, Some(input))),
            _ => _ = self.unassigned.insert(local, width.mask()),
        }
        local
    }

    /// Checks two paths, of which one is taken.
    pub(super) fn either<A, B>(
        &mut self,
        first: impl FnOnce(&mut Self) -> A,
        second: impl FnOnce(&mut Self) -> B,
    ) -> (A, B) {
        let before = self.unassigned.clone();
        let first = first(self);
        let after_first = std::mem::replace(&mut self.unassigned, before);
        let second = second(self);
        after_first.into_iter().for_each(|(local, bits)| *self.unassigned.entry(local).or_default() |= bits);
        (first, second)
    }

    pub(super) fn read_variable(&mut self, local: LocalId, span: Span) -> Option<Expr> {
        if !self.unassigned.contains_key(&local) {
            return Some(Expr::local(self.locals[local.0].width, local));
        }
        let name = &self.locals[local.0].name;
        let help = format!(
            "to read what the register held, make `${name}` an input, call the output `${name}_wb`, and set `Constraints = \"${name} = ${name}_wb\"`"
        );
        self.fail(
            Diagnostic::error(span, format!("`{name}` is an output, and is read before it is assigned")).help(help),
        )
    }

    pub(super) fn assign(
        &mut self,
        target: &ast::Expr<'a>,
        source: &ast::Expr<'a>,
        out: &mut Vec<Statement>,
    ) -> Option<()> {
        let (place, value) = (self.place(target), self.value(source));
        let (mut whole, part) = place?;
        let width = self.width_of(&whole);
        self.observe(target.span, || Some(Observation::Width(part.as_ref().map_or(width, |part| part.width))));
        if let Target::Local(local) = whole {
            let bits = match &part {
                Some(Part { low, width }) => low.as_constant().map(|low| width.mask() << low),
                None => Some(width.mask()),
            };
            let Some(bits) = bits else {
                return self
                    .read_variable(local, target.span)
                    .and_then(|_| self.splice(whole, part?, value?, source.span, out));
            };
            self.unassigned.entry(local).and_modify(|left| *left &= !bits);
            self.unassigned.retain(|_, left| *left != 0);
        }
        let Some(part) = part else {
            let value = self.fit(value?, width, source.span)?;
            self.store(whole, value, out);
            return Some(());
        };
        if let Target::State(_, Some(index)) = &mut whole {
            *index = self.hold("index", index.take(), out);
        }
        self.splice(whole, part, value?, source.span, out)
    }

    /// Assigns a part of a target.
    fn splice(
        &mut self,
        whole: Target,
        Part { low, width }: Part,
        value: Value,
        span: Span,
        out: &mut Vec<Statement>,
    ) -> Option<()> {
        let value = self.fit(value, width, span)?;
        let low = if low.as_constant().is_some() { low } else { self.hold("position", low, out) };
        // The old bits are read last, in case computing the new ones assigns them.
        let is_state = !matches!(whole, Target::Local(_));
        let assigns = is_state || Node::Expr(&value).any(&mut |node| node.assigned().is_some());
        let value = if assigns { self.hold("part", value, out) } else { value };
        let old = match &whole {
            Target::Local(local) => Expr::local(self.width_of(&whole), *local),
            Target::State(state, index) => self.read_state(*state, index.clone()),
            Target::Pc => Expr::effect(self.functions.xlen, Effect::Pc, Vec::new()),
        };
        let all = old.width;
        let hole = Expr::constant(width, width.mask()).placed(low.clone(), all).unary(Unary::Not);
        self.store(whole, old.binary(Binary::And, hole).binary(Binary::Or, value.placed(low, all)), out);
        Some(())
    }

    fn store(&self, target: Target, value: Expr, out: &mut Vec<Statement>) {
        let perform = |effect, operands| Statement::Discard(Expr::effect(Width::BIT, effect, operands));
        match target {
            Target::Local(local) => out.push(Statement::Assign(local, value)),
            Target::Pc => out.push(perform(Effect::Jump, vec![value])),
            Target::State(state, index) => {
                out.push(perform(Effect::Write(state), index.into_iter().chain([value]).collect()));
                if self.functions.world.interrupts.iter().any(|interrupt| interrupt.line == state) {
                    let raise = vec![perform(Effect::Yield, Vec::new())];
                    out.push(Statement::If(self.read_state(state, None), raise, Vec::new()));
                }
            }
        }
    }

    /// Evaluates `value` now, into a new local.
    fn hold(&mut self, name: &str, value: Expr, out: &mut Vec<Statement>) -> Expr {
        let (width, local) = (value.width, self.local(name, value.width));
        out.push(Statement::Let(local, Some(value)));
        Expr::local(width, local)
    }

    fn width_of(&self, target: &Target) -> Width {
        match target {
            Target::Local(local) => self.locals[local.0].width,
            Target::State(state, _) => self.functions.world.states[state.0].width,
            Target::Pc => self.functions.xlen,
        }
    }

    fn place(&mut self, target: &ast::Expr<'a>) -> Option<(Target, Option<Part>)> {
        match &target.kind {
            ExprKind::Slice(parts) => {
                let whole = self.target(&parts[0])?;
                let (low, width) = self.bounds(&parts[1], &parts[2], Some(self.width_of(&whole)))?;
                Some((whole, Some(Part { low: Expr::constant(Width::BYTE, low.into()), width })))
            }
            ExprKind::Index(parts) if self.array(&parts[0]).is_none() => {
                let (whole, position) = (self.target(&parts[0])?, self.value(&parts[1])?);
                let low = self.index(position, self.width_of(&whole), parts[1].span)?;
                Some((whole, Some(Part { low, width: Width::BIT })))
            }
            _ => Some((self.target(target)?, None)),
        }
    }

    fn target(&mut self, target: &ast::Expr<'a>) -> Option<Target> {
        if let ExprKind::Index(parts) = &target.kind
            && let Some(array) = self.array(&parts[0])
        {
            return Some(Target::State(array, Some(self.element(array, &parts[1])?)));
        }
        let ExprKind::Name(name @ ast::Name { text, span }) = target.kind else {
            return self
                .fail(Diagnostic::error(target.span, "only a `var`, or a slice or bit of one, can be assigned"));
        };
        let error = || Diagnostic::error(span, format!("`{text}` cannot be assigned, since it is not a `var`"));
        match (self.look_up(name)?, self.names.get(text).and_then(|(_, declared)| *declared)) {
            (Binding::Variable(local), _) => {
                self.observe(span, || Some(Observation::Width(self.locals[local.0].width)));
                Some(Target::Local(local))
            }
            (Binding::State(state), _) => Some(Target::State(state, None)),
            (Binding::Pc, _) => Some(Target::Pc),
            (Binding::Broken, _) => None,
            (_, Some(declared)) => self.fail(error().label(declared, "declared here")),
            (Binding::Fixed(_), None) if self.names.contains_key(whole_of(text).as_str()) => self.fail(
                Diagnostic::error(span, format!("`{text}` is an input, and cannot be assigned"))
                    .help("assign the output that is tied to it, or list the register in `Defs`"),
            ),
            (Binding::Fixed(_), None) => self.fail(error().help(format!("make a copy with `var {text} = {text};`"))),
            (Binding::Exact(_), None) => self.fail(error()),
        }
    }
}

/// Declares an output where it first appears: with its value, if that is where it gets one.
fn declare_late(local: LocalId, width: Width, statements: &mut Vec<Statement>) {
    let mentions = |node: Node| node.any(&mut |node| node.read() == Some(local) || node.assigned() == Some(local));
    let is_declaration = |statement: &Statement| matches!(statement, Statement::Let(declared, _) if *declared == local);
    let first = statements
        .iter()
        .position(|statement| is_declaration(statement) || mentions(Node::Statement(statement)))
        .unwrap_or(0);
    match &mut statements[first] {
        declaration if is_declaration(declaration) => {}
        Statement::Assign(assigned, value) if *assigned == local && !mentions(Node::Expr(value)) => {
            statements[first] = Statement::Let(local, Some(value.take()));
        }
        // Its bits are all assigned before it is read as a whole, but assigning some reads the others.
        _ => statements.insert(first, Statement::Let(local, Some(Expr::constant(width, 0)))),
    }
}
