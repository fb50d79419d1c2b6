{
use isakit_dsl::{Input, Report, Sources};
use isakit_generator::{CrateOptions, ExportFormat, ExportOptions, check, options};

let text = r#"
    include "riscv/rv32i.isa"
    defm twice : RISCVOpR<0, 0b000, OPC_CUSTOM_0, "twice", [{ rd = rs1 + rs1; }]>;
"#;
let input = Input::Text { name: "twice.isa".into(), text: text.into() };
let (mut sources, mut report) = (Sources::default(), Report::default());
let model = check(&input, &options(), &mut sources, &mut report).expect("the report has no error");

let files = model.generate(CrateOptions::default());
assert!(files.iter().any(|file| file.path == "src/twice.rs"));
let files = model.export(ExportFormat::CHeader, ExportOptions::default(), &mut report);
assert!(files.iter().any(|file| file.text.contains("__builtin_riscv_twice")));
}
