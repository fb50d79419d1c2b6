//! What the machine-code tools find, as diagnostics: where, why and what to do.

mod assembly;
mod golden;
mod instructions;
mod patterns;

pub use assembly::{assembly_error, hex_error, odd_word};
pub use golden::GoldenFile;
pub use instructions::{gaps, round_trip_fault};
pub use patterns::{pattern_noun, unchecked_pattern, wrong_pattern};
