//! Tells what a table's other columns of numbers are: instruction words, which must agree with the checked ones, or
//! addresses, ids and results, which claim nothing.

use isakit_runtime::{Backend, Encoding, Parsed};

use super::heading::Heading;
use super::row::Row;
use crate::golden::pattern::Pattern;
use crate::hex;

/// A row, and the word of it that is checked.
pub(super) struct Checked<'r, 'a> {
    pub row: &'r Row<'a>,
    pub word: Encoding,
    /// How many digits the word is written with.
    pub digits: usize,
    /// What the row's instruction assembles to.
    pub parsed: Option<Parsed>,
}

/// How much a number has of a second word for its row. More is more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    /// It has too few digits.
    Short,
    /// It has enough digits, and no more than that.
    Wide,
    /// It is a word of one parcel, as most numbers of that width are, beside a longer instruction.
    OtherParcel,
    /// It is a word of one parcel, beside another.
    Parcel,
    /// It announces its own length of several parcels.
    Whole,
    /// It has much of the checked word, or is that with its bytes reversed.
    Similar,
    /// It is within a few bits of the checked word.
    Near,
    /// It is the checked word, or another encoding of the row's instruction.
    Same,
}

/// A cell that holds a number.
#[derive(Clone, Copy)]
pub(super) struct Number {
    value: u64,
    pub likeness: Likeness,
    /// Whether it cannot be decimal.
    pub has_letters: bool,
}

impl Number {
    pub fn read(backend: Backend, checked: &Checked<'_, '_>, column: usize) -> Option<Self> {
        let text = checked.row.digits(column)?.split(['(', '#', '*', '?']).next()?.trim();
        let (word, size) = (checked.word.word(), checked.word.as_bytes().len());
        if hex::is_scientific(text) {
            return Some(Self { value: 0, likeness: Likeness::Wide, has_letters: false });
        }
        let in_binary = hex::in_binary(text).filter(|&(_, bits)| bits == 8 * size || bits > 16);
        let (written, digits) = match in_binary {
            Some((value, bits)) => (Pattern::exactly(Encoding::new(value, bits / 8, backend.byte_order())), bits / 4),
            None if !text.contains(|it: char| it.is_ascii_digit()) && text.len() < 8 => return None,
            None => (Pattern::read(&hex::mend(text), backend.byte_order()).ok()?, hex::digit_count(text)),
        };
        let own = written.announced(backend);
        let value = written.bytes.word();
        let likeness = if value == word
            || text.parse() == Ok(word)
            || own.is_some_and(|it| checked.is_met_by(backend, it))
        {
            Likeness::Same
        } else if digits < checked.digits.min(2 * size - 1) && digits != 2 * backend.parcel_size() {
            Likeness::Short
        } else {
            checked.compare(backend, written, own.filter(|own| digits <= checked.digits.max(2 * own.size())), digits)
        };
        (!written.has_fixup()).then_some(Self { value, likeness, has_letters: text.parse::<u64>().is_err() })
    }

    /// A row's number may happen to be its word.
    fn is_chance(self) -> bool {
        self.likeness == Likeness::Same && self.value <= 0xff
    }

    /// Whether it says enough by itself that its column holds words.
    fn is_telling(self) -> bool {
        self.likeness >= Likeness::Near && self.value > 0xffff
    }
}

impl Checked<'_, '_> {
    fn is_met_by(&self, backend: Backend, pattern: Pattern) -> bool {
        let is_expansion = |parsed: &Parsed| {
            backend.decode(pattern.bytes.as_bytes()).is_ok_and(|wide| backend.stands_for(&parsed.inst, &wide.inst))
        };
        self.parsed.is_some_and(|parsed| pattern.is_of(backend, &parsed) || is_expansion(&parsed))
    }

    /// `own` is the number at the length that it announces, if it is written so.
    fn compare(&self, backend: Backend, written: Pattern, own: Option<Pattern>, digits: usize) -> Likeness {
        const NEAR: u32 = 4;
        let (value, word, size) = (written.bytes.word(), self.word.word(), self.word.as_bytes().len());
        let is_full = digits + 1 >= 2 * size;
        let is_sized = written.size() == size || own.is_some_and(|own| own.size() == size);
        let (differing, shared) = ((value ^ word).count_ones(), (value & word).count_ones());
        let is_akin = is_sized && (is_full || value > 0xff) && shared >= differing.min(NEAR);
        // Results are often small numbers, of either sign.
        let is_small = |number: u64| number.min(!number << (64 - 8 * size) >> (64 - 8 * size)) <= 0xfff;
        match own.map(|own| own.size()) {
            _ if is_akin && differing <= NEAR => Likeness::Near,
            _ if is_akin && 3 * differing as usize <= 8 * size => Likeness::Similar,
            _ if written.bytes.as_bytes().iter().rev().eq(self.word.as_bytes()) => Likeness::Similar,
            Some(own) if own == backend.parcel_size() && digits + 1 >= 2 * own => {
                if own == size {
                    Likeness::Parcel
                } else {
                    Likeness::OtherParcel
                }
            }
            Some(own) if digits >= self.digits.min(2 * own - 1) && digits > 2 * backend.parcel_size() => {
                if is_small(value) && !is_small(word) { Likeness::Wide } else { Likeness::Whole }
            }
            _ if is_full => Likeness::Wide,
            _ => Likeness::Short,
        }
    }
}

/// What a column is taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    /// Instruction words.
    Words,
    /// Addresses, ids, masks or remarks.
    Aside,
    /// What its heading calls an aside, though it is much like the checked words.
    Doubtful,
    /// Numbers of some other kind, among which a second vector's word may stand.
    Mixed,
}

impl Content {
    pub fn of(heading: Heading, numbers: &[Number]) -> Self {
        let most = |test: &dyn Fn(&Number) -> bool| 2 * numbers.iter().filter(|it| test(it)).count() > numbers.len();
        let most_are = |least: Likeness| most(&|number| number.likeness >= least && !number.is_chance());
        let is_word = |number: &Number| match number.likeness {
            // With no heading, it must not pass for a decimal id or an aligned address.
            Likeness::Parcel => heading != Heading::Missing || (number.has_letters && number.value % 2 == 1),
            Likeness::OtherParcel => heading != Heading::Missing && number.has_letters,
            likeness => likeness >= Likeness::Whole && !number.is_chance(),
        };
        let holds_words = match heading {
            Heading::Either if most(&|it| it.is_telling()) => true,
            Heading::Aside | Heading::Either if most(&|it| it.likeness == Likeness::Near) && !counts_up(numbers) => {
                return Self::Doubtful;
            }
            Heading::Aside | Heading::Either => return Self::Aside,
            Heading::Words => {
                most_are(Likeness::Wide) || numbers.iter().any(|it| it.likeness >= Likeness::Near && !it.is_chance())
            }
            // About one result in five announces its own length by chance.
            Heading::Data if numbers.len() > 3 && numbers.iter().all(|it| it.likeness >= Likeness::Whole) => true,
            Heading::Data => most_are(Likeness::Similar) && most(&|it| it.value > 0xff),
            _ if counts_up(numbers) && numbers.iter().any(|it| it.likeness < Likeness::Similar) => return Self::Aside,
            _ => most(&is_word) || numbers.iter().any(|it| it.is_telling()),
        };
        if holds_words { Self::Words } else { Self::Mixed }
    }
}

/// Whether numbers rise as ids do, in small steps, or as addresses do, in even ones.
fn counts_up(numbers: &[Number]) -> bool {
    let rises = |pair: &&[Number]| {
        let step = pair[1].value.wrapping_sub(pair[0].value);
        pair[1].value > pair[0].value && (step <= 16 || (pair[0].value | pair[1].value).is_multiple_of(2))
    };
    numbers.len() > 1 && 3 * numbers.windows(2).filter(rises).count() >= 2 * (numbers.len() - 1)
}
