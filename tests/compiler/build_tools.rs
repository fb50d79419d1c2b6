//! Make and CMake with `isakit cc` as their compiler, from a cold cache.

use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::harness::{CUSTOM, Cc};
use crate::sandbox::{ISAKIT, Run};

/// `tests/run` installs them here.
const CMAKE_4: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/build-tools/bin/cmake");
const NINJA: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/build-tools/bin/ninja");

/// Eight parts, whose sum `main` prints.
fn project() -> Cc {
    let cc = Cc::new(CUSTOM, 22, 32);
    cc.write("my.isa", std::fs::read(CUSTOM).unwrap());
    for part in 1..=8 {
        cc.write(
            &format!("part{part}.c"),
            format!("long part{part}(long x) {{ return __builtin_riscv_plusi(x, {part}); }}\n"),
        );
    }
    let declarations: String = (1..=8).map(|part| format!("long part{part}(long);\n")).collect();
    let sum = (1..=8).fold("0".to_owned(), |sum, part| format!("part{part}({sum})"));
    cc.write("main.c", format!("#include <stdio.h>\n{declarations}int main(void) {{ printf(\"%ld\", {sum}); }}\n"));
    cc
}

fn touch(cc: &Cc, name: &str) {
    std::fs::File::open(cc.path(name)).unwrap().set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
}

fn build(cc: &Cc, program: &str, arguments: &[&str]) -> Run {
    let path = format!("{}:{}", Path::new(ISAKIT).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut command = cc.command(program, arguments);
    command
        .env("PATH", path)
        .envs(["CC", "ASM"].map(|name| (name, "isakit cc my.isa")))
        .env("ISAKIT_CACHE_DIR", cc.path("cache"));
    Run::of(command.env_remove("MAKEFLAGS").env_remove("CFLAGS").env_remove("LDFLAGS")).passed()
}

#[test]
#[ignore = "needs clang, lld, picolibc and make"]
fn make_builds_in_parallel_and_again_after_the_definitions_change() {
    let cc = project();
    let makefile = "CFLAGS = -O2 -Wall -Werror -MMD -MP\nobjects = $(patsubst %.c,%.o,$(wildcard *.c))\n\
                    all: one two three\none two three: $(objects)\n\t$(CC) $^ -lm -o $@\n-include *.d\n";
    cc.write("Makefile", makefile);
    assert_eq!(build(&cc, "make", &["-j8"]).stderr, "");
    for program in ["one", "two", "three"] {
        assert_eq!(cc.run(&[program]).passed().stdout, "36");
    }
    build(&cc, "make", &[]).prints("Nothing to be done");
    touch(&cc, "my.isa");
    build(&cc, "make", &["-n"]).prints("part8.c");
}

#[test]
#[ignore = "needs clang, lld, picolibc, make and cmake"]
fn cmake_detects_the_compiler_and_builds() {
    let cc = project();
    let lists = "cmake_minimum_required(VERSION 3.16)\nproject(sum C ASM)\n\
                 include(CheckSymbolExists)\ncheck_symbol_exists(printf stdio.h HAS_PRINTF)\n\
                 file(GLOB parts part*.c)\nadd_library(parts STATIC ${parts})\n\
                 add_executable(sum main.c extra.S)\ntarget_link_libraries(sum parts m)\n";
    cc.write("CMakeLists.txt", lists);
    cc.write("extra.S", "plus a0, a0, a0\n");
    let run = build(&cc, "cmake", &["-B", "build", "-DCMAKE_BUILD_TYPE=RelWithDebInfo"]);
    run.prints("C compiler identification is Clang").prints("ABI info - done").prints("printf - found");
    build(&cc, "cmake", &["--build", "build", "-j8"]);
    assert_eq!(cc.run(&["build/sum"]).passed().stdout, "36");
}

#[test]
#[ignore = "needs clang, lld, picolibc, and CMake 4 and Ninja from `tests/run --install`"]
fn cmake_4_and_ninja_build_cxx_20_once() {
    let cc = Cc::new(CUSTOM, 22, 32);
    let lists = "cmake_minimum_required(VERSION 3.28)\nproject(sum CXX)\nset(CMAKE_CXX_STANDARD 20)\n\
                 add_executable(sum main.cpp)\n";
    cc.write("CMakeLists.txt", lists);
    // The scan must see the target's headers and macros.
    let main = "#include <picolibc.h>\n#include <stdio.h>\n#if !__riscv || !defined __builtin_riscv_plusi\n#error\n\
                #endif\nint main() { printf(\"%ld\", __builtin_riscv_plusi(5, 2)); }\n";
    cc.write("main.cpp", main);
    let mut configure = cc.command(CMAKE_4, &["-GNinja", "-Bbuild", &format!("-DCMAKE_MAKE_PROGRAM={NINJA}")]);
    Run::of(configure.env("CXX", format!("{ISAKIT} cc {CUSTOM}")).env_remove("CXXFLAGS").env_remove("LDFLAGS"))
        .passed();
    assert!(cc.tool(NINJA, &["-Cbuild"]).contains("Scanning"));
    assert_eq!(cc.run(&["build/sum"]).passed().stdout, "7");
    let again = cc.tool(NINJA, &["-Cbuild", "-dexplain"]);
    assert!(again.contains("no work to do"), "{again}");
}

#[test]
#[ignore = "needs clang, make, and Ninja from `tests/run --install`"]
fn make_and_ninja_read_any_name_of_the_definitions() {
    let cc = Cc::new("my.isa", 22, 32);
    let names = ["a:b.isa", "c #$d (1).isa", "e;f.isa", "g=h%.isa", "i|*?[j]'&<.isa"];
    let includes: String = names.iter().map(|name| format!("include \"{name}\"\n")).collect();
    cc.write("my.isa", format!("include \"riscv/rv32i.isa\"\n{includes}"));
    names.iter().for_each(|name| cc.write(name, ""));
    cc.write("a.c", "int a;");
    let compile = |output: &str| format!("{ISAKIT} cc my.isa -MD -MP -c a.c -o {output}");
    cc.write("Makefile", format!("made.o: a.c\n\t{}\n-include made.d\n", compile("made.o")));
    cc.write("build.ninja", format!("rule cc\n  command = {}\n  depfile = a.d\nbuild a.o: cc a.c\n", compile("a.o")));
    let stale = || {
        let make = Run::of(cc.command("make", &["-q"]).env_remove("MAKEFLAGS"));
        (make.status, !cc.tool(NINJA, &["-n"]).contains("no work to do"))
    };
    cc.tool("make", &[]);
    cc.tool(NINJA, &[]);
    for name in names {
        assert_eq!(stale(), (Some(0), false), "{name}");
        touch(&cc, name);
        assert_eq!(stale(), (Some(1), true), "{name}");
        std::fs::File::open(cc.path(name)).unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    }
}
