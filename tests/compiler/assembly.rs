//! Custom mnemonics in `.s` and `.S` files.

use crate::harness::{CUSTOM, Cc, each, twice};

const EXIT: &str = "li a7, 93\necall\n";

fn text_of(cc: &Cc, file: &str) -> Vec<u8> {
    cc.tool("llvm-objcopy-22", &["-O", "binary", "--only-section=.text", file, "text"]);
    cc.bytes("text")
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn macros_constants_and_labels_give_the_bytes_that_insn_does() {
    each(CUSTOM, |cc| {
        let program = include_str!("programs/expansions.s");
        cc.write("include/steps.inc", ".macro add_included n\n plusi a0, a0, \\n * step\n.endm\n");
        cc.write("ours.s", program);
        cc.build_and_run(&["-Iinclude", "-nostdlib", "ours.s"]).ended(74);
        cc.write("oracle.s", [include_str!("programs/oracle.s"), program].concat());
        cc.plain(&["-Iinclude", "-nostdlib", "-mno-relax", "-fuse-ld=lld", "oracle.s", "-o", "oracle"]).passed();
        assert_eq!(text_of(cc, "a.out"), text_of(cc, "oracle"));
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn relaxation_cannot_move_a_custom_branchs_target() {
    twice(CUSTOM, |cc| {
        for target in ["1f", "12", ". + 12"] {
            let program = format!(".option relax\n.globl _start\n_start: li a0, 1\nskipeq a0, a0, {target}\ncall f\n");
            cc.write("a.s", format!("{program}1: li a0, 5\n{EXIT}f: ret\n"));
            cc.build_and_run(&["a.s"]).ended(5);
        }
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_distance_between_labels_and_a_later_constant_are_immediates() {
    twice(CUSTOM, |cc| {
        let code = ".globl _start\n_start: plusi a0, zero, end - table\nPLUSI a0, a0, LATER\n";
        cc.write("a.s", format!("{code}{EXIT}.equ LATER, 100\n.data\ntable: .word 1, 2, 3\nend:\n"));
        cc.run(&["a.s"]).ended(112);
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn what_only_the_linker_knows_is_refused() {
    twice(CUSTOM, |cc| {
        let lines = ["skipeq a0, a0, outside", "skipeq a0, a0, data", "skipeq a0, a0, weak", "plusi a0, a0, %hi(data)"];
        cc.write("a.s", format!("{}\nplusi a0, a0, data\n.weak weak\nweak: ret\n.data\ndata:\n", lines.join("\n")));
        cc.write("a.o", "stale");
        let run = cc.cc(&["-c", "a.s"]).failed().says("a.s:1:16: error: `outside` is not a label of this section");
        run.says("a.s:2:16: error: `data`")
            .says("a.s:3:16: error: `weak`")
            .says("a.s:4:15: error")
            .says("a.s:5:15: error");
        assert!(!cc.path("a.o").exists());
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn errors_name_the_users_line() {
    twice(CUSTOM, |cc| {
        let failure = |name: &str, text: &str| {
            cc.write(name, text);
            let run = cc.cc(&["-c", name]).failed();
            assert!(!run.stderr.contains("isakit-"), "{}", run.stderr);
            run
        };
        failure("a.s", "nop\n  plusi a0, a0, 2048\n").says("a.s:2:17: error:").says("-2048 to 2047");
        failure("a.s", "plus a0, a0, a0\n\naddi a0, a0, 2048\n").says("a.s:3:14: error: operand must be");
        failure("a.s", "plus a0, a0, a0\nj .Lnowhere\n").says("error: Undefined temporary symbol .Lnowhere");
        failure("a.s", "nop\nskipeq a0, a0, 1f\n").says("a.s:2:1: error: directional label undefined");
        failure("a.s", "nop\nskipeq a0, a0, .Lnowhere\n").says(".Lnowhere");
        failure("a.s", "skipeq a0, a0, 1f\n.space 0x200000\n1:\n").says("a.s:1:16: error:").says("2097156");
        let run = failure("a.s", ".macro m n\n plusi a0, a0, \\n\n.endm\nm 1\nm 9999\n");
        run.says("a.s:2: error: in `plusi a0, a0, 9999`").says("a.s:5: note: while in macro instantiation");
        cc.write("é.h", "#define BIG 4096\nplus a0, a0\n");
        failure("b.S", "#include \"é.h\"\n\nplusi a0, a0, BIG\n").says("é.h:2:12: error").says("b.S:3: error");
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn disassemblers_see_instructions_of_every_length() {
    twice(CUSTOM, |cc| {
        cc.write("a.s", b"# caf\xe9\nseven a0\nli48 a0, 5\nadd64 a0, a1, 6\nlw a0, a1(a2)\nlw a0, 4(a2)\nret\n");
        cc.cc(&["-c", "-g", "a.s"]).passed();
        let ours = cc.disasm("a.o");
        for line in ["seven\ta0", "li48\ta0, 0x5", "add64\ta0, a1, 0x6", "lw\ta0, a1(a2)", "lw\ta0, 0x4(a2)", "ret"] {
            assert!(ours.contains(line), "{ours}");
        }
        let theirs = cc.tool(&format!("llvm-objdump-{}", cc.clang), &["-dl", "a.o"]);
        assert!(
            theirs.contains("051f 0005 0000") && !theirs.contains(".word") && !theirs.contains(".short"),
            "{theirs}"
        );
        assert!(theirs.contains("a.s:7"), "{theirs}");
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_vendors_instruction_has_the_same_bytes_whether_it_is_custom_or_native() {
    twice(CUSTOM, |cc| {
        cc.write("a.s", "th.addsl a0, a1, a2, 3\nmul a0, a0, a1\n");
        cc.cc(&["-c", "a.s", &format!("-march=rv{}i", cc.bits)]).passed();
        cc.plain(&["-c", "a.s", &format!("-march=rv{}im_xtheadba", cc.bits), "-o", "oracle.o"]).passed();
        assert_eq!(text_of(cc, "a.o"), text_of(cc, "oracle.o"));
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_macro_hides_a_mnemonic() {
    let cc = Cc::new(CUSTOM, 22, 32);
    cc.write(
        "a.s",
        format!(".macro seven r\nli \\r, 8\n.endm\n.globl _start\n_start: seven a0\nplusi a0, a0, 1\n{EXIT}"),
    );
    cc.run(&["a.s"]).ended(9);

    // Only while it is defined.
    let lines = "_start: seven a0\n.macro seven r\nli \\r, 20\n.endm\nseven a1\n.purgem seven\nseven a2
        .if 0\n.macro plus a, b, c\n.endm\n.endif\nplus a0, a0, a1\n.rept 2\nplus a0, a0, a2\n.endr";
    twice(CUSTOM, |cc| {
        cc.write("a.s", format!(".globl _start\n{lines}\n{EXIT}"));
        cc.run(&["a.s"]).ended(7 + 20 + 2 * 7);
    });
}

/// Plain clang reads on until its memory runs out.
#[test]
#[ignore = "needs clang"]
fn a_file_may_include_itself_only_under_a_condition() {
    let cc = Cc::new(CUSTOM, 22, 32);
    cc.write("a.s", "nop\n  .include \"a.s\"\n.include \"./a.s\"\n");
    cc.cc(&["-c", "a.s"]).failed().says("a.s:2:3: error: this file includes itself");
    cc.isakit(&["cc", "rv32gc", "-c", "a.s"]).failed().says("a.s:2:3: error: this file includes itself");
    cc.write("b.inc", "plus a0, a0, a0\n.include \"c.inc\"\n");
    cc.write("c.inc", "\n.include \"b.inc\"\n");
    cc.write("b.s", ".ifdef REACHED\n.include \"b.inc\"\n.endif\n");
    cc.cc(&["-c", "b.s"]).passed();
    cc.cc(&["-c", "b.s", "-Wa,-defsym,REACHED=1"]).failed().says("c.inc:2:1: error: this file includes itself");

    cc.write("c.s", ".ifndef n\nn = 0\n.endif\nn = n + 1\n.byte n\n.if n < 4\n.include \"c.s\"\n.endif\n");
    cc.cc(&["-c", "c.s"]).passed();
    assert_eq!(text_of(&cc, "c.o"), [1, 2, 3, 4]);
}
