//! Reads the leaves of what a pattern matches: its variables and its numbers.

use isakit_dsl::{Record, Report, Value};
use isakit_ir::Width;

use super::{Reader, lanes};
use crate::check::context::Fault;
use crate::check::fields::Fields;
use crate::check::llvm;
use crate::code::{Expect, Parameter};
use crate::model::{Matched, ValueType, Variable, VariableKind};

impl<'a> Reader<'_, 'a> {
    pub(super) fn leaf(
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
        let (bits, word) = (ty.lane().width().bits().min(64), self.cx.target.word);
        match ty {
            ValueType::Vector(vector)
                if (-(1_i128 << (bits.min(word.bits()) - 1))..1 << bits.min(word.bits() - 1))
                    .contains(&number.into()) =>
            {
                Ok(lanes::literal(self.cx, vector, number))
            }
            ValueType::Vector(_) => Err(self.error(format!("types disagree: {number} does not fit a lane of {ty}"))),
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
        let field = if record.is_a("PatLeaf") { "PredicateCode" } else { "ImmediateCode" };
        if llvm::code::is_cxx(self.cx, record, field) {
            // In LLVM its C++ alone says what it matches, even if it is an operand too.
        } else if record.is_a("DAGOperand") {
            let id = self.table.type_of(record).ok_or(Fault::Reported)?;
            if let Some(class) = self.table.get(id).class() {
                self.check_holds(subject, record.name(), class, ty)?;
                return Ok(VariableKind::Value(Some(id)));
            }
            operand = Some(id);
        } else if let Some(own) = self.cx.value_type(record) {
            self.agree(subject, Some(own), Some(ty))?;
            return Ok(VariableKind::Value(None));
        } else if self.cx.records.def("node") == Some(record) {
            return Ok(VariableKind::Value(None));
        } else if !["IsakitConstant", "ImmLeaf", "PatLeaf"].iter().any(|class| record.is_a(class)) {
            return Err(self.error(format!(
                "`{}` cannot be matched: a leaf is a register class, an immediate or a number",
                record.name()
            )));
        }
        if !matches!(ty, ValueType::Int(width) if width.bits() <= 64) {
            let message = format!("types disagree: {subject} is an integer constant, where {ty} is needed");
            let (error, help) = (self.cx.places.error(self.record, message), "put it in a `splat_vector`");
            return Err(if ty.vector().is_some() { error.help(help) } else { error }.into());
        }
        // An operand's own predicate is part of its type already.
        let predicate = match operand {
            Some(_) => None,
            None => {
                self.cx.pure(record, field, &self.leaf_parameter(record, ty), Expect::Exactly(Width::BIT), report)?
            }
        };
        Ok(VariableKind::Constant { operand, predicate })
    }

    /// `Imm`, as wide as a leaf's own type, or else as the value that it matches.
    pub(super) fn leaf_parameter(&self, leaf: Record<'a>, ty: ValueType) -> [Parameter; 1] {
        let own = leaf.record("LeafType").and_then(|own| self.cx.value_type(own));
        [Parameter { name: "Imm".to_owned(), width: own.unwrap_or(ty).width() }]
    }
}
