//! Builds separate projects on generated crates, as users do: offline, and under clippy.

mod random;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}\n{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
    output
}

fn isakit() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_isakit"));
    command.current_dir(ROOT).env("ISAKIT_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    command
}

fn generate(isa: &str, folder: &Path) {
    succeed(isakit().args(["gen", isa, "-o"]).arg(folder));
}

/// A package in a folder of its own, with one program.
struct Project(TempDir);

impl Project {
    fn new(program: &str, dependencies: &str) -> Self {
        let project = Self(TempDir::new().unwrap());
        fs::create_dir(project.path("src")).unwrap();
        fs::write(project.path("src/main.rs"), program).unwrap();
        let manifest = format!("[package]\nname = \"user\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n{dependencies}");
        fs::write(project.path("Cargo.toml"), manifest).unwrap();
        project
    }

    /// One that depends on the crate generated from `isa`.
    fn on(isa: &str, program: &str) -> Self {
        let name = Path::new(isa).file_stem().unwrap().to_str().unwrap();
        let project = Self::new(program, &format!("[dependencies]\n{name} = {{ path = \"generated\" }}\n"));
        generate(isa, &project.path("generated"));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}

/// A page's code blocks in one language.
fn examples(page: &'static str, language: &str) -> Vec<&'static str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

fn cargo(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(folder).env("CARGO_NET_OFFLINE", "true").env("CARGO_TARGET_DIR", folder.join("target"));
    command
}

fn assert_clippy_clean(folder: &Path) {
    succeed(cargo(folder).args(["clippy", "--", "-D", "warnings"]));
}

const FACTORIAL: &str = "defs/examples/factorial/factorial.isa";
const EFFECTS: &str = "tests/generated/effects.isa";
const ODDITIES: &str = "tests/generated/oddities.isa";
const COLLISIONS: &str = "tests/generated/collisions/collisions.isa";

/// A program of `programs/`, after the macro that checks `effects` against `execute`.
macro_rules! with_differential {
    ($program:literal) => {
        concat!(include_str!("programs/differential.rs"), include_str!($program))
    };
}

#[test]
fn a_project_runs_on_the_factorial_crate() {
    succeed(cargo(Project::on(FACTORIAL, include_str!("programs/factorial.rs")).0.path()).arg("run"));
}

#[test]
fn a_project_executes_every_kind_of_effect() {
    succeed(cargo(Project::on(EFFECTS, with_differential!("programs/effects.rs")).0.path()).arg("run"));
}

#[test]
fn a_project_runs_on_odd_names_and_operands() {
    succeed(cargo(Project::on(ODDITIES, with_differential!("programs/oddities.rs")).0.path()).arg("run"));
}

#[test]
fn the_program_in_the_page_on_pragmas_runs() {
    let block = |language| examples(include_str!("../../docs/pragmas.md"), language)[0];
    let folder = TempDir::new().unwrap();
    let isa = folder.path().join("acme.isa");
    fs::write(&isa, block("tablegen")).unwrap();
    let project = Project::on(isa.to_str().unwrap(), block("rust"));
    succeed(cargo(project.0.path()).arg("run"));

    fs::write(&isa, include_str!("../release-0.1.0/manual/pragmas.isa")).unwrap();
    generate(isa.to_str().unwrap(), &project.path("generated"));
    fs::write(project.path("src/main.rs"), include_str!("../release-0.1.0/programs/pragmas.rs")).unwrap();
    succeed(cargo(project.0.path()).arg("run"));
}

#[test]
#[ignore = "needs clippy"]
fn generated_crates_are_clean_under_clippy_and_rustdoc() {
    assert_clippy_clean(Project::on(FACTORIAL, include_str!("programs/factorial.rs")).0.path());
    for isa in [FACTORIAL, EFFECTS, ODDITIES, COLLISIONS, "rv64gc", "tests/compiler/rich.isa"] {
        let folder = TempDir::new().unwrap();
        generate(isa, folder.path());
        assert_clippy_clean(folder.path());
        succeed(cargo(folder.path()).arg("doc").env("RUSTDOCFLAGS", "-D warnings"));
    }
}

#[test]
fn the_same_definitions_give_the_same_bytes_wherever_they_lie() {
    let (first, second, elsewhere) = (TempDir::new().unwrap(), TempDir::new().unwrap(), TempDir::new().unwrap());
    let copy = elsewhere.path().join("oddities.isa");
    fs::copy(Path::new(ROOT).join(ODDITIES), &copy).unwrap();
    generate(ODDITIES, first.path());
    generate(copy.to_str().unwrap(), second.path());
    let files: Vec<_> =
        glob::glob(first.path().join("**/*.*").to_str().unwrap()).unwrap().map(Result::unwrap).collect();
    assert!(files.len() > 10);
    for file in files {
        let twin = second.path().join(file.strip_prefix(first.path()).unwrap());
        assert_eq!(fs::read_to_string(&file).unwrap(), fs::read_to_string(twin).unwrap());
    }
}

/// A project whose `build.rs` generates `factorial.isa`, and which depends on these crates of `runtime/`.
fn with_build_script(name: &str, program: &str, crates: &[(&str, &str)]) -> Project {
    let dependency =
        |(name, folder): &(&str, &str)| format!("isakit-{name} = {{ path = '{ROOT}/runtime/{folder}' }}\n");
    let dependencies = format!(
        "[[bin]]\nname = '{name}'\npath = 'src/main.rs'\n\n[dependencies]\n{}\n\
         [build-dependencies]\nisakit-generator = {{ path = '{ROOT}/generator' }}\n",
        crates.iter().map(dependency).collect::<String>(),
    );
    let project = Project::new(program, &dependencies);
    fs::copy(Path::new(ROOT).join("Cargo.lock"), project.path("Cargo.lock")).unwrap();
    fs::write(project.path("build.rs"), "fn main() {\n    isakit_generator::build(\"factorial.isa\").unwrap();\n}\n")
        .unwrap();
    fs::copy(Path::new(ROOT).join(FACTORIAL), project.path("factorial.isa")).unwrap();
    project
}

/// The generator's dependencies are built once for all such projects, and for all runs of the tests.
fn run_with_build_script(project: &Project) -> Command {
    let mut command = cargo(project.0.path());
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("build-script")).arg("run");
    // With one profile for both, the build script and the program share the crates that they both use.
    command.env_remove("CARGO_PROFILE_DEV_CODEGEN_UNITS");
    command
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn the_manuals_program_links_a_backend_with_the_other_crates() {
    let crates = [("runtime", "core"), ("mc", "mc"), ("compiler", "compiler"), ("simulator", "simulator")];
    let project = with_build_script("linked", examples(include_str!("../../docs/crates.md"), "rust")[0], &crates);
    assert_eq!(succeed(&mut run_with_build_script(&project)).stdout, b"720\n");
    fs::write(project.path("src/main.rs"), include_str!("../release-0.1.0/programs/crates.rs")).unwrap();
    assert_eq!(succeed(&mut run_with_build_script(&project)).stdout, b"720\n");
}

#[test]
fn a_build_script_generates_a_module() {
    let project = with_build_script("included", include_str!("programs/included.rs"), &[("runtime", "core")]);
    let text = fs::read_to_string(project.path("factorial.isa")).unwrap();
    let run = || run_with_build_script(&project);

    let stderr = String::from_utf8(succeed(&mut run()).stderr).unwrap();
    assert!(!stderr.contains("warning"), "{stderr}");

    fs::write(project.path("factorial.isa"), text.replace("let Inst{24-20} = rs2;", "")).unwrap();
    let stderr = String::from_utf8(run().output().unwrap().stderr).unwrap();
    assert!(stderr.contains("bits 24-20 of `FACTORIAL` are neither fixed nor an operand's"), "{stderr}");
}

#[test]
fn the_manuals_program_runs() {
    let page = include_str!("../../docs/generated-crate.md");
    let programs = examples(page, "rust");
    let project = Project::on(FACTORIAL, programs[0]);
    let released = [
        include_str!("../release-0.1.0/programs/generated-crate-1.rs"),
        include_str!("../release-0.1.0/programs/generated-crate-2.rs"),
    ];
    let mut printed = Vec::new();
    for program in programs.into_iter().chain(released) {
        fs::write(project.path("src/main.rs"), program).unwrap();
        printed.extend(succeed(cargo(project.0.path()).arg("run")).stdout);
    }
    assert_eq!(String::from_utf8(printed).unwrap(), examples(page, "text").concat());
}

/// Each row of the table is a block and its value, and becomes an instruction's semantics.
#[test]
fn the_manuals_examples_of_code_blocks_hold() {
    let table = include_str!("../../docs/semantics.md").split_once("## Examples").unwrap().1;
    let rows = table.lines().filter_map(|line| line.strip_prefix("| `")?.strip_suffix(" |")?.split_once("` | "));
    let mut isa = "include \"isakit/core.isa\"\ndef : Target<8, 3>;\ndef VALUE : State<64>;\n\
                   def byte : ImmediateOperand<8, false>;\n"
        .to_owned();
    let (mut lines, mut values) = (Vec::new(), String::new());
    for (index, (block, value)) in rows.enumerate() {
        // The value is the whole block, or else its last word.
        let (statements, last) = block.rsplit_once(' ').filter(|_| block.contains(';')).unwrap_or(("", block));
        isa += &format!(
            "def ROW{index} : Instruction {{ bits<8> a; bits<8> b; bits<8> row = {index}; bits<24> Inst = {{ row, a, b }};\n\
             let OutOperandList = (outs); let InOperandList = (ins byte:$a, byte:$b); let AsmString = \"row{index} $a, $b\";\n\
             let Semantics = [{{ {statements} VALUE = zext({last}, 64); }}]; }}\n"
        );
        lines.push(format!("row{index} 0xf0, 3"));
        values += &format!("{value}\n");
    }
    assert_ne!(lines.len(), 0);
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("rows.isa"), isa).unwrap();
    let project = Project::on(folder.path().join("rows.isa").to_str().unwrap(), include_str!("programs/rows.rs"));
    assert_eq!(String::from_utf8(succeed(cargo(project.0.path()).arg("run").args(lines)).stdout).unwrap(), values);
}
