//! The typed form, and what can be done with it short of running it.

pub mod builder;
pub mod effect;
pub mod expr;
pub mod library;
mod liveness;
pub mod operation;
mod simplify;
pub mod width;
