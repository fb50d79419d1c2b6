//! What compiled code keeps beside the registers, and the work that it hands back to Rust.

use std::ffi::c_void;

use isakit_ir::{Binary, Float, FloatOperation, Width};
use isakit_runtime::float::Rounding;
use isakit_runtime::internal::{Guest, Hart, Purpose};

/// An instruction that makes more stores than this, and may fail after one, is left to the interpreter.
pub const MOST_UNDONE: usize = 64;
pub const COPIES: usize = 4;
/// What a region gives in place of an address when it has set [`Context::site`]. It is in no table.
pub const STOPPED: u64 = u64::MAX;

/// The start of the hart's annex.
#[repr(C)]
pub struct Context {
    /// What `retired` will be once the fuel is spent.
    pub retired_at_end: u64,
    /// The first address past the guest's memory.
    pub limit: [u64; COPIES],
    /// The first address past all the writable code that has run, and all stores that the bus is asked about.
    pub code_end: [u64; COPIES],
    pub memory: Guest,
    /// Where a region has stopped, as its id and then 16 bits for the site.
    pub site: u32,
    pub storage: *mut c_void,
    pub is_code: unsafe extern "C" fn(*const c_void, u64, usize) -> bool,
    /// The IEEE 754 flags, or else a byte that nothing reads.
    pub flags: *mut u8,
    pub spare_flags: u8,
    pub floats_are_on: bool,
    pub request: *const Request,
    pub arguments: [u128; 4],
    pub result: u128,
    /// What the running instruction has overwritten, if it may yet fail.
    pub undone: u64,
    pub undo: [Undo; MOST_UNDONE],
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Undo {
    pub place: *mut u8,
    pub size: usize,
    pub old: [u8; 16],
}

/// Something that is too rare to be worth compiling.
pub enum Request {
    /// Of the operands, and then a rounding mode that exists.
    Float {
        op: Float,
        from: Width,
        to: Width,
    },
    Binary {
        op: Binary,
        width: Width,
    },
    /// Whether an access at an address may go ahead with no more ado.
    Access {
        is_store: bool,
        size: usize,
    },
}

#[expect(unsafe_code, reason = "compiled code's memory")]
impl Context {
    /// # Safety
    /// A region has just stopped in an instruction that keeps a log.
    pub unsafe fn roll_back(&mut self) {
        for Undo { place, size, old } in self.undo[..self.undone as usize].iter().rev() {
            // SAFETY: an entry is made only once its store has succeeded.
            unsafe { place.copy_from_nonoverlapping(old.as_ptr(), *size) };
        }
    }

    /// # Safety
    /// The region that owns the request is running, and all the pointers are set.
    pub unsafe extern "C" fn serve(this: *mut Self) {
        // SAFETY: the caller's promise.
        unsafe {
            let [first, second, _, mode] = (*this).arguments;
            (*this).result = match *(*this).request {
                Request::Float { op, from, to } => {
                    let mode = Rounding::from_bits(mode as u8).unwrap_or(Rounding::NearestEven);
                    let operands = (*this).arguments.map(|argument| argument & from.mask());
                    FloatOperation { op, operands: &operands, from, to, mode }.apply(&mut *(*this).flags).into()
                }
                Request::Binary { op, width } => op.apply(width, first, second),
                Request::Access { is_store, size } => (*this).allows(first as u64, size, is_store).into(),
            };
        }
    }

    unsafe fn allows(&self, address: u64, size: usize, is_store: bool) -> bool {
        let purpose = if is_store { Purpose::Store } else { Purpose::Load };
        // SAFETY: the storage is the backend's, and starts with a hart that has been prepared.
        unsafe {
            (*self.storage.cast::<Hart>()).is_plain(purpose, address, size)
                && !(is_store && (self.is_code)(self.storage, address, size))
        }
    }
}
