//! The cache never gives a stale backend, whatever has happened to it.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant, SystemTime};

use crate::bench::{Bench, CRAMPED};
use crate::sandbox::{ISAKIT, Run, TOY};

const LIBRARY: &str = std::env::consts::DLL_EXTENSION;

#[test]
fn a_backend_is_built_once_for_each_text_and_rustc() {
    let bench = Bench::new();
    bench.rustc("[ ! -d incremental ] || echo > \"$here/reused\"");
    bench.expect(1, &[]);
    let written = |path: &PathBuf| std::os::unix::fs::MetadataExt::ino(&path.metadata().unwrap());
    let manifest = written(&bench.entries("manifest")[0]);
    bench.expect(1, &[]);
    assert_eq!(written(&bench.entries("manifest")[0]), manifest, "a hit evaluates nothing, so writes nothing");
    assert_eq!(bench.runs(), 1);

    // Neither the size nor the time tells this edit.
    let time = bench.0.path("toy.isa").metadata().unwrap().modified().unwrap();
    bench.set_opcode("0b0101");
    File::open(bench.0.path("toy.isa")).unwrap().set_modified(time).unwrap();
    bench.expect(5, &[]);
    bench.set_opcode("0b0001");
    bench.expect(1, &[]);
    assert_eq!((bench.runs(), bench.entries("build").len()), (2, 1));
    assert!(bench.0.path("reused").exists(), "rustc gets its work back after an edit");

    // Nor this new release.
    let release = |number: u8| {
        bench.rustc(&format!("# release {number}\n[ {number} = 1 ] || exit 1"));
        File::open(bench.0.path("counting-rustc")).unwrap().set_modified(time).unwrap();
    };
    release(1);
    bench.expect(1, &[]);
    assert_eq!(bench.runs(), 3);
    release(2);
    Run::of(&mut bench.command(&[])).failed().says("counting-rustc` failed");
    assert_eq!(bench.0.path("cache/isakit-backends").metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn includes_and_defines_are_followed() {
    let bench = Bench::new();
    let opcode = |value| format!("#ifdef SIX\ndefvar op = 0b0110;\n#else\ndefvar op = {value};\n#endif\n");
    bench.0.write("toy.isa", format!("include \"op.isa\"\n{}", TOY.replace("{0b0001, rd", "{op, rd")));
    bench.0.write("one/op.isa", opcode("0b0001"));
    bench.0.write("five/op.isa", opcode("0b0101"));
    bench.expect(1, &["-Ione"]);
    bench.expect(5, &["-Ifive"]);
    bench.expect(6, &["-Ione", "-DSIX"]);
    // Of the same size and time.
    let time = bench.0.path("one/op.isa").metadata().unwrap().modified().unwrap();
    bench.0.write("one/op.isa", opcode("0b0101"));
    File::open(bench.0.path("one/op.isa")).unwrap().set_modified(time).unwrap();
    bench.expect(5, &["-Ione"]);
    // A new file earlier on the include path hides a later one.
    bench.expect(5, &["-Inew", "-Ione"]);
    bench.0.write("new/op.isa", opcode("0b0110"));
    bench.expect(6, &["-Inew", "-Ione"]);
    // A new file beside the entry hides the one on the include path.
    bench.0.write("op.isa", opcode("0b0001"));
    bench.expect(1, &["-Ione"]);
    fs::remove_file(bench.0.path("op.isa")).unwrap();
    fs::remove_file(bench.0.path("one/op.isa")).unwrap();
    Run::of(&mut bench.command(&["-Ione"])).failed().says("op.isa");
}

#[test]
fn an_absolute_path_has_one_manifest_for_every_working_folder() {
    let bench = Bench::new();
    let isa = bench.0.path("toy.isa");
    for folder in ["one", "other"] {
        bench.0.write(&format!("{folder}/a.s"), "fade\n");
        let mut command = bench.0.command(ISAKIT, &["asm", isa.to_str().unwrap(), "a.s"]);
        Run::of(command.current_dir(bench.0.path(folder)).env("ISAKIT_CACHE_DIR", bench.0.path("cache"))).passed();
    }
    assert_eq!(bench.entries("manifest").len(), 1);
}

#[test]
fn warnings_show_every_time() {
    let bench = Bench::new();
    bench.0.write("toy.isa", format!("{TOY}def CLEAR : Op<(outs), (ins), \"clear\"> {{ bits<16> Inst = 0x1000; }}\n"));
    bench.expect(1, &[]).says("warning");
    bench.expect(1, &[]).says("warning");
    Run::of(&mut bench.command(&["--deny-warnings"])).failed();
    assert_eq!(bench.runs(), 1);
}

#[test]
fn a_toolchain_that_changes_behind_rustups_proxy_is_another_rustc() {
    let bench = Bench::new();
    // The real rustc may be rustup's too, and needs its own settings back.
    let restore = ["RUSTUP_HOME", "RUSTUP_TOOLCHAIN"].map(|name| match std::env::var(name) {
        Ok(value) => format!("{name}='{value}'"),
        Err(_) => format!("unset {name}"),
    });
    bench.rustc(&format!("[ ! -e \"$here/stop\" ] || exit 1\n{}", restore.join("\n")));
    let (settings, toolchain) = ("home/settings.toml", "home/toolchains/stable/bin/rustc");
    ["rustup", settings, toolchain].iter().for_each(|file| bench.0.write(file, "old"));
    let run = |chosen| Run::of(bench.command(&[]).env("RUSTUP_HOME", "home").env("RUSTUP_TOOLCHAIN", chosen));
    run("stable").passed();

    // From here on, only what is cached passes.
    bench.0.write("stop", "");
    run("nightly").failed();
    bench.0.write(settings, "new");
    run("stable").failed();
    bench.0.write(settings, "old");
    run("stable").passed();
    bench.0.write(toolchain, "new");
    run("stable").failed();
}

#[test]
fn damaged_entries_are_built_again() {
    let bench = Bench::new();
    bench.expect(1, &[]);
    let flip: fn(&PathBuf) = |path| {
        let mut content = fs::read(path).unwrap();
        let middle = content.len() / 2;
        content[middle] ^= 1;
        fs::write(path, content).unwrap();
    };
    let cut: fn(&PathBuf) = |path| {
        File::options().write(true).open(path).unwrap().set_len(path.metadata().unwrap().len() / 2).unwrap();
    };
    let delete: fn(&PathBuf) = |path| fs::remove_file(path).unwrap();
    for damage in [flip, cut, delete] {
        for (extension, builds) in [("manifest", 0), ("link", 1), (LIBRARY, 1)] {
            let runs = bench.runs() + builds;
            bench.entries(extension).iter().for_each(damage);
            assert_eq!((&*bench.expect(1, &[]).stderr, bench.runs()), ("", runs), "{extension}");
        }
    }
    bench.0.snapshot("cache").keys().filter(|path| path.is_file()).for_each(cut);
    assert_eq!(bench.expect(1, &[]).stderr, "");
}

/// Replaces `old` in a file, and says whether it was there.
fn patch(path: &PathBuf, old: &[u8], new: &[u8]) -> bool {
    let mut content = fs::read(path).unwrap();
    let places: Vec<usize> = (0..content.len()).filter(|&at| content[at..].starts_with(old)).collect();
    places.iter().for_each(|&at| content[at..][..new.len()].copy_from_slice(new));
    fs::write(path, content).unwrap();
    !places.is_empty()
}

#[test]
fn damage_that_still_parses_or_links_is_found_too() {
    let bench = Bench::new();
    bench.0.write("toy.isa", format!("{TOY}def CLEAR : Op<(outs), (ins), \"clear\"> {{ bits<16> Inst = 0x1000; }}\n"));
    bench.0.write("a.s", "put r1, #5\nfade\n");
    bench.expect(1, &[]);
    assert!(patch(&bench.entries("manifest")[0], b"false", b"true "));
    bench.expect(1, &[]).says("warning");

    // rustc takes these objects as they are, and would build a backend that has `fate` for `fade`.
    let kept = bench.0.snapshot("cache").into_keys().filter(|path| path.extension().is_some_and(|it| it == "o"));
    assert!(kept.filter(|object| patch(object, b"fade", b"fate")).count() > 0);
    fs::remove_file(&bench.entries(LIBRARY)[0]).unwrap();
    bench.expect(1, &[]).prints("fade");
}

#[test]
fn eight_runs_at_once_build_once() {
    let bench = Bench::new();
    let children: Vec<_> = (0..8).map(|_| bench.command(&[]).stdout(Stdio::piped()).spawn().unwrap()).collect();
    for child in children {
        Run::from(child.wait_with_output().unwrap()).passed().prints("[0x11,0x05]");
    }
    assert_eq!(bench.runs(), 1);
}

#[test]
fn a_killed_runs_compiler_cannot_spoil_the_next_build() {
    let bench = Bench::new();
    // The first rustc outlives its run, and the second fails if it starts before that one has ended.
    bench.rustc(
        r#"if [ -e "$here/slow" ]; then rm "$here/slow"; sleep 1; echo half > backend.so; : > "$here/ended"; exit 1; fi
           [ -e "$here/ended" ] || exit 1"#,
    );
    bench.0.write("slow", "");
    let mut child = bench.command(&[]).spawn().unwrap();
    let start = Instant::now();
    while bench.0.path("slow").exists() && start.elapsed() < Duration::from_secs(120) {
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code(), None);
    bench.set_opcode("0b0101");
    bench.expect(5, &[]);
    bench.expect(5, &[]);
    assert_eq!(bench.runs(), 2);
}

#[test]
fn a_cache_that_cannot_be_used_is_done_without() {
    let bench = Bench::new();
    // Even root cannot make a folder inside a file.
    bench.0.write("cache", "a file");
    bench.expect(1, &["--deny-warnings"]).says("cannot be used");
    fs::remove_file(bench.0.path("cache")).unwrap();

    fs::create_dir_all(bench.0.path("cache/isakit-backends")).unwrap();
    bench.0.tool("chmod", &["777", "cache/isakit-backends"]);
    bench.expect(1, &[]).says("other users can write");
    assert_eq!(bench.0.snapshot("cache").len(), 2);
}

#[test]
fn a_read_only_cache_serves_what_it_has_and_nothing_stale() {
    let bench = Bench::new();
    bench.expect(1, &[]);
    // Root obeys permissions once it has given up its right to override them.
    let as_owner: &[&str] = match rustix::process::geteuid().is_root() {
        true => &["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"],
        false => &["env"],
    };
    let before = bench.0.snapshot("cache");
    bench.0.tool("chmod", &["-R", "a-w", "cache"]);
    let unchanged = Run::of(&mut bench.through(as_owner, &[]));
    bench.set_opcode("0b0101");
    let edited = Run::of(&mut bench.through(as_owner, &[]));
    bench.0.tool("chmod", &["-R", "u+w", "cache"]);

    assert_eq!(unchanged.passed().prints("[0x11,0x05]").stderr, "");
    edited.passed().prints("[0x51,0x05]").says("isakit-backends` cannot be used").says("permission denied");
    assert_eq!(bench.runs(), 2);
    assert!(bench.0.snapshot("cache") == before);
}

#[test]
fn a_full_disk_leaves_nothing_in_the_cache() {
    let bench = Bench::new();
    fs::create_dir(bench.0.path("tmp")).unwrap();
    let run = Run::of(bench.through(&CRAMPED, &[]).env("TMPDIR", "tmp"));
    run.failed().says("cannot be used").says("cannot build the backend in `tmp`");

    let full = "echo half > backend.so; echo 'error: No space left on device (os error 28)' >&2; exit 1";
    bench.rustc(&format!("case $PWD in *.build) {full};; esac"));
    Run::of(bench.command(&[]).env("TMPDIR", "tmp")).passed().prints("[0x11,0x05]").says("the disk is full");
    assert_eq!(bench.0.snapshot("cache").len(), 2 + bench.entries("lock").len());
    assert_eq!(bench.0.snapshot("tmp").len(), 1);
}

#[test]
fn the_work_that_rustc_keeps_does_not_push_out_a_library() {
    let bench = Bench::new();
    bench.expect(1, &[]);
    let [library, folder] = [LIBRARY, "build"].map(|kind| bench.entries(kind).remove(0));
    File::open(&library).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    File::create(folder.join("large")).unwrap().set_len(100 << 20).unwrap();
    bench.rustc("# another build folder");
    Run::of(bench.command(&[]).env("ISAKIT_CACHE_MB", "100")).passed();
    assert!(library.exists() && !folder.exists());
}

#[test]
fn eviction_takes_the_old_entries_and_nothing_else() {
    let bench = Bench::new();
    bench.expect(1, &[]);
    let old = [bench.entries(LIBRARY), bench.entries("build")].concat();
    let foreign = ["cache/notes.txt", "cache/isakit-backends/mine.so", "cache/isakit-backends/mine.build/a"];
    foreign.iter().for_each(|path| bench.0.write(path, "mine"));
    for path in bench.0.snapshot("cache").keys() {
        File::open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    bench.set_opcode("0b0101");
    bench.rustc("# another build folder");
    Run::of(bench.command(&[]).env("ISAKIT_CACHE_MB", "1G")).failed().says("a whole number of megabytes");
    Run::of(bench.command(&[]).env("ISAKIT_CACHE_MB", "0")).passed();
    assert!(old.iter().all(|path| !path.exists()), "{old:?}");
    assert!(foreign.iter().all(|path| bench.0.read(path) == "mine"));
    bench.expect(5, &[]);
    assert_eq!(bench.runs(), 2);
}
