//! Statements, blocks and `if`s as Rust.

use isakit_ir::{Expr, Kind, LocalId, MOST_ROUNDS, Node, Statement, Width};
use rustc_hash::FxHashSet;

use super::text::{Shape, Text};
use super::{Emitter, held, lints};

/// Writes the final value of a block or of an arm.
type Last<'a, 'b> = &'b dyn Fn(&mut Emitter<'a>, &Expr) -> Text;

impl<'a> Emitter<'a> {
    pub(super) fn block(&mut self, expr: &Expr, last: Last<'a, '_>) -> Text {
        Text::loose(format!("{{\n{}\n}}", self.inside(expr, |this, value| last(this, value).code)))
    }

    /// An `if` that gives a value.
    pub(super) fn choice(&mut self, [condition, then, otherwise]: &[Expr; 3], last: Last<'a, '_>) -> Text {
        let arm = |this: &mut Self, arm| this.inside(arm, |this, value| last(this, value).code);
        let mut arms = vec![(self.head(condition), arm(self, then))];
        let mut rest = otherwise;
        // An `if` with a constant one-bit arm is written with `&&` or `||`, and ends the chain.
        while let Kind::If(parts) = &rest.kind
            && (rest.width != Width::BIT || parts[1..].iter().all(|arm| arm.as_constant().is_none()))
        {
            arms.push((self.head(&parts[0]), arm(self, &parts[1])));
            rest = &parts[2];
        }
        let rest = arm(self, rest);
        Text::loose(self.chain(&arms, Some(&rest)))
    }

    /// The condition of an `if` or a `while`.
    fn head(&mut self, condition: &Expr) -> String {
        let code = self.condition(condition, true).code;
        self.allow_if(code.starts_with('{'), lints::BLOCK_CONDITION);
        // rustc knows which sides of `&&` and `||` have run in each arm, and so may find more values unread.
        self.allow_if(Node::Expr(condition).any(&mut |node| node.assigned().is_some()), lints::UNREAD_VALUE);
        code
    }

    fn chain(&mut self, arms: &[(String, String)], otherwise: Option<&String>) -> String {
        let bodies: Vec<_> = arms.iter().map(|(_, body)| body).chain(otherwise).collect();
        let is_bool = |body: &&String| {
            matches!(lints::words(body).take(3).collect::<Vec<_>>()[..], ["true" | "false"] | [_, "true" | "false"])
        };
        for pair in bodies.windows(2) {
            self.allow_if(lints::alike(pair[0], pair[1]), lints::EQUAL_ARMS);
            self.allow_if(pair.iter().all(is_bool), lints::BOOL_ARMS);
        }
        for (at, (condition, body)) in arms.iter().enumerate() {
            self.allow_if(lints::saturates(condition, body), lints::CLAMP);
            self.allow_if(
                arms[..at].iter().any(|(earlier, _)| lints::alike(earlier, condition)),
                lints::EQUAL_CONDITIONS,
            );
        }
        let arms = arms.iter().map(|(condition, body)| format!("if {condition} {{\n{body}\n}}"));
        arms.chain(otherwise.map(|body| format!("{{\n{body}\n}}"))).collect::<Vec<_>>().join(" else ")
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) -> String {
        let lines: Vec<_> = statements.iter().map(|statement| self.statement(statement) + "\n").collect();
        for pair in lines.windows(2) {
            // Every way to swap has a step that sets, from one name, what the step before it read.
            let (first, second): (Vec<_>, Vec<_>) =
                (lints::words(&pair[0]).collect(), lints::words(&pair[1]).collect());
            self.allow_if(
                matches!((&first[..], &second[..]), ([_, read] | ["let", .., read], [set, _]) if read == set),
                lints::SWAP,
            );
        }
        lines.concat()
    }

    fn statement(&mut self, statement: &Statement) -> String {
        match statement {
            Statement::Let(local, value) => {
                let width = self.body.locals[local.0].width;
                self.allow_if(value.is_none(), lints::UNREAD_VALUE);
                let value = self.bare(value.as_ref().unwrap_or(&Expr::constant(width, 0))).code;
                let mutable = if self.assigned.contains(local) { "mut " } else { "" };
                format!("let {mutable}{}: {} = {value};", self.declare(*local), held(width))
            }
            Statement::Assign(local, value) => self.assign(*local, value),
            Statement::Discard(value) => match &value.kind {
                Kind::Call(callee, arguments) => self.call(*callee, arguments).code + ";",
                Kind::Effect(effect, operands) => self.effect_statement(*effect, operands, value.width),
                _ => format!("let _ = {};", self.number(value).code),
            },
            Statement::If(condition, then, otherwise) => {
                let mut arms = vec![(self.head(condition), self.statements(then))];
                let mut rest = otherwise;
                while let [Statement::If(condition, then, otherwise)] = rest.as_slice() {
                    arms.push((self.head(condition), self.statements(then)));
                    rest = otherwise;
                }
                let rest = (!rest.is_empty()).then(|| self.statements(rest));
                self.chain(&arms, rest.as_ref())
            }
            Statement::While(condition, body) => {
                let changed: FxHashSet<_> =
                    body.iter().flat_map(|step| Node::Statement(step).gather::<_, Vec<_>>(Node::assigned)).collect();
                let varies =
                    Node::Expr(condition).any(&mut |node| node.read().is_some_and(|local| changed.contains(&local)));
                self.allow_if(!varies, lints::STEADY_CONDITION);
                let (rounds, most) = (self.names.value("rounds_left"), Text::literal(MOST_ROUNDS.into()).code);
                let (condition, body, check) = (self.head(condition), self.statements(body), self.check("Endless"));
                format!(
                    "let mut {rounds}: u32 = {most};\nwhile {condition} {{\n{rounds} = {rounds}.checked_sub(1){check};\n{body}}}"
                )
            }
        }
    }

    fn assign(&mut self, local: LocalId, value: &Expr) -> String {
        let (value, name) = (self.bare(value), self.locals[local.0].clone());
        self.allow_if(value.code == name, lints::SELF_ASSIGNMENT);
        if let Shape::Infix(operator @ ("&" | "|" | "^" | "<<" | ">>"), [left, right]) = &value.shape {
            let commutes = operator.len() == 1;
            let other = if *left == name { Some(right) } else { (commutes && *right == name).then_some(left) };
            if let Some(other) = other.filter(|other| lints::words(other).all(|word| word != name)) {
                return format!("{name} {operator}= {other};");
            }
        }
        format!("{name} = {};", value.code)
    }
}
