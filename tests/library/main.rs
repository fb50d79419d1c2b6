//! The library in `defs/`, through the `isakit` command.

mod golden;
mod includes;
mod manual;
mod nodes;
mod oracle;
mod pats;
mod proofs;
mod rocc;
mod targets;
mod words;
mod workspace;
