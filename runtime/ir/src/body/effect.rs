//! What semantics can do beyond computing a value, and a summary of what some code does.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{Expr, Kind, Library, Sign, Statement, Width};

/// An index into [`World::states`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StateId(pub usize);

/// A hidden register, or an array of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    pub name: String,
    pub width: Width,
    /// `None` for one register.
    pub length: Option<usize>,
    /// The first values. The rest are zero.
    pub init: Vec<u128>,
}

/// What all semantics share.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct World {
    pub states: Vec<State>,
    /// Where IEEE 754 operations gather their flags.
    pub float_flags: Option<StateId>,
    /// Their default rounding mode. Without one they round to the nearest.
    pub rounding_mode: Option<StateId>,
    pub interrupts: Vec<Interrupt>,
}

/// An interrupt, which is pending while a `State` of one bit is set.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Interrupt {
    pub number: u32,
    pub line: StateId,
}

/// An operation of [`Kind::Effect`]. One that gives no value has a width of one bit, and is only ever discarded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effect {
    Pc,
    /// Of a target. A trap that follows cancels it.
    Jump,
    /// Of an address.
    Load,
    /// Of an address and a value.
    Store,
    Trap(Cause),
    /// Of an index in range, if the state is an array.
    Read(StateId),
    /// Of such an index, and a value.
    Write(StateId),
    /// Of the value for the instruction's output at this position. Nothing traps after it.
    Output(usize),
    Retired,
    SyncCode,
    /// Has a board look at the hart once the instruction has finished. It changes no value.
    Yield,
    /// Of the address for the trap that follows. It changes no value.
    Blame,
    /// Of its operands, and then an 8-bit rounding mode if it [rounds](Float::rounds).
    Float(Float),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    Illegal,
    EnvCall,
    Breakpoint,
    Misaligned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Float {
    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
    Fma,
    Min,
    Max,
    Eq,
    Lt,
    Le,
    Convert,
    ToInt(Sign),
    /// Of 64 bits.
    FromInt(Sign),
}

impl Float {
    /// The rounding mode that stands for the target's default one.
    pub const DEFAULT_MODE: u128 = 7;

    pub fn rounds(self) -> bool {
        !matches!(self, Self::Min | Self::Max) && !self.compares()
    }

    pub fn compares(self) -> bool {
        matches!(self, Self::Eq | Self::Lt | Self::Le)
    }
}

/// Whether code can trap, a fault of a load or a store aside. Each case asks more of a compiler than the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Trapping {
    #[default]
    Never,
    /// On an index out of range, a rounding mode that does not exist, or a `while` that does not end. As with a
    /// division, it may be merged or dropped, but must not run where the program would not have run it.
    OnBadInput,
    /// By a `trap(...)`, which is an effect: it is never moved, merged or dropped.
    Explicitly,
}

/// What some code may do, with all that it calls.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Effects {
    pub traps: bool,
    pub trapping: Trapping,
    /// It has an IEEE 754 operation, which raises flags and may read the rounding mode.
    pub uses_float_environment: bool,
    /// It has an [`Effect`], and so cannot be evaluated by itself.
    pub is_impure: bool,
    /// It needs the registers and `State`.
    pub uses_state: bool,
    /// It needs memory or control flow.
    pub uses_machine: bool,
    /// It cannot be dropped.
    pub changes_something: bool,
    pub loads: bool,
    pub stores: bool,
    /// The size in bytes of its loads and stores, and how many there are of each.
    pub access_sizes: BTreeMap<u32, usize>,
    pub jumps: bool,
    /// It reads the instruction count, or synchronises code.
    pub is_ordered: bool,
    /// By name: IEEE 754 flags and the rounding mode do not count.
    pub reads: BTreeSet<StateId>,
    pub assigns: BTreeSet<StateId>,
    /// What it may change, the IEEE 754 flags too.
    changes: BTreeSet<StateId>,
    /// What it may have changed when it traps, and must then put back.
    pub undoes: BTreeSet<StateId>,
}

impl Effects {
    fn trap(&mut self) {
        self.traps = true;
        self.undoes.extend(&self.changes);
    }

    fn access(&mut self, size: u32, count: usize) {
        let own = self.access_sizes.entry(size).or_default();
        *own = own.saturating_add(count);
    }

    fn trap_on_bad_input(&mut self) {
        self.trap();
        self.trapping = self.trapping.max(Trapping::OnBadInput);
    }

    /// Adds those of code that runs later.
    fn then(&mut self, later: &Self) {
        if later.traps {
            self.trap();
        }
        self.trapping = self.trapping.max(later.trapping);
        self.uses_float_environment |= later.uses_float_environment;
        self.is_impure |= later.is_impure;
        self.uses_state |= later.uses_state;
        self.uses_machine |= later.uses_machine;
        self.changes_something |= later.changes_something;
        self.loads |= later.loads;
        self.stores |= later.stores;
        later.access_sizes.iter().for_each(|(&size, &count)| self.access(size, count));
        self.jumps |= later.jumps;
        self.is_ordered |= later.is_ordered;
        self.reads.extend(&later.reads);
        self.assigns.extend(&later.assigns);
        self.changes.extend(&later.changes);
        self.undoes.extend(&later.undoes);
    }

    fn add(&mut self, effect: Effect, world: &World) {
        self.is_impure = true;
        self.changes_something |= effect.changes_something();
        if effect.traps() {
            self.trap();
        }
        match effect {
            Effect::Read(state) => _ = self.reads.insert(state),
            Effect::Write(state) => _ = (self.assigns.insert(state), self.changes.insert(state)),
            Effect::Float(_) => {
                self.uses_float_environment = true;
                self.changes.extend(world.float_flags);
            }
            Effect::Trap(_) => self.trapping = Trapping::Explicitly,
            Effect::Load => self.loads = true,
            Effect::Store => self.stores = true,
            Effect::Jump => self.jumps = true,
            Effect::Retired | Effect::SyncCode | Effect::Yield => self.is_ordered = true,
            Effect::Pc | Effect::Output(_) | Effect::Blame => {}
        }
        match effect {
            Effect::Trap(_) => {}
            Effect::Float(op) => {
                self.uses_state |= world.float_flags.is_some() || (op.rounds() && world.rounding_mode.is_some());
            }
            Effect::Read(_) | Effect::Write(_) | Effect::Output(_) => self.uses_state = true,
            _ => self.uses_machine = true,
        }
    }
}

impl Effect {
    pub fn traps(self) -> bool {
        matches!(self, Self::Load | Self::Store | Self::Trap(_)) || matches!(self, Self::Float(op) if op.rounds())
    }

    pub fn changes_something(self) -> bool {
        !matches!(self, Self::Pc | Self::Read(_) | Self::Retired)
    }
}

impl Library {
    /// Both arms of an `if` count, as if one ran after the other. So do the traps that an attempt catches.
    pub fn effects(&self, expr: &Expr) -> Effects {
        let mut effects = Effects::default();
        self.add_expr(expr, &mut effects);
        effects
    }

    fn add_expr(&self, expr: &Expr, effects: &mut Effects) {
        if let Kind::Block(statements, _) = &expr.kind {
            self.add_statements(statements, effects);
        }
        expr.operands().iter().for_each(|operand| self.add_expr(operand, effects));
        match &expr.kind {
            Kind::Below(..) => effects.trap_on_bad_input(),
            Kind::Call(callee, _) => effects.then(&self[*callee].effects),
            Kind::Effect(effect, operands) => {
                let has_open_mode = matches!(effect, Effect::Float(op) if op.rounds())
                    && operands
                        .last()
                        .is_some_and(|mode| mode.as_constant().is_none_or(|mode| matches!(mode, 5 | 6 | 8..)));
                if has_open_mode {
                    effects.trap_on_bad_input();
                }
                match (effect, &operands[..]) {
                    (Effect::Load, _) => effects.access(expr.width.bits() / 8, 1),
                    (Effect::Store, [_, value]) => effects.access(value.width.bits() / 8, 1),
                    _ => {}
                }
                effects.add(*effect, &self.world);
            }
            _ => {}
        }
    }

    fn add_statements(&self, statements: &[Statement], effects: &mut Effects) {
        for statement in statements {
            match statement {
                Statement::Let(_, None) => {}
                Statement::Let(_, Some(value)) | Statement::Assign(_, value) | Statement::Discard(value) => {
                    self.add_expr(value, effects)
                }
                Statement::If(condition, then, otherwise) => {
                    self.add_expr(condition, effects);
                    self.add_statements(then, effects);
                    self.add_statements(otherwise, effects);
                }
                Statement::While(condition, body) => {
                    self.add_expr(condition, effects);
                    self.add_statements(body, effects);
                    effects.trap_on_bad_input();
                }
            }
        }
    }
}
