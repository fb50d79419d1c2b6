//! Lays firmware out for one of the simulator's boards.

use std::ops::Range;

use isakit_mc::board::{Board, Machine};

use super::firmware;
use crate::invocation::Invocation;
use crate::messages::{Outcome, error};
use crate::toolchain::Job;

const SCRIPT: &str = include_str!("../../start-up/board.ld");

/// Gives the link the devices' addresses, and our script unless it has one of its own.
pub(super) fn lay_out(invocation: &Invocation<'_>, board: &Board, job: &mut Job) -> Outcome {
    if job.has("-r") {
        return Ok(());
    }
    if let Some(ram) = board.ram_over_uart().filter(|_| board.machine() == Machine::Virt) {
        return Err(error(format!(
            "the UART at {:#x} lies in the RAM from {ram}: move it with '--uart'",
            board.uart()
        )));
    }
    // QEMU's Spike has no more RAM than its virt.
    let usual = Board::new(Machine::Virt);
    let Range { start, end } = if board.has_own_ram() { board } else { &usual }.ram()[0].range();
    if invocation.backend.word_bits() == 32 && (end > 1 << 32 || board.uart() >= 1 << 32) {
        return Err(error("the RAM and the UART of an RV32 board lie in the first 4 GiB"));
    }
    let addresses = [("uart", board.uart()), ("clint", Board::CLINT), ("finisher", Board::FINISHER)];
    job.arguments.extend(addresses.map(|(name, address)| format!("--defsym=__isakit_{name}={address:#x}").into()));
    // Nothing makes memory read-only on a board, and lld would want those sections side by side.
    job.arguments.extend(["-z", "norelro"].map(Into::into));
    if !firmware::has_script(job) {
        // Code reaches 2 GiB from itself, and on RV32 the stack's top must be an address.
        let size = (end - start).min(1 << 30).saturating_sub(if end == 1 << 32 { 16 } else { 0 });
        let script = format!("MEMORY {{ ram (rwx) : ORIGIN = {start:#x}, LENGTH = {size:#x} }}\n{SCRIPT}");
        job.arguments.extend(["-T".into(), invocation.scratch.write("board.ld", script)?.into()]);
    }
    Ok(())
}
