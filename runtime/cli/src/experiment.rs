//! Builds one program for several instruction sets and runs each, for `compare` and `suggest`.

use std::cell::RefCell;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use isakit_dsl::Diagnostic;
use isakit_runtime::Backend;
use isakit_simulator::{Count, Environment, Executed, Program, Simulator, Status};

use crate::arguments::Experiment;
use crate::findings;
use crate::interruption::TemporaryFolder;
use crate::wording::{error, io_error};

/// So much of a program's output is kept, to show where two differ.
const MOST_KEPT: usize = 1 << 20;

pub struct Laboratory<'a> {
    options: &'a Experiment,
    pub folder: TemporaryFolder,
    builds: AtomicUsize,
    /// Programs that share a folder run one at a time.
    turn: Mutex<()>,
}

/// What a run is to find out, beside the counts.
#[derive(Clone, Copy)]
pub enum Measure<'a> {
    Instructions,
    Profile,
    /// On the core of this name.
    Cycles(&'a str),
}

pub struct Measured {
    pub status: u8,
    /// Standard output, and standard error.
    printed: [Printed; 2],
    pub instructions: u64,
    pub cycles: Option<u64>,
    pub counts: Vec<Count>,
    pub profile: Vec<Executed>,
}

#[derive(Clone, Default)]
struct Printed {
    start: Vec<u8>,
    all: blake3::Hasher,
}

#[derive(Clone, Default)]
struct Recorder(Rc<RefCell<Printed>>);

impl Write for Recorder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Printed { start, all } = &mut *self.0.borrow_mut();
        start.extend(&bytes[..bytes.len().min(MOST_KEPT - start.len())]);
        all.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<'a> Laboratory<'a> {
    pub fn new(options: &'a Experiment) -> Result<Self, Diagnostic> {
        options.board.check()?;
        if let Some(flag) =
            ["-o", "-c", "-S", "-E"].into_iter().find(|flag| options.sources.iter().any(|it| it == flag))
        {
            return Err(error(format!("`{flag}` has no place after `--`: the program is linked, run and deleted")));
        }
        Ok(Self { options, folder: TemporaryFolder::new()?, builds: AtomicUsize::new(0), turn: Mutex::new(()) })
    }

    /// The program that `isakit cc` makes, at `-O2` unless `flags` say otherwise. `name` is what messages call the ISA.
    pub fn build(&self, isa: &Path, name: &str, flags: &[OsString]) -> Result<Vec<u8>, Diagnostic> {
        let program = self.folder.path().join(format!("program-{}", self.builds.fetch_add(1, Ordering::Relaxed)));
        let isakit = std::env::current_exe().map_err(|cause| io_error("find", "isakit".as_ref(), &cause))?;
        let (mut cc, preprocessor) = (Command::new(&isakit), &self.options.preprocessor);
        cc.arg("cc").stdin(Stdio::null()).env_remove("CLICOLOR_FORCE");
        preprocessor.include_dirs.iter().for_each(|folder| _ = cc.arg("-I").arg(folder));
        preprocessor.defines.iter().for_each(|name| _ = cc.args(["-D", name]));
        cc.arg("--").arg(isa).args(["-Qunused-arguments", "-O2"]).args(self.options.board.flags()).args(flags);
        let output = cc.arg("-o").arg(&program).output().map_err(|cause| io_error("run", &isakit, &cause))?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(error(format!("the program does not build for `{name}`")).note(said.trim_end()));
        }
        let file = std::fs::read(&program).map_err(|_| error("the compiler has made no program of these arguments"));
        let _ = std::fs::remove_file(program);
        file
    }

    /// Runs a program to its exit, with no input.
    pub fn run(&self, backend: Backend, name: &str, file: &[u8], measure: Measure<'_>) -> Result<Measured, Diagnostic> {
        let refuse = |cause| findings::load_error("the program".as_ref(), &cause);
        let (program, recorders) = (Program::parse(file).map_err(refuse)?, [Recorder::default(), Recorder::default()]);
        let environment = Environment::new([&"program".into()].into_iter().chain(&self.options.arguments));
        let environment = environment.stdin(io::empty()).stdout(recorders[0].clone()).stderr(recorders[1].clone());
        let mut environment =
            self.options.board.board(program.machine()).into_iter().fold(environment, Environment::board);
        let _turn = self.options.dir.as_ref().map(|_| self.turn.lock());
        if let Some(dir) = &self.options.dir {
            environment = environment.folder(dir).map_err(|cause| io_error("open the folder", dir, &cause))?;
        }
        let mut simulator = Simulator::load(backend, &program, environment).map_err(refuse)?;
        match measure {
            Measure::Instructions => {}
            Measure::Profile => simulator.keep_profile(),
            Measure::Cycles(core) => simulator.time_as(core).map_err(|it| findings::no_such_core(core, name, &it))?,
        }
        let built_for = format!("it was built for `{name}`");
        let status = match simulator.run(self.options.max_steps) {
            Status::Exited(status) => status,
            Status::Faulted(fault) => return Err(findings::program_fault(&simulator, &fault).note(built_for)),
            Status::Paused => {
                return Err(findings::out_of_steps(&simulator)
                    .note(built_for)
                    .help("if it does end, raise `--max-steps`"));
            }
        };
        Ok(Measured {
            status,
            printed: recorders.map(|recorder| recorder.0.take()),
            instructions: simulator.instructions(),
            cycles: simulator.cycles(),
            counts: simulator.counts(),
            profile: if matches!(measure, Measure::Profile) { simulator.profile() } else { Vec::new() },
        })
    }
}

impl Measured {
    pub fn count(&self, mnemonic: &str) -> u64 {
        self.counts.iter().find(|it| it.mnemonic == mnemonic).map_or(0, |it| it.count)
    }

    /// The last line that it has written to standard error, or else to standard output.
    pub fn last_words(&self) -> Option<String> {
        let last = |printed: &Printed| String::from_utf8_lossy(&printed.start).lines().last().map(str::to_owned);
        self.printed.iter().rev().find_map(last)
    }

    /// An error if two runs, which `names` tell apart, have not done the same.
    pub fn agrees(&self, other: &Self, names: [&str; 2]) -> Result<(), Diagnostic> {
        let [first, second] = names;
        if self.status != other.status {
            let statuses = format!("{} for `{first}`, and with {} for `{second}`", self.status, other.status);
            return Err(error(format!("the program exits with status {statuses}")));
        }
        let mut streams =
            ["standard output", "standard error"].into_iter().zip(self.printed.iter().zip(&other.printed));
        let Some((stream, (ours, theirs))) = streams.find(|(_, (a, b))| a.all.finalize() != b.all.finalize()) else {
            return Ok(());
        };
        let texts = [ours, theirs].map(|printed| String::from_utf8_lossy(&printed.start));
        let line = |side: usize, index| texts[side].split_inclusive('\n').nth(index).unwrap_or_default();
        let same =
            texts[0].split_inclusive('\n').zip(texts[1].split_inclusive('\n')).take_while(|(a, b)| a == b).count();
        let report = error(format!("the program's {stream} is not the same for `{first}` and `{second}`"));
        let shown = |side| {
            format!(
                "line {} for `{}`: {:?}",
                same + 1,
                names[side],
                line(side, same).chars().take(200).collect::<String>()
            )
        };
        let report = if line(0, same) == line(1, same) { report } else { report.note(shown(0)).note(shown(1)) };
        Err(report.help("a program that is measured must not print its own times or addresses"))
    }
}
