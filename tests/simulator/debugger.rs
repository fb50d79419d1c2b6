//! gdb-multiarch on `run --gdb`.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStderr, ChildStdout, Stdio};

use crate::boards::{BARE, CRC, built};
use crate::sandbox::{ISAKIT, Run, Sandbox};

/// `isakit run`, and the GDB that is connected to it.
struct Session {
    isakit: Child,
    output: BufReader<ChildStdout>,
    errors: BufReader<ChildStderr>,
    gdb: Child,
}

impl Session {
    fn start(sandbox: &Sandbox, run: &[&str], commands: &str) -> Self {
        let mut isakit = sandbox.command("timeout", &[&["120", ISAKIT, "run"], run, &["--gdb=0", "fw"]].concat());
        let mut isakit = isakit.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut errors, mut line) = (BufReader::new(isakit.stderr.take().unwrap()), String::new());
        errors.read_line(&mut line).unwrap();
        let connect = line.trim().strip_prefix("waiting for GDB: ").unwrap_or_else(|| panic!("{line}"));
        assert!(connect.starts_with("target remote 127.0.0.1:"));
        let each = [connect].into_iter().chain(commands.split(';')).flat_map(|command| ["-ex", command.trim()]);
        let mut gdb = sandbox.command("sh", &["-c", "exec gdb-multiarch -nx -batch fw \"$@\" 2>&1", "gdb"]);
        let gdb = gdb.args(each).stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        Self { output: BufReader::new(isakit.stdout.take().unwrap()), isakit, errors, gdb }
    }

    /// GDB must have printed `parts`, in this order. Gives isakit's run.
    #[track_caller]
    fn shows(mut self, parts: &[&str]) -> Run {
        let printed = Run::from(self.gdb.wait_with_output().unwrap()).stdout;
        let mut rest = &*printed;
        for part in parts {
            rest = rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in its place in:\n{printed}")).1;
        }
        let (mut stdout, mut stderr) = Default::default();
        self.output.read_to_string(&mut stdout).unwrap();
        self.errors.read_to_string(&mut stderr).unwrap();
        Run { status: self.isakit.wait().unwrap().code(), stdout, stderr }
    }
}

/// The values of `CRC` are the complements of Python's `zlib.crc32` of "" and of "a".
#[test]
#[ignore = "needs clang, lld, picolibc and gdb-multiarch"]
fn each_feature_works_in_user_mode_and_on_a_board() {
    for machine in [&[][..], &["--machine=virt"]] {
        let sandbox = built(CRC, "debugged", &[&["-g", "-O1"], machine].concat());
        let commands = "set var limit = 9; load; print limit; hbreak feed; continue; backtrace; print/x $CRC; \
            monitor disassemble; stepi; print/x $CRC; print/x $crc; set $crc = 5; monitor state CRC; set $CRC = 6; \
            maintenance flush register-cache; print $crc; set $a0 = 0xabcd; finish; next; watch counter; continue; delete; \
            rwatch limit; continue; delete; set var counter = 7; x/1dw &counter; continue; \
            print stop; set var stop = 1; continue";
        let mut session = Session::start(&sandbox, &[&[CRC], machine].concat(), commands);
        let mut line = String::new();
        session.output.read_line(&mut line).unwrap();
        assert_eq!(line, "sum 0000abcd, limit 3\n");
        sandbox.tool("kill", &["-INT", &session.gdb.id().to_string()]);
        let parts = [
            "Loading section .text",
            "$1 = 3",
            "Breakpoint 1, feed (byte=",
            "in main ()",
            "$2 = 0xffffffff",
            "=> ",
            "crc.byte a0, a0",
            "$3 = 0x174841bc",
            "$4 = 0x174841bc",
            "CRC = 0x5",
            "$5 = 6",
            "Value returned is $6 = 43981",
            "Old value = 0\nNew value = 41",
            "read watchpoint 3: limit\n\nValue = 3",
            "<counter>:\t7",
            "signal SIGINT",
            "$7 = 0",
            "exited with code 07",
        ];
        session.shows(&parts).ended(7);
    }
}

#[test]
#[ignore = "needs clang, lld, picolibc and gdb-multiarch"]
fn a_fault_stops_the_program_and_gdb_may_let_go() {
    let sandbox = built(CRC, "debugged", &["-g", "-O1", "--machine=virt"]);
    let session = |commands: &str| {
        Session::start(&sandbox, &[CRC, "--machine=virt"], &format!("break fflush; continue; {commands}"))
    };
    let parts = [
        "signal SIGSEGV",
        "(volatile int *)8",
        "Cannot access memory at address 0x8",
        "terminated with signal SIGSEGV",
    ];
    session("set var stop = 2; continue; x/1w 8; continue").shows(&parts).ended(139).says("cannot load from 0x8");
    session("set var stop = 1; detach").shows(&["detached"]).ended(41);
    session("kill").shows(&["killed"]).ended(137);
    session("disconnect").shows(&[]).failed().says("GDB has closed the connection");

    let sandbox = built(CRC, "debugged", &["-g", "-O1"]);
    let commands = "break main; continue; signal SIGUSR1; continue";
    Session::start(&sandbox, &[CRC], commands).shows(&["received signal SIGUSR1", "terminated with signal"]).ended(138);
}

#[test]
#[ignore = "needs clang, lld, picolibc and gdb-multiarch"]
fn a_step_enters_a_trap_and_follows_mret() {
    let sandbox = Sandbox::new();
    let code = ".globl _start; _start: lla t0, handler; csrw mtvec, t0; csrwi mscratch, 9; li t0, 0x2000; csrs mstatus, t0; \
                li t0, 3; fcvt.d.l fa0, t0; call: ecall; back: wfi; \
                .balign 4; handler: csrr t0, mepc; addi t0, t0, 4; csrw mepc, t0; mret\n";
    sandbox.write("fw.s", code);
    sandbox.isakit(&["cc", "rv64gc", "--machine=virt", "-nostdlib", "fw.s", "-o", "fw"]).passed();
    let commands = "break call; continue; print $mscratch; print $fa0.double; set $minstret = 100; print $minstret; stepi; print $mcause; stepi 4; continue; kill";
    let parts = ["$1 = 9", "$2 = 3", "$3 = 100", "in handler ()", "$4 = 11", "in back ()", "SIGSTOP"];
    Session::start(&sandbox, &["rv64gc", "--machine=virt"], commands).shows(&parts).says("none can come");
}

/// The instruction's first store has been made when its second meets the watchpoint, so it must not start again.
#[test]
#[ignore = "needs clang, lld, picolibc and gdb-multiarch"]
fn a_watchpoint_repeats_no_access() {
    let sandbox = Sandbox::new();
    sandbox.write("fw.s", ".globl _start; _start: lla a0, count; lla a1, copy; bump a0, a1; nop; j .; .data; count: .word 4; copy: .word 0\n");
    sandbox.isakit(&["cc", BARE, "--machine=virt", "-nostdlib", "fw.s", "-o", "fw"]).passed();
    let commands = "watch *(char *)&copy; continue; print *(int *)&count; kill";
    Session::start(&sandbox, &[BARE, "--machine=virt"], commands).shows(&["New value = 5", "$1 = 5"]);
}

#[test]
fn a_port_that_is_taken_is_refused() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (sandbox, port) = (Sandbox::new(), taken.local_addr().unwrap().port().to_string());
    sandbox.write("fw", crate::elf::executable(crate::toolchain::Width::Rv32, &[0x0000_0013]));
    sandbox.isakit(&["run", "rv32gc", "--gdb", &port, "fw"]).failed().says("cannot listen for GDB").says("--gdb 0");
}
