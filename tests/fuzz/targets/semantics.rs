//! A code block, in a target small enough that most of the time goes to the block.
#![no_main]

const DEFINITIONS: &str = include_str!("semantics.isa");

isakit_fuzz::fuzz_text!(|text| {
    let place = if text.starts_with("fn") {
        "HELPERS"
    } else if text.trim_end().ends_with([';', '}']) {
        "SEMANTICS"
    } else {
        "CONDITION"
    };
    let block = format!("[{{{text}}}]");
    isakit_fuzz::expand(&format!("#define WITH_{place}\n{}", DEFINITIONS.replace(&format!("FUZZED_{place}"), &block)));
});
