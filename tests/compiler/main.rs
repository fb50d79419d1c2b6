//! `isakit cc`, and the commands that are built on it.

mod assembly;
#[path = "../simulator/backend.rs"]
mod backend;
mod build_tools;
mod builtins;
mod carried;
mod command_line;
mod effects;
mod expressions;
mod hard_inputs;
mod hardware_loops;
mod harness;
mod hiding;
mod inline_asm;
mod lanes;
mod linking;
mod own_nodes;
mod plain_c;
mod pragmas;
mod prototypes;
mod random_sets;
mod records;
#[expect(dead_code, reason = "the tests of the other commands use the rest")]
#[path = "../cli/sandbox.rs"]
mod sandbox;
mod selection;
mod shapes;
mod unoptimised;
mod wrong_pats;
