//! The limits that keep a runaway file from exhausting the stack, the memory or the user's patience.

/// Something that evaluation has only so much of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Nesting,
    IncludeDepth,
    Includes,
    SourceBytes,
    Recursion,
    ValueDepth,
    ValueParts,
    Bits,
    ListLength,
    StringBytes,
    Records,
    Memory,
    Steps,
    Errors,
}

impl Limit {
    /// The most that is allowed.
    pub const fn most(self) -> usize {
        match self {
            Self::Nesting => 256,
            Self::IncludeDepth => 100,
            Self::Includes => 100_000,
            Self::SourceBytes => 256 << 20,
            Self::Recursion => 20_000,
            Self::ValueDepth => 2_000,
            Self::ValueParts | Self::StringBytes => 1 << 24,
            Self::Bits => 1 << 16,
            Self::ListLength => 1 << 20,
            Self::Records => 1_000_000,
            Self::Memory => 512 << 20,
            Self::Steps => 100_000_000,
            Self::Errors => 200,
        }
    }

    /// The headline of the refusal.
    pub fn message(self) -> String {
        let (problem, unit) = match self {
            Self::Nesting => ("the nesting is too deep", "levels"),
            Self::IncludeDepth => ("the includes are nested too deeply", "levels"),
            Self::Includes => ("there are too many includes", "includes"),
            Self::SourceBytes => ("there is too much source text", "bytes"),
            Self::Recursion => ("the recursion is too deep", "levels"),
            Self::ValueDepth => ("a value is nested too deeply", "levels"),
            Self::ValueParts => ("a value is too large", "parts"),
            Self::Bits => ("there are too many bits", "bits"),
            Self::ListLength => ("the list is too long", "elements"),
            Self::StringBytes => ("the string is too long", "bytes"),
            Self::Records => ("there are too many records", "records"),
            Self::Memory => ("the records take too much memory", "bytes"),
            Self::Steps => ("evaluation takes too much work", "steps"),
            Self::Errors => ("there are too many errors to go on", "errors"),
        };
        format!("{problem}: the limit is {} {unit}", self.most())
    }

    /// Whether the limit is on the whole run, so that nothing can follow once it is passed.
    pub fn ends_the_run(self) -> bool {
        matches!(self, Self::Records | Self::Memory | Self::Steps | Self::Errors)
    }
}
