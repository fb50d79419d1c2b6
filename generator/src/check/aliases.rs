//! Reads the other ways to write an instruction: aliases, optional operands, and compressed forms.

use isakit_dsl::{Dag, DagArg, Diagnostic, Record, Report, Span, Value};
use isakit_runtime::MAX_OPERANDS;
use rustc_hash::FxHashMap;

use super::context::{Context, Fault};
use super::fields::Fields;
use super::instructions::Instructions;
use super::operands::OperandTable;
use super::{llvm, syntax};
use crate::model::{
    Alias, Arg, Expansion, Instruction, InstructionId, Operand, OperandTypeId, Printed, Slot, Syntax, Token, prose,
};

pub(super) fn read<'a>(
    cx: &Context<'a>,
    table: &OperandTable<'a>,
    instructions: &mut Instructions<'a>,
    report: &mut Report,
) {
    let mut shapes = Shapes::default();
    for instruction in instructions.all.iter().filter(|instruction| instruction.condition.is_none()) {
        let subject = format!("`{}`", instruction.name);
        shapes.claim(&instruction.own_form(), &subject, instruction, instruction.place.span, report);
    }
    for instruction in &mut instructions.all {
        instruction.aliases.extend(without_optional(instruction, table));
    }
    for (record, sequence) in cx.kept("InstAlias").zip(1..) {
        let forms = llvm::spelling::forms(record.text("AsmString"), &llvm::spelling::find(cx, record, &["ResultInst"]));
        for (index, form) in forms.iter().enumerate() {
            let reader = Reader { cx, record, table, instructions, slots: Vec::new() };
            let Some((id, alias)) = Fault::report(reader.alias(form, sequence), report) else { break };
            shapes.claim(&alias, "this alias", &instructions.all[id], cx.places.span(record), report);
            instructions.all[id].aliases.push(if index == 0 {
                alias
            } else {
                Alias { printed: Printed::Never, ..alias }
            });
        }
    }
    let is_clean = report.is_clean();
    for record in cx.kept("MnemonicAlias") {
        // After an error, the mnemonic may be that of a record that was left out.
        report.ok(rename(cx, record, instructions, is_clean));
    }
    for record in cx.kept("CompressPat") {
        let reader = Reader { cx, record, table, instructions, slots: Vec::new() };
        if let Some((id, expansion)) = Fault::report(reader.expansion(), report) {
            instructions.all[id].expansions.push(expansion);
        }
    }
    for instruction in &mut instructions.all {
        instruction.aliases.sort_by_key(|alias| std::cmp::Reverse(alias.priority));
    }
}

/// The forms so far by their syntax and types. The assembler takes the first of two that are written alike.
#[derive(Default)]
struct Shapes(FxHashMap<String, Claim>);

struct Claim {
    instruction: String,
    span: Span,
}

impl Shapes {
    fn claim(&mut self, form: &Alias, subject: &str, instruction: &Instruction, span: Span, report: &mut Report) {
        let shape = form.syntax.fill(|index| format!("${}", form.slots[index].ty.index())).to_ascii_lowercase();
        let first = self.0.entry(shape).or_insert_with(|| Claim { instruction: instruction.name.clone(), span });
        if first.instruction != instruction.name {
            let message =
                format!("{subject} is written just as `{}` is, so assembly never gives it", first.instruction);
            report.push(Diagnostic::warning(span, message).label(first.span, "this one is taken"));
        }
    }
}

fn without_optional(instruction: &Instruction, table: &OperandTable<'_>) -> Option<Alias> {
    let (&Token::Operand(last), before) = instruction.syntax.tokens.split_last()? else { return None };
    let omission = table.get(instruction.operands[last].ty).immediate()?.omission?;
    let mut alias = instruction.own_form();
    alias.syntax.tokens = before.to_vec();
    if let Some(Token::Text(text)) = alias.syntax.tokens.last_mut() {
        text.truncate(text.trim_end_matches([',', ' ', '\t']).len());
    }
    alias.syntax.tokens.retain(|token| *token != Token::Text(String::new()));
    alias.args[last] = Arg::Fixed(omission.value);
    alias.printed = if omission.always { Printed::Always } else { Printed::WithAliases };
    (!before.contains(&Token::Operand(last))).then_some(alias)
}

fn rename<'a>(
    cx: &Context<'a>,
    record: Record<'a>,
    instructions: &mut Instructions<'a>,
    is_clean: bool,
) -> Result<(), Diagnostic> {
    let (from, to) = (record.text("FromMnemonic"), record.text("ToMnemonic"));
    let error = |message| cx.places.error(record, message);
    syntax::check_mnemonic(from, &cx.target).map_err(|problem| problem.diagnose("this alias", Vec::new(), error))?;
    let is_old = |syntax: &Syntax| syntax.mnemonic.eq_ignore_ascii_case(to);
    let mut count = 0;
    for instruction in &mut instructions.all {
        let own = is_old(&instruction.syntax).then(|| instruction.own_form());
        let forms: Vec<_> =
            own.into_iter().chain(instruction.aliases.iter().filter(|alias| is_old(&alias.syntax)).cloned()).collect();
        count += forms.len();
        instruction.aliases.extend(forms.into_iter().map(|form| Alias {
            syntax: Syntax { mnemonic: from.to_owned(), ..form.syntax },
            printed: Printed::Never,
            place: cx.places.place(record),
            ..form
        }));
    }
    if count > 0 || !is_clean {
        return Ok(());
    }
    let error = cx.places.at_word(error(format!("no instruction has the mnemonic `{to}`")), record, "ToMnemonic", to);
    Err(error.suggest(to, instructions.all.iter().map(|it| it.syntax.mnemonic.as_str())))
}

/// Reads dags such as `(ADDI GPR:$rd, X0, 0)`, whose variables it gathers.
struct Reader<'c, 'a> {
    cx: &'c Context<'a>,
    record: Record<'a>,
    table: &'c OperandTable<'a>,
    instructions: &'c Instructions<'a>,
    slots: Vec<Slot>,
}

impl<'a> Reader<'_, 'a> {
    fn error(&self, message: String) -> Fault {
        self.cx.places.error(self.record, message).into()
    }

    fn alias(mut self, form: &str, sequence: usize) -> Result<(InstructionId, Alias), Fault> {
        let (id, args) = self.template("ResultInst")?;
        let variables = syntax::Variables {
            find: &|name| self.slots.iter().position(|slot| slot.name == name),
            names: self.slots.iter().map(|slot| slot.name.as_str()).collect(),
            types: self.slots.iter().map(|slot| self.table.get(slot.ty)).collect(),
            operands: &self.table.model,
        };
        let syntax = syntax::read(form, &variables, &self.cx.target).map_err(|problem| {
            let (places, token) = (self.cx.places, problem.token(self.cx.places, self.record));
            let error = |message| places.narrow(places.error(self.record, message), self.record, token);
            problem.diagnose("the syntax of this alias", variables.names.clone(), error)
        })?;
        let priority = self.record.int("EmitPriority").unwrap_or(0);
        let printed = match priority {
            ..=0 => Printed::Never,
            _ if self.record.flag("PrintAlways") => Printed::Always,
            _ => Printed::WithAliases,
        };
        Ok((
            id,
            Alias {
                place: self.cx.places.place(self.record),
                syntax,
                slots: self.slots,
                args,
                printed,
                priority,
                sequence,
            },
        ))
    }

    fn expansion(mut self) -> Result<(InstructionId, Expansion), Fault> {
        let (id, narrow) = self.template("Output")?;
        let bound = self.slots.len();
        let (to, wide) = self.template("Input")?;
        if let Some(slot) = self.slots.get(bound) {
            let fault = self.error(format!("`${}` is not an operand of the compressed instruction", slot.name));
            let given = self.record.dag("Input").and_then(|dag| dag.args().find(|it| it.name == Some(&slot.name)));
            return Err(fault.narrow(self.cx.places, self.record, given.and_then(|it| it.name_place)));
        }
        if let Some(lost) = (0..bound)
            .find(|&slot| !wide.contains(&Arg::Slot(slot)) && !self.table.get(self.slots[slot].ty).is_single())
        {
            return Err(self.error(format!("`${}` is not an operand of the wider instruction", self.slots[lost].name)));
        }
        let users_place = Some(self.cx.places.span(self.record)).filter(|&span| self.cx.places.is_users(span));
        let printed = !self.record.flag("isCompressOnly");
        Ok((id, Expansion { slots: self.slots, narrow, to, wide, printed, users_place }))
    }

    fn template(&mut self, field: &str) -> Result<(InstructionId, Vec<Arg>), Fault> {
        let is_instruction =
            |dag: &Dag<'a>| dag.operator().as_record().is_some_and(|record| record.is_a("Instruction"));
        let dag = self.record.dag(field).filter(is_instruction);
        let dag = dag.ok_or_else(|| self.error(format!("`{}` is not an instruction", self.record.value(field))))?;
        let id =
            *dag.operator().as_record().and_then(|record| self.instructions.ids.get(&record)).ok_or(Fault::Reported)?;
        let instruction = &self.instructions.all[id];
        let count = instruction.operands.len();
        // A tied operand may be written once, or for both its ports.
        let targets: Vec<usize> = match dag.len() {
            given if given == count => (0..count).collect(),
            given if given == instruction.ports().count() => instruction.ports().map(|port| port.operand).collect(),
            given => {
                let error =
                    self.error(format!("`{}` has {}, not {given}", instruction.name, prose::count(count, "operand")));
                return Err(error.narrow(self.cx.places, self.record, dag.operator_place()));
            }
        };
        let mut args: Vec<Arg> = Vec::new();
        for (given, index) in dag.args().zip(targets) {
            let arg = self.arg(&given, &instruction.operands[index]);
            let arg = arg.map_err(|fault| fault.narrow(self.cx.places, self.record, given.place()))?;
            match args.get(index) {
                None => args.push(arg),
                Some(&first) if first == arg => {}
                Some(_) => {
                    return Err(self
                        .error(format!("`${}` is tied, so both must be the same", instruction.operands[index].name)));
                }
            }
        }
        Ok((id, args))
    }

    fn arg(&mut self, given: &DagArg<'a>, operand: &Operand) -> Result<Arg, Fault> {
        let expected = self.table.get(operand.ty);
        let misfit = format!(
            "`{}` cannot stand for `${}`, which is a `{}`: {}",
            given.value, operand.name, expected.name, expected.legal
        );
        let value = match (given.value, given.name) {
            (Value::Unset, Some(name)) => return self.slot(name, operand.ty, operand),
            (Value::Record(ty), _) if ty.is_a("IsakitForeign") => return Err(Fault::Reported),
            (Value::Record(ty), Some(name)) if ty.is_a("DAGOperand") && llvm::parts(ty).is_empty() => {
                return self.slot(name, self.table.type_of(ty).ok_or(Fault::Reported)?, operand);
            }
            (Value::Record(record), _) => self.table.value_named(record, operand.ty),
            (value, _) => value.as_int().filter(|_| expected.class().is_none()),
        };
        let value = value.filter(|&value| expected.field_of(value, &self.cx.functions).is_some());
        value.map(Arg::Fixed).ok_or_else(|| self.error(misfit))
    }

    fn slot(&mut self, name: &str, ty: OperandTypeId, operand: &Operand) -> Result<Arg, Fault> {
        let index = self.slots.iter().position(|slot| slot.name == name).unwrap_or_else(|| {
            self.slots.push(Slot { name: name.to_owned(), ty });
            self.slots.len() - 1
        });
        if let Some(wrong) = [ty, self.slots[index].ty].into_iter().find(|&ty| !self.table.are_akin(ty, operand.ty)) {
            let (given, expected) = (&self.table.get(wrong).name, &self.table.get(operand.ty).name);
            return Err(self.error(format!(
                "`${name}` is a `{given}`, and stands for `${}`, which is a `{expected}`",
                operand.name
            )));
        }
        if index >= MAX_OPERANDS {
            return Err(self.error(format!("there are more variables than the limit of {MAX_OPERANDS}")));
        }
        Ok(Arg::Slot(index))
    }
}
