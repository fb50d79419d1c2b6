//! Writes terms as constant expressions of C, as C++ for LLVM, or as expressions of an assembler.

use rustc_hash::FxHashMap;

use super::{Formula, Idiom, Node, NodeId, Op, Term};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::export) enum Dialect {
    /// C and C++ alike. In C a binding is an enumerator, which has no fixed type.
    C,
    Llvm,
    /// GNU as and LLVM's assembler alike. They have no `?:`, and their comparisons give -1 for true.
    Assembly,
}

/// A name for a term that is used more than once, or lies deep in another.
#[derive(serde::Serialize)]
pub(in crate::export) struct Binding {
    pub name: String,
    pub value: String,
}

const DEEPEST: usize = 10;

#[derive(Clone)]
struct Text {
    text: String,
    /// The operation at its top, if it needs brackets inside another.
    top: Option<Op>,
    /// It has the 64-bit type, as a literal or a comparison does not.
    is_wide: bool,
    depth: usize,
}

impl Text {
    fn atom(text: String, is_wide: bool) -> Self {
        Self { text, top: None, is_wide, depth: 0 }
    }

    fn closed(&self) -> String {
        if self.top.is_some() { format!("({})", self.text) } else { self.text.clone() }
    }
}

pub(in crate::export) struct Printer {
    dialect: Dialect,
    texts: FxHashMap<NodeId, Text>,
    /// They come before any use of the terms, in this order.
    pub bindings: Vec<Binding>,
}

impl Printer {
    /// One that can write each of `roots`. The names of its bindings are `prefix` and a number.
    pub fn new(formula: &Formula<'_>, dialect: Dialect, prefix: &str, roots: &[Term<'_>]) -> Self {
        let idiom = |id| formula.graph.borrow().idioms.get(&id).filter(|_| dialect == Dialect::Llvm).cloned();
        let operands = |id| idiom(id).map_or_else(|| formula.term(id).node().operands(), |it| vec![it.argument]);
        let reached = Formula::reach_by(roots, operands);
        let mut uses: FxHashMap<NodeId, usize> = FxHashMap::default();
        let used = reached.iter().flat_map(|&id| match formula.term(id).node() {
            Node::Select([condition, then, otherwise]) if dialect == Dialect::Assembly => {
                vec![condition, condition, then, otherwise]
            }
            _ => operands(id),
        });
        used.chain(roots.iter().map(|root| root.id)).for_each(|id| *uses.entry(id).or_default() += 1);
        let mut printer = Self { dialect, texts: FxHashMap::default(), bindings: Vec::new() };
        for id in reached {
            let (term, name) = (formula.term(id), format!("{prefix}{}", printer.bindings.len()));
            let mut text = match idiom(id) {
                Some(Idiom { function, argument }) => {
                    let Text { text, depth, .. } = &printer.texts[&argument];
                    Text { depth: depth + 1, ..Text::atom(format!("{function}({text})"), false) }
                }
                None => printer.write(term, &name),
            };
            let is_short = text.depth == 0 || (dialect == Dialect::Llvm && text.depth == 1 && term.is_test());
            if text.depth > DEEPEST || (!is_short && uses[&id] > 1) {
                let value = printer.number(&text).text;
                text = Text::atom(if dialect == Dialect::C { printer.signed(&name) } else { name.clone() }, true);
                printer.bindings.push(Binding { name, value });
            }
            printer.texts.insert(id, text);
        }
        printer
    }

    pub fn value(&self, term: Term<'_>) -> String {
        self.number(&self.texts[&term.id]).text
    }

    /// A truth, where any number but zero will do for true.
    pub fn test(&self, term: Term<'_>) -> String {
        self.texts[&term.id].text.clone()
    }

    fn signed(&self, closed: &str) -> String {
        if self.dialect == Dialect::C { format!("(long long){closed}") } else { format!("int64_t({closed})") }
    }

    fn unsigned(&self, text: &Text) -> String {
        match self.dialect {
            Dialect::C => format!("(unsigned long long){}", text.closed()),
            _ => format!("uint64_t({})", text.text),
        }
    }

    /// The text, made to give 1 for true.
    fn number(&self, text: &Text) -> Text {
        match text.top {
            Some(op) if op.compares() && self.dialect == Dialect::Assembly => {
                Text { text: format!("({}) & 1", text.text), top: Some(Op::BitAnd), ..text.clone() }
            }
            _ => text.clone(),
        }
    }

    fn wide(&self, text: &Text) -> String {
        match self.dialect {
            Dialect::C if !text.is_wide => self.signed(&text.closed()),
            Dialect::Llvm if !text.is_wide => self.signed(&text.text),
            _ => self.number(text).closed(),
        }
    }

    fn literal(&self, value: i64) -> Text {
        let magnitude = value.unsigned_abs();
        let digits = if magnitude > 9999 { format!("{magnitude:#x}") } else { magnitude.to_string() };
        let is_wide = magnitude > i32::MAX as u64;
        let suffix = if is_wide && self.dialect != Dialect::Assembly { "LL" } else { "" };
        let text = match value {
            i64::MIN => format!("(-{:#x}{suffix} - 1)", i64::MAX),
            _ if value < 0 => format!("-{digits}{suffix}"),
            _ => format!("{digits}{suffix}"),
        };
        Text::atom(text, is_wide)
    }

    /// `scratch` is a name that no binding has yet.
    fn write(&mut self, term: Term<'_>, scratch: &str) -> Text {
        let operands: Vec<Text> = term.node().operands().iter().map(|id| self.texts[id].clone()).collect();
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        let text = match (term.node(), self.dialect) {
            (Node::Constant(value), _) => return self.literal(value),
            (Node::Input(id), _) => return Text::atom(term.formula.graph.borrow().inputs[id].clone(), true),
            (Node::Binary(op, left, right), _) => {
                let [left, right] = [left, right].map(|id| term.formula.term(id));
                return Text { depth, ..self.binary(op, left, right) };
            }
            (Node::Select(_), Dialect::Assembly) => {
                let [truth, then, otherwise] = [0, 1, 2].map(|index| self.wide(&operands[index]));
                format!("(({then} & (0 - {truth})) | ({otherwise} & ({truth} - 1)))")
            }
            (Node::Select(_), _) => {
                format!("({} ? {} : {})", operands[0].closed(), self.wide(&operands[1]), operands[2].closed())
            }
            (Node::Popcount(_), Dialect::C) => self.signed(&format!("__builtin_popcountll({})", operands[0].text)),
            (Node::Popcount(_), Dialect::Llvm) => {
                return Text { depth, ..Text::atom(format!("llvm::popcount<uint64_t>({})", operands[0].text), false) };
            }
            (Node::Popcount(_), Dialect::Assembly) => {
                // Adds neighbouring groups of bits, each twice as wide as the last.
                let sums = [1, 2, 4, 8, 16, 32].map(|width| {
                    let mask = u64::MAX / ((1 << width) + 1);
                    format!("({scratch} & {mask:#x}) + (({scratch} >> {width}) & {mask:#x})")
                });
                let values = std::iter::once(self.number(&operands[0]).text).chain(sums);
                self.bindings.extend(values.map(|value| Binding { name: scratch.to_owned(), value }));
                return Text::atom(scratch.to_owned(), true);
            }
        };
        Text { depth, ..Text::atom(text, true) }
    }

    /// As `isUInt<5>(Imm)`, if these are the two bounds of the numbers that some bits hold.
    fn field(&self, low: Term<'_>, high: Term<'_>) -> Option<String> {
        let (Node::Binary(Op::Le, min, own), Some((value, max))) = (low.node(), high.split(Op::Le)) else {
            return None;
        };
        let min = low.formula.term(min).as_constant().filter(|_| own == value.id)?;
        let bits = max.checked_add(1).filter(|&end| end > 1 && end.count_ones() == 1)?.trailing_zeros();
        let text = &self.texts[&value.id].text;
        match min {
            0 => Some(format!("isUInt<{bits}>({text})")),
            _ => (min == !max).then(|| format!("isInt<{}>({text})", bits + 1)),
        }
    }

    fn binary(&self, op: Op, left: Term<'_>, right: Term<'_>) -> Text {
        let (first, second) = (&self.texts[&left.id], &self.texts[&right.id]);
        let open = |text: String, is_wide| Text { text, top: Some(op), is_wide, depth: 0 };
        let is_sum =
            |text: &Text| self.dialect == Dialect::Llvm && matches!(text.top, Some(Op::Add | Op::Sub | Op::Mul));
        let side =
            |text: &Text| if op.compares() && is_sum(text) { text.text.clone() } else { self.number(text).closed() };
        let symbol = match op {
            Op::Add => "+",
            Op::Sub => "-",
            Op::Mul => "*",
            Op::Div => "/",
            Op::Rem => "%",
            Op::BitAnd => "&",
            Op::BitOr => "|",
            Op::BitXor => "^",
            Op::Shl => "<<",
            Op::Shr => ">>",
            Op::Eq => "==",
            Op::Ne => "!=",
            Op::Lt | Op::Ult => "<",
            Op::Le | Op::Ule => "<=",
            Op::And => "&&",
            Op::Or => "||",
        };
        let field = (op == Op::And && self.dialect == Dialect::Llvm).then(|| self.field(left, right)).flatten();
        match op {
            _ if field.is_some() => Text::atom(field.unwrap_or_default(), false),
            Op::Ult | Op::Ule => {
                let rank = |text: &Text| match self.dialect {
                    Dialect::Assembly => format!("({} ^ {})", side(text), self.literal(i64::MIN).text),
                    _ => self.unsigned(text),
                };
                open(format!("{} {symbol} {}", rank(first), rank(second)), false)
            }
            Op::BitXor if right.as_constant() == Some(-1) => Text::atom(format!("~{}", self.wide(first)), true),
            Op::And | Op::Or => {
                let is_bare = |text: &Text| text.top.is_some_and(|top| top == op || top.compares());
                let side = |text: &Text| if is_bare(text) { text.text.clone() } else { text.closed() };
                open(format!("{} {symbol} {}", side(first), side(second)), false)
            }
            Op::Eq if right.is_false() && left.is_test() => Text::atom(format!("!{}", first.closed()), false),
            Op::Lt | Op::Le if left.as_constant().is_some() => {
                open(format!("{} {} {}", side(second), symbol.replace('<', ">"), side(first)), false)
            }
            _ if op.compares() => open(format!("{} {symbol} {}", side(first), side(second)), false),
            _ if self.dialect != Dialect::Assembly && op.range(&left.range(), &right.range()).is_none() => {
                let wrapping = format!("{} {symbol} {}", self.unsigned(first), side(second));
                Text::atom(
                    self.signed(&if self.dialect == Dialect::C { format!("({wrapping})") } else { wrapping }),
                    true,
                )
            }
            _ => {
                let is_widened = self.dialect == Dialect::Llvm && second.is_wide && !matches!(op, Op::Shl | Op::Shr);
                let start = match first.top {
                    Some(top) if top == op && op.chains() => first.text.clone(),
                    _ if is_widened => side(first),
                    _ => self.wide(first),
                };
                open(format!("{start} {symbol} {}", side(second)), true)
            }
        }
    }
}
