//! Bytes and words as people write them in hex.

use isakit_runtime::{ByteOrder, Encoding};

/// The digits of a 64-bit word.
const MOST_DIGITS: usize = 16;

/// Why some text is not bytes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HexError {
    /// It is no hex number.
    #[error("`{0}` is not a byte or a word in hex")]
    NotHex(String),
    /// It has more digits than any word.
    #[error("this is longer than a 64-bit word: put spaces between its words or bytes")]
    TooLong,
    /// A spreadsheet took hex digits for a number or a date.
    #[error("a spreadsheet has turned these digits into `{0}`: format the column as text, and type them again")]
    Reformatted(String),
    /// It is the instruction's word in decimal.
    #[error("`{0}` is this instruction's word in decimal: write it in hex")]
    Decimal(String),
    /// It is a word in binary.
    #[error("this word is in binary: write it in hex")]
    Binary,
    /// A word is shorter than the instruction that it starts, and what follows it is not the rest.
    #[error("this word is too short for the instruction that it starts: write its leading zeros")]
    ShortWord,
    /// Numbers are one instruction together, and also one each if their leading zeros are lost.
    #[error("these numbers may be the parts of one instruction, or words that have lost their leading zeros")]
    Ambiguous,
    /// A bracket has no partner.
    #[error("this bracket has no partner")]
    Bracket,
}

/// Whether `text` is hex digits and nothing else.
pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether a number's digits make no whole bytes.
pub(crate) fn has_odd_digits(token: &str) -> bool {
    let digits = token.strip_prefix("0x").or(token.strip_prefix("0X")).unwrap_or(token);
    is_digits(digits) && digits.len() % 2 == 1
}

/// How many hex digits some numbers are written with.
pub(crate) fn digit_count(text: &str) -> usize {
    let digits = |token: &str| token.rsplit(['x', 'X', '\'']).next().unwrap_or(token).matches(is_digit).count();
    tokens(text).map(digits).sum()
}

fn is_digit(character: char) -> bool {
    character.is_ascii_hexdigit()
}

/// `text` with digits for the letters that are typed or scanned in their place, and with no underscores.
pub(crate) fn mend(text: &str) -> String {
    text.replace(['O', 'o'], "0").replace(['l', 'I'], "1").replace('_', "")
}

/// The value of some whole bytes in binary, maybe in fields, and the number of their digits.
pub(crate) fn in_binary(text: &str) -> Option<(u64, usize)> {
    let digits = text.split_once("'b").map_or(text.trim_start_matches("0b"), |(_, digits)| digits);
    let digits = digits.replace([' ', '_', '|'], "");
    let value = u64::from_str_radix(&digits, 2).ok()?;
    (digits.len().is_multiple_of(8) && digits.len() <= 64).then_some((value, digits.len()))
}

fn is_decimal(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `text` is a number such as `1.05E+08`, in any locale.
pub(crate) fn is_scientific(text: &str) -> bool {
    let Some((mantissa, exponent)) = text.split_once("E+").or(text.split_once("e+")) else { return false };
    mantissa.splitn(2, ['.', ',']).all(is_decimal) && is_decimal(exponent)
}

/// Whether a cell is what a spreadsheet makes of hex digits: `1.05E+08`, `150513.0`, `150,513`, `01-Dec` or `####`.
pub(crate) fn is_reformatted(cell: &str) -> bool {
    let Some((first, rest)) = cell.split_once(['.', ',', ' ', '\'', '-']) else {
        return is_scientific(cell) || (cell.len() > 1 && cell.bytes().all(|byte| byte == b'#'));
    };
    let is_fraction = cell[first.len()..].strip_prefix('.').is_some_and(is_decimal);
    let is_grouped = first.len() <= 3 && rest.split(['.', ',', ' ', '\'']).all(|it| it.len() == 3 && is_decimal(it));
    // The months whose names are hex digits.
    let is_date = ["feb", "dec"].iter().any(|month| rest.eq_ignore_ascii_case(month));
    is_scientific(cell) || (is_decimal(first) && (is_fraction || is_grouped || is_date))
}

/// Whether `text` has more binary digits than any word has in hex, maybe in fields.
pub(crate) fn is_binary(text: &str) -> bool {
    let digits = text.trim_start_matches("0b").bytes().filter(|byte| !b" _".contains(byte));
    digits.clone().all(|digit| matches!(digit, b'0' | b'1')) && digits.count() > MOST_DIGITS
}

/// The numbers of a list that is split by commas or white space.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| character.is_whitespace() || ",;{}".contains(character)).filter(|it| !it.is_empty())
}

/// A byte, or a word in the target's byte order, as long as its digits make it: `2b`, `0x09f5752b`, `09f5_752bh`,
/// or Verilog's `32'h9f5752b`. A byte may also be in binary, as llvm-mc has it: `0b00101011`.
pub(crate) fn word(token: &str, order: ByteOrder) -> Result<Encoding, HexError> {
    let lower = token.to_ascii_lowercase().replace('_', "");
    let in_binary = lower.strip_prefix("0b").filter(|bits| bits.len() == 8 && is_decimal(bits));
    if let Some(Ok(byte)) = in_binary.map(|bits| u64::from_str_radix(bits, 2)) {
        return Ok(Encoding::new(byte, 1, order));
    }
    if is_binary(&lower) {
        return Err(HexError::Binary);
    }
    let (bits, digits) = match lower.split_once("'h") {
        Some((bits, digits)) => (Some(bits), digits),
        None => (None, lower.strip_prefix("0x").or(lower.strip_suffix('h')).unwrap_or(&lower)),
    };
    if !is_digits(digits) {
        return Err(if is_reformatted(token) { HexError::Reformatted } else { HexError::NotHex }(token.to_owned()));
    }
    let value =
        u64::from_str_radix(digits, 16).ok().filter(|_| digits.len() <= MOST_DIGITS).ok_or(HexError::TooLong)?;
    let size = match bits {
        None => digits.len().div_ceil(2),
        Some(bits) => {
            let fits = |&bits: &u32| bits % 8 == 0 && (8..=64).contains(&bits) && value >> (bits - 1) <= 1;
            bits.parse().ok().filter(fits).ok_or_else(|| HexError::NotHex(token.to_owned()))? as usize / 8
        }
    };
    Ok(Encoding::new(value, size, order))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_lie_in_the_targets_byte_order() {
        for token in ["09f5752b", "0X9F5752B", "09f5_752bh", "32'h9f5752b"] {
            assert_eq!(word(token, ByteOrder::Little).unwrap().as_bytes(), [0x2b, 0x75, 0xf5, 0x09], "{token}");
            assert_eq!(word(token, ByteOrder::Big).unwrap().as_bytes(), [0x09, 0xf5, 0x75, 0x2b], "{token}");
        }
    }

    #[test]
    fn nothing_is_cut_to_fit() {
        assert_eq!(word("00000000000000013", ByteOrder::Little), Err(HexError::TooLong));
        assert_eq!(word("8'h100", ByteOrder::Little), Err(HexError::NotHex("8'h100".into())));
        assert_eq!(word("+13", ByteOrder::Little), Err(HexError::NotHex("+13".into())));
        assert_eq!(word("1.05E+08", ByteOrder::Little), Err(HexError::Reformatted("1.05E+08".into())));
    }
}
