//! The rules for Make that `-M` and `-MD` write.

use std::path::PathBuf;

/// clang's rule without the generated `header`, which is no file, and with the `definitions` that it comes from.
/// `phony` asks for the empty rules of `-MP`.
pub(crate) fn rewritten(rule: &[u8], header: &str, definitions: &[PathBuf], phony: bool) -> Vec<u8> {
    let rule = [format!("\n\n{header}:"), format!("\n{header}:"), format!(" \\\n  {header}"), format!(" {header}")]
        .iter()
        .fold(rule.to_vec(), |rule, part| without(rule, part.as_bytes()));
    let end = rule.windows(2).position(|pair| pair[0] != b'\\' && pair[1] == b'\n').map_or(rule.len(), |at| at + 1);
    let names: Vec<Vec<u8>> = definitions.iter().map(|path| escaped(path.as_os_str().as_encoded_bytes())).collect();
    let mut text = rule[..end].to_vec();
    text.extend(names.iter().flat_map(|name| [b" \\\n  ", &name[..]].concat()));
    text.extend(&rule[end..]);
    text.extend(names.iter().filter(|_| phony).flat_map(|name| [&name[..], b":\n"].concat()));
    text
}

fn without(mut text: Vec<u8>, part: &[u8]) -> Vec<u8> {
    if let Some(at) = text.windows(part.len()).position(|window| window == part) {
        text.drain(at..at + part.len());
    }
    text
}

fn escaped(name: &[u8]) -> Vec<u8> {
    let escape = |&byte: &u8| match byte {
        b' ' | b'#' => vec![b'\\', byte],
        b'$' => vec![b'$', b'$'],
        _ => vec![byte],
    };
    name.iter().flat_map(escape).collect()
}
