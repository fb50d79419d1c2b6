//! Mends the `.file` directives that LLVM writes and its own assembler misreads.
//!
//! For `./f.c` it writes `.file 0 "/folder" "f.c"` and `.file 1 "." "f.c"`. The assembler takes the second for the first
//! by its name, and so never assigns its number. Given `"./f.c"`, it makes the table that LLVM meant.
//!
//! A line table has a checksum for every file or for none. Where one file has none, as the builtins' header, LLVM still
//! writes the others', and its assembler warns of that.

use isakit_mc::scanner::string_length;

const CHECKSUM: &[u8] = b" md5 0x";

/// What follows the folder and the name in a `.file` that has a number.
fn after_names(line: &[u8]) -> Option<&[u8]> {
    let numbered = line.strip_prefix(b"\t.file\t").filter(|rest| rest.first().is_some_and(u8::is_ascii_digit))?;
    let mut rest = &numbered[numbered.iter().position(|&byte| byte == b' ')?..];
    while let Some(string) = rest.strip_prefix(b" ").filter(|it| it.starts_with(b"\"")) {
        rest = &string[string_length(string)..];
    }
    Some(rest)
}

/// `.file NUMBER "FOLDER" "NAME"`. The strings have their quotes and escapes.
struct File<'a> {
    is_root: bool,
    before: &'a [u8],
    folder: &'a [u8],
    name: &'a [u8],
    after: &'a [u8],
}

impl<'a> File<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        let string = |text: &'a [u8]| text.starts_with(b"\"").then(|| text.split_at(string_length(text)));
        let is_root = line.strip_prefix(b"\t.file\t")?.starts_with(b"0 ");
        let (before, rest) = line.split_at(line.iter().position(|&byte| byte == b'"')?);
        let (folder, rest) = string(rest)?;
        let (name, after) = string(rest.strip_prefix(b" ")?)?;
        Some(Self { is_root, before, folder, name, after })
    }

    fn joined(&self) -> Vec<u8> {
        [self.before, &self.folder[..self.folder.len() - 1], b"/", &self.name[1..], self.after].concat()
    }
}

/// A line that gives a file the name `root` gets another spelling of that path.
fn apart_from(root: Option<&[u8]>, line: &[u8]) -> Vec<u8> {
    let before = after_names(line).and_then(|rest| line[..line.len() - rest.len()].strip_suffix(root?));
    let Some(before) = before else { return line.to_vec() };
    let path = &line[before.len() + 1..];
    [before, if path.starts_with(b"/") { b"\"/." } else { b"\"./" }, path].concat()
}

/// The assembly with one path for each file that has the root file's name, and with all checksums or none.
pub(crate) fn mended(assembly: &[u8]) -> Vec<u8> {
    let lines = || assembly.split_inclusive(|&byte| byte == b'\n');
    let is_mixed = lines().filter_map(after_names).any(|rest| !rest.starts_with(CHECKSUM));
    let without_checksum = |line: &[u8]| match after_names(line).filter(|rest| is_mixed && rest.starts_with(CHECKSUM)) {
        Some(rest) => {
            let digits = rest[CHECKSUM.len()..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
            [&line[..line.len() - rest.len()], &rest[CHECKSUM.len() + digits..]].concat()
        }
        None => line.to_vec(),
    };
    let (mut text, mut root) = (Vec::with_capacity(assembly.len()), None);
    for line in lines() {
        let file = File::parse(line);
        match &file {
            Some(file) if !file.is_root && root == Some(file.name) => text.extend(without_checksum(&file.joined())),
            // With no checksum to tell them apart, a file with no folder is taken for the root too.
            None if is_mixed => text.extend(without_checksum(&apart_from(root, line))),
            _ if is_mixed => text.extend(without_checksum(line)),
            _ => text.extend(line),
        }
        root = root.or(file.filter(|file| file.is_root).map(|file| file.name));
    }
    text
}
