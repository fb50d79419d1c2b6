//! Assembly, disassembly and golden files, on the [`Backend`](isakit_runtime::Backend) of any instruction set.
//!
//! Nothing here prints a diagnostic. A fault comes back as a typed value, [`Located`] in the text that was given.

mod assemble;
mod coverage;
mod directive;
mod disassemble;
pub mod golden;
mod hex;
mod listing;
mod located;
mod notation;
#[doc(hidden)]
pub mod patterns;
mod round_trip;
mod statement;

pub use assemble::{Assembled, Assembly, AssemblyError, assemble};
pub use coverage::{Coverage, Gap};
pub use disassemble::{Disassembled, disassemble_hex};
pub use hex::HexError;
pub use listing::{Image, ImageError};
pub use located::Located;
pub use notation::{BitRanges, ByteList, Field, Word};
pub use round_trip::{RoundTripFault, RoundTrips, round_trips};
pub use statement::Refused;
