//! Runs the files in `accepted/` and `refused/`.

use std::fs;
use std::path::{Path, PathBuf};

use isakit_dsl::{Input, Options};

use crate::Run;

pub const EXPECTATION: &str = "//~^ error: ";

/// The files below `folder` that end in `.extension`.
pub fn files_below(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(files_below(&path, extension));
        } else if path.extension().is_some_and(|own| own == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}

pub fn cases(folder: &str) -> Vec<PathBuf> {
    let files = files_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tablegen").join(folder), "td");
    assert!(!files.is_empty());
    files
}

#[test]
fn accepted_files_give_their_records() {
    for path in cases("accepted") {
        let mut text = Vec::new();
        Run::new(&Input::File(path.clone()), &Options::default()).records().write_text(&mut text).unwrap();
        let expected = fs::read_to_string(path.with_extension("records")).unwrap();
        assert_eq!(String::from_utf8(text).unwrap(), expected, "{}", path.display());
    }
}

#[test]
fn refused_files_give_exactly_their_errors() {
    let mut problems = Vec::new();
    for path in cases("refused") {
        let run = Run::new(&Input::File(path.clone()), &Options::default());
        let line = |span| run.sources.position(span).line;
        let mut errors: Vec<_> = run.errors().map(|error| (line(error.span().unwrap()), &error.message)).collect();
        // Counted from 0, an expectation's line is that of the line above it counted from 1.
        for (above, text) in fs::read_to_string(&path).unwrap().lines().enumerate() {
            let Some(wanted) = text.trim_start().strip_prefix(EXPECTATION) else { continue };
            match errors.iter().position(|(line, message)| *line == above && message.contains(wanted)) {
                Some(index) => drop(errors.remove(index)),
                None => problems.push(format!("{}:{above}: missing: {wanted}", path.display())),
            }
        }
        problems.extend(errors.iter().map(|(line, message)| format!("{}:{line}: extra: {message}", path.display())));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
