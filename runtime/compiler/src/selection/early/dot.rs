//! A function's DAGs in Graphviz's language, one cluster for each block.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::builtins::intrinsic::PRIVATE;
use crate::ir::{Block, Instruction, Operation, Value};
use crate::selection::graphs::{Drawing, quoted};

/// `selected` names the instruction in each line of inline asm that selection wrote.
pub(super) fn draw(title: &str, blocks: &[Block], selected: &FxHashMap<String, &'static str>) -> String {
    let mut dot = Drawing::opening(title);
    for (index, block) in blocks.iter().enumerate() {
        let label = quoted(block.label.as_deref().unwrap_or("entry"));
        let _ = writeln!(dot, "  subgraph cluster_{index} {{\n    label={label};");
        let mut nodes = FxHashMap::<&str, String>::default();
        for (position, instruction) in block.instructions.iter().enumerate().filter(|(_, it)| !it.is_debug_record()) {
            // A match ends in a copy to the old name, which is no node.
            let source = instruction
                .locals()
                .next()
                .filter(|it| it.starts_with("%isakit.") && instruction.opcode() == "bitcast");
            if let (Some(name), Some(node)) = (instruction.result(), source.and_then(|source| nodes.get(source))) {
                nodes.insert(name, node.clone());
                continue;
            }
            let node = format!("n{index}_{position}");
            let (label, is_ours) = label_of(instruction, selected);
            let style = if is_ours { ", style=filled, fillcolor=gold" } else { "" };
            let _ = writeln!(dot, "    {node} [label={}{style}];", quoted(&label));
            let labels: Vec<_> = instruction.successors().collect();
            for name in
                instruction.locals().filter(|name| !labels.contains(&&name[1..]) && instruction.opcode() != "phi")
            {
                let count = nodes.len();
                let from = nodes.entry(name).or_insert_with(|| {
                    let _ = writeln!(dot, "    v{index}_{count} [label={}, shape=ellipse];", quoted(name));
                    format!("v{index}_{count}")
                });
                let _ = writeln!(dot, "    {from} -> {node};");
            }
            nodes.extend(instruction.result().map(|name| (name, node)));
        }
        dot += "  }\n";
    }
    dot + "}\n"
}

/// The operator with its constant operands, and whether it is an intrinsic or a selected instruction.
fn label_of(instruction: &Instruction, selected: &FxHashMap<String, &'static str>) -> (String, bool) {
    let own = selected.get(instruction.text()).copied();
    let (name, operands) = match instruction.operation() {
        Operation::Call(call) => {
            (own.unwrap_or(call.template.unwrap_or(call.callee)).replace(PRIVATE, ""), call.arguments)
        }
        Operation::Arithmetic { op, operands, .. } => (op.to_string(), operands),
        Operation::Compare { predicate, left, right } => (format!("icmp {predicate}"), vec![left, right]),
        _ => (instruction.opcode().to_owned(), Vec::new()),
    };
    let constants = operands.iter().filter(|operand| matches!(operand.value, Value::Int(_)));
    (
        constants.fold(name, |label, operand| format!("{label}\n{operand}")),
        own.is_some() || instruction.text().contains(PRIVATE),
    )
}
