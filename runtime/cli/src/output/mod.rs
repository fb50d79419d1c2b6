//! Puts a generated crate into the user's folder: all of it or none, and never at the cost of a file of theirs.

mod apply;
mod plan;
mod workspace;

pub use plan::{Action, Plan};
pub use workspace::needs_own_workspace;
