//! The benchmarks behind `docs/performance.md`. Each runs a peer in the same run, and prints the ratio.
//!
//! `cargo bench` runs them all, and `cargo bench -- NAME...` some.

mod boards;
mod compiler;
#[path = "../cli/lsp/connection.rs"]
mod connection;
mod decoder;
mod editor;
mod explore;
mod growth;
mod latency;
mod listing;
mod measure;
mod packed;
mod proofs;
mod records;
mod scaling;
mod selection;
mod share;
mod simulator;
mod speed;
#[path = "../simulator/toolchain.rs"]
mod toolchain;
mod workloads;

struct Benchmark {
    name: &'static str,
    run: fn(),
}

const BENCHMARKS: &[Benchmark] = &[
    Benchmark { name: "edit", run: latency::edit },
    Benchmark { name: "lsp", run: editor::run },
    Benchmark { name: "proofs", run: proofs::run },
    Benchmark { name: "asm", run: latency::asm },
    Benchmark { name: "cc", run: compiler::run },
    Benchmark { name: "records", run: records::run },
    Benchmark { name: "listing", run: listing::run },
    Benchmark { name: "decoder", run: decoder::run },
    Benchmark { name: "scaling", run: scaling::run },
    Benchmark { name: "growth", run: growth::run },
    Benchmark { name: "simulator", run: speed::run },
    Benchmark { name: "boards", run: boards::run },
    Benchmark { name: "hello", run: simulator::hello },
    Benchmark { name: "custom", run: simulator::custom },
    Benchmark { name: "semantics", run: simulator::edit },
    Benchmark { name: "share", run: share::run },
    Benchmark { name: "pats", run: selection::pats },
    Benchmark { name: "kernels", run: packed::kernels },
    Benchmark { name: "core-v", run: packed::workloads },
    Benchmark { name: "suggest", run: explore::suggest },
    Benchmark { name: "profile", run: explore::profile },
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for name in &wanted {
        assert!(BENCHMARKS.iter().any(|benchmark| benchmark.name == name), "there is no benchmark `{name}`");
    }
    for &Benchmark { name, run } in BENCHMARKS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("{name}");
            run();
        }
    }
}
