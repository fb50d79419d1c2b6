//! The `Backend` of the crate that `gen` writes. Loading it spares a test a build of isakit's crates for a program of its own.

use isakit_runtime::{Backend, Table};

use crate::sandbox::Sandbox;

/// `flags` are rustc's.
#[expect(unsafe_code, reason = "a library's symbols have no types")]
pub fn load(definitions: &str, flags: &[&str]) -> Backend {
    let sandbox = Sandbox::new();
    sandbox.write("mine.isa", definitions);
    sandbox.isakit(&["gen", "mine.isa", "-o", "mine", "--no-verify"]).passed();
    let export = "#[no_mangle] pub static TABLE: &isa::runtime::Table = &isa::BACKEND;";
    sandbox.write("root.rs", format!("#[path = \"mine/src/lib.rs\"] mod isa; {export}"));
    sandbox.tool("rustc", &[&["--edition=2021", "--crate-type=cdylib", "root.rs", "-o", "mine.so"], flags].concat());
    // SAFETY: the library has no initialisers, gives the symbol this type, and is never unloaded.
    let table = unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(sandbox.path("mine.so")).unwrap()));
        **library.get::<*const &'static Table>(b"TABLE\0").unwrap()
    };
    Backend::new(table).unwrap()
}
