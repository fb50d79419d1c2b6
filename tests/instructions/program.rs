//! The guest program: a loop for each probe, which sets the state from a row, runs the probe and reports the state.
//!
//! A row's three operands go to `a1`, `a2` and `a0`, and to `fa1`, `fa2` and `fa0`. The 16 bytes at `memory`, which
//! lie across two pages, get the third and the first.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::Core;
use crate::operands::{Row, Table};

/// What is reported after each case, 8 bytes apiece.
pub const STATE: [&str; 11] = ["zero", "ra", "sp", "a0", "a1", "a2", "fa0", "fa1", "fcsr", "memory", "memory+8"];

/// How many rows a probe gets that only varies the registers or the immediate of another.
const SAMPLE: usize = 100;

/// One instruction to try, and the code around it.
#[derive(Clone)]
pub struct Probe {
    pub before: String,
    pub instruction: String,
    pub after: String,
    /// What qemu runs in the place of a compressed instruction that it lacks.
    expansion: Option<String>,
    pub table: Table,
    limit: usize,
}

impl Probe {
    pub fn new(table: Table, instruction: String) -> Self {
        Self { before: String::new(), instruction, after: String::new(), expansion: None, table, limit: usize::MAX }
    }

    pub fn before(self, code: impl Into<String>) -> Self {
        Self { before: code.into(), ..self }
    }

    pub fn after(self, code: impl Into<String>) -> Self {
        Self { after: code.into(), ..self }
    }

    pub fn expanding_to(self, instruction: String) -> Self {
        Self { expansion: Some(instruction), ..self }
    }

    pub fn sampled(self) -> Self {
        Self { limit: SAMPLE, ..self }
    }

    pub fn mnemonic(&self) -> &str {
        self.instruction.split(' ').next().unwrap()
    }
}

pub struct Program {
    pub core: Core,
    pub xlen: u32,
    pub probes: Vec<Probe>,
    tables: BTreeMap<Table, Vec<Row>>,
}

impl Program {
    pub fn new(core: Core, xlen: u32, probes: Vec<Probe>, random_rows: usize) -> Self {
        let mut tables = BTreeMap::new();
        for probe in &probes {
            tables.entry(probe.table).or_insert_with(|| probe.table.rows(random_rows));
        }
        Self { core, xlen, probes, tables }
    }

    pub fn rows(&self, probe: &Probe) -> &[Row] {
        let rows = &self.tables[&probe.table];
        &rows[..rows.len().min(probe.limit)]
    }

    /// Each table's label, which is also the name of the file that the assembly includes, and its bytes.
    pub fn data(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        self.tables.iter().map(|(&table, rows)| {
            let words = rows.iter().flat_map(|row| row.operands.into_iter().chain([row.fcsr]));
            (label(table), words.flat_map(u64::to_le_bytes).collect())
        })
    }

    pub fn assembly(&self, is_expanded: bool) -> String {
        let (load, store) = if self.xlen == 64 { ("ld", "sd") } else { ("lw", "sw") };
        let size = 8 * STATE.len();
        let (set_floats, report_floats) = match self.core {
            Core::Large => (
                "fld fa1, 0(s1); fld fa2, 8(s1); fld fa0, 16(s1); fsd fa0, 0(s4); fsd fa1, 8(s4)",
                "fsd fa0, 48(s3); fsd fa1, 56(s3); fld ft1, 0(s4); fsd ft1, 72(s3); fld ft1, 8(s4); fsd ft1, 80(s3)",
            ),
            // It has no probe that touches memory.
            Core::Small => ("", ""),
        };
        // `exact` keeps the assembler from compressing or relaxing an instruction into another.
        let mut text = String::from(".option exact\n.globl _start\n_start: lla s4, memory\n");
        for (index, probe) in self.probes.iter().enumerate() {
            let Probe { before, instruction, after, .. } = probe;
            // Both forms are as long, so that every address is the same.
            let instruction = match &probe.expansion {
                Some(expansion) if is_expanded => expansion.clone(),
                Some(_) => format!("{instruction}; c.nop"),
                None => instruction.clone(),
            };
            let (table, rows) = (label(probe.table), self.rows(probe).len());
            writeln!(
                text,
                "lla s1, {table}; li s2, {rows}; lla s3, output
                 case{index}: jal t0, enter{index}
                 {before}
                 {instruction}
                 {after}
                 lla t1, leave; jalr t0, 0(t1); beqz s2, 9f; j case{index}
                 enter{index}: lla t1, enter; jr t1
                 9: call flush"
            )
            .unwrap();
        }
        writeln!(
            text,
            "li a0, 0
             exit: li a7, 93; ecall

             enter: {load} a1, 0(s1); {load} a2, 8(s1); {load} a0, 16(s1); li ra, 0; li sp, 0
             {set_floats}
             lw t1, 24(s1); fscsr t1; jr t0

             leave: {store} zero, 0(s3); {store} ra, 8(s3); {store} sp, 16(s3)
             {store} a0, 24(s3); {store} a1, 32(s3); {store} a2, 40(s3)
             frcsr t1; {store} t1, 64(s3)
             {report_floats}
             addi s1, s1, 32; addi s2, s2, -1; addi s3, s3, {size}; jr t0

             flush: lla s1, output
             1: li a0, 1; mv a1, s1; sub a2, s3, s1; li a7, 64; ecall; bltz a0, exit
             add s1, s1, a0; bne s1, s3, 1b; ret

             .section .patched, \"awx\"
             .balign 4096
             patched: nop; ret
             .balign 4096

             .bss
             .balign 4096
             .skip 4088
             memory: .skip 16
             output: .skip {}

             .section .rodata
             .balign 8",
            size * self.tables.values().map(Vec::len).max().unwrap()
        )
        .unwrap();
        for name in self.tables.keys().copied().map(label) {
            writeln!(text, "{name}: .incbin \"{name}\"").unwrap();
        }
        text
    }
}

fn label(table: Table) -> String {
    format!("{table:?}").replace(['(', ')'], "")
}
