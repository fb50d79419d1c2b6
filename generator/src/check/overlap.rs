//! Finds the instructions that match one word, and gives each instruction a word that is its own.

use std::collections::BTreeSet;

use index_vec::IndexVec;
use isakit_dsl::{Diagnostic, Report, Severity};

use super::context::Context;
use super::fields::Fields;
use super::instructions::Instructions;
use super::opcode_space::FreeSpace;
use super::search::{self, Outcome};
use super::words::{Partial, Test, Words};
use crate::model::{Instruction, InstructionId, Operands, Tree};

/// An instruction that collides with more than this many is plainly misplaced, and the rest would only be noise.
const MOST_ERRORS_EACH: usize = 64;

enum Relation {
    Disjoint,
    /// They share this word, and neither lies inside the other, or both do.
    Clash(u64),
    Inside {
        narrow: InstructionId,
        wide: InstructionId,
        word: u64,
    },
    Undecided,
}

struct Checker<'c, 'a> {
    cx: &'c Context<'a>,
    words: Words<'c>,
    instructions: &'c Instructions<'a>,
    free: FreeSpace<'c>,
}

pub(super) fn check<'a>(
    cx: &Context<'a>,
    operands: &Operands,
    instructions: &mut Instructions<'a>,
    report: &mut Report,
) {
    let words = Words::new(cx, operands);
    let checker = Checker { cx, words, instructions, free: FreeSpace::new(&cx.target, &instructions.all.raw) };
    let narrower = checker.pairs(report);
    let examples: Vec<_> =
        narrower.iter_enumerated().map(|(id, narrower)| report.ok(checker.example(id, narrower))).collect();
    for ((instruction, narrower), example) in instructions.all.iter_mut().zip(narrower).zip(examples) {
        instruction.narrower = narrower;
        instruction.example = example.unwrap_or(instruction.value);
    }
}

impl<'c> Checker<'c, '_> {
    fn get(&self, id: InstructionId) -> &'c Instruction {
        &self.instructions.all[id]
    }

    fn shadowed_by(&self, narrow: InstructionId) -> impl Iterator<Item = InstructionId> {
        let records = self.instructions.records[narrow].records("Shadows");
        records.into_iter().filter_map(|record| self.instructions.ids.get(&record).copied())
    }

    fn shadows(&self, narrow: InstructionId, wide: InstructionId) -> bool {
        self.shadowed_by(narrow).any(|id| id == wide)
    }

    /// Reports every overlap, and gives for each instruction those that lie inside it.
    fn pairs(&self, report: &mut Report) -> IndexVec<InstructionId, Vec<InstructionId>> {
        let all = &self.instructions.all;
        let mut narrower: IndexVec<_, Vec<_>> = all.iter().map(|_| Vec::new()).collect();
        let mut met = BTreeSet::new();
        for leaf in Tree::by_size(all, all.indices()).values().flat_map(Tree::leaves) {
            for (position, &second) in leaf.iter().enumerate() {
                let errors = report.errors();
                for &first in leaf[..position].iter().filter(|&&first| self.common(first, second).is_some()) {
                    if report.errors() - errors < MOST_ERRORS_EACH && met.insert([first, second]) {
                        match self.relate(first, second) {
                            Relation::Disjoint => _ = met.remove(&[first, second]),
                            Relation::Clash(word) => report.push(self.clash(first, second, word)),
                            Relation::Undecided => report.push(self.undecided(first, second)),
                            Relation::Inside { narrow, wide, word } => {
                                narrower[wide].push(narrow);
                                self.unannounced(narrow, wide, word).into_iter().for_each(|note| report.push(note));
                            }
                        }
                    }
                }
            }
        }
        for narrow in all.indices() {
            for wide in self.shadowed_by(narrow).filter(|&wide| !met.contains(&[narrow.min(wide), narrow.max(wide)])) {
                let (narrow, wide, record) = (self.get(narrow), self.get(wide), self.instructions.records[narrow]);
                let message = format!("`{}` says that it shadows `{}`, but they share no word", narrow.name, wide.name);
                let mut warning = self.cx.places.field_error(record, "Shadows", message);
                warning.severity = Severity::Warning;
                report.push(warning);
            }
        }
        narrower.iter_mut().for_each(|narrower| narrower.sort());
        narrower
    }

    /// The fixed bits of both, unless they disagree.
    fn common(&self, a: InstructionId, b: InstructionId) -> Option<Partial> {
        let (a, b) = (self.get(a), self.get(b));
        let agree = (a.value ^ b.value) & a.mask() & b.mask() == 0;
        agree.then(|| Partial { known: a.mask() | b.mask(), word: a.pattern() | b.pattern() })
    }

    fn relate(&self, a: InstructionId, b: InstructionId) -> Relation {
        let Some(start) = self.common(a, b) else { return Relation::Disjoint };
        let tests = [a, b].into_iter().flat_map(|id| self.words.tests(self.get(id))).collect();
        let word = match search::find(self.words, start, tests) {
            Outcome::Found(word) => word,
            Outcome::Impossible => return Relation::Disjoint,
            Outcome::Undecided => return Relation::Undecided,
        };
        match (self.lies_inside(a, b), self.lies_inside(b, a)) {
            (true, false) => Relation::Inside { narrow: a, wide: b, word },
            (false, true) => Relation::Inside { narrow: b, wide: a, word },
            _ => Relation::Clash(word),
        }
    }

    /// Whether it is certain that no word of `narrow` fails a test of `wide`.
    fn lies_inside(&self, narrow: InstructionId, wide: InstructionId) -> bool {
        let narrow = self.get(narrow);
        let start = Partial { known: narrow.mask(), word: narrow.pattern() };
        self.words.all_tests(self.get(wide)).into_iter().all(|test| {
            let tests = self.words.tests(narrow).into_iter().chain([Test::Unless(vec![test])]).collect();
            search::find(self.words, start, tests) == Outcome::Impossible
        })
    }

    /// Both places, the later one first, with what `word` is at each.
    fn both(&self, severity: Severity, message: String, pair: [InstructionId; 2], word: u64) -> Diagnostic {
        let (first, second) = (self.get(pair[0].min(pair[1])), self.get(pair[0].max(pair[1])));
        let spell = |instruction| self.words.spell(instruction, word);
        let mut places = [
            (second, format!("and also `{}`", spell(second))),
            (first, format!("{} is `{}`", first.hex(word), spell(first))),
        ];
        places.sort_by_key(|(instruction, _)| self.instructions.modules[instruction.module].in_library);
        let diagnostic = Diagnostic::new(severity, message);
        places
            .into_iter()
            .fold(diagnostic, |diagnostic, (instruction, text)| diagnostic.label(instruction.place.span, text))
    }

    fn clash(&self, a: InstructionId, b: InstructionId, word: u64) -> Diagnostic {
        let (first, second) = (self.get(a), self.get(b));
        // In order of name, so that the message does not depend on which was declared first.
        let (low, high) = ((&first.name).min(&second.name), (&first.name).max(&second.name));
        let message = format!("`{low}` and `{high}` match the same words, such as {}", first.hex(word));
        let mut error = self.both(Severity::Error, message, [a, b], word);
        if self.shadows(a, b) || self.shadows(b, a) {
            error = error.note("`Shadows` is for an instruction whose words are some, and only some, of another's");
        }
        match self.free.near(word, first.size) {
            Some(help) => error.help(help),
            None => error,
        }
    }

    fn undecided(&self, a: InstructionId, b: InstructionId) -> Diagnostic {
        let (first, second) = (self.get(a), self.get(b));
        let message = format!("`{}` and `{}` may match the same words", first.name, second.name);
        Diagnostic::error(second.place.span, message)
            .label(first.place.span, "")
            .note("only a condition on more than 20 bits could keep them apart, and that is too many to try")
            .help("tell them apart by a fixed bit, a register class, or `Min` and `Max`")
    }

    fn unannounced(&self, narrow: InstructionId, wide: InstructionId, word: u64) -> Option<Diagnostic> {
        let (inner, outer) = (&self.get(narrow).name, &self.get(wide).name);
        let hex = self.get(narrow).hex(word);
        let (severity, message) = match (self.shadows(narrow, wide), self.shadows(wide, narrow)) {
            (_, true) => (Severity::Error, format!("`{outer}` cannot shadow `{inner}`: it is the wider of the two")),
            (true, false) => return None,
            (false, false) => {
                (Severity::Warning, format!("every word of `{inner}` also matches `{outer}`, such as {hex}"))
            }
        };
        let order = if narrow < wide { format!(", and declare it after `{outer}`") } else { String::new() };
        let diagnostic = self.both(severity, message, [narrow, wide], word);
        let diagnostic = diagnostic
            .note(format!("such a word decodes as `{inner}`, and `{outer}` refuses the operands that make it"));
        Some(diagnostic.help(format!("if that is meant, add `let Shadows = [{outer}];` to `{inner}`{order}")))
    }

    /// A word that the encoder can give for this instruction.
    fn example(&self, id: InstructionId, narrower: &[InstructionId]) -> Result<u64, Diagnostic> {
        let instruction = self.get(id);
        let tests = self.words.own_tests(instruction, narrower.iter().map(|&narrow| self.get(narrow)));
        let name = &instruction.name;
        let message =
            match search::find(self.words, Partial { known: instruction.fixed, word: instruction.value }, tests) {
                Outcome::Found(word) => return Ok(word),
                Outcome::Impossible if narrower.is_empty() => format!("no operands meet the `Condition` of `{name}`"),
                Outcome::Impossible => format!("`{name}` has no word left: narrower instructions take them all"),
                Outcome::Undecided => format!("no operands could be found that are legal for `{name}`"),
            };
        Err(Diagnostic::error(instruction.place.span, message))
    }
}
