//! The typed form of code blocks as plain Rust on native integers. The result needs only `core`, and cannot panic.
//!
//! A value lies in the smallest unsigned type that holds it, with zeros above. A one-bit local or result is a `bool`.

mod arithmetic;
mod conditions;
mod effects;
mod helpers;
mod numbers;
mod procedures;
mod statements;
#[cfg(test)]
mod tests;
mod text;

use isakit_ir::{Body, Expr, FunctionId, Kind, LocalId, Node, Width};
use rustc_hash::FxHashSet;

use super::namespace::{NEVER, Namespace};
use crate::code::{Functions, Pure};
pub(crate) use helpers::Helpers;
pub(crate) use procedures::{Machine, semantics_function};
use text::Text;

/// The smallest unsigned type that holds the width.
pub(crate) fn native(width: Width) -> &'static str {
    match native_bits(width) {
        8 => "u8",
        16 => "u16",
        32 => "u32",
        64 => "u64",
        _ => "u128",
    }
}

fn native_bits(width: Width) -> u32 {
    width.bits().next_power_of_two().max(u8::BITS)
}

/// The type of a local or a result.
fn held(width: Width) -> &'static str {
    if width == Width::BIT { "bool" } else { native(width) }
}

/// Whether the function for `code` returns an `Option`.
pub(crate) fn can_trap(code: &Pure, functions: &Functions) -> bool {
    functions.traps(&code.body().value)
}

/// A private function of the parameters that `code` reads, each masked in its [`native`] type.
///
/// ```text
/// fn name(pos: u8, len: u8) -> bool { pos.wrapping_add(len) <= 32 }
/// ```
pub(crate) fn pure_function(name: &str, code: &Pure, helpers: &Helpers<'_>) -> codegen::Function {
    Emitter::new(code.body(), helpers, Home::Elsewhere).function(name)
}

/// The module that a function is written for.
#[derive(Clone, Copy, PartialEq)]
enum Home {
    Helpers,
    Procedures,
    Elsewhere,
}

struct Emitter<'a> {
    body: &'a Body,
    functions: &'a Functions,
    helpers: &'a Helpers<'a>,
    home: Home,
    names: Namespace,
    /// The name of each local that has been declared.
    locals: Vec<String>,
    assigned: FxHashSet<LocalId>,
    /// Given for code that has effects, whose traps are errors that say why.
    machine: Option<&'a Machine<'a>>,
}

impl<'a> Emitter<'a> {
    fn new(body: &'a Body, helpers: &'a Helpers<'a>, home: Home) -> Self {
        let (locals, assigned) =
            (vec![String::new(); body.locals.len()], Node::Expr(&body.value).gather(Node::assigned));
        Self {
            body,
            functions: helpers.functions,
            helpers,
            home,
            names: Namespace::without(&[NEVER]),
            locals,
            assigned,
            machine: None,
        }
    }

    fn function(mut self, name: &str) -> codegen::Function {
        let (mut function, value) = (codegen::Function::new(name), &self.body.value);
        let read: FxHashSet<_> = Node::Expr(value).gather(Node::read);
        let passed: Vec<_> = (0..self.body.parameters)
            .map(LocalId)
            .filter(|id| self.home == Home::Helpers || read.contains(id))
            .collect();
        for id in passed {
            let unused = if read.contains(&id) { "" } else { "_" };
            function.arg(format!("{unused}{}", self.declare(id)), native(self.body.locals[id.0].width));
        }
        let code = if self.functions.traps(value) {
            function.ret(format!("Option<{}>", held(value.width)));
            self.succeeding("Some", value)
        } else {
            function.ret(held(value.width));
            self.inside(value, |this, last| this.bare(last).code)
        };
        finish(function, code)
    }

    /// The body of a function that may trap, whose `value` goes in `variant`.
    fn succeeding(&mut self, variant: &str, value: &Expr) -> String {
        self.inside(value, |this, last| {
            let last = this.bare(last);
            // A call that is the whole result passes its own trap on.
            match last.code.strip_suffix('?') {
                Some(call) if last.is_atom() => call.into(),
                _ => format!("{variant}({})", last.code),
            }
        })
    }

    /// What passes on the `None` of an `Option`, which stands for this trap.
    fn check(&self, trap: &str) -> String {
        if self.machine.is_some() { format!(".ok_or(Trap::{trap})?") } else { "?".to_owned() }
    }

    /// What is returned for an index that is out of range.
    fn refusal(&self) -> &'static str {
        if self.machine.is_some() { "Err(Trap::Index)" } else { "None" }
    }

    fn declare(&mut self, local: LocalId) -> String {
        self.locals[local.0] = self.names.value(&self.body.locals[local.0].name);
        self.locals[local.0].clone()
    }

    fn is_bool(&self, local: LocalId) -> bool {
        local.0 >= self.body.parameters && self.body.locals[local.0].width == Width::BIT
    }

    /// `expr` in the type that [`held`] names, for a place that already says which.
    fn bare(&mut self, expr: &Expr) -> Text {
        if expr.width == Width::BIT { self.condition(expr, true) } else { self.operand(expr) }
    }

    /// What stands between the braces of a block for `expr`, whose final value `last` writes.
    fn inside(&mut self, expr: &Expr, last: impl FnOnce(&mut Self, &Expr) -> String) -> String {
        let statements =
            if let Kind::Block(statements, _) = &expr.kind { self.statements(statements) } else { String::new() };
        statements + &last(self, tail(expr))
    }

    fn call(&mut self, callee: FunctionId, arguments: &[Expr]) -> Text {
        let name = self.helpers.call(callee);
        if self.functions[callee].effects.is_impure {
            let module = if self.home == Home::Procedures { "self" } else { "procedures" };
            let effects = &self.functions[callee].effects;
            let context = [effects.uses_state.then_some("state"), effects.uses_machine.then_some("machine")];
            return self.staged(arguments, |_, texts| {
                let arguments: Vec<_> =
                    context.into_iter().flatten().chain(texts.iter().map(|text| text.code.as_str())).collect();
                format!("{module}::{name}({})?", arguments.join(", "))
            });
        }
        let arguments: Vec<_> = arguments.iter().map(|argument| self.operand(argument).code).collect();
        let module = if self.home == Home::Helpers { "self" } else { "functions" };
        let check = if self.functions[callee].effects.traps { self.check("Helper") } else { String::new() };
        Text::atom(format!("{module}::{name}({}){check}", arguments.join(", ")))
    }
}

/// The code mirrors what its author wrote, whose style is no matter for Rust's lints.
fn finish(mut function: codegen::Function, code: String) -> codegen::Function {
    function.attr("allow(clippy::all, unused, while_true)").line(code);
    function
}

/// The final value of a block, or else the expression itself.
fn tail(expr: &Expr) -> &Expr {
    if let Kind::Block(_, value) = &expr.kind { value } else { expr }
}
