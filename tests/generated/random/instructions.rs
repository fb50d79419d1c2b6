//! Instructions with all that they can have: semantics, a condition, a narrower instruction, a twin and aliases.

use super::Writer;
use super::code::{Named, Role};
use super::draft::Kind;
use super::encoding::{Instruction, Operand, Syntax, list};
use super::names::Quoted;
use super::operands::{Choice, Sort};

/// Why an instruction refuses the first value of its last operand.
#[derive(Clone, Copy, PartialEq)]
enum Restriction {
    Condition,
    Shadow,
}

impl Writer {
    pub fn instruction(&mut self) {
        let (name, format) = (self.dice.record(), self.dice.pick(&self.formats));
        let operands = self.operands();
        let mut instruction = self.lay_out(name, &format, &operands);
        let operands = instruction.operands();
        if let Some(first) = operands.first().filter(|first| first.is_output && self.dice.one_in(3)) {
            instruction.tied = Some(Operand { name: format!("{}_in", first.name), is_output: false, ..first.clone() });
        }
        let last = operands.last().filter(|last| last.ty.legal.len() > 1 && last.ty.fits(self.word));
        let restriction =
            last.and(self.dice.pick(&[None, None, Some(Restriction::Condition), Some(Restriction::Shadow)]));
        let refused = last.filter(|_| restriction.is_some()).map(|last| last.ty.legal[0].number);
        let allowed = |choices: &[Choice]| refused.is_none() || choices.last().map(|last| last.number) != refused;

        let semantics =
            (!self.dice.one_in(4)).then(|| self.semantics(&[&operands, instruction.tied.as_slice()].concat()));
        let mut body = semantics.clone().unwrap_or_default();
        if let (Some(Restriction::Condition), Some(last)) = (restriction, last) {
            let (local, number) = (self.dice.word(), last.ty.legal[0].number);
            body += &format!("let Condition = [{{ let {local} = {}; {local} != {number} }}];", last.name);
        }
        let golden = self.golden_lines(&instruction, allowed);
        let kind = if semantics.is_some() { Kind::Semantics } else { Kind::Instruction };
        self.draft.add(kind, instruction.record(&body)).golden = golden;

        match (restriction, last) {
            (Some(Restriction::Shadow), Some(last)) => self.shadow(&instruction, &last.ty.legal[0]),
            (None, _) if self.dice.one_in(3) => self.compression(&instruction, semantics),
            _ => {}
        }
        let choices = self.choices(&instruction);
        if allowed(&choices) && self.dice.one_in(2) {
            self.aliases(&instruction, &choices);
        }
        if !body.contains("pc = ") {
            self.builtin(&instruction);
        }
    }

    fn operands(&mut self) -> Vec<Operand> {
        let count = self.dice.pick(&[0, 1, 2, 2, 3, 3, 4, 6, 12]);
        // These two are an instruction's own fields.
        let names = self.dice.words(count).into_iter().filter(|name| name != "Inst" && name != "Size");
        let operand = |name| {
            let ty = self.dice.pick(&self.types);
            Operand { name, is_output: ty.is_register() && self.dice.one_in(2), ty }
        };
        let mut operands: Vec<_> = names.map(operand).collect();
        operands.sort_by_key(|operand| !operand.is_output);
        operands
    }

    /// The fields `Semantics`, `Uses` and `Defs`.
    fn semantics(&mut self, operands: &[Operand]) -> String {
        let (mut parameters, mut fields) = (Vec::new(), String::new());
        for (field, role) in [("Uses", Role::Value), ("Defs", Role::Output)] {
            let is_wanted = self.dice.one_in(5);
            if let Some(register) = self.dice.rng.choice(&self.implicit).filter(|_| is_wanted) {
                fields += &format!("let {field} = [{}]; ", Quoted(register.name.clone()).cast("Register"));
                parameters.push(Named { role, ..register.clone() });
            }
        }
        for Operand { name, ty, is_output } in operands {
            let (bits, role) = match ty.sort {
                Sort::Register(ty) => (ty.bits(self.word), if *is_output { Role::Output } else { Role::Register }),
                _ if ty.fits(self.word) => (self.word, Role::Value),
                // It still hides whatever else has its name.
                _ => (self.word, Role::Unreadable),
            };
            parameters.push(Named { name: name.clone(), bits, role });
        }
        format!("{fields}let Semantics = [{{ {} }}]; ", self.block(true, &parameters).semantics())
    }

    fn shadow(&mut self, wide: &Instruction, fixed: &Choice) {
        let (name, syntax) = (self.dice.record(), self.syntax(wide.operands().len() - 1));
        let narrow = wide.narrowed(name, syntax, fixed);
        let golden = self.golden_lines(&narrow, |_| true);
        let record = narrow.record(&format!("let Shadows = [{}];", wide.name.cast("Instruction")));
        self.draft.add(Kind::Shadow, record).golden = golden;
    }

    /// An instruction that stands for `wide`, and borrows its semantics or has the same.
    fn compression(&mut self, wide: &Instruction, semantics: Option<String>) {
        let (name, format, operands) = (self.dice.record(), self.dice.pick(&self.formats), wide.operands());
        let mut narrow = self.lay_out(name, &format, &operands);
        narrow.tied = wide.tied.clone();
        if narrow.operands().len() == operands.len() {
            let [from, to] =
                [wide, &narrow].map(|own| format!("({} {})", own.name.cast("Instruction"), list(&operands)));
            let record = narrow.record(&semantics.filter(|_| self.dice.one_in(2)).unwrap_or_default());
            let golden = self.golden_lines(&narrow, |_| true);
            self.draft.add(Kind::Compression, format!("{record} def : CompressPat<{from}, {to}>;")).golden = golden;
        }
    }

    /// One that fixes the last operand and renames the others, and one that only changes the mnemonic.
    fn aliases(&mut self, instruction: &Instruction, choices: &[Choice]) {
        let mut variables = instruction.operands();
        variables.pop();
        let names = self.dice.words(variables.len());
        variables.iter_mut().zip(names).for_each(|(variable, name)| variable.name = name);
        let syntax = self.syntax(variables.len());
        let arguments =
            variables.iter().map(|variable| list([variable])).chain(choices.last().map(|last| last.literal.clone()));
        let record = format!(
            "def {} : InstAlias<{}, ({} {}), {}>;",
            self.dice.record(),
            syntax.asm_string(&variables),
            instruction.name.cast("Instruction"),
            Vec::from_iter(arguments).join(", "),
            self.dice.rng.u8(..3),
        );
        self.draft.add(Kind::Alias, record).golden = self.golden_line(instruction, &syntax, choices);

        let renamed = Syntax { mnemonic: self.syntax(0).mnemonic, ..instruction.syntax.clone() };
        let [from, to] = [&renamed, &instruction.syntax].map(|syntax| Quoted(syntax.mnemonic.clone()));
        let record = format!("def : MnemonicAlias<{from}, {to}>;");
        self.draft.add(Kind::Alias, record).golden = self.golden_line(instruction, &renamed, choices);
    }
}
