//! Takes a golden file through `verify`.

use isakit_mc::golden;
use isakit_runtime::Backend;

/// Each vector passes or fails, and each message has a place and words.
pub fn verify(backend: Backend, text: &str) {
    let text: &str = &isakit_dsl::plain_text(text);
    let outcome = golden::verify(backend, text);
    assert!(outcome.passed + outcome.faults.len() >= outcome.vectors, "a vector has neither passed nor failed");
    for fault in &outcome.faults {
        assert!(text.get(fault.span.clone()).is_some() && !fault.value.to_string().is_empty());
    }
    for caution in &outcome.cautions {
        assert!(text.get(caution.span.clone()).is_some() && !caution.value.to_string().is_empty());
    }
}
