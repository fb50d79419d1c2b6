//! The helpers of `Functions` records, and the checking of blocks that may call them.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

use isakit_dsl::{Diagnostic, Report, Span, code as ast};
use isakit_ir::{Body, Effects, FunctionId, Helper, Library, Node, StateId, Width, World};
use rustc_hash::FxHashMap;

use super::check::{self, Checker};
use super::csrs::Csrs;
use super::evaluate::Patience;
use super::observations::Observer;
use super::{Expect, Parameter, Pure, Scope, Source};

/// Bounds the stack that the evaluator and the generated code need.
const DEEPEST_CALL: usize = 16;

/// The library of checked helpers, with what code blocks need to call them. Any may call any other, in any order of
/// declaration.
#[derive(Debug)]
pub(crate) struct Functions {
    library: Library,
    /// One for each helper.
    declarations: Vec<Declaration>,
    pub(super) by_name: FxHashMap<String, FunctionId>,
    /// False once a block failed to parse, so that an unknown helper may be one of its own.
    pub(super) complete: bool,
    pub(super) patience: Patience,
    pub csrs: Csrs,
    pub observer: Observer,
    /// The `State` that can change between two instructions, when a trap is taken or an interrupt is raised.
    pub assigned_by_traps: BTreeSet<StateId>,
}

#[derive(Debug)]
struct Declaration {
    span: Option<Span>,
    block: Option<Arc<str>>,
    signature: Option<Signature>,
}

#[derive(Debug)]
pub(crate) struct Signature {
    pub parameters: Vec<Parameter>,
    pub result: Width,
}

/// How far the walk over the calls has come with a helper.
#[derive(Clone, Copy)]
enum Visit {
    Waiting,
    Open,
    /// With the length of the longest chain of calls from it.
    Done(usize),
}

impl Functions {
    pub fn check(blocks: &[Source], xlen: Width, world: World, observer: Observer, report: &mut Report) -> Self {
        blocks.iter().for_each(|&block| observer.block(block, [], true));
        let parsed: Vec<_> = blocks.iter().map(|block| report.ok(block.functions())).collect();
        let complete = parsed.iter().all(Option::is_some);
        let mut functions = Self {
            library: Library { xlen, world, helpers: Vec::new() },
            declarations: Vec::new(),
            by_name: FxHashMap::default(),
            complete,
            patience: Patience::default(),
            csrs: Csrs::default(),
            observer,
            assigned_by_traps: BTreeSet::new(),
        };
        let mut items: Vec<ast::Function> = Vec::new();
        let declared = parsed.into_iter().zip(blocks).flat_map(|(items, block)| {
            let text: Arc<str> = block.text.into();
            items.into_iter().flatten().map(move |item| (item, text.clone()))
        });
        for (item, block) in declared {
            let ast::Name { text: name, span } = item.name;
            if check::is_built_in(name) {
                report.push(
                    Diagnostic::error(span, format!("`{name}` is built in")).help("give the helper another name"),
                );
            } else if let Some(first) = functions.by_name.get(name) {
                let error = Diagnostic::error(span, format!("there are two helpers named `{name}`"));
                report.push(error.label(span, "the second").label(items[first.0].name.span, "the first"));
            } else {
                let signature = Checker::new(&functions, &|_| None, report).signature(&item);
                functions.by_name.insert(name.into(), FunctionId(items.len()));
                functions.library.helpers.push(Helper { name: name.into(), body: None, effects: Effects::default() });
                functions.declarations.push(Declaration { span: Some(span), block: Some(block), signature });
                items.push(item);
            }
        }
        for (index, item) in items.iter().enumerate() {
            let Some(Signature { parameters, result }) = functions.signature(FunctionId(index)) else { continue };
            let checker = Checker::new(&functions, &|_| None, report).with_effects();
            let body = checker.declared_in(item).body(&item.body, parameters, Expect::Exactly(*result));
            functions.library.helpers[index].body = body;
        }
        functions.link(&items.iter().map(|item| item.name.span).collect::<Vec<_>>(), report);
        functions
    }

    /// Checks a block that computes a value. Gives `None` once an error is reported, here or in a helper that it calls.
    pub fn pure(&self, source: Source, scope: &Scope, expect: Expect, report: &mut Report) -> Option<Pure> {
        self.observer.block(source, scope.parameters, false);
        let block = report.ok(source.body())?;
        let body = Checker::new(self, scope.constants, report).body(&block, scope.parameters, expect)?;
        let literals: BTreeSet<_> =
            Node::Expr(&body.value).gather(|node| if let Node::Expr(expr) = node { expr.as_constant() } else { None });
        let body = self.finished(body)?;
        Some(Pure { span: Some(source.span), text: source.one_line(), body, literals: literals.into_iter().collect() })
    }

    /// Code that was lowered from the model, with these blocks inlined. If it is slow, one that can loop is blamed.
    pub fn composed<'p>(&self, mut body: Body, blocks: impl Iterator<Item = &'p Pure>) -> Pure {
        self.simplify(&mut body);
        let span = blocks.min_by_key(|block| !self.traps(&block.body.value)).and_then(|block| block.span);
        Pure { span, text: String::new(), body, literals: Vec::new() }
    }

    /// Code that was derived from other code, with the text that stands for it.
    pub fn derived(&self, body: Body, text: String) -> Pure {
        Pure { text, ..self.composed(body, std::iter::empty()) }
    }

    /// The body simplified, unless a helper that it calls has an error.
    pub(super) fn finished(&self, mut body: Body) -> Option<Body> {
        if body.callees().iter().any(|&callee| self[callee].body.is_none()) {
            return None;
        }
        self.simplify(&mut body);
        Some(body)
    }

    /// Adds a helper that calls only those there are. With a signature, later code can call it by name.
    pub(super) fn add(
        &mut self,
        name: String,
        span: Option<Span>,
        body: Option<Body>,
        signature: Option<Signature>,
    ) -> Option<FunctionId> {
        let (id, body) = (FunctionId(self.helpers.len()), self.finished(body?)?);
        if signature.is_some() {
            self.by_name.entry(name.clone()).or_insert(id);
        }
        let effects = self.effects(&body.value);
        self.library.helpers.push(Helper { name, body: Some(body), effects });
        self.declarations.push(Declaration { span, block: None, signature });
        Some(id)
    }

    /// Missing after an error in it.
    pub fn signature(&self, helper: FunctionId) -> Option<&Signature> {
        self.declarations[helper.0].signature.as_ref()
    }

    /// A helper's name in its declaration, or the place of the record that implies it.
    pub fn declaration(&self, helper: FunctionId) -> Option<Span> {
        self.declarations[helper.0].span
    }

    /// The helpers whose code stands at such a place.
    pub fn declared_at(&self, is_wanted: impl Fn(Span) -> bool) -> BTreeSet<FunctionId> {
        let ids = (0..self.declarations.len()).filter(|&index| self.declarations[index].span.is_some_and(&is_wanted));
        ids.map(FunctionId).collect()
    }

    /// The block that declares a helper, as it was written.
    pub fn block(&self, helper: FunctionId) -> Option<&str> {
        self.declarations[helper.0].block.as_deref()
    }

    /// Finishes each helper after those that it calls, and refuses recursion.
    fn link(&mut self, names: &[Span], report: &mut Report) {
        let calls: Vec<_> =
            self.helpers.iter().map(|helper| helper.body.as_ref().map(Body::callees).unwrap_or_default()).collect();
        let mut visits = vec![Visit::Waiting; calls.len()];
        for root in 0..calls.len() {
            let mut path = Vec::from_iter(matches!(visits[root], Visit::Waiting).then(|| (root, calls[root].iter())));
            while let Some((caller, rest)) = path.last_mut() {
                let caller = *caller;
                visits[caller] = Visit::Open;
                match rest.next().map(|callee| (callee.0, visits[callee.0])) {
                    Some((callee, Visit::Waiting)) => path.push((callee, calls[callee].iter())),
                    Some((callee, Visit::Open)) => {
                        if self.library.helpers[callee].body.take().is_some() {
                            let mut message = format!("`{}` calls itself", self.helpers[callee].name);
                            if caller != callee {
                                message += &format!(" through `{}`", self.helpers[caller].name);
                            }
                            report.push(
                                Diagnostic::error(names[callee], message).help("helpers cannot recurse: write a loop"),
                            );
                        }
                    }
                    Some((_, Visit::Done(_))) => {}
                    None => {
                        let depth =
                            |callee: &FunctionId| if let Visit::Done(depth) = visits[callee.0] { depth } else { 0 };
                        let depth = 1 + calls[caller].iter().map(depth).max().unwrap_or(0);
                        visits[caller] = Visit::Done(depth);
                        path.pop();
                        self.finish(caller, &calls[caller], depth, names[caller], report);
                    }
                }
            }
        }
    }

    fn finish(&mut self, index: usize, calls: &[FunctionId], depth: usize, name: Span, report: &mut Report) {
        let Some(mut body) = self.library.helpers[index].body.take() else { return };
        if calls.iter().any(|&callee| self[callee].body.is_none()) {
            return;
        }
        if depth > DEEPEST_CALL {
            let message = format!("`{}` starts a chain of more than {DEEPEST_CALL} helpers", self.helpers[index].name);
            return report.push(Diagnostic::error(name, message).help("merge some of them"));
        }
        self.simplify(&mut body);
        self.library.helpers[index].effects = self.effects(&body.value);
        self.library.helpers[index].body = Some(body);
    }
}

impl Deref for Functions {
    type Target = Library;

    fn deref(&self) -> &Library {
        &self.library
    }
}
