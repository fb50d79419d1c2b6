//! Tells the optimiser which operations the Pats make cheap.
//!
//! It unrolls, inlines and speculates by what it takes each operation to cost, and it knows those costs only for LLVM's
//! own extensions. So where the Pats do all that Zbb does, functions claim Zbb until they are selected.

use crate::ir::Module;
use crate::selection::op::Op;
use crate::selection::target::{FEATURES, Target, features};
use crate::selection::{Frame, Meanings, Options};

/// Of two words on one feature the last holds, and clang never writes both.
const CLAIM: &str = ",-zbb,+zbb";
const CHEAP: [Op; 8] = [Op::Rotr, Op::Smin, Op::Smax, Op::Umin, Op::Umax, Op::Ctlz, Op::Cttz, Op::Ctpop];

/// Whether it has changed anything. [`select`](super::select) takes the claim back.
pub(crate) fn hint(meanings: &Meanings, module: &mut Module, options: &Options) -> bool {
    let mut is_changed = false;
    for group in groups(module) {
        let target = Target::new(meanings, features(group), *options, "", Frame::default());
        let is_true = target.has_early_rules && !target.has("zbb") && CHEAP.into_iter().all(|op| target.wants(op));
        let start = group.find(FEATURES).map(|at| at + FEATURES.len()).filter(|_| is_true);
        if let Some(end) = start.and_then(|start| Some(start + group[start..].find('"')?)) {
            group.insert_str(end, CLAIM);
            is_changed = true;
        }
    }
    is_changed
}

pub(super) fn take_back(module: &mut Module) {
    groups(module).for_each(|group| *group = group.replace(CLAIM, ""));
}

fn groups(module: &mut Module) -> impl Iterator<Item = &mut String> {
    module.lines.iter_mut().filter(|line| line.starts_with("attributes #") && line.contains(FEATURES))
}
