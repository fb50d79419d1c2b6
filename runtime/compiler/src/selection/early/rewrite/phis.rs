//! Carries a word with its sign through the phis that its 32 low bits go through.
//!
//! LLVM does not know that a match's result has its sign already, and would extend it again on each round of a loop.

use isakit_runtime::dag::Type;
use rustc_hash::FxHashMap;

use super::code::{Code, Held, Line};
use crate::builtins::intrinsic::ir_type;
use crate::ir::words::{items, renamed};
use crate::ir::{self, Block, Cast, Instruction, Operand, Operation, Value};
use crate::selection::early::dag::Extension;

const NARROW: Type = Type::Int(32);
/// A loop's value passes one phi at its head, and one for each `if` that changes it.
const LONGEST_CHAIN: usize = 3;

pub(crate) struct Incoming<'a> {
    pub value: &'a str,
    pub label: &'a str,
}

/// The edges of a phi.
pub(crate) fn incoming(instruction: &Instruction) -> Option<Vec<Incoming<'_>>> {
    let pair = |text| {
        let mut parts = items(str::strip_prefix(text, '[')?.strip_suffix(']')?);
        Some(Incoming { value: parts.next()?, label: parts.next()?.strip_prefix('%')? })
    };
    let body = (instruction.opcode() == "phi").then(|| instruction.body())?;
    // An array type starts with a bracket too, but with no space after it.
    items(&body[body.find("[ ")?..]).map(pair).collect()
}

/// Words by the names of the narrow values that they hold.
type Words = FxHashMap<String, Held>;
/// By label, the instructions that extend values at the end of a block.
type Extensions = FxHashMap<String, Vec<Instruction>>;

pub(super) fn widen(blocks: &mut [Block], code: &mut Code) {
    let with_sign = code.widened.iter().filter(|(_, (how, _))| *how == Extension::Sign);
    let mut wide: Words = with_sign.map(|(name, (_, held))| (name.clone(), held.clone())).collect();
    if wide.is_empty() || code.word_type() == NARROW {
        return;
    }
    let phis = name_fed_phis(blocks, &mut wide, code);
    if phis.is_empty() {
        return;
    }
    let mut extensions = Extensions::default();
    blocks.iter_mut().for_each(|block| rewrite_block(block, &phis, &wide, &mut extensions, code));
    for (label, instructions) in extensions {
        let block = &mut blocks[position(blocks, &label)].instructions;
        let end = block.len().saturating_sub(1);
        block.splice(end..end, instructions);
    }
    // Numbered names must be defined in order, and the truncations now stand after other phis.
    for instruction in blocks.iter_mut().flat_map(|block| &mut block.instructions) {
        let rename = |name: &str| phis.get(name).map(|wide| format!("{}.low", wide.text));
        *instruction = Instruction::new(renamed(instruction.text(), b'%', rename));
    }
}

/// Names a word for each phi that one of `wide` reaches, and adds those to it.
fn name_fed_phis(blocks: &[Block], wide: &mut Words, code: &mut Code) -> Words {
    let mut phis = Words::default();
    for instruction in (0..LONGEST_CHAIN).flat_map(|_| blocks).flat_map(|block| &block.instructions) {
        let Some(name) = instruction.result().filter(|name| !wide.contains_key(*name)) else { continue };
        let Some(edges) = incoming(instruction).filter(|_| instruction.body().starts_with("phi i32 ")) else {
            continue;
        };
        if edges.iter().any(|it| wide.contains_key(it.value)) && edges.iter().all(|it| has_room(blocks, it)) {
            let held = Held { ty: code.word_type(), text: code.fresh() };
            wide.insert(name.to_owned(), held.clone());
            phis.insert(name.to_owned(), held);
        }
    }
    phis
}

fn rewrite_block(block: &mut Block, phis: &Words, wide: &Words, extensions: &mut Extensions, code: &mut Code) {
    let mut truncations = Vec::new();
    for instruction in std::mem::take(&mut block.instructions) {
        code.location = instruction.location();
        if let Some((name, own)) = instruction.result().and_then(|name| phis.get_key_value(name)) {
            let pair = |edge: Incoming<'_>| format!("[ {}, %{} ]", on_edge(&edge, wide, extensions, code), edge.label);
            let pairs: Vec<_> = incoming(&instruction).into_iter().flatten().map(pair).collect();
            code.write(format_args!("{} = phi {} {}", own.text, ir_type(own.ty), pairs.join(", ")), true);
            truncations.push(Instruction::new(format!("{name} = trunc {own} to i32")));
            continue;
        }
        if instruction.opcode() != "phi" {
            code.lines.extend(truncations.drain(..).map(|instruction| Line { instruction, is_kept: true }));
        }
        if rewrite_user(&instruction, phis, wide, code).is_none() {
            code.lines.push(Line { instruction, is_kept: true });
        }
    }
    block.instructions = code.lines.drain(..).map(|line| line.instruction).collect();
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

fn on_edge(edge: &Incoming<'_>, wide: &Words, extensions: &mut Extensions, code: &mut Code) -> String {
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
fn rewrite_user(instruction: &Instruction, phis: &Words, wide: &Words, code: &mut Code) -> Option<()> {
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
