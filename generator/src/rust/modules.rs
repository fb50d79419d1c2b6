//! The list of the generated crate's modules.

use codegen::{Function, Scope};
use rayon::prelude::*;
use serde::Serialize;

use super::imports::{Importer, Imports};
use super::{Emitter, code, tidy};

/// A module of the generated crate.
#[derive(Serialize)]
pub(super) struct Module {
    pub name: String,
    pub text: String,
    visibility: Visibility,
    /// A build that only assembles leaves it out.
    executes: bool,
    #[serde(skip)]
    doc: String,
    #[serde(skip)]
    importer: Importer,
}

#[derive(Serialize)]
enum Visibility {
    Private,
    /// Public only so that what nothing calls is no dead code.
    Hidden,
    Public,
}

impl Module {
    fn new(name: &str, importer: Importer, doc: &str, scope: Scope) -> Self {
        let (name, doc, text) = (name.to_owned(), doc.to_owned(), scope.to_string());
        Self { name, text, visibility: Visibility::Private, executes: false, doc, importer }
    }

    fn with(self, visibility: Visibility) -> Self {
        Self { visibility, ..self }
    }
}

impl Emitter<'_> {
    /// Laid out, and in order of name.
    pub(super) fn modules(&self) -> Vec<Module> {
        let mut modules = self.for_assembling();
        modules.extend(self.for_compiling());
        modules.extend(self.for_executing().into_iter().map(|own| Module { executes: true, ..own }));
        // Laying out takes most of the time.
        modules.par_iter_mut().for_each(|module| {
            let imports = Imports::new(module.importer, &self.names);
            module.text = tidy::module(&module.name, &module.doc, &module.text, &imports);
        });
        modules.sort_by(|a, b| a.name.cmp(&b.name));
        modules
    }

    fn for_assembling(&self) -> Vec<Module> {
        let typed = |name: &str, doc: &str, scope| Module::new(name, Importer::Operands, doc, scope);
        let plain = |name, doc, scope| Module::new(name, Importer::Descriptions, doc, scope);
        let mut modules = vec![
            typed("inst", "Every instruction, with its operands.", self.inst()),
            typed(
                "operands",
                "Each type of operand: its legal values, and the field that holds each.",
                self.operands(),
            ),
            plain("enums", "The registers, and the operands that are written by name.", self.enums()),
            plain("decoder", "Bytes to instructions, by a decision tree on their fixed bits.", self.decoder()),
            plain("tables", "What the assembly parser and printer and isakit's tools read.", self.tables()),
        ];
        if let Some(scope) = functions(code::helper_functions(&self.isa.functions)) {
            modules.push(plain("functions", "The helpers that only compute a value.", scope).with(Visibility::Hidden));
        }
        for (id, scope) in self.extensions().into_iter_enumerated() {
            let doc = format!("The instructions of `{}`.", tidy::doc_text(&self.isa.modules[id].file));
            modules.push(typed(&self.names.modules[id], &doc, scope));
        }
        modules
    }

    fn for_compiling(&self) -> Vec<Module> {
        let sema = "The checks on the constant arguments of each builtin.";
        let selector = "Finds where each Pat fits a DAG. Pats share the tests that they have in common.";
        let catalogue = "What a compiler reads of the builtins, the intrinsics and the Pats.";
        let mut modules = vec![
            Module::new("sema", Importer::Descriptions, sema, self.sema()).with(Visibility::Public),
            Module::new("selector", Importer::Selector, selector, self.selector()),
            Module::new("catalogue", Importer::Catalogue, catalogue, self.catalogue()),
        ];
        if let Some(scope) = self.pragmas() {
            let doc = "The loop pragmas, and their metadata.";
            modules.push(Module::new("pragmas", Importer::Pragmas, doc, scope).with(Visibility::Public));
        }
        modules
    }

    fn for_executing(&self) -> Vec<Module> {
        let plain = |name, doc, scope| Module::new(name, Importer::Descriptions, doc, scope);
        let mut modules = vec![
            plain("state", "The registers, and all other state.", self.state()),
            plain("execute", "From an instruction to its semantics.", self.execute()),
        ];
        if let Some(scope) = functions(self.procedures()) {
            modules.push(plain("procedures", "The helpers that reach the machine.", scope));
        }
        for (id, scope) in self.semantics().into_iter_enumerated() {
            let doc = format!("What the instructions of `{}` do.", tidy::doc_text(&self.isa.modules[id].file));
            modules.extend(scope.map(|scope| Module::new(&self.names.semantics[id], Importer::Operands, &doc, scope)));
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
