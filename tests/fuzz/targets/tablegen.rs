//! TableGen, as far as its records.
#![no_main]

isakit_fuzz::fuzz_text!(|text| isakit_fuzz::evaluate(text));
