//! The model as Rust. Each module here writes one kind of item, from a model that is valid, so none can fail.

mod calls;
mod catalogue;
pub(crate) mod code;
mod decoder;
mod enums;
mod execute;
mod extension;
mod immediates;
mod inst;
mod names;
mod operands;
mod package;
mod picture;
mod pragmas;
mod selector;
mod sema;
mod state;
mod tables;
mod tidy;
mod trials;

use std::collections::BTreeSet;

use codegen::Scope;
use rayon::prelude::*;

use self::names::Names;
pub use self::package::{CrateOptions, GeneratedFile, is_generated};
pub(crate) use self::package::{crate_files, single_file};
pub use self::trials::comparison;
use crate::model::{InstructionId, Isa};

/// What every emitter reads.
struct Emitter<'m> {
    isa: &'m Isa,
    names: Names,
    /// A crate can declare conditions of its own, unlike a file that is included in another.
    is_crate: bool,
    /// In a crate for `verify` that has trials, the instructions that those run.
    tried: Option<BTreeSet<InstructionId>>,
}

/// A module of the generated crate, laid out.
#[derive(serde::Serialize)]
struct Module {
    name: String,
    is_public: bool,
    /// A build that only assembles leaves it out.
    executes: bool,
    doc: String,
    text: String,
}

impl<'m> Emitter<'m> {
    fn new(isa: &'m Isa, is_crate: bool) -> Self {
        Self { isa, names: Names::new(isa), is_crate, tried: None }
    }

    /// In order of name.
    fn modules(&self) -> Vec<Module> {
        let module = |name: &str, doc: &str, scope: Scope| Module {
            name: name.to_owned(),
            is_public: matches!(name, "sema" | "functions"),
            executes: false,
            doc: doc.to_owned(),
            text: scope.to_string(),
        };
        let mut modules = vec![
            module("inst", "Every instruction, with its operands.", self.inst()),
            module("decoder", "Bytes to instructions, by a decision tree on their fixed bits.", self.decoder()),
            module("enums", "The registers, and the operands that are written by name.", self.enums()),
            module(
                "operands",
                "Each type of operand: its legal values, and the field that holds each.",
                self.operands(),
            ),
            module("sema", "The checks on the constant arguments of each builtin.", self.sema()),
            module(
                "selector",
                "Finds where each Pat fits a DAG. Pats share the tests that they have in common.",
                self.selector(),
            ),
            module(
                "catalogue",
                "What a compiler reads of the builtins, the intrinsics and the Pats.",
                self.catalogue(),
            ),
            module("tables", "What the assembly parser and printer and isakit's tools read.", self.tables()),
        ];
        let executing =
            |name: &str, doc: &str, scope| Module { executes: self.tried.is_none(), ..module(name, doc, scope) };
        modules.extend(
            functions(code::helper_functions(&self.isa.functions))
                .map(|scope| module("functions", "The helpers that only compute a value.", scope)),
        );
        modules.extend(
            functions(self.procedures())
                .map(|scope| executing("procedures", "The helpers that reach the machine.", scope)),
        );
        modules.push(executing("state", "The registers, and all other state.", self.state()));
        modules.push(match self.tried {
            Some(_) => module(trials::MODULE, "The two sides of each Pat.", self.trials()),
            None => executing("execute", "From an instruction to its semantics.", self.execute()),
        });
        for (id, scope) in self.semantics().into_iter_enumerated() {
            let doc = format!("What the instructions of `{}` do.", tidy::doc_text(&self.isa.modules[id].file));
            modules.extend(scope.map(|scope| executing(&self.names.semantics[id], &doc, scope)));
        }
        for (id, scope) in self.extensions().into_iter_enumerated() {
            let doc = format!("The instructions of `{}`.", tidy::doc_text(&self.isa.modules[id].file));
            modules.push(module(&self.names.modules[id], &doc, scope));
        }
        // Laying out takes most of the time.
        let imports = self.names.imports();
        let mut for_trials = imports.clone();
        for_trials.extend(trials::IMPORTS.map(|name| (name.to_owned(), "runtime::internal")));
        modules.par_iter_mut().for_each(|module| {
            let imports = if module.name == trials::MODULE { &for_trials } else { &imports };
            module.text = tidy::module(&module.name, &module.doc, &module.text, imports);
        });
        modules.extend(self.pragmas().map(|scope| {
            let rough = module("pragmas", "The loop pragmas, and their metadata.", scope);
            let text = tidy::module(&rough.name, &rough.doc, &rough.text, &names::pragma_imports());
            Module { is_public: true, text, ..rough }
        }));
        modules.sort_by(|a, b| a.name.cmp(&b.name));
        modules
    }

    fn byte_order(&self) -> String {
        format!("ByteOrder::{:?}", self.isa.target.byte_order)
    }
}

/// A scope of functions, if there are any.
fn functions(items: Vec<codegen::Function>) -> Option<Scope> {
    let mut scope = (!items.is_empty()).then(Scope::new)?;
    for item in items {
        scope.push_fn(item);
    }
    Some(scope)
}

/// Items with commas between them.
fn commas(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// An expression that can be an operand of any operator.
fn parenthesised(expression: &str) -> String {
    if expression.contains(' ') { format!("({expression})") } else { expression.to_owned() }
}
