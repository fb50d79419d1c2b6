//! The registers that LLVM knows.

use std::fmt;

use isakit_runtime::internal::Text;
use isakit_runtime::rule::Port;

use crate::selection::target::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Bank {
    Integer,
    Pair,
    Float,
}

/// A register that LLVM knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Register {
    pub bank: Bank,
    pub number: i64,
}

impl Register {
    pub fn named(name: &str) -> Option<Self> {
        let bank =
            [("x", Bank::Integer), ("f", Bank::Float)].into_iter().find(|(letter, _)| name.starts_with(letter))?.1;
        Some(Self { bank, number: name[1..].parse().ok().filter(|number| (0..32).contains(number))? })
    }

    pub fn halves(self) -> impl Iterator<Item = Self> {
        let (bank, count) = if self.bank == Bank::Pair { (Bank::Integer, 2) } else { (self.bank, 1) };
        (self.number..self.number + count).map(move |number| Self { bank, number })
    }

    /// `zero`, `sp`, `gp` and `tp`, what `-ffixed-xN` names, and what the function's frame takes.
    pub fn is_reserved(self, target: &Target) -> bool {
        let is_reserved = |half: Self| {
            matches!(half.number, 0 | 2..=4) || target.frame.takes(half) || target.has(&format!("reserve-{half}"))
        };
        self.bank != Bank::Float && self.halves().any(is_reserved)
    }

    /// Whether one rule's instruction has it in its `Defs`, and one has it in its `Uses`.
    pub fn is_passed_on(self, target: &Target) -> bool {
        let usages = || target.rules().iter().flat_map(|rule| rule.steps.get()).map(|step| step.usage);
        let has_it = |names: &[Text<'_>]| names.iter().any(|name| Self::named(name.get()) == Some(self));
        usages().any(|usage| has_it(usage.uses.get())) && usages().any(|usage| has_it(usage.defs.get()))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.halves().any(|own| other.halves().any(|half| half == own))
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.bank == Bank::Float { 'f' } else { 'x' }, self.number)
    }
}

/// `None` for an immediate, and for a register file of the user's own.
pub(crate) fn bank(target: &Target, port: &Port) -> Option<Bank> {
    let first = Register::named(port.values.names.get().first()?.0.get()).filter(|_| port.values.register_bits != 0)?;
    Some(if first.bank == Bank::Integer && port.values.register_bits > target.word { Bank::Pair } else { first.bank })
}
