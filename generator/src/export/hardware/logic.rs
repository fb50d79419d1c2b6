//! Turns terms into gates, each no wider than its readers need.

use isakit_ir::term::clocked::Named;
use isakit_ir::term::{Op, TermId, Terms, Unknown};
use isakit_ir::{Binary, Unary};
use rustc_hash::FxHashMap;

use super::bus::Bus;
use super::netlist::Netlist;

/// The value of each root. `unknown` is also given the index, for a place. No term is of floating point.
pub(super) fn build(
    net: &mut Netlist,
    terms: &Terms,
    roots: &[TermId],
    names: &[Named],
    unknown: impl Fn(&mut Netlist, Unknown, &Bus) -> Bus,
) -> FxHashMap<TermId, Bus> {
    let names: FxHashMap<_, _> = names.iter().rev().map(|named| (named.value, &named.name)).collect();
    let (demands, mut done) = (terms.demanded_bits(roots), FxHashMap::<TermId, Bus>::default());
    for id in terms.reach(roots) {
        let (term, wanted) = (&terms[id], demands[&id]);
        let known: Option<Vec<_>> = term.operands.iter().map(|operand| done[operand].as_constant()).collect();
        let low = |position: usize| done[&term.operands[position]].slice(0, wanted);
        let whole =
            |position: usize| done[&term.operands[position]].slice(0, terms[term.operands[position]].width.bits());
        let value = match (term.op, known) {
            _ if wanted == 0 => Bus::default(),
            (Op::Unknown(which), _) => {
                unknown(net, which, &term.operands.first().map(|index| done[index].clone()).unwrap_or_default())
            }
            (_, Some(known)) => Bus::constant(wanted, terms.apply(term, &known, &mut |_, _| 0)),
            (Op::Slice(from), _) => whole(0).slice(from, wanted),
            (Op::Extend(sign), _) => whole(0).resize(sign, wanted),
            (Op::Unary(op @ (Unary::Not | Unary::Negate)), _) => net.unary(op, &low(0)),
            (Op::Unary(op), _) => net.unary(op, &whole(0)),
            (
                Op::Binary(op @ (Binary::Add | Binary::Sub | Binary::Mul | Binary::And | Binary::Or | Binary::Xor)),
                _,
            ) => net.binary(op, &low(0), &low(1)),
            (Op::Binary(Binary::ShiftLeft), _) => net.binary(Binary::ShiftLeft, &low(0), &whole(1)),
            (Op::Binary(op), _) => net.binary(op, &whole(0), &whole(1)),
            (Op::Compare(op), _) => net.compare(op, &whole(0), &whole(1)),
            (Op::Select, _) => net.select(&whole(0), &low(1), &low(2)),
            (Op::Constant(_) | Op::Float(_) | Op::Flags(..), None) => unreachable!("such an instruction is left out"),
        };
        let value = value.slice(0, wanted);
        let name = names.get(&id).filter(|_| !matches!(term.op, Op::Unknown(Unknown::Input(_))));
        done.insert(id, name.map_or(value.clone(), |name| net.named(name, &value)));
    }
    done
}
