//! Runs every `.isa` file below this folder: `verify` if a golden file lies beside it, and else `check`.
//!
//! A comment says what is expected of a line, and any message that is missing, extra or elsewhere fails the test:
//!
//! - `//~^ error: TEXT`, or `warning` or `note`: a message whose headline has TEXT, at the nearest line above that is
//!   not itself such a comment;
//! - `//~| TEXT`: that message also has TEXT, in a label, a note or a help;
//! - `//~^ label: TEXT`: some message has a further place at that line, whose label has TEXT.
//!
//! Golden files write `#~` for `//~`. A message with no place belongs to line 1. Notes count only in a test that
//! expects one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

#[derive(Debug, Deserialize)]
struct Message {
    severity: String,
    message: String,
    file: Option<PathBuf>,
    line: Option<usize>,
    labels: Vec<Label>,
    notes: Vec<Note>,
}

#[derive(Debug, Deserialize)]
struct Label {
    file: PathBuf,
    line: usize,
    message: String,
}

#[derive(Debug, Deserialize)]
struct Note {
    message: String,
}

#[derive(Debug)]
struct Expectation {
    file: PathBuf,
    line: usize,
    kind: String,
    text: String,
    details: Vec<String>,
}

impl Expectation {
    fn is_met_by(&self, message: &Message, entry: &Path) -> bool {
        if self.kind == "label" {
            let fits = |label: &Label| {
                label.file == self.file && label.line == self.line && label.message.contains(&self.text)
            };
            return message.labels.iter().skip(1).any(fits);
        }
        let details =
            || message.labels.iter().map(|label| &label.message).chain(message.notes.iter().map(|note| &note.message));
        message.severity == self.kind
            && message.file.as_deref().unwrap_or(entry) == self.file
            && message.line.unwrap_or(1) == self.line
            && message.message.contains(&self.text)
            && self.details.iter().all(|wanted| details().any(|detail| detail.contains(wanted)))
    }
}

fn expectations(file: &Path, marker: &str) -> Vec<Expectation> {
    let mut found: Vec<Expectation> = Vec::new();
    let mut subject = 1;
    for (text, number) in fs::read_to_string(file).unwrap().lines().zip(1..) {
        let Some(comment) = text.trim_start().strip_prefix(marker) else {
            subject = number;
            continue;
        };
        if let Some(detail) = comment.strip_prefix("| ") {
            found.last_mut().expect("a detail follows an expectation").details.push(detail.to_owned());
            continue;
        }
        let parts = comment.strip_prefix("^ ").and_then(|rest| rest.split_once(':'));
        let (kind, text) = parts.unwrap_or_else(|| panic!("{}:{number}: not an expectation", file.display()));
        found.push(Expectation {
            file: file.to_owned(),
            line: subject,
            kind: kind.to_owned(),
            text: text.trim().to_owned(),
            details: Vec::new(),
        });
    }
    found
}

/// What is wrong with one test, a line each.
fn run(isa: &Path) -> Vec<String> {
    let golden = isa.with_extension("golden");
    let mut expected = expectations(isa, "//~");
    if golden.exists() {
        expected.extend(expectations(&golden, "#~"));
    }
    let output = Command::new(env!("CARGO_BIN_EXE_isakit"))
        .args([if golden.exists() { "verify" } else { "check" }, "--message-format", "json"])
        .arg(isa)
        .env("ISAKIT_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"))
        .output()
        .unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{}: {stderr}", isa.display()));
    let mut messages: Vec<Message> = stderr.lines().map(parse).collect();
    let expects = |kind: &str| expected.iter().any(|expectation| expectation.kind == kind);
    messages.retain(|message| message.severity != "note" || expects("note"));

    let mut faults = Vec::new();
    if output.status.code() != Some(expects("error").into()) {
        faults.push(format!("ended with {}", output.status));
    }
    let mut is_expected = vec![false; messages.len()];
    for expectation in &expected {
        let is_label = expectation.kind == "label";
        match (0..messages.len())
            .find(|&at| (is_label || !is_expected[at]) && expectation.is_met_by(&messages[at], isa))
        {
            Some(at) => is_expected[at] |= !is_label,
            None => faults
                .push(format!("missing at line {}: {} {:?}", expectation.line, expectation.text, expectation.details)),
        }
    }
    faults.extend(
        messages
            .iter()
            .zip(is_expected)
            .filter(|(_, is_expected)| !is_expected)
            .map(|(message, _)| format!("extra: {message:?}")),
    );
    faults
}

fn run_folder(name: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name);
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "isa"));
    files.sort();
    assert!(!files.is_empty());
    let faults: Vec<_> = files
        .iter()
        .flat_map(|file| run(file).into_iter().map(move |fault| format!("{}: {fault}", file.display())))
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The mistakes that people who add instructions report most.
#[test]
fn faults() {
    run_folder("faults");
}

/// Every other static check.
#[test]
fn checks() {
    run_folder("checks");
}

/// What running the two sides of a Pat finds. A Pat with no comment must pass.
#[test]
fn pats() {
    run_folder("pats");
}
