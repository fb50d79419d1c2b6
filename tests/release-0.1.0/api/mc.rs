{
use isakit_mc::{assemble, golden};
use isakit_runtime::Backend;

/// The bytes of a program, unless a line is refused.
fn bytes(backend: Backend, program: &str) -> Option<Vec<u8>> {
    let assembly = assemble(backend, program);
    let bytes = assembly.lines.iter().flat_map(|line| line.value.encoding.as_bytes());
    assembly.errors.is_empty().then(|| bytes.copied().collect())
}

fn agrees_with_the_manual(backend: Backend) -> bool {
    let vectors = "addi a0, a0, 1 # encoding: [0x13,0x05,0x15,0x00]";
    golden::verify(backend, vectors).has_passed()
}
}
