//! Gathers the blocks of CSRs into the helpers `read_csr(number)` and `write_csr(number, Value)`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use isakit_dsl::Report;
use isakit_ir::{Body, Cause, Comparison, Effect, Expr, FunctionId, Kind, Local, LocalId, Sign, Statement, Width};
use rustc_hash::FxHashMap;

use super::check::Checker;
use super::functions::Signature;
use super::{Expect, Functions, Parameter, Source};

/// What a block calls its CSR's number, so that a row of CSRs can share it.
const NUMBER: &str = "isakit_number";

/// A register that is reached by its number.
pub(crate) struct Csr<'a> {
    pub name: &'a str,
    pub number: u16,
    pub read: Option<Source<'a>>,
    pub write: Option<Source<'a>>,
}

#[derive(Debug, Default)]
pub(crate) struct Csrs {
    pub readable: Vec<isakit_ir::Csr>,
    /// For each of the two helpers, the one that it calls for each number.
    blocks: BTreeMap<FunctionId, BTreeMap<u16, FunctionId>>,
}

impl Csrs {
    /// The block that a call of `helper` certainly runs, which has fewer effects, or else `helper`.
    pub(super) fn narrow(&self, helper: FunctionId, arguments: &[Expr]) -> FunctionId {
        let number = arguments.first().and_then(Expr::as_constant).and_then(|number| u16::try_from(number).ok());
        number.and_then(|number| self.blocks.get(&helper)?.get(&number).copied()).unwrap_or(helper)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Read,
    Write,
}

/// Consecutive numbers with one block.
struct Row {
    numbers: RangeInclusive<u16>,
    helper: FunctionId,
}

impl Functions {
    /// Of two blocks for one number, the later holds.
    pub fn add_csrs(&mut self, csrs: &[Csr], report: &mut Report) {
        let names: BTreeMap<_, _> =
            csrs.iter().filter(|csr| csr.read.is_some()).map(|it| (it.number, it.name)).collect();
        self.csrs.readable =
            names.into_iter().map(|(number, name)| isakit_ir::Csr { name: name.into(), number }).collect();
        let word = self.xlen;
        let parameters = [NUMBER, "Value"].map(|name| Parameter { name: name.to_owned(), width: word });
        let helpers = [("read_csr", Direction::Read, 1, word), ("write_csr", Direction::Write, 2, Width::BIT)];
        let helpers = helpers.map(|(name, direction, count, result)| {
            let signature = Signature { parameters: parameters[..count].to_vec(), result };
            (name, self.add_blocks(csrs, direction, &signature, report), signature)
        });
        for (name, blocks, signature) in helpers {
            let locals = ["number", "value"].map(|name| Local { name: name.to_owned(), width: word });
            let (parameters, value) = (signature.parameters.len(), self.dispatch(&rows(&blocks), &signature));
            let body = Body { parameters, locals: locals[..parameters].to_vec(), value };
            let helper = self.add(name.to_owned(), None, Some(body), Some(signature));
            self.csrs.blocks.extend(helper.map(|helper| (helper, blocks)));
        }
    }

    fn add_blocks(
        &mut self,
        csrs: &[Csr],
        direction: Direction,
        signature: &Signature,
        report: &mut Report,
    ) -> BTreeMap<u16, FunctionId> {
        let (mut blocks, mut checked) = (BTreeMap::new(), FxHashMap::default());
        for csr in csrs {
            let Some(source) = (if direction == Direction::Read { csr.read } else { csr.write }) else { continue };
            let helper = *checked.entry(source.text).or_insert_with(|| {
                let block = report.ok(source.body())?;
                let checker = Checker::new(self, &|_| None, report).with_effects();
                let (verb, body) = match direction {
                    Direction::Read => {
                        ("read", checker.body(&block, &signature.parameters, Expect::Exactly(self.xlen)))
                    }
                    Direction::Write => ("write", checker.action_body(&block, &signature.parameters, &[])),
                };
                self.add(format!("{verb} {}", csr.name), Some(source.span), body, None)
            });
            blocks.extend(helper.map(|helper| (csr.number, helper)));
        }
        blocks
    }

    /// A binary search for the first parameter, which calls what it finds.
    fn dispatch(&self, rows: &[Row], signature: &Signature) -> Expr {
        let parameter = |index| Expr::local(self.xlen, LocalId(index));
        let constant = |number: &u16| Expr::constant(self.xlen, u128::from(*number) & self.xlen.mask());
        let is_below = |number| parameter(0).compare(Comparison::Lt(Sign::Unsigned), constant(number));
        match rows {
            [] => {
                let trap = Expr::effect(Width::BIT, Effect::Trap(Cause::Illegal), Vec::new());
                Expr::constant(signature.result, 0).after(vec![Statement::Discard(trap)])
            }
            [Row { numbers, helper }] => {
                let arguments = (0..signature.parameters.len()).map(parameter).collect();
                let call = Expr { width: signature.result, kind: Kind::Call(*helper, arguments) };
                let is_inside = match numbers.len() as u16 {
                    1 => parameter(0).compare(Comparison::Eq, constant(numbers.start())),
                    length => parameter(0)
                        .binary(isakit_ir::Binary::Sub, constant(numbers.start()))
                        .compare(Comparison::Lt(Sign::Unsigned), constant(&length)),
                };
                is_inside.choose(call, self.dispatch(&[], signature))
            }
            _ => {
                let (low, high) = rows.split_at(rows.len() / 2);
                is_below(high[0].numbers.start()).choose(self.dispatch(low, signature), self.dispatch(high, signature))
            }
        }
    }
}

fn rows(blocks: &BTreeMap<u16, FunctionId>) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for (&number, &helper) in blocks {
        match rows.last_mut().filter(|row| row.helper == helper && row.numbers.end() + 1 == number) {
            Some(row) => row.numbers = *row.numbers.start()..=number,
            None => rows.push(Row { numbers: number..=number, helper }),
        }
    }
    rows
}
