//! A builtin for an instruction, with its intrinsic and its Pats.

use super::Writer;
use super::draft::Kind;
use super::encoding::{Instruction, Operand, list};
use super::operands::{Sort, ValueType};

/// A type in C and in IR.
struct Lowering {
    c: String,
    ir: String,
}

fn lowering(operand: &Operand) -> Option<Lowering> {
    let (c, ir) = match operand.ty.sort {
        Sort::Register(ValueType::Word) => ("size_t".to_owned(), "anyint".to_owned()),
        Sort::Register(ValueType::Float(_)) => ("float".to_owned(), "float".to_owned()),
        Sort::Register(ValueType::Int(bits @ 8..=64)) => (format!("uint{bits}_t"), format!("i{bits}")),
        Sort::Number | Sort::Keyword if operand.ty.fits(16) => ("int32_t".to_owned(), "i32".to_owned()),
        Sort::Number | Sort::Keyword => ("long long".to_owned(), "i64".to_owned()),
        _ => return None,
    };
    Some(Lowering { c, ir: format!("llvm_{ir}_ty") })
}

impl Writer {
    /// It adds nothing if an operand has no type in C.
    pub fn builtin(&mut self, instruction: &Instruction) {
        let outputs: Vec<_> = instruction.operands().into_iter().filter(|own| own.is_output).collect();
        let inputs = instruction.inputs();
        let types = |operands: &[Operand]| operands.iter().map(lowering).collect::<Option<Vec<_>>>();
        let Some((results, parameters)) = types(&outputs).zip(types(&inputs)) else { return };
        let pointers = results.iter().skip(1).map(|ty| format!("{} *", ty.c));
        let prototype = format!(
            "{}({})",
            results.first().map_or("void", |ty| &ty.c),
            Vec::from_iter(parameters.iter().map(|ty| ty.c.clone()).chain(pointers)).join(", "),
        );
        let [results, parameters] =
            [results, parameters].map(|types| Vec::from_iter(types.into_iter().map(|ty| ty.ir)).join(", "));
        let (intrinsic, builtin, name) = (self.dice.record(), self.dice.record(), self.dice.word());
        let (call, selected) = (intrinsic.cast("Intrinsic"), instruction.name.cast("Instruction"));
        let mut records = format!(
            "def {intrinsic} : Intrinsic<[{results}], [{parameters}], [], \"llvm.odd.{0}\">; \
             def {builtin} : TargetBuiltin<\"t{0}\", \"{prototype}\"> {{ let Name = \"{1}{name}\"; let IntrinsicDef = {call}; }} \
             def : Pat<({call} {2}), ({selected} {2})>; ",
            self.mnemonics,
            self.dice.pick(&["", "", "", "", "1"]),
            list(&inputs),
        );
        if let Some((last, others)) = inputs.split_last().filter(|(last, _)| !last.ty.is_register()) {
            let Operand { name, ty, .. } = last;
            let (number, local) = (ty.legal[ty.legal.len() - 1].number, self.dice.word());
            let leaf = format!(
                "ImmLeaf<{}, [{{ let {local} = Imm; {local} == {number} }}]>",
                if ty.fits(16) { "i32" } else { "i64" }
            );
            let (from, to) = self.dice.pick(&[
                (number.to_string(), number.to_string()),
                (format!("{leaf}:${name}"), format!("${name}")),
                (format!("{leaf}:${name}"), format!("(Expr<[{{ {name} | {number} }}]>)")),
            ]);
            let others: String = others.iter().map(|operand| list([operand]) + ", ").collect();
            records += &format!("def : Pat<({call} {others}{from}), ({selected} {others}{to})>;");
        }
        self.draft.add(Kind::Builtin, records);
    }
}
