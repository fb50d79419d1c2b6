//! Types the side of a pattern that is matched, and gathers its variables.

use heck::ToUpperCamelCase;
use isakit_dsl::{Record, Report, Value};
use isakit_runtime::dag::Op;

use super::Reader;
use super::tree::Tree;
use crate::check::context::Fault;
use crate::check::fields::Fields;
use crate::code::{Expect, Parameter, Width};
use crate::model::{CType, Class, Intrinsic, IntrinsicId, Matched, ValueType, Variable, VariableKind, prose};

/// What a tree's own parts say of its type.
#[derive(Clone, Copy)]
struct Hint {
    ty: ValueType,
    /// It can have no other. A register class only suggests one.
    is_firm: bool,
}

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
            matched @ (Matched::Node { .. } | Matched::Intrinsic { .. }) => Ok((matched, results)),
            _ => Err(self.error("a Pat must match a node or an intrinsic, not a lone leaf")),
        }
    }

    fn intrinsic(&self, record: Record<'a>) -> Result<(IntrinsicId, &Intrinsic), Fault> {
        let id = *self.intrinsics.ids.get(&record).ok_or(Fault::Reported)?;
        Ok((id, &self.intrinsics.all[id]))
    }

    /// The one type of some trees that nothing around them types.
    fn settle<'t>(&self, trees: impl IntoIterator<Item = &'t Tree<'a>>) -> ValueType
    where
        'a: 't,
    {
        self.best_hint(trees).map_or(self.cx.target.word_type(), |hint| hint.ty)
    }

    fn best_hint<'t>(&self, trees: impl IntoIterator<Item = &'t Tree<'a>>) -> Option<Hint>
    where
        'a: 't,
    {
        trees.into_iter().filter_map(|tree| self.hint(tree)).min_by_key(|hint| !hint.is_firm)
    }

    fn hint(&self, tree: &Tree<'a>) -> Option<Hint> {
        let firm = |ty| Hint { ty, is_firm: true };
        match tree {
            Tree::Leaf { name: Some(name), .. } if self.variable_named(name).is_some() => {
                self.variable_named(name).map(|id| firm(self.variables[id].ty))
            }
            Tree::Leaf { value, .. } => {
                let record = value.as_record()?;
                let suggested = || self.table.get(self.table.type_of(record)?).class().map(|class| class.types[0]);
                let leaf = || self.cx.value_type(record.record("LeafType")?);
                let loose = |ty| Hint { ty, is_firm: false };
                self.cx.value_type(record).map(firm).or_else(|| leaf().or_else(suggested).map(loose))
            }
            Tree::Apply { operator, .. } if operator.is_a("Intrinsic") => {
                self.intrinsic(*operator).ok()?.1.results.first()?.value.map(firm)
            }
            Tree::Apply { operator, args } if operator.is_a("IsakitNode") => {
                match operator.records("Results").first()? {
                    slot if slot.flag("Shared") => self.best_hint(shared(*operator, args)),
                    _ => Some(firm(self.cx.target.word_type())),
                }
            }
            Tree::Apply { operator, .. } => self.cx.value_type(*operator).map(firm),
        }
    }

    /// `ty` is `None` only at a root that has no result.
    fn matched(
        &mut self,
        tree: &Tree<'a>,
        ty: Option<ValueType>,
        is_root: bool,
        report: &mut Report,
    ) -> Result<Matched, Fault> {
        let (operator, args) = match tree {
            Tree::Apply { operator, args } => (*operator, args.as_slice()),
            Tree::Leaf { value, name } => {
                return self.leaf(*value, *name, ty.unwrap_or(self.cx.target.word_type()), report);
            }
        };
        if let Some(cast) = self.cx.value_type(operator) {
            self.arity(operator, 1, args)?;
            self.agree(&format!("the cast `{}`", operator.name()), Some(cast), ty)?;
            return self.matched(&args[0], ty, is_root, report);
        }
        if operator.is_a("IsakitNode") {
            return self.node(operator, args, ty, report);
        }
        if !operator.is_a("Intrinsic") {
            let what = if operator.is_a("Instruction") {
                "an instruction, which belongs in a Pat's result"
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

    fn agree(&self, subject: &str, found: Option<ValueType>, needed: Option<ValueType>) -> Result<(), Fault> {
        let name = |ty: Option<ValueType>| ty.map_or("nothing".to_owned(), |ty| ty.to_string());
        if found == needed {
            return Ok(());
        }
        Err(self.error(format!("types disagree: {subject} gives {}, where {} is needed", name(found), name(needed))))
    }

    fn node(
        &mut self,
        operator: Record<'a>,
        args: &[Tree<'a>],
        ty: Option<ValueType>,
        report: &mut Report,
    ) -> Result<Matched, Fault> {
        let (name, word) = (operator.name(), self.cx.target.word_type());
        if Op::NAMED.iter().all(|(_, known)| *known != name.to_upper_camel_case()) {
            return Err(self.error(format!("`{name}` is no node that the selector knows")));
        }
        let slots = operator.records("Operands");
        self.arity(operator, slots.len(), args)?;
        let result_slot = operator.records("Results").first().copied();
        let shares_result = result_slot.is_some_and(|slot| slot.flag("Shared"));
        let common = ty.filter(|_| shares_result).unwrap_or_else(|| self.settle(shared(operator, args)));
        let result = result_slot.map(|_| if shares_result { common } else { word });
        self.agree(&format!("`{name}`"), result, ty)?;
        self.check_kind(operator, result_slot, common)?;
        let mut operands = Vec::new();
        for (slot, arg) in slots.into_iter().zip(args) {
            let ty = match slot.text("Kind") {
                "type" => {
                    operands.push(self.narrow_type(operator, arg, common)?);
                    continue;
                }
                "word" => word,
                _ if slot.flag("Shared") => common,
                // A shift amount is as wide as what it shifts, unless it says otherwise.
                _ => self
                    .hint(arg)
                    .filter(|hint| hint.is_firm)
                    .map_or(if self.is_narrow_int(common) { common } else { word }, |hint| hint.ty),
            };
            self.check_kind(operator, Some(slot), ty)?;
            operands.push(self.matched(arg, Some(ty), false, report)?);
        }
        Ok(Matched::Node { name: name.to_owned(), commutative: operator.flag("Commutative"), result, operands })
    }

    fn check_kind(&self, operator: Record<'a>, slot: Option<Record<'a>>, ty: ValueType) -> Result<(), Fault> {
        match (slot.map(|slot| slot.text("Kind")), ty) {
            (Some("integer"), ValueType::Float(_)) => {
                Err(self.error(format!("types disagree: `{}` works on integers, not on {ty}", operator.name())))
            }
            (Some("float"), ValueType::Int(_)) => {
                Err(self.error(format!("types disagree: `{}` works on floats, not on {ty}", operator.name())))
            }
            _ => Ok(()),
        }
    }

    fn narrow_type(&self, operator: Record<'a>, arg: &Tree<'a>, wide: ValueType) -> Result<Matched, Fault> {
        let ty = match arg {
            Tree::Leaf { value: Value::Record(record), name: None } => self.cx.value_type(*record),
            _ => None,
        };
        let ty = ty.filter(|ty| matches!(ty, ValueType::Int(width) if width.bits() < wide.width().bits()));
        ty.map(Matched::Type).ok_or_else(|| {
            self.error(format!(
                "`{}` needs an integer type that is narrower than {wide}, such as `i8`",
                operator.name()
            ))
        })
    }

    fn is_narrow_int(&self, ty: ValueType) -> bool {
        matches!(ty, ValueType::Int(width) if width.bits() <= self.cx.target.word.bits())
    }

    /// A class holds its own types, and a word-sized one holds any narrower integer, extended.
    pub(super) fn check_holds(&self, subject: &str, name: &str, class: &Class, ty: ValueType) -> Result<(), Fault> {
        let extends = |own: &ValueType| {
            self.is_narrow_int(*own) && self.is_narrow_int(ty) && ty.width().bits() <= own.width().bits()
        };
        if class.types.contains(&ty) || class.types.iter().any(extends) {
            return Ok(());
        }
        let error = self.cx.places.error(
            self.record,
            format!("types disagree: {subject} is {ty}, and `{name}` holds {}", prose::list(&class.types, "or")),
        );
        let fitting =
            self.table.model.types.iter().find(|other| other.class().is_some_and(|other| other.types.contains(&ty)));
        Err(fitting.into_iter().fold(error, |error, other| error.help(format!("`{}` holds {ty}", other.name))).into())
    }

    fn leaf(
        &mut self,
        value: Value<'a>,
        name: Option<&'a str>,
        ty: ValueType,
        report: &mut Report,
    ) -> Result<Matched, Fault> {
        let subject = name.map_or_else(|| format!("`{value}`"), |name| format!("`${name}`"));
        let kind = match value {
            Value::Unset => VariableKind::Value(None),
            Value::Record(record) => self.kind(record, &subject, ty, report)?,
            _ => return self.literal(value, ty),
        };
        let Some(id) = name.and_then(|name| self.variable_named(name)) else {
            return Ok(Matched::Variable(self.variables.push(Variable {
                name: name.unwrap_or("").to_owned(),
                ty,
                kind,
            })));
        };
        self.agree(&subject, Some(self.variables[id].ty), Some(ty))?;
        if matches!(self.variables[id].kind, VariableKind::Value(None)) {
            self.variables[id].kind = kind;
        }
        Ok(Matched::Variable(id))
    }

    fn literal(&self, value: Value<'a>, ty: ValueType) -> Result<Matched, Fault> {
        let number = value.as_int().ok_or_else(|| self.error(format!("`{value}` cannot stand in a pattern")))?;
        let bits = ty.width().bits().min(64);
        match ty {
            ValueType::Int(_) if (-(1_i128 << (bits - 1))..1 << bits).contains(&number.into()) => {
                Ok(Matched::Literal { value: number, ty })
            }
            _ => Err(self.error(format!("types disagree: {number} is not an {ty}"))),
        }
    }

    fn kind(
        &self,
        record: Record<'a>,
        subject: &str,
        ty: ValueType,
        report: &mut Report,
    ) -> Result<VariableKind, Fault> {
        let mut operand = None;
        if record.is_a("DAGOperand") {
            let id = self.table.type_of(record).ok_or(Fault::Reported)?;
            if let Some(class) = self.table.get(id).class() {
                self.check_holds(subject, record.name(), class, ty)?;
                return Ok(VariableKind::Value(Some(id)));
            }
            operand = Some(id);
        } else if let Some(own) = self.cx.value_type(record) {
            self.agree(subject, Some(own), Some(ty))?;
            return Ok(VariableKind::Value(None));
        } else if record.name() == "node" {
            return Ok(VariableKind::Value(None));
        } else if !record.is_a("IsakitConstant") && !record.is_a("ImmLeaf") {
            return Err(self.error(format!(
                "`{}` cannot be matched: a leaf is a register class, an immediate or a number",
                record.name()
            )));
        }
        if !matches!(ty, ValueType::Int(width) if width.bits() <= 64) {
            return Err(self.error(format!("types disagree: {subject} is an integer constant, where {ty} is needed")));
        }
        // An operand's own predicate is part of its type already.
        let predicate = match operand {
            Some(_) => None,
            None => self.cx.pure(
                record,
                "ImmediateCode",
                &self.leaf_parameter(record, ty),
                Expect::Exactly(Width::BIT),
                report,
            )?,
        };
        Ok(VariableKind::Constant { operand, predicate })
    }

    /// `Imm`, as wide as a leaf's own type, or else as the value that it matches.
    pub(super) fn leaf_parameter(&self, leaf: Record<'a>, ty: ValueType) -> [Parameter; 1] {
        let own = leaf.record("LeafType").and_then(|own| self.cx.value_type(own));
        [Parameter { name: "Imm".to_owned(), width: own.unwrap_or(ty).width() }]
    }
}

fn types(types: &[CType]) -> Vec<ValueType> {
    types.iter().filter_map(|ty| ty.value).collect()
}

/// The operands of a node that have its common type.
fn shared<'t, 'a>(operator: Record<'a>, args: &'t [Tree<'a>]) -> impl Iterator<Item = &'t Tree<'a>> {
    operator.records("Operands").into_iter().zip(args).filter(|(slot, _)| slot.flag("Shared")).map(|(_, arg)| arg)
}
