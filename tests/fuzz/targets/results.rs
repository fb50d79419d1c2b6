//! Golden results, which run the instructions that they name.
#![no_main]

use isakit_fuzz::backends::{rich, tiny16};

isakit_fuzz::fuzz_text!(|text| {
    for backend in [rich(), tiny16()] {
        assert!(backend.execution().is_some());
        isakit_fuzz::verify(backend, text);
        // The hardware's vectors start from these.
        isakit_mc::golden::agreed_results(backend, &isakit_dsl::plain_text(text));
    }
});
