//! Writes a C program of random loops over arrays, which it runs at every short length, misalignment and overlap.

use std::fmt::Write;

use fastrand::Rng;

const DRIVER: &str = include_str!("driver.c");

/// An expression of C, whose magnitude is at most two to the power of `bits`.
#[derive(Clone)]
struct Expression {
    text: String,
    bits: u32,
}

struct Loop<'r> {
    rng: &'r mut Rng,
    /// Those of an element.
    bits: u32,
    /// Most loops have one signedness, as most real ones do.
    is_signed: bool,
    /// What indexes an array.
    at: &'static str,
}

pub fn program(seed: u64, loops: usize, widths: &[u32]) -> String {
    let (mut rng, mut text) = (Rng::with_seed(seed), String::new());
    for index in 0..loops {
        let (bits, is_signed) = (rng.choice(widths).copied().unwrap(), rng.bool());
        let _ = writeln!(text, "{}", Loop { rng: &mut rng, bits, is_signed, at: "i" }.function(index));
    }
    let table: String = (0..loops).map(|index| format!("{{f{index}, sizeof(e{index})}}, ")).collect();
    DRIVER.replace("// LOOPS", &text).replace("/* TABLE */", &table)
}

impl Loop<'_> {
    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.rng.usize(..all.len())]
    }

    fn ty(&mut self) -> String {
        let is_signed = self.is_signed != (self.rng.u8(..8) == 0);
        format!("{}int{}_t", if is_signed { "" } else { "u" }, self.bits)
    }

    fn function(mut self, index: usize) -> String {
        let [out, a, b, scalar] = [(); 4].map(|()| self.ty());
        let counter = self.pick(&["int", "int", "unsigned", "size_t", "uint8_t", "long long"]);
        let steps = "o++, a++, b++";
        let (head, at) = match self.rng.u8(..9) {
            0 => (format!("for (; n--; {steps})"), "0"),
            1 => (format!("for (; n > 0; n--, {steps})"), "0"),
            2 => (
                format!("for (const void *end = a + n; (const void *)a {} end; {steps})", self.pick(&["<", "!="])),
                "0",
            ),
            3 => ("for (i = z & 4; i < n; i++)".to_owned(), "i"),
            4 => ("for (; i < *count; i++)".to_owned(), "i"),
            5 => (format!("for (; i < {}; i++)", self.pick(&[8, 16, 19, 35])), "i"),
            _ => ("for (; i < n; i++)".to_owned(), "i"),
        };
        self.at = at;
        let body: Vec<_> = (0..self.pick(&[1, 1, 1, 2])).map(|_| self.statement()).collect();
        let sum = self.pick(&["uint32_t", "uint32_t", "uint32_t", "uint64_t", "uint16_t", "uint8_t"]);
        format!(
            "typedef {out} e{index};\n\
             static uint64_t f{index}(void *to, void *x, void *y, void *one, const int *count, int z) {{\n  \
               {out} *o = to, *q = one, best = z; {a} *a = x; {b} *b = y; {scalar} s = z;\n  \
               {counter} i = 0; int n = *count; {sum} sum = z; long long most = z;\n  \
               {head} {{ {} }}\n  \
               return sum + 3 * (uint64_t)best + 5 * (uint64_t)most + 7 * (uint64_t)i + 11 * (uint64_t)(o - ({out} *)to);\n}}",
            body.join(" ")
        )
    }

    fn statement(&mut self) -> String {
        let (depth, at) = (self.rng.u32(1..3), self.at);
        let (value, [x, y]) = (self.expression(depth).text, [(); 2].map(|()| self.element().text));
        match self.rng.u8(..16) {
            0 => format!("sum += (uint64_t)({x} + z % 200) * {y};"),
            1 => format!("sum {}= (uint64_t){x} * {y};", self.pick(&["+", "-"])),
            2 => format!("sum += ABS({x} - {y});"),
            3 => format!("sum {}= {value};", self.pick(&["+", "+", "^", "|", "&"])),
            4 => format!("best = {}(best, ({}){value});", self.pick(&["MIN", "MAX"]), self.ty()),
            5 => format!("most = {}(most, {value});", self.pick(&["MIN", "MAX"])),
            6 => format!("*q += (uint64_t){value};"),
            7 => format!("b[{at}] = {value};"),
            _ => format!("o[{at}] = {value};"),
        }
    }

    /// With room for its arithmetic.
    fn widened(&self, text: String) -> Expression {
        Expression { text: if self.bits == 32 { format!("(long long){text}") } else { text }, bits: self.bits }
    }

    fn element(&mut self) -> Expression {
        let array = self.pick(&["a", "a", "b", "b", "o"]);
        self.widened(format!("{array}[{}]", self.at))
    }

    fn leaf(&mut self) -> Expression {
        let (min, max) = self.range();
        let text = match self.rng.u8(..12) {
            0 => "s".to_owned(),
            1 => self.pick(&["*q", "s", "(z % 99)"]).to_owned(),
            2 => format!("({})", self.rng.i64(-33..65)),
            3 => format!("({})", self.pick(&[min, max, max / 2 + 1, 0, 1])),
            _ => return self.element(),
        };
        self.widened(text)
    }

    fn range(&self) -> (i64, i64) {
        let min = if self.is_signed { -1 << (self.bits - 1) } else { 0 };
        (min, min + (1 << self.bits) - 1)
    }

    fn expression(&mut self, depth: u32) -> Expression {
        if depth == 0 {
            return self.leaf();
        }
        let room = if self.bits == 32 { 61 } else { 29 };
        let [left, right] = [depth - 1, self.rng.u32(..depth)].map(|depth| self.expression(depth));
        let (x, y, bits, (min, max)) = (&left.text, &right.text, left.bits.max(right.bits), self.range());
        let by = self.pick(&[1, 1, 2, 3, self.bits - 1, self.bits]);
        let sign = self.pick(&["+", "-"]);
        let (text, bits) = match self.rng.u8(..16) {
            0 | 1 => (format!("({x} {sign} {y})"), bits + 1),
            2 => (format!("({x} {} {y})", self.pick(&["&", "|", "^"])), bits + 1),
            3 | 4 => (format!("{}({x}, {y})", self.pick(&["MIN", "MAX"])), bits),
            5 => (format!("ABS({x} - {y})"), bits + 1),
            6 => (format!("ABS({x})"), bits),
            7 | 8 => (format!("MIN(MAX({x} {sign} {y}, {min}), {max})"), self.bits),
            9 => {
                let [low, high] = [self.rng.i64(min - 1..=1), self.rng.i64(1..=max + 1)];
                (format!("MAX(MIN({x} {sign} {y}, {high}), {low})"), self.bits + 1)
            }
            10 => (format!("(({x} + {y}{}) >> 1)", self.pick(&["", " + 1"])), bits + 1),
            11 => (format!("({x} >> {})", if self.rng.bool() { by.to_string() } else { "(s & 7)".to_owned() }), bits),
            12 => (format!("({x} * {})", 1_i64 << by.min(8)), bits + 8),
            13 => (format!("((long long){x} * {y} >> {by})"), left.bits + right.bits),
            14 => {
                let (test, [yes, no]) =
                    (self.pick(&["<", "<=", ">", ">=", "==", "!="]), [(); 2].map(|()| self.leaf().text));
                (format!("({x} {test} {y} ? {yes} : {no})"), self.bits)
            }
            _ => {
                let cast = format!("({})({x} {sign} {y})", self.ty());
                return self.widened(cast);
            }
        };
        if bits <= room || (bits <= 32 && text.starts_with("((long long)")) {
            return Expression { text, bits: bits.min(room) };
        }
        // It might overflow, so it is done with no sign.
        let wrapped = format!("({})((uint64_t){x} * {y})", self.ty());
        self.widened(wrapped)
    }
}
