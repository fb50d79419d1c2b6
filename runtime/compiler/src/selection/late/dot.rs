//! A function's machine code in Graphviz's language, one cluster for each block.

use std::fmt::Write;

use isakit_runtime::Backend;

use super::body::Body;
use super::listing::{Line, Listing};
use super::write;
use crate::selection::gpr::Gpr;
use crate::selection::graphs::{Drawing, quoted};

/// An edge stands for a register that one instruction writes and a later one of its block reads.
pub(super) fn draw(backend: Backend, listing: &Listing<'_>, body: &Body<'_>, title: &str) -> String {
    let mut dot = Drawing::opening(title);
    for (index, block) in body.blocks.iter().enumerate() {
        let _ = writeln!(dot, "  subgraph cluster_{index} {{\n    label={};", quoted(block.label.unwrap_or("entry")));
        let mut writers = [None; Gpr::COUNT];
        for (position, statement) in block.statements.iter().enumerate() {
            let text = match listing.lines[statement.line] {
                Line::Instruction(code) | Line::Inline(code) if !statement.is_changed => code.to_owned(),
                _ if statement.is_changed => write::line(backend, listing, statement),
                _ => continue,
            };
            let label = text.trim().replace('\t', " ").replace(" # isakit: record ", "\n");
            let style = if statement.is_custom { ", style=filled, fillcolor=gold" } else { "" };
            let _ = writeln!(dot, "    n{index}_{position} [label={}{style}];", quoted(&label));
            for writer in statement.inputs.iter().filter_map(|it| writers[statement.register(it.index).index()]) {
                let _ = writeln!(dot, "    n{index}_{writer} -> n{index}_{position};");
            }
            statement.writes().iter().for_each(|register| writers[register.index()] = Some(position));
        }
        dot += "  }\n";
    }
    dot + "}\n"
}
