//! Every Pat in `defs/` is proved.

use std::process::Command;

use crate::targets;
use crate::workspace::{Workspace, defs, stdout};

/// How many Pats are proved, or define an intrinsic. None may fail, go unchecked, or be only tested.
fn passed(verify: &mut Command) -> usize {
    let output = stdout(verify.arg("--deny-warnings"));
    assert!(!output.contains("could not be checked") && !output.contains("only tested"), "{output}");
    let kinds = [" Pats proved", " Pats only map intrinsics"];
    let counts = kinds.iter().filter_map(|kind| output.split_once(kind)?.0.rsplit(' ').next());
    counts.map(|count| count.parse::<usize>().unwrap()).sum()
}

#[test]
fn those_of_every_extension_pass_on_both_widths() {
    for target in targets::LARGE.into_iter().chain([targets::RV32_SMALL]) {
        let workspace = Workspace::new();
        workspace.write("target.isa", target.entry());
        let checked = stdout(&mut workspace.isakit(&["check", "target.isa"]));
        let golden = defs("riscv/zifencei.golden");
        let passed = passed(workspace.isakit(&["verify", "target.isa"]).arg(golden));
        assert!(passed > 0 && checked.contains(&format!(" {passed} patterns")), "{passed} of {checked}");
    }
}

#[test]
fn those_of_every_example_pass() {
    let examples = glob::glob(defs("examples/*/*.isa").to_str().unwrap()).unwrap().map(Result::unwrap);
    let verified = examples.filter(|isa| isa.with_extension("golden").exists());
    assert!(verified.map(|isa| passed(Workspace::new().isakit(&["verify"]).arg(isa))).sum::<usize>() > 0);
}

/// `verify` runs only the user's, so `-I` stands in for the library.
#[test]
fn compressed_instructions_do_what_they_stand_for() {
    for preset in ["rv32gc", "rv64gc"] {
        let mut verify = Workspace::new().isakit(&["verify", "-I"]);
        verify.current_dir(defs("")).args([".", &format!("riscv/{preset}.isa"), "riscv/m.golden"]);
        let output = stdout(&mut verify);
        assert!(output.contains(" CompressPats proved") && !output.contains("could not"), "{output}");
    }
}
