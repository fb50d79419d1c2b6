//! `--gdb`: waits for a debugger, and lets it drive the run.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, TcpListener};

use isakit_dsl::Diagnostic;
use isakit_simulator::{Cause, Parting, Simulator};

use super::SIGNALLED;
use crate::session::Session;
use crate::wording::{error, reason};
use crate::{findings, streams};

const KILLED: Cause = Cause::Signal(9);

/// The exit status, unless the debugger has left the program to run on.
pub fn serve(session: &mut Session, simulator: &mut Simulator, port: u16) -> Result<Option<u8>, Diagnostic> {
    let refuse = |cause| {
        error(format!("cannot listen for GDB on 127.0.0.1:{port}: {cause}")).help("`--gdb 0` takes a free port")
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(refuse)?;
    streams::tell(&format!("waiting for GDB: target remote {}\n", listener.local_addr().map_err(refuse)?));
    let (stream, _) = listener.accept().map_err(refuse)?;
    drop(listener);
    let parting = simulator.debug(stream, |simulator, fault| session.report(findings::program_fault(simulator, fault)));
    let loss = |cause: io::Error| match cause.kind() {
        ErrorKind::UnexpectedEof => error("GDB has closed the connection").help("`detach` lets the program run on"),
        _ => error(format!("the connection to GDB has failed: {}", reason(&cause))),
    };
    Ok(match parting.map_err(loss)? {
        Parting::Exited(status) => Some(status),
        Parting::Killed(fault) => Some(SIGNALLED + fault.map_or(KILLED, |fault| fault.cause).signal()),
        _ => None,
    })
}
