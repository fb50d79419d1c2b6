//! Random instructions of the user's, with every operation at odd widths, `State`, loops, accesses, traps and jumps.

use fastrand::Rng;

const WIDTHS: [u32; 14] = [1, 3, 8, 12, 16, 24, 32, 32, 33, 64, 64, 65, 96, 128];
const BINARY: [&str; 8] = ["udiv", "urem", "sdiv", "srem", "umin", "umax", "smin", "smax"];
const SHIFTS: [&str; 4] = ["lshr", "ashr", "rotl", "rotr"];
const TESTS: [&str; 8] = ["ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

const SHARED: &str = r#"
def WIDE : State<100>;
def SMALL : State<5>;
def TABLE : State<24, 6> { let Init = [1, 2, 3]; }
def : Functions<[{
  fn steps(start: bits<12>) -> bits<12> {
    var n = start & 31;
    var count: bits<12> = 0;
    while ugt(n, 1) { n = if n[0] == 1 { n + 1 } else { lshr(n, 1) }; count = count + 1; }
    count
  }
}]>;
def BOX : State<24, 5> { let Init = [0xffffff, 0, 0x123456]; }
class Random<int code_, code semantics>
    : RVInstR<code_, 0, OPC_CUSTOM_3, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "random" # code_, "$rd, $rs1, $rs2"> {
  let Semantics = semantics;
}
"#;

/// What runs the instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Simulator,
    /// It has no memory, floating point or `pc`.
    Unit,
}

struct Writer<'r> {
    runner: Runner,
    random: &'r mut Rng,
    xlen: u32,
    /// The width of each variable, from `v0` up.
    variables: Vec<u32>,
}

fn resized(value: &str, from: u32, to: u32, extension: &str) -> String {
    format!("{}({value}, {to})", if to < from { "trunc" } else { extension })
}

impl Writer<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn leaf(&mut self, bits: u32) -> String {
        let (extension, variable) = (self.pick(&["zext", "sext"]), self.random.usize(..self.variables.len() + 1));
        let (value, from) = match self.random.u8(..9) {
            0 => {
                (format!("zext({}, 128)", self.pick(&[0, 1, 2, 7, 31, 64, 255, u128::MAX, 1 << 127, 0x8000_0000])), 128)
            }
            1 => ("WIDE".to_owned(), 100),
            2 => ("SMALL".to_owned(), 5),
            3 => ("TABLE[rs2[1:0]]".to_owned(), 24),
            4 if self.runner == Runner::Unit => ("BOX[urem(rs1[7:0], 5)]".to_owned(), 24),
            4 => (self.pick(&["retired()", "zext(pc, 64)"]).to_owned(), 64),
            5 | 6 if variable < self.variables.len() => (format!("v{variable}"), self.variables[variable]),
            _ => (self.pick(&["rs1", "rs2"]).to_owned(), self.xlen),
        };
        resized(&value, from, bits, extension)
    }

    fn condition(&mut self, depth: u32) -> String {
        let bits = self.pick(&WIDTHS);
        let [a, b] = [(); 2].map(|()| self.value(bits, depth));
        match self.random.u8(..6) {
            0 => format!("({a} == {b})"),
            1 if depth > 0 => format!("({a} != {b} {} {})", self.pick(&["&&", "||"]), self.condition(depth - 1)),
            _ => format!("{}({a}, {b})", self.pick(&TESTS)),
        }
    }

    fn address(&mut self) -> String {
        match self.random.u8(..8) {
            // Now and then this one is not mapped.
            0 => format!("if {} == 0 {{ rs1 }} else {{ X8 }}", self.value(6, 1)),
            1..4 => format!("X8 + zext({}, XLEN)", self.value(5, 1)),
            _ => format!("X8 + {}", self.random.u8(..32)),
        }
    }

    fn float(&mut self, bits: u32, depth: u32) -> String {
        let (mode, other) = (self.pick(&["", "", ", 0", ", 1", ", 3"]), self.pick(&[32, 64]));
        let Some(depth) = depth.checked_sub(1) else {
            return format!("{}({}, {bits}{mode})", self.pick(&["sitofp", "uitofp"]), self.value(other, 0));
        };
        let [a, b, c] = [(); 3].map(|()| self.float(bits, depth));
        match self.random.u8(..8) {
            0 => format!("fma({a}, {b}, {c}{mode})"),
            1 => format!("fsqrt({a}{mode})"),
            2 => format!("{}({a}, {b})", self.pick(&["fmin", "fmax"])),
            3 => format!("fcvt({}, {bits}{mode})", self.float(96 - bits, depth)),
            4 => self.value(bits, depth),
            _ => format!("{}({a}, {b}{mode})", self.pick(&["fadd", "fsub", "fmul", "fdiv"])),
        }
    }

    fn value(&mut self, bits: u32, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(bits) };
        let (other, extension, format) = (self.pick(&WIDTHS), self.pick(&["zext", "sext"]), self.pick(&[32, 64]));
        let a = self.value(bits, depth);
        match self.random.u8(..16) {
            0 => format!("({}{a})", self.pick(&["-", "~"])),
            1 => format!("{}({a})", self.pick(&["clz", "ctz", "popcount"])),
            2 if bits.is_multiple_of(8) => format!("bswap({a})"),
            3 | 4 => format!("{}({a}, {})", self.pick(&BINARY), self.value(bits, depth)),
            5 => format!("({a} << {})", self.value(other.min(7), depth)),
            6 | 7 => format!("{}({a}, {})", self.pick(&SHIFTS), self.value(other, depth)),
            8 => format!("(if {} {{ {a} }} else {{ {} }})", self.condition(depth), self.value(bits, depth)),
            9 => {
                let low = self.random.u32(..other);
                resized(&format!("{}[{}:{low}]", self.value(other, depth), other - 1), other - low, bits, extension)
            }
            10..=12 if self.runner == Runner::Unit => {
                format!("({a} {} {})", self.pick(&["+", "&", "|", "^"]), self.leaf(bits))
            }
            10 => {
                let size = self.pick(&[8, 16, 24, 32, 64, 128]);
                resized(&format!("load({}, {size})", self.address()), size, bits, extension)
            }
            11 => resized(&self.float(format, depth), format, bits, extension),
            12 => {
                let (cut, mode) = (self.pick(&["fptosi", "fptoui"]), self.pick(&["", ", 1", ", 1"]));
                let size = self.pick(&[8, 32, 64]);
                resized(&format!("{cut}({}, {size}{mode})", self.float(format, depth)), size, bits, extension)
            }
            13 => resized(&format!("steps({})", self.value(12, depth)), 12, bits, extension),
            _ => format!("({a} {} {})", self.pick(&["+", "-", "*", "&", "|", "^"]), self.value(bits, depth)),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        let (size, variable) = (self.pick(&[8, 16, 24, 32, 64, 128]), self.random.usize(..self.variables.len()));
        match self.random.u8(..if depth == 0 { 8 } else { 11 }) {
            0 => format!("WIDE = WIDE + {};", self.value(100, 2)),
            1 => format!("SMALL = {};", self.value(5, 2)),
            2 => format!(
                "TABLE[umin({}, if {} == 0 {{ 7 }} else {{ 5 }})] = {};",
                self.value(3, 1),
                self.leaf(4),
                self.value(24, 1)
            ),
            3 | 4 if self.runner == Runner::Unit => format!("WIDE = rotl(WIDE, 7) ^ {};", self.value(100, 1)),
            3 | 4 => format!("store({}, {});", self.address(), self.value(size, 1)),
            5 => format!(
                "if {} == 3 {{ trap({}); }}",
                self.value(6, 1),
                self.pick(&["Illegal", "Breakpoint", "Misaligned"])
            ),
            6 | 7 => format!("v{variable} = {};", self.value(self.variables[variable], 2)),
            8 => format!(
                "var n = {}; while n != 0 {{ n = n - 1; if n != 5 {{ {} }} }}",
                self.leaf(3),
                self.statement(depth - 1)
            ),
            _ => format!(
                "if {} {{ {} }} else {{ {} }}",
                self.condition(1),
                self.statement(depth - 1),
                self.statement(depth - 1)
            ),
        }
    }

    fn semantics(&mut self) -> String {
        let mut text = String::new();
        for index in 0..2 {
            let bits = self.pick(&WIDTHS);
            text += &format!("var v{index}: bits<{bits}> = {};\n", self.value(bits, 2));
            self.variables.push(bits);
        }
        for _ in 0..self.random.u8(..4) {
            text += &(self.statement(2) + "\n");
        }
        if self.random.u8(..8) == 0 && self.runner == Runner::Simulator {
            text += &format!("if {} {{ pc = pc + {}; }}\n", self.condition(1), self.pick(&["8", "4 + (rs1 & 4)"]));
        }
        let mixed = (0..2).map(|index| {
            let bits = self.variables[index];
            resized(&format!("v{index} ^ lshr(v{index}, {})", bits / 2 + 1), bits, self.xlen, "zext")
        });
        text + &format!("rd = {};", mixed.collect::<Vec<_>>().join(" + "))
    }
}

pub fn definitions(random: &mut Rng, xlen: u32, count: usize, runner: Runner) -> String {
    let each = (0..count).map(|index| {
        let semantics = Writer { runner, random, xlen, variables: Vec::new() }.semantics();
        let field = match runner {
            Runner::Simulator => "Uses = [X8]".to_owned(),
            Runner::Unit => format!("Latency = {}", random.u8(1..4)),
        };
        format!("let {field} in def RANDOM{index} : Random<{index}, [{{\n{semantics}\n}}]>;\n")
    });
    SHARED.to_owned() + &each.collect::<String>()
}
