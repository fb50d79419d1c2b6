//! Types, values and records as TableGen source, spelt as llvm-tblgen spells them, since `!repr` makes that a value.

use std::fmt::{self, Display, Formatter, Write};

use super::{Node, Op, Quote, RecordId, Shape, Store, Type, Val};

/// Displays whatever its function writes.
struct Shown<F>(F);

impl<F: Fn(&mut Formatter) -> fmt::Result> Display for Shown<F> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.0(out)
    }
}

/// Takes text until it is full. Values share their parts, so a small one may print at enormous length.
struct Bounded {
    text: String,
    room: usize,
}

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = (0..=text.len().min(self.room - self.text.len())).rfind(|&at| text.is_char_boundary(at));
        self.text.push_str(&text[..fits.unwrap_or(0)]);
        if fits == Some(text.len()) { Ok(()) } else { Err(fmt::Error) }
    }
}

/// The text of `shown`, or as the error its first `room` bytes.
pub(crate) fn bounded(shown: impl Display, room: usize) -> Result<String, String> {
    let mut out = Bounded { text: String::new(), room };
    match write!(out, "{shown}") {
        Ok(()) => Ok(out.text),
        Err(fmt::Error) => Err(out.text),
    }
}

fn joined(out: &mut Formatter, open: &str, items: impl IntoIterator<Item = impl Display>, close: &str) -> fmt::Result {
    out.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        out.write_str(if index > 0 { ", " } else { "" })?;
        item.fmt(out)?;
    }
    out.write_str(close)
}

impl Store {
    pub fn show_type(&self, ty: Type) -> impl Display {
        Shown(move |out: &mut Formatter| self.write_type(out, ty))
    }

    pub fn show(&self, value: Val) -> impl Display {
        Shown(move |out: &mut Formatter| self.write_value(out, value))
    }

    /// A def without the keyword: its name, its superclasses and its body.
    pub fn show_record(&self, record: RecordId) -> impl Display {
        Shown(move |out: &mut Formatter| self.write_record(out, record))
    }

    /// A value for a message, cut short if it is long.
    pub fn brief(&self, value: Val) -> String {
        match (self.node(value), self.integer(value)) {
            (Node::Bits(bits), Some(number)) if (1..=64).contains(&self.values[bits].len()) => {
                format!("0b{number:0width$b}", width = self.values[bits].len())
            }
            (Node::Variable(name), _) => self.unqualified(name).to_owned(),
            _ => bounded(self.show(value), 80).unwrap_or_else(|start| start + "...").replace('\n', " "),
        }
    }

    /// A value and its type, for a message.
    pub fn describe(&self, value: Val) -> String {
        match self.type_of(value) {
            Type::UNSET => "`?`".to_owned(),
            Type::RECORD => format!("the record `{}`", self.brief(value)),
            ty => format!("`{}` of type `{}`", self.brief(value), self.show_type(ty)),
        }
    }

    fn write_type(&self, out: &mut Formatter, ty: Type) -> fmt::Result {
        match self.types.shape(ty) {
            Shape::Unset => out.write_str("?"),
            Shape::Bit => out.write_str("bit"),
            Shape::Int => out.write_str("int"),
            Shape::String => out.write_str("string"),
            Shape::Dag => out.write_str("dag"),
            Shape::Bits(width) => write!(out, "bits<{width}>"),
            Shape::List(element) => write!(out, "list<{}>", self.show_type(element)),
            Shape::Record => {
                let mut names: Vec<&str> = self.types.classes(ty).iter().map(|&class| self.name_of(class)).collect();
                names.sort_unstable();
                if let [name] = names[..] { out.write_str(name) } else { joined(out, "{", names, "}") }
            }
        }
    }

    fn write_value(&self, out: &mut Formatter, value: Val) -> fmt::Result {
        let all = |seq| self.values[seq].iter().map(|&item| self.show(item));
        match self.node(value) {
            Node::Unset => out.write_str("?"),
            Node::Bit(bit) => write!(out, "{}", u8::from(bit)),
            Node::Int(number) => write!(out, "{number}"),
            Node::String(text, Quote::Plain) => write!(out, "\"{}\"", &self.names[text]),
            Node::String(text, Quote::Code) => write!(out, "[{{{}}}]", &self.names[text]),
            Node::Bits(bits) => joined(out, "{ ", all(bits).rev(), " }"),
            Node::List(items) => joined(out, "[", all(items), "]"),
            Node::Dag { operator, name, args, names } => {
                write!(out, "({}", self.show(operator))?;
                self.text(name).map_or(Ok(()), |name| write!(out, ":${name}"))?;
                for (index, (arg, &name)) in all(args).zip(&self.values[names]).enumerate() {
                    write!(out, "{}{arg}", if index > 0 { ", " } else { " " })?;
                    self.text(name).map_or(Ok(()), |name| write!(out, ":${name}"))?;
                }
                out.write_str(")")
            }
            Node::Def(record) => out.write_str(self.name_of(record)),
            Node::Anonymous(name) | Node::Variable(name) => out.write_str(&self.names[name]),
            Node::BitOf(bits, index) => write!(out, "{}{{{index}}}", self.show(bits)),
            Node::FieldOf(record, field) => write!(out, "{}.{}", self.show(record), &self.names[field]),
            Node::Instance { class, args, named } => {
                write!(out, "{}<", self.name_of(class))?;
                let positional = self.values[args].len() - self.values[named].len();
                for (index, arg) in all(args).enumerate() {
                    out.write_str(if index > 0 { ", " } else { "" })?;
                    match index.checked_sub(positional) {
                        None => write!(out, "{index}: {arg}")?,
                        Some(at) => write!(out, "\"{}\": {arg}", self.show(self.values[named][at]))?,
                    }
                }
                out.write_str(">")
            }
            Node::Op(op, operands) => self.write_operation(out, op, &self.values[operands], self.type_of(value)),
        }
    }

    fn write_operation(&self, out: &mut Formatter, op: Op, operands: &[Val], ty: Type) -> fmt::Result {
        let shown = |index: usize| self.show(operands[index]);
        match op {
            Op::Element | Op::Slice => return write!(out, "{}[{}]", shown(0), shown(1)),
            Op::Through => return write!(out, "{}...{}", shown(0), shown(1)),
            Op::Cast | Op::GetDagArg => write!(out, "{}<{}>", op.name(), self.show_type(ty))?,
            Op::IsA(class) | Op::Exists(class) => write!(out, "{}<{}>", op.name(), self.show_type(class))?,
            Op::Instances => write!(out, "!instances<{}>", self.show_type(self.types.element(ty).unwrap_or(ty)))?,
            _ => out.write_str(op.name())?,
        }
        match op {
            Op::Foldl => joined(out, "(", [2, 3, 0, 1, 4].map(shown), ")"),
            Op::Cond => {
                let cases = operands.len() / 2;
                let case =
                    |index| Shown(move |out: &mut Formatter| write!(out, "{}: {}", shown(index), shown(cases + index)));
                joined(out, "(", (0..cases).map(case), ")")
            }
            _ => joined(out, "(", (0..operands.len()).map(shown), ")"),
        }
    }

    fn write_record(&self, out: &mut Formatter, record: RecordId) -> fmt::Result {
        write!(out, "{} {{", self.name_of(record))?;
        for (index, class) in self.superclasses(record).enumerate() {
            write!(out, "{} {}", if index == 0 { "\t//" } else { "" }, self.name_of(class))?;
        }
        writeln!(out)?;
        for (is_loose, keyword) in [(true, "field "), (false, "")] {
            for field in self[record].fields.iter().filter(|field| field.is_loose == is_loose) {
                let (name, value) = (&self.names[field.name], self.show(field.value));
                match self.node(field.value) {
                    Node::String(_, Quote::Code) => writeln!(out, "  {keyword}code {name} = {value};")?,
                    _ => writeln!(out, "  {keyword}{} {name} = {value};", self.show_type(field.ty))?,
                }
            }
        }
        writeln!(out, "}}")
    }
}
