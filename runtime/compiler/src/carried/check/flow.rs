//! Follows where a carried value is, along every path through a program.
//!
//! Each function is summarised once for each state in which it can be called. A summary that grows sends its callers
//! round again, until none does.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use isakit_runtime::rule::Role;

use super::events::{Event, Events, Writes};
use super::program::{Callee, Exit, FunctionId, Program};
use crate::register::Register;

/// Where the latest value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum State {
    /// Nothing has set one.
    Unset,
    InRegister,
    InVariable,
    Overwritten,
    /// This function has put it aside, and restores it before it returns.
    Saved,
    /// A callee has set it, in a callee-saved register in which this function had a value of its own.
    Intruding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Problem {
    /// `culprit` overwrites the value before `user` reads it.
    Overwritten,
    /// `culprit` sets it in the register, and `user` reads the variable.
    OnlyInRegister,
    /// `culprit` sets it in the variable, and `user` reads the register.
    OnlyInVariable,
    /// `culprit` sets it while `user`, a caller, has a value of its own there.
    Intrusion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fault {
    pub problem: Problem,
    pub user: FunctionId,
    pub culprit: Cause,
}

/// What has brought a state about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    /// Whatever came before the call of the function that is being summarised.
    Caller,
    Function(FunctionId),
    /// A call from this function to code that is not in the file.
    CallOutside(FunctionId),
}

impl Cause {
    fn or(self, before: Self) -> Self {
        if self == Self::Caller { before } else { self }
    }
}

#[derive(Clone, Default)]
struct Summary {
    /// The states in which it can return.
    exits: BTreeMap<State, Cause>,
    fault: Option<Fault>,
}

type Call = (Callee, State);

struct Flow<'p> {
    program: &'p Program,
    events: &'p [Events],
    register: Register,
    /// The function that makes `setjmp` return again, if that puts an earlier value back in the register.
    longjmp: Option<FunctionId>,
    summaries: FxHashMap<Call, Summary>,
    callers: FxHashMap<Call, FxHashSet<Call>>,
    waiting: VecDeque<Call>,
    is_waiting: FxHashSet<Call>,
}

/// `events` has those of each function.
pub(super) fn first_fault(program: &Program, events: &[Events], register: Register) -> Option<Fault> {
    let roots = || (0..events.len()).map(|index| (Callee::Function(FunctionId(index)), State::Unset));
    let (summaries, callers, waiting, is_waiting) = Default::default();
    let is_set = events.iter().flat_map(|it| it.steps.iter().flatten()).any(|&event| event == Event::Def);
    let longjmp = program.functions.iter().position(|function| function.name.ends_with("longjmp")).map(FunctionId);
    let longjmp = longjmp.filter(|_| is_set && register.is(Role::CalleeSaved));
    let mut flow = Flow { program, events, register, longjmp, summaries, callers, waiting, is_waiting };
    roots().for_each(|root| flow.enqueue(root));
    while let Some(call) = flow.waiting.pop_front() {
        flow.is_waiting.remove(&call);
        let (new, old) = (flow.summarise(call), flow.summaries.entry(call).or_default());
        if new.exits.len() > old.exits.len() || (new.fault.is_some() && old.fault.is_none()) {
            *old = new;
            flow.callers.get(&call).cloned().into_iter().flatten().for_each(|caller| flow.enqueue(caller));
        }
    }
    roots().find_map(|root| flow.summaries[&root].fault)
}

impl Flow<'_> {
    fn enqueue(&mut self, call: Call) {
        self.summaries.entry(call).or_default();
        if self.is_waiting.insert(call) {
            self.waiting.push_back(call);
        }
    }

    /// What is known so far of a call that `caller` makes.
    fn summary(&mut self, caller: Call, call: Call) -> Summary {
        self.callers.entry(call).or_default().insert(caller);
        if !self.summaries.contains_key(&call) {
            self.enqueue(call);
        }
        self.summaries[&call].clone()
    }

    fn summarise(&mut self, call: Call) -> Summary {
        let (callee, entry) = call;
        let mut summary = Summary::default();
        match callee {
            Callee::Function(id) => {
                summary = self.walk(id, entry);
                let is_setjmp = self.program.functions[id.0].name.ends_with("setjmp");
                if let (true, Some(longjmp), State::Unset | State::InRegister) = (is_setjmp, self.longjmp, entry) {
                    summary.exits.entry(State::Overwritten).or_insert(Cause::Function(longjmp));
                }
            }
            Callee::Outside if entry == State::InRegister && !self.register.is(Role::CalleeSaved) => {
                summary.exits.insert(State::Overwritten, Cause::Caller);
            }
            Callee::Outside => _ = summary.exits.insert(entry, Cause::Caller),
            Callee::Pointer => {
                summary.exits.insert(entry, Cause::Caller);
                let program = self.program;
                let starts = (0..self.events.len()).filter(|&at| program.taken.contains(&program.functions[at].start));
                for target in starts {
                    let Summary { exits, fault } = self.summary(call, (Callee::Function(FunctionId(target)), entry));
                    exits.into_iter().for_each(|(state, cause)| _ = summary.exits.entry(state).or_insert(cause));
                    summary.fault = summary.fault.or(fault);
                }
            }
        }
        summary
    }

    fn walk(&mut self, id: FunctionId, entry: State) -> Summary {
        let (program, events) = (self.program, &self.events[id.0]);
        let function = &program.functions[id.0];
        let mut walk = Walk { id, entry, summary: Summary::default() };
        let (mut waiting, mut seen) = (vec![(0, entry, Cause::Caller)], BTreeSet::new());
        let callee = |address| program.at(address).map_or(Callee::Outside, Callee::Function);
        while let Some((index, mut state, mut cause)) = waiting.pop() {
            if !seen.insert((index, state)) {
                continue;
            }
            let Some(step) = function.steps.get(index) else {
                if function.is_label && program.at(function.end).is_some() {
                    self.call(&mut walk, callee(function.end), state, cause).into_iter().for_each(|it| walk.leave(it));
                }
                continue;
            };
            for &event in &events.steps[index] {
                if let Some(problem) = problem(event, state) {
                    walk.summary.fault.get_or_insert(Fault { problem, user: id, culprit: cause });
                }
                if let Some(next) = self.after(event, state, events.writes) {
                    (state, cause) = (next, Cause::Function(id));
                }
            }
            let (called, jumped_to) = match step.exit {
                Exit::Call(target) => (Some(callee(target)), None),
                Exit::IndirectCall => (Some(Callee::Pointer), None),
                Exit::Branch(target) | Exit::Jump(target) if function.index(target).is_none() => {
                    (None, Some(callee(target)))
                }
                Exit::IndirectJump => {
                    let cases = program.taken.range(function.start + 1..function.end.max(function.start + 1));
                    waiting.extend(cases.filter_map(|&case| Some((function.index(case)?, state, cause))));
                    (None, Some(Callee::Pointer))
                }
                Exit::Return => {
                    walk.leave((state, cause));
                    continue;
                }
                _ => (None, None),
            };
            if let Some(target) = jumped_to {
                // A function restores what it has saved before it jumps to another.
                let state = if state == State::Saved { State::InRegister } else { state };
                self.call(&mut walk, target, state, cause).into_iter().for_each(|exit| walk.leave(exit));
            }
            let states = called.map_or(vec![(state, cause)], |target| self.call(&mut walk, target, state, cause));
            for next in function.successors(index) {
                waiting.extend(states.iter().map(|&(state, cause)| (next, state, cause)));
            }
        }
        walk.summary
    }

    /// The states in which a call can return.
    fn call(&mut self, walk: &mut Walk, callee: Callee, state: State, before: Cause) -> Vec<(State, Cause)> {
        let seen = match state {
            State::Saved => State::Overwritten,
            State::Intruding => State::InRegister,
            _ => state,
        };
        let Summary { exits, fault } = self.summary((Callee::Function(walk.id), walk.entry), (callee, seen));
        walk.summary.fault = walk.summary.fault.or(fault.map(|it| Fault { culprit: it.culprit.or(before), ..it }));
        let has_own_value = self.register.is(Role::CalleeSaved) && self.events[walk.id.0].writes == Writes::AfterSaving;
        let exit = |(exit, cause): (State, Cause)| match exit {
            _ if exit == seen => (state, cause.or(before)),
            _ if callee == Callee::Outside => (exit, Cause::CallOutside(walk.id)),
            State::InRegister if has_own_value => (State::Intruding, cause),
            _ => (exit, cause),
        };
        exits.into_iter().map(exit).collect()
    }

    /// `None` if the event changes nothing.
    fn after(&self, event: Event, state: State, writes: Writes) -> Option<State> {
        use State::{InRegister, InVariable, Intruding, Overwritten, Saved, Unset};
        let is_link = self.register.is(Role::Link);
        let event = match (event, writes) {
            (Event::Clobber | Event::Write, Writes::ForOthers) if event == Event::Clobber || is_link => {
                return matches!(state, InRegister | Intruding).then_some(Overwritten);
            }
            (Event::Clobber, _) => Event::Write,
            _ => event,
        };
        Some(match (event, writes, state) {
            (Event::Store, ..) => InVariable,
            (Event::Def, ..) | (Event::Write, Writes::OnPurpose, _) => InRegister,
            (Event::Write, Writes::ForOthers, Unset) if !self.register.is(Role::CalleeSaved) => InRegister,
            (Event::Write, Writes::AfterSaving, InRegister) if self.register.is(Role::CalleeSaved) => Saved,
            (Event::Write, Writes::AfterSaving, InRegister | Overwritten) if !self.register.is(Role::CalleeSaved) => {
                InRegister
            }
            (Event::Write, _, InRegister | Intruding) => Overwritten,
            _ => return None,
        })
    }
}

fn problem(event: Event, state: State) -> Option<Problem> {
    match (event, state) {
        (Event::Use, State::Overwritten | State::Saved) => Some(Problem::Overwritten),
        (Event::Use, State::InVariable) => Some(Problem::OnlyInVariable),
        (Event::Load, State::InRegister | State::Overwritten | State::Saved | State::Intruding) => {
            Some(Problem::OnlyInRegister)
        }
        (Event::Read, State::Intruding) => Some(Problem::Intrusion),
        _ => None,
    }
}

/// One function, as it is being summarised.
struct Walk {
    id: FunctionId,
    entry: State,
    summary: Summary,
}

impl Walk {
    fn leave(&mut self, (state, cause): (State, Cause)) {
        let (state, cause) = match state {
            State::Saved => (State::InRegister, Cause::Caller),
            State::Intruding => (State::InRegister, cause),
            _ => (state, cause),
        };
        self.summary.exits.entry(state).or_insert(cause);
    }
}
