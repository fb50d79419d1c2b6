//! The `pragmas` module: a typed value for each loop pragma, its checks, its metadata, and the way back.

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
        let mut methods = Impl::new(&self.pragma_type("'a"));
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
             NodeText::write(f, |node| self.write_metadata(node)) }} }}",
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

    /// ```text
    /// static SCHEMA_RECOMPUTE: PragmaSchema = PragmaSchema { name: "Recompute", spellings: &[..], .. };
    /// ```
    fn schema(&self, scope: &mut Scope, subject: Subject<'_>) {
        let Pragma { name, spellings, metadata, hook, .. } = subject.pragma;
        let parameters = subject.pragma.arguments.iter().map(|argument| {
            let accepts = match &argument.kind {
                PragmaArgumentKind::Object => "Object".to_owned(),
                PragmaArgumentKind::InductionVar => "InductionVar".to_owned(),
                PragmaArgumentKind::Integer(ty) => format!("Integer(&{})", self.type_path(*ty)),
                PragmaArgumentKind::Keyword(words) => format!("Keyword(&{words:?})"),
            };
            let (name, legal) = (&argument.name, &argument.legal);
            format!("PragmaParameter {{ name: {name:?}, accepts: Accepts::{accepts}, legal: {legal:?} }}")
        });
        let conflicts: Vec<_> = subject.pragma.conflicts.iter().map(|&id| &self.isa.pragmas[id].name).collect();
        scope.raw(format!(
            "static {}: PragmaSchema = PragmaSchema {{ name: {name:?}, spellings: &{spellings:?}, parameters: &[{}], \
             metadata: {metadata:?}, hook: {hook:?}, conflicts: &{conflicts:?}, \
             write_node: |arguments, out| new_{}(arguments).map(|pragma| write!(out, \"{{pragma}}\")) }};",
            subject.schema(),
            commas(parameters),
            subject.names.snake,
        ));
    }

    /// ```text
    /// fn new_recompute<'a>(arguments: &[PragmaValue<'a>]) -> Result<LoopPragma<'a>, PragmaError<'a>> { ... }
    /// ```
    fn constructor(&self, scope: &mut Scope, subject: Subject<'_>) {
        let Subject { pragma, names } = subject;
        let fields = pragma.arguments.iter().zip(&names.fields).enumerate().map(|(index, (argument, field))| {
            match (&argument.kind, &names.keywords[index]) {
                (_, Some(keywords)) => format!("{field}: arguments.keyword({index}, {}::from_word)?", keywords.name),
                (PragmaArgumentKind::Integer(_), _) => format!("{field}: arguments.integer({index})?"),
                _ => format!("{field}: arguments.name({index})?"),
            }
        });
        let binding = if pragma.arguments.is_empty() { "" } else { "let arguments =" };
        (scope.new_fn(format!("new_{}", names.snake)).generic("'a").arg("arguments", "&[PragmaValue<'a>]"))
            .ret(format!("Result<{}, PragmaError<'a>>", self.pragma_type("'a")))
            .line(format!("{binding} {}.arguments(arguments)?;", subject.schema()))
            .line(format!("Ok({})", subject.variant("LoopPragma", &commas(fields))));
    }

    /// ```text
    /// fn read_recompute<'a>(node: &[PragmaValue<'a>]) -> Option<LoopPragma<'a>> {
    ///     let [array, the_loop] = node.get(1)?.split("", [" ", ""])?;
    ///     ...
    /// ```
    fn reader(&self, scope: &mut Scope, Subject { pragma, names }: Subject<'_>) {
        let function = scope.new_fn(format!("read_{}", names.snake));
        let lifetime = if self.pragma_type("'a").contains('<') { "'a" } else { "'_" };
        if lifetime == "'a" {
            function.generic(lifetime);
        }
        function
            .arg("node", format!("&[PragmaValue<{lifetime}>]"))
            .ret(format!("Option<{}>", self.pragma_type(lifetime)));
        let mut is_read = vec![false; pragma.arguments.len()];
        for (operand, position) in pragma.operands.iter().zip(1..) {
            let mut binding = |index: usize| match std::mem::replace(&mut is_read[index], true) {
                true => "_",
                false => &names.fields[index],
            };
            let bindings: Vec<_> = pragma.recoverable(operand).into_iter().map(&mut binding).collect();
            if bindings.iter().all(|binding| *binding == "_") {
                continue;
            }
            let (bindings, found) = (commas(bindings), format!("node.get({position})?"));
            function.line(match operand {
                MetadataOperand::Integer(index) if self.is_unsigned(&pragma.arguments[*index].kind) => {
                    format!("let {bindings} = {found}.unsigned();")
                }
                MetadataOperand::Text { start, arguments } if !matches!(&arguments[..], [(_, after)] if start.is_empty() && after.is_empty()) => {
                    let after: Vec<_> = arguments.iter().map(|(_, after)| after).collect();
                    format!("let [{bindings}] = {found}.split({start:?}, {after:?})?;")
                }
                _ => format!("let {bindings} = *{found};"),
            });
        }
        function.line(format!("let pragma = new_{}(&[{}]).ok()?;", names.snake, commas(&names.fields)));
        function.line("NodeMatch::holds(node, |own| pragma.write_metadata(own)).then_some(pragma)");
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
            "impl fmt::Display for {} {{ fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {{ f.write_str(self.word()) }} }}",
            keywords.name
        ));
    }
}
