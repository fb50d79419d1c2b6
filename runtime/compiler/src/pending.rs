//! Where the header, Sema and selection join the pipeline. Delete each module here as the real one arrives.

pub(crate) mod header {
    pub fn text(_: isakit_runtime::Backend) -> String {
        String::new()
    }
}
pub(crate) mod sema {
    use crate::{Diagnostic, ir::Module};
    use isakit_runtime::Backend;
    pub fn lower(_: Backend, _: &mut Module) -> Result<(), Vec<Diagnostic>> {
        Ok(())
    }
    pub fn needs_folding(_: Backend, _: &Module) -> bool {
        false
    }
    pub fn publish(_: Backend, s: &str) -> String {
        s.into()
    }
}
pub(crate) mod selection {
    use crate::{Diagnostic, ir::Module};
    use isakit_runtime::Backend;
    pub struct Options {
        pub auto_select: bool,
        pub remarks: bool,
        pub clang_major: u32,
        pub dump_dags: bool,
    }
    pub struct Graph {
        pub name: String,
        pub dot: String,
    }
    pub struct Outcome {
        pub matches: usize,
        pub remarks: Vec<Diagnostic>,
        pub graphs: Vec<Graph>,
    }
    pub fn is_needed(_: Backend, _: &Module, _: &Options) -> bool {
        false
    }
    pub fn select(_: Backend, _: &mut Module, _: &Options) -> Result<Outcome, Vec<Diagnostic>> {
        Ok(Outcome { matches: 0, remarks: vec![], graphs: vec![] })
    }
}
