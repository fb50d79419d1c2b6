//! Which system call is which.

use isakit_mc::machine::hart::Hart;

use super::call::{Answer, Call, Errno, int};
use super::descriptors::Convention;
use super::open_flags::OpenFlags;
use super::paths::{NO_FOLLOW, WORKING_FOLDER};
use super::signal::Sender;
use super::time::{self, Clock};
use super::waiting::Waiter;
use super::{End, Process, mappings, modes, system, terminal};

impl Process {
    /// The numbers from 1024 on, and on RV32 also 79, 80 and 169, are those of newlib's libgloss.
    pub(super) fn dispatch(&mut self, number: u64, call: &mut Call<'_>, hart: &Hart) -> Answer {
        let Self { descriptors: files, paths, signals, clocks, .. } = self;
        let [a0, a1, a2, a3, a4, _] = call.arguments;
        let mut waiter = Waiter { signals, clocks, word_size: call.word_size };
        let (here, mut at) = (WORKING_FOLDER, |base, address| paths.at(files, call, base, address));
        match number {
            23 => files.duplicate(a0, 0, false),
            24 => files.duplicate_to(a0, a1, a2),
            25 => files.control(a0, a1, a2),
            29 => terminal::control(files.get(a0)?, call),
            46 => files.get(a0)?.truncate(call.wide(1)),
            52 => modes::change(files.get(a0)?, a1),
            57 => files.close(a0),
            61 => files.list(call),
            62 => files.seek(call),
            63 => waiter.await_input(files.get(a0)?).and_then(|_| files.get(a0)?.read(call.output(a1, a2)?)),
            64 => files.write(call, a1, a2),
            65 => waiter.await_input(files.get(a0)?).and_then(|_| files.read_vector(call)),
            66 => files.write_vector(call),
            67 => {
                let offset = call.wide(3);
                files.get(a0)?.read_at(call.output(a1, a2)?, offset)
            }
            68 => files.get(a0)?.write_at(call.input(a1, a2)?, call.wide(3)),
            80 => files.get(a0)?.status()?.write_stat(call, a1),
            82 | 83 => files.get(a0)?.sync(),

            34 => at(a0, a1).and_then(|at| paths.make_folder(&at, a2)),
            35 => at(a0, a1).and_then(|at| paths.remove(&at, a2)),
            38 => paths.rename(files, call, 0),
            48 => at(a0, a1).and_then(|at| paths.check_access(&at, a2, 0)),
            53 => at(a0, a1).and_then(|at| paths.change_mode(&at, a2)),
            56 => at(a0, a1).and_then(|at| files.add(paths.open(&at, OpenFlags::linux(a2), a3, Convention::Linux)?, 0)),
            79 => paths.status(files, call, a0, a1, a3)?.write_stat(call, a2),
            166 => Ok(paths.mask.replace(a0)),
            276 => paths.rename(files, call, a4),
            291 => paths.status(files, call, a0, a1, a2)?.write_statx(call, a4),
            439 => at(a0, a1).and_then(|at| paths.check_access(&at, a2, a3)),
            1024 => at(here, a0)
                .and_then(|at| files.add(paths.open(&at, OpenFlags::newlib(a1), a2, Convention::Newlib)?, 0)),
            1026 => at(here, a0).and_then(|at| paths.remove(&at, 0)),
            1030 => at(here, a0).and_then(|at| paths.make_folder(&at, a1)),
            1033 => at(here, a0).and_then(|at| paths.check_access(&at, a1, 0)),
            1038 => paths.status(files, call, here, a0, 0)?.write_stat(call, a1),
            1039 => paths.status(files, call, here, a0, NO_FOLLOW)?.write_stat(call, a1),

            214 => Ok(self.mappings.move_heap_end(call.memory, a0)),
            215 => self.mappings.unmap(call),
            216 => self.mappings.remap(call),
            222 => self.mappings.map(call),
            226 => mappings::protect(call),
            233 => self.mappings.advise(call),
            259 => mappings::flush_code(call),

            102 => clocks.exchange_timer(call, 0, a1),
            103 => clocks.exchange_timer(call, a1, a2),
            113 | 403 => call.put(a1, &time::timespec(clocks.now(Clock::numbered(a0)?))),
            114 | 406 => time::resolution(call),
            153 => clocks.times(call),
            165 => clocks.usage(call),
            169 => clocks.of_day(call),

            73 | 414 if a1 == 0 => waiter.poll_nothing(call),
            98 | 422 => waiter.futex(call),
            101 => waiter.sleep(call, Clock::Steady, 0, a0, a1),
            115 | 407 => waiter.sleep(call, Clock::numbered(a0)?, a1, a2, a3),
            133 => waiter.suspend(call),
            137 | 421 => waiter.take_signal(call),

            // A negative number is a group's.
            129 => system::own(int(a0).unsigned_abs().into()).and_then(|_| signals.send(call, a1, Sender::Process)),
            130 => system::own(a0).and_then(|_| signals.send(call, a1, Sender::Thread)),
            131 => system::own(a0).and(system::own(a1)).and_then(|_| signals.send(call, a2, Sender::Thread)),
            132 => self.handlers.exchange_stack(call, hart),
            134 => signals.exchange_action(call),
            135 => signals.exchange_mask(call),
            136 => signals.write_pending(call),
            138 => system::own(a0).and_then(|_| signals.queue(call)),

            93 | 94 => {
                self.end = Some(End::Exit(a0 as u8));
                Ok(0)
            }
            // With one thread there is nobody to leave a lock to, or to yield to.
            99 | 124 => Ok(0),
            96 | 172 | 178 => Ok(system::PROCESS),
            123 => system::processors(call),
            155 | 156 => system::own(a0),
            160 => system::name(call),
            173 => Ok(system::PARENT),
            174 | 175 => Ok(system::user()),
            176 | 177 => Ok(system::group()),
            179 => system::information(call, clocks.now(Clock::Steady).as_secs()),
            261 => system::limit(call),
            278 => getrandom::fill(call.output(a0, a1)?).map(|()| a1).map_err(|_| Errno::IO),
            _ => Err(Errno::NOSYS),
        }
    }
}
