//! What `--pragma-report` writes, in the form of the schema that `gen` writes.

use isakit_runtime::PragmaValue;
use serde_json::{Value, json};

use super::uses::Use;
use crate::ir::words::{self, items, unquoted};
use crate::ir::{Function, MetadataId, Module};

/// One pragma in one function. Each instance of a template has its own.
pub(super) struct PragmaUse(pub Value);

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
