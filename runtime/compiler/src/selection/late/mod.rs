//! Selection on the machine code that LLVM has made. Each function is read as a [`body`] of statements, and each
//! [`block`] is lifted to a [`graph`] of values. To [`choose`] a match is to [`edit`] the block's [`trace`] and to
//! [`allocate`] registers around LLVM's. Counted [`loops`] then become hardware loops.

mod allocate;
mod block;
mod body;
mod choose;
mod compress;
mod convention;
mod dot;
mod edit;
mod graph;
mod increments;
mod known;
mod listing;
mod locations;
mod loops;
mod natives;
mod places;
mod plan;
mod reader;
mod size;
mod statement;
mod trace;
mod write;

use std::ops::Range;

use isakit_runtime::rule::Role;
use rustc_hash::FxHashMap;

use self::allocate::Allocator;
use self::block::Lifted;
use self::body::{Body, Registers};
use self::choose::{Chooser, Verdict};
pub(crate) use self::compress::{compress, has_custom_compressions};
use self::convention::Convention;
use self::listing::Listing;
pub(crate) use self::listing::target as branch_target;
use self::locations::{Original, Stale};
use self::natives::Native;
use self::places::Places;
pub(crate) use self::places::without_places;
use self::reader::Reader;
use self::size::Sizes;
use self::statement::{BlockId, Statement};
use self::write::Edits;
use super::gpr::{Gpr, Gprs};
use super::graphs::{Drawing, Moment};
use super::target::{Target, Targets};
use super::{Meanings, Options, Selection, remarks, shares};
use crate::ir::{Function, Module};
use crate::register::{Bank, Register};

/// Gives the new assembly, unless nothing has changed. `module` is the IR that it was made from.
pub(crate) fn select(
    meanings: &Meanings,
    module: &Module,
    assembly: &[u8],
    options: &Options,
    selection: &mut Selection,
) -> Option<Vec<u8>> {
    Targets::new(meanings, module, options).all().any(Target::selects_late).then_some(())?;
    let listing = &Listing::new(assembly);
    let (places, has_variables) = (&Places::new(listing, &module.folder()), module.has_variables());
    let shares = shares::divide(
        meanings,
        &listing.functions(module),
        |(_, lines)| lines.len(),
        |meanings, functions| {
            let (targets, mut tools) = (Targets::new(meanings, module, options), FxHashMap::default());
            let share = Share { stale: has_variables.then(Stale::default), ..Share::default() };
            let mut selector = Selector { module, listing, places, share };
            for (function, lines) in functions {
                let target = targets.of(function);
                if target.selects_late() {
                    let tools = tools.entry(std::ptr::from_ref(target)).or_insert_with(|| Tools::new(target));
                    selector.function(tools, function, lines.clone());
                }
            }
            selector.share
        },
    );
    let (mut stale, mut edits) = (has_variables.then(Stale::default), Edits::default());
    for share in shares {
        stale.iter_mut().zip(share.stale).for_each(|(all, own)| all.append(own));
        edits.append(share.edits);
        selection.append(share.selection);
    }
    (!edits.is_empty()).then(|| {
        stale.inspect(|stale| stale.mend(listing, &mut edits));
        edits.apply(listing)
    })
}

/// What all functions of one target share.
struct Tools<'a> {
    target: &'a Target<'a>,
    reader: Reader<'a>,
    natives: Vec<Native<'a>>,
    sizes: Option<Sizes>,
    /// The registers that a value may be moved to, in the order of allocation.
    order: Vec<Gpr>,
    callee_saved: Gprs,
}

impl<'a> Tools<'a> {
    fn new(target: &'a Target<'a>) -> Self {
        let all = Register::all(target.backend, Bank::Integer).filter(|it| !it.is(Role::ReturnAddress));
        Self {
            target,
            reader: Reader::new(target),
            natives: Native::all(target),
            sizes: target.weighs_size.then(|| Sizes::new(target.backend, &target.features)),
            order: all.map(|it| Gpr::new(it.number)).filter(|&it| target.allocatable.has(it)).collect(),
            callee_saved: Gprs::with_role(target.backend, Role::CalleeSaved),
        }
    }

    /// A callee-saved register may not have been saved, unless the block writes it anyway.
    fn allocator(&self, statements: &[Statement<'_>]) -> Allocator {
        let written = statements.iter().flat_map(|it| it.outputs.iter().map(|output| it.register(output.index)));
        let unsaved = self.callee_saved - written.collect();
        Allocator { spare: self.order.iter().copied().filter(|&it| !unsaved.has(it)).collect() }
    }
}

/// What has come of some functions.
#[derive(Default)]
struct Share {
    /// If there is debug information on variables.
    stale: Option<Stale>,
    edits: Edits,
    selection: Selection,
}

struct Selector<'l> {
    module: &'l Module,
    listing: &'l Listing<'l>,
    places: &'l Places<'l>,
    share: Share,
}

impl<'l> Selector<'l> {
    fn function(&mut self, tools: &Tools<'l>, function: &Function, lines: Range<usize>) {
        let (target, convention) = (tools.target, Convention::new(tools.target, function));
        let mut body = Body::read(&tools.reader, &convention, self.listing, lines);
        let original = |statement: &Statement<'_>| Original { line: statement.line, writes: statement.writes() };
        let before: Vec<Vec<_>> =
            body.blocks.iter().map(|block| block.statements.iter().map(original).collect()).collect();
        self.draw(target, function, &body, Moment::Machine);
        let mut is_changed = false;
        let known = if target.has_late_rules { body.find_known(&convention, target.word) } else { Vec::new() };
        for (index, known) in known.iter().enumerate() {
            if let Some(statements) = known.as_ref().and_then(|known| self.block(tools, &body, BlockId(index), known)) {
                (body.blocks[index].statements, is_changed) = (statements, true);
            }
        }
        if is_changed {
            body.remove_dead();
        }
        if self.loops(tools, function, &mut body) || is_changed {
            self.share.edits.add(
                target.backend,
                self.listing,
                before.iter().flatten().map(|it| it.line),
                body.statements(),
            );
            self.share.stale.iter_mut().for_each(|stale| stale.add(&before, &body));
        }
        self.draw(target, function, &body, Moment::After);
    }

    /// Whether any has become a hardware loop.
    fn loops(&mut self, tools: &Tools<'l>, function: &Function, body: &mut Body<'l>) -> bool {
        let is_handler = crate::loops::handlers::is_handler(self.module, function);
        let conversion = loops::convert(tools, self.listing, (function, is_handler), body);
        conversion.dropped.iter().for_each(|&line| self.share.edits.set(line, []));
        for (&line, verdict) in &conversion.verdicts {
            self.share.selection.remarks.extend(verdict.remark(&tools.target.options, || self.places.of(line)));
        }
        conversion.is_changed()
    }

    /// Its new statements, if it has any.
    fn block(
        &mut self,
        tools: &Tools<'l>,
        body: &Body<'l>,
        id: BlockId,
        known: &Registers,
    ) -> Option<Vec<Statement<'l>>> {
        let (target, mut lifted) = (tools.target, Lifted::new(tools.target, body, id, known));
        let (allocator, sizes) = (tools.allocator(&body.blocks[id.0].statements), tools.sizes.as_ref());
        let mut chooser =
            Chooser { lifted: &mut lifted, natives: &tools.natives, allocator, sizes, verdicts: Vec::new() };
        let is_changed = chooser.choose();
        for (position, verdict) in chooser.verdicts.into_iter().rev() {
            let place = || self.places.of(lifted.positions[position].line);
            match verdict {
                Verdict::Taken(rule) => self.share.selection.take(target, rule, place),
                Verdict::Missed(miss) => self.share.selection.remarks.push(remarks::missed(target, miss, place())),
            }
        }
        is_changed.then(|| lifted.statements())
    }

    fn draw(&mut self, target: &Target<'_>, function: &Function, body: &Body<'_>, moment: Moment) {
        let draw = |title: &str| dot::draw(target.backend, self.listing, body, title);
        self.share.selection.drawings.extend(target.options.dump_dags.then(|| Drawing::new(function, moment, draw)));
    }
}
