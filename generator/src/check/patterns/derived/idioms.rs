//! Finds the one node that some semantics compute in several steps, as LLVM's optimiser does for a program.

use isakit_dsl::Report;
use isakit_ir::term::spell::Spelt;
use isakit_ir::term::{Op, TermId, Terms, Unknown};
use isakit_ir::{Comparison, Width};
use isakit_prover::{Answer, Effort, Query};

use super::LIMITS;
use crate::check::context::Context;
use crate::code::{Parameter, Scope};

const UNARY: [&str; 6] = ["abs", "ctpop", "ctlz", "cttz", "bswap", "bitreverse"];
const BINARY: [&str; 8] = ["saddsat", "ssubsat", "uaddsat", "usubsat", "smin", "smax", "umin", "umax"];

/// The node, with its operands, that is proved to equal a term of one or two registers.
pub(super) fn equal_node(cx: &Context<'_>, terms: &mut Terms, value: TermId) -> Option<Spelt> {
    let (width, reached) = (terms[value].width, terms.reach(&[value]));
    let inputs: Vec<_> = reached.into_iter().filter(|&id| matches!(terms[id].op, Op::Unknown(_))).collect();
    let is_register =
        |id: &TermId| terms[*id].width == width && matches!(terms[*id].op, Op::Unknown(Unknown::Input(_)));
    let (names, orders) = match inputs[..] {
        _ if !inputs.iter().all(is_register) => return None,
        [a] => (&UNARY[..], vec![vec![a]]),
        [a, b] => (&BINARY[..], vec![vec![a, b], vec![b, a]]),
        _ => return None,
    };
    let mut candidates = names.iter().flat_map(|&name| orders.iter().map(move |order| (name, order)));
    let (name, order) = candidates.find(|(name, order)| {
        let differs = node(cx, terms, name, order, width).map(|node| terms.compare(Comparison::Ne, value, node));
        differs.is_some_and(|differs| is_never(terms, differs))
    })?;
    Some(Spelt::Node { name, width, operands: order.iter().map(|&id| Spelt::Leaf(id, width)).collect() })
}

fn node(cx: &Context<'_>, terms: &mut Terms, name: &str, operands: &[TermId], width: Width) -> Option<TermId> {
    let source = cx.places.code(cx.records.def(name)?, "Semantics")?;
    let parameter = |name: &str| Parameter { name: name.to_owned(), width };
    let parameters: Vec<_> = ["a", "b"].into_iter().take(operands.len()).map(parameter).collect();
    let scope = Scope { parameters: &parameters, constants: &|name| (name == "W").then(|| width.bits().into()) };
    let semantics = cx.functions.semantics(source, &scope, &[parameter("value")], &mut Report::default())?;
    terms.execute(&cx.functions, cx.target.byte_order, &semantics.body, operands, LIMITS)?.outputs.get(&0).copied()
}

/// A few inputs tell most nodes apart, and the prover is asked only about the one that is left.
fn is_never(terms: &Terms, condition: TermId) -> bool {
    let holds_at = |seed: u128| {
        let input = |unknown, _| {
            if let Unknown::Input(at) = unknown {
                seed.wrapping_mul(0x9e37_79b9_7f4a_7c15 * (2 * at as u128 + 1))
            } else {
                0
            }
        };
        terms.evaluate(input)(condition) != 0
    };
    !(1..16).any(holds_at)
        && matches!(Query::of_term(terms.clone(), condition).solve(Effort::Usual), Answer::Impossible)
}
