//! Says which instruction a statement is, where several could take its text.

/// Starts the comment that gives a statement's intent.
const START: &str = "# isakit: ";
const STANDARD: &str = "standard";
const RECORD: &str = "record ";

/// What the writer of a statement meant by it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Intent {
    /// The first instruction that takes the text.
    #[default]
    Any,
    /// What clang's assembler makes of it, as LLVM wrote it.
    Standard,
    /// The record that was selected, by its name as the comment has it.
    Record(String),
}

impl Intent {
    pub fn record(name: &str) -> Self {
        Self::Record(name.escape_default().to_string().replace(' ', "\\x20"))
    }

    /// From what follows a statement on its line.
    pub fn read(rest: &[u8]) -> Self {
        let Some(said) = rest.trim_ascii().strip_prefix(START.as_bytes()).map(String::from_utf8_lossy) else {
            return Self::Any;
        };
        match said.strip_prefix(RECORD) {
            Some(name) => Self::Record(name.to_owned()),
            None if said.split_whitespace().next() == Some(STANDARD) => Self::Standard,
            None => Self::Any,
        }
    }

    /// What to write after the statement.
    pub fn comment(&self) -> String {
        match self {
            Self::Any => String::new(),
            Self::Standard => format!("{START}{STANDARD}"),
            Self::Record(name) => format!("{START}{RECORD}{name}"),
        }
    }
}
