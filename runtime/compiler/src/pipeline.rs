//! From one source file to its object, assembly or IR. Each step is clang's own job for the file, cut short or started late.

mod lanes;

use std::path::{Path, PathBuf};

use object::{Object, ObjectSection, SectionKind};

use crate::builtins::{FOLD, sema};
use crate::encoding::{self, Mnemonics, debug_files, inline_asm, readable};
use crate::invocation::Invocation;
use crate::ir::Module;
use crate::messages::{Outcome, Place, error, place_first, relocated, show};
use crate::selection::{Meanings, Selection, early, graphs, late};
use crate::toolchain::{Finished, Job, Product, Running};
use crate::{carried, files, loops, pragma, selection};

const NO_PASSES: &str = "-disable-llvm-passes";
/// Without the order of its uses, IR that has been text gives other code.
const USE_ORDERS: &str = "-emit-llvm-uselists";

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
    let meanings = Meanings::new(invocation.backend).without(&invocation.arguments.unselected);
    let unit = Unit { invocation, job, product, mnemonics, meanings };
    invocation.runner.expect(2);
    let makes_code = matches!(product, Product::Object | Product::Assembly);
    let head_start = (makes_code && with_pragmas.is_none() && unit.looks_plain()).then(|| unit.start_plain_c(false));
    let Source { mut module, is_edited, messages } = unit.check(with_pragmas)?;
    let hints = [early::hint, selection::lanes::align_arrays];
    let is_hinted = hints.map(|hint| makes_code && hint(&unit.meanings, &mut module, &unit.options())).contains(&true);
    let has_assembly =
        || inline_asm::may_be_custom(&module, mnemonics) || loops::handlers::are_in(&unit.meanings, &module);
    if !(is_edited || is_hinted || makes_code && has_assembly()) {
        let may_match = makes_code && selection::is_needed(&unit.meanings, &module, &unit.options());
        if may_match {
            let needs_places = may_have_late_messages(&module);
            let started = head_start.filter(|_| !needs_places).unwrap_or_else(|| unit.start_plain_c(needs_places));
            return unit.compile_plain_c(&module, started?);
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
    let optimised = unit.optimise(&invocation.scratch.write("lowered.ll", module.to_string())?)?;
    let (optimised, on_lanes) = unit.with_lanes(&module, optimised)?;
    let (module, mut selection) = unit.select_on_ir(&optimised, true)?;
    let (messages, assembly) = unit.generate_smallest(&optimised, module, &mut selection)?;
    selection.append(on_lanes);
    unit.report(selection)?;
    messages.report()?;
    unit.finish(assembly)
}

struct Unit<'a> {
    invocation: &'a Invocation<'a>,
    /// What clang would have run.
    job: &'a Job,
    product: Product,
    mnemonics: &'a Mnemonics,
    meanings: Meanings,
}

/// What LLVM has written, after selection on it.
#[derive(Default)]
struct Assembly {
    text: Vec<u8>,
    is_changed: bool,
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
        selection::looks_at_plain_code(&self.meanings, self.job.features(), &self.options())
            && self.job.language() != "ir"
            && read_text(self.job.source())
                .is_ok_and(|text| !backend.catalogue().builtins.get().iter().any(|it| text.contains(it.name.get())))
    }

    /// Optimises the source itself, so that what no match touches stays as clang would have it.
    fn start_plain_c(&self, needs_places: bool) -> Outcome<(Running, PathBuf)> {
        let optimised = self.invocation.scratch.path("optimised.ll");
        // Keeping every instruction's place takes a tenth more time.
        let has_remarks = self.invocation.arguments.remarks || self.invocation.arguments.missed_remarks;
        let job = if needs_places || has_remarks { located(self.job) } else { self.job.clone() };
        let job = job.without_files().making(Product::Ir, &optimised);
        Ok((self.invocation.runner.start(&job.with([USE_ORDERS]))?, optimised))
    }

    /// A file in which only a Pat on plain C could find something. If none does, the result is plain clang's.
    fn compile_plain_c(&self, source: &Module, (first_half, optimised): (Running, PathBuf)) -> Outcome {
        let invocation = self.invocation;
        invocation.runner.expect(2);
        let first_half = first_half.finish()?;
        if !first_half.succeeded() {
            return first_half.report();
        }
        let (optimised, on_lanes) = self.with_lanes(source, optimised)?;
        let (module, mut selection) = self.select_on_ir(&optimised, true)?;
        let has_match = selection.matches + on_lanes.matches > 0;
        let is_needed = has_match || selection::needs_machine_code(&self.meanings, &module, &self.options());
        let generated = is_needed.then(|| self.generate_smallest(&optimised, module, &mut selection)).transpose()?;
        selection.append(on_lanes);
        self.report(selection)?;
        if let Some((messages, assembly)) = generated.filter(|(_, assembly)| has_match || assembly.is_changed) {
            return first_half.report().and_then(|()| messages.report()).and_then(|()| self.finish(assembly));
        }
        let second_half = invocation.runner.run(&without_optimiser(self.job).reading_ir(&optimised))?;
        // Only a run on the source itself can place the code generator's messages.
        if !second_half.output.stderr.is_empty() {
            return invocation.run(self.job);
        }
        first_half.report().and_then(|()| second_half.report())
    }

    /// At `-O0` this only inlines.
    fn optimise(&self, ir: &Path) -> Outcome<PathBuf> {
        let path = self.invocation.scratch.path("optimised.ll");
        self.run_on_ir(self.job.clone().making(Product::Ir, &path).with([USE_ORDERS]), ir, &[])?.report()?;
        Ok(path)
    }

    fn select_on_ir(&self, ir: &Path, takes_plain_code: bool) -> Outcome<(Module, Selection)> {
        let (mut module, mut options) = (Module::parse(&read_text(ir)?), self.options());
        options.auto_select &= takes_plain_code;
        let selection = early::select(&self.meanings, &mut module, &options)?;
        Ok((module, selection))
    }

    /// IR does not show sizes. Where they matter, code is also made without the matches on plain IR, and the smaller wins.
    fn generate_smallest(&self, ir: &Path, module: Module, selection: &mut Selection) -> Outcome<(Finished, Assembly)> {
        let matches = selection.matches;
        let generated = self.generate(module, selection)?;
        if matches == 0 || !(self.job.has("-Os") || self.job.has("-Oz")) || !generated.0.succeeded() {
            return Ok(generated);
        }
        let Some((module, mut fewer)) = self.select_on_ir(ir, false).ok().filter(|it| it.1.matches != matches) else {
            return Ok(generated);
        };
        let other = self.generate(module, &mut fewer)?;
        if other.0.succeeded() && self.size(&generated.1)? > self.size(&other.1)? {
            *selection = fewer;
            return Ok(other);
        }
        Ok(generated)
    }

    /// The bytes of code and constants.
    fn size(&self, assembly: &Assembly) -> Outcome<u64> {
        let path = self.invocation.scratch.path("trial.o");
        let assembler = self.job.assembler().writing(&path).with(["-massembler-no-warn"]);
        let text = inline_asm::for_assembler(&debug_files::mended(&assembly.text));
        encoding::assemble(self.invocation, &assembler, self.mnemonics, &text, &self.job.name())?;
        let bytes = files::read(&path)?;
        let file = object::File::parse(&*bytes)
            .map_err(|cause| error(format!("the assembler's output cannot be read: {cause}")))?;
        let is_loaded = |kind| matches!(kind, SectionKind::Text | SectionKind::ReadOnlyData);
        Ok(file.sections().filter(|section| is_loaded(section.kind())).map(|section| section.size()).sum())
    }

    fn options(&self) -> selection::Options {
        options(self.invocation, self.job)
    }

    fn report(&self, mut selection: Selection) -> Outcome {
        selection.remarks.sort_by(|a, b| a.place.cmp(&b.place));
        show(&selection.remarks);
        let folder = self.invocation.arguments.dump_dags.as_ref();
        folder.map_or(Ok(()), |folder| graphs::write(folder, self.job.input(), &selection.drawings))
    }

    /// LLVM writes assembly, and selection runs on that. There is none if the code generator fails.
    fn generate(&self, mut module: Module, selection: &mut Selection) -> Outcome<(Finished, Assembly)> {
        let (scratch, options) = (self.invocation.scratch, self.options());
        loops::handlers::preserve(&self.meanings, &mut module);
        let is_placed = (options.remarks || options.missed_remarks) && module.ask_for_places();
        let (ir, places) = inline_asm::annotate(&mut module, self.mnemonics, self.job);
        let path = scratch.path("generated.s");
        let mut job = without_optimiser(self.job).making(Product::Assembly, &path);
        job = job.with(["-no-integrated-as", "-fbinutils-version=none"]);
        // The comments say which bytes of the debug information are the locations of variables.
        job = match module.has_variables() {
            true => job.without(&["-fno-verbose-asm"]),
            false => job.with((self.product == Product::Object).then_some("-fno-verbose-asm")),
        };
        let messages = self.run_on_ir(job, &scratch.write("selected.ll", ir)?, &places)?;
        if !messages.succeeded() {
            return Ok((messages, Assembly::default()));
        }
        let text = files::read(&path)?;
        let selected = late::select(&self.meanings, &module, &text, &options, selection);
        let changed =
            late::compress(&self.meanings, &module, selected.as_ref().unwrap_or(&text), &options).or(selected);
        let (is_changed, text) = (changed.is_some(), changed.unwrap_or(text));
        let text = if is_placed { late::without_places(&text) } else { text };
        Ok((messages, Assembly { text, is_changed }))
    }

    /// The encoder turns the custom mnemonics into bytes.
    fn finish(&self, Assembly { text, .. }: Assembly) -> Outcome {
        let (scratch, name) = (self.invocation.scratch, self.job.name());
        let (assembly, assembler) = (debug_files::mended(&text), self.job.assembler());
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
        self.run_on_ir(self.job.clone().making(Product::Ir, &optimised), &lowered, &[])?.report()?;
        let ir = sema::publish(&read_text(&optimised)?);
        let ir = ir.replacen(&*lowered.to_string_lossy(), &self.job.name(), 2);
        if self.product == Product::Ir {
            return files::write(self.job.output(), ir.as_bytes());
        }
        self.run_on_ir(without_optimiser(self.job), &scratch.write("published.ll", ir)?, &[])?.report()
    }

    /// A message about line `n` of `ir` is about the `n`th of `places`.
    fn run_on_ir(&self, job: Job, ir: &Path, places: &[Option<Place>]) -> Outcome<Finished> {
        let job = job.reading_ir(ir).without(&["-fcolor-diagnostics"]).with(["-fno-caret-diagnostics"]);
        let mut finished = self.invocation.runner.run(&job)?;
        let origin = |line: usize| places.get(line.checked_sub(1)?)?.clone();
        let messages = relocated(&finished.output.stderr, ir, &self.job.name(), origin);
        finished.output.stderr = messages.split_inclusive('\n').map(place_first).collect::<String>().into_bytes();
        Ok(finished)
    }
}

fn options(invocation: &Invocation<'_>, job: &Job) -> selection::Options {
    let arguments = invocation.arguments;
    selection::Options {
        auto_select: job.is_optimised() && !arguments.no_auto_select,
        // The optimiser runs again after selection on lanes, and would instrument the code again.
        selects_lanes: ["-fsanitize", "-fprofile-instrument", "-fprofile-sample", "-coverage-", "-fpass-plugin"]
            .iter()
            .all(|flag| job.joined(flag).is_none()),
        vectorises: job.has("-vectorize-loops") && !job.has("-Os") && !job.has("-Oz"),
        remarks: arguments.remarks,
        missed_remarks: arguments.missed_remarks,
        clang_major: invocation.plan.major,
        dump_dags: arguments.dump_dags.is_some(),
        has_unusual_calls: job.has("-mcmodel=large")
            || (job.values("-target-abi").any(|abi| abi == "ilp32e" || abi == "lp64e") && !job.features().has("e"))
            || job.values("-mllvm").any(|option| option.to_string_lossy().contains("ipra")),
    }
}

/// picolibc's header makes `sqrtf` and its kin inline assembly, which no Pat matches. Without that header LLVM gives
/// them the same instructions, unless they must set `errno`.
pub(crate) fn with_maths_as_nodes(invocation: &Invocation<'_>, job: Job) -> Job {
    let is_wanted = !job.language().is_empty()
        && !job.has("-fmath-errno")
        && invocation.library.is_picolibc()
        && selection::looks_for_maths(&Meanings::new(invocation.backend), job.features(), &options(invocation, &job));
    if is_wanted { job.with_first(["-D", "_MACHINE_MATH_H_"]) } else { job }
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
