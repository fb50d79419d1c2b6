//! Turns the markers in IR into metadata and calls of hooks.

use std::collections::BTreeSet;

use super::hook::{self, Insertion, Site};
use super::induction::Search;
use super::marker::{END, INTEGER, START, Untyped, VALUE};
use super::report::PragmaUse;
use super::unit::{Group, LoopStart};
use super::uses::Use;
use crate::ir::loops::{Loop, Loops, Statement};
use crate::ir::{Block, Function, Instruction, MetadataId, Module, Operation, Value, words};
use crate::messages::Diagnostic;

/// A marker that has been taken out of its function.
struct Marker {
    number: usize,
    /// The label of the block that leads on to the loop.
    next: String,
    /// The value of each constant, or whether a variable is signed, with its argument's index.
    integers: Vec<Vec<i64>>,
    call: Vec<Block>,
}

/// The constant arguments of a call of `callee`.
pub(super) fn constants(instruction: &Instruction, callee: &str) -> Option<Vec<i64>> {
    let Operation::Call(call) = instruction.text().contains(callee).then(|| instruction.operation())? else {
        return None;
    };
    let constant = |value| if let Value::Int(value) = value { Some(value) } else { None };
    (call.callee.get(1..) == Some(callee)).then(|| call.arguments.iter().map(|it| constant(it.value)).collect())?
}

/// If `untyped` grows, the module is of no use, and the unit must be marked again.
pub(super) fn run(
    module: &mut Module,
    groups: &[Group],
    word_bits: u32,
    untyped: &mut BTreeSet<Untyped>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<PragmaUse> {
    let uses: Vec<_> = groups.iter().flat_map(|group| group.uses.iter().zip(group.start.into_iter().cycle())).collect();
    let mut report = Vec::new();
    for index in 0..module.functions.len() {
        let markers = take_markers(&mut module.functions[index]);
        let mut hooks = Vec::new();
        for marker in &markers {
            let Some(&(owner, start)) = uses.get(marker.number) else { continue };
            match apply(module, index, marker, owner, start, word_bits, untyped) {
                Ok((entry, sites)) => {
                    report.push((marker.number, entry));
                    hooks.extend(sites.into_iter().map(|site| (marker, site)));
                }
                // Each instance of a template has the same fault.
                Err(error) if diagnostics.contains(&error) => {}
                Err(error) => diagnostics.push(error),
            }
        }
        for (number, (marker, site)) in hooks.iter().enumerate() {
            Insertion { call: &marker.call, prefix: format!("hook{number}"), word_bits }
                .at(&mut module.functions[index], site);
        }
    }
    let is_ours = |line: &str| words::names(line, b'@').any(|name| [START, INTEGER, VALUE, END].contains(&&name[1..]));
    module.lines.iter_mut().filter(|line| line.starts_with("declare ") && is_ours(line)).for_each(String::clear);
    report.sort_by_key(|&(number, _)| number);
    report.into_iter().map(|(_, entry)| entry).collect()
}

fn take_markers(function: &mut Function) -> Vec<Marker> {
    let (mut markers, mut index) = (Vec::new(), 0);
    while let Some(block) = function.blocks.get_mut(index) {
        index += 1;
        let found =
            block.instructions.iter().enumerate().find_map(|(at, it)| Some((at, *constants(it, START)?.first()?)));
        let Some((at, number)) = found else { continue };
        let targets: Vec<_> = block.successors().map(str::to_owned).collect();
        let Ok([first, next]) = <[String; 2]>::try_from(targets) else { continue };
        let branch = Instruction::new(format!("br label %{next}{}", block.instructions[at].location()));
        block.instructions.truncate(at);
        block.instructions.push(branch);

        let (mut call, mut integers) = (take_call(function, first), Vec::new());
        for block in &mut call {
            integers.extend(block.instructions.iter().filter_map(|it| constants(it, INTEGER)));
            let end = block.instructions.iter().position(|it| constants(it, END).is_some());
            block.instructions.truncate(end.unwrap_or(usize::MAX));
            block.instructions.retain(|it| constants(it, INTEGER).is_none());
        }
        if !call.is_empty() {
            markers.push(Marker { number: number as usize, next, integers, call });
        }
    }
    markers
}

/// Takes out the blocks from `first` to the marker's end, which comes last. Landing pads stay, as others share them.
fn take_call(function: &mut Function, first: String) -> Vec<Block> {
    let ends = |block: &Block| block.instructions.iter().any(|it| constants(it, END).is_some());
    let (mut call, mut pending) = (Vec::new(), vec![first]);
    while let Some(label) = pending.pop() {
        let Some(index) = function.blocks.iter().position(|block| block.label.as_ref() == Some(&label)) else {
            continue;
        };
        let block = function.blocks.remove(index);
        let is_invoke = block.instructions.last().is_some_and(|last| last.opcode() == "invoke");
        if !ends(&block) {
            pending.extend(block.successors().take(if is_invoke { 1 } else { usize::MAX }).map(str::to_owned));
        }
        call.push(block);
    }
    call.sort_by_key(ends);
    call
}

/// Checks a use, and gives its loop the metadata.
fn apply(
    module: &mut Module,
    index: usize,
    marker: &Marker,
    owner: &Use,
    start: LoopStart,
    word_bits: u32,
    untyped: &mut BTreeSet<Untyped>,
) -> Result<(PragmaUse, Vec<Site>), Diagnostic> {
    let integer =
        |argument| marker.integers.iter().find(|pair| pair.first() == Some(&(argument as i64)))?.get(1).copied();
    let values = owner.values(integer);
    let node = owner.node(&values)?;
    let function = &module.functions[index];
    let loops = Loops::of(function);
    let marked = marked_loop(module, function, &loops, &marker.next, start)
        .ok_or_else(|| owner.error(None, "no loop follows: this statement never repeats"))?;
    let is_signed = |argument| {
        untyped.insert(Untyped { marker: marker.number, argument });
        integer(argument) == Some(1)
    };
    let search = Search::new(module, function, &loops, marked, word_bits);
    let sites = hook::sites(&search, function, marked, owner, is_signed)?;
    let entry = PragmaUse::new(module, function, owner, &values, &node);

    // A `continue` that leaves a scope branches back from a `switch`, to which clang gives no metadata.
    let own = loop_node(function, marked).unwrap_or_else(|| module.add_node(|id| format!("distinct !{{{id}}}")));
    let node = module.add_node(|_| node);
    module.extend_node(own, node);
    for &latch in &marked.latches {
        let branch = module.functions[index].blocks[latch].instructions.last_mut();
        if let Some(branch) = branch.filter(|branch| branch.attachment("llvm.loop").is_none()) {
            *branch = Instruction::new(format!("{}, !llvm.loop {own}", branch.text()));
        }
    }
    Ok((entry, sites))
}

fn loop_node(function: &Function, own: &Loop) -> Option<MetadataId> {
    own.latches.iter().find_map(|&latch| function.blocks[latch].instructions.last()?.attachment("llvm.loop"))
}

/// The first statement of the right kind after the block `next`, unless it cannot repeat.
fn marked_loop<'l>(
    module: &Module,
    function: &Function,
    loops: &'l Loops,
    next: &str,
    start: LoopStart,
) -> Option<&'l Loop> {
    // The first clause of a `for` can hold a loop of its own, in a statement expression.
    let starts_elsewhere = |candidate: &Loop| {
        let place = module.place_of(module.operands(loop_node(function, candidate)?).nth(1)?)?;
        Some(place.line != start.line || ![0, start.column].contains(&place.column))
    };
    let blocks = function.blocks.iter().enumerate().skip_while(|(_, block)| block.label.as_deref() != Some(next));
    let headers = blocks.filter(|(_, block)| Statement::started_by(block) == Some(start.statement));
    let is_inner = |candidate: &Loop| start.statement == Statement::For && starts_elsewhere(candidate) == Some(true);
    headers.map(|(index, _)| loops.at(index)).find(|candidate| !candidate.is_some_and(is_inner))?
}
