//! Assembly, as `asm` and `cc` read it, and hex as `disasm` does.
#![no_main]

use isakit_fuzz::backends::{rich, tiny16};
use isakit_mc::golden;
use isakit_runtime::PrintOptions;

isakit_fuzz::fuzz_text!(|text| {
    let text: &str = &isakit_dsl::plain_text(text);
    for backend in [rich(), tiny16()] {
        let assembly = isakit_mc::assemble(backend, text);
        for error in &assembly.errors {
            assert!(text.get(error.span.clone()).is_some() && !error.value.to_string().is_empty());
        }
        // What `asm` prints is a golden file.
        let printed: String = assembly.lines.iter().map(|line| format!("{}\n", line.value)).collect();
        let outcome = golden::verify(backend, &printed);
        assert_eq!(outcome.passed, assembly.lines.len(), "{printed}");

        match isakit_mc::disassemble_hex(backend, text, &PrintOptions::default()) {
            Ok(words) => assert!(words.iter().all(|word| text.get(word.span.clone()).is_some())),
            Err(errors) => assert!(errors.iter().all(|error| text.get(error.span.clone()).is_some())),
        }
    }
    isakit_compiler::fuzzing::assembly(&rich(), text);
    isakit_compiler::fuzzing::machine_code(&rich(), text);
});
