//! The names and the values in code blocks.

use isakit_dsl::{FileId, Span};
use isakit_ir::FunctionId;

use super::Insight;
use crate::code::observations::Observation;

/// What a block can name, beside its own variables and the functions.
#[derive(Debug, Default)]
pub struct Block {
    /// Its operands, or the like.
    pub given: Vec<Given>,
    /// Whether it can reach `pc`, memory and `State`.
    pub has_effects: bool,
}

/// A value that a block gets at run time.
#[derive(Debug)]
pub struct Given {
    /// Its name.
    pub name: String,
    /// Its width.
    pub bits: u32,
}

/// How wide a value is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    /// This many bits.
    Bits(u32),
    /// It is this constant, which takes its width from its use.
    Constant(String),
}

/// A function that code can call.
#[derive(Debug)]
pub struct Function {
    /// Its name.
    pub name: String,
    /// As `x: bits<32>` for a helper, and only a name for one that is built in.
    pub parameters: Vec<String>,
    /// The width of a helper's result.
    pub result: Option<u32>,
    /// A helper's name in its declaration.
    pub declaration: Option<Span>,
    /// Whether only a block that has effects may call it.
    pub has_effects: bool,
}

impl Insight {
    fn observed_at(&self, file: FileId, offset: usize) -> impl Iterator<Item = &(Span, Observation)> {
        let holds = move |span: Span| span.file() == file && (span.range().start..=span.range().end).contains(&offset);
        self.observations.iter().filter(move |(span, _)| holds(*span))
    }

    /// The block around an offset, if a check has come to it.
    pub fn block(&self, file: FileId, offset: usize) -> Option<Block> {
        let mut found = None::<Block>;
        for (_, observation) in self.observed_at(file, offset) {
            let Observation::Block { given, has_effects } = observation else { continue };
            let block = found.get_or_insert_default();
            block.has_effects |= has_effects;
            // A name with a space is one that only `number()` or `whole()` reads.
            for parameter in given.iter().filter(|it| !it.name.contains(' ')) {
                if block.given.iter().all(|known| known.name != parameter.name) {
                    block.given.push(Given { name: parameter.name.clone(), bits: parameter.width.bits() });
                }
            }
        }
        found
    }

    /// The smallest value that takes in `part`, with each size that it has in some record or some round of a loop.
    pub fn value(&self, part: Span) -> Option<(Span, Vec<Size>)> {
        let sizes = self.observed_at(part.file(), part.range().start).filter_map(|(span, observation)| {
            let size = match observation {
                Observation::Width(width) => Size::Bits(width.bits()),
                Observation::Constant(value) => Size::Constant(value.clone()),
                _ => return None,
            };
            (span.range().end >= part.range().end).then_some((*span, size))
        });
        let sizes: Vec<_> = sizes.collect();
        let smallest = sizes.iter().map(|(span, _)| *span).min_by_key(|span| span.range().len())?;
        let mut seen = rustc_hash::FxHashSet::default();
        let own = sizes.into_iter().filter(|(span, size)| *span == smallest && seen.insert(size.clone()));
        Some((smallest, own.map(|(_, size)| size).collect()))
    }

    /// Each mention of a block's own variable or parameter, with its declaration.
    pub fn locals(&self) -> impl Iterator<Item = (Span, Span)> {
        self.observations.iter().filter_map(|(span, observation)| match observation {
            Observation::Local(declaration) => Some((*span, *declaration)),
            _ => None,
        })
    }

    /// The helpers, and then the functions that are built in and that no helper hides.
    pub fn functions(&self) -> Vec<Function> {
        let helpers = self.isa.iter().map(|isa| &isa.functions).flat_map(|functions| {
            (0..functions.helpers.len()).map(FunctionId).filter_map(|id| {
                let signature = functions.signature(id)?;
                Some(Function {
                    name: functions[id].name.clone(),
                    parameters: signature
                        .parameters
                        .iter()
                        .map(|it| format!("{}: bits<{}>", it.name, it.width.bits()))
                        .collect(),
                    result: Some(signature.result.bits()),
                    declaration: functions.declaration(id),
                    has_effects: functions[id].effects.is_impure,
                })
            })
        });
        let mut all: Vec<_> = helpers.collect();
        for built_in in crate::code::built_ins() {
            if all.iter().all(|helper| helper.name != built_in.name) {
                all.push(Function {
                    name: built_in.name.to_owned(),
                    parameters: built_in.parameters.iter().map(|&name| name.to_owned()).collect(),
                    result: None,
                    declaration: None,
                    has_effects: built_in.has_effects,
                });
            }
        }
        all
    }
}
