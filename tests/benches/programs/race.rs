//! Decodes the instructions of a `.text` section with three decoders. Each peer knows only part of RV64GC, so each
//! race is on the instructions that the peer decodes.

use std::hint::black_box;
use std::time::Instant;

use raki::{Decode, Isa};

/// Each takes an instruction in the low bits of a word, and keeps the whole result alive.
fn ours(word: u32) -> bool {
    black_box(&rv64gc::decode(&word.to_le_bytes())).is_ok()
}

fn riscv_decode(word: u32) -> bool {
    black_box(&riscv_decode::decode(word)).is_ok()
}

fn raki(word: u32) -> bool {
    black_box(&if word & 3 == 3 { word.decode(Isa::Rv64) } else { (word as u16).decode(Isa::Rv64) }).is_ok()
}

#[inline(never)]
fn nanoseconds_each(words: &[u32], decode: impl Fn(u32) -> bool) -> f64 {
    let start = Instant::now();
    assert_eq!(words.iter().filter(|&&word| decode(word)).count(), words.len());
    start.elapsed().as_secs_f64() * 1e9 / words.len() as f64
}

fn race(name: &str, all: &[u32], peer: impl Fn(u32) -> bool + Copy + std::panic::RefUnwindSafe) {
    let takes = |word| std::panic::catch_unwind(|| peer(word)).unwrap_or(false);
    let words: Vec<u32> = all.iter().copied().filter(|&word| ours(word) && takes(word)).collect();
    let rounds = (0..101).map(|_| (nanoseconds_each(&words, ours), nanoseconds_each(&words, peer)));
    let (mine, theirs): (Vec<_>, Vec<_>) = rounds.unzip();
    let [mine, theirs] = [mine, theirs].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    println!("  on the {} of {} instructions that {name} decodes:", words.len(), all.len());
    println!("    generated: {mine:.2} ns each, {name}: {theirs:.2} ns, ratio: {:.2}", mine / theirs);
}

fn main() {
    let text = std::fs::read(std::env::args().nth(1).unwrap()).unwrap();
    let mut parcels = text.chunks_exact(2).map(|pair| u32::from(u16::from_le_bytes([pair[0], pair[1]])));
    let words = std::iter::from_fn(|| parcels.next().and_then(|low| if low & 3 == 3 { Some(low | parcels.next()? << 16) } else { Some(low) }));
    let words: Vec<u32> = words.collect();
    std::panic::set_hook(Box::new(|_| {}));
    race("riscv-decode", &words, riscv_decode);
    race("raki", &words, raki);
}
