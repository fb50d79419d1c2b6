//! Enters compiled code, goes from one region to the next, and comes back from an access that the host has refused.

#![expect(unsafe_code, reason = "running compiled code")]

use std::cell::Cell;
use std::ops::Range;

/// Regions and the code here agree on x86-64's registers.
pub const IS_SUPPORTED: bool = cfg!(all(unix, target_arch = "x86_64"));

/// A slot of the table. A region's code starts a page, so the number of its entry fits below its address.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Slot {
    pub pc: u64,
    pub code: usize,
}

pub const MOST_ENTRIES: usize = 4096;

/// One run of compiled code.
#[repr(C)]
pub struct Run<'a> {
    pub base: *mut u8,
    pub table: *const Slot,
    /// Where to start, and then where it has ended.
    pub pc: u64,
    pub fuel: i64,
    /// The address of the host's instruction that faulted, or zero.
    pub fault: usize,
    /// The stack and the address at which a fault goes on.
    pub landing: [usize; 2],
    /// The host's addresses of all regions, in order.
    pub regions: &'a [Range<usize>],
}

thread_local! {
    static RUNNING: Cell<*mut Run<'static>> = const { Cell::new(std::ptr::null_mut()) };
}

impl Run<'_> {
    /// Runs regions until the table has none for the next address.
    ///
    /// # Safety
    /// The table leads to live regions, which were compiled for this storage and this memory.
    pub unsafe fn enter(&mut self) {
        let this = std::ptr::from_mut(self);
        RUNNING.set(this.cast());
        // SAFETY: a region takes the storage and its entry, keeps the fuel in r15, saves nothing but the
        // frame pointer, and gives the next address. The stack stays aligned to 16.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            use std::mem::offset_of;
            std::arch::asm!(
                "push rbx", "push rbp", "push rdi", "push rdi",
                "lea rax, [rip + 3f]", "mov [rdi + {landing}], rsp", "mov [rdi + {landing} + 8], rax",
                "mov rax, [rdi + {pc}]", "mov r15, [rdi + {fuel}]",
                "jmp 4f",
                ".p2align 6",
                "2:",
                "mov rsi, [rcx + 8]", "mov rax, rsi", "and rax, -{entries}", "and esi, {entries} - 1",
                "mov rdi, [r8 + {base}]",
                "call rax",
                "4:",
                "mov r8, [rsp]", "mov ecx, eax", "and ecx, {mask}", "shl ecx, 3", "add rcx, [r8 + {table}]",
                "cmp rax, [rcx]", "je 2b",
                "3:",
                "pop rdi", "pop rdi", "pop rbp", "pop rbx",
                "mov [rdi + {pc}], rax", "mov [rdi + {fuel}], r15",
                base = const offset_of!(Run<'_>, base),
                table = const offset_of!(Run<'_>, table),
                pc = const offset_of!(Run<'_>, pc),
                fuel = const offset_of!(Run<'_>, fuel),
                landing = const offset_of!(Run<'_>, landing),
                entries = const MOST_ENTRIES,
                mask = const 2 * (crate::layout::SLOTS - 1),
                inout("rdi") this => _,
                out("r12") _, out("r13") _, out("r14") _, out("r15") _,
                clobber_abi("sysv64"),
            );
        }
        RUNNING.set(std::ptr::null_mut());
    }
}

pub use signals::catch_faults;

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod signals {
    use std::ffi::{c_int, c_void};
    use std::sync::OnceLock;

    use super::RUNNING;

    const SIGNALS: [c_int; 2] = [libc::SIGSEGV, libc::SIGILL];
    static EARLIER: OnceLock<[libc::sigaction; 2]> = OnceLock::new();

    /// Whether a fault in a region will come back to [`super::Run::enter`]. Any other goes to the handler that there was.
    pub fn catch_faults() -> bool {
        static IS_INSTALLED: OnceLock<bool> = OnceLock::new();
        // SAFETY: all zeros is a `sigaction`, and the earlier ones are known before the handler can run.
        *IS_INSTALLED.get_or_init(|| unsafe {
            let mut own: libc::sigaction = std::mem::zeroed();
            EARLIER.get_or_init(|| {
                SIGNALS.map(|signal| {
                    let mut earlier = own;
                    libc::sigaction(signal, std::ptr::null(), &mut earlier);
                    earlier
                })
            });
            (own.sa_sigaction, own.sa_flags) = (handle as *const () as usize, libc::SA_SIGINFO | libc::SA_ONSTACK);
            SIGNALS.into_iter().all(|signal| libc::sigaction(signal, &own, std::ptr::null_mut()) == 0)
        })
    }

    unsafe extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
        // SAFETY: the kernel gives a context. A run is known only while its thread is inside it.
        unsafe {
            let registers = &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs;
            let (at, is_sent) = (registers[libc::REG_RIP as usize] as usize, (*info).si_code <= 0);
            if let Some(run) = RUNNING.get().as_mut().filter(|_| !is_sent)
                && run.regions.get(run.regions.partition_point(|it| it.end <= at)).is_some_and(|it| it.contains(&at))
            {
                run.fault = at;
                registers[libc::REG_RSP as usize] = run.landing[0] as i64;
                registers[libc::REG_RIP as usize] = run.landing[1] as i64;
                return;
            }
            let Some(earlier) = EARLIER.get().map(|all| &all[usize::from(signal != SIGNALS[0])]) else { return };
            match earlier.sa_sigaction {
                // A fault comes again once this returns.
                libc::SIG_DFL | libc::SIG_IGN => {
                    libc::sigaction(signal, earlier, std::ptr::null_mut());
                    if is_sent {
                        libc::raise(signal);
                    }
                }
                handler if earlier.sa_flags & libc::SA_SIGINFO == 0 => {
                    std::mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal);
                }
                handler => {
                    type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
                    std::mem::transmute::<usize, Handler>(handler)(signal, info, context);
                }
            }
        }
    }
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
mod signals {
    pub fn catch_faults() -> bool {
        false
    }
}
