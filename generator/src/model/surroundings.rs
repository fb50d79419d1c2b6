//! What the instructions' code relies on, so that an export can declare it again.

#[derive(Debug)]
pub(crate) struct Surroundings {
    /// The library's files that the user's include.
    pub includes: Vec<String>,
    /// The user's `State`, `Functions`, `CSR` and `Target` records.
    pub declarations: Vec<Declaration>,
    /// RISC-V's major opcodes, as `OPC_OP`.
    pub opcodes: Vec<Constant>,
}

#[derive(Debug)]
pub(crate) struct Declaration {
    pub name: Option<String>,
    pub class: &'static str,
    pub arguments: Vec<Literal>,
    /// Those that are neither empty nor zero.
    pub fields: Vec<Setting>,
}

#[derive(Debug)]
pub(crate) struct Setting {
    pub field: &'static str,
    pub value: Literal,
}

#[derive(Debug)]
pub(crate) enum Literal {
    Int(i64),
    Ints(Vec<i64>),
    Text(String),
    Code(String),
    Record(String),
}

/// A number with a name, such as an `int` field that a record's code reads.
#[derive(Debug)]
pub(crate) struct Constant {
    pub name: String,
    pub value: i64,
}
