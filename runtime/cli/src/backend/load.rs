//! The root module that makes a generated crate loadable, and the loading.

#![expect(unsafe_code, reason = "loading a library runs its code, and its symbols have no types")]

use std::io;
use std::path::Path;

use isakit_runtime::{Backend, Table};
use libloading::Library;

use super::digest::Digest;

/// Exports the backend, and the digest of the Rust that it was compiled from.
pub fn root_module(code: Digest) -> String {
    format!(
        "#[path = \"src/lib.rs\"]\nmod isa;\n\
         #[no_mangle]\npub static ISAKIT_BACKEND: &isa::runtime::Table = &isa::BACKEND;\n\
         #[no_mangle]\npub static ISAKIT_CODE: [u8; {}] = {:?};\n",
        Digest::SIZE,
        code.0
    )
}

/// Loads a library for good, if it was compiled from `code`.
pub fn backend(path: &Path, code: Digest) -> io::Result<Backend> {
    // SAFETY: rustc built the file from generated code, which has no initialisers, in a folder that only this user can
    // write to. If it comes from the cache it has matched its checksum.
    let library: &'static Library = Box::leak(Box::new(unsafe { Library::new(path) }.map_err(io::Error::other)?));
    // SAFETY: `root_module` gives the symbols these types, and the library is never unloaded.
    let (table, built_from) = unsafe {
        let table = library.get::<*const &'static Table>(b"ISAKIT_BACKEND\0").map_err(io::Error::other)?;
        let built_from = library.get::<*const Digest>(b"ISAKIT_CODE\0").map_err(io::Error::other)?;
        (**table, **built_from)
    };
    if built_from != code {
        return Err(io::Error::other("the library was compiled from other definitions"));
    }
    Backend::new(table).map_err(io::Error::other)
}
