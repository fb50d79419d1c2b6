//! Code that has effects as Rust functions: an instruction's semantics, and the helpers that they call.

use isakit_ir::{Body, Effects, Kind, LocalId, Node};
use isakit_runtime::ByteOrder;
use rustc_hash::FxHashSet;

use super::{Emitter, Helpers, Home, finish, held, native};
use crate::code::semantics::Semantics;
use crate::rust::namespace::{NEVER, Namespace};

/// How the generated crate spells what effects reach.
pub(crate) struct Machine<'a> {
    pub order: ByteOrder,
    /// The same as a path.
    pub byte_order: String,
    /// Some parcels can start no instruction.
    pub checks_jumps: bool,
    /// The field of each `State`.
    pub states: &'a [String],
    /// The statement that writes a value to the output at a position.
    pub output: &'a dyn Fn(usize, &str) -> String,
}

impl Machine<'_> {
    pub(super) fn endian(&self) -> &'static str {
        if self.order == ByteOrder::Little { "le" } else { "be" }
    }
}

/// `taken` are the names of the function's other arguments.
pub(super) fn emitter<'a>(
    body: &'a Body,
    helpers: &'a Helpers<'a>,
    home: Home,
    machine: &'a Machine<'a>,
    taken: &[String],
) -> Emitter<'a> {
    let names = Namespace::without(&[NEVER, "state machine", &taken.join(" ")]);
    Emitter { machine: Some(machine), names, ..Emitter::new(body, helpers, home) }
}

/// Gives `function` the body of an instruction's semantics. `taken` are its arguments' names, and `input` gives each
/// parameter's value.
///
/// ```text
/// let rs1_value = state.gpr(rs1 as usize);
/// let rd_value: u32 = rs1_value.wrapping_add(1);
/// state.set_gpr(rd as usize, rd_value);
/// Ok(())
/// ```
pub(crate) fn semantics_function(
    function: codegen::Function,
    semantics: &Semantics,
    helpers: &Helpers<'_>,
    machine: &Machine<'_>,
    taken: &[String],
    input: &dyn Fn(usize) -> String,
) -> codegen::Function {
    let body = &semantics.body;
    let mut emitter = emitter(body, helpers, Home::Elsewhere, machine, taken);
    let read: FxHashSet<_> = Node::Expr(&body.value).gather(Node::read);
    let mut code = String::new();
    for id in (0..body.parameters).map(LocalId).filter(|id| read.contains(id)) {
        code += &format!("let {}: {} = {};\n", emitter.declare(id), native(body.locals[id.0].width), input(id.0));
    }
    if let Kind::Block(statements, _) = &body.value.kind {
        code += &emitter.statements(statements);
    }
    finish(function, code + "Ok(())")
}

impl Emitter<'_> {
    pub(super) fn procedure(mut self, name: &str, effects: &Effects) -> codegen::Function {
        let (mut function, body) = (codegen::Function::new(name), self.body);
        function.vis("pub").attr("inline").ret(format!("Result<{}, Trap>", held(body.value.width)));
        if effects.uses_state {
            function.arg("state", "&mut State");
        }
        if effects.uses_machine {
            function.arg("machine", "&mut impl Machine");
        }
        let read: FxHashSet<_> = Node::Expr(&body.value).gather(Node::read);
        for id in (0..body.parameters).map(LocalId) {
            let unused = if read.contains(&id) { "" } else { "_" };
            function.arg(format!("{unused}{}", self.declare(id)), native(body.locals[id.0].width));
        }
        let code = self.succeeding("Ok", &body.value);
        finish(function, code)
    }
}
