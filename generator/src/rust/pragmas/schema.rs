//! The JSON Schema of the pragmas' metadata, as `cc --pragma-report` writes it.

use serde_json::{Value, json};

use crate::model::{Isa, MetadataOperand, Pragma, PragmaArgument, PragmaArgumentKind};

/// An integer with holes is listed in full if it spans no more steps than this.
const MOST_LISTED: i64 = 4096;

/// `None` if there is no pragma.
pub(in crate::rust) fn of(isa: &Isa) -> Option<Value> {
    let uses: Vec<_> = isa.pragmas.iter().map(|pragma| use_of(isa, pragma)).collect();
    (!uses.is_empty()).then(|| {
        json!({
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "title": format!("The loop pragmas of {}", isa.name),
            "type": "object",
            "properties": {"pragmas": {"type": "array", "items": {"oneOf": uses}}},
            "required": ["pragmas"],
            "additionalProperties": false,
        })
    })
}

/// An object that has just these members.
fn object<'a>(members: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let (names, values): (Vec<_>, Vec<_>) = members.into_iter().unzip();
    let properties: Value = names.iter().copied().zip(values).collect();
    json!({"type": "object", "properties": properties, "required": names, "additionalProperties": false})
}

fn use_of(isa: &Isa, pragma: &Pragma) -> Value {
    let text = |description| json!({"type": "string", "description": description});
    let operands = pragma.operands.iter().map(|operand| match operand {
        MetadataOperand::Integer(_) => json!({"type": "integer", "minimum": i32::MIN, "maximum": i32::MAX}),
        MetadataOperand::Text { start, arguments } if arguments.is_empty() => json!({"const": start}),
        MetadataOperand::Text { .. } => json!({"type": "string"}),
    });
    let operands: Vec<_> = std::iter::once(json!({"const": pragma.metadata})).chain(operands).collect();
    let count = operands.len();
    let mut schema = object([
        ("pragma", json!({"const": pragma.name})),
        ("spelling", json!({"enum": pragma.spellings})),
        ("file", text("The source file, as clang names it.")),
        ("line", json!({"type": "integer", "minimum": 0})),
        ("column", json!({"type": "integer", "minimum": 1})),
        ("function", text("The function that has the loop, as the source names it.")),
        ("symbol", text("That function's name in IR.")),
        ("arguments", object(pragma.arguments.iter().map(|it| (it.name.as_str(), argument(isa, it))))),
        (
            "metadata",
            json!({
                "description": format!("The operands of `{}`.", pragma.node()),
                "type": "array", "prefixItems": operands, "minItems": count, "maxItems": count,
            }),
        ),
    ]);
    let conflicts = pragma.conflicts.iter().map(|&id| format!(" It conflicts with {}.", isa.pragmas[id].name));
    let hook = pragma.hook.iter().map(|hook| format!(" It calls `{hook}` after each iteration."));
    let more: String = hook.chain(conflicts).collect();
    schema["title"] = pragma.name.as_str().into();
    schema["description"] = format!("A use of `{}`.{more}", pragma.usage(&pragma.spellings[0])).into();
    schema
}

fn argument(isa: &Isa, argument: &PragmaArgument) -> Value {
    let mut schema = match &argument.kind {
        PragmaArgumentKind::Object | PragmaArgumentKind::InductionVar => json!({"type": "string", "minLength": 1}),
        PragmaArgumentKind::Keyword(words) => json!({"type": "string", "enum": words}),
        PragmaArgumentKind::Integer(id) => {
            let ty = &isa.operands.types[*id];
            let mut schema = json!({"type": "integer", "minimum": ty.min, "maximum": ty.max});
            let is_multiple = ty.min % ty.step == 0;
            if is_multiple && ty.step > 1 {
                schema["multipleOf"] = ty.step.into();
            }
            let steps = (ty.max - ty.min) / ty.step;
            if steps <= MOST_LISTED {
                let all = (0..=steps).map(|step| ty.min + step * ty.step);
                let legal: Vec<_> = all.filter(|&value| ty.field_of(value, &isa.functions).is_some()).collect();
                if !is_multiple || legal.len() as i64 <= steps {
                    schema["enum"] = legal.into();
                }
            } else if let Some(immediate) = ty.immediate().filter(|immediate| !immediate.exclude.is_empty()) {
                schema["not"] = json!({"enum": immediate.exclude});
            }
            schema
        }
    };
    schema["description"] = format!("It must be {}.", argument.legal).into();
    schema
}
