//! What a simulator needs of a hardware loop.

use codegen::Scope;

use super::code::{Machine, native};
use super::layer::Part;
use super::{Emitter, commas};

impl Emitter<'_> {
    /// Gives the items for the `impl Semantics`, which has none unless there is a loop.
    ///
    /// ```text
    /// impl State { pub fn loop_back(&mut self, next: u64) -> u64 { ... } }
    /// ```
    pub(super) fn hardware_loop(&self, scope: &mut Scope, machine: &Machine<'_>) -> String {
        let Some(own) = self.isa.hardware_loop.as_ref().filter(|_| self.layer.part != Part::Base) else {
            return String::new();
        };
        let (own, word) = (&own.checked, native(self.isa.target.word));
        scope.push_fn(self.helpers.procedure("loop_back", &own.loop_back, machine));
        let method =
            scope.new_impl("State").new_fn("loop_back").vis("pub").arg_mut_self().arg("next", "u64").ret("u64");
        method.doc(
            "Call it when an instruction has finished with no jump, with the address after that instruction. It counts \
             a trip of any hardware loop that ends there, and gives the address of the next instruction.",
        );
        method.line(match word {
            "u64" => "loop_back(self, next).unwrap_or(next)".to_owned(),
            _ => format!("loop_back(self, next as {word}).map_or(next, u64::from)"),
        });
        let field = &self.names.states[own.end.0];
        let is_array = self.isa.functions.world.states[own.end.0].length.is_some();
        let widen = if word == "u64" { "" } else { ".into()" };
        let end =
            |level| if is_array { format!("self.{field}[{level}]{widen}") } else { format!("self.{field}{widen}") };
        let movers = self.isa.instructions.iter_enumerated().filter(|(_, instruction)| {
            instruction.behaviour.as_ref().is_some_and(|it| it.semantics.effects.assigns.contains(&own.end))
        });
        format!(
            "const LOOP_SETUPS: &'static [usize] = &[{}]; \
             fn loop_ends(&self) -> impl IntoIterator<Item = u64> {{ [{}] }} \
             fn after_loops(&mut self, next: u64) -> u64 {{ self.loop_back(next) }}",
            commas(movers.map(|(id, _)| id.index())),
            commas((0..own.levels).map(end)),
        )
    }
}
