//! A golden file, in any form.
#![no_main]

use isakit_fuzz::backends::{rich, tiny16};

isakit_fuzz::fuzz_text!(|text| [rich(), tiny16()].into_iter().for_each(|backend| isakit_fuzz::verify(backend, text)));
