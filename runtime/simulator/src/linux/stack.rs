//! The initial stack: `argc`, `argv`, an empty environment and the auxiliary vector.

use isakit_mc::machine::memory::{Access, Memory, PAGE};
use isakit_runtime::Backend;

use super::call::pack;
use super::system;
use crate::program::Program;

pub const SIZE: u64 = 16 << 20;
/// Pages below the stack that nothing else may take, so that an overflow faults.
const GUARD: u64 = 1 << 20;

/// The keys of the auxiliary vector.
#[derive(Clone, Copy)]
enum Key {
    End = 0,
    Headers = 3,
    HeaderSize = 4,
    HeaderCount = 5,
    PageSize = 6,
    Entry = 9,
    User = 11,
    EffectiveUser = 12,
    Group = 13,
    EffectiveGroup = 14,
    Extensions = 16,
    ClockTicks = 17,
    Secure = 23,
    Random = 25,
}

/// Maps the stack, fills its top, and returns the stack pointer.
pub fn build(backend: Backend, program: &Program<'_>, arguments: &[Vec<u8>], memory: &mut Memory) -> Option<u64> {
    let pages = memory.find_free(GUARD + SIZE)?;
    memory.grant(pages.clone(), Access::NONE);
    memory.protect(&(pages.start + GUARD..pages.end), program.stack);

    let mut top = pages.end;
    let mut push = |bytes: &[u8], alignment: u64| {
        top = top.checked_sub(bytes.len() as u64)? / alignment * alignment;
        memory.edit(top, bytes.len() as u64, Access::DATA)?.copy_from_slice(bytes);
        Some(top)
    };
    let mut words = vec![arguments.len() as u64];
    for argument in arguments {
        words.push(push(&[argument, &[0][..]].concat(), 1)?);
    }
    words.extend([0, 0]);
    let headers = program.headers;
    let auxiliary = [
        (Key::Headers, headers.address.or_else(|| push(headers.bytes, 8))?),
        (Key::HeaderSize, headers.bytes.len() as u64 / headers.count),
        (Key::HeaderCount, headers.count),
        (Key::PageSize, PAGE),
        (Key::Entry, program.entry),
        (Key::User, system::user()),
        (Key::EffectiveUser, system::user()),
        (Key::Group, system::group()),
        (Key::EffectiveGroup, system::group()),
        (Key::Extensions, extensions(backend)),
        (Key::ClockTicks, super::time::TICKS_PER_SECOND),
        (Key::Secure, 0),
        // These seed the stack protector. They are fixed so that two traces of one program are the same.
        (Key::Random, push(b"isakit simulator", 8)?),
        (Key::End, 0),
    ];
    words.extend(auxiliary.into_iter().flat_map(|(key, value)| [key as u64, value]));
    push(&pack(words.into_iter().map(|word| (program.word_bits as usize / 8, word))), 16)
}

/// A bit for each extension whose name is one letter.
fn extensions(backend: Backend) -> u64 {
    backend.instructions().filter_map(|it| it.extension()).fold(0, |all, name| match name.as_bytes() {
        [letter @ b'a'..=b'z'] => all | 1 << (letter - b'a'),
        _ => all,
    })
}
