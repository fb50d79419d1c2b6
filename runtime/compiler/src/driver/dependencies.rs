//! The rules for Make that `-M` and `-MD` write. Ninja and CMake read them too.

use std::path::{Path, PathBuf};

use crate::Compiler;

/// Where CMake puts its objects.
const CMAKE_FOLDER: &[u8] = b"CMakeFiles/";

/// clang's rule without the generated `header`, which is no file, and with the definitions that it comes from.
/// `phony` asks for the empty rules of `-MP`.
pub(crate) fn rewritten(rule: &[u8], header: &str, compiler: &Compiler, phony: bool) -> Vec<u8> {
    let rule = [format!("\n\n{header}:"), format!("\n{header}:"), format!(" \\\n  {header}"), format!(" {header}")]
        .iter()
        .fold(rule.to_vec(), |rule, part| without(rule, part.as_bytes()));
    let end = rule.windows(2).position(|pair| pair[0] != b'\\' && pair[1] == b'\n').map_or(rule.len(), |at| at + 1);
    let (mut text, mut empty_rules) = (rule[..end].to_vec(), Vec::new());
    let is_for_cmake = rule.windows(CMAKE_FOLDER.len()).any(|window| window == CMAKE_FOLDER);
    for path in &compiler.definitions {
        let link = compiler
            .cache
            .as_deref()
            .filter(|_| !is_portable(path, is_for_cmake))
            .and_then(|cache| link_to(path, cache));
        let name = escaped(link.as_ref().unwrap_or(path));
        text.extend([b" \\\n  ", &name[..]].concat());
        // The cache may be deleted at any time.
        if phony || link.is_some() {
            empty_rules.extend([&name[..], b":\n"].concat());
        }
    }
    [&text, &rule[end..], &empty_rules].concat()
}

fn without(mut text: Vec<u8>, part: &[u8]) -> Vec<u8> {
    if let Some(at) = text.windows(part.len()).position(|window| window == part) {
        text.drain(at..at + part.len());
    }
    text
}

/// Whether Make and Ninja both take the name as [`escaped`] writes it. They have no spelling in common for `;`, `=`, `%`
/// and others, and CMake drops the escape of a `:` when it copies a rule for Make.
fn is_portable(path: &Path, is_for_cmake: bool) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"/._-+,@!~(){} #$:".contains(byte);
    let has_odd_colon = is_for_cmake && name.contains(&b':');
    name.iter().all(is_plain) && !has_odd_colon && !matches!(name, [b'~', ..] | [.., b')' | b':' | b' '])
}

/// A symbolic link with a plain name. A build tool looks at the time of the file that it leads to.
fn link_to(path: &Path, cache: &Path) -> Option<PathBuf> {
    let (file, folder) = (std::path::absolute(path).ok()?, std::path::absolute(cache).ok()?.join("definitions"));
    let link = folder.join(format!("{}.isa", &blake3::hash(file.as_os_str().as_encoded_bytes()).to_hex()[..32]));
    std::fs::create_dir_all(folder).ok()?;
    // Another run may have made it.
    #[cfg(unix)]
    let _ = std::os::unix::fs::symlink(&file, &link);
    (link.read_link().ok()? == file).then_some(link)
}

/// As Make has it.
fn escaped(path: &Path) -> Vec<u8> {
    let escape = |&byte: &u8| match byte {
        b' ' | b'\t' | b'#' | b':' | b'*' | b'?' | b'[' | b'|' => vec![b'\\', byte],
        b'$' => vec![b'$', b'$'],
        _ => vec![byte],
    };
    path.as_os_str().as_encoded_bytes().iter().flat_map(escape).collect()
}

/// A path as clang writes it in a rule.
pub(super) fn spelling(path: &Path) -> String {
    path.to_string_lossy().replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$")
}
