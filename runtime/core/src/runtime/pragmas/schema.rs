//! The schema of a loop pragma, and the checks on its arguments.

use core::fmt;

use super::super::isa::operand::OperandType;

/// An argument of a pragma, or an operand of a metadata node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PragmaValue<'a> {
    /// A variable's name, a keyword, or a metadata string.
    Text(&'a str),
    /// The value of a constant expression, or a metadata `i32`.
    Integer(i64),
}

/// What an argument of a pragma is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
#[non_exhaustive]
#[doc(hidden)]
pub enum PragmaKind {
    /// The name of a variable in scope.
    Object,
    /// The name of the variable that steps the loop, or one nested in it.
    InductionVar,
    /// An integer constant expression.
    Integer,
    /// One of a few words.
    Keyword,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Accepts {
    Object,
    InductionVar,
    Integer(&'static OperandType),
    Keyword(&'static [&'static str]),
}

#[derive(Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct PragmaParameter {
    pub name: &'static str,
    pub accepts: Accepts,
    /// What it accepts, in words.
    pub legal: &'static str,
}

/// Writes the node that a pragma's arguments make, as IR.
type NodeWriter = for<'a> fn(&[PragmaValue<'a>], &mut dyn fmt::Write) -> Result<fmt::Result, PragmaError<'a>>;

/// Everything that is known of one pragma.
#[doc(hidden)]
pub struct PragmaSchema {
    pub name: &'static str,
    pub spellings: &'static [&'static str],
    pub parameters: &'static [PragmaParameter],
    pub metadata: &'static str,
    pub hook: Option<&'static str>,
    /// By name.
    pub conflicts: &'static [&'static str],
    pub write_node: NodeWriter,
}

/// The arguments of one use, of which there are as many as it has parameters.
#[doc(hidden)]
pub struct PragmaArguments<'s, 'a> {
    schema: &'static PragmaSchema,
    values: &'s [PragmaValue<'a>],
}

impl PragmaSchema {
    /// Whether one loop cannot have both. A pragma conflicts with itself.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.name == other.name || self.conflicts.contains(&other.name)
    }

    pub fn arguments<'s, 'a>(
        &'static self,
        values: &'s [PragmaValue<'a>],
    ) -> Result<PragmaArguments<'s, 'a>, PragmaError<'a>> {
        if values.len() == self.parameters.len() {
            return Ok(PragmaArguments { schema: self, values });
        }
        Err(PragmaError { parameters: self.parameters, index: values.len().min(self.parameters.len()), value: None })
    }
}

impl<'a> PragmaArguments<'_, 'a> {
    fn refuse(&self, index: usize) -> PragmaError<'a> {
        PragmaError { parameters: self.schema.parameters, index, value: Some(self.values[index]) }
    }

    pub fn name(&self, index: usize) -> Result<&'a str, PragmaError<'a>> {
        let is_letter = |it: char| it.is_ascii_alphanumeric() || "_$".contains(it) || !it.is_ascii();
        let is_name = |text: &str| text.starts_with(|it: char| !it.is_ascii_digit()) && text.chars().all(is_letter);
        match self.values[index] {
            PragmaValue::Text(text) if is_name(text) => Ok(text),
            _ => Err(self.refuse(index)),
        }
    }

    pub fn integer<T: TryFrom<i64>>(&self, index: usize) -> Result<T, PragmaError<'a>> {
        match (self.values[index], self.schema.parameters[index].accepts) {
            (PragmaValue::Integer(value), Accepts::Integer(ty)) if ty.accepts(value) => {
                value.try_into().map_err(|_| self.refuse(index))
            }
            _ => Err(self.refuse(index)),
        }
    }

    pub fn keyword<T>(&self, index: usize, from_word: fn(&str) -> Option<T>) -> Result<T, PragmaError<'a>> {
        match self.values[index] {
            PragmaValue::Text(word) => from_word(word).ok_or_else(|| self.refuse(index)),
            PragmaValue::Integer(_) => Err(self.refuse(index)),
        }
    }
}

/// Why a pragma cannot have some arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PragmaError<'a> {
    parameters: &'static [PragmaParameter],
    index: usize,
    /// `None` if it is their number that is wrong.
    value: Option<PragmaValue<'a>>,
}

impl PragmaError<'_> {
    /// The argument at fault, counted from 0. It may be the first that is missing.
    pub fn argument(&self) -> usize {
        self.index
    }
}

impl fmt::Display for PragmaError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(PragmaParameter { name, accepts, legal }) = self.parameters.get(self.index) else {
            let count = self.parameters.len();
            write!(f, "too many arguments: expected {count}")?;
            return self.parameters.iter().try_for_each(|parameter| write!(f, ", `{}`", parameter.name));
        };
        match (self.value, accepts) {
            (None, _) => write!(f, "missing argument `{name}`: it must be {legal}"),
            (Some(PragmaValue::Integer(value)), Accepts::Integer(ty)) => {
                ty.refuse(f, format_args!("`{name}`"), value, legal)
            }
            (Some(PragmaValue::Integer(value)), _) => {
                write!(f, "{value} is not allowed for `{name}`: it must be {legal}")
            }
            (Some(PragmaValue::Text(word)), Accepts::Keyword(_)) => {
                write!(f, "unknown keyword `{word}` for `{name}`: it must be {legal}")
            }
            (Some(PragmaValue::Text(text)), _) => write!(f, "`{text}` is not allowed for `{name}`: it must be {legal}"),
        }
    }
}

impl core::error::Error for PragmaError<'_> {}
