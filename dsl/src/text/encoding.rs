//! Bytes as editors save them, to text.

/// Decodes UTF-8 or UTF-16, with or without a byte order mark, and ends every line with `\n` alone.
///
/// A byte that is no part of valid UTF-8 is read as Latin-1.
pub fn decode_text(bytes: &[u8]) -> String {
    let text = match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => utf8(rest),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ if is_mostly_zero(bytes, 1) && !is_mostly_zero(bytes, 0) => utf16(bytes, u16::from_le_bytes),
        _ if is_mostly_zero(bytes, 0) && !is_mostly_zero(bytes, 1) => utf16(bytes, u16::from_be_bytes),
        _ => utf8(bytes),
    };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// Source text is largely ASCII, so in UTF-16 one byte of most pairs is zero. In UTF-8 none is.
fn is_mostly_zero(bytes: &[u8], half: usize) -> bool {
    let pairs = bytes.chunks_exact(2).take(4096);
    pairs.clone().filter(|pair| pair[half] == 0).count() * 3 > pairs.len()
}

fn utf8(bytes: &[u8]) -> String {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.to_owned();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    text
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units = bytes.chunks(2).map(|pair| pair.try_into().map_or(char::REPLACEMENT_CHARACTER as u16, unit));
    char::decode_utf16(units).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}
