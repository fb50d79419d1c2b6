//! The one interpreter. A test holds it against the generated Rust, for every effect.

mod effects;
pub(crate) mod float;
mod machine;

use isakit_runtime::Trap;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use self::machine::{Detached, Machine};
use crate::{Body, Expr, FunctionId, Kind, Library, MOST_ROUNDS, StateId, Statement};

/// Why code gives no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Trap(Trap),
    OutOfSteps,
}

impl From<Trap> for Halt {
    fn from(trap: Trap) -> Self {
        Self::Trap(trap)
    }
}

/// One register of `State`. Outside an array the index is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cell {
    pub state: StateId,
    pub index: usize,
}

/// Runs bodies, and keeps `State` between them.
pub struct Interpreter<'l> {
    library: &'l Library,
    /// How many more expressions it may evaluate.
    pub steps: u64,
    /// The other cells have their first values, so a large table costs nothing.
    written: FxHashMap<Cell, u128>,
    /// The locals of every open call.
    stack: Vec<u128>,
    /// Where those of the innermost start.
    frame: usize,
}

impl<'l> Interpreter<'l> {
    pub fn new(library: &'l Library, steps: u64) -> Self {
        Self { library, steps, written: FxHashMap::default(), stack: Vec::new(), frame: 0 }
    }

    /// Gives all `State` its first values again.
    pub fn reset(&mut self) {
        self.written.clear();
    }

    pub fn read(&self, cell: Cell) -> u128 {
        let initial = || self.library.world.states[cell.state.0].init.get(cell.index);
        self.written.get(&cell).or_else(initial).copied().unwrap_or(0)
    }

    pub fn write(&mut self, cell: Cell, value: u128) {
        self.written.insert(cell, value);
    }

    /// The cells that have been written, with their values.
    pub fn written(&self) -> impl Iterator<Item = (Cell, u128)> {
        self.written.iter().map(|(&cell, &value)| (cell, value))
    }

    /// The value of `body`, given an argument for each parameter, with zeros above its width. If it halts, `State`
    /// is as it was; stores that it has made stay.
    pub fn run(&mut self, body: &Body, arguments: &[u128], machine: &mut dyn Machine) -> Result<u128, Halt> {
        self.stack.clear();
        self.stack.extend_from_slice(arguments);
        self.stack.resize(body.locals.len(), 0);
        self.frame = 0;
        self.atomically(&body.value, machine)
    }

    fn atomically(&mut self, expr: &Expr, machine: &mut dyn Machine) -> Result<u128, Halt> {
        let written = if self.written.is_empty() { FxHashMap::default() } else { self.written.clone() };
        let (frame, height) = (self.frame, self.stack.len());
        self.value(expr, machine).inspect_err(|_| {
            (self.written, self.frame) = (written, frame);
            self.stack.truncate(height);
        })
    }

    fn value(&mut self, expr: &Expr, machine: &mut dyn Machine) -> Result<u128, Halt> {
        self.steps = self.steps.checked_sub(1).ok_or(Halt::OutOfSteps)?;
        let mut value = |operand| self.value(operand, machine);
        Ok(match &expr.kind {
            Kind::Constant(value) => *value,
            Kind::Local(local) => self.stack[self.frame + local.0],
            Kind::Unary(op, operand) => op.apply(expr.width, value(operand)?),
            Kind::Binary(op, sides) => op.apply(expr.width, value(&sides[0])?, value(&sides[1])?),
            Kind::Compare(op, sides) => op.apply(sides[0].width, value(&sides[0])?, value(&sides[1])?).into(),
            Kind::Slice(operand, low) => (value(operand)? >> low) & expr.width.mask(),
            Kind::Extend(sign, operand) => sign.extend(operand.width, expr.width, value(operand)?),
            Kind::Below(operand, bound) => Some(value(operand)?).filter(|index| index < bound).ok_or(Trap::Index)?,
            Kind::Attempt(operand) => match self.atomically(operand, machine) {
                Err(Halt::Trap(_)) => 0,
                ending => ending.and(Ok(1))?,
            },
            Kind::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let arm = if value(condition)? != 0 { then } else { otherwise };
                value(arm)?
            }
            Kind::Block(statements, last) => {
                self.statements(statements, machine)?;
                self.value(last, machine)?
            }
            Kind::Call(callee, arguments) => self.call(*callee, arguments, machine)?,
            Kind::Effect(effect, operands) => self.effect(*effect, operands, expr.width, machine)?,
        })
    }

    fn call(&mut self, callee: FunctionId, arguments: &[Expr], machine: &mut dyn Machine) -> Result<u128, Halt> {
        let helper = &self.library[callee];
        let body = helper.body.as_ref().ok_or(Trap::NoSemantics)?;
        let frame = self.stack.len();
        for argument in arguments {
            let value = self.value(argument, machine)?;
            self.stack.push(value);
        }
        self.stack.resize(frame + body.locals.len(), 0);
        let caller = std::mem::replace(&mut self.frame, frame);
        let value = self.value(&body.value, machine).map_err(|halt| match halt {
            Halt::Trap(_) if !helper.effects.is_impure => Trap::Helper.into(),
            other => other,
        })?;
        self.frame = caller;
        self.stack.truncate(frame);
        Ok(value)
    }

    fn statements(&mut self, statements: &[Statement], machine: &mut dyn Machine) -> Result<(), Halt> {
        for statement in statements {
            match statement {
                Statement::Let(_, None) => {}
                Statement::Let(local, Some(value)) | Statement::Assign(local, value) => {
                    let value = self.value(value, machine)?;
                    self.stack[self.frame + local.0] = value;
                }
                Statement::Discard(value) => _ = self.value(value, machine)?,
                Statement::If(condition, then, otherwise) => {
                    let arm = if self.value(condition, machine)? != 0 { then } else { otherwise };
                    self.statements(arm, machine)?;
                }
                Statement::While(condition, body) => {
                    let mut rounds = MOST_ROUNDS;
                    while self.value(condition, machine)? != 0 {
                        rounds = rounds.checked_sub(1).ok_or(Trap::Endless)?;
                        self.statements(body, machine)?;
                    }
                }
            }
        }
        Ok(())
    }
}
