//! A node that the user declares by its semantics stands for the library's nodes that compute the same value.

use isakit_dsl::{Record, Report};
use isakit_ir::term::{Limits, Op, TermId, Terms, Unknown};
use isakit_ir::{Binary, Comparison, Sign, Unary, Width};

use super::Reader;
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
        let (cx, width) = (self.cx, ty.width());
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
        let room = MOST_NODES + operands.iter().map(|operand| operand.nodes().len()).sum::<usize>() * operands.len();
        Speller { cx, terms: &terms, operands, ty, room }.value(value).map_err(refuse)
    }
}

/// Writes terms with the library's nodes, all of one type. A narrower value is extended with zeros.
struct Speller<'s, 'a> {
    cx: &'s Context<'a>,
    terms: &'s Terms,
    operands: Vec<Matched>,
    ty: ValueType,
    /// How many more nodes and leaves there may be.
    room: usize,
}

type Spelt = Result<Matched, &'static str>;

impl Speller<'_, '_> {
    fn node(&self, name: &str, operands: Vec<Matched>) -> Matched {
        let record = self.cx.records.def(name);
        let has_word = record.is_some_and(|it| it.records("Results").iter().any(|slot| !slot.flag("Shared")));
        let (commutative, result) = (record.is_some_and(|it| it.flag("Commutative")), Some(self.ty));
        let result = if has_word { Some(self.cx.target.word_type()) } else { result };
        Matched::Node { name: name.to_owned(), commutative, result, operands }
    }

    fn literal(&self, value: u128) -> Matched {
        Matched::Literal { value: self.ty.width().signed(value) as i64, ty: self.ty }
    }

    fn masked(&self, value: Matched, width: Width) -> Matched {
        if width == self.ty.width() { value } else { self.node("and", vec![value, self.literal(width.mask())]) }
    }

    /// A term, extended as `sign` says.
    fn extended(&mut self, id: TermId, sign: Sign) -> Spelt {
        let term = &self.terms[id];
        if sign == Sign::Unsigned || term.width == self.ty.width() {
            return self.value(id);
        }
        let low = match term.op {
            Op::Constant(value) => return Ok(self.literal(sign.extend(term.width, self.ty.width(), value))),
            Op::Slice(0) => self.value(term.operands[0])?,
            _ => self.value(id)?,
        };
        Ok(self.node("sext_inreg", vec![low, Matched::Type(ValueType::Int(term.width))]))
    }

    /// A term that may have any integer type.
    fn condition(&mut self, id: TermId) -> Spelt {
        let term = &self.terms[id];
        let Op::Compare(op) = term.op else { return self.value(id) };
        let order = match op {
            Comparison::Eq => "eq",
            Comparison::Ne => "ne",
            Comparison::Lt(_) => "lt",
            Comparison::Le(_) => "le",
            Comparison::Gt(_) => "gt",
            Comparison::Ge(_) => "ge",
        };
        let prefix = if op.sign() == Sign::Signed || matches!(op, Comparison::Eq | Comparison::Ne) { "" } else { "u" };
        let sides = vec![self.extended(term.operands[0], op.sign())?, self.extended(term.operands[1], op.sign())?];
        Ok(self.node(&format!("set{prefix}{order}"), sides))
    }

    fn value(&mut self, id: TermId) -> Spelt {
        let (term, whole) = (&self.terms[id], self.ty.width());
        let size =
            if let Op::Unknown(Unknown::Input(index)) = term.op { self.operands[index].nodes().len() } else { 1 };
        self.room = self.room.checked_sub(size).ok_or("it comes to too many of the library's nodes")?;
        let (is_narrow, first) = (term.width != whole, term.operands.first().copied().unwrap_or(id));
        Ok(match term.op {
            Op::Constant(value) if value <= whole.mask() => self.literal(value),
            _ if term.width.bits() > whole.bits() => return Err("it has a value that is wider than its operands"),
            Op::Unknown(Unknown::Input(index)) => self.operands[index].clone(),
            Op::Compare(_) if self.ty == self.cx.target.word_type() => self.condition(id)?,
            Op::Compare(_) => {
                let condition = self.condition(id)?;
                self.node("select", vec![condition, self.literal(1), self.literal(0)])
            }
            Op::Select => {
                let parts = vec![self.condition(first)?, self.value(term.operands[1])?, self.value(term.operands[2])?];
                self.node("select", parts)
            }
            Op::Extend(Sign::Unsigned) => self.value(first)?,
            Op::Extend(sign) => self.extended(first, sign).map(|value| self.masked(value, term.width))?,
            Op::Slice(low) => {
                let value = self.value(first)?;
                let moved = if low == 0 { value } else { self.node("srl", vec![value, self.literal(low.into())]) };
                let is_top = low + term.width.bits() == self.terms[first].width.bits();
                if is_top { moved } else { self.masked(moved, term.width) }
            }
            Op::Unary(op) => {
                let value = self.value(first)?;
                match op {
                    Unary::Not => self.node("xor", vec![value, self.literal(term.width.mask())]),
                    Unary::Negate => self.masked(self.node("sub", vec![self.literal(0), value]), term.width),
                    Unary::CountOnes => self.node("ctpop", vec![value]),
                    _ if is_narrow => return Err(NARROW),
                    Unary::LeadingZeros => self.node("ctlz", vec![value]),
                    Unary::TrailingZeros => self.node("cttz", vec![value]),
                    Unary::SwapBytes => self.node("bswap", vec![value]),
                }
            }
            Op::Binary(Binary::RotateLeft | Binary::RotateRight) if is_narrow => return Err(NARROW),
            Op::Binary(op) => {
                let (name, sign) = binary(op);
                let left = self.extended(first, sign)?;
                let right = self.extended(term.operands[1], if op.takes_amount() { Sign::Unsigned } else { sign })?;
                let value = self.node(name, vec![left, right]);
                let overflows =
                    sign == Sign::Signed || matches!(op, Binary::Add | Binary::Sub | Binary::Mul | Binary::ShiftLeft);
                if overflows { self.masked(value, term.width) } else { value }
            }
            _ => return Err("it uses floating point"),
        })
    }
}

const NARROW: &str = "it rotates, swaps or counts zeros in a value that is narrower than its operands";

/// The node for an operation, and how that reads a narrow operand.
fn binary(op: Binary) -> (&'static str, Sign) {
    let either = |sign, signed, unsigned| (if sign == Sign::Signed { signed } else { unsigned }, sign);
    let plain = |name| (name, Sign::Unsigned);
    match op {
        Binary::Add => plain("add"),
        Binary::Sub => plain("sub"),
        Binary::Mul => plain("mul"),
        Binary::And => plain("and"),
        Binary::Or => plain("or"),
        Binary::Xor => plain("xor"),
        Binary::ShiftLeft => plain("shl"),
        Binary::RotateLeft => plain("rotl"),
        Binary::RotateRight => plain("rotr"),
        Binary::Div(sign) => either(sign, "sdiv", "udiv"),
        Binary::Rem(sign) => either(sign, "srem", "urem"),
        Binary::Min(sign) => either(sign, "smin", "umin"),
        Binary::Max(sign) => either(sign, "smax", "umax"),
        Binary::ShiftRight(sign) => either(sign, "sra", "srl"),
    }
}
