//! Writes an instruction as a custom one that is shorter, where a `CompressPat` allows it. The assembler does so only
//! for the standard ones.

use isakit_runtime::Backend;

use super::listing::{self, Line, Listing};
use super::reader::Reader;
use super::size::Sizes;
use super::write::{self, Edits};
use crate::ir::Module;
use crate::selection::target::Targets;
use crate::selection::{Meanings, Options};
use crate::toolchain::Features;

pub(crate) fn has_custom_compressions(backend: Backend, features: &Features) -> bool {
    Sizes::new(backend, features).all_narrow().any(|narrow| !features.is_native(narrow))
}

/// Gives the new assembly, unless nothing has changed.
pub(crate) fn compress(meanings: &Meanings, module: &Module, assembly: &[u8], options: &Options) -> Option<Vec<u8>> {
    let (backend, targets) = (meanings.backend, Targets::new(meanings, module, options));
    targets.all().any(|target| has_custom_compressions(backend, &target.features)).then_some(())?;
    let (listing, mut edits) = (Listing::new(assembly), Edits::default());
    for target in targets.all() {
        let (reader, sizes) = (Reader::new(target), Sizes::new(backend, &target.features));
        let functions =
            listing.functions(module).into_iter().filter(|(function, _)| std::ptr::eq(targets.of(function), target));
        // LLVM sets an option where the length of its instructions matters, and so does a hardware loop.
        let mut depth = 0_i32;
        for line in functions.flat_map(|(_, lines)| lines) {
            let text = listing.texts[line];
            depth += i32::from(text.starts_with(b"\t.option\tpush")) - i32::from(text.starts_with(b"\t.option\tpop"));
            let selected = str::from_utf8(text).ok().and_then(|text| reader.record(text)).map(|(inst, _)| inst);
            let wide = match listing.lines[line] {
                Line::Instruction(code) if listing::target(code).is_some() => None,
                Line::Instruction(_) | Line::Inline(_) if selected.is_some() => selected.filter(|_| depth == 0),
                Line::Instruction(code) if options.auto_select && depth == 0 => reader.parse_native(code),
                _ => None,
            };
            let narrow = wide.map(|wide| sizes.shortest(&wide)).filter(|narrow| Some(*narrow) != wide);
            if let Some(narrow) =
                narrow.filter(|it| backend.instruction(it.opcode).is_some_and(|it| !target.features.is_native(it)))
            {
                edits.set(line, write::text(backend, &narrow, true, None));
            }
        }
    }
    (!edits.is_empty()).then(|| edits.apply(&listing))
}
