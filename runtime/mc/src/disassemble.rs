//! Bytes written as text, to instructions.

use std::iter::repeat;
use std::ops::Range;

use isakit_runtime::{Backend, DecodeError, Encoding, PrintOptions};

use crate::located::span_of;
use crate::scanner::split_comment;
use crate::{HexError, Located, hex, notation};

/// What stands at one place in the bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Disassembled {
    /// An instruction.
    #[non_exhaustive]
    Instruction {
        /// Its mnemonic, a tab and its operands.
        text: String,
        /// The `SoftFail` bits in which the word differs from the instruction's own encoding.
        soft_fail_bits: u64,
    },
    /// Bytes that are no instruction.
    #[non_exhaustive]
    Invalid {
        /// The bytes, in memory order.
        bytes: Vec<u8>,
        /// What is wrong with them.
        error: DecodeError,
    },
}

/// Bytes that follow one another in memory, and where each was written.
#[derive(Default)]
struct Run {
    bytes: Vec<u8>,
    /// For each byte, the number that it is a part of.
    tokens: Vec<Token>,
    /// Brackets keep a fault from spoiling the bytes after them.
    bracketed: bool,
}

/// A byte or a word in the text.
#[derive(Clone, PartialEq, Eq)]
struct Token {
    span: Range<usize>,
    size: usize,
    has_odd_digits: bool,
    has_leading_zero: bool,
    line: usize,
}

impl Run {
    /// The first number of the instruction in `bytes`, if it seems to have lost its leading zeros, so that the
    /// instruction would take its other bytes from the next. Parcels and bytes may spell one instruction together.
    fn short_word(&self, bytes: Range<usize>, parcel_size: usize) -> Option<&Token> {
        let (first, last) = (&self.tokens[bytes.start], &self.tokens[bytes.end - 1]);
        let next = self.tokens[bytes.clone()].iter().find(|&token| token != first)?;
        let is_ragged = !first.size.is_multiple_of(parcel_size) || (first.has_odd_digits && first.size > 1);
        let ends_inside_longer = last.size > first.size && self.tokens.get(bytes.end) == Some(last);
        let is_short = if first.size == 1 { is_ragged && next.size > 1 } else { is_ragged || ends_inside_longer };
        is_short.then_some(first)
    }

    /// Whether the instruction in `bytes` starts with a number that is an instruction by itself, if it has lost its
    /// leading zeros.
    fn is_ambiguous(&self, backend: Backend, bytes: Range<usize>) -> bool {
        let (first, last) = (&self.tokens[bytes.start], &self.tokens[bytes.end - 1]);
        let starts_here = bytes.start == 0 || self.tokens[bytes.start - 1] != *first;
        // Listings write an instruction of three parcels or more so.
        let is_listed = bytes.len() > 2 * first.size && first.line == last.line;
        // A line that keeps the zero of one number has not dropped those of the number before it.
        let keeps_zeros =
            last.has_leading_zero && first.line == last.line && !self.is_an_instruction(backend, bytes.end - 1);
        starts_here
            && first != last
            && first.size > 1
            && !is_listed
            && !keeps_zeros
            && self.is_an_instruction(backend, bytes.start)
    }

    /// Whether the run may as well be a column of words, each so small that it looks like a byte.
    fn is_a_column_of_small_words(&self, backend: Backend) -> bool {
        let is_word = |(at, token): (usize, &Token)| {
            token.size == 1 && !token.has_leading_zero && self.is_an_instruction(backend, at)
        };
        backend.parcel_size() > 1
            && self.tokens.len() > 1
            && self.tokens.windows(2).all(|pair| pair[0].line != pair[1].line)
            && self.tokens.iter().enumerate().all(is_word)
    }

    /// Whether the number that has the byte `at` is a whole instruction with more zeros before it.
    fn is_an_instruction(&self, backend: Backend, at: usize) -> bool {
        let (size, order) = (self.tokens[at].size, backend.byte_order());
        let start = self.tokens.partition_point(|token| token.span.start < self.tokens[at].span.start);
        let Some(number) = Encoding::from_bytes(&self.bytes[start..start + size], order) else { return false };
        let decodes = |size| backend.decode(Encoding::new(number.word(), size, order).as_bytes());
        (size + 1..=8).any(|size| decodes(size).is_ok_and(|decoded| decoded.size == size))
    }
}

/// Disassembles bytes such as `0x2b,0x75`, `[0x2b 0x75]` or `2b 75`, and words such as `09f5752b`.
///
/// Nothing is decoded if any of the text is not hex, since it would be unknown where instructions start.
pub fn disassemble_hex(
    backend: Backend,
    text: &str,
    options: &PrintOptions,
) -> Result<Vec<Located<Disassembled>>, Vec<Located<HexError>>> {
    let mut found = Vec::new();
    for run in read(backend, text)? {
        let ambiguous = |bytes: Range<usize>| {
            let span = run.tokens[bytes.start].span.start..run.tokens[bytes.end - 1].span.end;
            Err(vec![Located::new(span, HexError::Ambiguous)])
        };
        if run.is_a_column_of_small_words(backend) {
            return ambiguous(0..2);
        }
        let mut at = 0;
        while at < run.bytes.len() {
            let rest = &run.bytes[at..];
            let (size, value) = next(backend, rest, options);
            let is_invalid = matches!(value, Disassembled::Invalid { .. });
            if let Some(token) = run.short_word(at..at + size, backend.parcel_size()) {
                return Err(vec![Located::new(token.span.clone(), HexError::ShortWord)]);
            }
            if run.is_ambiguous(backend, at..at + size) {
                return ambiguous(at..at + size);
            }
            found.push(Located::new(run.tokens[at].span.start..run.tokens[at + size - 1].span.end, value));
            at += if is_invalid && run.bracketed { rest.len() } else { size };
        }
    }
    Ok(found)
}

/// What `bytes` begin with, and how many of them that takes.
fn next(backend: Backend, bytes: &[u8], options: &PrintOptions) -> (usize, Disassembled) {
    match backend.decode(bytes) {
        Ok(decoded) => {
            let written = Encoding::from_bytes(&bytes[..decoded.size], backend.byte_order());
            let soft_fail_bits = match (written, backend.instruction(decoded.inst.opcode)) {
                (Some(written), Some(own)) => (written.word() ^ own.example().word()) & own.soft_fail_bits(),
                _ => 0,
            };
            let text = notation::print(backend, &decoded.inst, options);
            (decoded.size, Disassembled::Instruction { text, soft_fail_bits })
        }
        Err(error @ (DecodeError::Unknown { size } | DecodeError::Truncated { size })) => {
            let taken = size.clamp(1, bytes.len());
            let error = if size > taken { DecodeError::Truncated { size } } else { error };
            (taken, Disassembled::Invalid { bytes: bytes[..taken].to_vec(), error })
        }
    }
}

fn read(backend: Backend, text: &str) -> Result<Vec<Run>, Vec<Located<HexError>>> {
    let (mut runs, mut run, mut errors) = (Vec::new(), Run::default(), Vec::new());
    let mut open = None;
    let code = text.lines().map(|line| split_comment(line, backend.comment()).0);
    for (line, piece) in code.enumerate().flat_map(|(line, code)| repeat(line).zip(code.split_inclusive(['[', ']']))) {
        let (numbers, bracket) = piece.split_at(piece.find(['[', ']']).unwrap_or(piece.len()));
        for token in hex::tokens(numbers).flat_map(|token| token.split("\\x")).filter(|token| !token.is_empty()) {
            match hex::word(token, backend.byte_order()) {
                Ok(word) => {
                    run.bytes.extend(word.as_bytes());
                    let (span, size) = (span_of(text, token), word.as_bytes().len());
                    let has_odd_digits = hex::has_odd_digits(token);
                    let has_leading_zero = !has_odd_digits && word.word() >> (8 * size - 4) == 0;
                    run.tokens.resize(run.bytes.len(), Token { span, size, has_odd_digits, has_leading_zero, line });
                }
                Err(error) => errors.push(Located::at(text, token, error)),
            }
        }
        let unmatched = match bracket {
            "[" => open.replace(bracket),
            "]" => open.take().is_none().then_some(bracket),
            _ => continue,
        };
        errors.extend(unmatched.map(|bracket| Located::at(text, bracket, HexError::Bracket)));
        runs.push(std::mem::replace(&mut run, Run { bracketed: open.is_some(), ..Run::default() }));
    }
    errors.extend(open.map(|bracket| Located::at(text, bracket, HexError::Bracket)));
    runs.push(run);
    if errors.is_empty() { Ok(runs) } else { Err(errors) }
}
