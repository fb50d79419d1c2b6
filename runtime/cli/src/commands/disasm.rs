//! `isakit disasm`: an ELF file, bare bytes or hex to assembly.

use std::io::Write;

use isakit_mc::{Disassembled, Image, ImageError};
use isakit_runtime::PrintOptions;

use crate::arguments::{Disasm, Spelling};
use crate::backend::{self, Profile};
use crate::definitions::Definitions;
use crate::findings;
use crate::session::{Outcome, Session, Stop, error, name_of, read_bytes};

pub fn run(session: &mut Session, arguments: &Disasm) -> Outcome {
    let aliases = !arguments.spelling.contains(&Spelling::NoAliases);
    let options = if aliases { PrintOptions::default() } else { PrintOptions::NO_ALIASES };
    if arguments.hex { hex(session, arguments, &options) } else { listing(session, arguments, &options) }
}

/// An optimised backend takes seconds longer to build, once, which only a lot of code wins back.
fn profile(code_size: usize) -> Profile {
    const LARGE: usize = 256 << 10;
    if code_size < LARGE { Profile::Quick } else { Profile::Fast }
}

fn hex(session: &mut Session, arguments: &Disasm, options: &PrintOptions) -> Outcome {
    const CHARACTERS_PER_BYTE: usize = "0x2b,".len();
    let file = session.read_text(&arguments.file)?;
    let profile = profile(session.sources[file].text().len() / CHARACTERS_PER_BYTE);
    let backend = backend::of_definitions(session, &Definitions::new(&arguments.isa), profile)?;
    let found = isakit_mc::disassemble_hex(backend, session.sources[file].text(), options).map_err(|errors| {
        errors.into_iter().for_each(|error| session.report(findings::hex_error(file, &error)));
        Stop::Reported
    })?;
    session.print(|out| {
        found.iter().try_for_each(|item| match &item.value {
            Disassembled::Instruction { text, .. } => writeln!(out, "\t{text}"),
            Disassembled::Invalid { .. } => Ok(()),
        })
    })?;
    found.iter().filter_map(|item| findings::odd_word(backend, file, item)).for_each(|it| session.report(it));
    Ok(())
}

fn listing(session: &mut Session, arguments: &Disasm, options: &PrintOptions) -> Outcome {
    let (name, bytes) = (name_of(&arguments.file), read_bytes(&arguments.file)?);
    let refuse = |cause: ImageError| {
        let refusal = error(format!("cannot list `{name}`: {cause}"));
        match cause {
            ImageError::NotElf if bytes.starts_with(b"!<arch>\n") => refusal.help("unpack the archive with `ar x`"),
            ImageError::NotElf => refusal.help("`--hex` reads bytes written as text, and `--raw` bare machine code"),
            _ => refusal,
        }
    };
    let image = if arguments.raw { Image::raw(&bytes) } else { Image::elf(&bytes).map_err(refuse)? };
    let backend = backend::of_definitions(session, &Definitions::new(&arguments.isa), profile(image.code_size()))?;
    image.check(backend).map_err(refuse)?;
    session.print(|out| image.list(backend, &name, options, out))
}
