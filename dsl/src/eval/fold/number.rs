//! Arithmetic, comparisons and `!cond`.

use super::Folded;
use crate::eval::{Evaluator, Fault};
use crate::store::{Node, Op, Type, Val};

impl Evaluator<'_> {
    pub(super) fn arithmetic(&mut self, op: Op, left: Val, right: Val) -> Folded {
        let (Some(left), Some(right)) = (self.integer(left), self.integer(right)) else { return Ok(None) };
        let result = match op {
            Op::Add => left.wrapping_add(right),
            Op::Sub => left.wrapping_sub(right),
            Op::Mul => left.wrapping_mul(right),
            Op::Div if right == 0 => return Err(Fault::new("division by zero")),
            Op::Div => left.checked_div(right).ok_or_else(|| Fault::new("the quotient does not fit in 64 bits"))?,
            Op::And => left & right,
            Op::Or => left | right,
            Op::Xor => left ^ right,
            _ if !(0..64).contains(&right) => {
                return Err(Fault::new(format!("cannot shift by {right}: the amount must be from 0 to 63")));
            }
            Op::Shl => left << right,
            Op::Sra => left >> right,
            _ => (left.cast_unsigned() >> right).cast_signed(),
        };
        Ok(Some(self.int(result)))
    }

    pub(super) fn log_two(&mut self, value: Val) -> Folded {
        let Some(number) = self.integer(value) else { return Ok(None) };
        let refusal = || Fault::new(format!("`!logtwo` needs a positive number, but this is {number}"));
        Ok(Some(self.int(number.checked_ilog2().ok_or_else(refusal)?.into())))
    }

    pub(super) fn compare(&self, op: Op, left: Val, right: Val) -> Option<bool> {
        let order = match (self.node(left), self.node(right)) {
            (Node::String(left, _), Node::String(right, _)) => self.names[left].cmp(&self.names[right]),
            (Node::Def(left), Node::Def(right)) if matches!(op, Op::Eq | Op::Ne) => left.cmp(&right),
            _ => self.integer(left)?.cmp(&self.integer(right)?),
        };
        Some(match op {
            Op::Eq => order.is_eq(),
            Op::Ne => order.is_ne(),
            Op::Lt => order.is_lt(),
            Op::Le => order.is_le(),
            Op::Gt => order.is_gt(),
            _ => order.is_ge(),
        })
    }

    /// The operands are all the conditions, and then all the results.
    pub(super) fn cond(&mut self, operands: &[Val], ty: Type) -> Folded {
        let (conditions, results) = operands.split_at(operands.len() / 2);
        for (&condition, &result) in conditions.iter().zip(results) {
            match self.integer(condition) {
                None => return Ok(None),
                Some(0) => {}
                Some(_) => return Ok(self.convert(result, ty)),
            }
        }
        Err(Fault::new("no condition of this `!cond` holds").help("end it with a case `true: ...`"))
    }
}
