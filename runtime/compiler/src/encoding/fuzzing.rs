//! The steps of encoding that need no assembler.

use super::rewrite::{Marks, Rewritten};
use super::{Mnemonics, Relaxation, deferred, includes, listing};

pub(crate) fn rewrite(mnemonics: &Mnemonics, text: &str) {
    let source = Rewritten::new(includes::flatten(text.as_bytes(), "fuzz.s", &[]).text, mnemonics);
    source.text(Relaxation::AsAsked, Marks::None);
    listing::origin(&source.text(Relaxation::Off, Marks::AtSetups), text.lines().count());
    deferred::rehearse(mnemonics, &source.sites);
}
