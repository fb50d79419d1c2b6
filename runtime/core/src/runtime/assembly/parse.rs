//! Assembly to instructions: tries each form of a mnemonic, and keeps the error of the one that got furthest.

use core::cmp::Ordering;
use core::ops::Range;

use super::super::isa::description::{Isa, RawInst, Spelling, Values, MAX_OPERANDS};
use super::super::isa::encoding::{EncodeError, Encoding};
use super::super::isa::operand::{Operand, OperandKind};
use super::expression::{is_word, Cursor, Reader, Symbol, Value};
use super::form::{fill, Arg, Piece};
use super::parse_error::{ParseError, ParseErrorKind, Problem};

/// What a plain number means where a branch target is expected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
#[non_exhaustive]
pub enum Targets {
    /// The distance from the instruction, as in an assembler's input.
    #[default]
    Relative,
    /// The address, as in a listing.
    Absolute,
}

/// Where a line of assembly stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
#[non_exhaustive]
pub struct ParseOptions {
    /// The instruction's address.
    pub address: u64,
    /// How branch targets are written.
    pub targets: Targets,
    /// Which instructions the line may be.
    #[doc(hidden)]
    pub only: Only,
}

/// Which instructions a line may be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, u8)]
#[doc(hidden)]
pub enum Only {
    #[default]
    Any,
    /// This one, in its own syntax.
    Opcode(usize),
}

/// An assembled line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
#[non_exhaustive]
pub struct Parsed {
    /// The instruction.
    pub inst: RawInst,
    /// Its bytes.
    pub encoding: Encoding,
    /// The bits of operands that were [`Symbol::Open`]. They hold a legal value that means nothing.
    pub open_bits: u64,
}

/// How far a form got with a line.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    /// This many bytes fit the syntax.
    Syntax(usize),
    /// It all fits, and this many operands are legal.
    Values(usize),
    /// Each operand is legal by itself.
    Encoding,
}

struct Failure {
    progress: Progress,
    error: ParseError,
}

struct Line<'a> {
    isa: &'a Isa,
    text: &'a str,
    /// Where the operands start.
    start: usize,
    options: &'a ParseOptions,
    symbols: &'a dyn Fn(&str) -> Symbol,
}

/// A form's operands as they were read.
struct Reading {
    values: Values,
    open: [bool; MAX_OPERANDS],
    illegal: Option<Failure>,
}

impl Isa {
    /// Assembles one instruction, with no label before it and no comment after.
    pub fn parse(
        &self,
        text: &str,
        options: &ParseOptions,
        symbols: &dyn Fn(&str) -> Symbol,
    ) -> Result<Parsed, ParseError> {
        let text = text.trim_end();
        let indent = text.len() - text.trim_start().len();
        let mnemonic = text.split_whitespace().next().unwrap_or("");
        let line = Line { isa: self, text, start: indent + mnemonic.len(), options, symbols };
        let mut nearest: Option<Failure> = None;
        let is_allowed = |Spelling(instruction, alias): &&Spelling| match options.only {
            Only::Any => true,
            Only::Opcode(opcode) => instruction.opcode == opcode && alias.is_none(),
        };
        for spelling in self.spellings_of(mnemonic).filter(is_allowed) {
            match line.assemble(spelling) {
                Ok(parsed) => return Ok(parsed),
                Err(failure) if nearest.as_ref().is_some_and(|best| best.progress >= failure.progress) => {}
                Err(mut failure) => {
                    failure.error.form = Some(spelling.form());
                    nearest = Some(failure);
                }
            }
        }
        Err(nearest.map_or(ParseError::new(Problem::UnknownMnemonic, indent..line.start), |failure| failure.error))
    }

    fn spellings_of<'a>(&'a self, mnemonic: &'a str) -> impl Iterator<Item = &'a Spelling> {
        let order = move |spelling: &Spelling| {
            let lower = |byte: u8| byte.to_ascii_lowercase();
            spelling.form().mnemonic.bytes().map(lower).cmp(mnemonic.bytes().map(lower))
        };
        let first = self.spellings.partition_point(|spelling| order(spelling) == Ordering::Less);
        self.spellings[first..].iter().take_while(move |spelling| order(spelling) == Ordering::Equal)
    }
}

impl Line<'_> {
    fn assemble(&self, spelling: &Spelling) -> Result<Parsed, Failure> {
        let mut cursor = Cursor { text: self.text, at: self.start };
        let first = self.text.len() - cursor.rest().len();
        let reading = self.read(spelling, &mut cursor);
        let reading = reading.map_err(|error| Failure { progress: Progress::Syntax(cursor.at), error })?;
        if let Some(failure) = reading.illegal {
            return Err(failure);
        }
        let Spelling(instruction, _) = spelling;
        let args = spelling.alias().map(|alias| alias.args);
        let operands = args.map_or(reading.values, |args| fill(args, &reading.values));
        let inst = RawInst { opcode: instruction.opcode, operands };
        let encoding = self.isa.encode(&inst).map_err(|error| Failure {
            progress: Progress::Encoding,
            error: ParseError::new(Problem::Encode(error), first..self.text.len()),
        })?;
        let is_open = |index: usize| match args.map_or(Arg::Variable(index), |args| args[index]) {
            Arg::Variable(variable) => reading.open[variable],
            Arg::Fixed(_) => false,
        };
        let open = instruction.form.operands.iter().enumerate().filter(|&(index, _)| is_open(index));
        Ok(Parsed { inst, encoding, open_bits: open.fold(0, |bits, (_, operand)| bits | operand.bits) })
    }

    fn read(&self, spelling: &Spelling, cursor: &mut Cursor<'_>) -> Result<Reading, ParseError> {
        let form = spelling.form();
        // An operand that the syntax leaves out has only one legal value.
        let values = core::array::from_fn(|index| form.operands.get(index).map_or(0, |operand| operand.ty.min));
        let mut reading = Reading { values, open: [false; MAX_OPERANDS], illegal: None };
        let mut seen = [false; MAX_OPERANDS];
        let mut pieces = form.pieces().enumerate().peekable();
        while let Some((position, piece)) = pieces.next() {
            let index = match piece {
                Piece::Operand(index) => index,
                Piece::Text(text) => {
                    expect(cursor, text)?;
                    continue;
                }
            };
            let followed_by = if let Some((_, Piece::Text(text))) = pieces.peek() { text } else { "" };
            let operand = &form.operands[index];
            let start = self.text.len() - cursor.rest().len();
            let value = self.operand(cursor, operand, followed_by)?;
            let span: Range<usize> = start..self.text[..cursor.at].trim_end().len();
            reading.open[index] = matches!(value, Value::Open);
            let value = self.resolve(operand, value).and_then(|value| {
                let differs = seen[index] && reading.values[index] != value;
                if differs {
                    return Err(Problem::Arithmetic("this operand is tied to an earlier one, and must be the same"));
                }
                Ok(value)
            });
            seen[index] = true;
            match value {
                Ok(value) => reading.values[index] = value,
                Err(problem) => {
                    let error = ParseError::new(with_hint(problem, &self.text[span.clone()]), span);
                    reading.illegal.get_or_insert(Failure { progress: Progress::Values(position), error });
                }
            }
        }
        if cursor.rest().is_empty() {
            Ok(reading)
        } else {
            Err(ParseError::new(Problem::Trailing, cursor.at..self.text.len()))
        }
    }

    fn operand(
        &self,
        cursor: &mut Cursor<'_>,
        operand: &'static Operand,
        followed_by: &str,
    ) -> Result<Value, ParseError> {
        // Syntax such as the `.h` of `$rs1.h` may follow a name with no space.
        let ends_at =
            |rest: &str| !rest.starts_with(is_word) || (!followed_by.is_empty() && starts_alike(rest, followed_by));
        let rest = cursor.rest();
        let names = operand.ty.names.iter().filter(|name| cursor.sees(name.0) && ends_at(&rest[name.0.len()..]));
        if let Some(name) = names.max_by_key(|name| name.0.len()) {
            cursor.at += name.0.len();
            return Ok(Value::Number(name.1.into()));
        }
        let missing = Problem::Operand(operand);
        if matches!(operand.ty.kind, OperandKind::Register | OperandKind::Keyword) {
            return Err(cursor.error(missing));
        }
        let reader = Reader { address: self.options.address, symbols: self.symbols, followed_by, missing };
        reader.read(cursor).map_err(|error| {
            let takes_labels = operand.ty.kind == OperandKind::PcRelative;
            match error.kind() {
                ParseErrorKind::UndefinedSymbol if !takes_labels => ParseError { problem: missing, ..error },
                _ => error,
            }
        })
    }

    /// The operand's value, if it is a legal one.
    fn resolve(&self, operand: &'static Operand, value: Value) -> Result<i64, Problem> {
        let relative = operand.ty.kind == OperandKind::PcRelative;
        let here = self.options.address;
        let value = match value {
            Value::Open => i128::from(if operand.ty.accepts(0) { 0 } else { operand.ty.max }),
            Value::Address(address) if relative => address.saturating_sub(here.into()),
            Value::Address(_) => return Err(Problem::Label(operand)),
            Value::Number(address) if relative && self.options.targets == Targets::Absolute => {
                let address = u64::try_from(address).ok().filter(|&address| self.isa.wrap(address) == address);
                let spare = 64 - self.isa.word_bits;
                i128::from(((address.ok_or(Problem::TooLarge)?.wrapping_sub(here) << spare) as i64) >> spare)
            }
            Value::Number(number) => number,
        };
        let value = i64::try_from(value).map_err(|_| Problem::TooLarge)?;
        operand.ty.encode(operand.name, value).map_err(Problem::Encode)?;
        Ok(value)
    }
}

/// Offers the negative number whose bits were `written` out. A decimal number, a sum or a distance is meant as it
/// stands, and wrapping it would change what the program does.
fn with_hint(problem: Problem, written: &str) -> Problem {
    let Problem::Encode(error @ EncodeError::Operand { value, ty, .. }) = problem else { return problem };
    let is_bits = matches!(written.as_bytes(), [b'0', b'x' | b'X' | b'b' | b'B', ..]) && written.chars().all(is_word);
    let twin = ty.signed_twin(value).filter(|_| is_bits && ty.kind == OperandKind::Immediate);
    twin.map_or(problem, |twin| Problem::BitPattern(error, twin))
}

fn starts_alike(text: &str, syntax: &str) -> bool {
    text.chars().zip(syntax.chars()).next().is_some_and(|(a, b)| a.eq_ignore_ascii_case(&b))
}

/// Reads the fixed text of a syntax, with any white space between its tokens.
fn expect(cursor: &mut Cursor<'_>, syntax: &'static str) -> Result<(), ParseError> {
    let mut tokens = Cursor { text: syntax, at: 0 };
    while let Some(first) = tokens.rest().chars().next() {
        let token = &syntax[tokens.at..][..tokens.word().len().max(first.len_utf8())];
        tokens.at += token.len();
        // A word runs on into the line only where an operand follows it directly, as in `lane$index`.
        let is_whole = is_word(first) && tokens.at < syntax.len();
        if (is_whole && cursor.word().len() != token.len()) || !cursor.eat(token) {
            return Err(cursor.error(Problem::Text(token)));
        }
    }
    Ok(())
}
