//! Instruction selection. One generated selector is run at two [`stage`]s: [`early`] on IR, for builtins and for what
//! the code generator would take apart, and [`late`] on machine code, for everything else. Before both, the Pats on
//! vectors have [`lanes`].

pub(crate) mod early;
mod found;
mod frame;
#[doc(hidden)]
pub(crate) mod gpr;
pub(crate) mod graphs;
pub(crate) mod lanes;
pub(crate) mod late;
#[doc(hidden)]
pub(crate) mod meaning;
mod missed;
#[doc(hidden)]
pub(crate) mod op;
mod remarks;
mod shares;
mod stage;
mod target;

pub(crate) use self::frame::{Frame, is_stack_loose};
use self::graphs::Drawing;
pub(crate) use self::meaning::Meanings;
use self::op::Op;
use self::target::{Target, Targets};
use crate::builtins::intrinsic::PRIVATE;
use crate::ir::Module;
use crate::messages::{Diagnostic, Place};
use crate::toolchain::Features;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    /// Match plain code too, and not only the calls of builtins.
    pub auto_select: bool,
    pub selects_lanes: bool,
    /// As from `-O2` on.
    pub vectorises: bool,
    pub remarks: bool,
    pub missed_remarks: bool,
    pub clang_major: u32,
    pub dump_dags: bool,
    /// Calls go through registers, or keep values in those that the convention lets a callee overwrite.
    pub has_unusual_calls: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Selection {
    pub matches: usize,
    pub remarks: Vec<Diagnostic>,
    pub drawings: Vec<Drawing>,
}

impl Selection {
    pub fn append(&mut self, later: Self) {
        self.matches += later.matches;
        self.remarks.extend(later.remarks);
        self.drawings.extend(later.drawings);
    }

    fn take(&mut self, target: &Target<'_>, rule: usize, place: impl FnOnce() -> Option<Place>) {
        self.matches += 1;
        self.remarks.extend(target.options.remarks.then(|| remarks::taken(target, rule, place())));
    }
}

/// Whether selection could have anything to do once the module is optimised.
pub(crate) fn is_needed(meanings: &Meanings, module: &Module, options: &Options) -> bool {
    options.dump_dags
        || module.lines.iter().any(|line| line.starts_with("declare ") && line.contains(PRIVATE))
        || Targets::new(meanings, module, options).all().any(Target::changes_plain_code)
}

/// Whether a Pat or a `CompressPat` could change the machine code of a module.
pub(crate) fn needs_machine_code(meanings: &Meanings, module: &Module, options: &Options) -> bool {
    Targets::new(meanings, module, options).all().any(Target::changes_machine_code)
}

/// Whether some Pat applies to plain code with these features.
pub(crate) fn looks_at_plain_code(meanings: &Meanings, features: Features, options: &Options) -> bool {
    Target::new(meanings, features, *options, "", Frame::default()).changes_plain_code()
}

/// Whether some Pat looks for a function of the C library that is also one native instruction.
pub(crate) fn looks_for_maths(meanings: &Meanings, features: Features, options: &Options) -> bool {
    let target = Target::new(meanings, features, *options, "", Frame::default());
    let functions = [Op::Fsqrt, Op::Fabs, Op::Fma, Op::Fcopysign, Op::Fminnum, Op::Fmaxnum];
    options.auto_select && functions.into_iter().any(|op| target.wants(op))
}
