//! Reads the loop pragmas: their spellings, arguments, metadata and conflicts.

use index_vec::IndexVec;
use isakit_dsl::{Diagnostic, Record, Report, Value};
use isakit_runtime::MAX_OPERANDS;
use rustc_hash::FxHashMap;

use super::context::{Context, Fault};
use super::fields::{Fields, operator_name};
use super::operands::OperandTable;
use crate::code::is_letter;
use crate::model::{MetadataOperand, Pragma, PragmaArgument, PragmaArgumentKind, PragmaId, prose};

/// The pragmas that clang acts on. One of the same spelling, or that starts with it, would take it away or never be seen.
const CLANGS_OWN: &str = "once, message, mark, region, endregion, push_macro, pop_macro, pack, weak, unused, align, \
    options, comment, redefine_extname, float_control, unroll, nounroll, unroll_and_jam, nounroll_and_jam, STDC, \
    GCC unroll, GCC nounroll, GCC poison, GCC system_header, GCC dependency, GCC diagnostic, GCC warning, GCC error, \
    GCC visibility, clang poison, clang system_header, clang dependency, clang diagnostic, clang attribute, clang fp, \
    clang optimize, clang section, clang module, clang riscv, clang deprecated, clang final, clang assume_nonnull, \
    clang loop vectorize, clang loop vectorize_width, clang loop vectorize_predicate, clang loop interleave, \
    clang loop interleave_count, clang loop unroll, clang loop unroll_count, clang loop distribute, \
    clang loop pipeline, clang loop pipeline_initiation_interval";

struct Reader<'c, 'a> {
    cx: &'c Context<'a>,
    operands: &'c OperandTable<'a>,
    record: Record<'a>,
}

pub(super) fn read<'a>(
    cx: &Context<'a>,
    operands: &OperandTable<'a>,
    report: &mut Report,
) -> IndexVec<PragmaId, Pragma> {
    let mut pragmas: IndexVec<PragmaId, Pragma> = IndexVec::new();
    let mut ids = FxHashMap::default();
    for record in cx.kept("LoopPragma") {
        let Some(pragma) = Fault::report(Reader { cx, operands, record }.pragma(), report) else { continue };
        if let Some(diagnostic) = pragmas.iter().find_map(|first| clash(first, &pragma)) {
            report.push(diagnostic);
        }
        ids.insert(record, pragmas.push(pragma));
    }
    for (record, &id) in &ids {
        for &other in record.records("Conflicts").iter().filter_map(|other| ids.get(other)) {
            pragmas[id].conflicts.push(other);
            pragmas[other].conflicts.push(id);
        }
    }
    for pragma in &mut pragmas {
        pragma.conflicts.sort();
        pragma.conflicts.dedup();
    }
    pragmas
}

/// What makes two pragmas hard to tell apart.
fn clash(first: &Pragma, second: &Pragma) -> Option<Diagnostic> {
    let may_be_equal = |pair| match pair {
        (&MetadataOperand::Integer(_), &MetadataOperand::Integer(_)) => true,
        (MetadataOperand::Text { start: a, arguments: own }, MetadataOperand::Text { start: b, arguments: other }) => {
            a == b || (!own.is_empty() && b.starts_with(a)) || (!other.is_empty() && a.starts_with(b))
        }
        _ => false,
    };
    let shares_nodes = first.metadata == second.metadata
        && first.operands.len() == second.operands.len()
        && first.operands.iter().zip(&second.operands).all(may_be_equal);
    let span = second.place.span;
    let diagnostic = match second.spellings.iter().find(|spelling| first.spellings.contains(spelling)) {
        Some(spelling) => Diagnostic::error(span, format!("`#pragma {spelling}` is declared twice")),
        None if first.name == second.name => {
            Diagnostic::error(span, format!("two pragmas are called `{}`", first.name))
                .help("give each record a name of its own")
        }
        None if shares_nodes => {
            Diagnostic::warning(span, format!("`{}` and `{}` can make the same metadata", first.name, second.name))
                .help("give each a `Metadata` of its own, so that a pass can tell them apart")
        }
        None => return None,
    };
    Some(diagnostic.label(first.place.span, "the first is here"))
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_ascii_digit()) && word.chars().all(is_letter)
}

impl<'a> Reader<'_, 'a> {
    fn error(&self, field: &str, message: String) -> Diagnostic {
        self.cx.places.field_error(self.record, field, message)
    }

    fn pragma(&self) -> Result<Pragma, Fault> {
        let spellings = self.spellings()?;
        let last_word = spellings[0].rsplit(' ').next().unwrap_or_default();
        let arguments = self.arguments()?;
        let operands = match self.record.value("MetadataArgs") {
            Value::List(entries) => entries.iter().map(|entry| entry.as_str().unwrap_or("").to_owned()).collect(),
            _ => arguments.iter().map(|argument| format!("${{{}}}", argument.name)).collect::<Vec<_>>(),
        };
        let hook = Some(self.record.text("Hook")).filter(|hook| !hook.is_empty());
        if let Some(hook) = hook.filter(|hook| !is_identifier(hook)) {
            return Err(self.error("Hook", format!("the hook {hook:?} is not a name in C")).into());
        }
        Ok(Pragma {
            name: if self.record.is_anonymous() { last_word } else { self.record.name() }.to_owned(),
            place: self.cx.places.place(self.record),
            metadata: match self.record.text("Metadata") {
                "" => format!("isakit.loop.{last_word}"),
                name => name.to_owned(),
            },
            operands: operands.iter().map(|entry| self.operand(entry, &arguments)).collect::<Result<_, _>>()?,
            hook: hook.map(str::to_owned),
            conflicts: Vec::new(),
            spellings,
            arguments,
        })
    }

    fn spellings(&self) -> Result<Vec<String>, Diagnostic> {
        let error = |message| self.error("Spellings", message);
        let mut spellings = Vec::new();
        for text in self.record.list("Spellings").into_iter().map(|text| text.as_str().unwrap_or("")) {
            let words: Vec<_> = text.split_whitespace().collect();
            if words.is_empty() || !words.iter().all(|word| is_identifier(word)) {
                return Err(error(format!("{text:?} is no spelling of a pragma"))
                    .help("give the words between `#pragma` and the arguments, as in \"clang loop prefetch\""));
            }
            let overlaps = |own: &&str| own.split(' ').zip(&words).all(|(own, word)| own == *word);
            let spelling = words.join(" ");
            if let Some(own) = CLANGS_OWN.split(", ").find(overlaps) {
                return Err(error(format!("`#pragma {spelling}` would hide clang's own `#pragma {own}`")));
            }
            if spellings.contains(&spelling) {
                return Err(error(format!("`#pragma {spelling}` is declared twice")));
            }
            spellings.push(spelling);
        }
        if spellings.is_empty() { Err(error("a pragma needs a spelling".to_owned())) } else { Ok(spellings) }
    }

    fn arguments(&self) -> Result<Vec<PragmaArgument>, Fault> {
        let error = |message| Fault::from(self.error("Arguments", message));
        let dag = self.record.dag("Arguments").filter(|&dag| matches!(operator_name(dag), "args" | "isakit_args"));
        let dag = dag.ok_or_else(|| error("a pragma's arguments are written `(args TYPE:$name, ...)`".to_owned()))?;
        if dag.len() > MAX_OPERANDS {
            return Err(error(format!("a pragma has at most {MAX_OPERANDS} arguments, and this has {}", dag.len())));
        }
        let mut arguments: Vec<PragmaArgument> = Vec::new();
        for (argument, position) in dag.args().zip(1..) {
            let at = |token, fault: Fault| fault.narrow(self.cx.places, self.record, token);
            let unnamed = || at(argument.value_place, error(format!("argument {position} has no `$name`")));
            let name = argument.name.ok_or_else(unnamed)?;
            if arguments.iter().any(|earlier| earlier.name == name) {
                return Err(at(argument.name_place, error(format!("two arguments are called `${name}`"))));
            }
            let (kind, legal) = self.kind(name, argument.value).map_err(|fault| at(argument.value_place, fault))?;
            arguments.push(PragmaArgument { name: name.to_owned(), kind, legal });
        }
        Ok(arguments)
    }

    fn kind(&self, name: &str, ty: Value<'a>) -> Result<(PragmaArgumentKind, String), Fault> {
        let error = |problem: String| self.error("Arguments", format!("`${name}` {problem}"));
        let is_a = |class| ty.as_record().filter(|ty| ty.is_a(class));
        if is_a("IsakitObject").is_some() {
            return Ok((PragmaArgumentKind::Object, "a variable in scope".to_owned()));
        }
        if is_a("IsakitInductionVar").is_some() {
            let legal = "the variable that steps this loop or one nested in it";
            return Ok((PragmaArgumentKind::InductionVar, legal.to_owned()));
        }
        if let Some(ty) = is_a("Keyword") {
            let words: Vec<_> = ty.list("Words").iter().map(|word| word.as_str().unwrap_or("").to_owned()).collect();
            let fault = words.iter().enumerate().find_map(|(index, word)| match word {
                _ if !is_identifier(word) => Some(format!("has the keyword {word:?}, which is not a name in C")),
                _ => words[..index].contains(word).then(|| format!("has the keyword `{word}` twice")),
            });
            if let Some(fault) = fault.or_else(|| words.is_empty().then(|| "has no keyword".to_owned())) {
                return Err(error(fault).into());
            }
            let legal = prose::names(&words, "or");
            return Ok((PragmaArgumentKind::Keyword(words), legal));
        }
        let Some(ty) = is_a("Operand") else {
            let help = "it may be `Object`, `InductionVar`, `Keyword<[...]>`, or an immediate such as `uimm5`";
            return Err(error("has no type that a pragma's argument can have".to_owned()).help(help).into());
        };
        let id = self.operands.type_of(ty).ok_or(Fault::Reported)?;
        let ty = self.operands.get(id);
        if ty.immediate().is_some_and(|immediate| immediate.names_only) {
            return Err(error(format!("is a `{}`, which is written by name", ty.name))
                .help("use `Keyword<[...]>`")
                .into());
        }
        let greatest = if ty.min < 0 { i32::MAX.into() } else { u32::MAX.into() };
        if ty.min < i32::MIN.into() || ty.max > greatest {
            return Err(error(format!("is {}, which the `i32` of a metadata node cannot hold", ty.legal)).into());
        }
        Ok((PragmaArgumentKind::Integer(id), ty.legal.clone()))
    }

    /// One entry of `MetadataArgs`, in which `$name` and `${name}` are arguments and `$$` is a `$`.
    fn operand(&self, entry: &str, known: &[PragmaArgument]) -> Result<MetadataOperand, Diagnostic> {
        let (mut start, mut arguments) = (String::new(), Vec::<(usize, String)>::new());
        let mut rest = entry;
        loop {
            let text = arguments.last_mut().map_or(&mut start, |(_, after)| after);
            let (plain, after) = rest.split_once('$').map_or((rest, None), |(plain, after)| (plain, Some(after)));
            text.push_str(plain);
            let Some(after) = after else { break };
            if let Some(after) = after.strip_prefix('$') {
                text.push('$');
                rest = after;
                continue;
            }
            let braced = after.strip_prefix('{').and_then(|after| after.split_once('}'));
            let name;
            (name, rest) = braced.unwrap_or(after.split_at(after.find(|it| !is_letter(it)).unwrap_or(after.len())));
            let index = known.iter().position(|argument| argument.name == name).ok_or_else(|| {
                let error = self
                    .error("MetadataArgs", format!("`MetadataArgs` has `${name}`, which is no argument of the pragma"));
                self.cx
                    .places
                    .at_word(error, self.record, "MetadataArgs", &format!("${name}"))
                    .suggest(name, known.iter().map(|argument| argument.name.as_str()))
            })?;
            arguments.push((index, String::new()));
        }
        Ok(match &arguments[..] {
            [(index, after)]
                if start.is_empty()
                    && after.is_empty()
                    && matches!(known[*index].kind, PragmaArgumentKind::Integer(_)) =>
            {
                MetadataOperand::Integer(*index)
            }
            _ => MetadataOperand::Text { start, arguments },
        })
    }
}
