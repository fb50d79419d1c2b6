//! Seeded random instruction sets with odd names, each with golden lines worked out here from its layout.

use std::fmt::Write;

use fastrand::Rng;

const NAMES: [&str; 24] = [
    "type", "Self", "self", "fn", "word", "field", "Inst", "Gpr", "Some", "Ok", "foo", "operands", "raw", "value",
    "gen", "x", "X", "a_b", "aB", "_1", "crate", "Isa", "u64", "decode",
];
const ODD_TEXT: [&str; 6] = ["", "*/", "{{ x }}", "\\\"", "`", "<script>"];

/// A legal value as assembly writes it, and the field that holds it.
struct Choice {
    text: String,
    field: u64,
}

struct OperandType {
    name: String,
    width: usize,
    legal: Vec<Choice>,
    illegal: Vec<String>,
}

pub struct RandomIsa {
    pub isa: String,
    pub golden: String,
    random: Rng,
    size: usize,
    big_endian: bool,
    types: Vec<OperandType>,
    /// The positions of the bits that tell instructions apart.
    opcode: Vec<usize>,
}

impl RandomIsa {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (size, big_endian, word) = (random.usize(2..=8), random.bool(), [16, 32, 64][random.usize(..3)]);
        let isa =
            format!("include \"isakit/core.isa\"\ndef : Target<{word}, {size}> {{ let BigEndian = {big_endian}; }}\n");
        let mut opcode: Vec<_> = (0..8 * size).collect();
        random.shuffle(&mut opcode);
        opcode.truncate(6);
        let mut this = Self { isa, golden: String::new(), random, size, big_endian, types: Vec::new(), opcode };
        (0..3).for_each(|index| this.register_file(index));
        (0..24).for_each(|index| this.immediate(index));
        (0..48).for_each(|index| this.instruction(index));
        this
    }

    /// Different for each `index`, in a way that a change of case may erase.
    fn record_name(&mut self, kind: &str, index: usize) -> String {
        let suffix = if index < NAMES.len() && kind.is_empty() {
            String::new()
        } else {
            format!("{kind}{}", "_".repeat(index + 1))
        };
        let name = NAMES[index % NAMES.len()];
        format!("{name}{}{suffix}", ODD_TEXT[self.random.usize(..ODD_TEXT.len())])
    }

    fn register_file(&mut self, file: usize) {
        let width = self.random.usize(1..=4);
        let numbers: Vec<u64> = (0..1 << width).filter(|&number| number == 1 || self.random.u8(..4) > 0).collect();
        let mut members = Vec::new();
        for &number in &numbers {
            let name = self.record_name(&format!("r{file}"), number as usize);
            writeln!(self.isa, "def \"{name}\" : Register<\"r{file}_{number}\"> {{ let HWEncoding = {number}; }}")
                .unwrap();
            members.push(format!("!cast<Register>(\"{name}\")"));
        }
        for count in [numbers.len(), self.random.usize(1..=numbers.len())] {
            let name = self.record_name("c", self.types.len());
            writeln!(
                self.isa,
                "def \"{name}\" : RegisterClass<\"\", [i16], 16, (add {})>;",
                members[..count].join(", ")
            )
            .unwrap();
            let choice = |&field: &u64| Choice { text: format!("r{file}_{field}"), field };
            let illegal = numbers[count..].iter().map(|number| choice(number).text).collect();
            self.types.push(OperandType { name, width, legal: numbers[..count].iter().map(choice).collect(), illegal });
        }
    }

    fn immediate(&mut self, index: usize) {
        let random = &mut self.random;
        let (width, signed) = (random.usize(1..=9), random.bool());
        let (bias, shift) = ([0, 0, 1, -8, 12][random.usize(..5)], [0, 0, 1, 3, 33][random.usize(..5)]);
        let first = if signed { -(1_i64 << (width - 1)) } else { 0 };
        let all: Vec<_> = (first..first + (1 << width))
            .map(|field| (field as u64 & ((1 << width) - 1), (field << shift) + bias))
            .collect();
        let mut pick = || all[random.usize(..all.len())].1;
        let (kept, other, hole) = (pick(), pick(), pick());
        let (min, max) =
            if random.bool() { (kept.min(other), kept.max(other)) } else { (all[0].1, all[all.len() - 1].1) };
        let align = [1, 2, 3, 4, 1][random.usize(..5)];
        let align = if kept % align == 0 { align } else { 1 };
        let exclude = Vec::from_iter((hole != kept && random.bool()).then_some(hole));
        let is_legal = |value: i64| (min..=max).contains(&value) && value % align == 0 && !exclude.contains(&value);
        let legal = all
            .iter()
            .filter(|(_, value)| is_legal(*value))
            .map(|&(field, value)| Choice { text: value.to_string(), field });
        let illegal = all.iter().map(|&(_, value)| value).filter(|&value| !is_legal(value)).chain([min - 1, max + 1]);
        let (legal, illegal) = (legal.collect(), illegal.map(|value| value.to_string()).collect());
        let name = self.record_name("i", index);
        writeln!(
            self.isa,
            "def \"{name}\" : ImmediateOperand<{width}, {signed}> {{ let Bias = {bias}; let Shift = {shift}; let Min = {min}; \
             let Max = {max}; let Align = {align}; let Exclude = {exclude:?}; }}"
        )
        .unwrap();
        self.types.push(OperandType { name, width, legal, illegal });
    }

    fn instruction(&mut self, index: usize) {
        let name = self.record_name("", index);
        let random = &mut self.random;
        let mut free: Vec<_> = (0..8 * self.size).filter(|bit| !self.opcode.contains(bit)).collect();
        if random.bool() {
            random.shuffle(&mut free);
        }
        let mut names: Vec<_> = NAMES.into_iter().filter(|name| !["field", "Inst"].contains(name)).collect();
        random.shuffle(&mut names);
        let (mut body, mut operands) = (String::new(), Vec::new());
        for name in &names[..random.usize(..10)] {
            let ty = &self.types[random.usize(..self.types.len())];
            if let Some(rest) = free.len().checked_sub(ty.width) {
                let positions = free.split_off(rest);
                write!(body, "bits<{}> {name}; ", ty.width).unwrap();
                positions
                    .iter()
                    .zip(0..)
                    .for_each(|(at, bit)| write!(body, "let Inst{{{at}}} = {name}{{{bit}}}; ").unwrap());
                operands.push((name, ty, positions));
            }
        }
        let scatter = |value: u64, positions: &[usize]| {
            positions.iter().zip(0..).map(|(at, bit)| ((value >> bit) & 1) << at).sum::<u64>()
        };
        let fixed = scatter(index as u64, &self.opcode) | scatter(random.u64(..), &free);
        free.iter()
            .chain(&self.opcode)
            .for_each(|at| write!(body, "let Inst{{{at}}} = {}; ", (fixed >> at) & 1).unwrap());
        let ins: Vec<_> =
            operands.iter().map(|(name, ty, _)| format!("!cast<DAGOperand>(\"{}\"):${name}", ty.name)).collect();
        let syntax: Vec<_> = operands.iter().map(|(name, ..)| format!("${name}")).collect();
        writeln!(
            self.isa,
            "def \"{name}\" : Instruction {{ bits<{}> Inst; {body} let OutOperandList = (outs); let InOperandList = (ins {}); \
             let AsmString = \"op.{index} {}\"; }}",
            8 * self.size,
            ins.join(", "),
            syntax.join(", ")
        )
        .unwrap();
        for _ in 0..6 {
            let choices: Vec<_> = operands.iter().map(|(_, ty, _)| &ty.legal[random.usize(..ty.legal.len())]).collect();
            let word = fixed
                | operands
                    .iter()
                    .zip(&choices)
                    .map(|((.., positions), choice)| scatter(choice.field, positions))
                    .sum::<u64>();
            let mut bytes: Vec<_> = word.to_le_bytes()[..self.size].iter().map(|byte| format!("{byte:#04x}")).collect();
            if self.big_endian {
                bytes.reverse();
            }
            let mut texts: Vec<_> = choices.iter().map(|choice| choice.text.as_str()).collect();
            writeln!(self.golden, "op.{index} {} # encoding: [{}]", texts.join(", "), bytes.join(",")).unwrap();
            if let Some((position, (_, ty, _))) = random.choice(operands.iter().enumerate())
                && let Some(illegal) = random.choice(&ty.illegal)
            {
                texts[position] = illegal;
                writeln!(self.golden, "op.{index} {} # error: it must be", texts.join(", ")).unwrap();
            }
        }
    }
}
