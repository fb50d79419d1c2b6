//! What names mean: variables, fields, parameters, defs and types.

use rustc_hash::FxHashMap;

use super::Reader;
use crate::Missing;
use crate::diagnostic::closest;
use crate::eval::{Eval, Fault, Position, within};
use crate::limits::Limit;
use crate::store::{Kind, Meaning, Name, Node, Op, RecordId, Shape, Type, Val};
use crate::syntax::{Parts, Rule, Syntax};
use crate::text::Place;

#[derive(Default)]
pub(super) struct Scope {
    variables: FxHashMap<Name, Val>,
    /// The record or multiclass whose body this is.
    pub owner: Option<RecordId>,
    /// Its parameters or the loop's variable, which a `defvar` may hide.
    pub parameters: FxHashMap<Name, Val>,
    /// The declarations of both, if an index is kept.
    pub meanings: FxHashMap<Name, Meaning>,
}

impl Scope {
    pub fn of(owner: RecordId) -> Self {
        Self { owner: Some(owner), ..Self::default() }
    }

    pub fn with(parameters: impl IntoIterator<Item = (Name, Val)>) -> Self {
        Self { parameters: parameters.into_iter().collect(), ..Self::default() }
    }

    pub fn has_variable(&self, name: Name) -> bool {
        self.variables.contains_key(&name)
    }
}

impl<'t> Reader<'t> {
    pub(super) fn scoped<T>(&mut self, scope: Scope, read: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(scope);
        let result = read(self);
        self.scopes.pop();
        result
    }

    /// What a name means in the scopes around it.
    pub(super) fn local(&mut self, name: Name) -> Option<Val> {
        for scope in self.scopes.iter().rev() {
            if let Some(&value) = scope.variables.get(&name) {
                return Some(value);
            }
            if let Some(&field) = scope.owner.and_then(|owner| self.eval[owner].field(name)) {
                return Some(self.eval.variable(name, field.ty));
            }
            if let Some(&value) = scope.parameters.get(&name) {
                return Some(value);
            }
            let template = scope.owner.filter(|&owner| matches!(self.eval[owner].kind, Kind::Class | Kind::Multiclass));
            if let Some(template) = template.filter(|_| &self.eval.names[name] == "NAME") {
                return Some(self.eval.own_name(template));
            }
        }
        None
    }

    pub(super) fn global(&mut self, name: Name, position: Position, place: Place) -> Eval<Val> {
        for origin in self.eval.origin(place).search_order() {
            if let Some(&def) = self.eval.defs[origin].get(&name) {
                return Ok(self.eval.def(def));
            }
            if let Some(&value) = self.globals[origin].get(&name) {
                return Ok(value);
            }
            if let Some(&def) = self.eval.announced[origin].get(&name) {
                let text = &self.eval.names[name];
                return Err(Fault::at(place, format!("`{text}` is not defined until its `foreach` or `if` ends"))
                    .label(self.eval[def].places[0], "it takes the name here")
                    .help(format!("write `!cast<CLASS>(\"{text}\")`")));
            }
        }
        // A def may name itself. The cast is folded when the def is finished.
        if let Some(record) = self.record.filter(|&record| self.eval[record].kind == Kind::Def)
            && matches!(self.eval.node(self.eval[record].name), Node::String(own, _) if own == name)
        {
            let (own, ty) = (self.eval[record].name, self.eval.record_type(record));
            return Ok(self.eval.unfolded(Op::Cast, &[own], ty, place));
        }
        if let Some(def) = self.eval.undeclared_value(name, position, place)? {
            return Ok(self.eval.def(def));
        }
        let scopes = self.scopes.iter();
        let fields = scopes.clone().filter_map(|scope| scope.owner).flat_map(|owner| &self.eval[owner].fields);
        let locals = scopes.flat_map(|scope| scope.variables.keys().chain(scope.parameters.keys()));
        let locals = locals.chain(fields.map(|field| &field.name)).copied();
        let known = locals.chain(self.globals.names()).chain(self.eval.defs.names()).collect();
        Err(self.unknown(name, place, "name", known))
    }

    pub(super) fn class_named(&mut self, syntax: &Syntax) -> Eval<RecordId> {
        let (name, place) = self.name(syntax);
        match self.eval.classes.get(name, self.eval.origin(place)) {
            Some(&class) => {
                self.note_record(class, place);
                if self.eval[class].is_broken { Err(Fault::follow_on()) } else { Ok(class) }
            }
            None => Err(self.unknown(name, place, "class", self.eval.classes.names().collect())),
        }
    }

    /// The error for a name that is none of the `known` ones.
    pub(super) fn unknown(&mut self, name: Name, place: Place, what: &str, known: Vec<Name>) -> Fault {
        if let Err(fault) = self.eval.spend(known.len()).and_then(|()| self.eval.refuse_lacking(name, place)) {
            return fault;
        }
        if self.eval.is_lost(name) {
            return Fault::follow_on();
        }
        let text = &self.eval.names[name];
        let fault = Fault::at(place, format!("unknown {what} `{text}`"));
        if self.multiclasses.contains(name) {
            fault.help(format!("`{text}` is a multiclass: use it with `defm`"))
        } else if self.eval.classes.contains(name) {
            fault.help(format!("`{text}` is a class: use it with `def`, or make a record of it with `{text}<...>`"))
        } else if self.eval.defs.contains(name) {
            fault.note(format!("`{text}` is a record"))
        } else {
            let guess = closest(text, known.iter().map(|&name| &self.eval.names[name]));
            let has_class = |class: &str| self.eval.names.get(class).is_some_and(|it| self.eval.classes.contains(it));
            fault.amend(|error| Missing::Name { name: text, guess, has_class: &has_class }.explain(self.adviser, error))
        }
    }

    pub(super) fn defvar(&mut self, mut parts: Parts<'t>) -> Eval<()> {
        let (name, place) = self.name(&parts.required());
        let is_field = self.record.is_some_and(|record| self.eval[record].field(name).is_some());
        match self.scopes.last() {
            Some(scope) if scope.has_variable(name) || is_field => return Err(self.redefined(name, place)),
            Some(_) => {}
            None => self.free_global(name, place)?,
        }
        let value = self.value(parts.required(), None).inspect_err(|_| self.eval.lose(name))?;
        self.note_declaration(name, place, Meaning::Variable(place));
        let globals = &mut self.globals[self.eval.origin(place)];
        self.scopes.last_mut().map_or(globals, |scope| &mut scope.variables).insert(name, value);
        Ok(())
    }

    pub(super) fn free_global(&self, name: Name, place: Place) -> Eval<()> {
        let origin = self.eval.origin(place);
        let is_taken = self.globals[origin].contains_key(&name) || self.eval.defs[origin].contains_key(&name);
        if is_taken { Err(self.redefined(name, place)) } else { Ok(()) }
    }

    pub(super) fn redefined(&self, name: Name, place: Place) -> Fault {
        Fault::at(place, format!("`{}` is already defined", &self.eval.names[name]))
    }

    pub(super) fn deftype(&mut self, mut parts: Parts<'t>) -> Eval<()> {
        let (name, place) = self.name(&parts.required());
        let origin = self.eval.origin(place);
        if self.aliases[origin].contains_key(&name) || self.eval.classes[origin].contains_key(&name) {
            return Err(self.redefined(name, place));
        }
        let ty = self.type_named(parts.required()).inspect_err(|_| self.eval.lose(name))?;
        if self.eval.types.shape(ty) == Shape::Record {
            self.eval.lose(name);
            return Err(Fault::at(place, "`deftype` cannot give a class another name"));
        }
        self.aliases[origin].insert(name, ty);
        if let Some(index) = &mut self.eval.index {
            index.types[origin].insert(name, place);
            index.mentions.push((place, Meaning::Type(place)));
        }
        Ok(())
    }

    pub(super) fn type_named(&mut self, syntax: Syntax<'t>) -> Eval<Type> {
        Ok(match (syntax.as_rule(), syntax.as_str()) {
            (Rule::plain_type, "bit") => Type::BIT,
            (Rule::plain_type, "int") => Type::INT,
            (Rule::plain_type, "dag") => Type::DAG,
            (Rule::plain_type, _) => Type::STRING,
            (Rule::bits_type, _) => {
                let width = Parts::of(syntax).required();
                let (place, width) = (self.place(&width), self.number(&width)?);
                let width =
                    usize::try_from(width).map_err(|_| Fault::at(place, "a number of bits cannot be negative"))?;
                within(Limit::Bits, width).map_err(|fault| fault.or_at(place))?;
                self.eval.types.bits(width)
            }
            (Rule::list_type, _) => {
                let element = self.type_named(Parts::of(syntax).required())?;
                self.eval.types.list(element)
            }
            _ => {
                let (name, place) = self.name(&syntax);
                let own = self.eval.origin(place);
                match self.aliases.get(name, own).filter(|_| !self.eval.classes[own].contains_key(&name)) {
                    Some(&ty) => {
                        self.eval
                            .mention(place, |it| it.index.as_ref()?.types.get(name, own).copied().map(Meaning::Type));
                        ty
                    }
                    None => self.class_named(&syntax).map(|class| self.eval.types.record(&[class]))?,
                }
            }
        })
    }
}
