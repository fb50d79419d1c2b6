//! Entry points for fuzzers, and for the tests of what they find: what `cc` does with each kind of text, with no process.
//! Under `--cfg fuzzing` no file is read either.

use std::cell::RefCell;
use std::ptr;
use std::rc::Rc;

use isakit_runtime::Backend;

use crate::builtins::sema;
use crate::encoding::{self, Mnemonics, inline_asm};
use crate::ir::Module;
use crate::selection::{Meanings, Selection, early, lanes, late};
use crate::toolchain::{Features, Job};
use crate::{carried, pragma, selection};

const OPTIONS: selection::Options = selection::Options {
    auto_select: true,
    selects_lanes: true,
    vectorises: true,
    remarks: true,
    missed_remarks: true,
    clang_major: 22,
    dump_dags: true,
    has_unusual_calls: false,
};

/// Takes IR through the lowering of pragmas, Sema, selection and the annotation of inline assembly.
///
/// The lines that start with `;;` are the C source, whose pragmas the markers in the IR refer to.
pub fn ir(backend: &Backend, text: &str) {
    let (backend, mnemonics, mut module) = (*backend, mnemonics(backend), Module::parse(text));
    let source: String = text.split_inclusive('\n').filter_map(|line| line.strip_prefix(";;")).collect();
    pragma::fuzzing::lower(backend, &source, &mut module);
    sema::needs_folding(backend, &module);
    let features = features();
    if sema::lower(backend, &features, &mut module)
        .and_then(|()| carried::connect(backend, &features, &mut module))
        .is_err()
    {
        return;
    }
    let meanings = meanings(backend);
    early::hint(&meanings, &mut module, &OPTIONS);
    inline_asm::may_be_custom(&module, &mnemonics);
    lanes::align_arrays(&meanings, &mut module, &OPTIONS);
    let mut module = Module::parse(&module.to_string());
    lanes::select(&meanings, &mut module, &OPTIONS, lanes::Round::Unrolled, &mut Selection::default());
    if early::select(&meanings, &mut module, &OPTIONS).is_ok() {
        inline_asm::annotate(&mut module, &mnemonics, &Job::new("clang", ["-cc1", "fuzz.c"]));
    }
}

/// Finds, checks and marks the pragmas in C source or preprocessed text.
pub fn pragmas(backend: &Backend, text: &str) {
    pragma::fuzzing::mark(*backend, text);
}

/// Rewrites the custom statements in assembly.
pub fn assembly(backend: &Backend, text: &str) {
    encoding::fuzzing::rewrite(&mnemonics(backend), text);
    inline_asm::for_assembler(text.as_bytes());
    encoding::debug_files::mended(text.as_bytes());
    encoding::readable::assembly(text.as_bytes(), &mnemonics(backend));
}

/// Runs selection on the lines of a function, as if LLVM had written them.
pub fn machine_code(backend: &Backend, text: &str) {
    let ir = "define i32 @f(i32 %a) #0 {\n  ret i32 %a\n}\nattributes #0 = { \"target-features\"=\"+m,+c\" }\n";
    let (meanings, assembly) = (meanings(*backend), format!("f:\n{text}\n.Lfunc_end0:\n"));
    late::select(&meanings, &Module::parse(ir), assembly.as_bytes(), &OPTIONS, &mut Selection::default());
}

/// Reading the semantics takes longer than selecting in a small text, so the last backend's are kept.
fn meanings(backend: Backend) -> Rc<Meanings> {
    thread_local!(static LAST: RefCell<Option<Rc<Meanings>>> = const { RefCell::new(None) });
    LAST.with_borrow_mut(|last| {
        last.take_if(|known| !ptr::eq(known.backend.catalogue(), backend.catalogue()));
        last.get_or_insert_with(|| Rc::new(Meanings::new(backend))).clone()
    })
}

fn mnemonics(backend: &Backend) -> Mnemonics {
    Mnemonics::new(*backend, features())
}

/// Those of `-march=rv32imc`, so that a standard extension may be custom too.
fn features() -> Features {
    Features::new(["+m", "+c"].into_iter())
}
