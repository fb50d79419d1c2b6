//! The examples in `docs/library.md` do what it says.

use crate::workspace::{Workspace, stdout};

fn examples() -> impl Iterator<Item = &'static str> {
    include_str!("../../docs/library.md").split("```tablegen\n").skip(1).map(|rest| rest.split("```").next().unwrap())
}

#[test]
fn a_users_csr_goes_by_its_name() {
    let workspace = Workspace::new();
    workspace.write("csr.isa", examples().find(|example| example.contains("mloop")).unwrap());
    workspace.write("csr.s", "csrr a0, mloop");
    workspace.write("csr.hex", "7c002573");
    assert!(stdout(&mut workspace.isakit(&["asm", "csr.isa", "csr.s"])).contains("[0x73,0x25,0x00,0x7c]"));
    assert_eq!(stdout(&mut workspace.isakit(&["disasm", "--hex", "csr.isa", "csr.hex"])).trim(), "csrr\ta0, mloop");
}
