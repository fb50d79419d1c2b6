//! When messages are coloured. The command line asks here too, so that its messages and clang's always agree.

use std::env;
use std::io::IsTerminal;

/// Only a terminal takes colour, and variables can only turn it off.
///
/// `anstream`'s rule will not serve: it colours a dumb terminal when `CI` or `CLICOLOR` is set.
pub fn takes_colour(stream: &impl IsTerminal) -> bool {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    stream.is_terminal()
        && variable("TERM").is_some_and(|terminal| terminal != "dumb")
        && variable("NO_COLOR").is_none()
        && variable("CLICOLOR").is_none_or(|value| value != "0")
}
