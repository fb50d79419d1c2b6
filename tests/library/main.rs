//! The library in `defs/`, through the `isakit` command.

mod golden;
mod includes;
mod manual;
mod oracle;
mod rocc;
mod targets;
mod words;
mod workspace;
