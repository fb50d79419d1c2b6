//! Register files and immediates, each with the field of each legal value worked out here.

use super::Writer;
use super::code::{Named, Role};
use super::draft::Kind;
use super::names::Quoted;

/// A value, as assembly and TableGen write it, and the field that holds it.
#[derive(Clone)]
pub struct Choice {
    pub text: String,
    pub literal: String,
    pub number: i64,
    pub field: u64,
}

#[derive(Clone)]
pub struct OperandType {
    pub name: Quoted,
    /// Of its field.
    pub width: usize,
    pub sort: Sort,
    pub legal: Vec<Choice>,
    pub illegal: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Register(ValueType),
    Keyword,
    Number,
    Distance,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ValueType {
    Word,
    Int(u32),
    Float(u32),
}

impl ValueType {
    pub fn record(self) -> String {
        match self {
            Self::Word => "iPTR".to_owned(),
            Self::Int(bits) => format!("i{bits}"),
            Self::Float(bits) => format!("f{bits}"),
        }
    }

    pub fn bits(self, word: u32) -> u32 {
        match self {
            Self::Word => word,
            Self::Int(bits) | Self::Float(bits) => bits,
        }
    }
}

impl OperandType {
    pub fn record(&self) -> String {
        self.name.cast("DAGOperand")
    }

    pub fn is_register(&self) -> bool {
        matches!(self.sort, Sort::Register(_))
    }

    /// Whether all its values lie in a signed number of `bits` bits. Its first and last are its least and greatest.
    pub fn fits(&self, bits: u32) -> bool {
        self.legal.iter().all(|choice| matches!(choice.number >> (bits - 1), -1 | 0))
    }
}

fn number(value: i64, field: u64) -> Choice {
    Choice { text: value.to_string(), literal: value.to_string(), number: value, field }
}

impl Writer {
    /// A class of all the file's registers, which it returns, and one of some. `parts` gives each register's `SubRegs`,
    /// and `fields` is the body of a class.
    fn registers(&mut self, ty: ValueType, numbers: &[u64], parts: &[&[Choice]], fields: &str) -> OperandType {
        let width = numbers.iter().map(|number| (number ^ numbers[0]).max(1).ilog2() as usize + 1).max().unwrap();
        let (mut records, mut legal) = (String::new(), Vec::new());
        for (index, &number) in numbers.iter().enumerate() {
            let name = if self.dice.one_in(2) { self.dice.plain_record() } else { self.dice.record() };
            let [own, other] = ["", "x"].map(|mark| Quoted(self.dice.operand_token(format!("{mark}{number}"))));
            let others = if self.dice.one_in(2) { other.to_string() } else { String::new() };
            let parts = parts.get(index).into_iter().copied().flatten().map(|part| part.literal.as_str());
            records += &format!(
                "def {name} : Register<{own}, [{others}]> {{ let HWEncoding = {number}; let SubRegs = [{}]; let isConstant = {}; }} ",
                Vec::from_iter(parts).join(", "),
                self.dice.one_in(6) && matches!(ty, ValueType::Int(_)),
            );
            if name.0.chars().all(|character| character.is_ascii_alphabetic()) {
                self.implicit.push(Named { name: name.0.clone(), bits: ty.bits(self.word), role: Role::Value });
            }
            let field = number & ((1 << width) - 1);
            legal.push(Choice { text: own.0, literal: name.cast("Register"), number: number as i64, field });
        }
        for count in [self.dice.rng.usize(1..=legal.len()), legal.len()] {
            let (mut name, (inside, outside)) = (self.dice.record(), legal.split_at(count));
            let members = Vec::from_iter(inside.iter().map(|choice| choice.literal.as_str())).join(", ");
            records +=
                &format!("def {name} : RegisterClass<\"\", [{}], 8, (add {members})> {{ {fields} }} ", ty.record());
            if self.dice.one_in(4) {
                let class = std::mem::replace(&mut name, self.dice.record()).cast("RegisterClass");
                records += &format!("def {name} : RegisterOperand<{class}>; ");
            }
            let illegal = outside.iter().map(|choice| choice.text.clone()).collect();
            self.types.push(OperandType { name, width, sort: Sort::Register(ty), legal: inside.to_vec(), illegal });
        }
        self.draft.add(Kind::Registers, records);
        self.types.last().unwrap().clone()
    }

    /// Four registers, of which none is a constant.
    pub fn full_register_file(&mut self, ty: ValueType) -> OperandType {
        self.registers(ty, &[0, 1, 2, 3], &[], "")
    }

    /// One with gaps, and perhaps another that its registers are parts of.
    pub fn register_file(&mut self) {
        let (bits, base, last) =
            (self.dice.pick(&[1, 8, 16, 32, 64]), self.dice.pick(&[0, 0, 8, 256]), self.dice.rng.u64(1..8));
        let numbers: Vec<_> =
            (0..=last).filter(|&number| number == 1 || !self.dice.one_in(4)).map(|number| base + number).collect();
        let (count, local) = (self.dice.rng.usize(1..=4), self.dice.word());
        let boxing = format!(
            "let Box = [{{ let {local} = Part; concat(~{local}, {local}) }}]; let Unbox = [{{ trunc(Whole, {bits}) }}];"
        );
        let fields = if bits > 1 && count == 1 { self.dice.pick(&["", &boxing]) } else { "" };
        let parts = self.registers(ValueType::Int(bits), &numbers, &[], fields).legal;
        if bits > 1 && count <= parts.len().min(2) {
            let parts: Vec<_> = parts.chunks_exact(count).collect();
            self.registers(ValueType::Int(2 * bits), &numbers[..parts.len()], &parts, "");
        }
    }

    /// `Bias`, `Shift`, `Min`, `Max`, `Align` and `Exclude`, on a field of any width.
    pub fn linear_immediate(&mut self) {
        let dice = &mut self.dice;
        let (width, is_signed) =
            (if dice.one_in(6) { dice.rng.usize(10..=27) } else { dice.rng.usize(1..=7) }, dice.one_in(2));
        let (bias, shift) = (dice.pick(&[0, 0, 1, -8, 12]), dice.pick(&[0, 0, 0, 1, 3, 33]));
        let (first, mask) = (if is_signed { -(1_i64 << (width - 1)) } else { 0 }, (1_i64 << width) - 1);
        let mut fields: Vec<_> = (0..64).map(|_| first + dice.rng.i64(0..=mask)).chain([first, first + mask]).collect();
        fields.sort_unstable();
        fields.dedup();
        let all: Vec<_> = fields.iter().map(|field| number((field << shift) + bias, (field & mask) as u64)).collect();
        let [kept, other, hole] = [(); 3].map(|()| dice.pick(&all).number);
        let (min, max) = dice.pick(&[(kept.min(other), kept.max(other)), (all[0].number, all[all.len() - 1].number)]);
        let align = Some(dice.pick(&[1, 1, 2, 3, 4])).filter(|align| kept % align == 0).unwrap_or(1);
        let exclude = Vec::from_iter((hole != kept && dice.one_in(2)).then_some(hole));
        let is_legal = |value| (min..=max).contains(&value) && value % align == 0 && !exclude.contains(&value);
        let (mut legal, illegal): (Vec<_>, Vec<_>) = all.into_iter().partition(|choice| is_legal(choice.number));
        let illegal = illegal.into_iter().map(|choice| choice.number).chain([min - 1, max + 1]);
        let (name, sort) = (dice.record(), if dice.one_in(8) { Sort::Distance } else { Sort::Number });
        let mut records = format!(
            "def {name} : ImmediateOperand<{width}, {is_signed}> {{ let Bias = {bias}; let Shift = {shift}; let Min = {min}; \
             let Max = {max}; let Align = {align}; let Exclude = {exclude:?}; let PCRel = {}; let Default = {}; }} ",
            sort == Sort::Distance,
            dice.pick(&["?", "?", &kept.to_string()]),
        );
        if dice.one_in(4) {
            legal[0].text = dice.operand_token(0);
            records += &named_value(&name, &legal[0]);
        }
        let illegal = illegal.map(|value| value.to_string()).collect();
        self.add_immediate(records, OperandType { name, width, sort, legal, illegal });
    }

    pub fn keyword_immediate(&mut self) {
        let (name, width) = (self.dice.record(), self.dice.rng.usize(1..=3));
        let (bias, mut legal) = (self.dice.pick(&[0, 0, -3, 1 << 40]), Vec::<Choice>::new());
        for field in 0..1 << width {
            let text = if self.dice.one_in(2) { self.dice.word() } else { self.dice.operand_token(field) };
            let is_new = legal.iter().all(|other| !other.text.eq_ignore_ascii_case(&text));
            if is_new && (legal.is_empty() || !self.dice.one_in(4)) {
                legal.push(Choice { text, ..number(bias + field as i64, field) });
            }
        }
        let default = self.dice.pick(&["?", &legal[0].literal]);
        let records = format!(
            "def {name} : ImmediateOperand<{width}, false> {{ let NamesOnly = true; let Bias = {bias}; let Default = {default}; }} {}",
            legal.iter().map(|choice| named_value(&name, choice)).collect::<String>(),
        );
        self.add_immediate(records, OperandType { name, width, sort: Sort::Keyword, legal, illegal: Vec::new() });
    }

    /// `Encode` and `Decode` flip some bits, and an `ImmLeaf` refuses 1.
    pub fn coded_immediate(&mut self) {
        let (name, width, local) = (self.dice.record(), self.dice.rng.usize(1..=6), self.dice.word());
        let flipped = self.dice.rng.u64(..1 << width);
        let code = format!("[{{ let {local} = Imm; {local} ^ {flipped} }}]");
        let records = format!(
            "def {name} : ImmediateOperand<{width}, false>, ImmLeaf<iPTR, [{{ Imm != 1 }}]> {{ let Encode = {code}; let Decode = {code}; }}"
        );
        let legal =
            (0..1 << width).filter(|&value| value != 1).map(|value| number(value as i64, value ^ flipped)).collect();
        let illegal = vec!["1".to_owned(), (1 << width).to_string()];
        self.add_immediate(records, OperandType { name, width, sort: Sort::Number, legal, illegal });
    }

    /// Every value of `width` bits.
    pub fn plain_immediate(&mut self, width: usize) -> OperandType {
        let (name, legal) = (self.dice.record(), (0..1 << width).map(|value| number(value as i64, value)).collect());
        let ty = OperandType { name, width, sort: Sort::Number, legal, illegal: vec!["-1".to_owned()] };
        self.add_immediate(format!("def {} : ImmediateOperand<{width}, false>;", ty.name), ty.clone());
        ty
    }

    fn add_immediate(&mut self, records: String, ty: OperandType) {
        self.draft.add(Kind::Immediate, records);
        self.types.push(ty);
    }
}

fn named_value(operand: &Quoted, choice: &Choice) -> String {
    format!(
        "def : NamedValue<{}, {}, {}>; ",
        operand.cast("ImmediateOperand"),
        Quoted(choice.text.clone()),
        choice.number
    )
}
