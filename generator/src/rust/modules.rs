//! The list of the generated crate's modules.

use codegen::{Function, Scope};
use rayon::prelude::*;
use serde::Serialize;

use super::imports::{Importer, Imports};
use super::layer::Part;
use super::{Emitter, tidy};

/// A module of the generated crate.
#[derive(Serialize)]
pub(super) struct Module {
    pub name: String,
    pub text: String,
    visibility: Visibility,
    purpose: Purpose,
    #[serde(skip)]
    doc: String,
    #[serde(skip)]
    importer: Importer,
}

#[derive(Clone, Copy, Serialize)]
enum Visibility {
    Private,
    /// Public for the top, or only so that what nothing calls is no dead code.
    Hidden,
    Public,
}

/// Decides which builds leave a module out.
#[derive(Clone, Copy, Serialize)]
enum Purpose {
    /// Every build has it.
    General,
    /// A build that only assembles leaves it out.
    Executing,
    /// It is for the user's programs, so isakit's tools leave it out.
    Analysing,
}

impl Module {
    fn new(name: &str, importer: Importer, doc: &str, scope: Scope) -> Self {
        let (name, doc, text) = (name.to_owned(), doc.to_owned(), scope.to_string());
        Self { name, text, visibility: Visibility::Private, purpose: Purpose::General, doc, importer }
    }

    fn with(self, visibility: Visibility) -> Self {
        Self { visibility, ..self }
    }
}

impl Emitter<'_> {
    /// In order of name, and not yet laid out.
    pub(super) fn modules(&self) -> Vec<Module> {
        let mut modules = self.for_assembling();
        modules.extend(self.for_compiling());
        modules.extend(self.for_executing().into_iter().map(|own| Module { purpose: Purpose::Executing, ..own }));
        if self.layer.part == Part::Whole {
            modules.extend(self.for_analysing().map(|own| Module { purpose: Purpose::Analysing, ..own }));
        }
        // Only now is it known which are called.
        modules.extend(functions(self.helpers.pure()).map(|scope| {
            let doc = "The helpers that only compute a value.";
            Module::new("functions", Importer::Descriptions, doc, scope).with(Visibility::Hidden)
        }));
        modules.sort_by(|a, b| a.name.cmp(&b.name));
        modules
    }

    /// It takes longer than to write them.
    pub(super) fn laid_out(&self, modules: &[Module]) -> Vec<Module> {
        let names = &self.names;
        let lay_out = |module: &Module| {
            let text = tidy::module(&module.name, &module.doc, &module.text, &Imports::new(module.importer, names));
            Module { name: module.name.clone(), text, doc: String::new(), ..*module }
        };
        modules.par_iter().map(lay_out).collect()
    }

    /// That of a module which the top uses, if this is the base.
    fn shared(&self) -> Visibility {
        if self.layer.part == Part::Base { Visibility::Hidden } else { Visibility::Private }
    }

    fn for_assembling(&self) -> Vec<Module> {
        let typed = |name: &str, doc: &str, scope| Module::new(name, Importer::Operands, doc, scope);
        let plain = |name, doc, scope| Module::new(name, Importer::Descriptions, doc, scope);
        let operands = "Each type of operand: its legal values, and the field that holds each.";
        let tables = "What the assembly parser and printer and isakit's tools read.";
        let mut modules = vec![
            typed("inst", "Every instruction, with its operands.", self.inst()),
            typed("operands", operands, self.operands()),
            plain("enums", "The registers, and the operands that are written by name.", self.enums()),
            plain("decoder", "Bytes to instructions, by a decision tree on their fixed bits.", self.decoder()),
            plain("tables", tables, self.tables()).with(self.shared()),
        ];
        if self.layer.part != Part::Base {
            modules.push(plain("ir", "What each instruction does, in the form that isakit's tools read.", self.ir()));
        }
        for (id, scope) in self.extensions() {
            let doc = format!("The instructions of `{}`.", tidy::doc_text(&self.isa.modules[id].file));
            modules.push(typed(&self.names.modules[id], &doc, scope).with(self.shared()));
        }
        modules
    }

    fn for_compiling(&self) -> Vec<Module> {
        let selector = "Finds where each Pat fits a DAG. Pats share the tests that they have in common.";
        let catalogue = "What a compiler reads of the builtins, the intrinsics and the Pats.";
        let mut modules = vec![
            Module::new("selector", Importer::Selector, selector, self.selector()).with(self.shared()),
            Module::new("catalogue", Importer::Catalogue, catalogue, self.catalogue()).with(self.shared()),
        ];
        if self.layer.part == Part::Base {
            return modules;
        }
        let sema = "The checks on the constant arguments of each builtin.";
        modules.push(Module::new("sema", Importer::Descriptions, sema, self.sema()).with(Visibility::Public));
        if let Some(scope) = self.pragmas() {
            let doc = "The loop pragmas, and their metadata.";
            modules.push(Module::new("pragmas", Importer::Pragmas, doc, scope).with(Visibility::Public));
        }
        modules
    }

    /// Their names have a prefix, since `include!` may put them beside the modules of a program that predates them.
    fn for_analysing(&self) -> [Module; 2] {
        let module = |name, doc, scope| Module::new(name, Importer::Analysis, doc, scope);
        [
            module("isakit_analysis", "What each instruction reads and changes, and where it leads.", self.analysis()),
            module("isakit_registers", "The names of the registers, and where each keeps its value.", self.registers()),
        ]
    }

    fn for_executing(&self) -> Vec<Module> {
        let plain = |name, doc, scope| Module::new(name, Importer::Descriptions, doc, scope);
        let mut modules = vec![
            plain("state", "The registers, and all other state.", self.state()),
            plain("execute", "From an instruction to its semantics.", self.execute()).with(self.shared()),
        ];
        for (id, scope) in self.semantics().into_iter_enumerated() {
            let doc = format!("What the instructions of `{}` do.", tidy::doc_text(&self.isa.modules[id].file));
            modules.extend(scope.map(|scope| Module::new(&self.names.semantics[id], Importer::Operands, &doc, scope)));
        }
        if let Some(scope) = functions(self.procedures()) {
            modules.push(plain("procedures", "The helpers that reach the machine.", scope));
        }
        modules
    }
}

/// A scope of functions, if there are any.
fn functions(items: Vec<Function>) -> Option<Scope> {
    let mut scope = (!items.is_empty()).then(Scope::new)?;
    for item in items {
        scope.push_fn(item);
    }
    Some(scope)
}
