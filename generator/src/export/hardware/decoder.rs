//! `NAME_decoder.v`: which instruction a word is, and the values of its operands.

use isakit_dsl::{Diagnostic, Report};
use isakit_ir::term::{Limits, Op, Terms};
use isakit_ir::{Builder, Expr, Sign, Unary, Width};
use rustc_hash::FxHashMap;

use super::bus::{Bus, range};
use super::netlist::Netlist;
use super::{STEPS, heading, logic, netlist};
use crate::export::{Scope, text};
use crate::lower::{Word, give};
use crate::model::{Instruction, InstructionId, Isa, OperandType};

/// Of a `while` in an operand's code, which is unrolled.
const ROUNDS: usize = 64;

pub(super) struct Decoder {
    pub text: String,
    /// Of the word that it takes.
    pub width: u32,
    pub outputs: Vec<Output>,
    pub recognised: FxHashMap<InstructionId, Recognised>,
}

pub(super) struct Output {
    pub name: String,
    pub width: u32,
}

/// An instruction's outputs, by their positions.
pub(super) struct Recognised {
    /// What the names of its signals start with.
    pub prefix: String,
    pub flag: usize,
    /// One for each operand.
    pub fields: Vec<usize>,
}

/// How a field is extended to its operand's value.
pub(super) fn sign_of(ty: &OperandType) -> Sign {
    if ty.min < 0 { Sign::Signed } else { Sign::Unsigned }
}

fn width_of(ty: &OperandType) -> Width {
    let magnitude = i64::BITS - ty.max.max(!ty.min).max(0).leading_zeros();
    Width::new(magnitude + u32::from(ty.min < 0)).unwrap_or(Width::BIT)
}

/// Whether the word is this instruction, and then the value of each operand.
fn decode(net: &mut Netlist, isa: &Isa, instruction: &Instruction, word: &Bus) -> Option<Vec<Bus>> {
    let body = Builder::body([Width::DOUBLE], |b, word| {
        let word = Word::whole(word[0].clone());
        let values = word.decode(b, &isa.operands, instruction);
        for &narrower in &instruction.narrower {
            let is_taken = b.attempt(|b| _ = word.decode(b, &isa.operands, &isa.instructions[narrower]));
            b.require(is_taken.unary(Unary::Not));
        }
        let types = instruction.operands.iter().map(|operand| &isa.operands.types[operand.ty]);
        give(b, values.into_iter().zip(types).map(|(value, ty)| value.resize(Sign::Unsigned, width_of(ty))));
        Expr::truth(true)
    });
    let (mut terms, limits) = (Terms::default(), Limits { rounds: ROUNDS, steps: STEPS });
    let input = terms.input(0, Width::DOUBLE);
    let outcome = terms.execute(&isa.functions, isa.target.byte_order, &body, &[input], limits)?;
    let roots: Vec<_> = [outcome.succeeds].into_iter().chain(outcome.outputs.into_values()).collect();
    let is_float = |id| matches!(terms[id].op, Op::Float(_) | Op::Flags(..));
    (terms.as_constant(outcome.is_cut_off) == Some(0) && !terms.reach(&roots).into_iter().any(is_float))
        .then_some(())?;
    let values = logic::build(net, &terms, &roots, &[], |_, _, _| word.clone());
    Some(roots.iter().map(|root| values[root].clone()).collect())
}

impl Decoder {
    pub fn new(scope: &Scope<'_>, report: &mut Report) -> Self {
        let (isa, mut net) = (scope.isa, netlist(scope));
        let width = scope.instructions().map(|(_, it)| 8 * it.size).max().unwrap_or(32);
        let (word, mut prefixes) = (net.outside("insn", width), text::Namespace::default());
        let (mut outputs, mut recognised) = (Vec::new(), FxHashMap::default());
        let mut shared = FxHashMap::<&str, Vec<(Bus, usize)>>::default();
        for (id, instruction) in scope.instructions() {
            let prefix = prefixes.claim(&text::identifier(&instruction.name).to_ascii_lowercase());
            net.prefix.clone_from(&prefix);
            net.line(heading(instruction));
            let Some(values) = decode(&mut net, isa, instruction, &word) else {
                let message =
                    format!("the hardware leaves out `{}`: its operands' code has a long loop", instruction.name);
                report.push(Diagnostic::warning(instruction.place.span, message));
                continue;
            };
            let mut output = |net: &mut Netlist, wanted: &str, value: &Bus| {
                let name = net.claim(wanted);
                net.statement(&format!("  assign {name} = #;"), &[value]);
                outputs.push(Output { name, width: value.width() });
                outputs.len() - 1
            };
            let flag = output(&mut net, &format!("is_{prefix}"), &values[0]);
            let fields = instruction.operands.iter().zip(&values[1..]).map(|(operand, value)| {
                let others = shared.entry(&operand.name).or_default();
                others.iter().find(|(other, _)| other == value).map(|&(_, position)| position).unwrap_or_else(|| {
                    let owner = if others.is_empty() { String::new() } else { format!("{prefix}_") };
                    let position = output(&mut net, &format!("field_{owner}{}", operand.name), value);
                    others.push((value.clone(), position));
                    position
                })
            });
            recognised.insert(id, Recognised { fields: fields.collect(), flag, prefix: prefix.clone() });
        }
        let ports = outputs.iter().map(|it| format!(",\n  output wire {}{}", range(it.width), it.name));
        let text = format!(
            "//\n// Each `is_` output says that the word is that instruction, with legal operands. A shorter instruction lies in the\n\
             // low bits. Each `field_` output is an operand's value: a register's number, or an immediate as assembly writes\n\
             // it, in two's complement. Instructions that hold an operand in the same bits share its field.\n\n\
             module {}_decoder (\n  input  wire {}insn{}\n);\n{}endmodule\n",
            scope.name(),
            range(width),
            ports.collect::<String>(),
            net.print()
        );
        Self { text, width, outputs, recognised }
    }
}
