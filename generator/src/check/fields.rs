//! Typed access to a record's fields. TableGen has checked their types, so a field of another is one that is unset.

use isakit_dsl::{Dag, Record, Value};

pub(super) trait Fields<'a>: Copy {
    fn value(self, name: &str) -> Value<'a>;

    fn int(self, name: &str) -> Option<i64> {
        self.value(name).as_int()
    }

    fn flag(self, name: &str) -> bool {
        self.int(name).is_some_and(|value| value != 0)
    }

    fn text(self, name: &str) -> &'a str {
        self.value(name).as_str().unwrap_or("")
    }

    fn record(self, name: &str) -> Option<Record<'a>> {
        self.value(name).as_record()
    }

    fn dag(self, name: &str) -> Option<Dag<'a>> {
        as_dag(self.value(name))
    }

    fn list(self, name: &str) -> Vec<Value<'a>> {
        match self.value(name) {
            Value::List(list) => list.iter().collect(),
            _ => Vec::new(),
        }
    }

    fn records(self, name: &str) -> Vec<Record<'a>> {
        self.list(name).into_iter().filter_map(Value::as_record).collect()
    }
}

impl<'a> Fields<'a> for Record<'a> {
    fn value(self, name: &str) -> Value<'a> {
        self.field(name).map_or(Value::Unset, |field| field.value())
    }
}

pub(super) fn as_dag(value: Value<'_>) -> Option<Dag<'_>> {
    match value {
        Value::Dag(dag) => Some(dag),
        _ => None,
    }
}

/// The name of the record that heads a dag.
pub(super) fn operator_name(dag: Dag<'_>) -> &str {
    dag.operator().as_record().map_or("", Record::name)
}
