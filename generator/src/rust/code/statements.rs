//! Statements, blocks and `if`s as Rust.

use isakit_ir::{Expr, Kind, MOST_ROUNDS, Statement, Width};

use super::text::Text;
use super::{Emitter, held};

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
        Text::loose(chain(&arms, Some(&rest)))
    }

    /// The condition of an `if` or a `while`.
    fn head(&mut self, condition: &Expr) -> String {
        self.condition(condition, true).code
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) -> String {
        statements.iter().map(|statement| self.statement(statement) + "\n").collect()
    }

    fn statement(&mut self, statement: &Statement) -> String {
        match statement {
            Statement::Let(local, value) => {
                let width = self.body.locals[local.0].width;
                let value = self.bare(value.as_ref().unwrap_or(&Expr::constant(width, 0))).code;
                let mutable = if self.assigned.contains(local) { "mut " } else { "" };
                format!("let {mutable}{}: {} = {value};", self.declare(*local), held(width))
            }
            Statement::Assign(local, value) => {
                let value = self.bare(value).code;
                format!("{} = {value};", self.locals[local.0])
            }
            Statement::Discard(value) => match &value.kind {
                Kind::Call(callee, arguments) => self.call(*callee, arguments).code + ";",
                Kind::Below(fails, 1) if fails.width == Width::BIT => {
                    format!("if {} {{ return {}; }}", self.head(fails), self.refusal())
                }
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
                chain(&arms, rest.as_ref())
            }
            Statement::While(condition, body) => {
                let (rounds, most) = (self.names.value("rounds_left"), Text::literal(MOST_ROUNDS.into()).code);
                let (condition, body, check) = (self.head(condition), self.statements(body), self.check("Endless"));
                format!(
                    "let mut {rounds}: u32 = {most};\nwhile {condition} {{\n{rounds} = {rounds}.checked_sub(1){check};\n{body}}}"
                )
            }
        }
    }
}

/// `if`s, each with its condition and its body, joined by `else`.
fn chain(arms: &[(String, String)], otherwise: Option<&String>) -> String {
    let arms = arms.iter().map(|(condition, body)| format!("if {condition} {{\n{body}\n}}"));
    arms.chain(otherwise.map(|body| format!("{{\n{body}\n}}"))).collect::<Vec<_>>().join(" else ")
}
