//! A debugger's breakpoints and watchpoints, and a trace's loads, all of which the hart meets on its bus.

use std::collections::{BTreeSet, VecDeque};

use isakit_mc::machine::memory::Asked;
use isakit_runtime::internal::{Answer, Purpose, Request, Span};

/// A trace shows an instruction's last so many loads, and as many stores, which is all that the hart's log holds.
pub(crate) const MOST_ACCESSES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Watchpoint {
    pub span: Span,
    pub loads: bool,
    pub stores: bool,
}

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "gdb"), expect(dead_code, reason = "only a debugger asks what was hit"))]
pub(crate) enum Hit {
    Breakpoint,
    Watchpoint { watchpoint: Watchpoint, address: u64 },
}

#[derive(Default)]
pub(crate) struct Watch {
    pub breakpoints: BTreeSet<u64>,
    pub watchpoints: Vec<Watchpoint>,
    pub hit: Option<Hit>,
    /// The hit has kept its instruction from running.
    pub has_refused: bool,
    /// Under a trace, the addresses that the instruction has loaded from.
    pub loads: Option<VecDeque<u64>>,
}

impl Watch {
    /// GDB expects a stop before the access. An instruction that cannot start again stops after it.
    pub fn answer(&mut self, request: Request, system: impl FnOnce(Request) -> Answer) -> Answer {
        let Request { purpose, address, size, .. } = request;
        let is_hit = |it: &&Watchpoint| {
            let is_wanted = if purpose == Purpose::Store { it.stores } else { it.loads };
            is_wanted && it.span.start < address.saturating_add(size as u64) && address < it.span.end
        };
        if purpose == Purpose::Fetch {
            return if self.breakpoints.contains(&address) { Answer::Refused } else { system(request) };
        }
        if let Some(loads) = self.loads.as_mut().filter(|_| purpose == Purpose::Load) {
            if loads.len() == MOST_ACCESSES {
                loads.pop_front();
            }
            loads.push_back(address);
        }
        let Some(&watchpoint) = self.watchpoints.iter().find(is_hit) else { return system(request) };
        self.hit = Some(Hit::Watchpoint { watchpoint, address: address.max(watchpoint.span.start) });
        self.has_refused = request.is_repeatable;
        match (!request.is_repeatable).then(|| system(request)) {
            None => Answer::Refused,
            Some(Answer::Memory) => Answer::Noted,
            Some(Answer::Stored { .. }) => Answer::Stored { yields: true },
            Some(answer) => answer,
        }
    }

    pub fn add_to(&self, asked: &mut Asked) {
        asked.loads.extend(self.watchpoints.iter().filter(|it| it.loads).map(|it| it.span));
        asked.stores.extend(self.watchpoints.iter().filter(|it| it.stores).map(|it| it.span));
    }
}
