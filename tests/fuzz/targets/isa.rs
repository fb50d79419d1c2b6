//! A whole `.isa` file.
#![no_main]

isakit_fuzz::fuzz_text!(|text| isakit_fuzz::expand(text));
