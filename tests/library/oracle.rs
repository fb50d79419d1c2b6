//! Every first halfword and a million seeded words decode as llvm-mc 22 has them, or are refused by both, and encode
//! back.

use std::collections::HashSet;
use std::fmt::Write;
use std::process::Stdio;

use fastrand::Rng;

use crate::targets::{self, Base, Target};
use crate::words::{Vector, Word, vectors};
use crate::workspace::{Workspace, stdout};

/// A small target has few wide instructions that a large one lacks.
fn seeded_words(target: Target) -> usize {
    if target.base == Base::Gc { 1_000_000 } else { 60_000 }
}

/// Words that llvm-mc decodes though their specification reserves them.
struct Departure {
    extension: &'static str,
    reason: &'static str,
    applies: fn(&str) -> bool,
}

const DEPARTURES: &[Departure] = &[
    Departure {
        extension: "vendor/xtheadmempair",
        reason: "a pair load needs three different registers; llvm-mc checks that only when it assembles",
        applies: |text| {
            let registers = text.split(['\t', ',', ' ', '(', ')']).filter(|token| !token.is_empty()).skip(1).take(3);
            text.starts_with("th.l") && registers.collect::<HashSet<_>>().len() < 3
        },
    },
    Departure {
        extension: "zcmp",
        reason: "`cm.mvsa01` needs two different registers; llvm-mc checks that only when it assembles",
        applies: |text| {
            text.strip_prefix("cm.mvsa01\t")
                .and_then(|it| it.split_once(", "))
                .is_some_and(|(first, second)| first == second)
        },
    },
    Departure {
        extension: "vendor/xcvbitmanip",
        reason: "`cv.bitrev` has a radix of two bits; llvm-mc checks that only when it assembles",
        applies: |text| text.starts_with("cv.bitrev\t") && third_operand(text) > 3,
    },
    Departure {
        extension: "vendor/xcvsimd",
        reason: "a shift is by less than a lane's width; llvm-mc checks that only when it assembles",
        applies: |text| match text.split('\t').next().unwrap() {
            "cv.srl.sci.h" | "cv.sra.sci.h" | "cv.sll.sci.h" => third_operand(text) > 15,
            "cv.srl.sci.b" | "cv.sra.sci.b" | "cv.sll.sci.b" => third_operand(text) > 7,
            _ => false,
        },
    },
    Departure {
        extension: "vendor/xcvsimd",
        reason: "the CV32E40P traps on an immediate with more bits than number its lanes; llvm-mc takes all six",
        applies: |text| match text.split('\t').next().unwrap() {
            "cv.extract.h" | "cv.extractu.h" | "cv.insert.h" => third_operand(text) > 1,
            "cv.extract.b" | "cv.extractu.b" | "cv.insert.b" | "cv.shuffle.sci.h" => third_operand(text) > 3,
            _ => false,
        },
    },
];

fn third_operand(text: &str) -> u32 {
    text.split(", ").nth(2).unwrap().parse().unwrap()
}

/// On RV32E llvm-mc decodes a move of s2 to s7, which it does not assemble.
fn moves_an_absent_register(text: &str) -> bool {
    text.starts_with("cm.mv") && text.split(['\t', ',', ' ']).any(|it| matches!(it.as_bytes(), [b's', b'2'..=b'7']))
}

/// `start`, cut or filled up to the length that its first halfword announces.
fn complete(start: &[u8], rng: &mut Rng) -> Word {
    let length = match (start[0].trailing_ones(), start[1] >> 4 & 0b111) {
        (0..=1, _) | (7.., 0b111) => 2,
        (2..=4, _) => 4,
        (5, _) => 6,
        (6, _) => 8,
        (_, extra) => 10 + 2 * usize::from(extra),
    };
    Word(start.iter().copied().chain(std::iter::repeat_with(|| rng.u8(..))).take(length).collect())
}

/// A real encoding with some fields changed. Aliases and reserved forms lie at the ends of a field's range.
fn near(real: &Word, rng: &mut Rng) -> Word {
    const FIELDS: [(usize, usize); 7] = [(7, 5), (12, 3), (15, 5), (20, 5), (25, 7), (20, 12), (0, 0)];
    let mut word = real.clone();
    for _ in 0..rng.usize(1..=4) {
        let (low, width) = FIELDS[rng.usize(..FIELDS.len())];
        if width == 0 {
            word = word.flipped(rng.usize(2..word.bits()));
        }
        let value = [0, 1, u32::MAX, rng.u32(..), rng.u32(..), rng.u32(..)][rng.usize(..6)];
        for bit in low..low + width {
            word.0[bit / 8] =
                word.0[bit / 8] & !(1 << (bit % 8)) | u8::from(value >> (bit - low) & 1 == 1) << (bit % 8);
        }
    }
    complete(&word.0, rng)
}

fn words(target: Target) -> Vec<Word> {
    let rng = &mut Rng::with_seed(u64::from(target.width));
    let mut words: Vec<Word> = (0..=u16::MAX).map(|half| complete(&half.to_le_bytes(), rng)).collect();

    // Chance would miss what one value of the top twelve bits selects: a CSR's name, `wfi`, a fence, `rev8`.
    for low in [0x0073_u32, 0x2573, 0x000f, 0x200f, 0x1013, 0x5013, 0x101b] {
        words.extend((0..4096).map(|high| Word((high << 20 | low).to_le_bytes().into())));
    }

    // A file is chosen before a line, so that a small extension gets its share.
    let wide = |text| vectors(text).map(|vector| vector.word).filter(|word| word.bits() >= 32).collect::<Vec<_>>();
    let mut files: Vec<Vec<Word>> = target.goldens().iter().map(|golden| wide(golden.text)).collect();
    files.retain(|file| !file.is_empty());
    for _ in 0..seeded_words(target) {
        let file = &files[rng.usize(..files.len())];
        words.push(match rng.u8(..3) {
            0 => complete(&(rng.u16(..) | 0b11).to_le_bytes(), rng),
            _ => near(&file[rng.usize(..file.len())], rng),
        });
    }
    words.sort_unstable();
    words.dedup();
    words
}

fn lines<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().fold(String::new(), |mut text, item| {
        writeln!(text, "{item}").unwrap();
        text
    })
}

#[track_caller]
fn assert_same<'a>(ours: impl Iterator<Item = Vector<'a>>, theirs: &[Vector<'a>]) {
    let ours: Vec<_> = ours.collect();
    let describe = |(a, b): (&Vector, &Vector)| format!("ours: {} {}, llvm-mc: {} {}", a.text, a.word, b.text, b.word);
    let differences: Vec<_> = ours.iter().zip(theirs).filter(|(a, b)| a != b).take(20).map(describe).collect();
    assert!(differences.is_empty(), "{differences:#?}");
    assert_eq!(ours.len(), theirs.len());
}

struct Comparison {
    target: Target,
    workspace: Workspace,
}

impl Comparison {
    /// A line for each word of `words.hex` that llvm-mc decodes. Its warnings of the rest are slow to read.
    fn llvm_mc(&self, options: &[&str]) -> String {
        let mut command = self.workspace.command("llvm-mc-22");
        command.args(self.target.llvm_args()).args(["--disassemble", "-show-encoding", "words.hex"]).args(options);
        String::from_utf8(command.stderr(Stdio::null()).output().unwrap().stdout).unwrap()
    }

    fn isakit(&self, command: &str, options: &[&str], file: &str) -> String {
        stdout(self.workspace.isakit(&[command, "target.isa", file]).args(self.target.sharing_args()).args(options))
    }

    /// For a long input `disasm` builds an optimised backend, which a small target's words do not win back.
    fn batches<'a, T>(&self, words: &'a [T]) -> impl Iterator<Item = &'a [T]> {
        words.chunks(if self.target.base == Base::Gc { usize::MAX } else { 25_000 })
    }

    fn assert_disassembles(&self, options: &[&str], expected: &[Vector]) {
        let disassemble = |batch: &[Vector]| {
            self.workspace.write("batch.hex", lines(batch.iter().map(|vector| &vector.word)));
            self.isakit("disasm", &[&["--hex"], options].concat(), "batch.hex")
        };
        let text: String = self.batches(expected).map(disassemble).collect();
        assert_eq!(text.lines().count(), expected.len());
        let ours = text.lines().zip(expected).map(|(text, it)| Vector { text: text.trim(), word: it.word.clone() });
        assert_same(ours, expected);
    }

    fn assert_assembles(&self, expected: &[Vector]) {
        self.workspace.write("words.s", lines(expected.iter().map(|vector| vector.text)));
        let text = self.isakit("asm", &[], "words.s");
        assert_eq!(vectors(&text).count(), expected.len());
        assert_same(vectors(&text).zip(expected).map(|(ours, it)| Vector { text: it.text, word: ours.word }), expected);
    }

    fn assert_refuses(&self, words: &[Word]) {
        let disassemble = |batch: &[Word]| {
            self.workspace.write("words.bin", Vec::from_iter(batch.iter().flat_map(|word| word.0.iter().copied())));
            self.isakit("disasm", &["--raw"], "words.bin")
        };
        let listing: String = self.batches(words).map(disassemble).collect();
        let (unknown, decoded): (Vec<_>, Vec<_>) =
            listing.lines().filter(|line| line.starts_with(' ')).partition(|line| line.ends_with("<unknown>"));
        assert!(decoded.is_empty(), "{:#?}", &decoded[..decoded.len().min(20)]);
        assert_eq!(unknown.len(), words.len());
    }
}

fn compare(target: Target) {
    let comparison = Comparison { target, workspace: Workspace::new() };
    comparison.workspace.write("target.isa", target.entry());
    let words = words(target);
    comparison.workspace.write("words.hex", lines(&words));

    let listing = comparison.llvm_mc(&["-M", "no-aliases"]);
    let mut plain: Vec<Vector> = vectors(&listing).collect();
    let mut next = plain.iter().peekable();
    let mut refused: Vec<Word> =
        words.into_iter().filter(|word| next.next_if(|vector| vector.word == *word).is_none()).collect();
    assert_eq!(next.next(), None, "llvm-mc does not encode this back");
    assert!(
        plain.len().min(refused.len()) > seeded_words(target) / 5,
        "{} decode, {} do not",
        plain.len(),
        refused.len()
    );
    println!("{} words decode, and {} do not", plain.len(), refused.len());

    for departure in DEPARTURES.iter().filter(|departure| target.extensions.contains(&departure.extension)) {
        let before = refused.len();
        refused.extend(plain.extract_if(.., |vector| (departure.applies)(vector.text)).map(|vector| vector.word));
        assert!(refused.len() > before, "this no longer holds: {}", departure.reason);
    }
    if target.base == Base::Embedded {
        refused.extend(plain.extract_if(.., |vector| moves_an_absent_register(vector.text)).map(|vector| vector.word));
    }
    comparison.assert_refuses(&refused);

    comparison.workspace.write("words.hex", lines(plain.iter().map(|vector| &vector.word)));
    let listing = comparison.llvm_mc(&[]);
    let aliased: Vec<Vector> = vectors(&listing).collect();
    comparison.assert_disassembles(&["-M", "no-aliases"], &plain);
    comparison.assert_disassembles(&[], &aliased);

    // A compressed instruction prints as a wide one, which `asm` leaves wide.
    let aliases = aliased.iter().zip(&plain).filter(|(alias, own)| alias.text != own.text && own.word.bits() > 16);
    comparison.assert_assembles(&aliases.map(|(alias, _)| alias.clone()).collect::<Vec<_>>());
    comparison.assert_assembles(&plain);
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn rv32_standard() {
    compare(targets::RV32_STANDARD);
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn rv64_standard() {
    compare(targets::RV64_STANDARD);
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn rv32_t_head() {
    compare(targets::RV32_T_HEAD);
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn rv64_t_head() {
    compare(targets::RV64_T_HEAD);
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn rv32_core_v_and_qualcomm() {
    compare(targets::RV32_CORE_V_AND_QUALCOMM.known_to_llvm());
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn rv32_small() {
    compare(targets::RV32_SMALL);
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn rv64_small() {
    compare(targets::RV64_SMALL);
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn rv32e() {
    compare(targets::RV32E_EXTENDED);
}
