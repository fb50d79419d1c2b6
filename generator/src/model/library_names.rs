//! Finds the library's records in the model, where the user's may have taken their names.

use isakit_dsl::LIBRARY_PREFIX;

/// The one of `all` that the library calls `wanted`.
pub(crate) fn find<'a, T>(all: &'a [T], name: impl Fn(&T) -> &str, wanted: &str) -> Option<&'a T> {
    let hidden = all.iter().find(|it| name(it).strip_prefix(LIBRARY_PREFIX) == Some(wanted));
    hidden.or_else(|| all.iter().find(|it| name(it) == wanted))
}

/// The name that a record of the library was declared with, by which code blocks and LLVM know it.
pub(crate) fn declared(name: &str) -> &str {
    name.strip_prefix(LIBRARY_PREFIX).unwrap_or(name)
}
