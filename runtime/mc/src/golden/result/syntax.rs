//! Reads `a0=1 [0x10]=0x02 -> a0=3`, and the numbers in it.

use isakit_runtime::Trap;

use super::{Computation, Ending, Number, ResultFault, Setting, Target};
use crate::Located;
use crate::golden::Fault;
use crate::golden::comment::strip_keyword;
use crate::golden::vector::Statement;
use crate::located::span_of;

const ARROWS: [&str; 3] = ["->", "=>", "→"];

/// How digits with no prefix are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Decimal,
    Hex,
}

/// The two sides of a claim.
pub fn split_arrow(claim: &str) -> Option<(&str, &str)> {
    ARROWS.iter().find_map(|arrow| claim.split_once(arrow))
}

/// Whether a claim starts as a result does, and not as prose.
pub fn is_well_begun(claim: &str) -> bool {
    split_arrow(claim).is_some_and(|(before, after)| {
        let first = [before, after].map(|side| side.trim_matches(is_separator)).into_iter().find(|it| !it.is_empty());
        let item = first.map_or("", |side| &side[..item_length(side)]);
        ending(item).is_some() || item.split_once('=').is_some_and(|(_, it)| number(it.trim(), Base::Decimal).is_some())
    })
}

/// `text` is the whole file.
pub fn read(text: &str, statement: Statement, (before, after): (&str, &str)) -> Result<Computation, Located<Fault>> {
    let mut computation = Computation { statement, before: Vec::new(), after: Vec::new(), ending: Ending::Finishes };
    for (side, is_after) in [(before, false), (after, true)] {
        let mut rest = side.trim_matches(is_separator);
        while !rest.is_empty() {
            let (item, more) = rest.split_at(item_length(rest));
            let located = |fault| Located::at(text, item, Fault::Result(fault));
            match (item.split_once('='), ending(item).filter(|_| is_after)) {
                (_, Some(ending)) => computation.ending = ending,
                (Some((name, value)), None) => {
                    let setting = setting(name.trim(), value.trim(), Base::Decimal).map_err(located)?;
                    let list = if is_after { &mut computation.after } else { &mut computation.before };
                    list.push(Located::new(span_of(text, item), setting));
                }
                (None, None) => return Err(located(ResultFault::Syntax)),
            }
            rest = more.trim_start_matches(is_separator);
        }
    }
    Ok(computation)
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';')
}

/// An item ends at a separator, but for the spaces around its `=`.
fn item_length(text: &str) -> usize {
    let ends = |&(at, character): &(usize, char)| {
        let is_inside = text[..at].trim_end().ends_with('=') || text[at..].trim_start().starts_with('=');
        is_separator(character) && !(character.is_whitespace() && is_inside)
    };
    text.char_indices().filter(|(_, it)| is_separator(*it)).find(ends).map_or(text.len(), |(at, _)| at)
}

/// `trap`, or `trap(Illegal)`.
pub fn ending(item: &str) -> Option<Ending> {
    let cause = match strip_keyword(item, "trap")?.to_ascii_lowercase().as_str() {
        "" => None,
        "(illegal)" => Some(Trap::Illegal),
        "(envcall)" => Some(Trap::EnvCall),
        "(breakpoint)" => Some(Trap::Breakpoint),
        "(misaligned)" => Some(Trap::Misaligned),
        _ => return None,
    };
    Some(Ending::Traps(cause))
}

pub fn setting(name: &str, value: &str, base: Base) -> Result<Setting, ResultFault> {
    let read = |text: &str, base| number(text, base).ok_or_else(|| ResultFault::Number(text.to_owned()));
    let value = read(value, base)?;
    if let Some(size) = value.size.filter(|&size| value.magnitude.checked_shr(size).is_some_and(|rest| rest != 0)) {
        return Err(ResultFault::TooWide(size));
    }
    let Some(address) = name.strip_prefix('[').and_then(|name| name.strip_suffix(']')) else {
        return Ok(Setting { target: Target::Name(name.to_owned()), value });
    };
    let address = read(address, Base::Decimal)?.in_bits(u64::BITS).ok_or(ResultFault::TooWide(u64::BITS))? as u64;
    let digits = value.hex_digits.filter(|digits| matches!(digits, 2 | 4 | 8 | 16 | 32)).ok_or(ResultFault::Size)?;
    Ok(Setting { target: Target::Memory { address, size: digits / 2 }, value })
}

/// Whether it is meant as a number, though it may be a fraction or have its digits in groups.
pub fn is_like_a_number(text: &str) -> bool {
    let is_part = |it: char| it.is_numeric() || it.is_whitespace() || ".,'’+-−eE()".contains(it);
    number(text, Base::Hex).is_some() || (text.contains(char::is_numeric) && text.chars().all(is_part))
}

/// As C or Verilog writes it: `-5`, `0x1f`, `0b101`, `32'hdead_beef`.
pub fn number(text: &str, base: Base) -> Option<Number> {
    let text = text.to_ascii_lowercase().replace('_', "");
    // `1.000` may be a thousand.
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|point| text.strip_suffix(point));
    let (text, has_point) = (whole.unwrap_or(&text), whole.is_some());
    let unsigned = text.strip_prefix(['-', '−']);
    let digits = unsigned.or(text.strip_prefix('+')).unwrap_or(text);
    let in_verilog = digits.split_once('\'').filter(|(size, _)| size.bytes().all(|it| it.is_ascii_digit()));
    let (radix, digits) = match in_verilog.map_or(digits.split_at_checked(2), |(_, rest)| rest.split_at_checked(1)) {
        Some(("0x" | "h", digits)) => (16, digits),
        Some(("0b", digits)) if base == Base::Decimal => (2, digits),
        Some(("b", digits)) if in_verilog.is_some() => (2, digits),
        Some(("d", digits)) if in_verilog.is_some() => (10, digits),
        _ => (if base == Base::Hex { 16 } else { 10 }, digits),
    };
    let magnitude = u128::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    let size = in_verilog.filter(|(size, _)| !size.is_empty()).map(|(size, _)| size.parse::<u32>()).transpose().ok()?;
    let hex_digits = size.map(|size| size.div_ceil(4) as usize).or((radix == 16).then_some(digits.len()));
    Some(Number { magnitude, is_negative: unsigned.is_some(), hex_digits, size, has_point })
}
