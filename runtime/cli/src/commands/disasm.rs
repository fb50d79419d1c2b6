//! `isakit disasm`: an ELF file, bare bytes or hex to assembly.

use std::io::Write;

use isakit_mc::{Disassembled, Image, ImageError};

use crate::arguments::Disasm;
use crate::backend::{self, Pats, Profile};
use crate::definitions::Definitions;
use crate::session::{Outcome, Session, Stop};
use crate::wording::error;
use crate::{findings, input};

pub fn run(session: &mut Session, arguments: &Disasm) -> Outcome {
    let definitions = Definitions::new(&arguments.isa)?;
    if arguments.hex { hex(session, &definitions, arguments) } else { listing(session, &definitions, arguments) }
}

/// An optimised backend takes seconds longer to build, once, which only a lot of code wins back.
fn profile(code_size: usize) -> Profile {
    const LARGE: usize = 256 << 10;
    if code_size < LARGE { Profile::Quick } else { Profile::Fast }
}

fn hex(session: &mut Session, definitions: &Definitions, arguments: &Disasm) -> Outcome {
    const CHARACTERS_PER_BYTE: usize = "0x2b,".len();
    let file = input::read_snippet(session, &arguments.file)?;
    let profile = profile(session.sources[file].text().len() / CHARACTERS_PER_BYTE);
    let backend = backend::of_definitions(session, definitions, profile, Pats::Unused)?;
    let found = isakit_mc::disassemble_hex(backend, session.sources[file].text(), &arguments.print_options()).map_err(
        |errors| {
            session.report_all(errors.iter().map(|error| findings::hex_error(file, error)));
            Stop::Reported
        },
    )?;
    session.print(|out| {
        found.iter().try_for_each(|item| match &item.value {
            Disassembled::Instruction { text, .. } => writeln!(out, "\t{text}"),
            Disassembled::Invalid { .. } => Ok(()),
        })
    })?;
    session.report_all(found.iter().filter_map(|item| findings::odd_word(backend, file, item)));
    Ok(())
}

fn listing(session: &mut Session, definitions: &Definitions, arguments: &Disasm) -> Outcome {
    let (name, bytes) = (input::name_of(&arguments.file), input::read_bytes(session, &arguments.file)?);
    let refuse = |cause: ImageError| {
        let refusal = error(format!("cannot list `{name}`: {cause}"));
        match cause {
            ImageError::NotElf if bytes.starts_with(b"!<arch>\n") => refusal.help("unpack the archive with `ar x`"),
            ImageError::NotElf => refusal.help("`--hex` reads bytes written as text, and `--raw` bare machine code"),
            _ => refusal,
        }
    };
    let image = if arguments.raw { Image::raw(&bytes) } else { Image::elf(&bytes).map_err(refuse)? };
    let backend = backend::of_definitions(session, definitions, profile(image.code_size()), Pats::Unused)?;
    image.check(backend).map_err(refuse)?;
    session.print(|out| image.list(backend, &name, &arguments.print_options(), out))
}
