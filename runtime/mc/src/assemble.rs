//! Lines of assembly, with labels and comments, to golden lines.

use std::cell::Cell;
use std::collections::HashMap;
use std::fmt;

use isakit_runtime::{Backend, Encoding, ParseErrorKind, ParseOptions, Parsed, PrintOptions, Symbol};

use crate::directive::Directive;
use crate::located::span_of;
use crate::notation::{exact, inline};
use crate::scanner::{self, Code, Dialect, Token, split_comment};
use crate::statement::{self, first_word, is_directive};
use crate::{ByteList, Located, Refused};

/// What a text assembles to.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Assembly {
    /// The instructions, in order. If there are errors, those that name a label are left out: a refused line has no
    /// length, so their distances are not known.
    pub lines: Vec<Located<Assembled>>,
    /// Every fault, in order.
    pub errors: Vec<Located<AssemblyError>>,
}

/// One instruction and its bytes. It displays as a line of a golden file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assembled {
    /// The instruction as the backend spells it.
    pub text: String,
    /// Its bytes.
    pub encoding: Encoding,
    comment: &'static str,
}

impl fmt::Display for Assembled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} encoding: {}", self.text, self.comment, ByteList(self.encoding.as_bytes()))
    }
}

/// Why a line does not assemble.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AssemblyError {
    /// The backend refuses the instruction.
    #[error(transparent)]
    Refused(Refused),
    /// A label is defined twice.
    #[error("the label `{}` is defined twice", first.value)]
    #[non_exhaustive]
    Redefined {
        /// The first definition.
        first: Located<String>,
    },
    /// An operand names a label of another section.
    #[error("`{0}` is in another section, so only a linker knows how far away it is")]
    OtherSection(String),
    /// A directive that makes data, or that changes which lines are read.
    #[error("this `{0}` cannot be assembled: only instructions, labels, sections and plain alignment can")]
    Directive(String),
    /// A line starts with `;` and an instruction, which is a statement to llvm-mc and a comment to some assemblers.
    #[error("a `;` starts another statement: remove the `;`, or make this a comment with `//`")]
    Separator,
    /// A `/*` has no `*/`.
    #[error("this comment is never closed")]
    UnclosedComment,
    /// Instructions that share a mnemonic differ in length, and no choice among them fits the labels.
    #[error("the length of this instruction and the distance to its label keep changing each other")]
    Unsettled,
}

/// Assembles every statement of `text`. Nothing is compressed unless it is written so, and none is two instructions.
pub fn assemble(backend: Backend, text: &str) -> Assembly {
    let code = Code::new(text.as_bytes(), Dialect::Target(backend.comment()));
    if let Some(at) = code.unclosed_comment {
        let errors = vec![Located::new(at..at + "/*".len(), AssemblyError::UnclosedComment)];
        return Assembly { lines: Vec::new(), errors };
    }
    let mut program = Program::read(backend, text, &code);
    program.settle();
    program.finish()
}

/// Something with an address.
struct Item<'a> {
    text: &'a str,
    section: &'a str,
    address: u64,
    kind: Kind,
}

enum Kind {
    Label,
    Align(u64),
    Instruction(Attempt),
}

/// An instruction as it assembled last time.
struct Attempt {
    result: Result<Parsed, Located<AssemblyError>>,
    /// The length of the last attempt that succeeded.
    size: u64,
    names_label: bool,
}

struct Program<'a> {
    backend: Backend,
    text: &'a str,
    items: Vec<Item<'a>>,
    /// The items that define each label, in order. Only a number may have several.
    labels: HashMap<&'a str, Vec<usize>>,
    errors: Vec<Located<AssemblyError>>,
}

fn is_local(label: &str) -> bool {
    label.bytes().all(|byte| byte.is_ascii_digit())
}

fn unquoted(label: &str) -> &str {
    label.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(label)
}

/// `code` with `_`s for each quoted label, since the backend reads only plain ones. Every offset holds.
fn with_plain_labels(code: &str) -> String {
    let mut plain = code.to_owned();
    for (token, span) in scanner::tokens(code.as_bytes(), Dialect::Target("")) {
        // Names that differ only in their invalid bytes would pass for one.
        if token == Token::String && !code[span.clone()].contains(char::REPLACEMENT_CHARACTER) {
            plain.replace_range(span.clone(), &"_".repeat(span.len()));
        }
    }
    plain
}

impl<'a> Program<'a> {
    fn read(backend: Backend, written: &str, code: &'a Code<'_>) -> Self {
        let text = str::from_utf8(&code.bytes).expect("a comment is made of whole characters");
        let mut program = Self { backend, text, items: Vec::new(), labels: HashMap::new(), errors: Vec::new() };
        let mut section = ".text";
        for line in code.lines() {
            program.check_remark(written, written[line.clone()].trim());
            let mut statements: Vec<_> = code.statements(line).collect();
            // An instruction's own syntax may have a `;`.
            if let [first, .., last] = &mut statements[..]
                && program.is_instruction(&text[first.span.start..last.span.end])
            {
                first.span.end = last.span.end;
                statements.truncate(1);
            }
            for statement in statements {
                statement.labels.into_iter().for_each(|label| program.define(unquoted(&text[label]), section));
                program.add(text[statement.span].trim(), &mut section);
            }
        }
        program
    }

    fn is_instruction(&self, code: &str) -> bool {
        statement::parse(self.backend, code, &ParseOptions::default(), |_| Symbol::Open).is_ok()
    }

    /// A `;` that starts a line makes it a remark here, but not in llvm-mc, so no instruction may follow it.
    fn check_remark(&mut self, written: &str, line: &str) {
        let leader = self.backend.comment();
        if line.starts_with(';')
            && leader != ";"
            && self.is_instruction(split_comment(split_comment(line, leader).1, leader).0)
        {
            self.errors.push(Located::at(written, line, AssemblyError::Separator));
        }
    }

    fn add(&mut self, code: &'a str, section: &mut &'a str) {
        if is_directive(self.backend, code) {
            match Directive::read(code) {
                Some(Directive::Inert) => {}
                Some(Directive::Section(name)) => *section = name,
                Some(Directive::Align(bytes)) => self.push(code, section, Kind::Align(bytes)),
                None => self.fail(code, AssemblyError::Directive(first_word(code).0.to_owned())),
            }
        } else if !code.is_empty() {
            let attempt = self.attempt(code, 0, 0, |_| Symbol::Open);
            self.push(code, section, Kind::Instruction(attempt));
        }
    }

    fn push(&mut self, text: &'a str, section: &'a str, kind: Kind) {
        self.items.push(Item { text, section, address: 0, kind });
    }

    fn fail(&mut self, part: &str, error: AssemblyError) {
        self.errors.push(Located::at(self.text, part, error));
    }

    fn define(&mut self, label: &'a str, section: &'a str) {
        let definitions = self.labels.entry(label).or_default();
        if let Some(&first) = definitions.first().filter(|_| !is_local(label)) {
            let first = Located::at(self.text, self.items[first].text, label.to_owned());
            return self.fail(label, AssemblyError::Redefined { first });
        }
        definitions.push(self.items.len());
        self.push(label, section, Kind::Label);
    }

    /// The label that `name` means in the item `user`: `1f` is the next `1:`, and `1b` the last.
    fn label(&self, name: &str, user: usize) -> Option<&Item<'a>> {
        let index = match name.strip_suffix(['f', 'b']).filter(|number| !number.is_empty() && is_local(number)) {
            Some(number) => {
                let definitions = self.labels.get(number)?;
                let next = definitions.partition_point(|&definition| definition < user);
                definitions.get(if name.ends_with('f') { next } else { next.checked_sub(1)? })?
            }
            None => self.labels.get(name)?.first()?,
        };
        Some(&self.items[*index])
    }

    fn attempt(&self, code: &str, address: u64, size: u64, symbols: impl Fn(&str) -> Symbol) -> Attempt {
        let mut options = ParseOptions::default();
        options.address = address;
        let names_label = Cell::new(false);
        let has_quoted_label = code.contains('"') && !self.is_instruction(code);
        let plain = if has_quoted_label { with_plain_labels(code) } else { code.to_owned() };
        let mut result = statement::parse(self.backend, &plain, &options, |name| {
            let symbol = symbols(unquoted(&code[span_of(&plain, name)]));
            names_label.set(names_label.get() || symbol != Symbol::Undefined);
            symbol
        });
        if let Err(Located { span, value }) = &mut result {
            let quote = |text: &str| format!("`{}`", text.get(span.clone()).unwrap_or_default());
            value.reason = value.reason.replace(&quote(&plain), &quote(code));
        }
        Attempt {
            size: result.as_ref().map_or(size, |parsed| parsed.encoding.as_bytes().len() as u64),
            result: result.map_err(|error| error.map(AssemblyError::Refused).shifted(span_of(self.text, code).start)),
            names_label: names_label.get(),
        }
    }

    /// Assembles the instruction `index` again, with the labels where they now are.
    fn retry(&self, index: usize, size: u64) -> Attempt {
        let item = &self.items[index];
        let mut attempt = self.attempt(item.text, item.address, size, |name| {
            let label = self.label(name, index).filter(|label| label.section == item.section);
            label.map_or(Symbol::Undefined, |label| Symbol::Label(label.address))
        });
        if let Err(Located { span, value }) = &mut attempt.result
            && matches!(value, AssemblyError::Refused(Refused { kind: ParseErrorKind::UndefinedSymbol, .. }))
            && self.label(unquoted(&self.text[span.clone()]), index).is_some()
        {
            *value = AssemblyError::OtherSection(self.text[span.clone()].to_owned());
        }
        attempt
    }

    fn lay_out(&mut self) {
        let mut ends: HashMap<&str, u64> = HashMap::new();
        for item in &mut self.items {
            let end = ends.entry(item.section).or_default();
            item.address = *end;
            match &item.kind {
                Kind::Label => {}
                Kind::Align(bytes) => *end = end.next_multiple_of(*bytes),
                Kind::Instruction(attempt) => *end += attempt.size,
            }
        }
    }

    /// Gives labels their addresses. Where a short and a long branch share a mnemonic, that can take several rounds.
    fn settle(&mut self) {
        const ROUNDS: usize = 64;
        let mut resized = None;
        for _ in 0..ROUNDS {
            self.lay_out();
            resized = None;
            for index in 0..self.items.len() {
                if let Kind::Instruction(Attempt { names_label: true, size, .. }) = self.items[index].kind {
                    let attempt = self.retry(index, size);
                    resized = resized.or((attempt.size != size).then_some(index));
                    self.items[index].kind = Kind::Instruction(attempt);
                }
            }
            if resized.is_none() {
                return;
            }
        }
        if let Some(index) = resized {
            self.fail(self.items[index].text, AssemblyError::Unsettled);
        }
    }

    fn finish(self) -> Assembly {
        let Self { backend, text, items, mut errors, .. } = self;
        let mut accepted = Vec::new();
        for item in items {
            match item.kind {
                Kind::Instruction(Attempt { result: Ok(parsed), names_label, .. }) => {
                    accepted.push((item.text, parsed, names_label));
                }
                Kind::Instruction(Attempt { result: Err(error), .. }) => errors.push(error),
                Kind::Label | Kind::Align(_) => {}
            }
        }
        errors.sort_by_key(|error| error.span.start);
        let certain = accepted.into_iter().filter(|&(_, _, names_label)| errors.is_empty() || !names_label);
        let lines = certain.map(|(written, parsed, _)| {
            let spelling = spell(backend, &parsed, written);
            let line = Assembled { text: spelling, encoding: parsed.encoding, comment: backend.comment() };
            Located::at(text, written, line)
        });
        Assembly { lines: lines.collect(), errors }
    }
}

/// The plainest text that gives these very bytes. Where instructions share a mnemonic, the usual one may not.
fn spell(backend: Backend, parsed: &Parsed, written: &str) -> String {
    let gives_the_bytes = |text: &String| {
        statement::try_parse(backend, text, &ParseOptions::default()).is_some_and(|again| again.inst == parsed.inst)
    };
    let usual = inline(backend, &parsed.inst, &exact());
    if gives_the_bytes(&usual) {
        return usual;
    }
    let others = [inline(backend, &parsed.inst, &PrintOptions::NO_ALIASES), written.replace('\t', " ")];
    others.into_iter().find(gives_the_bytes).unwrap_or(usual)
}
