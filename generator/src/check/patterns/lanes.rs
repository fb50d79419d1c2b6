//! Makes the nodes that compute one lane into those that compute every lane of a vector.

use isakit_dsl::Record;
use isakit_ir::term::spell::Spelt;

use crate::check::context::Context;
use crate::check::fields::Fields;
use crate::model::{Matched, ValueType, Vector};

/// Whether a node, when it is given vectors, works on each lane by itself.
pub(crate) fn is_lanewise(node: Record<'_>) -> bool {
    let is_of_lane =
        |slot: &Record<'_>| matches!(slot.text("Kind"), "integer" | "vector" | "narrower" | "wider" | "type");
    !node.is_a("IsakitLaneNode") && node.records("Operands").iter().all(is_of_lane)
}

pub(super) fn node(cx: &Context<'_>, name: &str, result: ValueType, operands: Vec<Matched>) -> Matched {
    let commutative = cx.records.def(name).is_some_and(|it| it.flag("Commutative"));
    Matched::Node { name: name.to_owned(), commutative, result: Some(result), operands }
}

pub(super) fn splat(cx: &Context<'_>, vector: Vector, word: Matched) -> Matched {
    node(cx, "splat_vector", ValueType::Vector(vector), vec![word])
}

pub(super) fn literal(cx: &Context<'_>, vector: Vector, value: i64) -> Matched {
    splat(cx, vector, Matched::Literal { value, ty: cx.target.word_type() })
}

/// The pattern whose leaves have the type `like`, or the reason why there is none.
pub(super) fn matched(
    cx: &Context<'_>,
    spelt: &Spelt,
    like: Vector,
    leaf: &mut impl FnMut(&Spelt) -> Option<Matched>,
) -> Result<Matched, &'static str> {
    let (name, width, operands) = match *spelt {
        Spelt::Node { name, width, ref operands } => (name, width, operands),
        Spelt::Leaf(..) | Spelt::Immediate(..) => return leaf(spelt).ok_or("it uses an operand at two widths"),
        Spelt::Literal(value, width) if width.bits() <= cx.target.word.bits() => {
            return Ok(literal(cx, like.of(width), value));
        }
        Spelt::Literal(..) => return Err("it has a constant that is wider than a register"),
        Spelt::Narrow(width) => return Ok(Matched::Type(ValueType::Int(width))),
        Spelt::Opaque(_, why) => return Err(why),
    };
    let mut operands: Vec<_> = operands.iter().map(|it| matched(cx, it, like, leaf)).collect::<Result<_, _>>()?;
    let vector = like.of(width);
    let own = |name, operands| node(cx, name, ValueType::Vector(vector), operands);
    let number = |value| literal(cx, vector, value);
    Ok(match (name, &operands[..]) {
        ("select", _) => {
            operands[0] = match &operands[0] {
                Matched::Node { name, operands, .. } if name == "vselect" && is_comparison(spelt) => {
                    operands[0].clone()
                }
                other => own("setne", vec![other.clone(), number(0)]),
            };
            let is_mask = is_comparison(spelt) && operands[1..] == [number(-1), number(0)];
            if is_mask { operands.remove(0) } else { own("vselect", operands) }
        }
        ("sext_inreg", [wide, Matched::Type(narrow)]) => {
            own("sext", vec![truncated(cx, wide, like.of(narrow.width()), like)])
        }
        // A scalar comparison gives 1, and one of lanes all ones.
        _ if name.starts_with("set") => own("vselect", vec![own(name, operands), number(1), number(0)]),
        _ => own(name, operands),
    })
}

/// Whether the condition of a `select` is a comparison.
fn is_comparison(select: &Spelt) -> bool {
    matches!(select.parts().get(1), Some(Spelt::Node { name, .. }) if name.starts_with("set"))
}

/// Only a leaf is ever extended with zeros, and `leaves` is its type.
fn truncated(cx: &Context<'_>, wide: &Matched, vector: Vector, leaves: Vector) -> Matched {
    let ty = ValueType::Vector(vector);
    match wide {
        Matched::Node { result, .. } if *result == Some(ty) => wide.clone(),
        Matched::Node { name, operands, .. } if name == "zext" && vector == leaves => operands[0].clone(),
        _ => node(cx, "trunc", ty, vec![wide.clone()]),
    }
}
