//! Parses one line of a commit log, as Spike or a testbench writes it.

use std::ops::Range;

use super::commit::Target;

/// A commit is looked for at only so many places in a line, so that no line takes quadratic time.
const MOST_CORES: usize = 8;

/// Something, and the bytes of its line that it was read from.
#[derive(Clone, Debug)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Range<usize>,
}

/// A commit. A load's value is zero.
#[derive(Debug)]
pub struct Line {
    pub(super) hart: Option<Spanned<u64>>,
    pub(super) privilege: Option<Spanned<u8>>,
    pub(super) pc: Spanned<u64>,
    pub(super) word: Spanned<u64>,
    pub(super) entries: Vec<Spanned<(Target, u128)>>,
}

/// Why a line is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    Expected(&'static str),
    /// Verilog's `x` or `z` stands for a digit.
    UnknownBits,
    TooWide,
    TooLong,
    OtherHart,
}

type Parsed<T> = Result<T, Spanned<Problem>>;

/// The words of a line. Brackets part them as spaces do.
#[derive(Clone)]
struct Words<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Words<'t> {
    /// At the end it is empty.
    fn take(&mut self) -> Spanned<&'t str> {
        let rest = self.text[self.at..].trim_start();
        let start = self.text.len() - rest.len();
        let length = rest.find(|it: char| it.is_whitespace() || it == '(' || it == ')').unwrap_or(rest.len());
        self.at = start + if rest.starts_with(['(', ')']) { 1 } else { length };
        Spanned { value: &self.text[start..self.at], span: start..self.at }
    }

    fn peek<const N: usize>(&self) -> [&'t str; N] {
        let mut words = self.clone();
        [(); N].map(|()| words.take().value)
    }

    fn expect(&mut self, word: &str, wanted: &'static str) -> Parsed<()> {
        let Spanned { value, span } = self.take();
        if value == word { Ok(()) } else { Err(Spanned { value: Problem::Expected(wanted), span }) }
    }

    fn number<T: TryFrom<u128>>(&mut self, wanted: &'static str) -> Parsed<Spanned<T>> {
        let Spanned { value: word, span } = self.take();
        let digits = without_prefix(word).unwrap_or(word);
        let problem = if is_hex(digits) {
            match u128::from_str_radix(digits, 16).ok().and_then(|value| value.try_into().ok()) {
                Some(value) => return Ok(Spanned { value, span }),
                None => Problem::TooWide,
            }
        } else if digits != word && !digits.is_empty() && digits.chars().all(is_verilog_digit) {
            Problem::UnknownBits
        } else {
            Problem::Expected(wanted)
        };
        Err(Spanned { value: problem, span })
    }
}

impl Line {
    /// `None` for a line that is no commit.
    pub(super) fn parse(text: &str) -> Parsed<Option<Self>> {
        let starts = cores(text).take(MOST_CORES).map(|(hart, end)| (Some(hart), end)).chain([(None, 0)]);
        let mut found = starts.filter_map(|(hart, at)| {
            let words = Words { text, at };
            Some((starts_commit(&words, hart.is_some())?, hart, words))
        });
        let Some((has_privilege, hart, mut words)) = found.next() else { return Ok(None) };
        let privilege = has_privilege.then(|| words.take());
        let privilege = privilege.map(|Spanned { value, span }| Spanned { value: value.as_bytes()[0] - b'0', span });
        let pc = words.number("the pc")?;
        words.expect("(", "`(` and the instruction's word")?;
        let word = words.number("the instruction's word")?;
        words.expect(")", "`)`")?;
        // The lines of `spike -l` have no privilege level, and go on with assembly.
        if !has_privilege && !matches!(words.peek(), [""]) && !starts_entry(&words) {
            return Ok(None);
        }
        let mut entries = Vec::new();
        while words.peek() != [""] {
            entries.push(entry(&mut words)?);
        }
        Ok(Some(Self { hart, privilege, pc, word, entries }))
    }
}

/// If a commit starts here, whether it has a privilege level.
fn starts_commit(words: &Words<'_>, has_core: bool) -> Option<bool> {
    let [first, second, third, fourth] = words.peek();
    let has_privilege = first.len() == 1 && decimal(first).is_some() && second != "(";
    let (pc, next) = if has_privilege { (second, third) } else { (first, second) };
    let has_prefix = without_prefix(pc).is_some();
    let is_commit = match has_core {
        true => has_privilege && has_prefix || next == "(" && (has_prefix || is_hex(pc)),
        // Older versions of Spike name no core.
        false => has_privilege && has_prefix && next == "(" && without_prefix(fourth).is_some(),
    };
    is_commit.then_some(has_privilege)
}

/// The number in each `core 0:`, and where that ends. What the program has printed may come first on the line.
fn cores(text: &str) -> impl Iterator<Item = (Spanned<u64>, usize)> {
    text.match_indices("core").filter_map(|(start, word)| {
        let rest = text[start + word.len()..].trim_start();
        let digits = rest.find(|it: char| !it.is_ascii_digit()).filter(|&end| rest[end..].starts_with(':'))?;
        let end = text.len() - rest.len() + digits;
        Some((Spanned { value: decimal(&rest[..digits])?, span: start..end }, end + 1))
    })
}

fn starts_entry(words: &Words<'_>) -> bool {
    words.peek::<1>()[0].eq_ignore_ascii_case("mem") || register(&mut words.clone()).is_some()
}

fn entry(words: &mut Words<'_>) -> Parsed<Spanned<(Target, u128)>> {
    let Spanned { value: first, span } = words.clone().take();
    let value = if first.eq_ignore_ascii_case("mem") {
        words.take();
        let [address, next] = words.peek();
        // With no `0x`, `f10` could be a value or a register. Spike has no register after `mem`.
        let is_store = without_prefix(next).is_some() || without_prefix(address).is_none() && is_hex(next);
        let address = words.number("an address")?.value;
        if is_store { (Target::Store(address), words.number("a value")?.value) } else { (Target::Load(address), 0) }
    } else {
        let wanted = Problem::Expected("a register such as `x5`, `f5` or `c768_mstatus`, or `mem`");
        (register(words).ok_or(Spanned { value: wanted, span: span.clone() })?, words.number("a value")?.value)
    };
    Ok(Spanned { value, span: span.start..words.at })
}

fn register(words: &mut Words<'_>) -> Option<Target> {
    let (letter, rest) = words.take().value.split_at_checked(1)?;
    // Older versions of Spike write `x 5`.
    let rest = if rest.is_empty() { words.take().value } else { rest };
    let below = |digits, end| decimal(digits).filter(|&number| number < end);
    match letter {
        "x" | "X" => Some(Target::Integer(below(rest, 32)? as usize)),
        "f" | "F" => Some(Target::Float(below(rest, 32)? as usize)),
        "c" | "C" => Some(Target::Csr(below(rest.split('_').next()?, 1 << 12)? as u16)),
        _ => None,
    }
}

fn without_prefix(word: &str) -> Option<&str> {
    word.strip_prefix("0x").or_else(|| word.strip_prefix("0X"))
}

fn is_hex(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_verilog_digit(digit: char) -> bool {
    digit.is_ascii_hexdigit() || "xXzZ".contains(digit)
}

fn decimal(word: &str) -> Option<u64> {
    word.parse().ok().filter(|_| !word.starts_with('+'))
}
