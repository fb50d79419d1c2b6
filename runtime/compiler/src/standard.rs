//! Finds the library's instructions in a backend, where the user's may have taken their names.

use isakit_runtime::{Backend, Instruction};

/// What the generator puts before the name of a library instruction that the user's files hide.
const LIBRARY_PREFIX: &str = "isakit::";

/// The name that the library has for each opcode. An instruction that hides one of the library's has none.
pub(crate) fn names(backend: Backend) -> Vec<Option<&'static str>> {
    let hidden: Vec<_> = backend.instructions().filter_map(|it| it.name().strip_prefix(LIBRARY_PREFIX)).collect();
    let name = |own: &'static str| own.strip_prefix(LIBRARY_PREFIX).or((!hidden.contains(&own)).then_some(own));
    backend.instructions().map(|instruction| name(instruction.name())).collect()
}

/// The instruction that the library calls `name`.
pub(crate) fn instruction(backend: Backend, name: &str) -> Option<Instruction> {
    backend.instructions().zip(names(backend)).find_map(|(it, own)| (own == Some(name)).then_some(it))
}
