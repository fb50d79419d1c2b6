//! The `isakit` command, as a user runs it.

mod asm;
mod cache;
mod command_line;
mod disasm_elf;
mod disasm_hex;
mod generate;
mod golden;
mod golden_forms;
mod manual;
mod records;
mod sandbox;
