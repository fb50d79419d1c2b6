//! The assembly that `-S` writes, which must assemble to the bytes that `-c` gives.

use isakit_runtime::Symbol;

use super::listing::{self, GENERATED};
use super::{Intent, Mnemonics, inline_asm};

/// What LLVM wrote, with an [`Intent`] on just those statements whose text alone would be another instruction.
pub(crate) fn assembly(generated: &[u8], mnemonics: &Mnemonics) -> Vec<u8> {
    // A macro would hide a mnemonic from a statement that has no intent.
    let has_macro = generated.windows(".macro".len()).any(|it| it.eq_ignore_ascii_case(b".macro"));
    let (mut text, mut is_llvms) = (Vec::with_capacity(generated.len()), true);
    for line in generated.split_inclusive(|&byte| byte == b'\n') {
        is_llvms = listing::read_marker(line).map_or(is_llvms, |place| place.file == GENERATED);
        let code = line.split(|&byte| byte == b'#').next().unwrap_or(line).trim_ascii_end();
        let (statement, rest) = (String::from_utf8_lossy(code), &line[code.len()..]);
        let judge = |intent| mnemonics.judge(statement.trim(), intent, 0, |_| Symbol::Undefined);
        match &Intent::read(rest) {
            Intent::Any if is_llvms && !mnemonics.is_surely_native(statement.trim(), &Intent::Any) => {
                text.extend([code, b" ", Intent::Standard.comment().as_bytes(), rest].concat());
            }
            intent @ Intent::Record(_) if !has_macro && judge(intent) == judge(&Intent::Any) => {
                text.extend(code.iter().chain(b"\n"));
            }
            _ => text.extend(line),
        }
    }
    inline_asm::for_reader(&text)
}
