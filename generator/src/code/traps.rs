//! Gathers the blocks of `TrapEntry` and `TrapReturn` records into two helpers, which run them in order.

use isakit_dsl::Report;
use isakit_ir::{Body, Expr, FunctionId, Kind, Local, LocalId, Statement, Width};

use super::check::Checker;
use super::functions::Signature;
use super::{Functions, Parameter, Source};

impl Functions {
    /// A board calls `isakit_enter_trap(Cause, Value)`, and `mret` calls `isakit_leave_trap()`.
    pub fn add_traps(&mut self, entries: &[Source], returns: &[Source], report: &mut Report) {
        let parameters = ["Cause", "Value"].map(|name| Parameter { name: name.to_owned(), width: self.xlen });
        let entry = self.add_sequence("isakit_enter_trap", entries, &parameters, report);
        self.add_sequence("isakit_leave_trap", returns, &[], report);
        let lines = self.world.interrupts.iter().map(|interrupt| interrupt.line);
        let assigned = entry.into_iter().flat_map(|entry| self[entry].effects.assigns.iter().copied());
        self.assigned_by_traps = assigned.chain(lines).collect();
    }

    fn add_sequence(
        &mut self,
        name: &str,
        sources: &[Source],
        parameters: &[Parameter],
        report: &mut Report,
    ) -> Option<FunctionId> {
        let mut calls = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            let Some(block) = report.ok(source.body()) else { continue };
            let body = Checker::new(self, &|_| None, report).with_effects().action_body(&block, parameters, &[]);
            let arguments = (0..parameters.len()).map(|index| Expr::local(self.xlen, LocalId(index))).collect();
            let helper = self.add(format!("{name} {index}"), Some(source.span), body, None);
            calls.extend(
                helper.map(|it| Statement::Discard(Expr { width: Width::BIT, kind: Kind::Call(it, arguments) })),
            );
        }
        let locals = parameters.iter().map(|Parameter { name, width }| Local { name: name.clone(), width: *width });
        let body =
            Body { parameters: parameters.len(), locals: locals.collect(), value: Expr::truth(false).after(calls) };
        let signature = Signature { parameters: parameters.to_vec(), result: Width::BIT };
        self.add(name.to_owned(), None, Some(body), Some(signature))
    }
}
