//! Turns clang's errors on the lines of markers into errors about their pragmas.

use super::marker::{Marked, hook_type};
use super::uses::Use;
use crate::messages::Diagnostic;

/// What an error in one line of a marker says. A number is an argument's index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Check {
    Variable(usize),
    Size(usize),
    Constant(usize),
    Range(usize),
    Hook,
    Other,
}

/// What clang's errors on a marked unit come to.
#[derive(Default)]
pub(super) struct Faults {
    pub in_pragmas: Vec<Diagnostic>,
    pub are_elsewhere: bool,
}

impl Marked<'_> {
    /// Reads clang's messages, whose places are physical lines of the file `name`.
    pub fn faults(&self, name: &str, messages: &str) -> Faults {
        let mut faults = Faults::default();
        let mut seen = Vec::new();
        let mut lines = messages.lines().peekable();
        while let Some(line) = lines.next() {
            let Some((place, message)) = line.split_once("error: ") else { continue };
            let physical = place.strip_prefix(name).and_then(|place| place.split(':').nth(1)?.parse().ok());
            let Some(&(number, check)) = physical.and_then(|line| self.checks.get(&line)) else {
                faults.are_elsewhere = true;
                continue;
            };
            let subject = match check {
                Check::Range(index) => Check::Constant(index),
                Check::Size(index) => Check::Variable(index),
                _ => check,
            };
            // A fault shows again in each later line that has the same name.
            if !seen.iter().any(|&(own, other)| own == number && (other == subject || check == Check::Other)) {
                seen.push((number, subject));
                let notes = lines.clone().take_while(|line| !line.contains("error: "));
                let mut values = notes.filter_map(|note| note.split_once("evaluates to '")?.1.split(' ').next());
                faults.in_pragmas.push(explain(self.uses[number], check, message, values.next()));
            }
        }
        faults
    }
}

/// `value` is that of a constant, if clang gave it.
fn explain(owner: &Use, check: Check, clangs: &str, value: Option<&str>) -> Diagnostic {
    let is_undeclared = clangs.contains("undeclared identifier");
    let index = match check {
        Check::Variable(index) | Check::Size(index) | Check::Constant(index) | Check::Range(index) => index,
        Check::Other => return owner.error(None, clangs),
        Check::Hook => {
            let hook = owner.pragma.hook().unwrap_or_default();
            let wanted = hook_type(owner.pragma, hook, "void *", "size_t");
            let fault = if is_undeclared { "is undeclared" } else { "has the wrong type" };
            return owner.error(None, format!("the hook `{hook}` {fault}: it must be `{wanted}`"));
        }
    };
    let Some((parameter, argument)) = owner.typed().nth(index) else { return owner.error(None, clangs) };
    let (text, name, legal) = (&argument.written, parameter.name(), parameter.legal());
    let value = value.unwrap_or(&argument.text);
    let refusal =
        value.parse().ok().and_then(|value| owner.node(&owner.values(|at| (at == index).then_some(value))).err());
    let message = match (check, refusal) {
        _ if is_undeclared => format!("`{}` is not in scope", clangs.split('\'').nth(1).unwrap_or(text)),
        (Check::Range(_), Some(refusal)) => return refusal,
        (Check::Range(_), None) => format!("{value} is out of range for `{name}`: it must be {legal}"),
        (Check::Constant(_), _) => format!("`{text}` is not an integer constant expression: `{name}` must be {legal}"),
        (Check::Size(_), _) => format!("the hook cannot be given the size of `{text}`, whose type is incomplete"),
        _ => format!("`{text}` is not a variable that has an address"),
    };
    owner.error(Some(index), message)
}
