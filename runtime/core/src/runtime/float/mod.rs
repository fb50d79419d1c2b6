//! IEEE 754 binary32 and binary64 on raw bits, with RISC-V's choices: tininess is detected after rounding, and every
//! NaN result is the canonical quiet NaN. Each operation ORs its exceptions into `flags`, laid out as `fflags` is.

mod arithmetic;
mod compare;
mod conversion;
mod format;
mod host;
mod rounding;

pub use arithmetic::sqrt;
pub use compare::{eq, le, lt, max, min};
pub use conversion::{to_signed, to_unsigned};
pub use format::Format;
pub use host::{add, convert, div, fma, from_signed, from_unsigned, mul, sub};
pub use rounding::Rounding;

const INVALID: u8 = 16;
const DIVIDE_BY_ZERO: u8 = 8;
const OVERFLOW: u8 = 4;
const UNDERFLOW: u8 = 2;
const INEXACT: u8 = 1;
