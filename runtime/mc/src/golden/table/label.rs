//! What a heading such as `rs1`, `rd_out` or `ACC (before)` says of a column of values.

use crate::golden::result::syntax::Base;

const INPUT_WORDS: [&str; 5] = ["in", "input", "before", "old", "initial"];
const OUTPUT_WORDS: [&str; 13] =
    ["out", "output", "after", "new", "next", "final", "expected", "expect", "exp", "result", "results", "res", "wb"];
const HEX_WORDS: [&str; 2] = ["hex", "hexadecimal"];
const DECIMAL_WORDS: [&str; 2] = ["dec", "decimal"];
const IDLE_WORDS: [&str; 8] = ["value", "val", "data", "signed", "unsigned", "as", "of", "register"];
const TRAP_WORDS: [&str; 3] = ["trap", "traps", "exception"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    In,
    Out,
    Unsaid,
}

#[derive(PartialEq, Eq)]
pub(super) enum Subject {
    /// An operand, a register, some `State` or `[ADDRESS]`, or else a name that stands for nothing.
    Named(String),
    /// The instruction's first output.
    Result,
    /// Whether the instruction traps.
    Trap,
}

pub(super) struct Label {
    pub subject: Subject,
    pub direction: Direction,
    pub base: Option<Base>,
}

fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|own| own.eq_ignore_ascii_case(word))
}

impl Label {
    /// `is_known` says which names stand for something. A register has `word_bits` bits or more.
    pub fn read(heading: &str, word_bits: u32, is_known: &dyn Fn(&str) -> bool) -> Option<Self> {
        if !heading.eq_ignore_ascii_case("result") && !heading.contains(' ') && is_known(heading) {
            let direction = if heading.ends_with("_wb") { Direction::Out } else { Direction::Unsaid };
            return Some(Self { subject: Subject::Named(heading.to_owned()), direction, base: None });
        }
        let plain = without_brackets(heading, word_bits);
        let words = plain.split(|it: char| it.is_whitespace() || "_-.,():#$?".contains(it)).filter(|it| !it.is_empty());
        let mut words: Vec<_> = words.flat_map(|word| split_joined(word, is_known)).collect();
        let has = |words: &[&str], list: &[&str]| words.iter().any(|word| is_among(word, list));
        let base =
            has(&words, &HEX_WORDS).then_some(Base::Hex).or(has(&words, &DECIMAL_WORDS).then_some(Base::Decimal));
        let is_in_base =
            |pair: &[&str]| is_among(pair[0], &["in"]) && (has(pair, &HEX_WORDS) || has(pair, &DECIMAL_WORDS));
        if let Some(at) = words.windows(2).position(is_in_base).filter(|_| has(&words, &OUTPUT_WORDS)) {
            words.remove(at);
        }
        let direction = match (has(&words, &INPUT_WORDS), has(&words, &OUTPUT_WORDS)) {
            (false, true) => Direction::Out,
            (true, false) => Direction::In,
            _ => Direction::Unsaid,
        };
        let lists = [&INPUT_WORDS[..], &OUTPUT_WORDS, &HEX_WORDS, &DECIMAL_WORDS, &IDLE_WORDS];
        words.retain(|word| !lists.iter().any(|list| is_among(word, list)));
        Some(match words.join("_") {
            name if is_among(&name, &TRAP_WORDS) => Self { subject: Subject::Trap, direction: Direction::Out, base },
            name if !name.is_empty() => Self { subject: Subject::Named(name), direction, base },
            _ if direction == Direction::Out => Self { subject: Subject::Result, direction, base },
            _ => return None,
        })
    }

    pub fn name(&self) -> Option<&str> {
        if let Subject::Named(name) = &self.subject { Some(name) } else { None }
    }
}

/// Drops a range that covers a whole register, as in `rs1[31:0]`, and the brackets around a word, as in `[hex]`.
fn without_brackets(heading: &str, word_bits: u32) -> String {
    let part = |part: &str| {
        let Some((before, inside)) = part.strip_suffix(']').and_then(|part| part.rsplit_once('[')) else {
            return part.to_owned();
        };
        match inside.strip_suffix(":0").and_then(|high| high.parse::<u32>().ok()) {
            Some(high) if high >= word_bits - 1 => format!("{before} "),
            _ if inside.starts_with(char::is_alphabetic) => format!("{before} {inside} "),
            _ => part.to_owned(),
        }
    };
    heading.split_inclusive(']').map(part).collect()
}

/// The two words of `rdOut`, `rdout` or `ExpectedResult`.
fn split_joined<'a>(word: &'a str, is_known: &dyn Fn(&str) -> bool) -> Vec<&'a str> {
    let is_term = |part: &str| [&INPUT_WORDS[..], &OUTPUT_WORDS, &IDLE_WORDS].iter().any(|list| is_among(part, list));
    let is_whole = |part: &str| is_term(part) || is_known(part);
    let halves = |(at, _): (usize, char)| {
        let (first, second) = word.split_at(at);
        let is_marked = first.ends_with(|it: char| !it.is_uppercase()) && second.starts_with(char::is_uppercase);
        let fits =
            (is_term(second) && (is_marked || is_whole(first))) || (is_term(first) && (is_marked || is_whole(second)));
        fits.then(|| vec![first, second])
    };
    word.char_indices().skip(1).find_map(halves).filter(|_| !is_whole(word)).unwrap_or_else(|| vec![word])
}
