//! Writes terms with the nodes that Pats are made of.

use super::{Op, Place, TermId, Terms, Unknown};
use crate::{Binary, Comparison, Sign, Unary, Width};

pub const TOO_LARGE: &str = "it comes to too many of the library's nodes";
const NARROW: &str = "it rotates, swaps or counts zeros in a value that is narrower than its operands";
const WIDE: &str = "it has a value that is wider than its operands";

/// A tree of nodes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spelt {
    /// `name` is that of the node's record, and `width` that of its result.
    Node { name: &'static str, width: Width, operands: Vec<Spelt> },
    /// A term that the caller has a name for, extended with zeros.
    Leaf(TermId, Width),
    /// A term that is a constant once the instruction has its immediates, and how it is extended.
    Immediate(TermId, Sign, Width),
    /// Extended from its width with its sign.
    Literal(i64, Width),
    /// The narrow type of a `sext_inreg`.
    Narrow(Width),
    /// A term that no nodes compute, extended with zeros, and the reason.
    Opaque(TermId, &'static str),
}

impl Spelt {
    /// Itself and all that lies below it, each before its operands.
    pub fn parts(&self) -> Vec<&Self> {
        let Self::Node { operands, .. } = self else { return vec![self] };
        std::iter::once(self).chain(operands.iter().flat_map(Self::parts)).collect()
    }
}

/// Spells terms with nodes of one width. An address and the result of a comparison are words.
pub struct Speller<'s> {
    pub terms: &'s Terms,
    pub width: Width,
    pub word: Width,
    pub is_leaf: &'s dyn Fn(TermId) -> bool,
    pub is_immediate: &'s dyn Fn(TermId) -> bool,
    /// Whether values of two words may be spelt, with `sext`, `zext` and `trunc` between the widths.
    pub has_pairs: bool,
    /// How many more terms may be spelt.
    pub room: usize,
}

impl<'s> Speller<'s> {
    /// One for nodes on words, with no immediates.
    pub fn new(terms: &'s Terms, word: Width, is_leaf: &'s dyn Fn(TermId) -> bool, room: usize) -> Self {
        Self { terms, width: word, word, is_leaf, is_immediate: &|_| false, has_pairs: false, room }
    }

    fn at(&mut self, width: Width, spell: impl FnOnce(&mut Self) -> Spelt) -> Spelt {
        let own = std::mem::replace(&mut self.width, width);
        let spelt = spell(self);
        self.width = own;
        spelt
    }

    /// The width of two words, if a term that is too wide for the nodes at hand can be spelt in that.
    fn pair_for(&self, id: TermId) -> Option<Width> {
        let pair = Width::new(2 * self.word.bits()).filter(|_| self.has_pairs && self.width == self.word)?;
        (self.word.bits() + 1..=pair.bits()).contains(&self.bits(id)).then_some(pair)
    }

    /// The low bits of a term that needs a wider one, which is `wide`.
    fn truncated(&mut self, id: TermId, wide: TermId) -> Spelt {
        let Some(pair) = self.pair_for(wide) else { return Spelt::Opaque(id, WIDE) };
        let whole = self.at(pair, |it| it.low(id));
        self.node("trunc", vec![whole])
    }

    fn node(&self, name: &'static str, operands: Vec<Spelt>) -> Spelt {
        Spelt::Node { name, width: self.width, operands }
    }

    fn literal(&self, value: u128) -> Spelt {
        Spelt::Literal(self.width.signed(value & self.width.mask()) as i64, self.width)
    }

    fn with(&self, name: &'static str, left: Spelt, right: impl Into<u128>) -> Spelt {
        self.node(name, vec![left, self.literal(right.into())])
    }

    fn bits(&self, id: TermId) -> u32 {
        self.terms[id].width.bits()
    }

    /// The address of a load or a store.
    pub fn address(&mut self, id: TermId) -> Spelt {
        self.at(self.word, |it| it.low(id))
    }

    /// A condition of one bit, as a `select` or a branch tests it.
    pub fn condition(&mut self, id: TermId) -> Spelt {
        let term = &self.terms[id];
        let Op::Compare(op) = term.op else { return self.extended(id, Sign::Unsigned) };
        let is_narrow = self.width.bits() > self.word.bits() && self.bits(term.operands[0]) <= self.word.bits();
        let width = if is_narrow { self.word } else { self.pair_for(term.operands[0]).unwrap_or(self.width) };
        let operands = term.operands.iter().map(|&side| self.at(width, |it| it.extended(side, op.sign()))).collect();
        Spelt::Node { name: comparison(op), width: self.word, operands }
    }

    /// A term with the upper bits that `sign` gives it.
    pub fn extended(&mut self, id: TermId, sign: Sign) -> Spelt {
        let (term, whole) = (&self.terms[id], self.width.bits());
        let (bits, first) = (term.width.bits(), term.operands.first().copied().unwrap_or(id));
        match (term.op, sign) {
            _ if bits == whole => self.low(id),
            _ if (self.is_immediate)(id) => Spelt::Immediate(id, sign, self.width),
            (Op::Constant(value), _) if bits < whole => self.literal(sign.extend(term.width, self.width, value)),
            (Op::Constant(value), _) if value <= self.width.mask() >> 1 => self.literal(value),
            _ if whole > self.word.bits() && bits <= self.word.bits() => {
                let word = self.at(self.word, |it| it.extended(id, sign));
                self.node(if sign == Sign::Signed { "sext" } else { "zext" }, vec![word])
            }
            (_, Sign::Unsigned) if bits < whole && (self.is_leaf)(id) => self.low(id),
            (Op::Extend(own), _) if !(self.is_leaf)(id) && (own == sign || own == Sign::Unsigned) && bits < whole => {
                self.extended(first, own)
            }
            _ if bits > whole => Spelt::Opaque(id, WIDE),
            _ => self.exact(id, sign).unwrap_or_else(|| {
                let low = self.low(id);
                match sign {
                    Sign::Unsigned if matches!(low, Spelt::Opaque(own, _) if own == id) => low,
                    Sign::Unsigned => self.with("and", low, term.width.mask()),
                    Sign::Signed if matches!(bits, 8 | 16 | 32) => {
                        self.node("sext_inreg", vec![low, Spelt::Narrow(term.width)])
                    }
                    Sign::Signed => self.with("sra", self.with("shl", low, whole - bits), whole - bits),
                }
            }),
        }
    }

    /// A narrow term, if its operation on extended operands gives the extended result.
    fn exact(&mut self, id: TermId, sign: Sign) -> Option<Spelt> {
        let term = &self.terms[id];
        let (first, is_unsigned) = (*term.operands.first()?, sign == Sign::Unsigned);
        self.room = self.room.checked_sub(1).filter(|_| !(self.is_leaf)(id))?;
        Some(match term.op {
            Op::Unknown(Unknown::Initial(Place::Memory)) => {
                let (name, address) = (extending_load(term.width, sign)?, self.address(first));
                self.node(name, vec![address])
            }
            Op::Slice(low) if low + self.bits(id) == self.bits(first) && self.bits(first) <= self.width.bits() => {
                let whole = self.extended(first, sign);
                self.with(if is_unsigned { "srl" } else { "sra" }, whole, low)
            }
            Op::Compare(_) if is_unsigned && self.width == self.word => self.condition(id),
            Op::Compare(_) if is_unsigned => {
                let condition = self.condition(id);
                self.node("select", vec![condition, self.literal(1), self.literal(0)])
            }
            Op::Select => {
                let arms = [1, 2].map(|arm| self.extended(term.operands[arm], sign));
                let parts = [self.condition(first)].into_iter().chain(arms).collect();
                self.node("select", parts)
            }
            Op::Unary(Unary::CountOnes) if is_unsigned => {
                let operand = self.extended(first, sign);
                self.node("ctpop", vec![operand])
            }
            Op::Binary(Binary::And) if is_unsigned && self.terms.as_constant(term.operands[1]).is_some() => {
                let operands = vec![self.low(first), self.extended(term.operands[1], sign)];
                self.node("and", operands)
            }
            Op::Binary(op @ (Binary::And | Binary::Or | Binary::Xor)) if is_unsigned => self.binary(op, id, sign),
            Op::Binary(op @ (Binary::ShiftRight(own) | Binary::Min(own) | Binary::Max(own) | Binary::Rem(own)))
                if own == sign =>
            {
                self.binary(op, id, sign)
            }
            Op::Binary(op @ Binary::Div(Sign::Unsigned)) if is_unsigned => self.binary(op, id, sign),
            Op::Binary(op @ (Binary::Add | Binary::Mul | Binary::ShiftLeft)) if self.never_wraps(op, id, sign) => {
                self.binary(op, id, sign)
            }
            _ => return None,
        })
    }

    /// Whether a sum, a product or a left shift always fits its width, by the widths that its operands come from.
    fn never_wraps(&self, op: Binary, id: TermId, sign: Sign) -> bool {
        let needed = |id: TermId| match (self.terms[id].op, sign) {
            (Op::Extend(Sign::Signed), Sign::Signed) => self.bits(self.terms[id].operands[0]),
            _ => u128::BITS - self.terms.ceiling(id).leading_zeros() + u32::from(sign == Sign::Signed),
        };
        let [left, right] = [0, 1].map(|side| self.terms[id].operands[side]);
        let bits = match (op, self.terms.as_constant(right)) {
            (Binary::Add, _) => needed(left).max(needed(right)) + 1,
            (Binary::Mul, _) => needed(left) + needed(right),
            (_, Some(amount @ ..128)) => needed(left) + amount as u32,
            _ => return false,
        };
        bits <= self.bits(id)
    }

    /// An operation on its operands, extended.
    fn binary(&mut self, op: Binary, id: TermId, sign: Sign) -> Spelt {
        let sides = &self.terms[id].operands;
        let left = self.extended(sides[0], sign);
        let right = match op {
            Binary::RotateLeft | Binary::RotateRight if self.bits(sides[1]) >= self.width.bits() => self.low(sides[1]),
            _ if op.takes_amount() => self.amount(sides[1]),
            _ => self.extended(sides[1], sign),
        };
        self.node(arithmetic(op), vec![left, right])
    }

    /// A shift's amount may be wider than what is shifted, if its upper bits are zero.
    fn amount(&mut self, id: TermId) -> Spelt {
        let is_small = self.bits(id) > self.width.bits() && self.terms.ceiling(id) <= self.width.mask();
        if is_small { self.low(id) } else { self.extended(id, Sign::Unsigned) }
    }

    /// A value whose low bits are the term's. A wider term is cut.
    pub fn low(&mut self, id: TermId) -> Spelt {
        let (term, whole) = (&self.terms[id], self.width.bits());
        let (bits, first) = (term.width.bits(), term.operands.first().copied().unwrap_or(id));
        let Some(room) = self.room.checked_sub(1) else { return Spelt::Opaque(id, TOO_LARGE) };
        self.room = room;
        let (name, operands) = match term.op {
            Op::Constant(value) => return self.literal(term.width.signed(value).cast_unsigned()),
            _ if (self.is_immediate)(id) => return Spelt::Immediate(id, Sign::Signed, self.width),
            _ if whole > self.word.bits() && bits <= self.word.bits() => return self.extended(id, Sign::Unsigned),
            _ if (self.is_leaf)(id) => return if bits <= whole { Spelt::Leaf(id, self.width) } else { self.cut(id) },
            Op::Extend(sign) if self.bits(first) <= whole => return self.extended(first, sign),
            // Which way a value is shifted right does not matter to bits that all come from within it.
            Op::Slice(0) if self.bits(first) > whole && self.is_within(first, bits) => {
                let [shifted, amount] = [0, 1].map(|side| self.terms[first].operands[side]);
                return self.bits_from(id, shifted, self.terms.as_constant(amount).unwrap_or(0) as u32);
            }
            Op::Extend(_) | Op::Slice(0) => return self.low(first),
            Op::Slice(low) => return self.bits_from(id, first, low),
            Op::Select => {
                let condition = self.condition(first);
                ("select", vec![condition, self.low(term.operands[1]), self.low(term.operands[2])])
            }
            Op::Unary(Unary::Not) => ("xor", vec![self.low(first), self.literal(u128::MAX)]),
            Op::Unary(Unary::Negate) => ("sub", vec![self.literal(0), self.low(first)]),
            Op::Binary(op @ (Binary::Add | Binary::Sub | Binary::Mul | Binary::And | Binary::Or | Binary::Xor)) => {
                (arithmetic(op), vec![self.low(first), self.low(term.operands[1])])
            }
            Op::Float(_) | Op::Flags(..) => return Spelt::Opaque(id, "it uses floating point"),
            Op::Unknown(Unknown::Initial(Place::Memory)) if bits == whole => ("load", vec![self.address(first)]),
            _ if bits > whole => return self.truncated(id, id),
            Op::Binary(Binary::ShiftLeft) => ("shl", vec![self.low(first), self.amount(term.operands[1])]),
            Op::Binary(Binary::RotateLeft | Binary::RotateRight) if bits < whole => return Spelt::Opaque(id, NARROW),
            Op::Binary(op) => return self.binary(op, id, sign_of(op)),
            Op::Unary(op) if bits == whole || op == Unary::CountOnes => {
                (count(op), vec![self.extended(first, Sign::Unsigned)])
            }
            Op::Unary(_) => return Spelt::Opaque(id, NARROW),
            Op::Compare(_) | Op::Unknown(Unknown::Initial(Place::Memory)) => {
                return self.exact(id, Sign::Unsigned).unwrap_or(Spelt::Opaque(id, "no node loads that many bits"));
            }
            Op::Unknown(Unknown::Initial(_)) => return Spelt::Opaque(id, "no node looks up a table or reads `State`"),
            Op::Unknown(_) => return Spelt::Opaque(id, "it depends on where or when it runs"),
        };
        self.node(name, operands)
    }

    /// The low bits of a leaf that is wider than the nodes. To a narrow Pat, a register holds only those.
    fn cut(&mut self, id: TermId) -> Spelt {
        if self.bits(id) <= self.word.bits() { Spelt::Leaf(id, self.width) } else { self.truncated(id, id) }
    }

    /// Whether a term is a shift right by a constant that brings no new bit into the low `bits`.
    fn is_within(&self, id: TermId, bits: u32) -> bool {
        let term = &self.terms[id];
        let amount = term.operands.last().and_then(|&last| self.terms.as_constant(last));
        matches!(term.op, Op::Binary(Binary::ShiftRight(_)))
            && amount.is_some_and(|amount| amount.saturating_add(bits.into()) <= term.width.bits().into())
    }

    /// `id` is the bits of `source` from `low` up.
    fn bits_from(&mut self, id: TermId, source: TermId, low: u32) -> Spelt {
        if low + self.bits(id) <= self.width.bits() {
            let whole = self.low(source);
            return self.with("srl", whole, low);
        }
        let high = (low == self.width.bits()).then(|| self.high_product(source)).flatten();
        high.unwrap_or_else(|| {
            let Some(pair) = self.pair_for(source) else { return Spelt::Opaque(id, WIDE) };
            let shifted = self.at(pair, |it| it.bits_from(id, source, low));
            self.node("trunc", vec![shifted])
        })
    }

    /// The upper half of a term, if that is the product of two that are extended alike.
    fn high_product(&mut self, product: TermId) -> Option<Spelt> {
        let product = &self.terms[product];
        let half = |factor: TermId, sign| {
            let factor = &self.terms[factor];
            let half = *factor.operands.first().filter(|_| factor.op == Op::Extend(sign))?;
            (self.bits(half) <= self.width.bits()).then_some(half)
        };
        let halves = |(sign, name)| {
            let [left, right] = *product.operands.first_chunk().filter(|_| product.op == Op::Binary(Binary::Mul))?;
            Some((sign, name, [half(left, sign)?, half(right, sign)?]))
        };
        let (sign, name, halves) = [(Sign::Signed, "mulhs"), (Sign::Unsigned, "mulhu")].into_iter().find_map(halves)?;
        let operands = halves.map(|half| self.extended(half, sign)).into();
        Some(self.node(name, operands))
    }
}

/// The node that stores the low bits of a value which is `whole` wide.
pub fn store(stored: Width, whole: Width) -> Option<&'static str> {
    match stored.bits() {
        _ if stored == whole => Some("store"),
        8 => Some("truncstorei8"),
        16 => Some("truncstorei16"),
        32 => Some("truncstorei32"),
        _ => None,
    }
}

/// The node for an access that then advances its address.
pub fn advancing(access: &str) -> Option<&'static str> {
    const ALL: &str = "post_load post_sextloadi8 post_sextloadi16 post_sextloadi32 post_zextloadi8 post_zextloadi16 \
                       post_zextloadi32 post_store post_truncsti8 post_truncsti16 post_truncsti32";
    ALL.split(' ').find(|name| name.strip_prefix("post_") == Some(&access.replace("truncstore", "truncst")))
}

fn extending_load(loaded: Width, sign: Sign) -> Option<&'static str> {
    let names = match loaded.bits() {
        8 => ["zextloadi8", "sextloadi8"],
        16 => ["zextloadi16", "sextloadi16"],
        32 => ["zextloadi32", "sextloadi32"],
        _ => return None,
    };
    Some(names[usize::from(sign == Sign::Signed)])
}

fn count(op: Unary) -> &'static str {
    match op {
        Unary::LeadingZeros => "ctlz",
        Unary::TrailingZeros => "cttz",
        Unary::SwapBytes => "bswap",
        _ => "ctpop",
    }
}

fn either(sign: Sign, signed: &'static str, unsigned: &'static str) -> &'static str {
    if sign == Sign::Signed { signed } else { unsigned }
}

fn comparison(op: Comparison) -> &'static str {
    match op {
        Comparison::Eq => "seteq",
        Comparison::Ne => "setne",
        Comparison::Lt(sign) => either(sign, "setlt", "setult"),
        Comparison::Le(sign) => either(sign, "setle", "setule"),
        Comparison::Gt(sign) => either(sign, "setgt", "setugt"),
        Comparison::Ge(sign) => either(sign, "setge", "setuge"),
    }
}

fn arithmetic(op: Binary) -> &'static str {
    match op {
        Binary::Add => "add",
        Binary::Sub => "sub",
        Binary::Mul => "mul",
        Binary::And => "and",
        Binary::Or => "or",
        Binary::Xor => "xor",
        Binary::ShiftLeft => "shl",
        Binary::RotateLeft => "rotl",
        Binary::RotateRight => "rotr",
        Binary::Div(sign) => either(sign, "sdiv", "udiv"),
        Binary::Rem(sign) => either(sign, "srem", "urem"),
        Binary::Min(sign) => either(sign, "smin", "umin"),
        Binary::Max(sign) => either(sign, "smax", "umax"),
        Binary::ShiftRight(sign) => either(sign, "sra", "srl"),
    }
}

/// How an operation reads a narrow operand.
fn sign_of(op: Binary) -> Sign {
    match op {
        Binary::Div(sign) | Binary::Rem(sign) | Binary::Min(sign) | Binary::Max(sign) | Binary::ShiftRight(sign) => {
            sign
        }
        _ => Sign::Unsigned,
    }
}
