//! Joins each builtin to its intrinsic and that to its patterns, and derives what its constant arguments may be.

use index_vec::IndexVec;
use isakit_dsl::{Diagnostic, Record, Report};
use rustc_hash::FxHashMap;

use super::context::{Context, Fault};
use super::fields::Fields;
use super::implied;
use super::instructions::Instructions;
use super::intrinsics::Intrinsics;
use super::prototype::{self, Prototype};
use crate::model::{
    Builtin, CType, Instruction, InstructionId, Intrinsic, IntrinsicId, Matched, OperandType, Operands, Pattern,
    VariableKind, prose,
};

struct Reader<'c, 'a> {
    cx: &'c Context<'a>,
    operands: &'c Operands,
    instructions: &'c IndexVec<InstructionId, Instruction>,
    intrinsics: &'c Intrinsics<'a>,
    patterns: &'c [Pattern],
    /// The indices of the patterns that match a bare call.
    calls: FxHashMap<IntrinsicId, Vec<usize>>,
}

/// A builtin's own record, or that of an instruction with a `Prototype`.
struct Declaration<'c, 'a> {
    record: Record<'a>,
    target: &'c str,
    name: String,
    intrinsic: Option<Record<'a>>,
}

pub(super) fn read<'a>(
    cx: &Context<'a>,
    operands: &Operands,
    Instructions { all: instructions, ids, .. }: &Instructions<'a>,
    intrinsics: &Intrinsics<'a>,
    patterns: &[Pattern],
    report: &mut Report,
) -> Vec<Builtin> {
    let mut reader = Reader { cx, operands, instructions, intrinsics, patterns, calls: FxHashMap::default() };
    for (index, id) in patterns.iter().enumerate().filter_map(|(index, pattern)| Some((index, pattern.bare_call()?.0)))
    {
        reader.calls.entry(id).or_default().push(index);
    }
    let mut by_name: FxHashMap<String, Record<'a>> = FxHashMap::default();
    let mut builtins = Vec::new();
    let written = cx.kept("TargetBuiltin").map(|record| {
        let [target, name] = name_parts(record);
        Declaration { record, target, name: name.to_owned(), intrinsic: intrinsic_of(cx, record) }
    });
    let implied = intrinsics.records.iter().filter_map(|&record| {
        let name = implied::builtin_name(&instructions[*ids.get(&record)?]);
        Some(Declaration { record, target: &cx.target.builtin_prefix, name, intrinsic: Some(record) })
    });
    for declaration in written.chain(implied) {
        let record = declaration.record;
        let read = |report: &mut Report| Fault::report(reader.builtin(declaration), report);
        let is_optional = record.is_a("TargetBuiltin") && cx.is_llvms(record);
        let Some(builtin) = (if is_optional { cx.attempt(record, read) } else { read(report) }) else { continue };
        if let Some(first) = by_name.insert(builtin.c_name.clone(), record) {
            let error = cx.places.error(record, format!("`{}` is declared twice", builtin.c_name));
            report.push(error.label(cx.places.span(first), "the first is here"));
        }
        builtins.push(builtin);
    }
    builtins
}

pub(super) fn c_name(builtin: Record<'_>) -> String {
    let [target, name] = name_parts(builtin);
    spell(target, name)
}

/// Its target's prefix and its own name, which clang's files give as one of its `Spellings`.
fn name_parts(builtin: Record<'_>) -> [&str; 2] {
    let spelling =
        builtin.list("Spellings").first().and_then(|first| first.as_str()?.strip_prefix("__builtin_")?.split_once('_'));
    spelling.map_or([builtin.text("TargetPrefix"), builtin.text("Name")], Into::into)
}

fn spell(target: &str, name: &str) -> String {
    format!("__builtin_{target}_{name}")
}

/// The intrinsic that a builtin names, or else the one that names the builtin, or else the one that is named like it.
pub(super) fn intrinsic_of<'a>(cx: &Context<'a>, builtin: Record<'a>) -> Option<Record<'a>> {
    let c_name = c_name(builtin);
    let claimant = || cx.clang_builtins.get(c_name.as_str()).copied();
    let named = || cx.records.def(&c_name.replacen("__builtin", "int", 1));
    builtin.record("IntrinsicDef").or_else(claimant).or_else(named).filter(|record| record.is_a("Intrinsic"))
}

impl<'a> Reader<'_, 'a> {
    fn builtin(&self, Declaration { record, target, name, intrinsic }: Declaration<'_, 'a>) -> Result<Builtin, Fault> {
        let c_name = spell(target, &name);
        // What is wrong with a multiclass's prototype has been said of its intrinsic.
        if intrinsic.is_some_and(|it| it.is_a("IsakitBesideBuiltin") && !self.intrinsics.ids.contains_key(&it)) {
            return Err(Fault::Reported);
        }
        let error = |message: String| self.cx.places.error(record, message);
        if name.is_empty() || !c_name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_') {
            return Err(error(format!("{c_name:?} is not a name in C")).into());
        }
        let text = record.text("Prototype");
        let prototype = prototype::read(text, self.cx.target.word);
        let prototype = prototype.map_err(|problem| error(format!("the prototype of `{c_name}` {problem}")))?;
        let wanted = format!("int_{target}_{name}");
        let Some(intrinsic) = intrinsic else {
            if !self.cx.is_whole {
                return Err(Fault::Reported);
            }
            let known = self.intrinsics.all.iter().map(|intrinsic| intrinsic.name.as_str());
            let error = error(format!("the builtin `{c_name}` has no intrinsic `{wanted}`"));
            return Err(error
                .help("declare it, or name another with `let IntrinsicDef = ...;`")
                .suggest(&wanted, known)
                .into());
        };
        let id = *self.intrinsics.ids.get(&intrinsic).ok_or(Fault::Reported)?;
        let intrinsic = &self.intrinsics.all[id];
        compare(&prototype, intrinsic).map_err(|problem| -> Diagnostic {
            error(format!("the types of `{c_name}` and `{}` disagree: {problem}", intrinsic.name))
                .label(intrinsic.place.span, "")
        })?;
        let patterns = self.calls.get(&id).cloned().unwrap_or_default();
        let legal = (0..intrinsic.parameters.len()).map(|index| self.legal(&patterns, index)).collect();
        let Prototype { result, parameters } = prototype;
        Ok(Builtin {
            name,
            c_name,
            place: self.cx.places.place(record),
            result,
            parameters,
            intrinsic: id,
            patterns,
            legal,
        })
    }

    fn legal(&self, patterns: &[usize], index: usize) -> String {
        let mut choices: Vec<String> = Vec::new();
        for pattern in patterns.iter().map(|&pattern| &self.patterns[pattern]) {
            let choice = pattern.bare_call().and_then(|(_, arguments)| self.taken(pattern, &arguments[index]));
            choices.extend(choice.filter(|choice| !choices.contains(choice)));
        }
        choices.join(", or ")
    }

    /// The constants that one pattern takes for an argument, if it wants a constant there.
    fn taken(&self, pattern: &Pattern, argument: &Matched) -> Option<String> {
        let variable = match argument {
            Matched::Literal { value, .. } => return Some(value.to_string()),
            Matched::Variable(variable) => *variable,
            _ => return None,
        };
        let VariableKind::Constant { predicate, .. } = &pattern.variables[variable].kind else { return None };
        let types = pattern.operand_types(variable, self.instructions);
        let range = self.intersection(&types.iter().map(|&ty| &self.operands.types[ty]).collect::<Vec<_>>());
        Some(match predicate {
            Some(predicate) => format!("{}, where `{}`", range.as_deref().unwrap_or("a value"), predicate.text()),
            None => range.unwrap_or_else(|| "a value that the instruction can hold".to_owned()),
        })
    }

    fn intersection(&self, types: &[&OperandType]) -> Option<String> {
        const MOST_TRIED: i64 = 1 << 16;
        let smallest = types.iter().min_by_key(|ty| (ty.max - ty.min) / ty.step)?;
        if types.len() == 1 || (smallest.max - smallest.min) / smallest.step > MOST_TRIED {
            return Some(prose::list(types.iter().map(|ty| &ty.legal), "and also"));
        }
        let takes = |ty: &OperandType, value| ty.field_of(value, &self.cx.functions).is_some();
        let own: Vec<_> = (smallest.min..=smallest.max)
            .step_by(smallest.step as usize)
            .filter(|&value| takes(smallest, value))
            .collect();
        let shared: Vec<_> = own.iter().copied().filter(|&value| types.iter().all(|ty| takes(ty, value))).collect();
        Some(match shared.len() {
            0 => "a value that both the pattern and the instruction take, and there is none".to_owned(),
            count if count == own.len() => smallest.legal.clone(),
            _ => prose::numbers(&shared),
        })
    }
}

/// The builtin returns the intrinsic's first result, and stores the others through pointers after its parameters.
fn compare(prototype: &Prototype, intrinsic: &Intrinsic) -> Result<(), String> {
    let differ = |what: String, c: &CType, ir: &CType| match c.lowers_like(ir) {
        true => Ok(()),
        false => {
            Err(format!("{what} is `{}`, which is {}, and the intrinsic has {}", c.spelling, c.lowered(), ir.lowered()))
        }
    };
    match intrinsic.results.first() {
        Some(first) => differ("the result".to_owned(), &prototype.result, first)?,
        None if prototype.result.value.is_some() => {
            return Err(format!("the result is `{}`, and the intrinsic has none", prototype.result.spelling));
        }
        None => {}
    }
    let stored = intrinsic.results.get(1..).unwrap_or_default();
    let (given, own) = (prototype.parameters.len(), intrinsic.parameters.len());
    if given != own + stored.len() {
        let more = match stored.len() {
            0 => String::new(),
            count => format!(", and needs {} after them for its further results", prose::count(count, "pointer")),
        };
        return Err(format!("the builtin has {}, and the intrinsic has {own}{more}", prose::count(given, "parameter")));
    }
    for (parameter, position) in prototype.parameters.iter().zip(1..) {
        match (intrinsic.parameters.get(position - 1), &parameter.pointee) {
            (Some(own), _) => differ(format!("parameter {position}"), parameter, own)?,
            (None, Some(pointee)) if !pointee.is_const => {
                differ(format!("what parameter {position} points to"), pointee, &stored[position - 1 - own])?;
            }
            (None, _) => {
                return Err(format!(
                    "parameter {position} is `{}`, and must be a pointer to store a result through",
                    parameter.spelling
                ));
            }
        }
    }
    Ok(())
}
