//! A Pat's constants in LLVM's terms: an `ImmLeaf` for each, a predicate over several, and an `SDNodeXForm` for each result.

use std::collections::BTreeSet;

use super::dags::Writing;
use super::intrinsics::effects;
use super::{Exporter, Record, cxx, names};
use crate::code::rename_words;
use crate::export::formula::{Formula, Term};
use crate::export::rule::Rule;
use crate::model::{Isa, Matched, OperandType, Pattern, VariableId, VariableKind};

pub(super) struct Constants<'f> {
    formula: &'f Formula<'f>,
    pattern: &'f Pattern,
    ids: Vec<VariableId>,
    /// Each one's name in C++.
    names: Vec<String>,
    /// Each as LLVM has it, extended with its sign, once it is known to lie in its bounds.
    inputs: Vec<Term<'f>>,
    bounds: Vec<Bounds<'f>>,
}

/// What a constant's operand types allow at most. It is checked first, which keeps masks and casts out of the rest.
#[derive(Clone, Copy)]
struct Bounds<'f> {
    min: i64,
    max: i64,
    holds: Term<'f>,
}

/// Whether an operand of this type takes a constant whose top bit is set as a large number.
fn drops_sign(isa: &Isa, pattern: &Pattern, id: VariableId, ty: &OperandType) -> bool {
    let bits = pattern.variables[id].ty.width().bits();
    bits >= isa.target.word.bits().min(32) && ty.min >= 0 && ty.max >> (bits - 1) != 0
}

/// The operand numbers that lead from a node to a variable, unless commutation leaves them open.
fn path(isa: &Isa, pattern: &Pattern, from: &Matched, to: VariableId) -> Option<Vec<usize>> {
    let is_constant = |matched: &Matched| match matched {
        Matched::Variable(id) => matches!(pattern.variables[*id].kind, VariableKind::Constant { .. }),
        _ => matches!(matched, Matched::Literal { .. }),
    };
    // A chain comes first, and then an intrinsic's number.
    let (operands, offset, commutes) = match from {
        Matched::Node { name, operands, commutative, .. } => {
            (operands, usize::from(name.contains("load")), *commutative)
        }
        Matched::Intrinsic { id, operands } => {
            let effects = effects(isa, *id);
            (operands, 1 + usize::from(effects.may_load || effects.may_touch_state), false)
        }
        _ => return matches!(from, Matched::Variable(id) if *id == to).then(Vec::new),
    };
    operands.iter().enumerate().find_map(|(index, operand)| {
        // LLVM puts the constant of a commutative node on its right.
        let index = match commutes && index < 2 {
            true if is_constant(&operands[0]) == is_constant(&operands[1]) => return None,
            true => usize::from(is_constant(operand)),
            false => index + offset,
        };
        Some([vec![index], path(isa, pattern, operand, to)?].concat())
    })
}

impl<'f> Constants<'f> {
    pub fn new(formula: &'f Formula<'f>, pattern: &'f Pattern) -> Self {
        let (isa, ids) = (formula.isa, Vec::from_iter(pattern.constants()));
        let names = names::variables(ids.iter().map(|&id| pattern.variables[id].name.as_str()));
        let spare = 64 - isa.target.word.bits().min(64);
        let (least, most) = (i64::MIN >> spare, i64::MAX >> spare);
        let mut constants = Self { formula, pattern, ids, names, inputs: Vec::new(), bounds: Vec::new() };
        for (&id, name) in constants.ids.iter().zip(&constants.names) {
            let types = pattern.operand_types(id, &isa.instructions).into_iter().map(|ty| &isa.operands.types[ty]);
            let types = types.filter(|ty| !drops_sign(isa, pattern, id, ty));
            let (min, max) = types.fold((least, most), |(min, max), ty| (min.max(ty.min), max.min(ty.max)));
            let (min, max) = if min < max { (min, max) } else { (least, most) };
            let holds = formula.input(name, least..=most).within(min, max);
            constants.bounds.push(Bounds { min, max, holds });
            constants.inputs.push(formula.input(name, min..=max));
        }
        constants
    }

    /// C++ in which the constant at `index` is the only one, and so is `Imm`.
    fn alone(&self, index: usize, lines: &[String]) -> String {
        let rename = |word: &str| (word == self.names[index]).then(|| "Imm".to_owned());
        rename_words(&cxx::block(lines), rename)
    }

    fn index(&self, id: VariableId) -> usize {
        self.ids.iter().position(|&own| own == id).unwrap_or(0)
    }

    /// A constant, as the value for an operand of some type, or else for code.
    pub fn value(&self, id: VariableId, ty: Option<&OperandType>) -> Term<'f> {
        let (input, bits) = (self.inputs[self.index(id)], self.pattern.variables[id].ty.width().bits());
        if ty.is_some_and(|ty| drops_sign(self.formula.isa, self.pattern, id, ty)) { input.low(bits) } else { input }
    }

    /// All that a rule demands of those sets of constants that `wanted` picks.
    fn demands(&self, rule: &Rule<'f>, wanted: impl Fn(&BTreeSet<usize>) -> bool) -> Term<'f> {
        self.formula.all(rule.checks.iter().map(|check| check.holds).filter(|holds| wanted(&holds.needs(&self.inputs))))
    }

    /// The code for a fragment whose operands are the Pat's variables, if the rule ties several constants together.
    /// It checks each by itself too: TableGen loses track of an operand that is an `ImmLeaf`.
    pub fn joint_predicate(&self, rule: &Rule<'f>) -> Option<String> {
        if self.demands(rule, |needed| needed.len() > 1).is_true() {
            return None;
        }
        let label = self.ids.iter().position(|&id| self.pattern.is_label(id));
        let holds = self.demands(rule, |needed| !needed.iter().eq(&label));
        let mut needed = holds.needs(&self.inputs);
        needed.extend((0..self.ids.len()).filter(|&it| Some(it) != label && !self.bounds[it].holds.is_true()));
        let reads = needed.iter().flat_map(|&index| {
            let operand = format!("Operands[{}]", self.ids[index].index());
            let read = format!("int64_t {} = cast<ConstantSDNode>({operand})->getSExtValue();", self.names[index]);
            [format!("if (!isa<ConstantSDNode>({operand}))"), "  return false;".to_owned(), read]
        });
        let bounds = self.formula.all(needed.iter().map(|&index| self.bounds[index].holds));
        Some(cxx::block(&reads.chain(cxx::guarded(self.formula, bounds, holds)).collect::<Vec<_>>()))
    }
}

impl Exporter<'_, '_> {
    /// Names a record whose head has no name yet. Two that are alike are one.
    pub(super) fn piece(&mut self, wanted: &str, mut record: Record) -> String {
        if let Some(name) = self.pieces.get(&record.head) {
            return name.clone();
        }
        let name = self.names.lower(wanted);
        self.pieces.insert(record.head.clone(), name.clone());
        record.head = format!("{name}{}{}", if record.head.starts_with('\n') { "" } else { " " }, record.head);
        self.output.pieces.push(record);
        name
    }

    /// The leaf that takes what a rule demands of one constant alone. An `ImmArg` is a target constant.
    pub(super) fn leaf<'f>(
        &mut self,
        constants: &Constants<'f>,
        rule: &Rule<'f>,
        id: VariableId,
        is_target: bool,
    ) -> String {
        let index = constants.index(id);
        let holds = constants.demands(rule, |needed| needed.iter().eq([&index]));
        let (isa, pattern, Bounds { min, max, holds: bounds }) = (self.isa, constants.pattern, constants.bounds[index]);
        let same = pattern.operand_types(id, &isa.instructions).into_iter().find(|&ty| {
            let ty = &isa.operands.types[ty];
            (ty.min, ty.max) == (min, max) && constants.formula.is_legal(ty, constants.inputs[index]) == holds
        });
        if let Some(name) = same.filter(|_| !is_target).and_then(|ty| self.operand_leaf(ty, &pattern.place)) {
            return name;
        }
        let code = constants.alone(index, &cxx::guarded(constants.formula, bounds, holds));
        let (class, mark) = if is_target { ("TImmLeaf", "t") } else { ("ImmLeaf", "") };
        let name = same.map_or(format!("imm_{}", pattern.variables[id].name), |ty| isa.operands.types[ty].name.clone());
        let record = Record::new(format!(": {class}<{}, {code}>", isa.target.word_type()));
        self.piece(&format!("{mark}{name}"), record)
    }

    /// What gives `value` to an immediate operand of type `ty`, in a Pat's result.
    pub(super) fn immediate_input<'f>(
        &mut self,
        writing: &mut Writing<'_>,
        constants: &Constants<'f>,
        value: Term<'f>,
        ty: &OperandType,
    ) -> Result<String, String> {
        let (isa, pattern, word) = (self.isa, writing.pattern, self.isa.target.word_type());
        let is_wide = ty.max >> (word.width().bits() - 1) > 0 || ty.min >> (word.width().bits() - 1) < -1;
        let needed: Vec<_> = value.needs(&constants.inputs).into_iter().collect();
        let (node, argument, reads) = match (value.as_constant(), &needed[..]) {
            (Some(value), _) if (value << (64 - word.width().bits())) >> (64 - word.width().bits()) == value => {
                return Ok(value.to_string());
            }
            (Some(value), _) => return Err(format!("{value} is no {word}")),
            (_, &[index]) => {
                let id = constants.ids[index];
                let argument = writing.argument(id);
                if value == constants.inputs[index] {
                    return Ok(argument);
                }
                ("imm", argument, vec![format!("int64_t {} = N->getSExtValue();", constants.names[index])])
            }
            _ => {
                let results = match &pattern.from {
                    Matched::Intrinsic { id, .. } => isa.intrinsics[*id].results.len(),
                    from => usize::from(matches!(from, Matched::Node { result: Some(_), .. })),
                };
                let read = |&index: &usize| {
                    let path = path(isa, pattern, &pattern.from, constants.ids[index]).filter(|_| results == 1)?;
                    let steps: String = path.iter().map(|step| format!("->getOperand({step})")).collect();
                    Some(format!(
                        "int64_t {} = cast<ConstantSDNode>(N{steps})->getSExtValue();",
                        constants.names[index]
                    ))
                };
                let reads: Option<Vec<_>> = needed.iter().map(read).collect();
                writing.names_root = true;
                // This node only gives `N` its class, the plain `SDNode`.
                (
                    "undef",
                    "$_root".to_owned(),
                    reads.ok_or("an `SDNodeXForm` sees one node, and none leads to all the constants that it needs")?,
                )
            }
        };
        let result = cxx::lines(constants.formula, &[value], |printer| {
            let own = if is_wide { "i64".to_owned() } else { word.to_string() };
            let arguments = format!("    {}, SDLoc(N), MVT::{own});", printer.value(value));
            vec!["return CurDAG->getSignedTargetConstant(".to_owned(), arguments]
        });
        let record = Record::new(format!(": SDNodeXForm<{node}, {}>", cxx::block(&[reads, result].concat())));
        Ok(format!("({} {argument})", self.piece(&format!("to_{}", ty.name), record)))
    }
}
