//! The operators on lists.

use super::Folded;
use crate::eval::resolver::Bindings;
use crate::eval::{Context, Eval, Evaluator, Fault, within};
use crate::limits::Limit;
use crate::store::{Name, Node, Op, Type, Val};

impl Evaluator<'_> {
    pub fn items(&self, list: Val) -> Option<&[Val]> {
        match self.node(list) {
            Node::List(items) => Some(&self.values[items]),
            _ => None,
        }
    }

    /// A list whose type is `ty`.
    fn computed_list(&mut self, items: &[Val], ty: Type) -> Folded {
        within(Limit::ListLength, items.len())?;
        self.spend(items.len())?;
        let items = self.values.seq(items);
        Ok(Some(self.values.make(Node::List(items), ty)))
    }

    pub(super) fn size(&self, value: Val) -> Option<usize> {
        match self.node(value) {
            Node::List(items) | Node::Dag { args: items, .. } => Some(self.values[items].len()),
            _ => self.text(value).map(str::len),
        }
    }

    pub(super) fn head_or_tail(&mut self, op: Op, list: Val) -> Folded {
        match self.items(list) {
            None => Ok(None),
            Some([]) => Err(Fault::new(format!("`{}` needs a list that is not empty", op.name()))),
            Some([head, ..]) if op == Op::Head => Ok(Some(*head)),
            Some([_, tail @ ..]) => self.computed_list(&Vec::from(tail), self.type_of(list)),
        }
    }

    /// An index outside the list is no error yet, since the value may never be used.
    pub(super) fn element(&self, list: Val, index: Val) -> Option<Val> {
        self.items(list)?.get(usize::try_from(self.plain_int(index)?).ok()?).copied()
    }

    pub(super) fn slice(&mut self, list: Val, indices: Val) -> Folded {
        let (Some(_), Some(indices)) = (self.items(list), self.items(indices)) else { return Ok(None) };
        let items: Option<Vec<Val>> = indices.iter().map(|&index| self.element(list, index)).collect();
        items.map_or(Ok(None), |items| self.computed_list(&items, self.type_of(list)))
    }

    pub(super) fn range(&mut self, start: Val, end: Val, step: Val) -> Folded {
        let [Some(start), Some(end), Some(step)] = [start, end, step].map(|value| self.plain_int(value)) else {
            return Ok(None);
        };
        if step == 0 {
            return Err(Fault::new("the step of `!range` cannot be 0"));
        }
        let count = if (start < end) == (step > 0) { start.abs_diff(end).div_ceil(step.unsigned_abs()) } else { 0 };
        self.progression(start, step, count).map(Some)
    }

    pub(super) fn through(&mut self, first: Val, last: Val) -> Folded {
        let (Some(first), Some(last)) = (self.plain_int(first), self.plain_int(last)) else { return Ok(None) };
        self.progression(first, if first <= last { 1 } else { -1 }, first.abs_diff(last).saturating_add(1)).map(Some)
    }

    fn progression(&mut self, start: i64, step: i64, count: u64) -> Eval<Val> {
        within(Limit::ListLength, usize::try_from(count).unwrap_or(usize::MAX))?;
        self.spend(count as usize * 4)?;
        let items: Vec<Val> =
            (0..count as i64).map(|index| self.int(start.wrapping_add(step.wrapping_mul(index)))).collect();
        Ok(self.list(&items, Type::INT))
    }

    pub(super) fn list_concat(&mut self, left: Val, right: Val) -> Folded {
        let (Some(first), Some(second)) = (self.items(left), self.items(right)) else { return Ok(None) };
        self.computed_list(&[first, second].concat(), self.type_of(left))
    }

    pub(super) fn splat(&mut self, item: Val, count: Val) -> Folded {
        let Some(count) = self.plain_int(count).filter(|_| item != Val::UNSET) else { return Ok(None) };
        let count = usize::try_from(count).map_err(|_| Fault::new(format!("the count {count} is negative")))?;
        within(Limit::ListLength, count)?;
        self.spend(count)?;
        let element = self.type_of(item);
        Ok(Some(self.list(&vec![item; count], element)))
    }

    pub(super) fn remove(&mut self, list: Val, unwanted: Val) -> Folded {
        self.spend(self.size(list).unwrap_or(0).saturating_mul(self.size(unwanted).unwrap_or(0)) / 2)?;
        let (Some(items), Some(unwanted)) = (self.items(list), self.items(unwanted)) else { return Ok(None) };
        let is_kept = |&item: &Val| !unwanted.iter().any(|&other| self.compare(Op::Eq, item, other) == Some(true));
        let kept: Vec<Val> = items.iter().copied().filter(is_kept).collect();
        self.computed_list(&kept, self.type_of(list))
    }

    pub(super) fn flatten(&mut self, list: Val) -> Folded {
        let (Some(lists), Some(inner)) = (self.items(list), self.types.element(self.type_of(list))) else {
            return Ok(None);
        };
        if self.types.element(inner).is_none() {
            return Ok(Some(list));
        }
        let Some(lists) = lists.iter().map(|&list| self.items(list)).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        within(Limit::ListLength, lists.iter().map(|items| items.len()).sum())?;
        let (work, items) = (lists.len(), lists.concat());
        self.spend(work)?;
        self.computed_list(&items, inner)
    }

    /// `body` with its variables set.
    pub(super) fn apply<const N: usize>(
        &mut self,
        variables: [Val; N],
        values: [Val; N],
        body: Val,
        context: Context,
    ) -> Eval<Val> {
        let bindings: [(Name, Val); N] = std::array::from_fn(|index| match self.node(variables[index]) {
            Node::Variable(name) => (name, values[index]),
            _ => unreachable!("an operator binds only variables"),
        });
        self.spend(1)?;
        self.resolve(body, &mut Bindings::new(context.record, &bindings))
    }

    pub(super) fn foreach(&mut self, variable: Val, sequence: Val, body: Val, ty: Type, context: Context) -> Folded {
        if let Node::Dag { .. } = self.node(sequence) {
            return self.map_dag(variable, sequence, body, context).map(Some);
        }
        let Some(mut items) = self.items(sequence).map(Vec::from) else { return Ok(None) };
        for item in &mut items {
            *item = self.apply([variable], [*item], body, context)?;
        }
        self.computed_list(&items, ty)
    }

    pub(super) fn filter(&mut self, variable: Val, list: Val, body: Val, ty: Type, context: Context) -> Folded {
        let Some(items) = self.items(list).map(Vec::from) else { return Ok(None) };
        let mut kept = Vec::new();
        for item in items {
            let verdict = self.apply([variable], [item], body, context)?;
            let Some(verdict) = self.integer(verdict) else { return Ok(None) };
            kept.extend((verdict != 0).then_some(item));
        }
        self.computed_list(&kept, ty)
    }

    pub(super) fn foldl(&mut self, variables: [Val; 2], start: Val, list: Val, body: Val, context: Context) -> Folded {
        let Some(items) = self.items(list).map(Vec::from) else { return Ok(None) };
        items.into_iter().try_fold(start, |total, item| self.apply(variables, [total, item], body, context)).map(Some)
    }
}
