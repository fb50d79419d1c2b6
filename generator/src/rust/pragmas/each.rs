//! The private items of one pragma: its schema, the check of its arguments, and the way back from its node.

use codegen::Scope;

use super::Subject;
use crate::model::{MetadataOperand, Pragma, PragmaArgumentKind};
use crate::rust::{Emitter, commas};

impl Emitter<'_> {
    /// ```text
    /// static SCHEMA_RECOMPUTE: PragmaSchema = PragmaSchema { name: "Recompute", spellings: &[..], .. };
    /// ```
    pub(super) fn schema(&self, scope: &mut Scope, subject: Subject<'_>) {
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
    pub(super) fn constructor(&self, scope: &mut Scope, subject: Subject<'_>) {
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
    pub(super) fn reader(&self, scope: &mut Scope, Subject { pragma, names }: Subject<'_>) {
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
