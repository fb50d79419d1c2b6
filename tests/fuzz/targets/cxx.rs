//! The C++ of LLVM's files, as a leaf's test and as a transform.
#![no_main]

const DEFINITIONS: &str = include_str!("semantics.isa");

isakit_fuzz::fuzz_text!(|text| {
    let _ = (isakit_dsl::cxx::body(text), isakit_dsl::cxx::expression(text));
    isakit_fuzz::expand(&format!("#define WITH_CXX\n{}", DEFINITIONS.replace("FUZZED_CXX", &format!("[{{{text}}}]"))));
});
