//! Mutated sources cause no panic, and take the parser no more than linear work.
//!
//! pest's limit on calls holds for the whole process, so this test has a binary to itself.

use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;

use fastrand::Rng;
use isakit_dsl::{Input, Options, Report, Sources, Style, evaluate};

const ROUNDS: u64 = 3000;
const CALLS_PER_BYTE: usize = 200;
const OUT_OF_CALLS: &str = "this statement is too complex to read";

/// Evaluates and prints `text`, and tells whether the parser kept within `calls` for each statement.
fn is_read_within(text: &str, calls: usize) -> bool {
    pest::set_call_limit(NonZeroUsize::new(calls));
    let (mut sources, mut report) = (Sources::default(), Report::default());
    let input = Input::Text { name: "mutant.td".into(), text: text.into() };
    let records = evaluate(&input, &Options::default(), &mut sources, &mut report);
    assert_eq!(records.is_some(), report.is_clean(), "{text}");
    if let Some(records) = records {
        records.write_json(&sources, std::io::sink()).unwrap();
        records.write_text(std::io::sink()).unwrap();
    }
    report.finish().iter().all(|diagnostic| !diagnostic.render(&sources, Style::Plain).contains(OUT_OF_CALLS))
}

fn assert_linear(text: &str) {
    assert!(is_read_within(text, CALLS_PER_BYTE * (text.len() + 10)), "{text}");
}

/// Words, and single other characters.
fn tokens(text: &str) -> Vec<&str> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '!' || letter == '_';
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()).max(first.len_utf8());
        tokens.push(&rest[..length]);
        rest = &rest[length..];
    }
    tokens
}

fn mutate<'a>(rng: &mut Rng, source: &[&'a str], others: &[&'a str]) -> String {
    const ODD: [&str; 10] = ["?", "-1", "0", "64", "9223372036854775807", "\"\"", "[]", "\u{e9}", "\0", "#"];
    let mut tokens = source.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..tokens.len());
        let end = (at + rng.usize(1..8)).min(tokens.len());
        match rng.u8(..6) {
            0 => tokens[at..end].fill(""),
            1 => tokens[at] = ODD[rng.usize(..ODD.len())],
            2 => tokens.insert(at, others[rng.usize(..others.len())]),
            3 => drop(tokens.splice(at..at, tokens[at..end].repeat(rng.usize(1..40)))),
            // One of the same kind mostly keeps the syntax whole, and so reaches the evaluator.
            _ => {
                let kind = |token: &str| {
                    token.chars().next().map(|first| (first == '!', first.is_numeric(), first.is_alphabetic()))
                };
                let mut alike =
                    (0..200).map(|_| source[rng.usize(..source.len())]).filter(|other| kind(other) == kind(tokens[at]));
                tokens[at] = alike.next().unwrap_or(tokens[at]);
            }
        }
    }
    tokens.concat()
}

#[test]
fn mutants_are_read_or_refused_in_linear_work() {
    assert!(!is_read_within("def a { list<int> l = [1, 2, 3]; }", 20), "the limit on calls has no effect");

    // Brackets that are never closed are what makes a backtracking parser take exponential time.
    for open in
        ["[", "(a ", "{ ", "A<", "A<a = ", "a[", "a{", "a{0-", "!if(", "!cond(", "!cond(a:", "!cast<list<", "a # ["]
    {
        for head in ["defvar a = ", "def ", "def a : ", "foreach i = ", "let a = ", "class A<int a = "] {
            assert_linear(&format!("{head}{}", open.repeat(100)));
        }
    }

    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tablegen");
    let entries = ["accepted", "refused"].into_iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "td"));
    paths.sort();
    let texts: Vec<String> = paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let sources: Vec<Vec<&str>> = texts.iter().map(|text| tokens(text)).collect();
    let all = sources.concat();
    for seed in 0..ROUNDS {
        let mut rng = Rng::with_seed(seed);
        let source = &sources[rng.usize(..sources.len())];
        assert_linear(&mutate(&mut rng, source, &all));
    }
}
