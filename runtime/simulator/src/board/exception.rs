//! What the privileged manual makes of an instruction that cannot finish.

use isakit_mc::machine::hart::Hart;
use isakit_runtime::internal::Purpose;
use isakit_runtime::{Backend, Trap};

use super::protection::Mode;
use crate::fault::Cause;
use crate::fetched::Fetched;
use crate::helpers::Helpers;

/// The values of `mcause`.
#[derive(Clone, Copy)]
pub enum Code {
    MisalignedJump = 0,
    FetchFault = 1,
    Illegal = 2,
    Breakpoint = 3,
    MisalignedLoad = 4,
    LoadFault = 5,
    MisalignedStore = 6,
    StoreFault = 7,
    UserCall = 8,
    MachineCall = 11,
}

pub struct Exception {
    pub code: Code,
    /// For `mtval`.
    pub value: u64,
}

/// The instruction that has trapped.
pub struct Culprit<'a> {
    pub backend: Backend,
    pub helpers: &'a Helpers,
    pub fetched: Option<Fetched>,
    pub mode: Mode,
}

impl Culprit<'_> {
    /// `None` for a fault of the definitions, which no program can handle.
    pub fn exception(&self, cause: Cause, hart: &mut Hart) -> Option<Exception> {
        let (code, value) = match cause {
            Cause::Fetch => (Code::FetchFault, hart.head().pc),
            Cause::Unknown | Cause::Trap(Trap::Illegal) => (Code::Illegal, self.fetched.map_or(0, |it| it.word.word())),
            Cause::Trap(Trap::Breakpoint) => (Code::Breakpoint, 0),
            Cause::Trap(Trap::EnvCall) if self.mode == Mode::User => (Code::UserCall, 0),
            Cause::Trap(Trap::EnvCall) => (Code::MachineCall, 0),
            // An atomic operation faults as a store, though its load comes first.
            Cause::Trap(Trap::Load(address)) if !(self.is_atomic() && self.stores()) => (Code::LoadFault, address),
            Cause::Trap(Trap::Load(address) | Trap::Store(address)) => (Code::StoreFault, address),
            Cause::Trap(Trap::Misaligned) => match hart.head_mut().take_blame() {
                (address, Some(Purpose::Fetch)) => (Code::MisalignedJump, address),
                (address, Some(Purpose::Store)) => (Code::MisalignedStore, address),
                (address, None) if self.stores() => (Code::MisalignedStore, address),
                (address, _) => (Code::MisalignedLoad, address),
            },
            _ => return None,
        };
        Some(Exception { code, value })
    }

    fn opcode(&self) -> Option<usize> {
        Some(self.fetched?.inst?.opcode)
    }

    pub fn has_floats(&self) -> bool {
        self.opcode().is_some_and(|opcode| self.helpers.set.has_floats[opcode])
    }

    fn is_atomic(&self) -> bool {
        self.opcode().and_then(|opcode| self.backend.instruction(opcode)?.extension()) == Some("a")
    }

    fn stores(&self) -> bool {
        let set = &self.helpers.set;
        let body = self.opcode().and_then(|opcode| set.instructions[opcode].as_ref());
        body.is_some_and(|body| set.library.effects(&body.value).stores)
    }
}
