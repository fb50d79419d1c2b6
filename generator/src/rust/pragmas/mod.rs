//! The `pragmas` module: a typed value for each loop pragma, its checks, its metadata, and the way back.

mod each;
pub(super) mod schema;

use codegen::{Impl, Scope};

use super::names::PragmaNames;
use super::tidy::doc_text;
use super::{Emitter, commas};
use crate::model::{MetadataOperand, Pragma, PragmaArgumentKind};

/// One pragma, as it is being written.
#[derive(Clone, Copy)]
struct Subject<'m> {
    pragma: &'m Pragma,
    names: &'m PragmaNames,
}

impl Subject<'_> {
    fn schema(self) -> String {
        format!("SCHEMA_{}", self.names.snake.to_uppercase())
    }

    /// The variant, with these fields if it has any.
    fn variant(self, owner: &str, fields: &str) -> String {
        let fields = if self.pragma.arguments.is_empty() { String::new() } else { format!(" {{ {fields} }}") };
        format!("{owner}::{}{fields}", self.names.variant)
    }
}

impl Emitter<'_> {
    pub(super) fn pragmas(&self) -> Option<Scope> {
        let mut scope = (!self.isa.pragmas.is_empty()).then(Scope::new)?;
        scope.raw("use core::fmt;");
        self.pragma_enum(&mut scope);
        self.pragma_methods(&mut scope);
        self.subjects().for_each(|subject| keyword_enums(&mut scope, subject));
        let schemas = commas(self.subjects().map(|subject| format!("&{}", subject.schema())));
        scope.raw(format!("pub(super) const SCHEMAS: &[&PragmaSchema] = &[{schemas}];"));
        for subject in self.subjects() {
            self.schema(&mut scope, subject);
            self.constructor(&mut scope, subject);
            if subject.pragma.is_recoverable() {
                self.reader(&mut scope, subject);
            }
        }
        Some(scope)
    }

    fn subjects(&self) -> impl Iterator<Item = Subject<'_>> {
        self.isa.pragmas.iter().zip(&self.names.pragmas).map(|(pragma, names)| Subject { pragma, names })
    }

    /// The enum, with the lifetime of its names if it holds any.
    fn pragma_type(&self, lifetime: &str) -> String {
        let mut arguments = self.isa.pragmas.iter().flat_map(|pragma| &pragma.arguments);
        let is_name = |kind: &_| matches!(kind, PragmaArgumentKind::Object | PragmaArgumentKind::InductionVar);
        let borrows = arguments.any(|argument| is_name(&argument.kind));
        if borrows { format!("LoopPragma<{lifetime}>") } else { "LoopPragma".to_owned() }
    }

    /// Whether an argument is an integer that an `i32` holds only as bits.
    fn is_unsigned(&self, kind: &PragmaArgumentKind) -> bool {
        matches!(kind, PragmaArgumentKind::Integer(ty) if self.isa.operands.types[*ty].max > i32::MAX.into())
    }

    /// ```text
    /// pub enum LoopPragma<'a> { Recompute { array: &'a str, the_loop: &'a str }, ... }
    /// ```
    fn pragma_enum(&self, scope: &mut Scope) {
        let variants = self.subjects().map(|Subject { pragma, names }| {
            let fields =
                pragma.arguments.iter().zip(&names.fields).zip(&names.keywords).map(|((argument, field), keywords)| {
                    let ty = match (&argument.kind, keywords) {
                        (_, Some(keywords)) => &keywords.name,
                        (kind, _) if self.is_unsigned(kind) => "u32",
                        (PragmaArgumentKind::Integer(_), _) => "i32",
                        _ => "&'a str",
                    };
                    let legal = if keywords.is_some() { argument.legal.clone() } else { doc_text(&argument.legal) };
                    format!("/// It must be {legal}.\n{field}: {ty}")
                });
            let usage: String = pragma.spellings.iter().map(|own| format!("/// {}\n", pragma.usage(own))).collect();
            let lossy = "///\n/// Its node does not give back every argument, so `from_metadata` never finds it.\n";
            format!(
                "/// Declared at `{}`.\n///\n/// ```text\n{usage}/// {}\n/// ```\n{}{}{}",
                doc_text(&pragma.place.to_string()),
                doc_text(&pragma.node()),
                if pragma.is_recoverable() { "" } else { lossy },
                names.variant,
                if pragma.arguments.is_empty() { String::new() } else { format!(" {{\n{}\n}}", commas(fields)) },
            )
        });
        scope.raw(format!(
            "/// A pragma on a loop, with its arguments. It displays as its metadata node does in IR.\n\
             #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)] pub enum {} {{\n{}\n}}",
            self.pragma_type("'a"),
            commas(variants)
        ));
    }

    fn pragma_methods(&self, scope: &mut Scope) {
        let borrows = self.pragma_type("'a").contains('<');
        let mut methods = Impl::new(self.pragma_type("'a"));
        if borrows {
            methods.generic("'a");
        }
        let arm = |subject: Subject<'_>| {
            let spellings: Vec<_> = subject.pragma.spellings.iter().map(|spelling| format!("{spelling:?}")).collect();
            format!("{} => Some(new_{}(arguments)),", spellings.join(" | "), subject.names.snake)
        };
        let new = methods.new_fn("from_spelling").vis("pub").arg("spelling", "&str");
        if !borrows {
            new.generic("'a");
        }
        new.doc("Checks the arguments of `#pragma SPELLING`. `None` says that no pragma is spelt so.")
            .arg("arguments", "&[PragmaValue<'a>]")
            .ret("Option<Result<Self, PragmaError<'a>>>")
            .line(format!("match spelling {{ {} _ => None }}", self.subjects().map(arm).collect::<String>()));

        let readers = self.subjects().filter(|subject| subject.pragma.is_recoverable());
        let readers = readers.map(|subject| format!("read_{}(node)", subject.names.snake));
        let body = readers.reduce(|first, next| format!("{first}.or_else(|| {next})"));
        (methods.new_fn("from_metadata").vis("pub"))
            .doc("The pragma that makes the node with these operands, of which the first is the node's name.")
            .arg(
                if body.is_some() { "node" } else { "_node" },
                format!("&[PragmaValue<{}>]", if borrows { "'a" } else { "'_" }),
            )
            .ret("Option<Self>")
            .line(body.as_deref().unwrap_or("None"));

        (methods.new_fn("write_metadata").vis("pub").doc("Hands over the operands of its metadata node."))
            .arg_ref_self()
            .arg("node", "&mut impl MetadataSink")
            .ret("fmt::Result")
            .line(format!("match *self {{ {} }}", self.subjects().map(|it| self.metadata_arm(it)).collect::<String>()));

        let mut getter = |name, doc, ty: &str, field: &str| {
            methods.new_fn(name).vis("pub").doc(doc).arg_ref_self().ret(ty).line(format!("self.schema().{field}"));
        };
        getter("name", "Its record's name.", "&'static str", "name");
        getter("spellings", "What may follow `#pragma`.", "&'static [&'static str]", "spellings");
        getter("hook", "The C function that is called after each iteration.", "Option<&'static str>", "hook");
        (methods.new_fn("conflicts_with").vis("pub"))
            .doc("Whether one loop cannot have both. A pragma conflicts with itself, whatever its arguments.")
            .arg_ref_self()
            .arg("other", "&Self")
            .ret("bool")
            .line("self.schema().conflicts_with(other.schema())");
        let arms = self.subjects().map(|subject| format!("{} => &{}", subject.variant("Self", ".."), subject.schema()));
        methods
            .new_fn("schema")
            .arg_ref_self()
            .ret("&'static PragmaSchema")
            .line(format!("match self {{ {} }}", commas(arms)));
        scope.push_impl(methods);
        scope.raw(format!(
            "impl fmt::Display for {} {{ fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {{ \
             NodeText::display(f, |node| self.write_metadata(node)) }} }}",
            self.pragma_type("'_")
        ));
    }

    /// ```text
    /// Self::Recompute { array, the_loop } => { node.string(format_args!("llvm.NVM..."))?; node.string(format_args!(..)) }
    /// ```
    fn metadata_arm(&self, subject: Subject<'_>) -> String {
        let Subject { pragma, names } = subject;
        let mut is_used = vec![false; pragma.arguments.len()];
        let mut field = |index: usize| {
            is_used[index] = true;
            names.fields[index].as_str()
        };
        let literal = |text: &str| text.replace('{', "{{").replace('}', "}}");
        let mut calls = vec![format!("node.string(format_args!({:?}))", literal(&pragma.metadata))];
        calls.extend(pragma.operands.iter().map(|operand| match operand {
            MetadataOperand::Integer(index) => {
                let cast = if self.is_unsigned(&pragma.arguments[*index].kind) { ".cast_signed()" } else { "" };
                format!("node.integer({}{cast})", field(*index))
            }
            MetadataOperand::Text { start, arguments } => {
                let rest = arguments.iter().map(|(index, after)| format!("{{{}}}{}", field(*index), literal(after)));
                format!("node.string(format_args!({:?}))", literal(start) + &rest.collect::<String>())
            }
        }));
        let used = names.fields.iter().zip(&is_used).filter(|(_, is_used)| **is_used).map(|(field, _)| field.as_str());
        let fields = commas(used.chain(is_used.contains(&false).then_some("..")));
        format!("{} => {{ {} }}", subject.variant("Self", &fields), calls.join("?; "))
    }
}

/// ```text
/// pub enum PrefetchMode { Read, Write }
/// impl PrefetchMode { pub fn from_word(word: &str) -> Option<Self> { ... } pub const fn word(self) -> &'static str { ... } }
/// ```
fn keyword_enums(scope: &mut Scope, Subject { pragma, names }: Subject<'_>) {
    for (argument, keywords) in pragma.arguments.iter().zip(&names.keywords) {
        let (PragmaArgumentKind::Keyword(words), Some(keywords)) = (&argument.kind, keywords) else { continue };
        let pairs = || words.iter().zip(keywords.variants.iter().map(|(_, variant)| variant));
        let item = scope.new_enum(&keywords.name).vis("pub").derive("Clone, Copy, Debug, PartialEq, Eq, Hash");
        item.doc(format!(
            "The argument `{}` of [`LoopPragma::{}`]. A hook gets `value as i32`.",
            argument.name, names.variant
        ));
        for (word, variant) in pairs() {
            item.new_variant(variant).doc(format!("`{word}`"));
        }
        let methods = scope.new_impl(&keywords.name);
        let arms = commas(pairs().map(|(word, variant)| format!("{word:?} => Some(Self::{variant})")));
        (methods.new_fn("from_word").vis("pub").doc("The one that is written so.").arg("word", "&str"))
            .ret("Option<Self>")
            .line(format!("match word {{ {arms}, _ => None }}"));
        let arms = commas(pairs().map(|(word, variant)| format!("Self::{variant} => {word:?}")));
        (methods.new_fn("word").vis("pub").set_const(true).doc("How it is written.").arg_self())
            .ret("&'static str")
            .line(format!("match self {{ {arms} }}"));
        scope.raw(format!(
            "impl fmt::Display for {} {{ fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {{ f.pad(self.word()) }} }}",
            keywords.name
        ));
    }
}
