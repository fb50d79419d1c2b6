//! The runs of the optimiser around selection on lanes.

use std::path::PathBuf;

use super::{USE_ORDERS, Unit, read_text};
use crate::ir::Module;
use crate::messages::Outcome;
use crate::selection::Selection;
use crate::selection::lanes::{self, Round};
use crate::toolchain::Product;

/// A window of 3 by 3 is unrolled, so that the loop around it is innermost. A loop that could fill vectors is not.
const KEEP_LOOPS: [&str; 6] =
    ["-mllvm", "-unroll-full-max-count=7", "-mllvm", "-unroll-runtime=false", "-mllvm", "-unroll-allow-partial=false"];

/// A pragma that unrolls a loop waits until that has been vectorised, under a name that LLVM does not know.
const UNROLL: &str = "!{!\"llvm.loop.unroll.";
const HIDDEN: &str = "!{!\"isakit.unroll.";

impl Unit<'_> {
    /// Optimised IR with its matches on lanes. That is `optimised` itself if there are none. `source` is what it came from.
    pub(super) fn with_lanes(&self, source: &Module, optimised: PathBuf) -> Outcome<(PathBuf, Selection)> {
        let (options, mut selection, mut current) = (self.options(), Selection::default(), optimised);
        if !lanes::has_rules(&self.meanings, source, &options) {
            return Ok((current, selection));
        }
        if options.vectorises && lanes::may_have_loops(source, self.invocation.backend.word_bits()) {
            let hide = |ir: String, pragma| ir.replace(&format!("{UNROLL}{pragma}"), &format!("{HIDDEN}{pragma}"));
            let ir = ["count", "enable", "full"].into_iter().fold(source.to_string(), hide);
            let path = self.optimise_quietly(ir, "rolled", &KEEP_LOOPS)?;
            let mut rolled = Module::parse(&read_text(&path)?.replace(HIDDEN, UNROLL));
            if lanes::select(&self.meanings, &mut rolled, &options, Round::Rolled, &mut selection) {
                current = self.optimise_quietly(rolled.to_string(), "vectorised", &[])?;
            }
        }
        let mut unrolled = Module::parse(&read_text(&current)?);
        if lanes::select(&self.meanings, &mut unrolled, &options, Round::Unrolled, &mut selection) {
            current = self.optimise_quietly(unrolled.to_string(), "packed", &[])?;
        }
        Ok((current, selection))
    }

    /// The first run has had its say.
    fn optimise_quietly(&self, ir: String, name: &str, flags: &[&str]) -> Outcome<PathBuf> {
        let scratch = self.invocation.scratch;
        let (input, output) = (scratch.write(&format!("to-{name}.ll"), ir)?, scratch.path(&format!("{name}.ll")));
        let job = self.job.clone().without_pairs(&["-opt-record-file"]).making(Product::Ir, &output);
        self.invocation.runner.expect(1);
        let finished = self.run_on_ir(job.with([USE_ORDERS, "-w"]).with(flags), &input, &[])?;
        if finished.succeeded() { Ok(output) } else { finished.report().map(|()| output) }
    }
}
