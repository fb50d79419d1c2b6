//! Computes the bang operators, once enough of their operands is known.

mod dag;
mod list;
mod number;
mod record;
mod string;

use super::{Context, Eval, Evaluator};
use crate::store::{Node, Op, Type, Val};
use crate::text::Place;

/// An operator's result, or `None` while it cannot be told.
type Folded = Eval<Option<Val>>;

impl Evaluator<'_> {
    /// The result of an operator of type `ty`, or else the expression that will give it.
    pub fn operate(&mut self, op: Op, operands: &[Val], ty: Type, place: Place, context: Context) -> Eval<Val> {
        let folded = self.fold(op, operands, ty, place, context).map_err(|fault| fault.or_at(place))?;
        let value = folded.unwrap_or_else(|| self.unfolded(op, operands, ty, place));
        self.spend(1).map_err(|fault| fault.or_at(place))?;
        Ok(value)
    }

    pub fn unfolded(&mut self, op: Op, operands: &[Val], ty: Type, place: Place) -> Val {
        let operands = self.values.seq(operands);
        self.values.make_at(Node::Op(op, operands), ty, place)
    }

    fn fold(&mut self, op: Op, operands: &[Val], ty: Type, place: Place, context: Context) -> Folded {
        let operand = |index: usize| operands.get(index).copied().unwrap_or(Val::UNSET);
        let (first, second, third) = (operand(0), operand(1), operand(2));
        match op {
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::And | Op::Or | Op::Xor | Op::Shl | Op::Sra | Op::Srl => {
                self.arithmetic(op, first, second)
            }
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => Ok(self.compare(op, first, second).map(Val::bit)),
            Op::Not => Ok(self.integer(first).map(|number| self.int((number == 0).into()))),
            Op::LogTwo => self.log_two(first),
            Op::If => Ok(self.integer(first).map(|condition| if condition != 0 { second } else { third })),
            Op::Cond => self.cond(operands, ty),
            Op::Initialized => Ok(self.values.is_concrete(first).then(|| self.int((first != Val::UNSET).into()))),

            Op::Cast => self.explicit_cast(first, ty, place, context),
            Op::IsA(class) => Ok(self.is_a(first, class).map(|answer| self.int(answer.into()))),
            Op::Exists(class) => Ok(self.exists(first, class, place, context).map(|answer| self.int(answer.into()))),
            Op::Instances => self.instances(first, ty, context),

            Op::StrConcat => self.concatenate(first, second),
            Op::Interleave => self.interleave(first, second),
            Op::Subst => self.substitute(first, second, third),
            Op::Substr => self.substring(first, second, third),
            Op::Find => self.find(first, second, third),
            Op::Match => self.matches(first, second),
            Op::ToLower => self.change_case(first, str::to_ascii_lowercase),
            Op::ToUpper => self.change_case(first, str::to_ascii_uppercase),
            Op::Repr => self.repr(first),

            Op::Size => Ok(self.size(first).map(|size| self.int(size as i64))),
            Op::Empty => Ok(self.size(first).map(|size| self.int((size == 0).into()))),
            Op::Head | Op::Tail => self.head_or_tail(op, first),
            Op::Element => Ok(self.element(first, second)),
            Op::Slice => self.slice(first, second),
            Op::Range => self.range(first, second, third),
            Op::Through => self.through(first, second),
            Op::ListConcat => self.list_concat(first, second),
            Op::ListSplat => self.splat(first, second),
            Op::ListRemove => self.remove(first, second),
            Op::ListFlatten => self.flatten(first),
            Op::Foreach => self.foreach(first, second, third, ty, context),
            Op::Filter => self.filter(first, second, third, ty, context),
            Op::Foldl => self.foldl([first, second], third, operand(3), operand(4), context),

            Op::Dag => self.make_dag(first, second, third),
            Op::Con => self.con(first, second),
            Op::GetDagOperator | Op::GetDagOpName | Op::GetDagArg | Op::GetDagName => {
                self.read_dag(op, first, second, ty)
            }
            Op::SetDagOperator | Op::SetDagOpName | Op::SetDagArg | Op::SetDagName => {
                self.change_dag(op, first, second, third)
            }
        }
    }

    /// The number in an `int`. Some operators wait for one, and take no bits in its place.
    pub fn plain_int(&self, value: Val) -> Option<i64> {
        match self.node(value) {
            Node::Int(number) => Some(number),
            _ => None,
        }
    }
}
