//! Answers questions about the IR for all inputs.
//!
//! A [`Query`] asks for inputs on which some terms hold. It is turned into a circuit (`blast/`), and that into clauses
//! for a SAT solver. `rewrite` asks whether the two sides of a Pat can differ, and tests what stays open.
//!
//! This crate serves isakit's other crates. It is no part of the API, and may change in any release.

#![expect(missing_docs, reason = "an internal crate, whose plain items need no words")]

mod blast;
mod circuit;
mod query;
#[cfg(feature = "rewrite")]
pub mod rewrite;
mod sat;
mod smt;

pub use query::{Answer, Effort, Query, Witness};
