//! The steps of encoding that need no assembler.

use super::rewrite::Rewritten;
use super::{Mnemonics, Relaxation, deferred, listing};

pub(crate) fn rewrite(mnemonics: &Mnemonics, text: &str) {
    super::may_be_custom(text, mnemonics);
    super::sizes(text, mnemonics).for_each(drop);
    let source = Rewritten::new(listing::flattened(text.as_bytes(), "fuzz.s", &[], &mut Vec::new()), mnemonics);
    source.text(Relaxation::AsAsked);
    listing::origin(&source.text(Relaxation::Off), text.lines().count());
    deferred::rehearse(mnemonics, &source.sites);
}
