//! The `isakit` command, as a user runs it.

mod asm;
mod bench;
mod cache;
mod check;
mod command_line;
mod compatibility;
mod disasm_elf;
mod disasm_hex;
mod generate;
mod golden;
mod golden_forms;
mod golden_results;
mod help;
mod layers;
mod llvm_files;
mod manual;
mod new;
mod paths;
mod proofs;
mod records;
mod rustc;
mod sandbox;
mod signals;
mod starter;
mod streams;
mod writing;
