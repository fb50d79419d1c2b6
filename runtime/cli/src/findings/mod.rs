//! What the machine-code tools find, as diagnostics: where, why and what to do.

mod assembly;
mod golden;
mod instructions;

pub use assembly::{assembly_error, hex_error, odd_word};
pub use golden::GoldenFile;
pub use instructions::{gaps, round_trip_fault};
