//! A Pat's constants in LLVM's terms: an `ImmLeaf` for each, a predicate over several, and an `SDNodeXForm` for each result.

use std::collections::BTreeSet;

use super::dags::Writing;
use super::intrinsics::effects;
use super::{Exporter, Record, cxx};
use crate::export::formula::{Formula, Term};
use crate::export::rule::Rule;
use crate::model::{Isa, Matched, OperandType, Pattern, VariableId, VariableKind};

pub(super) struct Constants<'f> {
    formula: &'f Formula<'f>,
    pattern: &'f Pattern,
    ids: Vec<VariableId>,
    /// Each as LLVM has it, extended with its sign.
    inputs: Vec<Term<'f>>,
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
        let ids: Vec<_> = pattern.constants().collect();
        let spare = 64 - formula.isa.target.word.bits().min(64);
        let mut constants = Self { formula, pattern, ids, inputs: Vec::new() };
        let inputs = (0..constants.ids.len())
            .map(|index| formula.input(constants.name(index), i64::MIN >> spare..=i64::MAX >> spare));
        constants.inputs = inputs.collect();
        constants
    }

    /// Its name in C++.
    fn name(&self, index: usize) -> String {
        if self.ids.len() == 1 { "Imm".to_owned() } else { format!("Imm{index}") }
    }

    fn index(&self, id: VariableId) -> usize {
        self.ids.iter().position(|&own| own == id).unwrap_or(0)
    }

    /// A constant, as the value for an operand of some type, or else for code.
    pub fn value(&self, id: VariableId, ty: Option<&OperandType>) -> Term<'f> {
        let (input, bits) = (self.inputs[self.index(id)], self.pattern.variables[id].ty.width().bits());
        let is_whole = bits >= self.formula.isa.target.word.bits().min(32);
        if is_whole && ty.is_some_and(|ty| ty.min >= 0 && ty.max >> (bits - 1) != 0) { input.low(bits) } else { input }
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
        let holds = self.demands(rule, |_| true);
        let reads = holds.needs(&self.inputs).into_iter().flat_map(|index| {
            let operand = format!("Operands[{}]", self.ids[index].index());
            let read = format!("int64_t {} = cast<ConstantSDNode>({operand})->getSExtValue();", self.name(index));
            [format!("if (!isa<ConstantSDNode>({operand}))"), "  return false;".to_owned(), read]
        });
        Some(cxx::block(&reads.chain(cxx::predicate(self.formula, holds)).collect::<Vec<_>>()))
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
        record.head = format!("{name} : {}", record.head);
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
        let rename =
            (constants.ids.len() > 1 && !holds.is_true()).then(|| format!("int64_t {} = Imm;", constants.name(index)));
        let code = cxx::block(&rename.into_iter().chain(cxx::predicate(constants.formula, holds)).collect::<Vec<_>>());
        let (class, kind) = if is_target { ("TImmLeaf", "timm") } else { ("ImmLeaf", "imm") };
        let record = Record::new(format!("{class}<{}, {code}>", self.isa.target.word_type()));
        self.piece(&format!("{kind}_{}", constants.pattern.variables[id].name), record)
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
                let argument = format!("{}:${}", writing.leaves[id.index()].clone(), writing.name(id));
                if value == constants.inputs[index] {
                    return Ok(argument);
                }
                ("imm", argument, vec![format!("int64_t {} = N->getSExtValue();", constants.name(index))])
            }
            _ => {
                let results = match &pattern.from {
                    Matched::Intrinsic { id, .. } => isa.intrinsics[*id].results.len(),
                    from => usize::from(matches!(from, Matched::Node { result: Some(_), .. })),
                };
                let read = |&index: &usize| {
                    let path = path(isa, pattern, &pattern.from, constants.ids[index]).filter(|_| results == 1)?;
                    let steps: String = path.iter().map(|step| format!("->getOperand({step})")).collect();
                    Some(format!("int64_t {} = cast<ConstantSDNode>(N{steps})->getSExtValue();", constants.name(index)))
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
            vec![format!("return CurDAG->getSignedTargetConstant({}, SDLoc(N), MVT::{own});", printer.value(value))]
        });
        let record = Record::new(format!("SDNodeXForm<{node}, {}>", cxx::block(&[reads, result].concat())));
        Ok(format!("({} {argument})", self.piece(&format!("to_{}", ty.name), record)))
    }
}
