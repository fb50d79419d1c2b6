//! Mutation by words and lines, which gets past a parser far more often than mutation by bytes does.

use fastrand::Rng;

/// The edges of each width, and small numbers.
const NUMBERS: &str = "0 1 2 3 7 8 12 16 31 32 33 63 64 65 127 128 129 255 256 65535 65536 -1 -2 -128 2147483647 \
    2147483648 -2147483648 4294967295 4294967296 9223372036854775807 -9223372036854775808 18446744073709551615 \
    0x8000000000000000 0xffffffffffffffff 340282366920938463463374607431768211455";

/// As libFuzzer's mutator: changes the first `size` bytes of `data`, and returns their new number.
pub fn mutate(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let rng = &mut Rng::with_seed(seed.into());
    let text = &data[..size];
    let changed = match rng.u8(..8) {
        _ if text.is_empty() => None,
        0..4 => Some(change_a_word(text, rng)),
        4..6 => Some(move_a_piece(text.split_inclusive(|&byte| byte == b'\n').collect(), rng)),
        _ => None,
    };
    match changed.filter(|changed| changed.len() <= most) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
}

#[derive(PartialEq)]
enum Kind {
    Number,
    Name,
    Space,
    Sign,
}

fn kind(token: &[u8]) -> Kind {
    match token[0] {
        b'0'..=b'9' => Kind::Number,
        b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.. => Kind::Name,
        b' ' | b'\t' | b'\n' => Kind::Space,
        _ => Kind::Sign,
    }
}

fn change_a_word(text: &[u8], rng: &mut Rng) -> Vec<u8> {
    let is_in_word = |byte: u8| matches!(kind(&[byte]), Kind::Number | Kind::Name);
    let mut tokens: Vec<_> = text.chunk_by(|&a, &b| is_in_word(a) && is_in_word(b)).collect();
    let visible: Vec<_> = (0..tokens.len()).filter(|&at| kind(tokens[at]) != Kind::Space).collect();
    let Some(at) = rng.choice(visible).filter(|_| rng.u8(..8) > 0) else { return move_a_piece(tokens, rng) };
    let alike: Vec<_> = match kind(tokens[at]) {
        Kind::Number if rng.bool() => NUMBERS.split(' ').map(str::as_bytes).collect(),
        wanted => tokens.iter().copied().filter(|token| kind(token) == wanted).collect(),
    };
    tokens[at] = alike[rng.usize(..alike.len())];
    tokens.concat()
}

/// Deletes, copies or swaps.
fn move_a_piece(mut pieces: Vec<&[u8]>, rng: &mut Rng) -> Vec<u8> {
    let (from, to) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
    match rng.u8(..3) {
        0 => drop(pieces.remove(from)),
        1 => pieces.insert(to, pieces[from]),
        _ => pieces.swap(from, to),
    }
    pieces.concat()
}
