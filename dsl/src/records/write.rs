//! Records in the two forms that llvm-tblgen prints.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Field, Record, Records, Value};
use crate::Sources;

impl Records {
    /// Writes the defs, sorted by name, as llvm-tblgen prints them.
    pub fn write_text(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        self.by_name().into_iter().try_for_each(|def| write!(out, "def {}", self.store.show_record(def.id)))?;
        out.flush()
    }

    /// Writes the defs in the form of `llvm-tblgen --dump-json`.
    pub fn write_json(&self, sources: &Sources, out: impl Write) -> io::Result<()> {
        let defs = self.by_name();
        let mut instances: BTreeMap<&str, Vec<&str>> =
            self.store.classes.iter().map(|(_, &class)| (self.store.name_of(class), Vec::new())).collect();
        for def in &defs {
            def.classes().for_each(|class| instances.entry(class).or_default().push(def.qualified_name()));
        }
        let mut out = BufWriter::new(out);
        let mut json = serde_json::Serializer::new(&mut out);
        let mut map = json.serialize_map(None)?;
        map.serialize_entry("!instanceof", &instances)?;
        map.serialize_entry("!tablegen_json_version", &1)?;
        defs.into_iter()
            .try_for_each(|record| map.serialize_entry(record.qualified_name(), &JsonRecord { record, sources }))?;
        SerializeMap::end(map)?;
        writeln!(out)?;
        out.flush()
    }

    fn by_name(&self) -> Vec<Record<'_>> {
        let mut defs: Vec<Record> = self.defs().collect();
        defs.sort_by_cached_key(|def| def.qualified_name());
        defs
    }
}

struct JsonRecord<'a> {
    record: Record<'a>,
    sources: &'a Sources,
}

impl Serialize for JsonRecord<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { record, sources } = *self;
        let mut fields: Vec<Field> = record.fields().collect();
        let loose: Vec<&str> = fields.iter().filter(|field| field.slot.is_loose).map(|field| field.name()).collect();
        fields.sort_unstable_by_key(|field| field.name());
        let places = record.places().map(|span| {
            let file = Path::new(sources[span.file()].name()).file_name().unwrap_or_default();
            format!("{}:{}", file.display(), sources.position(span).line)
        });
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("!anonymous", &record.is_anonymous())?;
        map.serialize_entry("!fields", &loose)?;
        map.serialize_entry("!locs", &places.collect::<Vec<_>>())?;
        map.serialize_entry("!name", record.qualified_name())?;
        map.serialize_entry("!superclasses", &record.classes().collect::<Vec<_>>())?;
        fields.iter().try_for_each(|field| map.serialize_entry(field.name(), &JsonValue(field.value())))?;
        map.end()
    }
}

struct JsonValue<'a>(Value<'a>);

impl Serialize for JsonValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Unset => serializer.serialize_none(),
            Value::Bit(bit) => serializer.serialize_u8(bit.into()),
            Value::Int(number) => serializer.serialize_i64(number),
            Value::String(text) => serializer.serialize_str(text.as_str()),
            Value::Bits(bits) => serializer.collect_seq(bits.values().map(JsonValue)),
            Value::List(list) => serializer.collect_seq(list.iter().map(JsonValue)),
            _ => self.object(serializer.serialize_map(None)?),
        }
    }
}

impl JsonValue<'_> {
    fn object<M: SerializeMap>(&self, mut map: M) -> Result<M::Ok, M::Error> {
        let kind = match self.0 {
            Value::Record(record) => map.serialize_entry("def", record.qualified_name()).map(|()| "def")?,
            Value::Dag(dag) => {
                map.serialize_entry(
                    "args",
                    &dag.args().map(|arg| (JsonValue(arg.value), arg.name)).collect::<Vec<_>>(),
                )?;
                dag.name().map_or(Ok(()), |name| map.serialize_entry("name", name))?;
                map.serialize_entry("operator", &JsonValue(dag.operator())).map(|()| "dag")?
            }
            Value::Unresolved(expression) => match expression.variable() {
                Some((name, index)) => {
                    index.map_or(Ok(()), |index| map.serialize_entry("index", &index))?;
                    map.serialize_entry("var", name).map(|()| if index.is_some() { "varbit" } else { "var" })?
                }
                None => "complex",
            },
            _ => "complex",
        };
        map.serialize_entry("kind", kind)?;
        map.serialize_entry("printable", &self.0.to_string())?;
        map.end()
    }
}
