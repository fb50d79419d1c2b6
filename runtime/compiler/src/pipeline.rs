//! From one source file to its object, assembly or IR. Each step is clang's own job for the file, cut short or started late.

use std::path::{Path, PathBuf};

use crate::builtins::{FOLD, sema};
use crate::encoding::{self, Mnemonics, debug_files, inline_asm, readable};
use crate::invocation::Invocation;
use crate::ir::Module;
use crate::messages::{Outcome, Place, error, place_first, relocated, show};
use crate::selection::graphs;
use crate::toolchain::{Finished, Job, Product, Running};
use crate::{carried, files, pragma, selection};

const NO_PASSES: &str = "-disable-llvm-passes";

pub(crate) fn compile(invocation: &Invocation<'_>, job: &Job, product: Product, mnemonics: &Mnemonics) -> Outcome {
    if product != Product::Assembly || mnemonics.all_are_native() {
        return translate(invocation, job, product, mnemonics);
    }
    let draft = invocation.scratch.path("draft.s");
    translate(invocation, &job.clone().writing(&draft), product, mnemonics)?;
    files::write(job.output(), &readable::assembly(&debug_files::mended(&files::read(&draft)?), mnemonics))
}

fn translate(invocation: &Invocation<'_>, job: &Job, product: Product, mnemonics: &Mnemonics) -> Outcome {
    let with_pragmas = pragma::front_end(invocation, job)?;
    if with_pragmas.is_none()
        && invocation.header.is_none()
        && mnemonics.all_are_native()
        && invocation.arguments.dump_dags.is_none()
    {
        return invocation.run(job);
    }
    let unit = Unit { invocation, job, product, mnemonics };
    invocation.runner.expect(2);
    let makes_code = matches!(product, Product::Object | Product::Assembly);
    let head_start = (makes_code && with_pragmas.is_none() && unit.looks_plain()).then(|| unit.start_plain_c(false));
    let Source { mut module, is_edited, messages } = unit.check(with_pragmas)?;
    let is_hinted = makes_code && selection::hint(invocation.backend, &mut module, &unit.options());
    if !(is_edited || is_hinted || makes_code && inline_asm::may_be_custom(&module, mnemonics)) {
        let may_match = makes_code && selection::is_needed(invocation.backend, &module, &unit.options());
        if may_match {
            let needs_places = may_have_late_messages(&module);
            let started = head_start.filter(|_| !needs_places).unwrap_or_else(|| unit.start_plain_c(needs_places));
            return unit.compile_plain_c(started?);
        }
        drop(head_start);
        return invocation.run(job);
    }
    drop(head_start);
    messages.map_or(Ok(()), Finished::report)?;
    if !makes_code {
        return unit.publish(module);
    }
    invocation.runner.expect(3);
    let mut module = unit.prepare(job, &invocation.scratch.write("lowered.ll", module.to_string())?)?;
    unit.select(&mut module)?;
    unit.generate(module)
}

struct Unit<'a> {
    invocation: &'a Invocation<'a>,
    /// What clang would have run.
    job: &'a Job,
    product: Product,
    mnemonics: &'a Mnemonics,
}

/// Unoptimised IR that has passed every check.
struct Source {
    module: Module,
    /// Whether it differs from what clang made of the file.
    is_edited: bool,
    /// The front end's warnings. They wait, because a file that needs nothing of isakit is compiled afresh.
    messages: Option<Finished>,
}

impl Unit<'_> {
    /// The front end, and Sema. If the file has pragmas, the front end has run.
    fn check(&self, with_pragmas: Option<Module>) -> Outcome<Source> {
        let backend = self.invocation.backend;
        let has_pragmas = with_pragmas.is_some();
        let (mut module, messages) = with_pragmas.map_or_else(|| self.front_end(self.job), |it| Ok((it, None)))?;
        if self.job.language().contains("c++") && sema::needs_folding(backend, &module) {
            // New clangs expand no macro in text that has been preprocessed.
            let language = self.job.language().trim_end_matches("-cpp-output");
            let job = self.job.clone().again().with(["-w", "-D", FOLD, "-x", language]);
            module = pragma::again(self.invocation, &job)?.map_or_else(|| self.front_end(&job).map(|it| it.0), Ok)?;
        }
        let (before, features) = (module.to_string(), self.job.features());
        match sema::lower(backend, &features, &mut module)
            .and_then(|()| carried::connect(backend, &features, &mut module))
        {
            Ok(()) => Ok(Source { is_edited: has_pragmas || module.to_string() != before, module, messages }),
            Err(errors) => messages.map_or(Ok(()), Finished::report).and(Err(errors.into())),
        }
    }

    fn front_end(&self, job: &Job) -> Outcome<(Module, Option<Finished>)> {
        if job.language() == "ir" && !files::read(job.source())?.starts_with(b"BC\xc0\xde") {
            return Ok((Module::parse(&read_text(job.source())?), None));
        }
        let path = self.invocation.scratch.path("front.ll");
        let finished = self.invocation.runner.run(&located(job).making(Product::Ir, &path).with([NO_PASSES]))?;
        if !finished.succeeded() {
            return self.invocation.report(finished).map(|()| Default::default());
        }
        Ok((Module::parse(&read_text(&path)?), Some(finished)))
    }

    /// A guess that the file is one for [`Self::compile_plain_c`], which can then start beside the front end.
    fn looks_plain(&self) -> bool {
        let backend = self.invocation.backend;
        selection::looks_at_plain_code(backend, self.job.features(), &self.options())
            && self.job.language() != "ir"
            && read_text(self.job.source())
                .is_ok_and(|text| !backend.catalogue().builtins.get().iter().any(|it| text.contains(it.name.get())))
    }

    /// Optimises the source itself, because IR that has been text has lost the order of its uses.
    fn start_plain_c(&self, needs_places: bool) -> Outcome<(Running, PathBuf)> {
        let optimised = self.invocation.scratch.path("optimised.bc");
        // Keeping every instruction's place takes a tenth more time.
        let job = if needs_places || self.invocation.arguments.remarks { located(self.job) } else { self.job.clone() };
        let job = job.without_files().making(Product::Bitcode, &optimised);
        Ok((self.invocation.runner.start(&job.with(["-emit-llvm-uselists"]))?, optimised))
    }

    /// A file in which only a Pat on plain C could find something. If none does, the result is plain clang's.
    fn compile_plain_c(&self, (first_half, optimised): (Running, PathBuf)) -> Outcome {
        let invocation = self.invocation;
        invocation.runner.expect(2);
        let first_half = first_half.finish()?;
        if !first_half.succeeded() {
            return first_half.report();
        }
        let rest = without_optimiser(self.job);
        let mut module = self.prepare(&rest, &optimised)?;
        if self.select(&mut module)? > 0 {
            invocation.runner.expect(2);
            return first_half.report().and_then(|()| self.generate(module));
        }
        let second_half = invocation.runner.run(&rest.reading_ir(&optimised))?;
        // Only a run on the source itself can place the code generator's messages.
        if !second_half.output.stderr.is_empty() {
            return invocation.run(self.job);
        }
        first_half.report().and_then(|()| second_half.report())
    }

    /// Optimises, up to and including CodeGenPrepare. At `-O0` code generation cannot be split, and this only inlines.
    fn prepare(&self, job: &Job, ir: &Path) -> Outcome<Module> {
        let path = self.invocation.scratch.path("prepared");
        if !job.is_optimised() {
            self.run_on_ir(job.clone().making(Product::Ir, &path), ir, &[])?;
            return Ok(Module::parse(&read_text(&path)?));
        }
        let job = job.clone().making(Product::Assembly, &path).without_pairs(&["-stack-usage-file"]);
        self.run_on_ir(job.with(["-mllvm", "-stop-after=codegenprepare"]), ir, &[])?;
        // It is machine IR, whose first YAML document is the IR.
        let text = read_text(&path)?;
        let Some(document) = text.strip_prefix("--- |\n") else {
            return Err(error(format!("clang {} does not stop after CodeGenPrepare", self.invocation.plan.major)));
        };
        let lines = document.lines().take_while(|line| *line != "...");
        Ok(Module::parse(&lines.flat_map(|line| [line.strip_prefix("  ").unwrap_or(line), "\n"]).collect::<String>()))
    }

    fn options(&self) -> selection::Options {
        let arguments = self.invocation.arguments;
        selection::Options {
            auto_select: self.job.is_optimised() && !arguments.no_auto_select,
            remarks: arguments.remarks,
            clang_major: self.invocation.plan.major,
            dump_dags: arguments.dump_dags.is_some(),
        }
    }

    /// Returns the number of matches.
    fn select(&self, module: &mut Module) -> Outcome<usize> {
        let outcome = selection::select(self.invocation.backend, module, &self.options())?;
        show(&outcome.remarks);
        if let Some(folder) = &self.invocation.arguments.dump_dags {
            graphs::write(folder, self.job.input(), &outcome.drawings)?;
        }
        Ok(outcome.matches)
    }

    /// LLVM writes assembly with the custom mnemonics in it, and the encoder turns those into bytes.
    fn generate(&self, mut module: Module) -> Outcome {
        let (scratch, name) = (self.invocation.scratch, self.job.name());
        let (ir, places) = inline_asm::annotate(&mut module, self.mnemonics, self.job);
        let path = scratch.path("generated.s");
        let mut job = without_optimiser(self.job).making(Product::Assembly, &path);
        job = job.with(["-no-integrated-as", "-fbinutils-version=none"]);
        job = job.with((self.product == Product::Object).then_some("-fno-verbose-asm"));
        if job.is_optimised() {
            job = job.with(["-mllvm", "-start-after=codegenprepare"]);
        }
        self.run_on_ir(job, &scratch.write("selected.ll", ir)?, &places)?;
        let (assembly, assembler) = (debug_files::mended(&files::read(&path)?), self.job.assembler());
        let marked = inline_asm::for_assembler(&assembly);
        if self.product == Product::Object {
            return encoding::assemble(self.invocation, &assembler, self.mnemonics, &marked, &name);
        }
        // With `-S` too, clang refuses bad inline assembly.
        encoding::assemble(
            self.invocation,
            &assembler.writing(&scratch.path("unused.o")),
            self.mnemonics,
            &marked,
            &name,
        )?;
        files::write(self.job.output(), &assembly)
    }

    /// `-emit-llvm`: optimised IR, with the intrinsics under their public names.
    fn publish(&self, mut module: Module) -> Outcome {
        // Under `-save-temps` a later job still needs the places for its messages.
        let is_read_later = self.invocation.plan.jobs.iter().any(|later| later.input() == self.job.output());
        let has_own_places = ["-debug-info-kind=", "-Rpass", "-opt-record-file", "-fprofile-sample-use="];
        if !is_read_later
            && self.job.language() != "ir"
            && has_own_places.iter().all(|it| self.job.joined(it).is_none())
        {
            module.strip_places();
        }
        let scratch = self.invocation.scratch;
        let (lowered, optimised) = (scratch.write("lowered.ll", module.to_string())?, scratch.path("optimised.ll"));
        self.run_on_ir(self.job.clone().making(Product::Ir, &optimised), &lowered, &[])?;
        let ir = sema::publish(&read_text(&optimised)?);
        let ir = ir.replacen(&*lowered.to_string_lossy(), &self.job.name(), 2);
        if self.product == Product::Ir {
            return files::write(self.job.output(), ir.as_bytes());
        }
        self.run_on_ir(without_optimiser(self.job), &scratch.write("published.ll", ir)?, &[])
    }

    /// A message about line `n` of `ir` is about the `n`th of `places`.
    fn run_on_ir(&self, job: Job, ir: &Path, places: &[Option<Place>]) -> Outcome {
        let job = job.reading_ir(ir).without(&["-fcolor-diagnostics"]).with(["-fno-caret-diagnostics"]);
        let mut finished = self.invocation.runner.run(&job)?;
        let origin = |line: usize| places.get(line.checked_sub(1)?)?.clone();
        let messages = relocated(&finished.output.stderr, ir, &self.job.name(), origin);
        finished.output.stderr = messages.split_inclusive('\n').map(place_first).collect::<String>().into_bytes();
        finished.report()
    }
}

/// Asking for any remark gives each instruction its line and column, with no debug sections in the output.
fn located(job: &Job) -> Job {
    job.clone().with(job.joined("-Rpass=").is_none().then_some("-Rpass=none-such"))
}

/// Whether the code generator may have something to say about a line: of inline asm, of a call, or of a frame's size.
fn may_have_late_messages(module: &Module) -> bool {
    module.instructions().any(|instruction| instruction.text().contains("!srcloc"))
        || module.lines.iter().any(|line| line.starts_with("attributes ") && line.contains("\"warn-stack-size\""))
}

fn without_optimiser(job: &Job) -> Job {
    job.clone().without_pairs(&["-opt-record-file"]).with([NO_PASSES])
}

/// Outside its comments, IR is ASCII.
fn read_text(path: &Path) -> Outcome<String> {
    Ok(String::from_utf8(files::read(path)?).unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into_owned()))
}
