//! The simulator as gdbstub's target: registers, memory, breakpoints, watchpoints and `monitor`.

use std::convert::Infallible;
use std::num::NonZeroUsize;

use gdbstub::arch::{self, Arch};
use gdbstub::common::Signal;
use gdbstub::target::ext::base::BaseOps;
use gdbstub::target::ext::base::single_register_access::{SingleRegisterAccess, SingleRegisterAccessOps};
use gdbstub::target::ext::base::singlethread::{
    SingleThreadBase, SingleThreadResume, SingleThreadResumeOps, SingleThreadSingleStep, SingleThreadSingleStepOps,
};
use gdbstub::target::ext::breakpoints::{
    Breakpoints, BreakpointsOps, HwBreakpoint, HwBreakpointOps, HwWatchpoint, HwWatchpointOps, SwBreakpoint,
    SwBreakpointOps, WatchKind,
};
use gdbstub::target::ext::monitor_cmd::{ConsoleOutput, MonitorCmd, MonitorCmdOps};
use gdbstub::target::ext::target_description_xml_override::{
    TargetDescriptionXmlOverride, TargetDescriptionXmlOverrideOps,
};
use gdbstub::target::{Target, TargetError, TargetResult};
use isakit_runtime::internal::Span;

use super::{Debugged, Motion, monitor};
use crate::watch::Watchpoint;

/// Either width: the target's description gives the registers.
pub enum RiscV {}

impl Arch for RiscV {
    type Usize = u64;
    type Registers = General;
    type BreakpointKind = usize;
    type RegId = Number;
}

/// The bytes of the integer registers and the pc.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct General(Vec<u8>);

impl arch::Registers for General {
    type ProgramCounter = u64;

    /// gdbstub asks for it only to trace, which is not offered.
    fn pc(&self) -> u64 {
        0
    }

    fn gdb_serialize(&self, write: impl FnMut(Option<u8>)) {
        self.0.iter().copied().map(Some).for_each(write);
    }

    fn gdb_deserialize(&mut self, bytes: &[u8]) -> Result<(), ()> {
        self.0 = bytes.to_vec();
        Ok(())
    }
}

#[derive(Debug)]
pub struct Number(usize);

impl arch::RegId for Number {
    fn from_raw_id(id: usize) -> Option<(Self, Option<NonZeroUsize>)> {
        Some((Self(id), None))
    }
}

impl Target for Debugged<'_> {
    type Arch = RiscV;
    type Error = Infallible;

    fn base_ops(&mut self) -> BaseOps<'_, RiscV, Infallible> {
        BaseOps::SingleThread(self)
    }

    fn support_breakpoints(&mut self) -> Option<BreakpointsOps<'_, Self>> {
        Some(self)
    }

    fn support_monitor_cmd(&mut self) -> Option<MonitorCmdOps<'_, Self>> {
        Some(self)
    }

    fn support_target_description_xml_override(&mut self) -> Option<TargetDescriptionXmlOverrideOps<'_, Self>> {
        Some(self)
    }
}

impl Debugged<'_> {
    /// GDB may have sign-extended it.
    fn address(&self, address: u64) -> u64 {
        address & (u64::MAX >> (64 - self.simulator.backend.word_bits()))
    }

    fn set_breakpoint(&mut self, address: u64, is_set: bool) -> TargetResult<bool, Self> {
        let address = self.address(address);
        let count = self.breakpoints.entry(address).or_default();
        *count = if is_set { *count + 1 } else { count.saturating_sub(1) };
        self.breakpoints.retain(|_, count| *count > 0);
        self.simulator.watch.breakpoints = self.breakpoints.keys().copied().collect();
        self.simulator.memory.note_code_change();
        Ok(true)
    }

    fn watchpoint(&self, address: u64, size: u64, kind: WatchKind) -> Option<Watchpoint> {
        let start = self.address(address);
        let end = start.checked_add(size).filter(|&end| end <= self.simulator.memory.size())?;
        Some(Watchpoint { span: Span { start, end }, loads: kind != WatchKind::Write, stores: kind != WatchKind::Read })
    }
}

impl SingleThreadBase for Debugged<'_> {
    fn read_registers(&mut self, general: &mut General) -> TargetResult<(), Self> {
        let each = (0..self.registers.general()).filter_map(|number| self.registers.read(number, self.simulator));
        general.0 = each.flatten().collect();
        Ok(())
    }

    fn write_registers(&mut self, general: &General) -> TargetResult<(), Self> {
        let words = general.0.chunks(self.simulator.backend.word_bits() as usize / 8).take(self.registers.general());
        let written =
            words.enumerate().try_for_each(|(number, word)| self.registers.write(number, word, self.simulator));
        written.ok_or(TargetError::NonFatal)
    }

    fn support_single_register_access(&mut self) -> Option<SingleRegisterAccessOps<'_, (), Self>> {
        Some(self)
    }

    fn read_addrs(&mut self, start: u64, bytes: &mut [u8]) -> TargetResult<usize, Self> {
        let start = self.address(start);
        let found = (start..=u64::MAX).map_while(|address| self.simulator.memory(address, 1).ok());
        let size = bytes.iter_mut().zip(found).map(|(byte, own)| *byte = own[0]).count();
        if size == 0 && !bytes.is_empty() { Err(TargetError::NonFatal) } else { Ok(size) }
    }

    fn write_addrs(&mut self, start: u64, bytes: &[u8]) -> TargetResult<(), Self> {
        self.simulator.set_memory(self.address(start), bytes).or(Err(TargetError::NonFatal))
    }

    fn support_resume(&mut self) -> Option<SingleThreadResumeOps<'_, Self>> {
        Some(self)
    }
}

impl SingleRegisterAccess<()> for Debugged<'_> {
    fn read_register(&mut self, (): (), Number(number): Number, room: &mut [u8]) -> TargetResult<usize, Self> {
        let bytes = self.registers.read(number, self.simulator).ok_or(TargetError::NonFatal)?;
        room.get_mut(..bytes.len()).ok_or(TargetError::NonFatal)?.copy_from_slice(&bytes);
        Ok(bytes.len())
    }

    fn write_register(&mut self, (): (), Number(number): Number, bytes: &[u8]) -> TargetResult<(), Self> {
        self.registers.write(number, bytes, self.simulator).ok_or(TargetError::NonFatal)
    }
}

impl SingleThreadResume for Debugged<'_> {
    fn resume(&mut self, signal: Option<Signal>) -> Result<(), Infallible> {
        (self.motion, self.signal) = (Motion::Run, signal);
        Ok(())
    }

    fn support_single_step(&mut self) -> Option<SingleThreadSingleStepOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadSingleStep for Debugged<'_> {
    fn step(&mut self, signal: Option<Signal>) -> Result<(), Infallible> {
        (self.motion, self.signal) = (Motion::Step, signal);
        Ok(())
    }
}

impl Breakpoints for Debugged<'_> {
    fn support_sw_breakpoint(&mut self) -> Option<SwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_breakpoint(&mut self) -> Option<HwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_watchpoint(&mut self) -> Option<HwWatchpointOps<'_, Self>> {
        Some(self)
    }
}

impl SwBreakpoint for Debugged<'_> {
    fn add_sw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        self.set_breakpoint(address, true)
    }

    fn remove_sw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        self.set_breakpoint(address, false)
    }
}

impl HwBreakpoint for Debugged<'_> {
    fn add_hw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        self.set_breakpoint(address, true)
    }

    fn remove_hw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        self.set_breakpoint(address, false)
    }
}

impl HwWatchpoint for Debugged<'_> {
    fn add_hw_watchpoint(&mut self, address: u64, size: u64, kind: WatchKind) -> TargetResult<bool, Self> {
        let watchpoint = self.watchpoint(address, size, kind);
        self.simulator.watch.watchpoints.extend(watchpoint);
        self.simulator.update_asked();
        Ok(watchpoint.is_some())
    }

    fn remove_hw_watchpoint(&mut self, address: u64, size: u64, kind: WatchKind) -> TargetResult<bool, Self> {
        let (watchpoint, all) = (self.watchpoint(address, size, kind), &mut self.simulator.watch.watchpoints);
        let removed = all.iter().position(|&it| Some(it) == watchpoint).map(|index| all.remove(index));
        self.simulator.update_asked();
        Ok(removed.is_some())
    }
}

impl MonitorCmd for Debugged<'_> {
    fn handle_monitor_cmd(&mut self, command: &[u8], mut out: ConsoleOutput<'_>) -> Result<(), Infallible> {
        for line in monitor::run(&String::from_utf8_lossy(command), self.simulator).split_inclusive('\n') {
            out.write_raw(line.as_bytes());
            out.flush();
        }
        Ok(())
    }
}

impl TargetDescriptionXmlOverride for Debugged<'_> {
    fn target_description_xml(&self, _: &[u8], start: u64, most: usize, room: &mut [u8]) -> TargetResult<usize, Self> {
        let rest = self.description.as_bytes().get(start as usize..).unwrap_or_default();
        let size = rest.len().min(most).min(room.len());
        room[..size].copy_from_slice(&rest[..size]);
        Ok(size)
    }
}
