//! Which of the library's standard instructions a word is, for the message about a word that a target does not decode.

use isakit_dsl::{Input, Report, Sources};

use crate::model::{Instruction, Isa};

/// These take the encodings of extensions that the GC presets have, so they are looked at apart from the rest.
const RIVALS: [&str; 2] = ["riscv/zfinx.isa", "riscv/zcmp.isa"];

/// A reading of a word.
pub struct StandardWord {
    /// The instruction's record.
    pub record: String,
    /// Its assembly.
    pub assembly: String,
    /// The file that a user includes for it.
    pub file: String,
    /// The registers among its operands.
    pub registers: Vec<String>,
}

/// Each reading of the `size` bytes of `word` on the RISC-V of `word_bits`. The conditions of instructions are not asked.
pub fn readings(word_bits: u32, word: u64, size: usize) -> Vec<StandardWord> {
    let is_extension = |path: &&str| {
        let name = path.strip_prefix("riscv/").and_then(|name| name.strip_suffix(".isa"));
        name.is_some_and(|name| name != "i" && !name.starts_with("rv") && !name.contains('/'))
    };
    let extensions = isakit_defs::FILES.iter().map(|&(path, _)| path).filter(is_extension);
    let (rivals, others): (Vec<_>, Vec<_>) = extensions.partition(|path| RIVALS.contains(path));
    let mut found: Vec<_> =
        [others, rivals].iter().filter_map(|files| reading(&target(word_bits, files)?, word, size)).collect();
    found.dedup_by(|a, b| a.record == b.record);
    found
}

fn target(word_bits: u32, files: &[&str]) -> Option<Isa> {
    let base = format!("riscv/rv{word_bits}i.isa");
    let text = [base.as_str()].iter().chain(files).map(|path| format!("include \"{path}\"\n")).collect();
    let input = Input::Text { name: "standard.isa".to_owned(), text };
    crate::check(&input, &crate::options(), &mut Sources::default(), &mut Report::default()).map(|model| model.0)
}

fn reading(isa: &Isa, word: u64, size: usize) -> Option<StandardWord> {
    let fits = |it: &&Instruction| it.size as usize == size && word & it.mask() == it.pattern();
    let decoded = isa.instructions.iter().filter(fits).filter_map(|it| Some((it, operands(isa, it, word)?)));
    let (instruction, operands) = decoded.max_by_key(|(it, _)| it.mask().count_ones())?;
    let module = &isa.modules[instruction.module];
    let shared = module.extension.as_ref().filter(|_| module.file.starts_with("riscv/base/"));
    let file = shared.map_or_else(|| module.file.clone(), |extension| format!("riscv/{}.isa", extension.name));
    let assembly = instruction.syntax.fill(|index| operands[index].clone());
    let registers = instruction.operands.iter().zip(operands);
    let registers = registers.filter_map(|(it, name)| isa.operands.types[it.ty].class().map(|_| name)).collect();
    Some(StandardWord { record: instruction.name.clone(), assembly, file, registers })
}

/// Each as it is written, or `None` if a field holds no legal value.
fn operands(isa: &Isa, instruction: &Instruction, word: u64) -> Option<Vec<String>> {
    let operands = instruction.operands.iter().map(|operand| {
        let value = isa.operands.types[operand.ty].value_of(operand.extract(word), operand.placed(), &isa.functions)?;
        Some(isa.operands.spell(operand.ty, value))
    });
    operands.collect()
}
