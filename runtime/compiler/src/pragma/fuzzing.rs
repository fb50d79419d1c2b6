//! The steps for pragmas that need no clang. The source stands for its own preprocessed text.

use std::collections::BTreeSet;

use isakit_runtime::Backend;

use super::marker::Marked;
use super::originals::Originals;
use super::unit::{self, Unit};
use super::{lower, macros, stacks, uses};
use crate::ir::Module;

const NAME: &str = "fuzz.c";

pub(crate) fn mark(backend: Backend, source: &str) {
    let (pragmas, text) = (backend.pragmas().collect::<Vec<_>>(), preprocessed(source));
    let (mut originals, mut errors) = (Originals::with(NAME.to_owned(), source.into()), Vec::new());
    unit::may_have(&pragmas, &text);
    let mut unit = Unit::scan(&pragmas, NAME, &text, &mut originals, &mut errors);
    if let Some(arguments) = macros::replay(&unit) {
        macros::substitute(&mut unit, &arguments);
    }
    macros::with_expansions(&pragmas, &unit, &text);
    unit.groups.iter_mut().for_each(|group| uses::check(group, true, &mut errors));
    for is_cxx in [false, true] {
        // What clang would say if every line were wrong.
        let marked = Marked::new(&pragmas, &unit, &BTreeSet::new(), is_cxx);
        let lines = marked.text.split(|&byte| byte == b'\n').zip(1..);
        marked.faults(NAME, &lines.map(|(_, line)| format!("{NAME}:{line}:1: error: wrong\n")).collect::<String>());
        originals.copies(&pragmas, &unit, is_cxx);
    }
    super::in_order(errors);
}

pub(crate) fn lower(backend: Backend, source: &str, module: &mut Module) {
    let (pragmas, text, mut errors) = (backend.pragmas().collect::<Vec<_>>(), preprocessed(source), Vec::new());
    let mut unit = Unit::scan(&pragmas, NAME, &text, &mut Originals::default(), &mut errors);
    unit.groups.iter_mut().for_each(|group| uses::check(group, false, &mut errors));
    lower::run(module, &unit.groups, backend.word_bits(), &mut BTreeSet::new(), &mut errors);
}

fn preprocessed(source: &str) -> Vec<u8> {
    let echoed = stacks::with_echoes(source.as_bytes()).unwrap_or_else(|| source.into());
    [format!("# 1 \"{NAME}\"\n").into_bytes(), echoed].concat()
}
