//! Writes a C program of counted loops, with counters that start and end near where words overflow.

use std::fmt::Write;

use fastrand::Rng;

const MOST_TRIPS: u32 = 40;
const STEPS: [i32; 14] = [1, 1, 1, -1, -1, 2, -2, 4, -4, 3, -12, 1 << 28, -(1 << 29), 3 << 28];
const EDGES: [u32; 4] = [0, 0, 1 << 31, 1000];

#[derive(Clone, Copy)]
struct Loop {
    step: i32,
    test: &'static str,
    is_signed: bool,
    tests_first: bool,
}

impl Loop {
    fn holds(self, counter: u32, bound: u32) -> bool {
        let order = if self.is_signed { (counter as i32).cmp(&(bound as i32)) } else { counter.cmp(&bound) };
        match self.test {
            "!=" => order.is_ne(),
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            ">" => order.is_gt(),
            _ => order.is_ge(),
        }
    }

    /// A start and a bound between which it soon ends.
    fn range(self, rng: &mut Rng, bound: Option<u32>) -> Option<(u32, u32)> {
        let pick = |rng: &mut Rng| {
            let bound = bound.unwrap_or_else(|| near_edge(rng));
            let slip = if rng.bool() { 0 } else { rng.i32(-3..4) };
            (bound.wrapping_add_signed(self.step.wrapping_mul(-rng.i32(-1..20)).wrapping_add(slip)), bound)
        };
        let ends = |&(start, bound): &(u32, u32)| {
            let counter = |trip: u32| start.wrapping_add(trip.wrapping_mul(self.step as u32));
            (u32::from(!self.tests_first)..=MOST_TRIPS).any(|trip| !self.holds(counter(trip), bound))
        };
        std::iter::repeat_with(|| pick(rng)).take(100).find(ends)
    }

    fn around(self, counter: &str, bound: &str, body: &str) -> String {
        let (cast, step) = (if self.is_signed { "(int32_t)" } else { "" }, self.step as u32);
        let test = format!("{cast}{counter} {} {cast}{bound}", self.test);
        match self.tests_first {
            true => format!("for (; {test}; {counter} += {step}u) {{ {body} }}"),
            false => format!("do {{ {body} {counter} += {step}u; }} while ({test});"),
        }
    }
}

fn near_edge(rng: &mut Rng) -> u32 {
    EDGES[rng.usize(..EDGES.len())].wrapping_add_signed(rng.i32(-5..6))
}

fn body(rng: &mut Rng) -> String {
    let all = [
        "h = h * 33 + i;",
        "h = (h ^ h >> 7) * 5 + 1;",
        "h += *p++;",
        "*q++ = h;",
        "*q++ = *p++ + h;",
        "h = h * 3 + p[0]; p += 3;",
    ];
    (0..rng.usize(1..4)).map(|_| all[rng.usize(..all.len())]).collect()
}

/// It prints a line for each function.
pub fn program(seed: u64, functions: usize) -> String {
    let (rng, mut calls) = (&mut Rng::with_seed(seed), String::new());
    let mut text =
        "#include <stdint.h>\n#include <stdio.h>\nuint8_t bytes[1 << 15];\nuint32_t words[1 << 14];\n".to_owned();
    for number in 0..functions {
        let step = STEPS[rng.usize(..STEPS.len())];
        let test = if step > 0 { ["!=", "!=", "<", "<", "<="] } else { ["!=", "!=", ">", ">", ">="] }[rng.usize(..5)];
        let own = Loop { step, test, is_signed: rng.bool(), tests_first: rng.u8(..3) > 0 };
        let fixed = rng.bool().then(|| near_edge(rng));
        let bound = fixed.map_or("n".to_owned(), |bound| format!("{bound}u"));
        let start = own.range(rng, fixed).filter(|_| fixed.is_some() && rng.bool()).map(|it| it.0);
        let start = start.map_or("first".to_owned(), |start| format!("{start}u"));
        let inner = match rng.u8(..5) {
            0 => format!(
                "for (const uint8_t *end = p + (first & 15); p != end; p++) {{ h = h * 9 + *p; *q++ = h; }} i = {start};"
            ),
            _ => format!("i = {start}; {}", own.around("i", &bound, &body(rng))),
        };
        let whole = match rng.u8(..4) {
            0 => format!("for (int j = 0; j < 5; j++) {{ {inner} h ^= j; }}"),
            1 => format!("uint32_t j = 1 + (n & 3); do {{ h++; {inner} }} while (--j);"),
            _ => inner,
        };
        let result = ["h", "h + i", "h + (uint32_t)(p - bytes)"][rng.usize(..3)];
        let _ = writeln!(
            text,
            "__attribute__((noinline)) uint32_t f{number}(uint32_t h, uint32_t first, uint32_t n, const uint8_t *p, uint32_t *q) \
             {{ uint32_t i;\n  {whole}\n  return {result}; }}"
        );
        for (first, bound) in (0..10).filter_map(|_| own.range(rng, fixed)) {
            let _ = writeln!(calls, "  h = f{number}(h, {first}u, {bound}u, bytes + (h & 7), words);");
        }
        let _ = writeln!(calls, "  show({number}, h);");
    }
    text + "__attribute__((noinline)) void show(int number, uint32_t h) {
  for (int i = 0; i < 700; i++) h = h * 31 + words[i];
  printf(\"f%d %08x\\n\", number, (unsigned)h);
}
int main(void) {
  uint32_t h = 1;
  for (int i = 0; i < 1 << 12; i++) bytes[i] = i * i / 7;
" + &calls
        + "}\n"
}
