//! Builtins: declared to clang in a header, checked by Sema, and turned into calls of their intrinsics.

mod header;
mod header_file;
pub(crate) mod intrinsic;
pub(crate) mod sema;

pub(crate) use self::header::{FOLD, without_header_notes};
pub(crate) use self::header_file::HeaderFile;
