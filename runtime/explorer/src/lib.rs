//! Says where a program spends its time, and which instructions would save the most of it.
//!
//! This crate serves the `isakit` command. It is no part of the API, and may change in any release.

#![expect(missing_docs, reason = "an internal crate, whose plain items need no words")]

mod binary;
pub mod mining;
pub mod profile;

pub use binary::{Binary, Line};
