//! The `isakit` command.

fn main() {}
