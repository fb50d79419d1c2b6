//! The library of .isa files that isakit embeds.
