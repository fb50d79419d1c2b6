//! The source place of each line of assembly, from its `.loc` directives.

use std::path::Path;

use isakit_mc::scanner::string_length;
use rustc_hash::FxHashMap;

use super::listing::{Line, Listing};
use super::write::Edits;
use crate::line_marker;
use crate::messages::Place;

pub(super) struct Places<'l> {
    listing: &'l Listing<'l>,
    files: FxHashMap<u32, String>,
}

impl<'l> Places<'l> {
    /// A file in `folder` is named as clang's own messages do, without it.
    pub fn new(listing: &'l Listing<'l>, folder: &str) -> Self {
        let file = |text: &&[u8]| {
            let (number, mut rest) = numbered(text.strip_prefix(b"\t.file\t")?)?;
            let mut parts = Vec::new();
            while let Some(string) = rest.strip_prefix(b" ").filter(|it| it.starts_with(b"\"")) {
                let (own, after) = string.split_at(string_length(string));
                parts.push(line_marker::name(str::from_utf8(own).ok()?)?);
                rest = after;
            }
            let (name, within) = (parts.pop()?, parts.pop().filter(|it| it != folder).unwrap_or_default());
            Some((number, Path::new(&within).join(name).to_string_lossy().into_owned()))
        };
        Self { listing, files: listing.texts.iter().filter_map(file).collect() }
    }

    pub fn of(&self, line: usize) -> Option<Place> {
        let above = (0..line)
            .rev()
            .take_while(|&at| !matches!(self.listing.lines[at], Line::Label(name) if !name.starts_with(".L")));
        let place = |at: usize| {
            let (file, rest) = numbered(self.listing.texts[at].strip_prefix(b"\t.loc\t")?)?;
            let (line, rest) = numbered(rest.trim_ascii_start()).filter(|(line, _)| *line != 0)?;
            let column = numbered(rest.trim_ascii_start()).map_or(0, |(column, _)| column);
            Some(Place { file: self.files.get(&file)?.clone(), line, column })
        };
        above.filter_map(place).next()
    }
}

/// The number that a text starts with, and the rest.
fn numbered(text: &[u8]) -> Option<(u32, &[u8])> {
    let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    Some((str::from_utf8(digits).ok()?.parse().ok()?, rest))
}

/// Takes out the directives that were asked for only to find places.
pub(crate) fn without_places(assembly: &[u8]) -> Vec<u8> {
    let (listing, mut edits) = (Listing::new(assembly), Edits::default());
    let has_own_frames = listing.texts.iter().any(|text| *text == b"\t.cfi_sections .debug_frame\n");
    for (line, text) in listing.texts.iter().enumerate().filter(|(line, _)| listing.lines[*line] == Line::Nothing) {
        let is_file = text.strip_prefix(b"\t.file\t").is_some_and(|rest| numbered(rest).is_some());
        if is_file || text.starts_with(b"\t.loc\t") || (has_own_frames && text.starts_with(b"\t.cfi_")) {
            edits.set(line, []);
        }
    }
    edits.apply(&listing)
}
