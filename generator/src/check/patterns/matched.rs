//! Reads the side of a pattern that is matched: its nodes, intrinsics and casts.

use isakit_dsl::{Record, Report, Value};

use super::tree::Tree;
use super::typing::shared;
use super::{Reader, lanes};
use crate::check::context::Fault;
use crate::check::fields::Fields;
use crate::model::{CType, Intrinsic, IntrinsicId, Matched, ValueType, VariableKind, prose};

impl<'a> Reader<'_, 'a> {
    /// The whole source, and the types of its results.
    pub(super) fn source(&mut self, tree: &Tree<'a>, report: &mut Report) -> Result<(Matched, Vec<ValueType>), Fault> {
        let results = match tree {
            Tree::Apply { operator, .. } if operator.is_a("Intrinsic") => types(&self.intrinsic(*operator)?.1.results),
            Tree::Apply { operator, .. } if operator.is_a("IsakitNode") && operator.list("Results").is_empty() => {
                Vec::new()
            }
            _ => vec![self.settle([tree])],
        };
        match self.matched(tree, results.first().copied(), true, report)? {
            Matched::Variable(id) if matches!(self.variables[id].kind, VariableKind::Value(_)) => {
                Err(self.error("a Pat must match a node, an intrinsic or a constant, not a lone register"))
            }
            matched => Ok((matched, results)),
        }
    }

    pub(super) fn intrinsic(&self, record: Record<'a>) -> Result<(IntrinsicId, &Intrinsic), Fault> {
        let id = *self.intrinsics.ids.get(&record).ok_or(Fault::Reported)?;
        Ok((id, &self.intrinsics.all[id]))
    }

    /// `ty` is `None` only at a root that has no result.
    fn matched(
        &mut self,
        tree: &Tree<'a>,
        ty: Option<ValueType>,
        is_root: bool,
        report: &mut Report,
    ) -> Result<Matched, Fault> {
        self.subtree(tree, ty, is_root, report).map_err(|fault| self.at(tree.place(), fault))
    }

    fn subtree(
        &mut self,
        tree: &Tree<'a>,
        ty: Option<ValueType>,
        is_root: bool,
        report: &mut Report,
    ) -> Result<Matched, Fault> {
        let (operator, args) = match tree {
            Tree::Apply { operator, args, .. } => (*operator, args.as_slice()),
            Tree::Leaf { value, name, .. } => {
                return self.leaf(*value, *name, ty.unwrap_or(self.cx.target.word_type()), report);
            }
        };
        if let Some(cast) = self.cx.value_type(operator) {
            self.arity(operator, 1, args)?;
            self.agree(&format!("the cast `{}`", operator.name()), Some(cast), ty)?;
            return self.matched(&args[0], ty, is_root, report);
        }
        if !is_root && (operator.is_a("IsakitAdvancingNode") || operator.is_a("IsakitBranchNode")) {
            return Err(self.error(format!("`{}` can only be a Pat's root", operator.name())));
        }
        if operator.is_a("IsakitNode") {
            return self.node(operator, args, ty, report);
        }
        if !operator.is_a("Intrinsic") {
            let what = if operator.is_a("Instruction") {
                "an instruction, which belongs in a Pat's result"
            } else if self.cx.records.def(operator.name()).is_some_and(|hidden| hidden.is_a("SDPatternOperator")) {
                "your own record here, which hides the library's node"
            } else {
                "not a node or an intrinsic"
            };
            return Err(self.error(format!("`{}` is {what}", operator.name())));
        }
        let (id, intrinsic) = self.intrinsic(operator)?;
        let (results, parameters) = (types(&intrinsic.results), types(&intrinsic.parameters));
        self.arity(operator, parameters.len(), args)?;
        if !is_root && results.len() > 1 {
            return Err(
                self.error(format!("`{}` has several results, so it can only be a Pat's root", operator.name()))
            );
        }
        self.agree(&format!("`{}`", operator.name()), results.first().copied(), ty)?;
        let operands = args.iter().zip(parameters).map(|(arg, ty)| self.matched(arg, Some(ty), false, report));
        Ok(Matched::Intrinsic { id, operands: operands.collect::<Result<_, _>>()? })
    }

    pub(super) fn arity(&self, operator: Record<'a>, count: usize, args: &[Tree<'a>]) -> Result<(), Fault> {
        if args.len() == count {
            return Ok(());
        }
        Err(self.error(format!(
            "`{}` takes {}, and this Pat gives it {}",
            operator.name(),
            prose::count(count, "operand"),
            args.len()
        )))
    }

    fn node(
        &mut self,
        operator: Record<'a>,
        args: &[Tree<'a>],
        ty: Option<ValueType>,
        report: &mut Report,
    ) -> Result<Matched, Fault> {
        let (name, word) = (operator.name(), self.cx.target.word_type());
        let slots = operator.records("Operands");
        self.arity(operator, slots.len(), args)?;
        let result_slot = operator.records("Results").first().copied();
        let is_lanewise = ty.and_then(ValueType::vector).is_some() && lanes::is_lanewise(operator);
        let shares_result = is_lanewise || result_slot.is_some_and(|slot| slot.flag("Shared"));
        let gives_lane = ty.filter(|_| result_slot.is_some_and(|slot| slot.text("Kind") == "lane"));
        let common = match (gives_lane, ty.filter(|_| shares_result)) {
            (Some(lane), _) => self.reduced_type(&args[0], lane),
            (None, own) => own.unwrap_or_else(|| self.settle(shared(operator, args))),
        };
        let result = result_slot.map(|_| match (gives_lane, common) {
            // A lane may be extracted as any integer that holds it.
            (Some(ValueType::Int(own)), ValueType::Vector(vector))
                if operator.text("Action") == "sum" || own.bits() < vector.lane.bits() =>
            {
                common.lane()
            }
            (Some(own @ ValueType::Int(_)), _) => own,
            (Some(_), _) => common.lane(),
            (None, ValueType::Vector(_)) if lanes::is_lanewise(operator) => common,
            (None, _) if shares_result => common,
            (None, _) => word,
        });
        self.agree(&format!("`{name}`"), result, ty)?;
        if let Some(vector) = common.vector().filter(|it| it.bits() > common.width().bits())
            && !(lanes::is_lanewise(operator) || operator.is_a("IsakitLaneNode"))
        {
            return Err(self.error(format!("`{name}` cannot take a {common}, which has {} bits", vector.bits())));
        }
        self.check_kind(operator, result_slot, common)?;
        let mut operands = Vec::new();
        for (slot, arg) in slots.into_iter().zip(args) {
            let ty = match slot.text("Kind") {
                "type" => {
                    operands.push(self.narrow_type(operator, arg, common)?);
                    continue;
                }
                "word" => word,
                "narrower" | "wider" => self.resized_type(operator, arg, common)?,
                _ if slot.flag("Shared") || is_lanewise => common,
                _ => self.amount_type(arg, common),
            };
            self.check_kind(operator, Some(slot), ty)?;
            operands.push(self.matched(arg, Some(ty), false, report)?);
        }
        if self.is_own_node(operator) {
            return self.expanded(operator, operands, common, report);
        }
        Ok(Matched::Node { name: name.to_owned(), commutative: operator.flag("Commutative"), result, operands })
    }

    fn narrow_type(&self, operator: Record<'a>, arg: &Tree<'a>, wide: ValueType) -> Result<Matched, Fault> {
        let ty = match arg {
            Tree::Leaf { value: Value::Record(record), name: None, .. } => self.cx.value_type(*record),
            _ => None,
        };
        let ty = ty.filter(|ty| matches!(ty, ValueType::Int(width) if width.bits() < wide.lane().width().bits()));
        ty.map(Matched::Type).ok_or_else(|| {
            self.error(format!(
                "`{}` needs an integer type that is narrower than {wide}, such as `i8`",
                operator.name()
            ))
        })
    }
}

pub(super) fn types(types: &[CType]) -> Vec<ValueType> {
    types.iter().filter_map(|ty| ty.value).collect()
}
