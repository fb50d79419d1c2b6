//! The Linux process around the hart: which system call is which, and those that need neither files nor pages.

mod call;
mod descriptors;
mod mappings;
mod paths;
mod stack;
mod status;
mod time;

use std::path::Path;
use std::time::Instant;

use crate::environment::Environment;
use crate::hart::{Hart, Register};
use crate::memory::Memory;
use crate::program::{LoadError, Program};
use call::{Answer, Call, Errno};
use descriptors::Descriptors;
use mappings::Heap;
use paths::Paths;

pub mod signal {
    pub const ILL: u8 = 4;
    pub const TRAP: u8 = 5;
    pub const ABRT: u8 = 6;
    pub const BUS: u8 = 7;
    pub const SEGV: u8 = 11;
    pub const PIPE: u8 = 13;
    /// The probe 0, and those that end no process: `SIGCHLD`, `SIGCONT`, `SIGURG` and `SIGWINCH`.
    pub const HARMLESS: [u8; 5] = [0, 17, 18, 23, 28];
    pub const LAST: u8 = 64;
}

/// The number of the process, of its thread, and of its user and group.
const IDENTITY: u64 = 1000;

pub enum End {
    Exit(u8),
    Signal(u8),
}

pub struct Process {
    number: Register,
    arguments: [Register; 6],
    word_size: usize,
    descriptors: Descriptors,
    paths: Paths,
    heap: Heap,
    started: Instant,
    end: Option<End>,
}

impl Process {
    pub fn start(
        program: &Program<'_>,
        environment: Environment,
        hart: &mut Hart,
        memory: &mut Memory,
    ) -> Result<Self, LoadError> {
        let Environment { arguments, input, output, errors, folder } = environment;
        let find = |name| hart.find(name).ok_or(LoadError::NotRiscV);
        let (sp, number) = (find("sp")?, find(if program.is_embedded { "t0" } else { "a7" })?);
        let process = Self {
            number,
            arguments: [find("a0")?, find("a1")?, find("a2")?, find("a3")?, find("a4")?, find("a5")?],
            word_size: program.word_bits as usize / 8,
            descriptors: Descriptors::new(input, output, errors),
            paths: Paths::new(folder),
            heap: Heap::new(program.place(memory)?),
            started: Instant::now(),
            end: None,
        };
        hart.set(sp, stack::build(program, &arguments, memory).ok_or(LoadError::NoStack)?.into());
        hart.head_mut().pc = program.entry;
        Ok(process)
    }

    pub fn heap_start(&self) -> u64 {
        self.heap.start
    }

    pub fn refused_path(&self) -> Option<&Path> {
        self.paths.refused.as_deref()
    }

    /// Makes the system call that the registers ask for.
    pub fn serve(&mut self, hart: &mut Hart, memory: &mut Memory) -> Option<End> {
        let arguments = self.arguments.map(|register| hart.get(register) as u64);
        let mut call = Call { arguments, word_size: self.word_size, memory };
        match self.dispatch(hart.get(self.number) as u64, &mut call) {
            _ if self.end.is_some() => {}
            Err(Errno::PIPE) => self.end = Some(End::Signal(signal::PIPE)),
            answer => hart.set(self.arguments[0], answer.unwrap_or_else(Errno::negated).into()),
        }
        self.end.take()
    }

    /// The numbers from 1024 on, and on RV32 also 79, 80 and 169, are those of newlib's libgloss.
    fn dispatch(&mut self, number: u64, call: &mut Call<'_>) -> Answer {
        let Self { descriptors: files, paths, .. } = self;
        let [a0, a1, a2, a3, a4, _] = call.arguments;
        let here = paths::WORKING_FOLDER;
        match number {
            23 => files.duplicate(a0, 0),
            24 => files.duplicate_to(a0, a1),
            25 => files.control(a0, a1, a2),
            29 => files.terminal_control(call),
            34 => paths.at(files, call, a0, a1)?.make_folder(),
            35 => paths.at(files, call, a0, a1)?.remove(a2),
            38 => paths.rename(files, call, 0),
            46 => files.truncate(a0, call.wide(1)),
            48 | 439 => paths.at(files, call, a0, a1)?.check_access(a2),
            56 => paths.open(files, call, a0, a1, paths::Flags::linux(a2)),
            57 => files.close(a0),
            62 => files.seek(call),
            63 => files.read(a0, call.output(a1, a2)?),
            64 => files.write(a0, call.input(a1, a2)?),
            65 => files.read_vector(call),
            66 => files.write_vector(call),
            67 => files.at_offset(a0, call.wide(3), |files| files.read(a0, call.output(a1, a2)?)),
            68 => files.at_offset(a0, call.wide(3), |files| files.write(a0, call.input(a1, a2)?)),
            79 => paths.status(files, call, a0, a1, a3)?.write_stat(call, a2),
            80 => files.status(a0)?.write_stat(call, a1),
            82 | 83 => files.sync(a0),
            276 => paths.rename(files, call, a4),
            291 => paths.status(files, call, a0, a1, a2)?.write_statx(call, a4),
            1024 => paths.open(files, call, here, a0, paths::Flags::newlib(a1)),
            1026 => paths.at(files, call, here, a0)?.remove(0),
            1030 => paths.at(files, call, here, a0)?.make_folder(),
            1033 => paths.at(files, call, here, a0)?.check_access(a1),
            1038 => paths.status(files, call, here, a0, 0)?.write_stat(call, a1),
            1039 => paths.status(files, call, here, a0, paths::NO_FOLLOW)?.write_stat(call, a1),

            214 => Ok(self.heap.move_end(call.memory, a0)),
            215 => mappings::unmap(call),
            216 => mappings::remap(call),
            222 => mappings::map(call),
            226 => mappings::protect(call),
            233 => mappings::advise(call),
            259 => mappings::flush_code(call),

            101 => time::sleep(call, a0, None),
            113 | 403 => time::write(call, a1, time::now(a0, self.started)?),
            114 | 406 => time::resolution(call),
            115 | 407 => time::sleep(call, a2, (a1 == time::ABSOLUTE).then_some(time::now(a0, self.started)?)),
            153 => time::times(call, self.started),
            165 => time::usage(call, self.started),
            169 => time::of_day(call),

            93 | 94 => self.finish(End::Exit(a0 as u8)),
            129 | 130 => self.kill(a0, a1),
            131 => self.kill(a1, a2),
            // No handler ever runs, so each signal's action reads as the default, and none as blocked.
            134 => call.clear_unless_null(a2, 2 * call.word_size + 8),
            135 => call.clear_unless_null(a2, 8),
            // With one thread there is nobody to yield to, to wake, or to leave a lock to.
            98 | 99 | 124 | 422 => Ok(0),
            96 | 172..=178 => Ok(IDENTITY),
            160 => system_name(call),
            261 => limit(call),
            278 => getrandom::fill(call.output(a0, a1)?).map(|()| a1).map_err(|_| Errno::IO),
            _ => Err(Errno::NOSYS),
        }
    }

    fn finish(&mut self, end: End) -> Answer {
        self.end = Some(end);
        Ok(0)
    }

    fn kill(&mut self, process: u64, number: u64) -> Answer {
        match u8::try_from(number) {
            _ if process != IDENTITY && process != 0 => Err(Errno::SRCH),
            Ok(number) if signal::HARMLESS.contains(&number) => Ok(0),
            Ok(number @ ..=signal::LAST) => self.finish(End::Signal(number)),
            _ => Err(Errno::INVAL),
        }
    }
}

/// `uname`. glibc refuses to start on a release older than it was built for.
fn system_name(call: &mut Call<'_>) -> Answer {
    const FIELD_SIZE: usize = 65;
    let machine = if call.word_size == 4 { "riscv32" } else { "riscv64" };
    let fields = ["Linux", "isakit", "6.6.0", "isakit", machine, ""].map(|field| format!("{field:\0<FIELD_SIZE$}"));
    call.put(call.arguments[0], fields.concat().as_bytes())
}

/// `prlimit64`. Limits can be read, and not set.
fn limit(call: &mut Call<'_>) -> Answer {
    const STACK: u64 = 3;
    const OPEN_FILES: u64 = 7;
    let [_, resource, new, old, ..] = call.arguments;
    let limit = match resource {
        STACK => stack::SIZE,
        OPEN_FILES => descriptors::MOST as u64,
        _ => u64::MAX,
    };
    if new == 0 { call.put_integers(old, 8, &[limit, limit]) } else { Err(Errno::PERM) }
}
