//! What the machine-code tools and the simulator find, as diagnostics: where, why and what to do.

mod assembly;
mod commit_log;
mod golden;
mod instructions;
mod missing_extension;
mod patterns;
mod program;

pub use assembly::{assembly_error, hex_error, odd_word};
pub use commit_log::{agreement, disagreement};
pub use golden::GoldenFile;
pub use instructions::{gaps, round_trip_fault};
pub use missing_extension::program_fault;
pub use patterns::{pattern_noun, unchecked_pattern, wrong_pattern};
pub use program::{load_error, no_such_core, out_of_steps, refused_path};
