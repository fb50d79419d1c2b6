//! What the command does to a folder, and what it says.

use crate::{HARD, Sandbox, example};

#[test]
fn formats_share_a_folder_with_each_other_and_with_a_crate() {
    let (sandbox, isa) = (Sandbox::new(), example("factorial"));
    for format in ["llvm", "c-header", "html", "json"] {
        sandbox.export(&[&isa], format).prints("written");
    }
    sandbox.isakit(&["gen", &isa, "--no-verify", "-o", "."]).passed();
    let modified = || sandbox.path("factorial.h").metadata().unwrap().modified().unwrap();
    let before = (sandbox.snapshot(""), modified());
    sandbox.export(&[&isa, "--check"], "llvm,c-header,html,json").prints("up to date");
    sandbox.export(&[&isa], "c-header").prints("up to date");
    assert_eq!((sandbox.snapshot(""), modified()), before);
}

#[test]
fn only_its_own_files_are_replaced() {
    let (sandbox, isa) = (Sandbox::new(), example("factorial"));
    sandbox.write("factorial.inc", "mine");
    let before = sandbox.snapshot("");
    sandbox.isakit(&["export", &isa, "--format", "c-header,json", "-o", "."]).failed().says("isakit did not write it");
    assert_eq!(sandbox.snapshot(""), before);

    sandbox.export(&[&isa], "json,html");
    sandbox.isakit(&["export", &isa, "--all", "--check", "--format", "json", "-o", "."]).failed().says("differs");
    sandbox.export(&[&isa, "--all"], "json,html").prints("2 files written");
}

#[test]
fn what_a_format_cannot_express_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.isakit(&["export", HARD, "--format", "llvm", "-o", "out", "--deny-warnings"]).failed();
    assert!(!sandbox.path("out").exists());
    let llvm = sandbox.export(&[HARD], "llvm");
    let page = sandbox.read("README-XHard.md");
    for part in ["the pragma `Hint`", "`NEXT` refuses", "has no i64", "`Queue`", "`__builtin_riscv_xhard_pause`"] {
        assert!(llvm.stderr.contains(part) && page.contains(part), "{part}\n{}\n{page}", llvm.stderr);
    }
    sandbox
        .export(&[HARD], "c-header")
        .says("the pragma `Hint`")
        .says("leaves out `__builtin_riscv_queue`")
        .says("1 Pat");
    assert!(sandbox.read("hard.h").contains("__ISAKIT_CARRIER long __isakit_x28 = 0;"));
    for name in ["set_bias", "biased"] {
        assert_eq!(sandbox.attributes("BuiltinsRISCVXHard.td", name), "NoThrow");
    }
    sandbox.export(&["rv32i"], "json").says("nothing custom");
}
