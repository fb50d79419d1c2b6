//! Bytes and words as people write them in hex.

use isakit_runtime::{ByteOrder, Encoding};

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
    /// A spreadsheet took hex digits for a number, and rounded it.
    #[error(
        "a spreadsheet has turned these digits into the number `{0}`: format the column as text, and type them again"
    )]
    Rounded(String),
    /// A bracket has no partner.
    #[error("this bracket has no partner")]
    Bracket,
}

/// Whether `text` is hex digits and nothing else.
pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The numbers of a list that is split by commas or white space.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| character.is_whitespace() || ",;{}".contains(character)).filter(|it| !it.is_empty())
}

/// A byte, or a word in the target's byte order, as long as its digits make it: `2b`, `0x09f5752b`, `09f5_752bh`,
/// or Verilog's `32'h9f5752b`.
pub(crate) fn word(token: &str, order: ByteOrder) -> Result<Encoding, HexError> {
    let lower = token.to_ascii_lowercase().replace('_', "");
    let (bits, digits) = match lower.split_once("'h") {
        Some((bits, digits)) => (Some(bits), digits),
        None => (None, lower.strip_prefix("0x").or(lower.strip_suffix('h')).unwrap_or(&lower)),
    };
    if !is_digits(digits) {
        let is_scientific = lower.contains("e+") && lower.replace(',', ".").parse::<f64>().is_ok();
        return Err(if is_scientific { HexError::Rounded } else { HexError::NotHex }(token.to_owned()));
    }
    let value = u64::from_str_radix(digits, 16).ok().filter(|_| digits.len() <= 16).ok_or(HexError::TooLong)?;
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
        assert_eq!(word("1.05E+08", ByteOrder::Little), Err(HexError::Rounded("1.05E+08".into())));
    }
}
