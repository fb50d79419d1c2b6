//! A line that shows on a terminal what is being done, and clears itself.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that ends sooner shows nothing.
const QUIET: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Whether a person is watching standard error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Terminal,
    Other,
}

/// Nothing else may be written until it is dropped.
pub struct Progress {
    bar: ProgressBar,
    /// The thread that draws it, which ends when the sender goes.
    drawing: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Audience {
    /// For work that is usually quick.
    pub fn if_slow(self, message: impl Into<String>) -> Progress {
        self.start(message.into(), None, QUIET)
    }

    /// The same for work of so many steps.
    pub fn counting(self, message: impl Into<String>, steps: usize) -> Progress {
        self.start(message.into(), Some(steps as u64), QUIET)
    }

    /// For work that is never quick.
    pub fn at_once(self, message: impl Into<String>) -> Progress {
        self.start(message.into(), None, Duration::ZERO)
    }

    fn start(self, message: String, steps: Option<u64>, mut wait: Duration) -> Progress {
        let bar = ProgressBar::with_draw_target(steps, ProgressDrawTarget::hidden()).with_message(message);
        let template = if steps.is_some() {
            "{spinner} {wide_msg} {pos}/{len} {elapsed}"
        } else {
            "{spinner} {wide_msg} {elapsed}"
        };
        let style = ProgressStyle::with_template(template).ok().filter(|_| self == Self::Terminal);
        let drawing = style.map(|style| {
            let ((sender, receiver), bar) = (mpsc::channel(), bar.clone().with_style(style));
            let draw = move || {
                while receiver.recv_timeout(std::mem::replace(&mut wait, TICK)) == Err(RecvTimeoutError::Timeout) {
                    if bar.is_hidden() {
                        bar.set_draw_target(ProgressDrawTarget::stderr());
                    }
                    bar.tick();
                }
            };
            (sender, std::thread::spawn(draw))
        });
        Progress { bar, drawing }
    }
}

impl Progress {
    pub fn step(&self) {
        self.bar.inc(1);
    }

    /// Does some work, and then clears the line.
    pub fn during<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.drawing.take() {
            drop(sender);
            let _ = thread.join();
            self.bar.finish_and_clear();
        }
    }
}
