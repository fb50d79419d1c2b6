//! A query as SMT-LIB. It is printed from the terms as they are, so another solver checks our normal forms too.

use std::collections::BTreeSet;

use isakit_ir::term::{Op, Place, Term, TermId, Unknown};
use isakit_ir::{Binary, Comparison, Sign, Unary};
use rustc_hash::FxHashMap;

use crate::Query;

impl Query {
    /// It is unsatisfiable if, and only if, a solver with no bound would answer `Impossible`. Queries that differ only
    /// in where their code was declared have the same text.
    pub fn to_smt(&self) -> String {
        let roots: Vec<_> = self.cases.iter().flatten().copied().chain([self.doubt]).collect();
        let mut printer = Printer { query: self, names: FxHashMap::default(), declarations: BTreeSet::new() };
        let mut definitions = String::new();
        for (index, id) in self.terms.reach(&roots).into_iter().enumerate() {
            let (value, bits) = (printer.value(&self.terms[id]), self.terms[id].width.bits());
            definitions += &format!("(define-fun t{index} () (_ BitVec {bits}) {value})\n");
            printer.names.insert(id, format!("t{index}"));
        }
        let holds = |id: &TermId| format!("(= {} #b1)", printer.names[id]);
        let all = |case: &Vec<TermId>| format!("(and true {})", Vec::from_iter(case.iter().map(holds)).join(" "));
        let cases = Vec::from_iter(self.cases.iter().map(all).chain([holds(&self.doubt)])).join("\n  ");
        let declarations = String::from_iter(printer.declarations);
        format!("(set-logic QF_UFBV)\n{declarations}{definitions}(assert (or false\n  {cases}))\n(check-sat)\n")
    }
}

struct Printer<'q> {
    query: &'q Query,
    names: FxHashMap<TermId, String>,
    declarations: BTreeSet<String>,
}

fn number(value: impl Into<u128>, bits: u32) -> String {
    format!("(_ bv{} {bits})", value.into())
}

fn extract(value: &str, low: u32, bits: u32) -> String {
    format!("((_ extract {} {low}) {value})", low + bits - 1)
}

fn extend(value: &str, sign: Sign, by: u32) -> String {
    format!("((_ {}_extend {by}) {value})", if sign == Sign::Signed { "sign" } else { "zero" })
}

fn letter(sign: Sign) -> char {
    if sign == Sign::Signed { 's' } else { 'u' }
}

impl Printer<'_> {
    fn value(&mut self, term: &Term) -> String {
        let names: Vec<_> = term.operands.iter().map(|operand| self.names[operand].as_str()).collect();
        let widths: Vec<_> = term.operands.iter().map(|&operand| self.query.terms[operand].width.bits()).collect();
        let bits = term.width.bits();
        let function = match term.op {
            Op::Constant(value) => return number(value, bits),
            Op::Unary(op) => return unary(op, names[0], bits),
            Op::Binary(op) if op.takes_amount() => return movement(op, [names[0], names[1]], [bits, widths[1]]),
            Op::Binary(op) => return binary(op, names[0], names[1], bits),
            Op::Compare(op) => return format!("(ite ({} {} {}) #b1 #b0)", comparison(op), names[0], names[1]),
            Op::Slice(low) => return extract(names[0], low, bits),
            Op::Extend(sign) => return extend(names[0], sign, bits - widths[0]),
            Op::Select => return format!("(ite (= {} #b1) {} {})", names[0], names[1], names[2]),
            Op::Unknown(Unknown::Input(index)) => format!("input{index}"),
            Op::Unknown(Unknown::Pc) => "pc".to_owned(),
            Op::Unknown(Unknown::Retired) => "retired".to_owned(),
            Op::Unknown(Unknown::Initial(Place::Memory)) => "memory".to_owned(),
            Op::Unknown(Unknown::Initial(Place::State(state))) => format!("state{}", state.0),
            Op::Float(op) => format!("|float {op:?} {} to {bits}|", widths[0]),
            Op::Flags(op, to) => format!("|flags of {op:?} {} to {}|", widths[0], to.bits()),
        };
        let sorts = Vec::from_iter(widths.iter().map(|bits| format!("(_ BitVec {bits})"))).join(" ");
        self.declarations.insert(format!("(declare-fun {function} ({sorts}) (_ BitVec {bits}))\n"));
        if names.is_empty() { function } else { format!("({function} {})", names.join(" ")) }
    }
}

fn unary(op: Unary, value: &str, bits: u32) -> String {
    let first_set = |position: &dyn Fn(u32) -> u32| {
        (0..bits).rfold(number(bits, bits), |rest, count| {
            format!("(ite (= {} #b1) {} {rest})", extract(value, position(count), 1), number(count, bits))
        })
    };
    match op {
        Unary::Not => format!("(bvnot {value})"),
        Unary::Negate => format!("(bvneg {value})"),
        Unary::SwapBytes => (1..bits / 8)
            .fold(extract(value, 0, 8), |high, at| format!("(concat {high} {})", extract(value, 8 * at, 8))),
        Unary::LeadingZeros => first_set(&|count| bits - 1 - count),
        Unary::TrailingZeros => first_set(&|count| count),
        Unary::CountOnes => (0..bits).fold(number(0_u8, bits), |sum, at| {
            format!("(bvadd {sum} {})", extend(&extract(value, at, 1), Sign::Unsigned, bits - 1))
        }),
    }
}

/// A shift or a rotation, at a width that holds both the value and the amount.
fn movement(op: Binary, [value, amount]: [&str; 2], [bits, amount_bits]: [u32; 2]) -> String {
    let wide = bits.max(amount_bits);
    let sign = if op == Binary::ShiftRight(Sign::Signed) { Sign::Signed } else { Sign::Unsigned };
    let (value, amount) = (extend(value, sign, wide - bits), extend(amount, Sign::Unsigned, wide - amount_bits));
    let turn = format!("(bvurem {amount} {})", number(bits, wide));
    let back = format!("(bvsub {} {turn})", number(bits, wide));
    let moved = match op {
        Binary::ShiftLeft => format!("(bvshl {value} {amount})"),
        Binary::RotateLeft => format!("(bvor (bvshl {value} {turn}) (bvlshr {value} {back}))"),
        Binary::RotateRight => format!("(bvor (bvlshr {value} {turn}) (bvshl {value} {back}))"),
        _ => format!("(bv{}shr {value} {amount})", if sign == Sign::Signed { 'a' } else { 'l' }),
    };
    extract(&moved, 0, bits)
}

fn binary(op: Binary, a: &str, b: &str, bits: u32) -> String {
    match op {
        Binary::Div(sign) => {
            let zero = number(0_u8, bits);
            format!("(ite (= {b} {zero}) (bvnot {zero}) (bv{}div {a} {b}))", letter(sign))
        }
        Binary::Rem(sign) => format!("(bv{}rem {a} {b})", letter(sign)),
        Binary::Min(sign) => format!("(ite (bv{}lt {a} {b}) {a} {b})", letter(sign)),
        Binary::Max(sign) => format!("(ite (bv{}lt {a} {b}) {b} {a})", letter(sign)),
        _ => format!("(bv{} {a} {b})", format!("{op:?}").to_lowercase()),
    }
}

fn comparison(op: Comparison) -> String {
    match op {
        Comparison::Eq => "=".to_owned(),
        Comparison::Ne => "distinct".to_owned(),
        Comparison::Lt(sign) => format!("bv{}lt", letter(sign)),
        Comparison::Le(sign) => format!("bv{}le", letter(sign)),
        Comparison::Gt(sign) => format!("bv{}gt", letter(sign)),
        Comparison::Ge(sign) => format!("bv{}ge", letter(sign)),
    }
}
