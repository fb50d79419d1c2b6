//! TableGen's `def`s, laid out as a person would write them.

use std::fmt::{self, Write};

use serde::{Serialize, Serializer};

/// The width of LLVM's sources.
const COLUMNS: usize = 80;

pub(super) struct Record {
    pub comment: Option<String>,
    /// What stands between `def` and the body.
    pub head: String,
    pub body: Vec<String>,
    /// Each `let ... in` around it, from the outermost. Neighbours share those that are the same.
    pub scopes: Vec<String>,
}

impl Record {
    pub fn new(head: String) -> Self {
        Self { comment: None, head, body: Vec::new(), scopes: Vec::new() }
    }

    /// `NAME : CLASS<ARGUMENTS>`, in as many lines as that takes. An empty name makes it anonymous.
    pub fn of(name: &str, class: &str, arguments: &[String]) -> Self {
        let is_long = name.len() + class.len() > COLUMNS / 3;
        let gap = match name {
            "" => "",
            _ if is_long => "\n    ",
            _ => " ",
        };
        let mut head = format!("{name}{gap}: {class}<");
        let column = |head: &str| head.rfind('\n').map_or("def ".len() + head.len(), |at| head.len() - at - 1);
        let margin = column(&head);
        for (index, argument) in arguments.iter().enumerate() {
            let first_line = argument.lines().next().unwrap_or_default();
            if index > 0 && column(&head) + first_line.len() + ", > {".len() > COLUMNS {
                _ = write!(head, ",\n{:margin$}", "");
            } else if index > 0 {
                head.push_str(", ");
            }
            head.push_str(argument);
        }
        Self::new(head + ">")
    }

    pub fn set(&mut self, field: &str, value: impl fmt::Display) {
        self.body.push(format!("let {field} = {value};"));
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(comment) = &self.comment {
            writeln!(f, "// {comment}")?;
        }
        if self.body.is_empty() {
            return write!(f, "def {};", self.head);
        }
        writeln!(f, "def {} {{", self.head)?;
        for line in &self.body {
            writeln!(f, "{}{line}", if line.is_empty() { "" } else { "  " })?;
        }
        f.write_str("}")
    }
}

/// Records in the order in which they are written. A template gets their text.
#[derive(Default)]
pub(super) struct Records(pub Vec<Record>);

impl Records {
    pub fn push(&mut self, record: Record) {
        self.0.push(record);
    }

    /// The same order as far as the scope at `depth` allows, with those together that share it.
    pub fn gathered(mut self, depth: usize) -> Self {
        self.0.sort_by(|a, b| a.scopes.get(depth).cmp(&b.scopes.get(depth)));
        self
    }
}

fn lay_out(records: &[Record], depth: usize) -> String {
    let runs = records.chunk_by(|a, b| a.scopes.len() > depth && a.scopes.get(depth) == b.scopes.get(depth));
    let paragraphs = runs.map(|run| match (run, run[0].scopes.get(depth)) {
        (_, None) => run[0].to_string(),
        ([_], Some(scope)) => format!("let {scope} in\n{}", lay_out(run, depth + 1)),
        (_, Some(scope)) => format!("let {scope} in {{\n{}\n}} // {scope}", lay_out(run, depth + 1)),
    });
    let (mut text, mut was_short) = (String::new(), true);
    for paragraph in paragraphs {
        let is_short = !paragraph.contains('\n');
        text += if was_short && is_short { "\n" } else { "\n\n" };
        text += &paragraph;
        was_short = is_short;
    }
    text.trim_start().to_owned()
}

impl fmt::Display for Records {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&lay_out(&self.0, 0))
    }
}

impl Serialize for Records {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
