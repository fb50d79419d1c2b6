//! The simulator on a custom instruction against a standard one, on a short program, and the wait after an edit.

use std::path::Path;
use std::process::Command;

use crate::measure::{Bench, compare, cost};
use crate::records::{PEER, tblgen};
use crate::toolchain::{Width, build};
use crate::workloads::FOLDER;

/// The major opcodes of `add` and of custom-0.
const STANDARD: &str = "-DOPCODE=0x33";
const CUSTOM: &str = "-DOPCODE=0x0b";

fn compile(bench: &Bench, width: Width, workload: &str, flags: &[&str], program: &str) {
    let source = Path::new(FOLDER).join(format!("{workload}.c"));
    // After picolibc's headers, so that only xxHash and stb come from the host.
    build(width, &[&source], &[&["-idirafter", "/usr/include"], flags].concat(), &bench.path(program));
}

pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success() && !output.stdout.is_empty(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn definitions(sum: &str) -> String {
    format!("include \"riscv/rv64gc.isa\"\ndefm plus : RISCVOpRR<0, 0, OPC_CUSTOM_0, \"plus\", [{{ rd = {sum}; }}]>;\n")
}

fn write_definitions(bench: &Bench, sum: &str) {
    bench.write("mine.isa", definitions(sum));
}

pub fn custom() {
    let bench = Bench::new();
    write_definitions(&bench, "rs1 + rs2");
    let [mut custom, mut standard] = [("custom", CUSTOM), ("standard", STANDARD)].map(|(program, opcode)| {
        compile(&bench, Width::Rv64, "adds", &[opcode, "-DROUNDS=400000000"], program);
        bench.isakit(&["run", "mine.isa", program])
    });
    assert_eq!(output(&mut custom), output(&mut standard));
    compare(5, ["a custom add", "the standard add"], || cost(&mut custom), || cost(&mut standard));
}

pub fn hello() {
    let bench = Bench::new();
    bench.write("hello.c", "#include <stdio.h>\nint main(void) { printf(\"hello, %s\\n\", \"world\"); }\n");
    build(Width::Rv64, &[&bench.path("hello.c")], &[], &bench.path("hello"));
    let [mut usual, mut interpreted] =
        [&[][..], &["--interpret"]].map(|options| bench.isakit(&[&["run", "rv64gc"], options, &["hello"]].concat()));
    assert_eq!(output(&mut usual), output(&mut interpreted));
    compare(101, ["hello, world", "with --interpret"], || cost(&mut usual), || cost(&mut interpreted));
}

pub fn edit() {
    let bench = Bench::new();
    compile(&bench, Width::Rv64, "adds", &[CUSTOM, "-DROUNDS=10"], "program");
    write_definitions(&bench, "rs1 + rs2");
    let run = || bench.isakit(&["run", "mine.isa", "program"]);
    println!("  run, empty cache: {}", cost(&mut run()));
    let mut printed = vec![output(&mut run())];
    let after_edit = || {
        write_definitions(&bench, &format!("rs1 + rs2 + {}", printed.len()));
        let (cost, now) = (cost(&mut run()), output(&mut run()));
        assert!(!printed.contains(&now), "the edit had no effect");
        printed.push(now);
        cost
    };
    compare(7, ["run after an edit of semantics", PEER], after_edit, || tblgen(&bench));

    let mut files = 1..;
    let mut first_run = |table_length: usize| {
        let (file, mut random) = (files.next().unwrap(), fastrand::Rng::with_seed(0));
        let values: Vec<_> = (0..table_length).map(|_| random.u32(..).to_string()).collect();
        let table = format!("def Table : State<32, {table_length}> {{ let Init = [{}]; }}", values.join(", "));
        let index = format!("rs2[{}:0]", table_length.ilog2() - 1);
        let name = format!("new{file}.isa");
        bench.write(&name, definitions(&format!("rs1 + zext(Table[{index}], 64) + {file}")) + &table);
        cost(&mut bench.isakit(&["run", &name, "program"]))
    };
    compare(7, ["run of a new file on a used base", PEER], || first_run(16), || tblgen(&bench));
    let first_run = std::cell::RefCell::new(first_run);
    let with = |length| first_run.borrow_mut()(length);
    compare(5, ["the same with a table of 65,536", "with one of 16"], || with(1 << 16), || with(16));
}
