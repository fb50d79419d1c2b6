//! Carries a word with its sign through the phis that its 32 low bits go through.
//!
//! LLVM does not know that a match's result has its sign already, and would extend it again on each round of a loop.

use isakit_runtime::dag::Type;
use rustc_hash::FxHashMap;

use super::code::{Code, Held, Line};
use crate::builtins::intrinsic::ir_type;
use crate::ir::words::{items, renamed};
use crate::ir::{self, Block, Cast, Instruction, Operand, Operation, Value};
use crate::selection::dag::Extension;

const NARROW: Type = Type::Int(32);
/// A loop's value passes one phi at its head, and one for each `if` that changes it.
const LONGEST_CHAIN: usize = 3;

struct Incoming<'a> {
    value: &'a str,
    label: &'a str,
}

fn incoming(instruction: &Instruction) -> Option<Vec<Incoming<'_>>> {
    let pair = |text| {
        let mut parts = items(str::strip_prefix(text, '[')?.strip_suffix(']')?);
        Some(Incoming { value: parts.next()?, label: parts.next()?.strip_prefix('%')? })
    };
    items(instruction.body().strip_prefix("phi i32 ")?).map(pair).collect()
}

pub(super) fn widen(blocks: &mut [Block], code: &mut Code) {
    let with_sign = code.widened.iter().filter(|(_, (how, _))| *how == Extension::Sign);
    let mut wide: FxHashMap<_, _> = with_sign.map(|(name, (_, held))| (name.clone(), held.clone())).collect();
    let mut phis = FxHashMap::default();
    for _ in 0..if wide.is_empty() || code.word_type() == NARROW { 0 } else { LONGEST_CHAIN } {
        for instruction in blocks.iter().flat_map(|block| &block.instructions) {
            let is_fed = |all: Vec<Incoming<'_>>| {
                all.iter().any(|it| wide.contains_key(it.value)) && all.iter().all(|it| has_room(blocks, it))
            };
            if let Some(name) = instruction
                .result()
                .filter(|name| !wide.contains_key(*name) && incoming(instruction).is_some_and(is_fed))
            {
                let held = Held { ty: code.word_type(), text: code.fresh() };
                wide.insert(name.to_owned(), held.clone());
                phis.insert(name.to_owned(), held);
            }
        }
    }
    let mut extensions = FxHashMap::<String, Vec<Instruction>>::default();
    for block in blocks.iter_mut().filter(|_| !phis.is_empty()) {
        let mut truncations = Vec::new();
        for instruction in std::mem::take(&mut block.instructions) {
            code.location = instruction.location();
            if let Some((name, own)) = instruction.result().and_then(|name| phis.get_key_value(name)) {
                let all = incoming(&instruction).unwrap_or_default();
                let pairs: Vec<_> = all
                    .iter()
                    .map(|it| format!("[ {}, %{} ]", on_edge(it, &wide, &mut extensions, code), it.label))
                    .collect();
                code.write(format_args!("{} = phi {} {}", own.text, ir_type(own.ty), pairs.join(", ")), true);
                truncations.push(Instruction::new(format!("{name} = trunc {own} to i32")));
                continue;
            }
            if instruction.opcode() != "phi" {
                code.lines.extend(truncations.drain(..).map(|instruction| Line { instruction, is_kept: true }));
            }
            if rewrite_user(&instruction, &phis, &wide, code).is_none() {
                code.lines.push(Line { instruction, is_kept: true });
            }
        }
        block.instructions = code.lines.drain(..).map(|line| line.instruction).collect();
    }
    for (label, instructions) in extensions {
        let block = &mut blocks[position(blocks, &label)].instructions;
        block.splice(block.len() - 1..block.len() - 1, instructions);
    }
    // Numbered names must be defined in order, and the truncations now stand after other phis.
    for instruction in blocks.iter_mut().flat_map(|block| &mut block.instructions).filter(|_| !phis.is_empty()) {
        let rename = |name: &str| phis.get(name).map(|wide| format!("{}.low", wide.text));
        *instruction = Instruction::new(renamed(instruction.text(), b'%', rename));
    }
}

/// The entry block has no label when its name is a number.
fn position(blocks: &[Block], label: &str) -> usize {
    blocks.iter().position(|block| block.label.as_deref() == Some(label)).unwrap_or(0)
}

/// Whether the value can be extended at the end of the block that it comes from.
fn has_room(blocks: &[Block], edge: &Incoming<'_>) -> bool {
    blocks[position(blocks, edge.label)]
        .instructions
        .last()
        .is_some_and(|last| matches!(last.opcode(), "br" | "switch"))
}

fn on_edge(
    edge: &Incoming<'_>,
    wide: &FxHashMap<String, Held>,
    extensions: &mut FxHashMap<String, Vec<Instruction>>,
    code: &mut Code,
) -> String {
    if let Some(held) = wide.get(edge.value) {
        return held.text.clone();
    }
    if edge.value.parse::<i64>().is_ok() || matches!(edge.value, "undef" | "poison") {
        return edge.value.to_owned();
    }
    // A `switch` can have two edges to one block, and they must bring the same value.
    let (own, definition) =
        (extensions.entry(edge.label.to_owned()).or_default(), format!("sext i32 {} to i64", edge.value));
    let index = own.iter().position(|it| it.body() == definition).unwrap_or(own.len());
    own.extend((index == own.len()).then(|| Instruction::new(format!("{} = {definition}", code.fresh()))));
    own[index].result().unwrap_or_default().to_owned()
}

/// Writes an extension or a comparison of a phi with the word in its place.
fn rewrite_user(
    instruction: &Instruction,
    phis: &FxHashMap<String, Held>,
    wide: &FxHashMap<String, Held>,
    code: &mut Code,
) -> Option<()> {
    let (name, phi) = (instruction.result()?, instruction.locals().find_map(|name| phis.get(name))?);
    match instruction.operation() {
        Operation::Cast { op, flags, to: ir::Type::Int(64), .. } if op == Cast::Sext || flags.has("nneg") => {
            code.write(format_args!("{name} = bitcast {phi} to i64"), true);
        }
        Operation::Compare { predicate, left, right } => {
            let mut widen = |operand: Operand<'_>| match operand.value {
                Value::Local(name) if wide.contains_key(name) => wide[name].clone(),
                value => code.convert(Held { ty: NARROW, text: value.to_string() }, phi.ty, Extension::Sign),
            };
            let (left, right) = (widen(left), widen(right));
            code.write(format_args!("{name} = icmp {predicate} {left}, {}", right.text), true);
        }
        _ => return None,
    }
    Some(())
}
