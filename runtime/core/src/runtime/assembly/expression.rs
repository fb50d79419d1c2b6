//! The expressions that stand for an immediate in assembly: numbers, labels and exact arithmetic.

use super::parse_error::{ParseError, Problem};

/// What a name in an operand stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, u8)]
#[non_exhaustive]
pub enum Symbol {
    /// Nothing: using it is an error.
    Undefined,
    /// A label at this address.
    Label(u64),
    /// A value that only the linker will know.
    Open,
    /// A number, as `.equ` gives one a name.
    Constant(i64),
}

/// A position in a line of assembly.
pub(crate) struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

/// Whether a character can be part of a name or a number.
pub fn is_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.' | '$')
}

impl<'a> Cursor<'a> {
    /// What is left, from the next token on.
    pub fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    /// Whether `token` comes next, in any case.
    pub fn sees(&mut self, token: &str) -> bool {
        self.rest().get(..token.len()).is_some_and(|next| next.eq_ignore_ascii_case(token))
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let seen = self.sees(token);
        self.at += if seen { token.len() } else { 0 };
        seen
    }

    /// The word that comes next, which may be empty.
    pub fn word(&mut self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(|character| !is_word(character)).unwrap_or(rest.len())]
    }

    /// An error at the next token.
    pub fn error(&mut self, problem: Problem) -> ParseError {
        let length = self.word().len().max(self.rest().chars().next().map_or(0, char::len_utf8));
        ParseError::new(problem, self.at..self.at + length)
    }
}

/// What an expression comes to.
#[derive(Clone, Copy)]
pub(crate) enum Value {
    Number(i128),
    Address(i128),
    Open,
}

#[derive(Clone, Copy)]
enum Operator {
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    Or,
    And,
    Xor,
    Add,
    Subtract,
}

impl Operator {
    const ALL: [Self; 10] = {
        use Operator::*;
        [Multiply, Divide, Remainder, ShiftLeft, ShiftRight, Or, And, Xor, Add, Subtract]
    };

    fn token(self) -> &'static str {
        ["*", "/", "%", "<<", ">>", "|", "&", "^", "+", "-"][self as usize]
    }

    /// The GNU assembler's precedence, which is not C's.
    fn precedence(self) -> u8 {
        match self {
            Self::Add | Self::Subtract => 1,
            Self::Or | Self::And | Self::Xor => 2,
            _ => 3,
        }
    }

    fn apply(self, left: Value, right: Value) -> Result<Value, Problem> {
        use Value::{Address, Number, Open};
        let value = match (self, left, right) {
            (_, Open, _) | (_, _, Open) => Some(Open),
            (Self::Add, Address(a), Number(b)) | (Self::Add, Number(a), Address(b)) => a.checked_add(b).map(Address),
            (Self::Subtract, Address(a), Number(b)) => a.checked_sub(b).map(Address),
            (Self::Subtract, Address(a), Address(b)) => a.checked_sub(b).map(Number),
            (_, Number(a), Number(b)) => self.on_numbers(a, b).map(Number),
            _ => return Err(Problem::Arithmetic("a label can only be moved by a number, or taken from another")),
        };
        value.ok_or(Problem::Arithmetic("this has no value: it overflows, divides by zero or shifts out a sign"))
    }

    fn on_numbers(self, a: i128, b: i128) -> Option<i128> {
        let shift = u32::try_from(b).ok().filter(|&shift| shift < 64);
        match self {
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b),
            Self::Remainder => a.checked_rem(b),
            Self::ShiftLeft => a.checked_mul(1 << shift?),
            // Assemblers disagree on what a negative number shifts in.
            Self::ShiftRight => (a >= 0).then_some(a >> shift?),
            Self::Or => Some(a | b),
            Self::And => Some(a & b),
            Self::Xor => Some(a ^ b),
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
        }
    }
}

const MAX_DEPTH: u32 = 64;

/// Reads the expression of one operand.
pub(crate) struct Reader<'a> {
    /// What `.` stands for.
    pub address: u64,
    pub symbols: &'a dyn Fn(&str) -> Symbol,
    /// The syntax that follows the operand. An operator that it begins with ends the expression.
    pub followed_by: &'a str,
    /// What to say where no expression starts.
    pub missing: Problem,
}

impl Reader<'_> {
    pub fn read(&self, cursor: &mut Cursor<'_>) -> Result<Value, ParseError> {
        self.binary(cursor, 1, 0)
    }

    fn binary(&self, cursor: &mut Cursor<'_>, lowest: u8, depth: u32) -> Result<Value, ParseError> {
        cursor.rest();
        let start = cursor.at;
        let mut left = self.unary(cursor, depth)?;
        while let Some(operator) = Operator::ALL.into_iter().find(|operator| cursor.sees(operator.token())) {
            let is_syntax = depth == 0 && self.followed_by.trim_start().starts_with(operator.token());
            if is_syntax || operator.precedence() < lowest {
                break;
            }
            cursor.eat(operator.token());
            let right = self.binary(cursor, operator.precedence() + 1, depth)?;
            left = operator.apply(left, right).map_err(|problem| ParseError::new(problem, start..cursor.at))?;
        }
        Ok(left)
    }

    fn unary(&self, cursor: &mut Cursor<'_>, depth: u32) -> Result<Value, ParseError> {
        if depth > MAX_DEPTH {
            return Err(cursor.error(Problem::Arithmetic("this expression is nested more than 64 deep")));
        }
        for (token, operator, left) in [("-", Operator::Subtract, 0), ("+", Operator::Add, 0), ("~", Operator::Xor, -1)]
        {
            if cursor.eat(token) {
                let start = cursor.at - 1;
                let right = self.unary(cursor, depth + 1)?;
                let value = operator.apply(Value::Number(left), right);
                return value.map_err(|problem| ParseError::new(problem, start..cursor.at));
            }
        }
        if cursor.sees("%") {
            return self.modifier(cursor, depth);
        }
        if !cursor.eat("(") {
            return self.atom(cursor);
        }
        let value = self.binary(cursor, 1, depth + 1)?;
        if cursor.eat(")") {
            Ok(value)
        } else {
            Err(cursor.error(Problem::Text(")")))
        }
    }

    /// `%lo(symbol)` and its kin, which only a linker can work out.
    fn modifier(&self, cursor: &mut Cursor<'_>, depth: u32) -> Result<Value, ParseError> {
        let start = cursor.at;
        cursor.eat("%");
        cursor.at += cursor.word().len();
        let refusal = ParseError::new(Problem::Relocation, start..cursor.at);
        match self.unary(cursor, depth + 1) {
            Ok(Value::Open) => Ok(Value::Open),
            _ => Err(refusal),
        }
    }

    fn atom(&self, cursor: &mut Cursor<'_>) -> Result<Value, ParseError> {
        let word = cursor.word();
        let is_local_label = word.strip_suffix(['b', 'f']).is_some_and(|name| name.parse::<u64>().is_ok());
        let value = if word.is_empty() {
            Err(self.missing)
        } else if word == "." {
            Ok(Value::Address(self.address.into()))
        } else if word.starts_with(|first: char| first.is_ascii_digit()) && !is_local_label {
            number(word).map(Value::Number)
        } else {
            match (self.symbols)(word) {
                Symbol::Undefined => Err(Problem::Undefined),
                Symbol::Label(address) => Ok(Value::Address(address.into())),
                Symbol::Open => Ok(Value::Open),
                Symbol::Constant(number) => Ok(Value::Number(number.into())),
            }
        };
        let value = value.map_err(|problem| cursor.error(problem))?;
        cursor.at += word.len();
        Ok(value)
    }
}

fn number(word: &str) -> Result<i128, Problem> {
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        [b'0', _, ..] => (&word[1..], 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).map(i128::from).map_err(|error| match error.kind() {
        core::num::IntErrorKind::PosOverflow => Problem::TooLarge,
        _ if radix == 8 => Problem::Arithmetic("this is not a number: a leading 0 makes it octal"),
        _ => Problem::Arithmetic("this is not a number"),
    })
}
