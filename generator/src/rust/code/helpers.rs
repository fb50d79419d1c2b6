//! The helpers that generated code calls, as the modules `functions` and `procedures`.

use std::cell::RefCell;
use std::collections::BTreeSet;

use isakit_ir::{Body, FunctionId};

use super::{Emitter, Home, Machine, procedures};
use crate::code::Functions;
use crate::rust::namespace::{NEVER, Namespace};
use crate::rust::tidy::doc_text;

pub(crate) struct Helpers<'a> {
    pub functions: &'a Functions,
    /// By id.
    names: Vec<String>,
    /// By the code that has been written so far.
    called: RefCell<BTreeSet<FunctionId>>,
}

impl<'a> Helpers<'a> {
    pub fn new(functions: &'a Functions) -> Self {
        let mut namespace = Namespace::without(&[NEVER]);
        let names = functions.helpers.iter().map(|helper| namespace.value(&helper.name)).collect();
        Self { functions, names, called: RefCell::default() }
    }

    /// Its name.
    pub(super) fn call(&self, id: FunctionId) -> &str {
        self.called.borrow_mut().insert(id);
        &self.names[id.0]
    }

    fn needed(&self, is_impure: bool) -> impl Iterator<Item = (FunctionId, &Body)> {
        let reached = self.functions.reached(self.called.borrow().iter().copied());
        let kind = reached.into_iter().filter(move |&id| self.functions[id].effects.is_impure == is_impure);
        kind.filter_map(|id| Some((id, self.functions[id].body.as_ref()?)))
    }

    /// ```text
    /// pub fn twice(x: u32) -> u32 { x.wrapping_add(x) }
    /// ```
    pub fn pure(&self) -> Vec<codegen::Function> {
        let emit = |(id, body): (FunctionId, &Body)| {
            let mut function = Emitter::new(body, self, Home::Helpers).function(&self.names[id.0]);
            function.vis("pub").doc(format!("The helper `{}`.", doc_text(&self.functions[id].name)));
            function
        };
        self.needed(false).map(emit).collect()
    }

    /// ```text
    /// pub fn push(state: &mut State, machine: &mut impl Machine, x: u32) -> Result<u32, Trap> { ... }
    /// ```
    pub fn procedures(&self, machine: &Machine<'_>) -> Vec<codegen::Function> {
        let emit = |(id, body): (FunctionId, &Body)| {
            let emitter = procedures::emitter(body, self, Home::Procedures, machine, &[]);
            emitter.procedure(&self.names[id.0], &self.functions[id].effects)
        };
        self.needed(true).map(emit).collect()
    }

    /// The same for code that is no helper, and stands in another module.
    pub fn procedure(&self, name: &str, body: &Body, machine: &Machine<'_>) -> codegen::Function {
        let emitter = procedures::emitter(body, self, Home::Elsewhere, machine, &[]);
        emitter.procedure(name, &self.functions.effects(&body.value))
    }
}
