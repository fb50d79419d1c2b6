//! Bytes as editors save them, to text.

use encoding_rs::{Encoding, UTF_8};

/// Decodes what a byte order mark announces, or else UTF-8, and ends every line with `\n` alone.
///
/// Invalid bytes become U+FFFD, which no name, number or string may hold.
pub fn decode_text(bytes: &[u8]) -> String {
    let (text, ..) = UTF_8.decode(bytes);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() }
}

/// For each U+FFFD that [`decode_text`] gives, the first invalid byte that it stands for, if any.
pub(crate) fn invalid_bytes(bytes: &[u8]) -> Vec<Option<u8>> {
    if Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8) {
        return Vec::new();
    }
    let each = bytes.utf8_chunks().flat_map(|chunk| {
        let written = chunk.valid().matches(char::REPLACEMENT_CHARACTER).map(|_| None);
        written.chain(chunk.invalid().first().map(|&byte| Some(byte)))
    });
    each.collect()
}
