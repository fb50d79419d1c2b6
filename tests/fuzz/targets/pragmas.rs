//! C with loop pragmas.
#![no_main]

isakit_fuzz::fuzz_text!(|text| isakit_compiler::fuzzing::pragmas(&isakit_fuzz::backends::pragmas(), text));
