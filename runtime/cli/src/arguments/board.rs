//! The options that say what a program runs on.

use clap::{Args, ValueEnum, ValueHint};
use isakit_dsl::Diagnostic;
use isakit_mc::board::{Board, Machine, Ram, parse_address};

use crate::wording::error;

#[derive(Args)]
pub struct BoardOptions {
    /// What the program runs on; by default Linux, or spike if it has a `tohost`
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub machine: Option<System>,
    /// Give the board this RAM in place of its own, as 0x20000000:64K; it may be repeated
    #[arg(long, value_name = "ADDRESS:SIZE", value_hint = ValueHint::Other)]
    pub ram: Vec<Ram>,
    /// Move the board's UART
    #[arg(long, value_name = "ADDRESS", value_hint = ValueHint::Other, value_parser = parse_address)]
    pub uart: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum System {
    /// A user-mode process
    Linux,
    /// QEMU's board, with a UART, a CLINT and a test finisher
    Virt,
    /// Spike's board, with `tohost` and `fromhost`
    Spike,
}

impl BoardOptions {
    /// `own` is the machine that the program names itself.
    pub fn board(&self, own: Option<Machine>) -> Option<Board> {
        let is_described = !self.ram.is_empty() || self.uart.is_some();
        let machine = match self.machine {
            Some(System::Linux) => return None,
            Some(System::Virt) => Machine::Virt,
            Some(System::Spike) => Machine::Spike,
            None => own.or(is_described.then_some(Machine::Virt))?,
        };
        let board = self.ram.iter().copied().fold(Board::new(machine), Board::with_ram);
        Some(self.uart.into_iter().fold(board, Board::with_uart))
    }

    pub fn check(&self) -> Result<(), Diagnostic> {
        let is_contrary = self.machine == Some(System::Linux) && (!self.ram.is_empty() || self.uart.is_some());
        if is_contrary {
            Err(error("`--ram` and `--uart` describe a board, and `--machine linux` is none"))
        } else {
            Ok(())
        }
    }

    /// What builds a program for the board.
    pub fn flags(&self) -> Vec<String> {
        let machine = self.board(None).map(|board| format!("--machine={}", board.machine().name()));
        let ram = self.ram.iter().map(|ram| ram.range()).map(|it| format!("--ram={}:{}", it.start, it.end - it.start));
        machine.into_iter().chain(ram).chain(self.uart.map(|address| format!("--uart={address}"))).collect()
    }
}
