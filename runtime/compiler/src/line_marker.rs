//! A preprocessor's line markers, as `# 7 "main.c"`, which C and assembly share.

/// Without its line break.
pub(crate) fn new(file: &str, line: u32) -> String {
    format!("# {line} {}", literal(file))
}

/// A file's name with its quotes and escapes.
pub(crate) fn literal(file: &str) -> String {
    format!("\"{}\"", file.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// The name that a literal spells. The preprocessor writes the bytes beyond ASCII in octal.
pub(crate) fn name(literal: &str) -> Option<String> {
    let mut text = literal.strip_prefix('"')?.strip_suffix('"')?;
    let mut bytes = Vec::new();
    while let Some((plain, escaped)) = text.split_once('\\') {
        bytes.extend(plain.bytes());
        let (byte, length) =
            match (escaped.get(..3).map(|digits| u8::from_str_radix(digits, 8)), escaped.bytes().next()) {
                (Some(Ok(byte)), _) => (byte, 3),
                (_, Some(b't')) => (b'\t', 1),
                (_, Some(b'n')) => (b'\n', 1),
                (_, Some(byte @ (b'\\' | b'"'))) => (byte, 1),
                _ => (b'\\', 0),
            };
        bytes.push(byte);
        text = &escaped[length..];
    }
    bytes.extend(text.bytes());
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
