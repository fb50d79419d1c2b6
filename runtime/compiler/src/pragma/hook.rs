//! Copies a marker's call of the hook to the end of each iteration.

use isakit_runtime::PragmaKind;
use rustc_hash::FxHashSet;

use super::induction::{Search, Stepping};
use super::marker::VALUE;
use super::reader::Reader;
use super::uses::Use;
use crate::ir::loops::{Loop, Loops};
use crate::ir::{Block, Function, Instruction, words};
use crate::messages::Diagnostic;

/// A loop that gets a copy. Loops are given by their headers' labels, which outlast the insertion of blocks.
pub(super) struct Site {
    header: String,
    readings: Vec<Reading>,
}

/// How a copy gets the value of an `InductionVar`.
struct Reading {
    argument: usize,
    reader: Reader,
    /// The loop at whose start the value must be saved, since its body changes it.
    saved_at: Option<String>,
}

fn label(function: &Function, block: usize) -> String {
    function.blocks[block].label.clone().unwrap_or_default()
}

/// Checks each `InductionVar`, and finds the loops that call the hook. `is_signed` is asked about each
/// argument whose sign matters and is not known.
pub(super) fn sites(
    search: &Search<'_>,
    function: &Function,
    marked: &Loop,
    owner: &Use,
    mut is_signed: impl FnMut(usize) -> bool,
) -> Result<Vec<Site>, Diagnostic> {
    let mut variables: Vec<(usize, &str, Vec<Stepping<'_>>)> = Vec::new();
    for (index, (_, argument)) in owner.typed().enumerate().filter(|(_, (it, _))| it.kind() == PragmaKind::InductionVar)
    {
        let steppings = search.steppings(&argument.text);
        if steppings.is_empty() {
            return Err(owner.error(Some(index), format!("`{}` steps no loop here", argument.text)));
        }
        variables.push((index, &argument.text, steppings));
    }
    if owner.pragma.hook().is_none() {
        return Ok(Vec::new());
    }
    let mut named: Vec<&Loop> = variables.iter().flat_map(|(_, _, all)| all).map(|stepping| stepping.stepped).collect();
    named.extend(variables.is_empty().then_some(marked));
    named.sort_by_key(|it| it.blocks.start);
    named.dedup_by_key(|it| it.blocks.start);
    let innermost =
        named.iter().enumerate().filter(|&(at, it)| !named.get(at + 1).is_some_and(|next| it.encloses(next)));
    let sites = innermost.map(|(_, site)| {
        let readings = variables.iter().map(|&(argument, name, ref steppings)| {
            let error =
                |fault: &str| owner.error(Some(argument), format!("the hook cannot be given `{name}`, which {fault}"));
            let around =
                steppings.iter().filter(|it| it.stepped.encloses(site)).max_by_key(|it| it.stepped.blocks.start);
            let Stepping { stepped, reader, is_in_body, .. } =
                around.ok_or_else(|| error("steps no loop around the one that calls it"))?;
            let reader = reader.clone().map_err(|why| error(&why.to_string()))?;
            let reader = reader.or_signed(|| is_signed(argument));
            let saved_at = is_in_body.then(|| label(function, stepped.blocks.start));
            Ok(Reading { argument, reader, saved_at })
        });
        Ok(Site { header: label(function, site.blocks.start), readings: readings.collect::<Result<_, _>>()? })
    });
    sites.collect()
}

/// One copy of a call, as it is put in.
pub(super) struct Insertion<'a> {
    /// The blocks of the call. The last has no terminator.
    pub call: &'a [Block],
    /// Starts the names of the copy, and is unique in the function.
    pub prefix: String,
    pub word_bits: u32,
}

impl Insertion<'_> {
    pub fn at(&self, function: &mut Function, site: &Site) {
        let values: Vec<_> =
            site.readings.iter().map(|reading| (reading.argument, self.source(function, reading))).collect();
        let mut copy = self.copy(|argument, name| {
            let (_, source) = values.iter().find(|(own, _)| *own == argument)?;
            Some(match source {
                Source::Slot(slot) => vec![Instruction::new(format!("{name} = load i{}, ptr {slot}", self.word_bits))],
                Source::Variable(reader) => reader.read(name),
            })
        });
        let loops = Loops::of(function);
        let Some(stepped) = find(function, &loops, &site.header) else { return };
        let (target, position) = stepped.tail.map_or((stepped.blocks.start, stepped.blocks.end), |tail| (tail, tail));
        let (target, entry) = (format!("%{}", label(function, target)), copy[0].label.clone().unwrap_or_default());

        // Without a tail the copy becomes the only latch, and takes the loop's metadata over.
        let node = stepped
            .latches
            .iter()
            .find_map(|&latch| function.blocks[latch].instructions.last()?.attachment("llvm.loop"));
        let node = node.filter(|_| stepped.tail.is_none()).map(|node| format!(", !llvm.loop {node}"));
        for branch in
            function.blocks[stepped.blocks.clone()].iter_mut().filter_map(|block| block.instructions.last_mut())
        {
            let text = words::renamed(branch.text(), b'%', |name| (name == target).then(|| format!("%{entry}")));
            *branch = Instruction::new(node.as_ref().and_then(|node| text.strip_suffix(node)).unwrap_or(&text));
        }
        let location = copy.iter().flat_map(|block| &block.instructions).last().map(Instruction::location);
        let branch = format!("br label {target}{}{}", location.unwrap_or_default(), node.unwrap_or_default());
        copy.last_mut().into_iter().for_each(|last| last.instructions.push(Instruction::new(&branch)));
        function.blocks.splice(position..position, copy);
    }

    /// The call under new names. `value` gives the instructions that define a name as an `InductionVar`.
    fn copy(&self, value: impl Fn(usize, &str) -> Option<Vec<Instruction>>) -> Vec<Block> {
        let results = self.call.iter().flat_map(|block| &block.instructions).filter_map(|it| Some(&it.result()?[1..]));
        let own: FxHashSet<_> = results.chain(self.call.iter().filter_map(|block| block.label.as_deref())).collect();
        let new = |name: &str| format!("{}.{}", self.prefix, name.replace(|it: char| !it.is_ascii_alphanumeric(), "."));
        let blocks = self.call.iter().map(|block| {
            let instructions = block.instructions.iter().flat_map(|instruction| {
                let renamed = |name: &str| own.contains(&name[1..]).then(|| format!("%{}", new(&name[1..])));
                let instruction = Instruction::new(words::renamed(instruction.text(), b'%', renamed));
                let argument =
                    super::lower::constants(&instruction, VALUE).and_then(|it| usize::try_from(*it.first()?).ok());
                let read = argument.zip(instruction.result()).and_then(|(argument, name)| value(argument, name));
                read.unwrap_or(vec![instruction])
            });
            Block::new(new(block.label.as_deref().unwrap_or("")), instructions.collect())
        });
        blocks.collect()
    }

    /// Saves the variable as each iteration starts, if it must be.
    fn source<'r>(&self, function: &mut Function, reading: &'r Reading) -> Source<'r> {
        let loops = Loops::of(function);
        let Some(stepped) = reading.saved_at.as_ref().and_then(|header| find(function, &loops, header)) else {
            return Source::Variable(&reading.reader);
        };
        let (slot, bits) = (format!("%{}.saved{}", self.prefix, reading.argument), self.word_bits);
        let save = |block: usize| {
            let name = format!("{slot}.{block}");
            let store = Instruction::new(format!("store i{bits} {name}, ptr {slot}"));
            reading.reader.read(&name).into_iter().chain([store])
        };
        // A `goto` or a `case` may lead into the body.
        let body = &function.blocks[stepped.blocks.start + 1..stepped.blocks.end];
        let outside = (0..function.blocks.len()).filter(|index| !stepped.blocks.contains(index));
        let entries: Vec<_> =
            outside.filter(|&from| body.iter().any(|to| function.blocks[from].leads_to(to))).collect();
        for entry in entries {
            let instructions = &mut function.blocks[entry].instructions;
            let end = instructions.len() - 1;
            instructions.splice(end..end, save(entry));
        }
        function.blocks[stepped.blocks.start].instructions.splice(..0, save(stepped.blocks.start));
        function.blocks[0].instructions.insert(0, Instruction::new(format!("{slot} = alloca i{bits}")));
        Source::Slot(slot)
    }
}

enum Source<'r> {
    Variable(&'r Reader),
    Slot(String),
}

fn find<'l>(function: &Function, loops: &'l Loops, header: &str) -> Option<&'l Loop> {
    loops.at(function.blocks.iter().position(|block| block.label.as_deref() == Some(header))?)
}
