//! Assembly, disassembly and golden files, on the [`Backend`](isakit_runtime::Backend) of any instruction set.
//!
//! Nothing here prints a diagnostic. A fault comes back as a typed value, [`Located`] in the text that was given.
//! The backend is that of a crate which `isakit gen --runtime-crate` or a `build.rs` has made:
//! `Backend::new(&my_isa::BACKEND)`.
//!
//! ```
//! use isakit_mc::{assemble, golden};
//! use isakit_runtime::Backend;
//!
//! /// The bytes of a program, unless a line is refused.
//! fn bytes(backend: Backend, program: &str) -> Option<Vec<u8>> {
//!     let assembly = assemble(backend, program);
//!     let bytes = assembly.lines.iter().flat_map(|line| line.value.encoding.as_bytes());
//!     assembly.errors.is_empty().then(|| bytes.copied().collect())
//! }
//!
//! fn agrees_with_the_manual(backend: Backend) -> bool {
//!     let vectors = "addi a0, a0, 1 # encoding: [0x13,0x05,0x15,0x00]";
//!     golden::verify(backend, vectors).has_passed()
//! }
//! ```
//!
//! Items that this documentation hides serve isakit's other crates, and are no part of the API.

mod assemble;
pub mod board;
mod coverage;
mod directive;
mod disassemble;
pub mod golden;
mod hex;
mod listing;
mod located;
#[doc(hidden)]
pub mod machine;
mod notation;
mod round_trip;
#[doc(hidden)]
pub mod scanner;
mod statement;

pub use assemble::{Assembled, Assembly, AssemblyError, assemble};
#[doc(hidden)]
pub use coverage::{Coverage, Gap};
pub use disassemble::{Disassembled, disassemble_hex};
pub use hex::HexError;
pub use listing::{Image, ImageError};
pub use located::Located;
pub use notation::Field;
#[doc(hidden)]
pub use notation::{BitRanges, ByteList, Word};
#[doc(hidden)]
pub use round_trip::{RoundTripFault, RoundTrips, round_trips};
pub use statement::Refused;
