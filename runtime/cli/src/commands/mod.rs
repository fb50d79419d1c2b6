//! One module for each command.

pub mod asm;
pub mod cc;
pub mod check;
pub mod compare;
pub mod completions;
pub mod disasm;
pub mod export;
pub mod generate;
pub mod lsp;
pub mod new;
pub mod records;
mod reference;
pub mod run;
pub mod suggest;
pub mod verify;
