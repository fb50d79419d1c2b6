//! A shape in the language of `Semantics`, and as a mnemonic.

use isakit_compiler::internal::Op;

use super::shape::Part;

/// How many operations a mnemonic names.
const MOST_WORDS: usize = 4;

/// What a shape's leaves are written as.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub inputs: &'a [&'static str],
    pub slots: &'a [String],
    /// The full text of each value that has a variable: `t1`, `t2` and so on.
    pub variables: &'a [String],
    pub word: u32,
}

struct Use<'p> {
    part: &'p Part,
    text: String,
    is_repeated: bool,
}

pub fn number(value: i64, word: u32) -> String {
    if (-2048..256).contains(&value) {
        value.to_string()
    } else {
        format!("{:#x}", value as u64 & (u64::MAX >> (64 - word)))
    }
}

fn infix(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::Add => "+",
        Op::Sub => "-",
        Op::Mul => "*",
        Op::And => "&",
        Op::Or => "|",
        Op::Xor => "^",
        Op::Shl => "<<",
        _ => return None,
    })
}

/// How many bits a load or a store moves.
fn access_bits(op: Op, word: u32) -> u32 {
    match op {
        Op::Truncstorei8 => 8,
        Op::Truncstorei16 => 16,
        Op::Truncstorei32 => 32,
        _ => op.extending_load().map_or(word, |(bits, _)| bits),
    }
}

impl Names<'_> {
    /// A `let` for each value that is used twice, and the `variables` that those make.
    pub fn shared(&self, root: &Part) -> (String, Vec<String>) {
        let mut uses = Vec::new();
        self.count_uses(root, &mut uses);
        let (mut statements, mut variables) = (String::new(), Vec::new());
        for Use { part, text, .. } in uses.into_iter().filter(|it| it.is_repeated && it.text.contains(' ')) {
            let value = Names { variables: &variables, ..*self }.text(part);
            variables.push(text);
            statements += &format!("let t{} = {value}; ", variables.len());
        }
        (statements, variables)
    }

    fn count_uses<'p>(&self, part: &'p Part, uses: &mut Vec<Use<'p>>) {
        let Part::Node(_, operands) = part else { return };
        if operands.is_empty() {
            return;
        }
        let text = self.text(part);
        if let Some(earlier) = uses.iter_mut().find(|it| it.text == text) {
            earlier.is_repeated = true;
        } else {
            operands.iter().for_each(|operand| self.count_uses(operand, uses));
            uses.push(Use { part, text, is_repeated: false });
        }
    }

    /// A value of one word, or the statement of a store.
    pub fn text(&self, part: &Part) -> String {
        let full = (!self.variables.is_empty()).then(|| Self { variables: &[], ..*self }.text(part));
        if let Some(index) = self.variables.iter().position(|it| Some(it) == full.as_ref()) {
            return format!("t{}", index + 1);
        }
        let (op, operands) = match part {
            Part::Input(index) => return self.inputs[*index].to_owned(),
            Part::Slot(index) => return self.slots[*index].clone(),
            Part::Literal(value) => return number(*value, self.word),
            Part::Node(op, operands) => (*op, operands),
        };
        if let Some(sign) = infix(op) {
            // An offset of zero is no part of the text.
            let terms = operands.iter().map(|it| self.operand(it)).enumerate();
            let terms: Vec<_> =
                terms.filter(|(index, text)| *index == 0 || op != Op::Add || text != "0").map(|it| it.1).collect();
            return match (&terms[..], op, &operands[0]) {
                ([_], _, only) => self.text(only),
                ([_, amount], Op::Shl, value) => format!("{} << {amount}", self.sized(value, Self::operand)),
                _ => terms.join(&format!(" {sign} ")).replace("+ -", "- "),
            };
        }
        let (first, bits) = (self.sized(&operands[0], Self::text), access_bits(op, self.word));
        let second = || self.text(&operands[1]);
        let wide = |extend: &str| {
            format!("{extend}({first}, 2 * XLEN) * {extend}({}, 2 * XLEN)", self.sized(&operands[1], Self::text))
        };
        match (op, operands.get(1)) {
            _ if op.compares() => format!("zext({}, XLEN)", self.condition(part)),
            (Op::SextInreg, Some(&Part::Node(Op::Narrow(bits), _))) => format!("sext(trunc({first}, {bits}), XLEN)"),
            (Op::Mulhs, _) => format!("({})[2 * XLEN - 1 : XLEN]", wide("sext")),
            (Op::Mulhu, _) => format!("({})[2 * XLEN - 1 : XLEN]", wide("zext")),
            (Op::Load, _) => format!("load({first}, XLEN)"),
            (Op::Sextloadi8 | Op::Sextloadi16 | Op::Sextloadi32, _) => format!("sext(load({first}, {bits}), XLEN)"),
            (_, None) => format!("zext(load({first}, {bits}), XLEN)"),
            (Op::Store, _) => format!("store({}, {first});", second()),
            _ if op.is_access() => format!("store({}, trunc({first}, {bits}));", second()),
            (Op::Srl, _) => format!("lshr({first}, {})", second()),
            (Op::Sra, _) => format!("ashr({first}, {})", second()),
            _ => format!("{}({first}, {})", format!("{op:?}").to_lowercase(), second()),
        }
    }

    /// A comparison, as one bit.
    pub fn condition(&self, part: &Part) -> String {
        let Part::Node(op, operands) = part else { return format!("{} != 0", self.text(part)) };
        let call =
            |name: &str| format!("{name}({}, {})", self.sized(&operands[0], Self::text), self.text(&operands[1]));
        let between =
            |sign| format!("{} {sign} {}", self.sized(&operands[0], Self::operand), self.operand(&operands[1]));
        match format!("{op:?}").strip_prefix("Set") {
            Some("eq") => between("=="),
            Some("ne") => between("!="),
            Some(test) if test.starts_with('u') => call(test),
            Some(test) => call(&format!("s{test}")),
            None => format!("{} != 0", self.operand(part)),
        }
    }

    fn operand(&self, part: &Part) -> String {
        let text = self.text(part);
        let is_bare = !matches!(part, Part::Node(op, _) if infix(*op).is_some()) || !text.contains(' ');
        if is_bare { text } else { format!("({text})") }
    }

    /// Where no width flows in, a number needs one of its own.
    fn sized(&self, part: &Part, write: fn(&Self, &Part) -> String) -> String {
        let text = write(self, part);
        match text.chars().next().filter(|_| !matches!(part, Part::Node(..))) {
            Some('-') => format!("sext({text}, XLEN)"),
            Some('0'..='9') => format!("zext({text}, XLEN)"),
            _ => text,
        }
    }
}

/// A word for each kind of operation, in the order in which they happen. An address's offset has none.
pub fn words(part: &Part, word: u32) -> Vec<String> {
    fn add(part: &Part, is_address: bool, word: u32, all: &mut Vec<String>) {
        let Part::Node(op, operands) = part else { return };
        for (index, operand) in operands.iter().enumerate() {
            add(operand, op.is_access() && index + 1 == operands.len(), word, all);
        }
        let size = ["b", "h", "w", "d"][access_bits(*op, word).ilog2() as usize - 3];
        let own = match (op, &operands[..]) {
            (Op::Add, [_, Part::Slot(_)]) if is_address => return,
            (Op::Narrow(_), _) | (Op::And, [_, Part::Literal(_)]) => return,
            (Op::Zextloadi8 | Op::Zextloadi16 | Op::Zextloadi32, _) => format!("l{size}u"),
            (_, [_]) if op.is_access() => format!("l{size}"),
            _ if op.is_access() => format!("s{size}"),
            (Op::SextInreg, _) => "sext".to_owned(),
            _ => format!("{op:?}").to_lowercase().trim_start_matches("set").to_owned(),
        };
        all.retain(|earlier| *earlier != own);
        all.push(own);
    }
    let mut all = Vec::new();
    add(part, false, word, &mut all);
    all.split_off(all.len().saturating_sub(MOST_WORDS))
}
