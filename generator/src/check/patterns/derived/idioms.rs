//! Finds the one node that some semantics compute in several steps, as LLVM's optimiser does for a program.

use isakit_dsl::Report;
use isakit_ir::term::spell::Spelt;
use isakit_ir::term::{Op, TermId, Terms, Unknown};
use isakit_ir::{Comparison, Sign, Width};
use isakit_prover::{Answer, Effort, Query};

use super::LIMITS;
use crate::check::context::Context;
use crate::code::{Parameter, Scope};

const UNARY: [&str; 6] = ["abs", "ctpop", "ctlz", "cttz", "bswap", "bitreverse"];
const TESTS: [(&str, Comparison); 6] = [
    ("seteq", Comparison::Eq),
    ("setne", Comparison::Ne),
    ("setlt", Comparison::Lt(Sign::Signed)),
    ("setle", Comparison::Le(Sign::Signed)),
    ("setult", Comparison::Lt(Sign::Unsigned)),
    ("setule", Comparison::Le(Sign::Unsigned)),
];
const EXTENSIONS: [&str; 2] = ["sext", "zext"];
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

/// The nodes that are proved to equal one lane of a result, among those that loops over arrays come to.
/// `operands` are one or two leaves or immediates, as wide as `lane`.
pub(super) fn equal_lane(
    cx: &Context<'_>,
    terms: &mut Terms,
    value: TermId,
    operands: &[Spelt],
    lane: Width,
) -> Option<Spelt> {
    let width = terms[value].width;
    let candidates = match operands {
        [a] => of_one_lane(a, lane, width),
        [a, b] => [of_two_lanes(a, b, lane, width), of_two_lanes(b, a, lane, width)].concat(),
        _ => return None,
    };
    candidates.into_iter().find(|candidate| {
        let differs = term(cx, terms, candidate).map(|own| terms.compare(Comparison::Ne, value, own));
        differs.is_some_and(|differs| is_never(terms, differs))
    })
}

fn apply<const N: usize>(name: &'static str, width: Width, operands: [&Spelt; N]) -> Spelt {
    Spelt::Node { name, width, operands: operands.map(Spelt::clone).into() }
}

fn of_one_lane(a: &Spelt, lane: Width, result: Width) -> Vec<Spelt> {
    match result == lane {
        true => UNARY.map(|name| apply(name, lane, [a])).into(),
        false => EXTENSIONS.map(|name| apply(name, result, [a])).into(),
    }
}

fn of_two_lanes(a: &Spelt, b: &Spelt, lane: Width, result: Width) -> Vec<Spelt> {
    let plain = |name| apply(name, lane, [a, b]);
    let distances = [["smax", "smin"], ["umax", "umin"]].map(|ends| apply("sub", lane, ends.map(plain).each_ref()));
    if result != lane {
        let product = |[x, y]: [_; 2]| apply("mul", result, [&apply(x, result, [a]), &apply(y, result, [b])]);
        let products = EXTENSIONS.into_iter().flat_map(|x| EXTENSIONS.map(|y| [x, y])).map(product);
        return products.chain(distances.iter().map(|it| apply("zext", result, [it]))).collect();
    }
    let mut all: Vec<_> =
        BINARY.into_iter().chain(["add", "sub", "mul", "mulhs", "mulhu"]).map(plain).chain(distances).collect();
    let [ones, zeros] = [-1, 0].map(|value| Spelt::Literal(value, lane));
    all.extend(TESTS.map(|(test, _)| apply("select", lane, [&plain(test), &ones, &zeros])));
    let Some(wide) = Width::new(2 * lane.bits()).filter(|wide| wide.bits() <= Width::WORD.bits()) else { return all };
    // The means, rounded down and up.
    let one = Spelt::Literal(1, wide);
    for extension in EXTENSIONS {
        let sum = apply("add", wide, [a, b].map(|it| apply(extension, wide, [it])).each_ref());
        let sums = [apply("add", wide, [&sum, &one]), sum];
        all.extend(sums.iter().map(|sum| apply("trunc", lane, [&apply("srl", wide, [sum, &one])])));
    }
    all
}

fn term(cx: &Context<'_>, terms: &mut Terms, spelt: &Spelt) -> Option<TermId> {
    match *spelt {
        Spelt::Leaf(id, width) | Spelt::Immediate(id, _, width) => Some(terms.resize(id, width)),
        Spelt::Literal(value, width) => Some(terms.constant(width, value as u128)),
        Spelt::Node { name, width, ref operands } => {
            let operands: Vec<_> = operands.iter().map(|it| term(cx, terms, it)).collect::<Option<_>>()?;
            match name {
                "sext" => Some(terms.make(Op::Extend(Sign::Signed), width, &operands)),
                "zext" | "trunc" => Some(terms.resize(operands[0], width)),
                "select" => Some(terms.select(operands[0], operands[1], operands[2])),
                _ => match TESTS.into_iter().find(|(own, _)| *own == name) {
                    Some((_, test)) => Some(terms.compare(test, operands[0], operands[1])),
                    None => node(cx, terms, name, &operands, width),
                },
            }
        }
        Spelt::Narrow(_) | Spelt::Opaque(..) => None,
    }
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
pub(super) fn is_never(terms: &Terms, condition: TermId) -> bool {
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
