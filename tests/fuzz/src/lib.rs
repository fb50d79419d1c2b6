//! What the fuzz targets share.

pub mod backends;
mod definitions;
mod golden;
mod mutation;

pub use definitions::{evaluate, expand};
pub use golden::verify;
pub use mutation::mutate;

/// Declares a target whose input is text, which is mutated by words and lines as well as by bytes.
#[macro_export]
macro_rules! fuzz_text {
    (|$text:ident| $body:expr) => {
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
            let $text: &str = &isakit_dsl::decode_text(bytes);
            $body
        });
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate(data, size, most, seed)
        });
    };
}
