//! Puts each file that assembly includes in the place of its `.include`, so that its custom statements are found too.

use std::path::{Path, PathBuf};

use super::listing::{self, Nesting, Statement};
use crate::{files, line_marker};

/// Files that include each other under guards multiply here, where no guard is evaluated.
const MOST_INCLUDED_BYTES: usize = 1 << 26;
const MOST_INCLUDED_FILES: usize = 1 << 14;
const ENDLESS: &[u8] = br#".error "this file includes itself, and no '.if' ends that""#;

pub(super) struct Flattened {
    /// With line markers throughout.
    pub text: Vec<u8>,
    /// Whether an `.include` that would never end has become an `.error`.
    pub includes_itself: bool,
}

/// `text` is the file `name`. An `.include` that cannot be followed is left to the assembler, which may never reach it.
pub(super) fn flatten(text: &[u8], name: &str, folders: &[&Path]) -> Flattened {
    let flat = Flattened { text: Vec::new(), includes_itself: false };
    let mut flattener = Flattener { folders, open: Vec::new(), files: 0, bytes: 0, flat };
    flattener.add(text, name);
    flattener.flat
}

/// A quick test that is true of every text with an `.include`.
pub(super) fn are_mentioned(text: &[u8]) -> bool {
    text.windows(".include".len()).any(|it| it.eq_ignore_ascii_case(b".include"))
}

struct Flattener<'a> {
    folders: &'a [&'a Path],
    /// The outermost first.
    open: Vec<Inclusion>,
    files: usize,
    bytes: usize,
    flat: Flattened,
}

struct Inclusion {
    path: PathBuf,
    /// Whether the assembler reaches it whenever it reads the file that it stands in.
    is_certain: bool,
}

impl Flattener<'_> {
    fn add(&mut self, text: &[u8], name: &str) {
        let start = if listing::read_marker(text).is_some() { String::new() } else { line_marker::new(name, 1) + "\n" };
        let (text, mut done, mut nesting) = ([start.as_bytes(), text].concat(), 0, Nesting::default());
        for statement in if are_mentioned(&text) { listing::statements(&text) } else { Vec::new() } {
            nesting.follow(&statement);
            let Some((path, content)) = self.included(&statement) else { continue };
            let (before, is_certain) = (&text[done..statement.span.start], nesting.is_certain());
            match self.open.iter().position(|it| it.path == path) {
                None => {
                    self.flat.text.extend(before.iter().chain(b"\n"));
                    self.enter(Inclusion { path, is_certain }, &content);
                    let place = &statement.place;
                    self.flat.text.extend(format!("\n{}\n", line_marker::new(&place.file, place.line)).bytes());
                }
                Some(first) if is_certain && self.open[first + 1..].iter().all(|it| it.is_certain) => {
                    self.flat.text.extend(before.iter().chain(ENDLESS));
                    self.flat.includes_itself = true;
                }
                Some(_) => continue,
            }
            done = statement.span.end;
        }
        self.flat.text.extend(&text[done..]);
    }

    fn enter(&mut self, inclusion: Inclusion, content: &[u8]) {
        let name = inclusion.path.to_string_lossy().into_owned();
        (self.files, self.bytes) = (self.files + 1, self.bytes + content.len());
        self.open.push(inclusion);
        self.add(content, &name);
        self.open.pop();
    }

    /// The file that a statement includes, and its content.
    fn included(&self, statement: &Statement) -> Option<(PathBuf, Vec<u8>)> {
        if !statement.is(".include") || self.files >= MOST_INCLUDED_FILES || self.bytes >= MOST_INCLUDED_BYTES {
            return None;
        }
        let name = statement.operands().strip_prefix('"')?.strip_suffix('"')?;
        let mut paths = [Path::new("")].into_iter().chain(self.folders.iter().copied()).map(|folder| folder.join(name));
        paths.find_map(|path| files::source(&path).map(|content| (path, content)))
    }
}
