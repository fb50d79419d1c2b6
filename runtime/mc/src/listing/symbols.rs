//! Symbols in the order of their addresses, and which of them names an address.

use std::borrow::Cow;

use super::{Image, Section};

#[derive(Clone)]
pub(super) struct Symbol<'a> {
    pub address: u64,
    pub name: Cow<'a, [u8]>,
    pub marks: Marks,
}

/// What a symbol says of the bytes at its address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Marks {
    Code,
    Object,
    /// The mapping symbol `$x`.
    StartOfCode,
    /// The mapping symbol `$d`.
    StartOfData,
}

impl Symbol<'_> {
    /// Mapping symbols steer the listing, and never show in it.
    pub fn is_shown(&self) -> bool {
        matches!(self.marks, Marks::Code | Marks::Object)
    }
}

/// Of the symbols at one address, the last in this order stands for them all.
fn sort(symbols: &mut [Symbol<'_>]) {
    symbols.sort_by(|a, b| (a.address, a.is_shown(), &a.name).cmp(&(b.address, b.is_shown(), &b.name)));
}

fn at_or_before<'a>(symbols: &'a [Symbol<'a>], address: u64) -> Option<&'a Symbol<'a>> {
    symbols[..symbols.partition_point(|symbol| symbol.address <= address)].iter().rfind(|symbol| symbol.is_shown())
}

impl Image<'_> {
    /// Sorts the symbols, and lends its own name to each section of code that starts with none.
    pub(super) fn arrange_symbols(&mut self) {
        for Section { name, address, code, symbols, .. } in &mut self.sections {
            if !code.is_empty() && !symbols.iter().any(|symbol| symbol.address == *address && symbol.is_shown()) {
                symbols.push(Symbol { address: *address, name: Cow::Borrowed(name), marks: Marks::Code });
            }
            sort(symbols);
        }
        sort(&mut self.absolute);
    }
}

/// Finds the symbol that an address is shown as an offset from.
pub(super) struct Namer<'a> {
    image: &'a Image<'a>,
    by_address: Vec<&'a Section<'a>>,
}

impl<'a> Namer<'a> {
    pub fn new(image: &'a Image<'a>) -> Self {
        let mut by_address: Vec<_> = image.sections.iter().collect();
        by_address.sort_by_key(|section| (section.address, section.size));
        Self { image, by_address }
    }

    pub fn symbol(&self, target: u64, from: &'a Section<'a>) -> Option<&'a Symbol<'a>> {
        let found = if self.image.header.is_none_or(|header| header.relocatable) {
            at_or_before(&from.symbols, target)
        } else {
            let below = &self.by_address[..self.by_address.partition_point(|section| section.address <= target)];
            let nearest = below.iter().rev().take_while(|section| section.address == below[below.len() - 1].address);
            nearest.filter_map(|section| at_or_before(&section.symbols, target)).next()
        };
        found.or_else(|| at_or_before(&self.image.absolute, target))
    }
}
