//! The language server: the delay from a change to its diagnostics, and its memory over many changes.

use std::time::Instant;

use serde_json::json;

use crate::connection::Connection;
use crate::measure::{Bench, Cost, compare, cost};
use crate::records::{PEER, tblgen};

const EDITS: usize = 10_000;

/// RV64GC with `count` custom instructions, each with semantics and a builtin. Every other `edit` has an error.
fn definitions(count: usize, edit: usize) -> String {
    let lines = (0..count).map(|index| {
        let (funct7, funct3, amount) = (index % 128, index / 128, index % 60 + 1);
        let code = format!("let t = rs1 + rotl(rs2, {amount}); rd = t ^ {};", if index == 0 { edit } else { index });
        let code = if index == 0 && edit % 2 == 1 { code.replace("rs1", "rs3") } else { code };
        format!("defm op{index} : RISCVOpRR<{funct7}, {funct3}, OPC_CUSTOM_0, \"op{index}\", [{{ {code} }}]>;\n")
    });
    format!("include \"riscv/rv64gc.isa\"\n{}", lines.collect::<String>())
}

struct Editor {
    connection: Connection,
    uri: String,
    instructions: usize,
    version: usize,
}

impl Editor {
    fn new(bench: &Bench, instructions: usize) -> Self {
        let mut connection = Connection::new(&mut bench.isakit(&["lsp"]));
        connection.request("initialize", json!({ "capabilities": {} }));
        let uri = format!("file://{}", bench.path("mine.isa").display());
        let item = json!({ "uri": uri, "languageId": "isakit", "version": 0, "text": definitions(instructions, 0) });
        connection.notify("textDocument/didOpen", json!({ "textDocument": item }));
        connection.receive();
        Self { connection, uri, instructions, version: 0 }
    }

    /// The memory is what the server holds afterwards.
    fn edit(&mut self) -> Cost {
        self.version += 1;
        let (text, start) = (definitions(self.instructions, self.version), Instant::now());
        let document = json!({ "uri": self.uri, "version": self.version });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.connection.notify("textDocument/didChange", params);
        let (answer, time) = (self.connection.receive(), start.elapsed());
        assert_eq!(answer["params"]["version"], self.version);
        assert_eq!(answer["params"]["diagnostics"].as_array().unwrap().len(), self.version % 2);
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.connection.server.id())).unwrap();
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB"));
        Cost { time, memory: 1024 * resident.unwrap().parse::<u64>().unwrap() }
    }
}

pub fn run() {
    let bench = Bench::new();
    let (mut usual, mut large) = (Editor::new(&bench, 100), Editor::new(&bench, 1_000));
    compare(11, ["a change to its diagnostics, 100 instructions", PEER], || usual.edit(), || tblgen(&bench));
    bench.write("mine.isa", definitions(100, 0));
    compare(11, ["the same", "isakit check"], || usual.edit(), || cost(&mut bench.isakit(&["check", "mine.isa"])));
    compare(11, ["1,000 instructions", "100"], || large.edit(), || usual.edit());
    let mut costs: Vec<_> = (0..EDITS).map(|_| usual.edit()).collect();
    let most = |costs: &[Cost]| costs.iter().map(|cost| cost.memory).max().unwrap() as f64 / 1e6;
    let (first, last) = (most(&costs[..1_000]), most(&costs[EDITS - 1_000..]));
    println!("  over {EDITS} changes: at most {first:.1} MB in the first thousand, and {last:.1} MB in the last");
    costs.sort_by_key(|cost| cost.time);
    println!(
        "  their delay: a median of {:.1?}, and 99% within {:.1?}",
        costs[EDITS / 2].time,
        costs[EDITS * 99 / 100].time
    );
}
