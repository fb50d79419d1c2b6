//! Whatever `check` passes compiles with no warning, gives the bytes of its layouts, and round-trips.
//!
//! A seed makes one large instruction set, with odd names and text wherever the language takes any. `ISAKIT_TEST_SEED`
//! asks for other seeds, as `7` or `10..50`. The files of a seed that fails stay in Cargo's folder for tests.

mod builtins;
mod code;
mod draft;
mod encoding;
mod instructions;
mod names;
mod operands;
mod patterns;
mod pragmas;

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use self::code::{Globals, Named};
use self::draft::{Draft, Kind};
use self::encoding::Format;
use self::names::{Dice, Quoted};
use self::operands::{OperandType, ValueType};
use self::patterns::Material;
use crate::{isakit, succeed};

/// An instruction set, as it is being written.
struct Writer {
    dice: Dice,
    draft: Draft,
    word: u32,
    is_big_endian: bool,
    comment: &'static str,
    formats: Vec<Format>,
    globals: Globals,
    types: Vec<OperandType>,
    /// The registers that code can name.
    implicit: Vec<Named>,
    /// How many of each have been handed out.
    opcodes: u64,
    mnemonics: usize,
}

impl Writer {
    fn with_target(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let (word, is_big_endian) = (dice.pick(&[8, 12, 16, 24, 32, 32, 48, 64, 64]), dice.one_in(2));
        let (parcel, length, formats) = encoding::formats(&mut dice, is_big_endian);
        let comment = dice.pick(&["#", "#", ";", "@", "!", "##"]);
        let (flags, mode) = (dice.record(), dice.record());
        let floats = format!("let FloatFlags = {}; let RoundingMode = {};", flags.cast("State"), mode.cast("State"));
        let records = format!(
            "def {flags} : State<5>; def {mode} : State<3>; def : Target<{word}, {parcel}> {{ let BigEndian = {is_big_endian}; \
             let CommentString = \"{comment}\"; let FieldNames = [InstFieldName<{}, 2, 3, 0>]; {length} {} }}",
            Quoted(dice.name()),
            dice.pick(&["", &floats]),
        );
        let mut draft = Draft::new(dice.file());
        draft.start_file(dice.file());
        draft.add(Kind::Target, records);
        let (globals, types, implicit) = Default::default();
        Self { dice, draft, word, is_big_endian, comment, formats, globals, types, implicit, opcodes: 0, mnemonics: 0 }
    }

    /// From none to twice as many.
    fn about(&mut self, count: usize, write: impl Fn(&mut Self)) {
        (0..self.dice.rng.usize(..=2 * count)).for_each(|_| write(self));
    }

    fn extension(&mut self) {
        self.draft.start_file(self.dice.file());
        self.draft.add(Kind::Extension, format!("def : IsakitExtension<{}, []>;", Quoted(self.dice.name())));
        self.instruction();
        self.about(3, Self::instruction);
    }

    fn write(mut self) -> Draft {
        self.about(4, Self::state);
        self.about(4, Self::helper);
        if self.dice.one_in(2) {
            self.csrs();
        }
        self.about(5, Self::register_file);
        self.about(8, Self::linear_immediate);
        self.about(5, Self::keyword_immediate);
        self.about(2, Self::coded_immediate);
        let [words, floats] = [ValueType::Word, ValueType::Float(32)].map(|ty| self.full_register_file(ty));
        let constant = &self.plain_immediate(3);
        (0..7).for_each(|_| self.extension());
        for (class, count) in [(&words, 5), (&floats, 1)] {
            let material = Material { class, copier: self.copier(class), constant };
            self.about(count, |writer| writer.pat(&material));
        }
        let mut pragmas = Vec::new();
        (0..self.dice.rng.usize(..10)).for_each(|_| pragmas.push(self.pragma(&pragmas)));
        self.draft
    }
}

fn seeds(default: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("ISAKIT_TEST_SEED") else { return default };
    let number = |text: &str| text.parse::<u64>().expect("ISAKIT_TEST_SEED is a number, or FIRST..END");
    text.split_once("..").map_or_else(|| number(&text)..number(&text) + 1, |(first, end)| number(first)..number(end))
}

/// The definitions of one seed, less what `check` has refused.
struct Sample {
    draft: Draft,
    folder: PathBuf,
    entry: PathBuf,
}

impl Sample {
    fn new(test: &str, seed: u64) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random-{test}-{seed}"));
        println!("seed {seed}, in {}", folder.display());
        _ = fs::remove_dir_all(&folder);
        let mut draft = Writer::with_target(seed).write();
        let entry = draft.write_checked(&folder);
        Self { draft, folder, entry }
    }

    fn isakit(&self, command: &str, output: &str) -> Command {
        let mut isakit = isakit();
        isakit.arg(command).arg(&self.entry).arg("-o").arg(self.folder.join(output));
        isakit
    }

    /// rustc, or a tool with its flags, on the generated crate.
    fn compiler(&self, program: &str, edition: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.join("crate"));
        command.args(["src/lib.rs", "--crate-type=lib", "--edition", edition, "-Dwarnings", "-Dmissing_docs"]);
        command
    }

    fn remove(self) {
        fs::remove_dir_all(self.folder).unwrap();
    }
}

#[test]
fn check_passes_most_of_what_is_random() {
    let mut parts = Vec::new();
    for seed in 0..4 {
        let sample = Sample::new("check", seed);
        parts.extend(sample.draft.parts().map(|part| (part.kind, part.is_refused)));
        sample.remove();
    }
    let kinds = BTreeSet::from_iter(parts.iter().map(|&(kind, _)| kind));
    assert_eq!(kinds.len(), Kind::Pragma as usize + 1, "{kinds:?}");
    for kind in kinds {
        let [passed, refused] = [false, true].map(|is| parts.iter().filter(|&&part| part == (kind, is)).count());
        assert!(passed >= 3 * refused, "of the kind {kind:?}, {passed} passed and {refused} were refused");
    }
}

/// `gen` verifies the golden lines, the round trips and the Pats before it writes. It leaves most semantics out, so rustc
/// then compiles it all, in the later edition that a build script's module may be included in.
#[test]
fn whatever_check_passes_compiles_and_round_trips() {
    for seed in seeds(0..2) {
        let sample = Sample::new("gen", seed);
        succeed(&mut sample.isakit("gen", "crate"));
        succeed(sample.compiler("rustc", "2024").arg("--emit=obj"));
        succeed(sample.isakit("export", "export").args(["--format=json", "--format=html", "--format=llvm"]));
        sample.remove();
    }
}

#[test]
#[ignore = "needs clippy"]
fn whatever_check_passes_is_clean_under_clippy_and_rustdoc() {
    for seed in seeds(2..4) {
        let sample = Sample::new("lints", seed);
        succeed(sample.isakit("gen", "crate").arg("--no-verify"));
        succeed(sample.compiler("clippy-driver", "2021").arg("--emit=metadata"));
        succeed(sample.compiler("rustdoc", "2021").arg("--document-private-items"));
        let tests = succeed(sample.compiler("rustdoc", "2021").args(["--test", "--test-args=--list"]));
        assert_eq!(String::from_utf8(tests.stdout).unwrap().trim(), "0 tests, 0 benchmarks");
        sample.remove();
    }
}
