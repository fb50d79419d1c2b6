//! Make and CMake with `isakit cc` as their compiler, from a cold cache.

use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::harness::{CUSTOM, Cc};
use crate::sandbox::{ISAKIT, Run};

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
    let definitions = std::fs::File::open(cc.path("my.isa")).unwrap();
    definitions.set_modified(SystemTime::now() + Duration::from_secs(2)).unwrap();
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
