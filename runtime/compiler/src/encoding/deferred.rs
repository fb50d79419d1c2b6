//! Statements that only the assembler can complete, because it alone expands macros and places labels.
//!
//! Each prints itself whenever it is reached, and calls a macro that gives the next piece of a queue. So one run tells
//! the statements as they are expanded, and the next, with a piece for each, the values of the names in them. That is
//! repeated until no length changes, and a last run has the bytes. Linker relaxation is off once a name's value is used.

use std::fmt::Write;

use isakit_runtime::Symbol;

use super::listing::Statement;
use super::mnemonics::{Mnemonics, Verdict, directive};
use super::probe::{self, Value};
use super::rewrite::Site;
use super::{Assembler, Intent, Relaxation, relaxation};
use crate::files;
use crate::messages::{Diagnostic, Outcome, Place, Severity, Stop};
use crate::selection::Meanings;
use crate::toolchain::Finished;

const PREFIX: &str = "__isakit ";
const NEXT: &str = "__isakit_next";
const ROUNDS: usize = 16;

/// Stands for the statement `text` of a site.
pub(super) fn site(site: usize, text: &str) -> String {
    format!("{}{}", computed(site), caught(&text.replace('"', "'")))
}

/// Stands before a statement whose mnemonic may turn out to be a custom one.
pub(super) fn computed(site: usize) -> String {
    format!(".print \"{PREFIX}at {site}\"; ")
}

/// Stands for a custom statement of the site that was last reached.
pub(super) fn caught(text: &str) -> String {
    format!(".print \"{PREFIX}is {text} \"; {NEXT}")
}

/// Stands before the call of a macro.
pub(super) fn call(site: usize) -> String {
    format!(".print \"{PREFIX}call {site}\"; ")
}

/// One time that a statement is reached.
#[derive(PartialEq, Eq)]
struct Instance {
    site: usize,
    /// The outermost call of a macro.
    call: Option<usize>,
    text: String,
    intent: Intent,
}

struct Piece {
    instance: Instance,
    /// The names whose values it may need.
    names: Vec<String>,
    verdict: Verdict,
    /// The room that it has, unless it is native.
    size: Option<usize>,
}

pub(super) fn assemble(assembler: &Assembler<'_>) -> Outcome {
    let (mut pieces, object) = (Vec::<Piece>::new(), assembler.invocation.scratch.path("trial.o"));
    for round in 0..ROUNDS {
        assembler.invocation.runner.expect(2);
        let trial = assembler.run(&queue(assembler.mnemonics, &pieces, true), Relaxation::Off, &object)?;
        let (instances, finished) = reached(assembler, trial);
        if !instances.iter().eq(pieces.iter().map(|piece| &piece.instance)) {
            pieces = instances.into_iter().map(|instance| Piece::new(assembler.mnemonics, instance)).collect();
            // With no room for the pieces, the first run may fail where the later ones do not.
            if round == 0 && pieces.iter().all(|piece| piece.names.is_empty()) {
                return finish(assembler, &pieces);
            }
        } else if !finished.succeeded() {
            let mut errors = Vec::new();
            for (index, reason) in probe::refusals(&String::from_utf8_lossy(&finished.output.stderr)) {
                let Some(piece) = pieces.get_mut(index) else { continue };
                piece.accept(Verdict::Refused { offset: 0, reason: reason.to_owned() });
                errors.extend(piece.errors(&assembler.source.sites).into_iter().flatten());
            }
            return if errors.is_empty() { finished.report() } else { Err(errors.into()) };
        } else if settle(assembler.mnemonics, &mut pieces, &probe::values(&files::read(&object)?)?) {
            return finish(assembler, &pieces);
        }
    }
    Err(unsettled(assembler))
}

fn unsettled(assembler: &Assembler<'_>) -> Stop {
    let message = "the lengths of custom instructions and the addresses of labels keep changing each other";
    vec![Diagnostic::error(None, format!("{}: {message}", assembler.name))].into()
}

fn finish(assembler: &Assembler<'_>, pieces: &[Piece]) -> Outcome {
    let mut errors: Vec<Vec<Diagnostic>> =
        pieces.iter().filter_map(|piece| piece.errors(&assembler.source.sites)).collect();
    errors.dedup();
    if !errors.is_empty() {
        return Err(errors.concat().into());
    }
    let is_fixed =
        |it: &Piece| !it.names.is_empty() || matches!(it.verdict, Verdict::Encoded { is_relative: true, .. });
    let is_fixed = assembler.source.has_distance || pieces.iter().any(is_fixed);
    let relaxation = if is_fixed { Relaxation::Off } else { Relaxation::AsAsked };
    let object = assembler.invocation.scratch.path("final.o");
    let last = assembler.run_checked(&queue(assembler.mnemonics, pieces, false), relaxation, &object)?;
    let (instances, finished) = reached(assembler, last);
    if finished.succeeded() && !instances.iter().eq(pieces.iter().map(|piece| &piece.instance)) {
        return Err(unsettled(assembler));
    }
    finished.report()?;
    files::write(assembler.job.output(), &files::read(&object)?)
}

/// Takes the instances out of what a run has printed.
fn reached(assembler: &Assembler<'_>, mut finished: Finished) -> (Vec<Instance>, Finished) {
    let (sites, printed) = (&assembler.source.sites, std::mem::take(&mut finished.output.stdout));
    let (mut instances, mut site, mut call) = (Vec::new(), 0, None);
    for line in String::from_utf8_lossy(&printed).split_inclusive('\n') {
        let index = |number: &str| number.trim().parse().ok().filter(|&index: &usize| index < sites.len());
        match line.strip_prefix(PREFIX).and_then(|event| event.split_once(' ')) {
            Some(("at", number)) => site = index(number).unwrap_or(site),
            Some(("call", number)) => call = index(number).filter(|&index| !sites[index].is_in_macro).or(call),
            Some((_, text)) => {
                let intent = sites.get(site).map(|it| it.statement.intent.clone()).unwrap_or_default();
                instances.push(Instance { site, call, text: text.trim().to_owned(), intent });
            }
            None => finished.output.stdout.extend(line.bytes()),
        }
    }
    (instances, finished)
}

/// The macros that give the pieces in turn. Each instance calls two whatever the queue holds, so that `\@` counts alike
/// in every run.
fn queue(mnemonics: &Mnemonics, pieces: &[Piece], is_trial: bool) -> String {
    let point_to = |index: usize| format!(".macro {NEXT}\n__isakit_{index}\n.endm");
    let mut text = format!("{}\n.macro __isakit_{}\n.endm\n", point_to(0), pieces.len());
    for (index, piece) in pieces.iter().enumerate() {
        let body = match (&piece.verdict, piece.size) {
            (Verdict::Encoded { encoding, relocated, .. }, _) => {
                directive(*encoding, relocated.as_deref(), &format!("q{index}"))
            }
            (&Verdict::Relaxed { encoding, distance }, _) => {
                relaxation::directives(mnemonics.backend, encoding, distance, &format!("q{index}"))
            }
            (_, Some(size)) => format!(".space {size}"),
            (_, None) => piece.instance.text.clone(),
        };
        let probe =
            if is_trial && !piece.names.is_empty() { probe::directives(index, &piece.names) } else { String::new() };
        let _ =
            writeln!(text, ".macro __isakit_{index}\n.purgem {NEXT}\n{}\n{probe}{body}\n.endm", point_to(index + 1));
    }
    text
}

/// Judges each piece by the values of a trial. Returns whether all still take the room that they had in it.
fn settle(mnemonics: &Mnemonics, pieces: &mut [Piece], mut values: &[Value]) -> bool {
    let (meanings, mut is_settled) = (Meanings::new(mnemonics.backend), true);
    for piece in pieces.iter_mut().filter(|piece| !piece.names.is_empty()) {
        let Some([here, named @ ..]) = values.split_off(..1 + piece.names.len()) else { return false };
        let before = piece.size;
        piece.accept(piece.judge(mnemonics, &meanings, *here, named));
        is_settled &= piece.size == before;
    }
    is_settled
}

impl Piece {
    fn new(mnemonics: &Mnemonics, instance: Instance) -> Self {
        let judge = |symbol| mnemonics.judge(&instance.text, &instance.intent, 0, |_| symbol);
        let (verdict, names) = match (judge(Symbol::Undefined), judge(Symbol::Open)) {
            (verdict @ Verdict::Encoded { .. }, _) | (verdict, Verdict::Native | Verdict::Refused { .. })
                if !matches!(verdict, Verdict::Refused { .. }) =>
            {
                (verdict, Vec::new())
            }
            (verdict, guess) => match probe::names(&instance.text) {
                names if names.is_empty() => (verdict, names),
                names => (guess, names),
            },
        };
        let mut piece = Self { instance, names, verdict: Verdict::Native, size: None };
        piece.accept(verdict);
        piece
    }

    fn accept(&mut self, verdict: Verdict) {
        self.size = match &verdict {
            Verdict::Native => None,
            Verdict::Encoded { encoding, .. } => Some(encoding.as_bytes().len()),
            Verdict::Relaxed { encoding, .. } => Some(relaxation::size(*encoding)),
            Verdict::Refused { .. } => self.size.or(Some(4)),
        };
        self.verdict = verdict;
    }

    fn judge(&self, mnemonics: &Mnemonics, meanings: &Meanings, here: Value, values: &[Value]) -> Verdict {
        let (own, address) = here.label().unzip();
        let address = address.unwrap_or(0);
        let at = |address, wanted| {
            mnemonics.judge(&self.instance.text, &self.instance.intent, address, |name| {
                match self.names.iter().position(|it| it == name).map(|index| values[index]) {
                    Some(Value::Constant(value)) => Symbol::Constant(value),
                    Some(Value::Label { section, offset }) if Some(section) == wanted => Symbol::Label(offset),
                    _ => Symbol::Undefined,
                }
            })
        };
        let within = |wanted| at(address, wanted);
        let mut verdict = within(own);
        // Once relaxed, a branch stays so, or two could keep changing each other.
        if matches!(verdict, Verdict::Refused { .. }) || matches!(self.verdict, Verdict::Relaxed { .. }) {
            let mut labels = values.iter().filter_map(|value| value.label().filter(|label| Some(label.0) == own));
            let relaxed = labels.find_map(|(_, offset)| match (at(offset, own), at(offset + 4, own)) {
                // The distance changes with the address only if the label is the target.
                (Verdict::Encoded { encoding, .. }, Verdict::Encoded { encoding: other, .. }) if encoding != other => {
                    relaxation::relaxed(meanings, encoding, offset.wrapping_sub(address) as i64)
                }
                _ => None,
            });
            verdict = relaxed.unwrap_or(verdict);
        }
        // Two labels of another section are a fixed distance apart, but none from this instruction.
        let other = values.iter().find_map(|value| Some(value.label()?.0)).filter(|&other| Some(other) != own);
        match other.filter(|_| !probe::names_here(&self.instance.text)).map(|other| within(Some(other))) {
            Some(found @ Verdict::Encoded { is_relative: false, .. }) => found,
            _ => verdict,
        }
    }

    fn errors(&self, sites: &[Site]) -> Option<Vec<Diagnostic>> {
        let Verdict::Refused { offset, reason } = &self.verdict else { return None };
        let (site, text) = (sites.get(self.instance.site)?, &self.instance.text);
        // Inline assembly stands elsewhere in its line of C, and has had its operands put in.
        let is_as_written = site.statement.text == *text && is_written_at(&site.statement.place, text);
        let column = if is_as_written { site.statement.place.column + *offset as u32 } else { 0 };
        let message =
            if is_as_written { reason.clone() } else { format!("in `{}`: {reason}", text.replace('\t', " ")) };
        let mut errors = vec![Diagnostic::error(Some(Place { column, ..site.statement.place.clone() }), message)];
        if let Some(call) = self.instance.call.filter(|_| site.is_in_macro) {
            let place = Place { column: 0, ..sites[call].statement.place.clone() };
            errors.push(Diagnostic::new(Severity::Note, Some(place), "while in macro instantiation"));
        }
        Some(errors)
    }
}

/// A statement's place, with no column if it is inline assembly.
pub(super) fn exact(Statement { place, text, .. }: &Statement) -> Place {
    Place { column: if is_written_at(place, text) { place.column } else { 0 }, ..place.clone() }
}

fn is_written_at(place: &Place, text: &str) -> bool {
    let source = files::source(&place.file).unwrap_or_default();
    let line = source.split(|&byte| byte == b'\n').nth(place.line.saturating_sub(1) as usize).unwrap_or_default();
    line.get(place.column as usize - 1..).is_some_and(|rest| rest.starts_with(text.as_bytes()))
}

/// One round with no assembler: each site is reached once, and its names are labels and constants by turns.
pub(super) fn rehearse(mnemonics: &Mnemonics, sites: &[Site]) {
    let instances = sites.iter().zip(0..).map(|(it, site)| Instance {
        site,
        call: None,
        text: it.statement.text.clone(),
        intent: it.statement.intent.clone(),
    });
    let mut pieces: Vec<Piece> = instances.map(|instance| Piece::new(mnemonics, instance)).collect();
    let value = |index: usize| match index % 3 {
        2 => Value::Constant(index as i64),
        _ => Value::Label { section: object::SectionIndex(1), offset: 4 * index as u64 },
    };
    let values: Vec<Value> = (0..pieces.iter().map(|piece| 1 + piece.names.len()).sum()).map(value).collect();
    queue(mnemonics, &pieces, true);
    settle(mnemonics, &mut pieces, &values);
    queue(mnemonics, &pieces, false);
    pieces.iter().for_each(|piece| drop(piece.errors(sites)));
}
