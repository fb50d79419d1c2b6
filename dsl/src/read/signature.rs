//! The type rules of the bang operators.

use super::Reader;
use crate::eval::{Eval, Fault};
use crate::store::{Op, Shape, Type, Val};
use crate::text::Place;

/// A use of an operator.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub op: Op,
    pub place: Place,
    /// The type in its `<>`.
    pub written: Type,
    /// The type that its result should have, if known.
    pub hint: Option<Type>,
}

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub value: Val,
    pub ty: Type,
    pub place: Place,
}

/// What an operand must be.
#[derive(Clone, Copy)]
pub(super) enum Want {
    Anything,
    /// Anything but `?`.
    Typed,
    Int,
    /// An `int`, a `bit` or `bits`.
    Number,
    String,
    Record,
    Dag,
    List,
    ListOrDag,
    IntOrList,
    Sized,
    Ordered,
    Comparable,
    Joinable,
    ListOrUnset,
    StringsOrUnset,
    StringOrUnset,
    IntOrUnset,
}

impl Want {
    pub fn of(op: Op, index: usize) -> Self {
        match (op, index) {
            (Op::Add | Op::Sub | Op::Mul | Op::Div | Op::And | Op::Or | Op::Xor | Op::Shl | Op::Sra | Op::Srl, _)
            | (Op::GetDagName, 1) => Self::Number,
            (Op::Eq | Op::Ne, _) => Self::Comparable,
            (Op::Lt | Op::Le | Op::Gt | Op::Ge, _) => Self::Ordered,
            (Op::StrConcat | Op::Match | Op::Exists(_) | Op::Instances, _) | (Op::Interleave | Op::SetDagOpName, 1) => {
                Self::String
            }
            (Op::Substr, 0) | (Op::Find, 0 | 1) => Self::StringOrUnset,
            (Op::Substr | Op::Find, _) => Self::IntOrUnset,
            (Op::Interleave, _) => Self::Joinable,
            (Op::Size | Op::Empty, _) => Self::Sized,
            (Op::Head | Op::Tail | Op::ListConcat | Op::ListRemove | Op::ListFlatten, _) => Self::List,
            (Op::Range, 0) => Self::IntOrList,
            (Op::Range, _) | (Op::ListSplat, 1) => Self::Int,
            (Op::Con, _) | (Op::GetDagArg | Op::GetDagName | Op::SetDagOperator | Op::SetDagOpName, 0) => Self::Dag,
            (Op::SetDagOperator, _) => Self::Record,
            (Op::Dag, 1) => Self::ListOrUnset,
            (Op::Dag, 2) => Self::StringsOrUnset,
            (Op::ListSplat | Op::GetDagArg, _) | (Op::Subst, 2) => Self::Typed,
            _ => Self::Anything,
        }
    }

    /// Whether the operand at `index` is among those that must have a type in common.
    pub fn are_alike(op: Op, index: usize) -> bool {
        matches!(op, Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::ListConcat | Op::ListRemove)
            || op == Op::If && index > 0
    }
}

impl Reader<'_> {
    pub(super) fn require(&self, call: Call, operand: Operand, want: Want) -> Eval<()> {
        let (ty, shape) = (operand.ty, self.eval.types.shape(operand.ty));
        let element = self.eval.types.element(ty);
        let is_ordered = |ty| ty == Type::STRING || self.eval.converts(ty, Type::INT);
        let (is_met, words) = match want {
            Want::Anything => return Ok(()),
            Want::Typed => (ty != Type::UNSET, "a value"),
            Want::Int => (ty == Type::INT, "an `int`"),
            Want::Number => (self.eval.converts(ty, Type::INT), "a number"),
            Want::String => (ty == Type::STRING, "a string"),
            Want::Record => (shape == Shape::Record, "a record"),
            Want::Dag => (ty == Type::DAG, "a dag"),
            Want::List => (element.is_some(), "a list"),
            Want::ListOrDag => (element.is_some() || ty == Type::DAG, "a list or a dag"),
            Want::IntOrList => (element.is_some() || ty == Type::INT, "an `int` or a list"),
            Want::Sized => (element.is_some() || ty == Type::DAG || ty == Type::STRING, "a list, a dag or a string"),
            Want::Ordered => (is_ordered(ty), "a number or a string"),
            Want::Comparable => (is_ordered(ty) || shape == Shape::Record, "a number, a string or a record"),
            Want::Joinable => (element.is_some_and(is_ordered), "a list of strings or numbers"),
            Want::ListOrUnset => (element.is_some() || ty == Type::UNSET, "a list"),
            Want::StringsOrUnset => (element == Some(Type::STRING) || ty == Type::UNSET, "a list of strings"),
            Want::StringOrUnset => (ty == Type::STRING || ty == Type::UNSET, "a string"),
            Want::IntOrUnset => (ty == Type::INT || ty == Type::UNSET, "an `int`"),
        };
        if is_met {
            return Ok(());
        }
        Err(Fault::at(
            operand.place,
            format!("`{}` needs {words} here, but this is {}", call.op.name(), self.eval.describe(operand.value)),
        ))
    }

    /// The type that an operand has in common with the earlier ones.
    pub(super) fn unite(&mut self, call: Call, earlier: Option<Type>, operand: Operand) -> Eval<Type> {
        let earlier = earlier.unwrap_or(operand.ty);
        self.eval.common_type(earlier, operand.ty).ok_or_else(|| {
            let (name, wanted, found) =
                (call.op.name(), self.eval.show_type(earlier), self.eval.describe(operand.value));
            Fault::at(operand.place, format!("`{name}` needs a value of type `{wanted}` here, but this is {found}"))
        })
    }

    pub(super) fn result_type(&mut self, call: Call, operands: &[Operand], shared: Option<Type>) -> Eval<Type> {
        let refuse = |problem: &str| Fault::at(call.place, format!("`{}` {problem}", call.op.name()));
        let first = operands.first().map_or(Type::UNSET, |operand| operand.ty);
        let element = self.eval.types.element(first).unwrap_or(first);
        let is_record = self.eval.types.shape(call.written) == Shape::Record;
        Ok(match call.op {
            Op::Instances | Op::GetDagOperator if !is_record => {
                return Err(refuse("needs a class as its type"));
            }
            Op::Dag if operands[1..].iter().all(|operand| operand.ty == Type::UNSET) => {
                return Err(refuse("needs a list of arguments or a list of names"));
            }
            Op::If | Op::Cond | Op::ListConcat | Op::ListRemove => {
                shared.ok_or_else(|| refuse("needs a result that is not `?`"))?
            }
            Op::Cast | Op::GetDagArg | Op::GetDagOperator => call.written,
            Op::Instances => self.eval.types.list(call.written),
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::Match => Type::BIT,
            Op::StrConcat
            | Op::Interleave
            | Op::Substr
            | Op::ToLower
            | Op::ToUpper
            | Op::Repr
            | Op::GetDagName
            | Op::GetDagOpName => Type::STRING,
            Op::Dag | Op::Con | Op::SetDagOperator | Op::SetDagOpName | Op::SetDagArg | Op::SetDagName => Type::DAG,
            Op::Subst => operands[2].ty,
            Op::Head => element,
            Op::ListFlatten if self.eval.types.element(element).is_some() => element,
            Op::Tail | Op::ListFlatten => first,
            Op::ListSplat => self.eval.types.list(first),
            Op::Range => self.eval.types.list(Type::INT),
            _ => Type::INT,
        })
    }
}
