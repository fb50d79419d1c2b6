//! A node that the user declares by its semantics stands for the library's nodes that compute the same value.

use isakit_dsl::{Record, Report};
use isakit_ir::Sign;
use isakit_ir::term::spell::{Speller, Spelt, TOO_LARGE};
use isakit_ir::term::{Limits, Terms};

use super::{Reader, lanes};
use crate::check::context::{Context, Fault};
use crate::check::fields::Fields;
use crate::code::{Parameter, Scope};
use crate::model::{Matched, ValueType};

/// What the semantics of a node call its operands.
const OPERANDS: [&str; 3] = ["a", "b", "c"];
const LIMITS: Limits = Limits { rounds: 64, steps: 20_000 };
/// Of the library's, for one use of a node.
const MOST_NODES: usize = 64;

impl<'a> Reader<'_, 'a> {
    /// The selector's nodes are all in one file, which may be the user's copy of the library's.
    pub(super) fn is_own_node(&self, node: Record<'a>) -> bool {
        let file = |record| self.cx.places.span(record).file();
        node.is_a("PatNode") || self.cx.records.def("add").map(file) != Some(file(node))
    }

    pub(super) fn expanded(
        &self,
        node: Record<'a>,
        operands: Vec<Matched>,
        ty: ValueType,
        report: &mut Report,
    ) -> Result<Matched, Fault> {
        let (cx, width) = (self.cx, ty.lane().width());
        let refuse = |why: &str| {
            let error = cx.places.error(self.record, format!("`{}` cannot be matched: {why}", node.name()));
            Fault::from(error.label(cx.places.span(node), "it is declared here"))
        };
        let source = cx.places.code(node, "Semantics").filter(|_| node.is_a("PatNode"));
        let source = source.ok_or_else(|| refuse("a node of your own is a `PatNode` with semantics"))?;
        let parameter = |name: &str| Parameter { name: name.to_owned(), width };
        let parameters: Vec<_> = OPERANDS.into_iter().take(operands.len()).map(parameter).collect();
        let scope = Scope { parameters: &parameters, constants: &|name| (name == "W").then(|| width.bits().into()) };
        let semantics = cx.functions.semantics(source, &scope, &[parameter("value")], report).ok_or(Fault::Reported)?;

        let mut terms = Terms::default();
        let inputs: Vec<_> = (0..operands.len()).map(|index| terms.input(index, width)).collect();
        let outcome = terms.execute(&cx.functions, cx.target.byte_order, &semantics.body, &inputs, LIMITS);
        let effects = &semantics.effects;
        let is_pure = !effects.uses_machine && effects.reads.is_empty() && effects.assigns.is_empty();
        let outcome = outcome.filter(|outcome| is_pure && terms.as_constant(outcome.succeeds) == Some(1));
        let value = outcome.and_then(|outcome| outcome.outputs.get(&0).copied());
        let value = value.ok_or_else(|| refuse("its semantics may trap, loop, or reach memory or `State`"))?;
        let needed = terms.reach(&[value]);
        if let Some((_, name)) = inputs.iter().zip(OPERANDS).find(|(input, _)| !needed.contains(input)) {
            return Err(refuse(&format!("its value does not depend on `{name}`")));
        }
        let is_leaf = |id| inputs.contains(&id);
        let word = ty.vector().map_or(cx.target.word, |vector| vector.lane);
        let mut speller = Speller { width, ..Speller::new(&terms, word, &is_leaf, MOST_NODES) };
        let mut leaf = |spelt: &Spelt| {
            let index = inputs.iter().position(|&input| matches!(*spelt, Spelt::Leaf(id, _) if id == input))?;
            Some(operands[index].clone())
        };
        let spelt = speller.extended(value, Sign::Unsigned);
        let matched = match ty.vector() {
            Some(vector) => lanes::matched(cx, &spelt, vector, &mut leaf),
            None => matched(cx, &spelt, &mut leaf),
        };
        let matched = matched.map_err(refuse)?;
        let room = MOST_NODES + operands.iter().map(|operand| operand.nodes().len()).sum::<usize>() * operands.len();
        if matched.nodes().len() > room { Err(refuse(TOO_LARGE)) } else { Ok(matched) }
    }
}

/// The pattern for some nodes, or the reason why there is none.
pub(super) fn matched(
    cx: &Context<'_>,
    spelt: &Spelt,
    leaf: &mut impl FnMut(&Spelt) -> Option<Matched>,
) -> Result<Matched, &'static str> {
    Ok(match *spelt {
        Spelt::Node { name, width, ref operands } => {
            let record = cx.records.def(name);
            Matched::Node {
                name: name.to_owned(),
                commutative: record.is_some_and(|it| it.flag("Commutative")),
                result: record.filter(|it| !it.list("Results").is_empty()).map(|_| ValueType::Int(width)),
                operands: operands.iter().map(|operand| matched(cx, operand, leaf)).collect::<Result<_, _>>()?,
            }
        }
        Spelt::Leaf(..) | Spelt::Immediate(..) => leaf(spelt).ok_or("it uses an operand at two widths")?,
        Spelt::Literal(value, width) => Matched::Literal { value, ty: ValueType::Int(width) },
        Spelt::Narrow(width) => Matched::Type(ValueType::Int(width)),
        Spelt::Opaque(_, why) => return Err(why),
    })
}
