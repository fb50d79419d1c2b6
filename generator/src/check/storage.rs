//! Works out where each register file keeps its values: by itself, inside wider registers, or in several narrower ones.

use isakit_dsl::{Record, Report};

use super::context::{Context, Fault};
use crate::code::{Expect, Parameter, Source};
use crate::model::{FileId, Operands, Register, RegisterFile, Storage};

/// `class` is the file's largest. The files that its registers are parts of must have their own storage.
pub(super) fn read<'a>(
    cx: &Context<'a>,
    operands: &Operands,
    id: FileId,
    class: Record<'a>,
    report: &mut Report,
) -> Result<Storage, Fault> {
    let file = &operands.files[id];
    let registers = |file: &RegisterFile| file.registers.iter().map(|&id| &operands.registers[id]).collect::<Vec<_>>();
    let error =
        |problem: &str| Fault::from(cx.places.error(class, format!("the registers of `{}` {problem}", file.name)));
    let own = registers(file);
    if own.iter().any(|register| register.parts.len() > 1) {
        let home = own[0].parts.first().and_then(|&part| operands.registers[part].file);
        let is_even = |home: &FileId| {
            let fills = |count: usize| count as u32 * operands.files[*home].width.bits() == file.width.bits();
            *home != id
                && own.iter().all(|whole| {
                    fills(whole.parts.len())
                        && whole.parts.iter().all(|&part| operands.registers[part].file == Some(*home))
                })
        };
        return home
            .filter(is_even)
            .map(Storage::Parts)
            .ok_or_else(|| error("must each be filled exactly by `SubRegs` of one other file"));
    }
    let holds_one = |other: &RegisterFile| {
        registers(other).iter().any(|whole| matches!(whole.parts[..], [part] if file.registers.contains(&part)))
    };
    let Some(home) = operands.files.position(holds_one) else { return Ok(Storage::Own) };
    let whole = operands.files[home].width;
    let is_inside =
        |(&part, own): (_, &&Register)| operands.register(home, own.number).is_some_and(|whole| whole.parts == [part]);
    if whole.bits() <= file.width.bits() || !file.registers.iter().zip(&own).all(is_inside) {
        return Err(error("must each be the one part of a wider register with the same number"));
    }
    let mut code = |field, name: &str, from, to| {
        cx.pure(class, field, &[Parameter { name: name.to_owned(), width: from }], Expect::Exactly(to), report)
    };
    let (boxing, unboxing) = (code("Box", "Part", file.width, whole), code("Unbox", "Whole", whole, file.width));
    Ok(Storage::Inside { home, boxing: boxing?.map(Box::new), unboxing: unboxing?.map(Box::new) })
}

/// Refuses a `Box` or an `Unbox` that would never run. `classes` are those of one file, with the largest first.
pub(super) fn check_boxing(cx: &Context<'_>, storage: &Storage, classes: &[Record<'_>], report: &mut Report) {
    let code = |class, field| cx.places.code(class, field).map(Source::one_line);
    for (&class, field) in classes.iter().flat_map(|class| [(class, "Box"), (class, "Unbox")]) {
        let Some(own) = code(class, field) else { continue };
        let why = match storage {
            Storage::Inside { .. } if code(classes[0], field) == Some(own) => continue,
            Storage::Inside { .. } => format!("its registers take that of `{}`", classes[0].name()),
            _ => "its registers are not each the one part of a wider register".to_owned(),
        };
        let message = format!("the `{field}` of `{}` would never run: {why}", class.name());
        report.push(cx.places.field_error(class, field, message));
    }
}
