//! clang and lld: finding them, what they are told, and running them.

mod arguments;
mod job;
mod library;
mod plan;
mod programs;
pub(crate) mod quoting;
mod reuse;
mod runner;
pub(crate) mod target;

pub(crate) use self::arguments::Arguments;
pub(crate) use self::job::{Job, Kind, Product};
pub(crate) use self::library::{Library, Multilib};
pub(crate) use self::plan::Plan;
pub(crate) use self::programs::{clang, install, lld, scanner};
pub(crate) use self::runner::{Finished, Runner, Running};
pub(crate) use self::target::Features;
