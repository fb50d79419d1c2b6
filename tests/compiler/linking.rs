//! Hosted programs, and the user's control over the link.

use std::process::Command;

use crate::harness::{CUSTOM, Cc, each, twice};
use crate::sandbox::Run;

const HELLO: &str = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n";

#[test]
#[ignore = "needs clang, lld, picolibc and qemu-user"]
fn a_hosted_program_runs_here_and_under_qemu() {
    each(CUSTOM, |cc| {
        cc.write("a.c", include_str!("programs/hosted.c"));
        assert_eq!(cc.cc(&["-O2", "-Wall", "a.c", "-lm", "-lc"]).passed().stderr, "");
        let expected = "2 word 42 2.000\n1 1 1\n0 1 10 12\natexit\ndestructor\n";
        assert_eq!(cc.qemu(&["a.out", "word"]).ended(3).stdout, expected);
        assert_eq!(cc.run(&["--dir", ".", "a.out", "word"]).ended(3).stdout, expected);
        assert_eq!(cc.read("unclosed"), "left open");
        cc.run(&["--dir", ".", "a.out", "one", "two"]).ended(128 + 6).prints("3 one").says("count == 2");
    });
}

/// Runs a program in a fresh folder, with a file as its standard input and another as its standard output.
fn observe(cc: &Cc, simulator: &Command, program: &str) -> (Option<i32>, String) {
    cc.write("input", "one\ntwo\nlast");
    let script = "umask 022; cd \"$(mktemp -dp .)\"; \"$@\" <../input >../output; exit";
    let mut command = cc.command("sh", &["-c", script, "sh"]);
    command.arg(simulator.get_program()).args(simulator.get_args()).arg(format!("../{program}"));
    command.envs(simulator.get_envs().filter_map(|(name, value)| Some((name, value?))));
    (Run::of(&mut command).status, cc.read("output"))
}

#[test]
#[ignore = "needs clang, lld, picolibc, GCC with glibc, and qemu-user"]
fn the_start_up_files_do_what_glibc_does() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/programs/standard.c");
    let reference = Cc::new(CUSTOM, 22, 64);
    reference.tool("riscv64-linux-gnu-gcc", &["-static", "-w", source]);
    let expected = observe(&reference, &Command::new("qemu-riscv64"), "a.out");
    assert!(expected.0 == Some(134) && expected.1.ends_with("aborting\n"), "{expected:?}");
    twice(CUSTOM, |cc| {
        cc.cc(&["-w", source]).passed();
        assert_eq!(observe(cc, &Command::new(format!("qemu-riscv{}", cc.bits)), "a.out"), expected);
        assert_eq!(observe(cc, &cc.verb("run", &["--dir", "."]), "a.out"), expected);
        // With no folder, there is no temporary file.
        cc.run(&["--max-steps", "1000000", "a.out", "temporary"]).ended(13);
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn destructors_run_in_the_order_of_the_standard() {
    let cc = Cc::new(CUSTOM, 22, 32);
    cc.write("a.cpp", include_str!("programs/destructors.cpp"));
    assert_eq!(cc.run(&["a.cpp"]).passed().stdout, "thread local atexit 300 first");
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn what_clang_calls_and_libgcc_lacks_is_linked() {
    twice(CUSTOM, |cc| {
        cc.write("a.c", include_str!("programs/support.c"));
        cc.build_and_run(&["-O1", "-fPIC", "a.c"]).passed();
    });
}

#[test]
#[ignore = "needs clang, lld, picolibc and GCC for RISC-V"]
fn firmware_gets_no_system_call() {
    twice(CUSTOM, |cc| {
        let script = "SECTIONS { . = 0x80000000; .text : { *(.text*) } . = ALIGN(0x1000); .data : { *(.data*) }
                      .bss : { *(.sbss* .bss*) __heap_start = .; . += 0x1000; __heap_end = .; } }";
        cc.write("board.ld", script);
        cc.write("entry.ld", format!("ENTRY(reset) {script}"));
        // It stops at a breakpoint once both bytes have reached `write`, with no flush.
        let main = "#include <stdio.h>\n#include <stdlib.h>\nint sent; void *volatile block;
            void ENTRY(void) { block = malloc(9); puts(\"a\"); if (block && sent == 2) __builtin_debugtrap(); }";
        cc.write("main.c", main);
        cc.write(
            "port.c",
            "extern int sent; long write(int file, const char *bytes, long size) { return sent += size, size; }",
        );
        cc.cc(&["-mcmodel=medany", "-DENTRY=_start", "-c", "main.c", "port.c"]).passed();
        let ways: [&[&str]; 4] = [
            &["main.o", "-Tboard.ld", "-nostartfiles"],
            &["main.o", "-Wl,--script=board.ld", "-s"],
            &["-mcmodel=medany", "-DENTRY=reset", "main.c", "-T", "entry.ld"],
            &["main.o", "-Tboard.ld", "-nostartfiles", "-Wl,--no-relax", "--ld-path=riscv64-unknown-elf-ld"],
        ];
        for way in ways {
            cc.cc(&[way, &["port.o"]].concat()).passed();
            assert!(!cc.disasm("a.out").contains("ecall"), "{way:?}");
            cc.run(&["a.out"]).ended(133);
        }
        cc.write("bare.ld", "SECTIONS { . = 0x1000; .text : { *(.text*) } }");
        cc.write("bare.cpp", "struct A { virtual ~A() {} }; extern \"C\" void _start() { static A no_heap; }");
        cc.cc(&["bare.cpp", "-Tbare.ld"]).passed();
        cc.cc(ways[0])
            .failed()
            .says("undefined symbol: write")
            .says("define 'write', or add '--machine virt' or '-lisakit-linux'");
        cc.cc(&[ways[0], &["-lisakit-linux"]].concat()).passed();
        assert!(cc.disasm("a.out").contains("ecall"));
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn no_flag_that_leaves_something_out_is_called_unused() {
    twice(CUSTOM, |cc| {
        cc.write("a.c", "void _start(void) {}");
        cc.cc(&["-Werror", "-nolibc", "-nostartfiles", "-nodefaultlibs", "-static-libgcc", "a.c"]).passed();
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn freestanding_cxx_runs() {
    twice(CUSTOM, |cc| {
        cc.write("a.cpp", include_str!("programs/classes.cpp"));
        assert_eq!(cc.run(&["a.cpp"]).passed().stdout, "4 25 14 0\ngone\ngone\n");
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn the_users_own_system_calls_win() {
    twice(CUSTOM, |cc| {
        let calls = "long written; static char heap[9000], *end = heap;
            long write(int file, const void *bytes, unsigned long size) { written += size; return size; }
            void *sbrk(long size) { end += size; return end - size; }
            int is_ours(char *block) { return block >= heap && block < end; }";
        cc.write("calls.c", calls);
        let main = "#include <stdio.h>\n#include <stdlib.h>\nextern long written; int is_ours(char *);
            int main(void) { puts(\"four\"); fflush(stdout); return 10 * written + is_ours(malloc(8)); }";
        cc.write("main.c", main);
        assert_eq!(cc.build_and_run(&["main.c", "calls.c"]).ended(51).stdout, "");

        let failing =
            "#include <stdio.h>\n#include <unistd.h>\nssize_t write(int f, const void *b, size_t n) { return -1; }
            int main(void) { putchar('x'); return fflush(stdout) == EOF && ferror(stdout) ? 6 : 0; }";
        cc.write("failing.c", failing);
        cc.build_and_run(&["failing.c"]).ended(6);

        // Here only the C library asks for `write`.
        cc.write(
            "write.c",
            "void _exit(int); long write(int file, const void *bytes, unsigned long size) { _exit(9); }",
        );
        cc.write("hello.c", HELLO);
        cc.cc(&["-c", "write.c", "hello.c"]).passed();
        cc.tool("llvm-ar-22", &["rc", "libmine.a", "write.o"]);
        cc.build_and_run(&["hello.o", "-L.", "-lmine"]).ended(9);
    });
}

#[test]
#[ignore = "needs clang, lld, picolibc and qemu-user"]
fn the_abi_and_the_libraries_follow_the_extensions() {
    twice(CUSTOM, |cc| {
        cc.write("a.c", "#include <stdio.h>\nint main(int n, char **v) { printf(\"%g\", 7.0 / (n * n + 1)); }");
        let soft = if cc.bits == 32 { "-mabi=ilp32" } else { "-mabi=lp64" };
        for (extensions, abi, flags) in
            [("gc_zbb", None, "double-float"), ("gc", Some(soft), "0x1, RVC\n"), ("i", None, "0x0\n")]
        {
            let march = format!("-march=rv{}{extensions}", cc.bits);
            let target: Vec<&str> = [&*march].into_iter().chain(abi).collect();
            cc.cc(&[&target[..], &["-c", "a.c"]].concat()).passed();
            cc.cc(&[&target[..], &["a.o"]].concat()).passed();
            assert!(cc.tool("llvm-readelf-22", &["-h", "a.out"]).contains(flags), "{march}");
            assert_eq!(cc.qemu(&["a.out"]).passed().stdout, "3.5");
        }
        if cc.bits == 32 {
            cc.cc(&["-march=rv32emc", "a.c"]).passed();
            assert_eq!(cc.run(&["--max-steps", "1000000", "a.out"]).passed().stdout, "3.5");
        }
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_script_a_sysroot_and_nostdlib_give_control() {
    twice(CUSTOM, |cc| {
        cc.write("hello.c", "#include <stdio.h>\n_Thread_local int n = 5;\nint main(void) { printf(\"%d\", n); }");
        cc.write(
            "memory.ld",
            "SECTIONS { . = 0x400000; .text : { *(.text*) } . = ALIGN(0x1000); .data : { *(.data*) } }",
        );
        assert_eq!(cc.build_and_run(&["hello.c", "-T", "memory.ld"]).passed().stdout, "5");
        assert!(cc.tool("llvm-nm-22", &["a.out"]).lines().any(|it| it.ends_with(" T main") && it.contains("0040")));

        cc.cc(&["hello.c", "-nostdlib"]).failed().says("undefined symbol: printf").says(">>> referenced by hello.c");
        cc.write("bare.c", "void _start(void) { __asm__(\"seven a0; li a7, 93; ecall\"); }");
        cc.build_and_run(&["bare.c", "-nostdlib"]).ended(7);

        cc.write("root/include/stdio.h", "int answer(void);");
        cc.write("answer.c", "int answer(void) { return 42; }");
        cc.write("crt0.s", ".globl _start\n_start: call main; li a7, 93; ecall");
        cc.write("main.c", "#include <stdio.h>\nint main(void) { return answer(); }");
        cc.write("root/lib/crt0.o", "");
        cc.cc(&["-c", "crt0.s", "-o", "root/lib/crt0.o"]).passed();
        cc.cc(&["-c", "answer.c"]).passed();
        cc.tool("llvm-ar-22", &["rc", "root/lib/libc.a", "answer.o"]);
        cc.build_and_run(&["--sysroot=root", "main.c"]).ended(42);
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_missing_or_older_tool_is_named_with_its_package() {
    let cc = Cc::new(CUSTOM, 22, 32);
    cc.write("a.c", HELLO);
    cc.cc(&["a.c"]).passed();
    let script = |name: &str, text: &str| {
        cc.write(name, format!("#!/bin/sh\n{text}\n"));
        cc.tool("chmod", &["+x", name]);
    };
    let rustc = which::which("rustc").unwrap();
    let in_bin =
        || Run::of(cc.verb("cc", &["a.c"]).env_remove("ISAKIT_CLANG").env("RUSTC", &rustc).env("PATH", cc.path("bin")));
    in_bin().failed().says("clang 19 or later is not installed").says("apt-get install clang-22 lld-22");
    script("bin/clang-14", "echo 'Debian clang version 14.0.6'");
    in_bin()
        .failed()
        .says("clang-14' is clang 14, and isakit needs clang 19 or later")
        .says("apt-get install clang-22");
    script("bin/clang-22", &format!("exec {} \"$@\"", which::which("clang-22").unwrap().display()));
    in_bin().failed().says("apt-get install lld-22");
    script("bin/ld.lld-22", &format!("exec {} \"$@\"", which::which("ld.lld-22").unwrap().display()));
    in_bin().failed().says("apt-get install gcc-riscv64-unknown-elf");
    Run::of(cc.verb("cc", &["a.c"]).env("ISAKIT_CLANG", "none-such")).failed().says("there is no clang 'none-such'");
}

#[test]
#[ignore = "needs clang and GCC for RISC-V Linux"]
fn a_linux_program_links_against_glibc() {
    let cc = Cc::new("rv64gc", 22, 64);
    cc.write("a.c", "#include <stdio.h>\nint main(void) { printf(\"glibc %d\", __GLIBC__); }");
    assert_eq!(cc.build_and_run(&["--target=riscv64-linux-gnu", "-static", "a.c"]).passed().stdout, "glibc 2");
}
