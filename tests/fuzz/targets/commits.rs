//! A commit log, as `run --compare` reads it.
#![no_main]

use isakit_simulator::commits::{Failure, Reader};

isakit_fuzz::fuzz_text!(|text| {
    let mut reader = Reader::new(text.as_bytes());
    for _ in 0..=text.split(['\r', '\n']).count() {
        match reader.next_commit() {
            Ok(Some(_)) => {}
            Ok(None) => return,
            Err(Failure::Malformed(line, _)) => assert!(line.text.get(line.span).is_some()),
            Err(other) => panic!("text in memory cannot fail so: {other:?}"),
        }
    }
    panic!("there are more commits or refusals than lines");
});
