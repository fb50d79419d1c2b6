//! What `--pragma-report` writes, in the form of the schema that `gen` writes.

use std::cell::RefCell;
use std::path::Path;

use isakit_runtime::PragmaValue;
use serde_json::{Value, json};

use super::uses::Use;
use crate::files;
use crate::ir::words::{self, items, unquoted};
use crate::ir::{Function, MetadataId, Module};
use crate::messages::Outcome;

/// One pragma in one function. Each instance of a template has its own.
pub(super) struct PragmaUse(Value);

impl PragmaUse {
    pub(super) fn new(
        module: &Module,
        function: &Function,
        owner: &Use,
        values: &[PragmaValue<'_>],
        node: &str,
    ) -> Self {
        let symbol = unquoted(function.name()).unwrap_or_else(|| function.name().to_owned());
        let subprogram = words::words(&function.header).skip_while(|word| *word != "!dbg").nth(1);
        let name = subprogram.and_then(|id| unquoted(module.field(MetadataId::parse(id)?, "name")?));
        let arguments = owner.pragma.parameters().zip(values).map(|(parameter, value)| match *value {
            PragmaValue::Text(text) => (parameter.name(), Value::from(text)),
            PragmaValue::Integer(value) => (parameter.name(), value.into()),
        });
        let operands = items(node.trim_start_matches("!{").trim_end_matches('}')).map(|operand| {
            match operand.strip_prefix("i32 ") {
                Some(number) => Value::from(number.parse::<i32>().ok()),
                None => operand.strip_prefix('!').and_then(unquoted).into(),
            }
        });
        Self(json!({
            "pragma": owner.pragma.name(),
            "spelling": owner.spelling,
            "file": owner.place.file,
            "line": owner.place.line,
            "column": owner.place.column,
            "function": name.as_ref().unwrap_or(&symbol),
            "symbol": symbol,
            "arguments": arguments.collect::<Value>(),
            "metadata": operands.collect::<Value>(),
        }))
    }
}

/// The uses in all the inputs of a command line.
#[derive(Default)]
pub(crate) struct Report(RefCell<Vec<Value>>);

impl Report {
    pub(super) fn add(&self, uses: Vec<PragmaUse>) {
        self.0.borrow_mut().extend(uses.into_iter().map(|entry| entry.0));
    }

    /// Does nothing without a path.
    pub fn write(&self, path: Option<&Path>) -> Outcome {
        path.map_or(Ok(()), |path| files::write(path, format!("{:#}\n", json!({"pragmas": self.0.take()})).as_bytes()))
    }
}
