//! What the generated functions for the two sides of a Pat run on. Only a backend built for `verify` has any.

use core::ffi::c_void;
use core::marker::PhantomData;

use super::machine::{Machine, Trap};

/// Runs a part of one Pat. Each input lies in the low bits of its number, with zeros above.
#[doc(hidden)]
pub type Trial = fn(Side, &[u128], &mut Probe<'_>) -> Result<(), Halt>;

/// A part of a Pat.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Side {
    /// Only the selector's test of its constants.
    Constants,
    /// What it matches.
    Source,
    /// The instructions that it selects.
    Result,
}

/// Why a side gives no values.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, u8)]
pub enum Halt {
    /// The selector does not take these constants.
    Refused,
    /// LLVM promises nothing for these inputs.
    Undefined,
    Trap(Trap),
}

impl From<Trap> for Halt {
    fn from(trap: Trap) -> Self {
        Self::Trap(trap)
    }
}

/// The first `size` of `bytes` lie at `address`.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Access {
    pub address: u64,
    pub size: usize,
    pub bytes: [u8; 16],
}

/// Something that a side does.
#[doc(hidden)]
#[repr(C, u8)]
pub enum Event {
    /// The observer fills in the bytes.
    Load(Access),
    Store(Access),
    /// The next of its values.
    Give(u128),
}

/// A machine that hands every [`Event`] to an `&mut impl FnMut(&mut Event)`.
#[doc(hidden)]
#[repr(C)]
pub struct Probe<'a> {
    observer: *mut c_void,
    call: unsafe extern "C" fn(*mut c_void, &mut Event),
    borrow: PhantomData<&'a mut ()>,
}

impl<'a> Probe<'a> {
    pub fn new<F: FnMut(&mut Event)>(observer: &'a mut F) -> Self {
        unsafe extern "C" fn call<F: FnMut(&mut Event)>(observer: *mut c_void, event: &mut Event) {
            // SAFETY: `observer` is the `&mut F` that `new` stored beside this function.
            let observer = unsafe { &mut *observer.cast::<F>() };
            observer(event);
        }
        Self { observer: core::ptr::from_mut(observer).cast(), call: call::<F>, borrow: PhantomData }
    }

    fn observe(&mut self, mut event: Event) -> Event {
        // SAFETY: `new` paired the function with the observer, which is still borrowed.
        unsafe { (self.call)(self.observer, &mut event) };
        event
    }

    pub fn give(&mut self, value: u128) {
        self.observe(Event::Give(value));
    }
}

impl Machine for Probe<'_> {
    /// Not zero, so that a result which depends on it shows.
    fn pc(&self) -> u64 {
        0x40
    }

    /// A Pat selects no branch.
    fn jump(&mut self, _target: u64) {}

    fn load<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Trap> {
        match self.observe(Event::Load(Access { address, size: N, bytes: [0; 16] })) {
            Event::Load(access) => access.bytes.first_chunk().copied().ok_or(Trap::Load(address)),
            _ => Err(Trap::Load(address)),
        }
    }

    fn store<const N: usize>(&mut self, address: u64, bytes: [u8; N]) -> Result<(), Trap> {
        let mut access = Access { address, size: N, bytes: [0; 16] };
        *access.bytes.first_chunk_mut().ok_or(Trap::Store(address))? = bytes;
        self.observe(Event::Store(access));
        Ok(())
    }
}
