//! Gives each part of what a pattern matches its meaning.

use isakit_dsl::Report;
use isakit_ir::Width;

use super::Planner;
use crate::check::fields::Fields;
use crate::check::patterns::is_lanewise;
use crate::code::{Parameter, Scope};
use crate::model::{IntrinsicId, LaneOp, Matched, Meaning, MeaningId, Pattern, Root, Term, ValueType};

/// What the semantics of a node call its operands.
const OPERANDS: [&str; 3] = ["a", "b", "c"];

/// A node, with the bits of its operands and then of its result.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Instance<'c> {
    node: &'c str,
    bits: Vec<u32>,
}

impl<'c, 'a: 'c> Planner<'c, 'a> {
    /// What the pattern `index` matches, or why that has no meaning.
    pub(super) fn source(&mut self, index: usize) -> Result<Term, String> {
        let (pattern, word) = (&self.patterns[index], self.cx.target.word_type());
        let (Root::Advance { .. }, Matched::Node { name, result, operands, .. }) = (pattern.root, &pattern.from) else {
            return self.term(&pattern.from, index);
        };
        let access = self.cx.records.def(name).and_then(|node| node.record("Access")).map_or("", |it| it.name());
        let (own, sum) = (&operands[..operands.len() - 1], &operands[operands.len() - 2..]);
        Ok(Term::Several(vec![self.node(access, *result, own, index)?, self.node("add", Some(word), sum, index)?]))
    }

    fn node(
        &mut self,
        name: &'c str,
        result: Option<ValueType>,
        operands: &'c [Matched],
        index: usize,
    ) -> Result<Term, String> {
        let types: Vec<_> = operands.iter().map(|operand| self.type_of(operand, &self.patterns[index])).collect();
        Ok(Term::Node { meaning: self.meaning(name, &types, result)?, operands: self.terms(operands, index)? })
    }

    fn term(&mut self, matched: &'c Matched, index: usize) -> Result<Term, String> {
        if let Some(lanes) = self.lanes(matched, index)? {
            let vector = self.type_of(matched, &self.patterns[index]).vector();
            return Ok(match vector {
                Some(vector) => Term::Lanes { op: LaneOp::Join, vector, operands: vec![lanes] },
                None => lanes,
            });
        }
        Ok(match matched {
            Matched::Node { name, result, operands, .. } => self.node(name, *result, operands, index)?,
            Matched::Intrinsic { id, operands } => {
                Term::Call { patterns: self.stand_ins(*id, index)?, operands: self.terms(operands, index)? }
            }
            Matched::Variable(id) => Term::Variable(*id),
            Matched::Literal { value, ty } => Term::Literal(*value as u128 & ty.width().mask()),
            Matched::Type(ty) => Term::Literal(ty.width().bits().into()),
        })
    }

    /// `None` unless it is a node that works on lanes.
    fn lanes(&mut self, matched: &'c Matched, index: usize) -> Result<Option<Term>, String> {
        let (pattern, word) = (&self.patterns[index], self.cx.target.word);
        let Matched::Node { name, result: Some(result), operands, .. } = matched else { return Ok(None) };
        let types: Vec<_> = operands.iter().map(|operand| self.type_of(operand, pattern)).collect();
        let record = self.cx.records.def(name).filter(|&it| is_lanewise(it) || it.is_a("IsakitLaneNode"));
        let (Some(record), Some(vector)) = (record, result.vector().or(types.first().and_then(|it| it.vector())))
        else {
            return Ok(None);
        };
        let mut terms = Vec::new();
        for (operand, ty) in operands.iter().zip(&types).filter(|(it, _)| !matches!(it, Matched::Type(_))) {
            terms.push(match ty.vector() {
                None => self.term(operand, index)?,
                Some(vector) => match self.lanes(operand, index)? {
                    Some(lanes) => lanes,
                    None => Term::Lanes { op: LaneOp::Split, vector, operands: vec![self.term(operand, index)?] },
                },
            });
        }
        let op = match record.text("Action") {
            "splat" => LaneOp::Splat,
            "insert" => LaneOp::Insert,
            "extract" => LaneOp::Extract,
            "sum" => LaneOp::Sum,
            _ => {
                let compares = record.records("Results").iter().any(|slot| !slot.flag("Shared"));
                let types: Vec<_> = types.into_iter().map(ValueType::lane).collect();
                let result = ValueType::Int(if compares { word } else { vector.lane });
                let each = Term::Node { meaning: self.meaning(name, &types, Some(result))?, operands: terms };
                if !compares {
                    return Ok(Some(each));
                }
                terms = vec![each];
                LaneOp::Mask
            }
        };
        Ok(Some(Term::Lanes { op, vector, operands: terms }))
    }

    fn terms(&mut self, operands: &'c [Matched], index: usize) -> Result<Vec<Term>, String> {
        let values = operands.iter().filter(|operand| !matches!(operand, Matched::Type(_)));
        values.map(|operand| self.term(operand, index)).collect()
    }

    fn type_of(&self, matched: &Matched, pattern: &Pattern) -> ValueType {
        matched.ty(pattern, self.intrinsics).unwrap_or(self.cx.target.word_type())
    }

    /// The patterns that say what an intrinsic does. One that is among them is held against those before it.
    fn stand_ins(&self, intrinsic: IntrinsicId, index: usize) -> Result<Vec<usize>, String> {
        let others = self.bare.get(&intrinsic).into_iter().flatten().copied().take_while(|&other| other != index);
        let usable: Vec<_> = others.clone().filter(|&other| self.seatings[other].is_ok()).collect();
        if usable.is_empty() {
            let why = others.into_iter().find_map(|other| self.seatings[other].as_ref().err());
            let name = &self.intrinsics[intrinsic].name;
            return Err(format!(
                "nothing says what `{name}` does{}",
                why.map_or(String::new(), |why| format!(": {why}"))
            ));
        }
        Ok(usable)
    }

    fn meaning(&mut self, node: &'c str, types: &[ValueType], result: Option<ValueType>) -> Result<MeaningId, String> {
        let instance = Instance { node, bits: types.iter().chain(&result).map(|ty| ty.width().bits()).collect() };
        if let Some(&id) = self.instances.get(&instance) {
            return Ok(id);
        }
        let meaning = self.instantiate(node, types, result.map(ValueType::width))?;
        let id = self.meanings.push(meaning);
        self.instances.insert(instance, id);
        Ok(id)
    }

    fn instantiate(&self, node: &str, types: &[ValueType], result: Option<Width>) -> Result<Meaning, String> {
        let missing = || format!("`{node}` has no `Semantics`");
        let record = self.cx.records.def(node).ok_or_else(missing)?;
        let source = self.cx.places.code(record, "Semantics").ok_or_else(missing)?;
        let (mut parameters, mut shared, mut narrow) = (Vec::new(), result, None);
        for ((slot, ty), name) in record.records("Operands").into_iter().zip(types).zip(OPERANDS) {
            if slot.flag("Shared") {
                shared = Some(ty.width());
            }
            match slot.text("Kind") {
                "type" => narrow = Some(ty.width()),
                _ => parameters.push(Parameter { name: name.to_owned(), width: ty.width() }),
            }
        }
        let constants = |name: &str| match name {
            "W" => shared.map(|width| width.bits().into()),
            "N" => narrow.map(|width| width.bits().into()),
            _ => None,
        };
        let outputs = Vec::from_iter(result.map(|width| Parameter { name: "value".to_owned(), width }));
        // An error in them is not the user's: it says that they need more bits than there are, or whole bytes.
        let scope = Scope { parameters: &parameters, constants: &constants };
        match self.cx.functions.semantics(source, &scope, &outputs, &mut Report::default()) {
            Some(semantics) => {
                let (chooses, is_speculated) = (record.flag("Chooses"), record.flag("IsSpeculated"));
                Ok(Meaning { semantics, result, chooses, is_speculated })
            }
            None => Err(format!("`{node}` has no `Semantics` for {} bits", shared.map_or(0, Width::bits))),
        }
    }
}
