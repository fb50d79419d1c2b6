//! A golden file, in any form.
#![no_main]

use isakit_fuzz::backends::{rich, tiny16};
use isakit_mc::golden;

isakit_fuzz::fuzz_text!(|text| {
    let text: &str = &isakit_dsl::plain_text(text);
    for backend in [rich(), tiny16()] {
        let outcome = golden::verify(backend, text);
        assert!(outcome.passed + outcome.faults.len() >= outcome.vectors, "a vector has neither passed nor failed");
        for fault in &outcome.faults {
            assert!(text.get(fault.span.clone()).is_some() && !fault.value.to_string().is_empty());
        }
        for caution in &outcome.cautions {
            assert!(text.get(caution.span.clone()).is_some() && !caution.value.to_string().is_empty());
        }
    }
});
