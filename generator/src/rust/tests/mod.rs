//! Holds the generated Rust against the interpreter, which runs the same instruction set lowered to IR: encoding,
//! decoding, every effect of execution, and the constants that each Pat takes. On the way, the symbolic
//! executor is held against the interpreter.

mod questions;
mod symbolic;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use isakit_dsl::{Input, Report, Sources};
use isakit_ir::Machine;
use isakit_runtime::{ByteOrder, Trap};

use self::questions::Examiner;
use super::{CrateOptions, Emitter, Layer, crate_files};
use crate::model::Isa;

include!("machine.rs");

struct Host {
    observer: Observer,
    order: ByteOrder,
    outputs: Vec<i64>,
}

impl Machine for Host {
    fn byte_order(&self) -> ByteOrder {
        self.order
    }

    fn pc(&self) -> u64 {
        PC
    }

    fn jump(&mut self, target: u64) {
        self.observer.note_jump(target);
    }

    fn load(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Trap> {
        self.observer.note_load(address, bytes)
    }

    fn store(&mut self, address: u64, bytes: &[u8]) -> Result<(), Trap> {
        self.observer.note_store(address, bytes)
    }

    fn retired(&self) -> u64 {
        RETIRED
    }

    fn sync_code(&mut self) {
        self.observer.note_sync();
    }

    fn output(&mut self, _position: usize, value: u128) {
        self.outputs.push(value as i64);
    }
}

/// The driver's way to each Pat's function in the selector.
fn admit(isa: &Isa) -> String {
    let (emitter, mut arms) = (Emitter::new(isa, Layer::whole(), true), String::new());
    for (rule, pattern) in isa.patterns.iter().enumerate() {
        let constants = (0..pattern.constants().count()).map(|at| format!("constants[{at}]"));
        let call = emitter.immediates_call(rule, "selector::", constants);
        writeln!(arms, "{rule} => {call}.map(Vec::from),").unwrap();
    }
    format!("fn admit(rule: usize, constants: &[i64]) -> Option<Vec<i64>> {{ match rule {{ {arms} _ => None }} }}")
}

/// What the generated crate answers.
fn answers(isa: &Isa, questions: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    for file in crate_files(isa, CrateOptions::default()) {
        let driver = if file.path == "src/lib.rs" { admit(isa) + include_str!("driver.rs") } else { String::new() };
        write(&file.path, &(file.text + &driver));
    }
    write("src/machine.rs", include_str!("machine.rs"));
    write("questions", questions);
    let run = |command: &mut Command| {
        let output = command.current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    run(Command::new("rustc").args(["--edition=2021", "--cap-lints=allow", "src/lib.rs", "-o", "driver"]));
    run(&mut Command::new(folder.path().join("driver")))
}

/// Gives the words that the answers have, which show what was exercised.
fn compare(path: &str) -> BTreeSet<String> {
    let (input, mut report) = (Input::File(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)), Report::default());
    let model = crate::check(&input, &crate::options(), &mut Sources::default(), &mut report);
    let isa = model.unwrap_or_else(|| panic!("{:?}", report.finish())).0;
    let mut examiner = Examiner::new(&isa);
    let questions = examiner.questions();
    assert!(examiner.symbolic_runs * 10 > questions.len() * 9, "{} of {}", examiner.symbolic_runs, questions.len());
    let answers = answers(&isa, &String::from_iter(questions.iter().map(|question| question.line())));
    assert_eq!(answers.lines().count(), questions.len());
    for (question, answer) in questions.iter().zip(answers.lines()) {
        assert_eq!(question.answer, answer, "{}: {}", question.subject, question.line());
    }
    answers.split(|it: char| !it.is_alphabetic()).map(str::to_owned).collect()
}

fn assert_has(words: &BTreeSet<String>, expected: &str) {
    let missing: Vec<_> = expected.split(' ').filter(|&word| !words.contains(word)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn they_agree_on_a_big_endian_target_with_an_odd_word() {
    assert_has(&compare("../tests/generated/effects.isa"), "load store jump Load Store Index Helper Endless");
}

#[test]
fn they_agree_on_odd_operands() {
    assert_has(&compare("../tests/generated/oddities.isa"), "Some None");
}

#[test]
fn they_agree_on_the_library_and_on_a_rich_set_of_pats() {
    assert_has(&compare("../tests/compiler/rich.isa"), "sync Illegal EnvCall Breakpoint Misaligned");
}
