//! The operators on dags.

use super::Folded;
use crate::eval::{Context, Eval, Evaluator, Fault, within};
use crate::limits::Limit;
use crate::store::{Node, Op, Type, Val};

/// A dag taken apart, to be changed.
struct Pieces {
    operator: Val,
    name: Val,
    args: Vec<Val>,
    names: Vec<Val>,
}

impl Evaluator<'_> {
    fn pieces(&mut self, dag: Val) -> Option<Pieces> {
        let Node::Dag { operator, name, args, names } = self.node(dag) else { return None };
        self.steps += self.values[args].len();
        Some(Pieces { operator, name, args: self.values[args].to_vec(), names: self.values[names].to_vec() })
    }

    fn assemble(&mut self, Pieces { operator, name, args, names }: Pieces) -> Folded {
        within(Limit::ListLength, args.len())?;
        self.spend(args.len())?;
        Ok(Some(self.dag(operator, name, &args, &names)))
    }

    fn is_dag_name(&self, name: Val) -> bool {
        matches!(self.node(name), Node::String(..) | Node::Unset)
    }

    pub(super) fn make_dag(&mut self, operator: Val, args: Val, names: Val) -> Folded {
        let (args, names) = match (self.items(args), self.items(names)) {
            (Some(args), Some(names)) if args.len() == names.len() => (args.to_vec(), names.to_vec()),
            (Some(args), None) if names == Val::UNSET => (args.to_vec(), vec![Val::UNSET; args.len()]),
            (None, Some(names)) if args == Val::UNSET => (vec![Val::UNSET; names.len()], names.to_vec()),
            _ => return Ok(None),
        };
        if !names.iter().all(|&name| self.is_dag_name(name)) {
            return Ok(None);
        }
        self.assemble(Pieces { operator, name: Val::UNSET, args, names })
    }

    pub(super) fn con(&mut self, left: Val, right: Val) -> Folded {
        let (Some(mut left), Some(right)) = (self.pieces(left), self.pieces(right)) else { return Ok(None) };
        match (self.node(left.operator), self.node(right.operator)) {
            (Node::Def(first), Node::Def(second)) if first != second => {
                let (first, second) = (self.name_of(first), self.name_of(second));
                return Err(Fault::new(format!(
                    "`!con` needs dags with one operator, but these have `{first}` and `{second}`"
                )));
            }
            (Node::Def(_), Node::Def(_) | Node::Unset) => {}
            (Node::Unset, Node::Def(_) | Node::Unset) => left.operator = right.operator,
            _ => return Ok(None),
        }
        if left.name == Val::UNSET {
            left.name = right.name;
        }
        left.args.extend(right.args);
        left.names.extend(right.names);
        self.assemble(left)
    }

    /// The index of the argument that a number or a name picks.
    fn arg_index(&self, names: &[Val], key: Val) -> Eval<Option<usize>> {
        match self.node(key) {
            Node::Int(index) => usize::try_from(index).ok().filter(|&index| index < names.len()).ok_or_else(|| {
                Fault::new(format!("the index {index} is outside the dag, whose length is {}", names.len()))
            }),
            Node::String(name, _) => {
                names.iter().position(|&other| self.text(other) == self.text(key)).ok_or_else(|| {
                    Fault::new(format!("the dag has no argument named `{}`", &self.names[name]))
                        .suggest(&self.names[name], names.iter().filter_map(|&other| self.text(other)))
                })
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    pub(super) fn read_dag(&mut self, op: Op, dag: Val, key: Val, ty: Type) -> Folded {
        let Some(Pieces { operator, name, args, names }) = self.pieces(dag) else { return Ok(None) };
        Ok(match op {
            Op::GetDagOperator if !self.is_subtype(self.type_of(operator), ty) => {
                let wanted = if ty == Type::RECORD { "record".to_owned() } else { format!("`{}`", self.show_type(ty)) };
                return Err(Fault::new(format!("the dag's operator, `{}`, is no {wanted}", self.brief(operator))));
            }
            Op::GetDagOperator => Some(operator),
            Op::GetDagOpName => Some(name),
            Op::GetDagName => self.arg_index(&names, key)?.map(|index| names[index]),
            _ => self
                .arg_index(&names, key)?
                .map(|index| args[index])
                .map(|arg| if self.converts(self.type_of(arg), ty) { arg } else { Val::UNSET }),
        })
    }

    pub(super) fn change_dag(&mut self, op: Op, dag: Val, second: Val, third: Val) -> Folded {
        let Some(mut pieces) = self.pieces(dag) else { return Ok(None) };
        match op {
            Op::SetDagOperator if matches!(self.node(second), Node::Def(_)) => {
                (pieces.operator, pieces.name) = (second, Val::UNSET)
            }
            Op::SetDagOpName if self.text(second).is_some() => pieces.name = second,
            Op::SetDagArg | Op::SetDagName => match self.arg_index(&pieces.names, second)? {
                Some(index) if op == Op::SetDagArg => pieces.args[index] = third,
                Some(index) if self.is_dag_name(third) => pieces.names[index] = third,
                _ => return Ok(None),
            },
            _ => return Ok(None),
        }
        self.assemble(pieces)
    }

    /// `!foreach` over a dag: applies `body` to the operator and to each leaf.
    pub(super) fn map_dag(&mut self, variable: Val, value: Val, body: Val, context: Context) -> Eval<Val> {
        let Some(mut pieces) = self.pieces(value) else { return self.apply([variable], [value], body, context) };
        pieces.operator = self.apply([variable], [pieces.operator], body, context)?;
        for arg in &mut pieces.args {
            *arg = self.nested(|this| this.map_dag(variable, *arg, body, context))?;
        }
        Ok(self.assemble(pieces)?.unwrap_or(value))
    }
}
