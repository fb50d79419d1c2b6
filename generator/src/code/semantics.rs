//! Checks an instruction's `Semantics`, and gathers the blocks of CSRs into two helpers.

use isakit_dsl::Report;
use isakit_ir::{
    Body, Cause, Comparison, Effect, Effects, Expr, FunctionId, Kind, Local, LocalId, Sign, Statement, Width,
};

use super::check::Checker;
use super::functions::Signature;
use super::{Expect, Functions, Parameter, Scope, Source};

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

/// A register that is reached by its number.
pub(crate) struct Csr<'a> {
    pub name: &'a str,
    pub number: u128,
    pub read: Option<Source<'a>>,
    pub write: Option<Source<'a>>,
}

struct Entry {
    number: u128,
    helper: FunctionId,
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
        let block = report.ok(source.body())?;
        let body = Checker::new(self, scope.constants, report).with_effects().action_body(
            &block,
            scope.parameters,
            outputs,
        )?;
        let body = self.finished(body)?;
        Some(Semantics { effects: self.effects(&body.value), body })
    }

    /// Adds the helpers `read_csr(number)` and `write_csr(number, Value)`. Of two blocks for one number, the later holds.
    pub fn add_csrs(&mut self, csrs: &[Csr], report: &mut Report) {
        let word = self.xlen;
        let parameter = |name: &str| Parameter { name: name.to_owned(), width: word };
        let value = [parameter("Value")];
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for csr in csrs {
            let Csr { name, number, .. } = *csr;
            if let Some(block) = csr.read.and_then(|source| report.ok(source.body())) {
                let body =
                    Checker::new(self, &|_| None, report).with_effects().body(&block, &[], Expect::Exactly(word));
                reads.extend(
                    self.add(format!("read {name}"), csr.read.map(|it| it.span), body, None)
                        .map(|helper| Entry { number, helper }),
                );
            }
            if let Some(block) = csr.write.and_then(|source| report.ok(source.body())) {
                let body = Checker::new(self, &|_| None, report).with_effects().action_body(&block, &value, &[]);
                writes.extend(
                    self.add(format!("write {name}"), csr.write.map(|it| it.span), body, None)
                        .map(|helper| Entry { number, helper }),
                );
            }
        }
        let read = Signature { parameters: vec![parameter("number")], result: word };
        let write = Signature { parameters: vec![parameter("number"), parameter("value")], result: Width::BIT };
        for (name, signature, mut entries) in [("read_csr", read, reads), ("write_csr", write, writes)] {
            entries.reverse();
            entries.sort_by_key(|entry| entry.number);
            entries.dedup_by_key(|entry| entry.number);
            let locals =
                signature.parameters.iter().map(|parameter| Local { name: parameter.name.clone(), width: word });
            let body = Body {
                parameters: signature.parameters.len(),
                locals: locals.collect(),
                value: self.dispatch(&entries, &signature),
            };
            self.add(name.to_owned(), None, Some(body), Some(signature));
        }
    }

    /// A binary search for the first parameter, which calls what it finds with the others.
    fn dispatch(&self, entries: &[Entry], signature: &Signature) -> Expr {
        let parameter = |index| Expr::local(self.xlen, LocalId(index));
        let against =
            |op, entry: &Entry| parameter(0).compare(op, Expr::constant(self.xlen, entry.number & self.xlen.mask()));
        match entries {
            [] => {
                let trap = Expr::effect(Width::BIT, Effect::Trap(Cause::Illegal), Vec::new());
                Expr::constant(signature.result, 0).after(vec![Statement::Discard(trap)])
            }
            [entry] => {
                let arguments = (1..signature.parameters.len()).map(parameter).collect();
                let call = Expr { width: signature.result, kind: Kind::Call(entry.helper, arguments) };
                against(Comparison::Eq, entry).choose(call, self.dispatch(&[], signature))
            }
            _ => {
                let (low, high) = entries.split_at(entries.len() / 2);
                against(Comparison::Lt(Sign::Unsigned), &high[0])
                    .choose(self.dispatch(low, signature), self.dispatch(high, signature))
            }
        }
    }
}
