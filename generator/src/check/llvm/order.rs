//! Refuses the lines of LLVM's files that LLVM may give to another instruction than isakit does.

use isakit_dsl::Report;

use crate::check::context::Context;
use crate::check::fields::Fields;
use crate::check::instructions::Instructions;
use crate::model::{Operands, Rivals};

pub(in crate::check) fn check<'a>(
    cx: &Context<'a>,
    operands: &Operands,
    instructions: &Instructions<'a>,
    report: &mut Report,
) {
    if cx.llvm.is_none() {
        return;
    }
    for Rivals { first, second, is_agreed } in Rivals::all(operands, &instructions.all) {
        let [first, second] = [first, second].map(|id| instructions.records[id]);
        if !is_agreed && cx.is_llvms(second) && !second.flag("ParsedInOrder") {
            let (one, other) = (first.name(), second.name());
            let message =
                format!("a line can be both `{one}` and `{other}`, and LLVM chooses by the names of their classes");
            let help =
                format!("if `{one}` gets such a line, write `def : Amend<{other}> {{ let ParsedInOrder = true; }}`");
            report.push(cx.places.error(second, message).label(cx.places.span(first), "the other is here").help(help));
        }
    }
    for alias in cx.kept("MnemonicAlias").filter(|&alias| cx.is_llvms(alias)) {
        let from = alias.text("FromMnemonic");
        if let Some(hidden) = instructions.all.iter().find(|it| it.syntax.mnemonic.eq_ignore_ascii_case(from)) {
            let message =
                format!("in LLVM this alias takes every line of `{}`, which has the same mnemonic", hidden.name);
            report.push(cx.places.error(alias, message).label(hidden.place.span, "it is declared here"));
        }
    }
}
