//! What a program can learn of its process and its machine.

use super::call::{Answer, Call, Errno, int, pack};
use super::{descriptors, stack};

/// The number of the process, and of its thread, its group and its session.
pub const PROCESS: u64 = 1000;
pub const PARENT: u64 = 1;

/// The host's, who owns the files that the program makes.
pub fn user() -> u64 {
    rustix::process::geteuid().as_raw().into()
}

pub fn group() -> u64 {
    rustix::process::getegid().as_raw().into()
}

/// Fails unless `process` is this one, for which 0 stands too.
pub fn own(process: u64) -> Answer {
    if [0, int(PROCESS)].contains(&int(process)) { Ok(PROCESS) } else { Err(Errno::SRCH) }
}

/// `uname`. glibc refuses to start on a release older than it was built for.
pub fn name(call: &mut Call<'_>) -> Answer {
    const FIELD_SIZE: usize = 65;
    let machine = if call.word_size == 4 { "riscv32" } else { "riscv64" };
    let fields = ["Linux", "isakit", "6.6.0", "isakit", machine, ""].map(|field| format!("{field:\0<FIELD_SIZE$}"));
    call.put(call.arguments[0], fields.concat().as_bytes())
}

/// `prlimit64`. Limits can be read, and not set.
pub fn limit(call: &mut Call<'_>) -> Answer {
    const STACK: i32 = 3;
    const OPEN_FILES: i32 = 7;
    let [process, resource, new, old, ..] = call.arguments;
    own(process)?;
    let limit = match int(resource) {
        STACK => stack::SIZE,
        OPEN_FILES => descriptors::MOST as u64,
        0..16 => u64::MAX,
        _ => return Err(Errno::INVAL),
    };
    if new == 0 { call.put_unless_null(old, &pack([(8, limit), (8, limit)])) } else { Err(Errno::PERM) }
}

/// `sysinfo`, whose failure glibc does not notice. The memory is the address space, in pages, and all of it is free.
pub fn information(call: &mut Call<'_>, uptime: u64) -> Answer {
    let (word, pages) = (call.word_size, call.memory.size() / isakit_mc::machine::memory::PAGE);
    let (loads, other_memory, processes) = ((3 * word, 0), (4 * word, 0), (3 * word, 1));
    let unit = (if word == 4 { 12 } else { 8 }, isakit_mc::machine::memory::PAGE);
    call.put(
        call.arguments[0],
        &pack([(word, uptime), loads, (word, pages), (word, pages), other_memory, processes, unit]),
    )
}

/// `sched_getaffinity`: there is one processor.
pub fn processors(call: &mut Call<'_>) -> Answer {
    let [process, size, address, ..] = call.arguments;
    let word = call.word_size;
    own(process)?;
    if size == 0 || size % word as u64 != 0 {
        return Err(Errno::INVAL);
    }
    call.put_integers(address, word, &[1]).map(|_| word as u64)
}
