//! Seeded random programs that are well typed, and full of repeats and corner values.

use fastrand::Rng;

const WIDTHS: &[u32] = &[1, 1, 1, 2, 5, 8, 8, 13, 16, 24, 32, 32, 33, 64, 65, 127, 128];
const NAMES: &[&str] =
    &["x", "y", "type", "self", "foo", "Imm", "imm", "_", "x_2", "index", "value", "by", "functions", "None"];
const FUNCTIONS: &[&str] = &["udiv", "sdiv", "urem", "srem", "umin", "umax", "smin", "smax"];
const ORDERS: &[&str] = &["ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

#[derive(Clone)]
struct Name {
    text: String,
    bits: u32,
    mutable: bool,
}

pub(super) struct Writer<'a> {
    rng: &'a mut Rng,
    names: Vec<Name>,
    /// Earlier expressions over the names now in sight, to repeat.
    recent: Vec<(u32, String)>,
    loops: usize,
}

pub(super) fn value(rng: &mut Rng, bits: u32) -> u128 {
    let mask = u128::MAX >> (128 - bits);
    let corners =
        [0, 1, mask, mask >> 1, !(mask >> 1), bits.into(), rng.u128(..8), rng.u128(..140), rng.u128(..), rng.u128(..)];
    corners[rng.usize(..corners.len())] & mask
}

impl<'a> Writer<'a> {
    pub fn program(rng: &'a mut Rng, parameters: &[(&str, u32)]) -> String {
        let names = parameters.iter().map(|&(text, bits)| Name { text: text.into(), bits, mutable: false }).collect();
        let mut writer = Self { rng, names, recent: Vec::new(), loops: 0 };
        let (bits, depth) = (writer.pick(WIDTHS), writer.rng.u32(1..5));
        writer.block(Some(bits), depth)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// The inside of a block, with a value of `bits` if that is given.
    fn block(&mut self, bits: Option<u32>, depth: u32) -> String {
        let outer = self.names.clone();
        let mut text: String = (0..self.rng.u32(..=depth + 1)).map(|_| self.statement(depth)).collect();
        text.extend(bits.map(|bits| self.sized(bits, depth)));
        self.names = outer;
        self.recent.clear();
        text
    }

    fn statement(&mut self, depth: u32) -> String {
        let variables: Vec<_> = self.names.iter().filter(|name| name.mutable).cloned().collect();
        let below = depth.saturating_sub(1);
        match (self.rng.u32(..12), self.rng.choice(variables)) {
            (0..=3, Some(Name { text, bits, .. })) => format!("{text} = {}; ", self.any(bits, below)),
            (4, Some(Name { text, bits, .. })) => {
                let low = self.rng.u32(..bits);
                let high = self.rng.u32(low..bits);
                format!("{text}[{high}:{low}] = {}; ", self.any(high - low + 1, below))
            }
            (5, Some(Name { text, .. })) => format!("{text}[{}] = {}; ", self.sized(2, below), self.any(1, below)),
            (6, Some(_)) if depth > 0 => format!("if {} {{ {} }} ", self.sized(1, below), self.block(None, below)),
            (7, Some(_)) if depth > 0 => {
                format!(
                    "if {} {{ {} }} else {{ {} }} ",
                    self.sized(1, below),
                    self.block(None, below),
                    self.block(None, below)
                )
            }
            (8, Some(_)) if depth > 0 => format!("for i in 0..2 {{ {} }} ", self.block(None, below)),
            (9, Some(_)) if depth > 0 => {
                self.loops += 1;
                let (left, start) = (format!("left{}", self.loops), self.any(2, 0));
                let (more, body) = (self.any(1, below), self.block(None, below));
                format!("var {left}: bits<2> = {start}; while {left} != 0 && {more} {{ {left} = {left} - 1; {body} }} ")
            }
            _ => {
                let (text, bits, mutable) = (self.pick(NAMES), self.pick(WIDTHS), self.rng.u32(..3) > 0);
                let value = self.any(bits, below);
                self.names.retain(|name| name.text != text);
                self.names.push(Name { text: text.into(), bits, mutable });
                self.recent.clear();
                format!("{} {text}: bits<{bits}> = {value}; ", if mutable { "var" } else { "let" })
            }
        }
    }

    /// An expression for a place that gives it its width.
    fn any(&mut self, bits: u32, depth: u32) -> String {
        match self.rng.u32(..12) {
            0..=3 => format!("{:#x}", value(self.rng, bits)),
            4 if depth > 0 => "(1 << n[2:0])".into(),
            _ => self.sized(bits, depth),
        }
    }

    /// An expression that is `bits` wide by itself.
    fn sized(&mut self, bits: u32, depth: u32) -> String {
        let repeats: Vec<_> = self.recent.iter().filter(|(width, _)| *width == bits).cloned().collect();
        if !repeats.is_empty() && self.rng.u32(..6) == 0 {
            return self.pick(&repeats).1;
        }
        let text = if depth == 0 { self.leaf(bits) } else { self.operation(bits, depth - 1) };
        self.recent.push((bits, text.clone()));
        text
    }

    fn leaf(&mut self, bits: u32) -> String {
        // Later names are likelier, so that most statements matter.
        let Name { text, bits: from, .. } =
            self.names[self.rng.usize(..self.names.len()).max(self.rng.usize(..self.names.len()))].clone();
        match self.rng.u32(..20) {
            0 => format!("zext({}, {bits})", value(self.rng, bits)),
            _ if from == bits => text,
            _ => self.resize(&text, from, bits),
        }
    }

    fn resize(&mut self, text: &str, from: u32, to: u32) -> String {
        if from <= to {
            return format!("{}({text}, {to})", self.pick(&["zext", "sext"]));
        }
        let low = self.rng.u32(..=from - to);
        format!("{text}[{}:{low}]", low + to - 1)
    }

    fn operation(&mut self, bits: u32, depth: u32) -> String {
        let other = self.pick(WIDTHS);
        match self.rng.u32(..if bits == 1 { 32 } else { 16 }) {
            0..=3 => format!(
                "({} {} {})",
                self.sized(bits, depth),
                self.pick(&["+", "-", "*", "&", "|", "^"]),
                self.any(bits, depth)
            ),
            4 => {
                format!("({} {} {})", self.any(bits, depth), self.pick(&["-", "&", "|", "^"]), self.sized(bits, depth))
            }
            5 | 6 => format!("{}({}, {})", self.pick(FUNCTIONS), self.sized(bits, depth), self.any(bits, depth)),
            7..=9 => {
                let left = self.sized(bits, depth);
                let by = if self.rng.bool() { self.sized(other, depth) } else { self.rng.u32(..bits + 2).to_string() };
                match self.pick(&["<<", "lshr", "ashr", "rotl", "rotr"]) {
                    "<<" => format!("({left} << {by})"),
                    name => format!("{name}({left}, {by})"),
                }
            }
            10 => {
                let swap = if bits.is_multiple_of(8) { "bswap" } else { "~" };
                format!("({}({}))", self.pick(&["-", "~", "clz", "ctz", "popcount", swap]), self.sized(bits, depth))
            }
            11 if bits > 1 => {
                let high = self.rng.u32(1..bits);
                format!("concat({}, {})", self.sized(high, depth), self.sized(bits - high, depth))
            }
            12 => format!(
                "(zext(0, {bits}) | if {} {{ {} }} else {{ {} }})",
                self.sized(1, depth),
                self.block(Some(bits), depth),
                self.any(bits, depth)
            ),
            13 => format!("({{ {} }})", self.block(Some(bits), depth)),
            14 => {
                let call = format!("quadruple({})", self.any(8, depth));
                self.resize(&call, 8, bits)
            }
            16..=18 => format!("{}({}, {})", self.pick(ORDERS), self.sized(other, depth), self.any(other, depth)),
            19 => format!("{}({}, {})", self.pick(ORDERS), self.any(other, depth), self.sized(other, depth)),
            20..=22 => {
                format!("({} {} {})", self.sized(other, depth), self.pick(&["==", "!="]), self.any(other, depth))
            }
            23..=27 => format!("({} {} {})", self.sized(1, depth), self.pick(&["&&", "||"]), self.sized(1, depth)),
            28 | 29 => format!("(!{})", self.sized(1, depth)),
            30 => format!("{}[{}]", self.sized(other, depth), self.sized(4, depth)),
            31 => format!("bit({}, {} & 8)", self.any(8, depth), self.sized(8, depth)),
            _ => {
                let operand = self.sized(other, depth);
                self.resize(&operand, other, bits)
            }
        }
    }
}
