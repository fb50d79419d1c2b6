//! Where an instruction's bits lie and how it is written, and the golden lines that follow from that.

use super::Writer;
use super::names::{Dice, Quoted};
use super::operands::{Choice, OperandType};

const OPCODE_BITS: usize = 7;
/// What stands between operands, with a `§` after each.
const SEPARATORS: &str = ", §, §, §, §,§ , §(§), § + §-§*§:§\"§<<§, [§], §, {§}, §, $§, */ §, `§, \\ | ' <b> §";

/// The instructions of one size.
#[derive(Clone)]
pub struct Format {
    size: usize,
    /// The bits that announce the size, and what they hold.
    tag: Vec<usize>,
    announcement: u64,
    /// The bits that tell instructions apart.
    opcode: Vec<usize>,
    /// The others.
    pub free: Vec<usize>,
}

/// A target's formats from the smallest up, and the fields of its `Target` that tell them apart.
pub fn formats(dice: &mut Dice, is_big_endian: bool) -> (usize, String, Vec<Format>) {
    let parcel = dice.pick(&[1, 1, 2, 2, 3, 4, 5, 6, 7, 8]);
    let mut sizes: Vec<_> = (2..=8).filter(|size| size % parcel == 0).collect();
    dice.rng.shuffle(&mut sizes);
    sizes = if parcel > 2 { vec![parcel] } else { sizes[..4].to_vec() };
    let low = dice.rng.usize(..8 * parcel - 1);
    let arms: String = sizes.iter().zip(0..).map(|(size, tag)| format!("if tag == {tag} {{ {size} }} else ")).collect();
    let rule = format!("let Length = [{{ let tag = Parcel[{}:{low}]; {arms}{{ 0 }} }}];", low + 1);
    let format = |(&size, announcement): (&usize, u64)| {
        let first = low + if is_big_endian { 8 * (size - parcel) } else { 0 };
        let tag = if parcel > 2 { Vec::new() } else { vec![first, first + 1] };
        let mut free: Vec<_> = (0..8 * size).filter(|bit| !tag.contains(bit)).collect();
        dice.rng.shuffle(&mut free);
        let opcode = free.split_off(free.len() - OPCODE_BITS);
        free.sort_unstable();
        Format { size, tag, announcement, opcode, free }
    };
    let mut formats: Vec<_> = sizes.iter().zip(0..).map(format).collect();
    formats.sort_by_key(|format| format.size);
    (parcel, if parcel > 2 { String::new() } else { rule }, formats)
}

#[derive(Clone)]
pub struct Operand {
    pub name: String,
    pub ty: OperandType,
    pub is_output: bool,
}

#[derive(Clone)]
struct Placed {
    operand: Operand,
    /// Of each bit of its field.
    positions: Vec<usize>,
    /// Where its lowest bit is once more.
    copy: Option<usize>,
}

impl Placed {
    fn holding(&self, field: u64) -> u64 {
        scatter(field, &self.positions) | scatter(field, self.copy.as_slice())
    }
}

fn scatter(value: u64, positions: &[usize]) -> u64 {
    positions.iter().zip(0..).map(|(at, bit)| ((value >> bit) & 1) << at).sum()
}

/// A mnemonic, and the text before each operand.
#[derive(Clone)]
pub struct Syntax {
    pub mnemonic: String,
    pub separators: Vec<&'static str>,
}

impl Syntax {
    pub fn line<'a>(&self, operands: impl IntoIterator<Item = &'a str>) -> String {
        let operands = self.separators.iter().zip(operands).map(|(separator, operand)| format!("{separator}{operand}"));
        self.mnemonic.clone() + &operands.collect::<String>()
    }

    pub fn asm_string(&self, operands: &[Operand]) -> Quoted {
        let escaped = |text: &str| {
            ["\\", "$", "{", "|", "}"].iter().fold(text.to_owned(), |text, it| text.replace(it, &format!("\\{it}")))
        };
        let operands = self.separators.iter().zip(operands);
        let operands = operands.map(|(separator, operand)| format!("{}${{{}}}", escaped(separator), operand.name));
        Quoted(escaped(&self.mnemonic) + &operands.collect::<String>())
    }
}

#[derive(Clone)]
pub struct Instruction {
    pub name: Quoted,
    pub syntax: Syntax,
    size: usize,
    fixed: u64,
    soft_fail: u64,
    /// The outputs come first.
    placed: Vec<Placed>,
    /// A further input, which is tied to the first output.
    pub tied: Option<Operand>,
}

impl Instruction {
    pub fn operands(&self) -> Vec<Operand> {
        self.placed.iter().map(|placed| placed.operand.clone()).collect()
    }

    pub fn inputs(&self) -> Vec<Operand> {
        self.tied.iter().cloned().chain(self.operands().into_iter().filter(|operand| !operand.is_output)).collect()
    }

    /// The same, with its last operand fixed.
    pub fn narrowed(&self, name: Quoted, syntax: Syntax, choice: &Choice) -> Self {
        let (last, placed) = self.placed.split_last().unwrap();
        Self {
            name,
            syntax,
            fixed: self.fixed | last.holding(choice.field),
            placed: placed.to_vec(),
            tied: None,
            ..*self
        }
    }

    /// `more` are further statements of the record's body.
    pub fn record(&self, more: &str) -> String {
        let mut bits: Vec<_> = (0..8 * self.size).map(|at| ((self.fixed >> at) & 1).to_string()).collect();
        let mut fields = String::new();
        for Placed { operand: Operand { name, ty, .. }, positions, copy } in &self.placed {
            fields += &format!("bits<{}> {name}; ", ty.width);
            for (&at, bit) in positions.iter().zip(0..).chain(copy.iter().zip([0])) {
                bits[at] = format!("{name}{{{bit}}}");
            }
        }
        bits.reverse();
        let (name, width, operands) = (&self.name, bits.len(), self.operands());
        match (&self.tied, operands.first().filter(|first| first.is_output)) {
            (Some(tied), Some(first)) => fields += &format!("let Constraints = \"${} = ${}\"; ", tied.name, first.name),
            (None, Some(first)) if self.fixed.is_multiple_of(3) => {
                fields += &format!("let Constraints = \"@earlyclobber ${}\"; ", first.name)
            }
            _ => {}
        }
        format!(
            "def {name} : Instruction {{ {fields}bits<{width}> Inst = {{ {} }}; bits<{width}> SoftFail = {:#0digits$b}; \
             let OutOperandList = (outs {}); let InOperandList = (ins {}); let AsmString = {}; {more} }} ",
            bits.join(", "),
            self.soft_fail,
            list(operands.iter().filter(|operand| operand.is_output)),
            list(&self.inputs()),
            self.syntax.asm_string(&operands),
            digits = width + 2,
        )
    }
}

/// As `GPR:$a, simm5:$b`.
pub fn list<'a>(operands: impl IntoIterator<Item = &'a Operand>) -> String {
    Vec::from_iter(operands.into_iter().map(|operand| format!("{}:${}", operand.ty.record(), operand.name))).join(", ")
}

impl Writer {
    pub fn syntax(&mut self, operands: usize) -> Syntax {
        self.mnemonics += 1;
        let all = Vec::from_iter(SEPARATORS.split_terminator('§'));
        let mut separators: Vec<_> = (0..operands).map(|_| self.dice.pick(&all)).collect();
        separators.first_mut().into_iter().for_each(|first| *first = self.dice.pick(&[" ", "\t", " (", " {"]));
        Syntax { mnemonic: self.dice.token(self.mnemonics), separators }
    }

    /// A new instruction, with as many of the operands as the format has room for.
    pub fn lay_out(&mut self, name: Quoted, format: &Format, operands: &[Operand]) -> Instruction {
        let (mut free, mut placed) = (format.free.clone(), Vec::new());
        if self.dice.one_in(2) {
            self.dice.rng.shuffle(&mut free);
        }
        for operand in operands {
            if let Some(rest) = free.len().checked_sub(operand.ty.width) {
                placed.push(Placed { operand: operand.clone(), positions: free.split_off(rest), copy: None });
            }
        }
        if let Some(first) = placed.first_mut().filter(|_| self.dice.one_in(6)) {
            first.copy = free.pop();
        }
        self.opcodes += 1;
        assert!(self.opcodes < 1 << OPCODE_BITS);
        let fixed = scatter(format.announcement, &format.tag)
            | scatter(self.opcodes, &format.opcode)
            | scatter(self.dice.rng.u64(..), &free);
        let soft_fail = scatter(self.dice.one_in(8).into(), &free);
        Instruction { name, syntax: self.syntax(placed.len()), size: format.size, fixed, soft_fail, placed, tied: None }
    }

    pub fn choices(&mut self, instruction: &Instruction) -> Vec<Choice> {
        instruction.placed.iter().map(|placed| self.dice.pick(&placed.operand.ty.legal)).collect()
    }

    /// The line for some operands, of which `syntax` may leave out the last.
    pub fn golden_line(&self, instruction: &Instruction, syntax: &Syntax, choices: &[Choice]) -> String {
        let fields = instruction.placed.iter().zip(choices).map(|(placed, choice)| placed.holding(choice.field));
        let word = fields.fold(instruction.fixed, |word, field| word | field);
        let mut bytes =
            Vec::from_iter(word.to_le_bytes()[..instruction.size].iter().map(|byte| format!("{byte:#04x}")));
        if self.is_big_endian {
            bytes.reverse();
        }
        let text = syntax.line(choices.iter().map(|choice| choice.text.as_str()));
        format!("{text} {} encoding: [{}]\n", self.comment, bytes.join(","))
    }

    /// Lines for operands that are `allowed`, and for the same with one that is illegal.
    pub fn golden_lines(&mut self, instruction: &Instruction, allowed: impl Fn(&[Choice]) -> bool) -> String {
        let mut lines = String::new();
        for _ in 0..4 {
            let choices = self.choices(instruction);
            if !allowed(&choices) {
                continue;
            }
            lines += &self.golden_line(instruction, &instruction.syntax, &choices);
            let mut texts: Vec<_> = choices.iter().map(|choice| choice.text.as_str()).collect();
            if let Some((position, placed)) = self.dice.rng.choice(instruction.placed.iter().enumerate())
                && let Some(illegal) = self.dice.rng.choice(&placed.operand.ty.illegal)
            {
                texts[position] = illegal;
                lines += &format!("{} {} error: it must be\n", instruction.syntax.line(texts), self.comment);
            }
        }
        lines
    }
}
