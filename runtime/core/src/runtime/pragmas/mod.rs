//! Loop pragmas, and their metadata.

pub mod metadata;
pub mod schema;
