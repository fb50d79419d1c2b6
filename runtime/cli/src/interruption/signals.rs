//! A thread that waits for the signals that ask a process to end.

use std::ffi::c_int;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Once};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// From the first call on, a signal sets `flag` at once, then runs `clean_up`, and ends the process as it would have,
/// while the result of `clean_up` still lives. If that cannot be arranged, signals simply end the process.
pub fn watch<T: 'static>(flag: &Arc<AtomicBool>, clean_up: fn() -> T) {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let Ok(mut signals) = Signals::new([0; 0]) else { return };
        let handle = signals.handle();
        let watcher = std::thread::Builder::new().spawn(move || {
            if let Some(signal) = signals.forever().next() {
                let _kept = clean_up();
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            if watcher.is_ok() && !is_ignored(signal) && handle.add_signal(signal).is_ok() {
                let _ = signal_hook::flag::register(signal, Arc::clone(flag));
            }
        }
    });
}

/// `nohup`, and a shell for its background jobs, start a process with a signal ignored, and so it must stay.
#[expect(unsafe_code, reason = "no safe call tells what a signal is set to do")]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: `sigaction` is plain data, for which zeros are valid. Given no new action, the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
