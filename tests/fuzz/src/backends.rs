//! The backends that `build.rs` generates.

use isakit_runtime::Backend;

macro_rules! backend {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        pub fn $name() -> Backend {
            #[allow(dead_code, unused_imports, reason = "only the table is used")]
            mod generated {
                include!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs"));
            }
            Backend::new(&generated::BACKEND).unwrap()
        }
    };
}

backend! {
    /// RV32GC, with a builtin and a Pat of every kind.
    rich
}
backend! {
    /// RV32GC, with a pragma of every kind.
    pragmas
}
backend! {
    /// Unlike RISC-V in word size and byte order.
    tiny16
}
