//! Compiles regions on other threads, while the interpreter goes on.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, OnceLock};

use isakit_runtime::Backend;

use crate::compiler::Target;
use crate::layout::Layout;
use crate::plan::{Plan, Region};

const MOST_THREADS: usize = 4;

pub struct Done {
    pub plan: Plan,
    /// An error says why the interpreter must go on running it.
    pub region: Result<Region, String>,
}

/// The threads end when this is dropped and they have finished their regions.
pub struct Workers {
    plans: Sender<Plan>,
    done: Receiver<Done>,
    /// How many plans are not done.
    pub backlog: usize,
    pub threads: usize,
    /// Regions call its helper.
    pub target: Arc<OnceLock<Option<Target>>>,
}

impl Workers {
    /// If the host starts no thread, nothing is ever compiled.
    pub fn start(backend: Backend, layout: &Layout, verifies: bool) -> Self {
        let ((plans, waiting), (finished, done)) = (channel::<Plan>(), channel());
        let (waiting, target) = (Arc::new(Mutex::new(waiting)), Arc::new(OnceLock::new()));
        let spare = std::thread::available_parallelism().map_or(1, |cores| cores.get() - 1).clamp(1, MOST_THREADS);
        let start = |_: &usize| {
            let (waiting, finished, target, layout) =
                (waiting.clone(), finished.clone(), target.clone(), layout.clone());
            let work = move || {
                let target = target.get_or_init(|| Target::new(backend, layout, verifies)).as_ref();
                let mut context = cranelift_codegen::Context::new();
                while let Some(plan) = waiting.lock().ok().and_then(|waiting| waiting.recv().ok()) {
                    let region = target.ok_or("the host runs no compiled code".to_owned());
                    let region = region.and_then(|target| target.compile(&plan, &mut context));
                    if finished.send(Done { plan, region }).is_err() {
                        return;
                    }
                }
            };
            std::thread::Builder::new().name("isakit-jit".to_owned()).stack_size(16 << 20).spawn(work).is_ok()
        };
        let threads = (0..spare).filter(start).count();
        Self { plans, done, backlog: 0, threads, target }
    }

    pub fn send(&mut self, plan: Plan) {
        self.backlog += usize::from(self.plans.send(plan).is_ok());
    }

    pub fn receive(&mut self, waits: bool) -> Option<Done> {
        self.backlog.checked_sub(1)?;
        let done = if waits { self.done.recv().ok() } else { self.done.try_recv().ok() }?;
        self.backlog -= 1;
        Some(done)
    }
}
