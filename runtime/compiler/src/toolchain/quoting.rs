//! Command lines as text: response files, and the jobs that `clang -###` prints.

use std::ffi::{OsStr, OsString};

/// Bytes that came from a path or an argument.
pub(crate) fn os_string(bytes: Vec<u8>) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes);
    #[cfg(not(unix))]
    return String::from_utf8_lossy(&bytes).into_owned().into();
}

/// What follows `prefix` in `argument`.
pub(crate) fn after(argument: &OsStr, prefix: &str) -> Option<OsString> {
    Some(os_string(argument.as_encoded_bytes().strip_prefix(prefix.as_bytes())?.to_vec()))
}

/// Takes one line's words from `text`, by GNU's rules. A line break within quotes does not end the line.
pub(crate) fn take_line(text: &mut &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    while let Some(&byte) = text.split_off_first() {
        match (byte, quote) {
            (b'\\', _) => word.get_or_insert_default().extend(text.split_off_first()),
            (_, Some(open)) if byte == open => quote = None,
            (b'"' | b'\'', None) => (quote, word) = (Some(byte), Some(word.unwrap_or_default())),
            (b'\n', None) => break,
            (_, None) if byte.is_ascii_whitespace() => words.extend(word.take().map(os_string)),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.extend(word.map(os_string));
    words
}

/// The inverse of [`take_line`].
pub(crate) fn line(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Vec<u8> {
    let mut text = Vec::new();
    for word in words {
        text.extend(b" \"");
        for &byte in word.as_ref().as_encoded_bytes() {
            text.extend(matches!(byte, b'"' | b'\\').then_some(b'\\'));
            text.push(byte);
        }
        text.push(b'"');
    }
    text.push(b'\n');
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_split_as_gcc_splits_a_response_file() {
        let mut text = &b"-c  'a b.c' -DX=\\\"y\\\" \"\" \"two\nlines\"\nnext"[..];
        let words = take_line(&mut text);
        assert_eq!(words, ["-c", "a b.c", "-DX=\"y\"", "", "two\nlines"]);
        assert_eq!(text, b"next");
        assert_eq!(take_line(&mut &line(&words)[..]), words);
    }
}
