//! Expressions and statements, and the paths inside one instruction.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, Block, InstBuilder, types};
use isakit_ir::{Binary, Body, Comparison, Effect, Expr, Kind, LocalId, MOST_ROUNDS, Node, Sign, Statement, Width};

use super::registers::Held;
use super::value::{Value, integer_type};
use super::{Known, Opaque, Translator};

/// One side of an `if`.
#[derive(Clone, Copy)]
enum Arm<'e> {
    Value(&'e Expr),
    Statements(&'e [Statement]),
}

/// How two paths become one.
enum Join {
    /// Both have run, and a condition chooses.
    Select(Value),
    /// Each has ended in a block of its own, which will hand these values to `next`.
    Blocks { ends: [Block; 2], next: Block, arguments: Vec<[ir::Value; 2]> },
}

impl Translator<'_> {
    pub(super) fn call(&mut self, body: &Body, arguments: Vec<Value>) -> Result<Value, Opaque> {
        let frame = self.known.locals.len();
        self.known.locals.extend(arguments.into_iter().map(Some));
        self.known.locals.resize(frame + body.locals.len(), None);
        let caller = std::mem::replace(&mut self.current.frame, frame);
        let value = self.expr(&body.value)?;
        self.current.frame = caller;
        self.known.locals.truncate(frame);
        Ok(value)
    }

    fn local(&mut self, local: LocalId) -> &mut Option<Value> {
        &mut self.known.locals[self.current.frame + local.0]
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> Result<Value, Opaque> {
        let (width, library) = (expr.width, &self.target.set.library);
        Ok(match &expr.kind {
            Kind::Constant(value) => Value::constant(width, *value),
            Kind::Local(local) => {
                self.local(*local).map_or(Value::constant(width, 0), |value| Value { width, ..value })
            }
            Kind::Unary(op, operand) => {
                let operand = self.expr(operand)?;
                self.unary(*op, operand)
            }
            Kind::Binary(op, sides) => {
                let (left, right) = (self.expr(&sides[0])?, self.expr(&sides[1])?);
                self.binary(*op, left, right)
            }
            Kind::Compare(op, sides) => {
                let (left, right) = (self.expr(&sides[0])?, self.expr(&sides[1])?);
                self.compare(*op, left, right)
            }
            Kind::Slice(operand, low) => {
                let operand = self.expr(operand)?;
                self.slice(operand, *low, width)
            }
            Kind::Extend(sign, operand) => {
                let operand = self.expr(operand)?;
                self.extend(*sign, operand, width)
            }
            Kind::Below(operand, bound) => {
                let index = self.expr(operand)?;
                self.require_below(index, *bound)
            }
            Kind::Attempt(operand) if library.effects(operand).traps => return Err(Opaque),
            Kind::Attempt(operand) => self.expr(operand).map(|_| Value::constant(width, 1))?,
            Kind::If(parts) => self.choose(&parts[0], [Arm::Value(&parts[1]), Arm::Value(&parts[2])])?,
            Kind::Block(statements, last) => {
                self.statements(statements)?;
                self.expr(last)?
            }
            Kind::Call(callee, arguments) => {
                let arguments = arguments.iter().map(|argument| self.expr(argument)).collect::<Result<_, _>>()?;
                self.count()?;
                self.call(library[*callee].body.as_ref().ok_or(Opaque)?, arguments)?
            }
            Kind::Effect(effect, operands) => self.effect(*effect, operands, width)?,
        })
    }

    /// Counts a call or a statement against the size of the instruction, even if it folds to nothing.
    fn count(&mut self) -> Result<(), Opaque> {
        self.current.limit = self.current.limit.checked_sub(1).ok_or(Opaque)?;
        if self.cursor.func.dfg.num_insts() > self.current.limit { Err(Opaque) } else { Ok(()) }
    }

    /// The index, or if it is sure to stop, one that is in range.
    pub(super) fn require_below(&mut self, index: Value, bound: u128) -> Value {
        if index.as_constant().is_some() && !index.is_below(bound) {
            self.stop();
            return Value::constant(index.width, 0);
        }
        if !index.is_below(bound) {
            let is_below = self.compare(Comparison::Lt(Sign::Unsigned), index, Value::constant(index.width, bound));
            let is_below = self.integer(is_below);
            self.stop_unless(is_below);
        }
        index
    }

    fn statements(&mut self, statements: &[Statement]) -> Result<(), Opaque> {
        for statement in statements {
            self.count()?;
            match statement {
                // Its first assignment gives it its width.
                Statement::Let(local, None) => *self.local(*local) = Some(Value::constant(Width::BIT, 0)),
                Statement::Let(local, Some(value)) | Statement::Assign(local, value) => {
                    *self.local(*local) = Some(self.expr(value)?);
                }
                Statement::Discard(value) => _ = self.expr(value)?,
                Statement::If(condition, then, otherwise) => {
                    self.choose(condition, [Arm::Statements(then), Arm::Statements(otherwise)])?;
                }
                Statement::While(condition, body) => self.repeat(statement, condition, body)?,
            }
        }
        Ok(())
    }

    fn arm(&mut self, arm: Arm<'_>) -> Result<Value, Opaque> {
        match arm {
            Arm::Value(value) => self.expr(value),
            Arm::Statements(statements) => self.statements(statements).map(|()| Value::constant(Width::BIT, 0)),
        }
    }

    /// Whether an arm may run when it is not chosen, and is cheap enough for that.
    fn is_harmless(&self, arm: Arm<'_>) -> bool {
        let mut size = 0;
        let mut is_harmful = |node: Node<'_>| {
            size += 1;
            size > 48
                || match node {
                    Node::Statement(statement) => matches!(statement, Statement::While(..)),
                    Node::Expr(expr) => match expr.kind {
                        Kind::Below(..) | Kind::Call(..) | Kind::Binary(Binary::Div(_) | Binary::Rem(_), _) => true,
                        Kind::Effect(Effect::Write(state), _) => !self.target.homes[state.0].is_cached,
                        Kind::Effect(effect, _) => !matches!(effect, Effect::Pc | Effect::Jump | Effect::Read(_)),
                        _ => false,
                    },
                }
        };
        match arm {
            Arm::Value(value) => !Node::Expr(value).any(&mut is_harmful),
            Arm::Statements(all) => !all.iter().any(|statement| Node::Statement(statement).any(&mut is_harmful)),
        }
    }

    fn choose(&mut self, condition: &Expr, arms: [Arm<'_>; 2]) -> Result<Value, Opaque> {
        let condition = self.expr(condition)?;
        if let Some(holds) = condition.as_constant() {
            return self.arm(arms[usize::from(holds == 0)]);
        }
        let (before, had_stopped) = (self.known.clone(), self.current.has_stopped);
        let is_cold = self.cursor.func.layout.is_cold(self.here());
        let starts = (!arms.iter().all(|&arm| self.is_harmless(arm))).then(|| [(); 2].map(|()| self.block(is_cold)));
        if let Some([then, otherwise]) = starts {
            let condition = self.integer(condition);
            self.cursor.ins().brif(condition, then, &[], otherwise, &[]);
        }
        let mut run = |side: usize| {
            starts.inspect(|starts| self.cursor.goto_bottom(starts[side]));
            let value = self.arm(arms[side])?;
            let has_stopped = std::mem::replace(&mut self.current.has_stopped, had_stopped);
            Ok((value, std::mem::replace(&mut self.known, before.clone()), self.here(), has_stopped))
        };
        let ((one, first, first_end, first_stops), (other, second, second_end, second_stops)) = (run(0)?, run(1)?);
        self.current.has_stopped = first_stops && second_stops;
        let mut join = match starts {
            None => Join::Select(condition),
            Some(_) => Join::Blocks { ends: [first_end, second_end], next: self.block(is_cold), arguments: Vec::new() },
        };
        let value = self.merge(&mut join, [one, other]);
        self.known = self.merge_known(&mut join, before, [first, second]);
        if let Join::Blocks { ends, next, arguments } = join {
            for (side, end) in ends.into_iter().enumerate() {
                self.within(end, |this| this.jump(next, arguments.iter().map(|both| both[side])));
            }
            self.cursor.goto_bottom(next);
        }
        Ok(value)
    }

    fn merge(&mut self, join: &mut Join, mut values: [Value; 2]) -> Value {
        let width = if values[0].width == Width::BIT { values[1].width } else { values[0].width };
        values.iter_mut().for_each(|value| value.width = width);
        match join {
            _ if values[0] == values[1] => values[0],
            Join::Select(condition) => self.select(*condition, values),
            Join::Blocks { ends, next, arguments } => {
                let ty = self.common_type(values);
                arguments.push([0, 1].map(|side| self.within(ends[side], |this| this.typed(values[side], ty))));
                Value::computed(width, self.cursor.func.dfg.append_block_param(*next, ty))
            }
        }
    }

    fn merge_known(&mut self, join: &mut Join, mut known: Known, [first, second]: [Known; 2]) -> Known {
        for (index, local) in known.locals.iter_mut().enumerate().filter(|(_, local)| local.is_some()) {
            *local = first.locals[index].zip(second.locals[index]).map(|(one, other)| self.merge(join, [one, other]));
        }
        known.written = first.written.clone();
        known.written.extend(second.written.iter().filter(|place| !first.written.contains(place)));
        for &place in &known.written {
            let values = [(0, &first), (1, &second)].map(|(side, own)| {
                let end = if let Join::Blocks { ends, .. } = join { ends[side] } else { self.here() };
                let held = own.held.iter().find(|held| held.place == place).map(|held| held.value);
                held.unwrap_or_else(|| self.within(end, |this| this.load(place)))
            });
            Held { place, value: self.merge(join, values) }.put_in(&mut known.held);
        }
        known.jumps = self.merge(join, [first.jumps, second.jumps]);
        known.target = match (first.target, second.target) {
            (Some(one), Some(other)) => Some(self.merge(join, [one, other])),
            (Some(only), None) | (None, Some(only))
                if only.as_constant().is_some() || matches!(join, Join::Select(_)) =>
            {
                Some(only)
            }
            (None, None) => None,
            (one, other) => {
                let none = Value::constant(self.target.set.library.xlen, 0);
                Some(self.merge(join, [one.unwrap_or(none), other.unwrap_or(none)]))
            }
        };
        if first.unsaved.is_empty() && second.unsaved.is_empty() {
            known.unsaved.clear();
        }
        known.rounds_alike = first.rounds_alike.filter(|_| first.rounds_alike == second.rounds_alike);
        known.checkpoint = first.checkpoint.filter(|_| first.checkpoint == second.checkpoint);
        known.has_changed = first.has_changed || second.has_changed;
        known
    }

    fn repeat(&mut self, whole: &Statement, condition: &Expr, body: &[Statement]) -> Result<(), Opaque> {
        let effects = self.target.set.library.effects(&Expr::truth(true).after(vec![whole.clone()]));
        let homes = effects.assigns.iter().map(|state| (self.target.homes[state.0], *state));
        let homes: Vec<_> = homes.filter(|(home, _)| home.is_cached).collect();
        if effects.jumps
            || homes.iter().any(|(_, state)| self.target.set.library.world.states[state.0].length.is_some())
        {
            return Err(Opaque);
        }
        let mut locals: Vec<(LocalId, Width)> = Node::Statement(whole).gather(|node| match node {
            Node::Statement(Statement::Assign(local, value)) => Some((*local, value.width)),
            _ => None,
        });
        locals.sort_by_key(|(local, _)| local.0);
        locals.dedup();
        locals.retain(|&(local, _)| self.local(local).is_some());
        let values = |this: &mut Self| {
            let mut all: Vec<_> = homes.iter().map(|(home, _)| this.read(home.first)).collect();
            all.extend(locals.iter().filter_map(|&(local, width)| Some(Value { width, ..(*this.local(local))? })));
            all.into_iter().map(|value| this.integer(value)).collect::<Vec<_>>()
        };
        // An access in the loop takes the start of this instruction as its checkpoint.
        self.save();
        self.known.checkpoint = None;
        let is_cold = self.cursor.func.layout.is_cold(self.here());
        let [head, inside, next] = [(); 3].map(|()| self.block(is_cold));
        let (firsts, rounds) = (values(self), self.number(types::I32, MOST_ROUNDS.into()));
        self.jump(head, firsts.into_iter().chain([rounds]));
        self.cursor.goto_bottom(head);
        let parameter = |this: &mut Self, width| {
            Value::computed(width, this.cursor.func.dfg.append_block_param(head, integer_type(width)))
        };
        for (home, _) in &homes {
            let value = parameter(self, home.first.width);
            self.write(home.first, value);
        }
        locals.iter().for_each(|&(local, width)| *self.local(local) = Some(parameter(self, width)));
        let rounds = self.cursor.func.dfg.append_block_param(head, types::I32);
        self.known.rounds_alike = None;
        let goes_on = self.expr(condition)?;
        let goes_on = self.integer(goes_on);
        self.cursor.ins().brif(goes_on, inside, &[], next, &[]);
        let (after, had_stopped) = (self.known.clone(), self.current.has_stopped);

        self.cursor.goto_bottom(inside);
        let has_rounds = self.cursor.ins().icmp_imm(IntCC::NotEqual, rounds, 0);
        self.stop_unless(has_rounds);
        self.statements(body)?;
        // The next round can stop.
        self.site();
        let (nexts, rounds) = (values(self), self.cursor.ins().iadd_imm(rounds, -1));
        self.jump(head, nexts.into_iter().chain([rounds]));
        self.cursor.goto_bottom(next);
        (self.known, self.current.has_stopped) =
            (Known { has_changed: self.known.has_changed, checkpoint: None, ..after }, had_stopped);
        Ok(())
    }
}
