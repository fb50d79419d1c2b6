//! Finds the instructions that match one word, and gives each instruction a word that is its own.

use std::collections::BTreeSet;

use index_vec::IndexVec;
use isakit_dsl::{Diagnostic, Remedy, Report, Severity};

use super::context::Context;
use super::fields::Fields;
use super::instructions::Instructions;
use super::opcode_space::FreeSpace;
use super::words::{Outcome, Words};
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
    operands: &'c Operands,
    instructions: &'c Instructions<'a>,
    free: FreeSpace<'c>,
}

pub(super) fn check<'a>(
    cx: &Context<'a>,
    operands: &Operands,
    instructions: &mut Instructions<'a>,
    report: &mut Report,
) {
    let checker = Checker { cx, operands, instructions, free: FreeSpace::new(&cx.target, &instructions.all.raw) };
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
                for &first in leaf[..position].iter().filter(|&&first| self.shared(first, second).is_some()) {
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

    fn shared(&self, a: InstructionId, b: InstructionId) -> Option<Words<'c>> {
        Words::shared(self.operands, &self.cx.functions, [self.get(a), self.get(b)])
    }

    fn relate(&self, a: InstructionId, b: InstructionId) -> Relation {
        let word = match self.shared(a, b).map_or(Outcome::Impossible, |words| words.find()) {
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

    /// Whether it is certain that every word of `narrow` is one of `wide`.
    fn lies_inside(&self, narrow: InstructionId, wide: InstructionId) -> bool {
        Words::outside(self.operands, &self.cx.functions, [self.get(narrow), self.get(wide)]).find()
            == Outcome::Impossible
    }

    /// Both places, the later one first, with what `word` is at each.
    fn both(&self, severity: Severity, message: String, pair: [InstructionId; 2], word: u64) -> Diagnostic {
        let (first, second) = (self.get(pair[0].min(pair[1])), self.get(pair[0].max(pair[1])));
        let spell = |instruction: &Instruction| {
            instruction.syntax.fill(|index| {
                let operand = &instruction.operands[index];
                let ty = &self.operands.types[operand.ty];
                let value = ty.value_of(operand.extract(word), operand.placed(), &self.cx.functions);
                self.operands.spell(operand.ty, value.unwrap_or(0))
            })
        };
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
            .note("only their conditions could keep them apart, and the solver can neither prove that nor refute it")
            .help("tell them apart by a fixed bit, a register class, or `Min` and `Max`")
    }

    fn unannounced(&self, narrow: InstructionId, wide: InstructionId, word: u64) -> Option<Diagnostic> {
        let (inner, outer) = (&self.get(narrow).name, &self.get(wide).name);
        let hex = self.get(narrow).hex(word);
        let (severity, message) = match (self.shadows(narrow, wide), self.shadows(wide, narrow)) {
            (_, true) => (Severity::Error, format!("`{outer}` cannot shadow `{inner}`: it is the wider of the two")),
            (true, false) => return None,
            // LLVM's files have no way to say that it is meant.
            (false, false) if self.cx.is_llvms(self.instructions.records[narrow]) => return None,
            (false, false) => {
                (Severity::Warning, format!("every word of `{inner}` also matches `{outer}`, such as {hex}"))
            }
        };
        let order = if narrow < wide { format!(", and declare it after `{outer}`") } else { String::new() };
        let diagnostic = self.both(severity, message, [narrow, wide], word);
        let diagnostic = diagnostic
            .note(format!("such a word decodes as `{inner}`, and `{outer}` refuses the operands that make it"));
        let remedy = Remedy::Let { record: self.get(narrow).place.span, setting: format!("Shadows = [{outer}]") };
        // In a loop, one `let` would reach several records.
        let (span, sources) = (self.get(narrow).place.span, self.cx.places.0);
        let is_alone = sources[span.file()].text()[span.range()] == *self.instructions.records[narrow].name();
        let is_named = !self.instructions.records[wide].is_anonymous();
        let is_enough = is_alone && is_named && order.is_empty() && self.shadowed_by(narrow).next().is_none();
        let diagnostic = diagnostic.remedies(is_enough.then_some(remedy));
        Some(diagnostic.help(format!("if that is meant, add `let Shadows = [{outer}];` to `{inner}`{order}")))
    }

    /// A word that the encoder can give for this instruction.
    fn example(&self, id: InstructionId, narrower: &[InstructionId]) -> Result<u64, Diagnostic> {
        let instruction = self.get(id);
        let words = Words::own(self.operands, &self.cx.functions, instruction, narrower.iter().map(|&it| self.get(it)));
        let name = &instruction.name;
        let message = match words.find() {
            Outcome::Found(word) => return Ok(word),
            Outcome::Impossible if narrower.is_empty() => format!("no operands meet the `Condition` of `{name}`"),
            Outcome::Impossible => format!("`{name}` has no word left: narrower instructions take them all"),
            Outcome::Undecided => format!("no operands could be found that are legal for `{name}`"),
        };
        Err(Diagnostic::error(instruction.place.span, message))
    }
}
