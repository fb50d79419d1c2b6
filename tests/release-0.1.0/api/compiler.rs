{
use isakit_compiler::{Compiler, Failed};
use isakit_runtime::Backend;

fn build(backend: Backend) -> Result<(), Failed> {
    Compiler::new(backend).clang("clang-22").run(["-O2", "main.c", "-o", "main"])
}
}
