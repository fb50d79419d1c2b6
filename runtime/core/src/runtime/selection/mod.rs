//! What a compiler uses: the checks on builtins, the DAG, and the rules that match it.

#[doc(hidden)]
pub mod dag;
#[doc(hidden)]
pub mod rule;
pub mod sema;
