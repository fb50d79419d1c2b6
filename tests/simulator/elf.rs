//! Programs put together from instruction words, so that a test needs no compiler. The words are llvm-mc's.

use crate::sandbox::{Run, Sandbox};
use crate::toolchain::Width;

pub const CUSTOM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/simulator/custom.isa");
pub const ENTRY: u64 = 0x1_0000;

pub const ECALL: u32 = 0x0000_0073;
/// `li a7, 93`, which makes an `ecall` exit.
pub const CHOOSE_EXIT: u32 = 0x05d0_0893;

/// An executable with one segment, which holds `words` at `ENTRY` and may be read and executed.
pub fn executable(width: Width, words: &[u32]) -> Vec<u8> {
    let (class, word, header, segment) = if width == Width::Rv32 { (1, 4, 52, 32) } else { (2, 8, 64, 56) };
    let size = 4 * words.len() as u64;
    let mut fields = vec![(2, 2), (2, 243), (4, 1), (word, ENTRY), (word, header), (word, 0), (4, 0)];
    fields.extend([header, segment, 1, 0, 0, 0].map(|value| (2, value)));
    let mut program_header = Vec::from([header + segment, ENTRY, ENTRY, size, size, 4].map(|value| (word, value)));
    program_header.insert(if width == Width::Rv32 { 5 } else { 0 }, (4, 0b101));
    fields.extend([(4, 1)].into_iter().chain(program_header).chain(words.iter().map(|&word| (4, word.into()))));
    let mut file = vec![0x7f, b'E', b'L', b'F', class, 1, 1];
    file.resize(16, 0);
    file.extend(packed(fields));
    file
}

/// Lets the segment of an [`executable`] be written too.
pub fn writable(width: Width, mut file: Vec<u8>) -> Vec<u8> {
    file[if width == Width::Rv32 { 52 + 24 } else { 64 + 4 }] = 0b111;
    file
}

/// Adds to an [`executable`] a symbol table, in which `start` is the eight bytes at `ENTRY`.
pub fn with_symbol(width: Width, mut file: Vec<u8>) -> Vec<u8> {
    let (word, symbol_size, section_size) = if width == Width::Rv32 { (4, 16, 40) } else { (8, 24, 64) };
    let names = file.len() as u64;
    file.extend(b"\0start\0\0");
    let (place, kind) = ([(word, ENTRY), (word, 8)], [(1, 0x12), (1, 0), (2, 1)]);
    let symbol = if width == Width::Rv32 { [&place[..], &kind].concat() } else { [&kind[..], &place].concat() };
    file.extend(packed([(8, 0); 3]).take(symbol_size as usize).chain(packed([(4, 1)].into_iter().chain(symbol))));
    let sections = file.len() as u64;
    for [kind, offset, size, link] in [[0; 4], [3, names, 8, 0], [2, names + 8, 2 * symbol_size, 1]] {
        let fields = [(4, 0), (4, kind), (word, 0), (word, 0), (word, offset), (word, size), (4, link), (4, 1)];
        file.extend(packed(fields.into_iter().chain([(word, 1), (word, symbol_size)])));
    }
    let (offset_at, counts_at) = (24 + 2 * word, 34 + 3 * word);
    file.splice(offset_at..offset_at + word, packed([(word, sections)]));
    file.splice(counts_at..counts_at + 6, packed([(2, section_size), (2, 3), (2, 1)]));
    file
}

/// Fields, each a size and a value.
fn packed(fields: impl IntoIterator<Item = (usize, u64)>) -> impl Iterator<Item = u8> {
    fields.into_iter().flat_map(|(size, value)| value.to_le_bytes().into_iter().take(size))
}

/// `isakit run` on the tests' own instruction set.
pub fn simulate(sandbox: &Sandbox, width: Width, arguments: &[&str]) -> Run {
    sandbox.isakit(&[&["run", "-D", width.target(), CUSTOM], arguments].concat())
}

pub fn run_words(width: Width, options: &[&str], words: &[u32]) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("program", executable(width, words));
    simulate(&sandbox, width, &[options, &["program"]].concat())
}
