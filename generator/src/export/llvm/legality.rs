//! Which types and nodes reach LLVM's selector, and so can be in a Pat.

use std::collections::BTreeSet;

use isakit_dsl::Severity;
use serde::Serialize;

use super::Exporter;
use super::intrinsics::{is_immediate, widened};
use crate::export::riscv::Bank;
use crate::model::{Matched, OperandType, Pattern, Produced, Root, ValueType, prose};

/// The nodes that RISC-V's backend expands before selection, unless it is told that they are legal.
const EXPANDED: &str = "abs bitreverse bswap ctlz ctlz_zero_undef ctpop cttz cttz_zero_undef fshl fshr rotl rotr saddsat select sext_inreg smax smin ssubsat \
    uaddsat umax umin usubsat fsin fcos ftan fasin facos fatan fatan2 fsinh fcosh ftanh fexp fexp2 fexp10 flog flog2 flog10 \
    fpow ffloor fceil ftrunc fround froundeven frint fnearbyint";
/// Those that it expands without the M extension.
const OF_M: &str = "mul mulhs mulhu sdiv srem udiv urem";

/// One that some Pat selects whatever its operands are.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct LegalNode {
    opcode: String,
    r#type: String,
    /// What its Pat needs, as `VendorXDsp`.
    features: Vec<String>,
}

fn opcode(node: &str) -> String {
    node.replace("sext_", "sign_extend_").to_ascii_uppercase()
}

/// Whether it is a `sext_inreg` of 32 bits, which RV64I has.
fn is_addw(node: &Matched) -> bool {
    let is_word = |operand: &Matched| matches!(operand, Matched::Type(ty) if ty.width().bits() == 32);
    matches!(node, Matched::Node { operands, .. } if operands.iter().any(is_word))
}

pub(super) fn legal_node(pattern: &Pattern, features: Vec<String>) -> Option<LegalNode> {
    let Matched::Node { name, result, operands, .. } = &pattern.from else { return None };
    let narrow = operands.iter().find_map(|operand| if let Matched::Type(ty) = operand { Some(*ty) } else { None });
    let is_open = operands.iter().all(|operand| matches!(operand, Matched::Variable(_) | Matched::Type(_)))
        && pattern.variables.len() + usize::from(narrow.is_some()) == operands.len()
        && pattern.constants().next().is_none();
    let is_expanded = EXPANDED.split_whitespace().chain(OF_M.split(' ')).any(|node| node == name);
    let r#type = narrow.or(*result)?.to_string();
    (is_open && is_expanded && !is_addw(&pattern.from)).then_some(LegalNode { opcode: opcode(name), r#type, features })
}

impl Exporter<'_, '_> {
    pub(super) fn note_expanded_nodes(&mut self, pattern: &Pattern) {
        let names = pattern
            .from
            .nodes()
            .into_iter()
            .filter(|it| !is_addw(it))
            .filter_map(|it| if let Matched::Node { name, .. } = it { Some(name) } else { None });
        let is_legal = |name: &str| self.output.legal_nodes.iter().any(|legal| legal.opcode == opcode(name));
        let lost: BTreeSet<_> =
            names.filter(|name| EXPANDED.split_whitespace().any(|it| it == *name) && !is_legal(name)).collect();
        if !lost.is_empty() {
            let message = format!(
                "in LLVM this Pat matches only where another extension keeps {} from being expanded",
                prose::names(lost, "and")
            );
            self.remark(Severity::Note, &pattern.place, message);
        }
    }

    /// A float that a Pat puts in a class, or takes from one, whose own types it is not among.
    fn misplaced_float(&self, pattern: &Pattern) -> Option<ValueType> {
        let (isa, steps) = (self.isa, pattern.to.instructions());
        let inputs = steps.iter().flat_map(|&(id, inputs)| {
            inputs.iter().zip(&isa.instructions[id].inputs).filter_map(move |(input, port)| match input {
                Produced::Variable(variable) => Some((id, port, pattern.variables[*variable].ty)),
                _ => None,
            })
        });
        let (last, results) = (steps.last()?.0, pattern.from.results(&isa.intrinsics));
        let outputs = isa.instructions[last].outputs.iter().zip(results).map(|(port, ty)| (last, port, ty));
        inputs.chain(outputs).find_map(|(id, port, ty)| {
            let class = isa.operands.types[isa.instructions[id].operands[port.operand].ty].class()?;
            (ty.is_float() && !class.types.contains(&ty)).then_some(ty)
        })
    }

    pub(super) fn check_types(&self, pattern: &Pattern) -> Result<(), String> {
        let (isa, is_call) = (self.isa, pattern.bare_call().is_some());
        if let Root::Advance { .. } = pattern.root {
            return Err("LLVM needs C++ to select an access that advances its pointer".to_owned());
        }
        if pattern.is_on_lanes() {
            return Err("LLVM needs C++ to keep a vector in a general register".to_owned());
        }
        if let Some(ty) = self.misplaced_float(pattern) {
            return Err(format!("LLVM needs C++ to put an {ty} in that register"));
        }
        for node in pattern.from.nodes() {
            let types: Vec<ValueType> = match node {
                Matched::Node { result, .. } => result.iter().copied().collect(),
                Matched::Intrinsic { id, .. } if !self.names.intrinsics.contains_key(id) => {
                    return Err("so is its intrinsic".to_owned());
                }
                Matched::Intrinsic { id, operands } => {
                    let is_value = |it: &Matched| {
                        !matches!(it, Matched::Literal { .. })
                            && !matches!(it, Matched::Variable(id) if pattern.constants().any(|own| own == *id))
                    };
                    if operands.iter().enumerate().any(|(index, it)| is_value(it) && is_immediate(isa, *id, index)) {
                        return Err("it wants a register for an `ImmArg`".to_owned());
                    }
                    isa.intrinsics[*id].results.iter().filter_map(|ty| ty.value).collect()
                }
                Matched::Variable(id) => vec![pattern.variables[*id].ty],
                Matched::Literal { ty, .. } => vec![*ty],
                Matched::Type(_) => Vec::new(),
            };
            let mut types = types.into_iter().map(|ty| if is_call { widened(isa, ty) } else { ty.packed() });
            if let Some(ty) = types.find(|&ty| matches!(ty, ValueType::Int(_)) && ty != isa.target.word_type()) {
                return Err(format!("LLVM's selector has no {ty} on this target, so it needs C++ to lower one"));
            }
        }
        let operands = pattern.to.instructions().into_iter().flat_map(|(id, _)| &isa.instructions[id].operands);
        let is_unallocated = |ty: &&OperandType| {
            ty.class().is_some_and(|class| {
                self.names.target.is_riscv && matches!(Bank::of(isa, class.file), None | Some(Bank::Pair))
            })
        };
        match operands.map(|operand| &isa.operands.types[operand.ty]).find(is_unallocated) {
            Some(ty) => Err(format!("LLVM needs C++ to put a value in a `{}`", ty.name)),
            None => Ok(()),
        }
    }
}
