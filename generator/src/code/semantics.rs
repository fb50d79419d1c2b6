//! Checks an instruction's `Semantics`.

use isakit_dsl::Report;
use isakit_ir::{Body, Effect, Effects, Expr, Kind, Statement};

use super::check::Checker;
use super::{Functions, Parameter, Scope, Source};

/// A checked block that takes an instruction's inputs as its parameters, and ends by writing its outputs.
#[derive(Debug)]
pub(crate) struct Semantics {
    pub body: Body,
    pub effects: Effects,
}

impl Semantics {
    /// Whether it certainly jumps or traps.
    pub fn always_leaves(&self) -> bool {
        let leaves = |statement: &Statement| {
            matches!(statement, Statement::Discard(Expr { kind: Kind::Effect(Effect::Jump | Effect::Trap(_), _), .. }))
        };
        matches!(&self.body.value.kind, Kind::Block(statements, _) if statements.iter().any(leaves))
    }
}

/// The name of the parameter that `number(operand)` reads.
pub(crate) fn number_of(operand: &str) -> String {
    format!("{operand} number")
}

/// The name of the parameter that `whole(operand)` reads.
pub(crate) fn whole_of(operand: &str) -> String {
    format!("{operand} whole")
}

impl Functions {
    /// An output that has a parameter's name starts with that parameter's value.
    pub fn semantics(
        &self,
        source: Source,
        scope: &Scope,
        outputs: &[Parameter],
        report: &mut Report,
    ) -> Option<Semantics> {
        self.observer.block(source, outputs.iter().chain(scope.parameters), true);
        let block = report.ok(source.body())?;
        let body = Checker::new(self, scope.constants, report).with_effects().action_body(
            &block,
            scope.parameters,
            outputs,
        )?;
        let body = self.finished(body)?;
        Some(Semantics { effects: self.effects(&body.value), body })
    }
}
