//! LLVM IR, through the pragmas' markers, Sema and selection. Lines that start with `;;` are the C that has the pragmas.
#![no_main]

use isakit_fuzz::backends::{pragmas, rich};

isakit_fuzz::fuzz_text!(|text| {
    let backend = if text.starts_with(";;") { pragmas() } else { rich() };
    isakit_compiler::fuzzing::ir(&backend, text);
});
