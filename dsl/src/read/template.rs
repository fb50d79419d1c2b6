//! The parameters of classes and multiclasses, and the arguments that their uses give.

use super::{Multiclass, Reader};
use crate::eval::{Arguments, Eval, Expansion, Fault};
use crate::store::{Meaning, Name, RecordId, Slot, Val};
use crate::syntax::{Parts, Rule, Syntax};
use crate::text::Place;

impl<'t> Reader<'t> {
    /// Declares the parameters of `template` in the innermost scope.
    pub(super) fn parameters(&mut self, template: RecordId, syntax: Option<Syntax<'t>>) -> Eval<()> {
        for declaration in syntax.into_iter().flat_map(Parts::of) {
            if let Err(fault) = self.parameter(template, self.place(&declaration), Parts::of(declaration)) {
                self.eval.break_record(template, fault)?;
            }
        }
        Ok(())
    }

    fn parameter(&mut self, template: RecordId, whole: Place, mut parts: Parts<'t>) -> Eval<()> {
        let slot = self.slot(&mut parts)?;
        let written = self.eval.names[slot.name].to_owned();
        let parameter = Slot { name: self.eval.qualify(template, &written), ..slot };
        let variable = self.eval.variable(parameter.name, slot.ty);
        if self.scopes.last_mut().and_then(|scope| scope.parameters.insert(slot.name, variable)).is_some() {
            return Err(self.redefined(slot.name, slot.place));
        }
        self.note_declaration(slot.name, slot.place, Meaning::Parameter(slot.place));
        if let Some(index) = &mut self.eval.index {
            index.parameters.entry(template).or_default().push(whole);
        }
        let index = self.eval[template].parameters.len();
        self.eval[template].parameters.push(parameter);
        if let Some(default) = parts.next() {
            let (place, default) = (self.place(&default), self.value(default, Some(slot.ty))?);
            self.eval[template].parameters[index].value = self.eval.fit_field(default, &parameter, place)?;
        }
        Ok(())
    }

    /// Makes each of `records` inherit from `Class<arguments>`.
    pub(super) fn use_class(&mut self, parent: Syntax<'t>, records: &[RecordId]) -> Eval<()> {
        let mut parts = Parts::of(parent);
        let name = parts.required();
        let (class, place) = (self.class_named(&name)?, self.place(&name));
        let arguments = self.arguments(class, parts.next(), place)?;
        records.iter().try_for_each(|&record| self.eval.inherit(record, class, &arguments, place))
    }

    /// Adds the entries of `Multiclass<arguments>` to an expansion, with `name` as their `NAME`.
    pub(super) fn use_multiclass(&mut self, parent: Syntax<'t>, name: Val, expansion: &mut Expansion) -> Eval<()> {
        let mut parts = Parts::of(parent);
        let (multiclass, place) = self.name(&parts.required());
        let Some(Multiclass { header, entries }) = self.multiclass_named(multiclass, place) else {
            return Err(self.unknown(multiclass, place, "multiclass", self.multiclasses.names().collect()));
        };
        self.note_record(header, place);
        if self.eval[header].is_broken {
            return Err(Fault::follow_on());
        }
        let arguments = self.arguments(header, parts.next(), place)?;
        expansion.bindings = self.eval.bind(header, &arguments.values, Some(name));
        self.eval.expand(&entries, expansion)
    }

    /// Inside its own body, a multiclass stands for what it holds so far.
    fn multiclass_named(&self, name: Name, place: Place) -> Option<Multiclass> {
        let own = self.eval.origin(place);
        let itself = || {
            let header = self.multiclass.filter(|&header| self.eval.known_name(header) == Some(name))?;
            Some(Multiclass { header, entries: self.pending.first()?.as_slice().into() })
        };
        self.multiclasses[own].get(&name).cloned().or_else(itself).or_else(|| self.multiclasses.get(name, own).cloned())
    }

    /// Reads and checks the arguments of `template`, whose name is at `place`.
    pub(super) fn arguments(
        &mut self,
        template: RecordId,
        syntax: Option<Syntax<'t>>,
        place: Place,
    ) -> Eval<Arguments> {
        let count = self.eval[template].parameters.len();
        let mut arguments = Arguments { values: Vec::with_capacity(count), positional: 0 };
        self.eval.spend(count + count * count / 64)?;
        for argument in syntax.into_iter().flat_map(Parts::of) {
            let (parameter, syntax) = if argument.as_rule() == Rule::named_value {
                let mut parts = Parts::of(argument);
                let name = parts.required();
                let (place, parameter) = (self.place(&name), self.named_parameter(template, &name, &arguments)?);
                self.eval.mention(place, |_| Some(Meaning::Parameter(parameter.place)));
                (parameter, parts.required())
            } else {
                let parameter = self.next_parameter(template, self.place(&argument), &arguments)?;
                arguments.positional += 1;
                (parameter, argument)
            };
            let (place, value) = (self.place(&syntax), self.value(syntax, Some(parameter.ty))?);
            if value == Val::UNSET && arguments.values.len() == arguments.positional {
                return Err(Fault::at(place, "an argument that is given by name cannot be `?`"));
            }
            let Some(value) = self.eval.cast(value, parameter.ty, place) else {
                let (name, ty) = (self.eval.unqualified(parameter.name), self.eval.show_type(parameter.ty));
                let (template, found) = (self.eval.name_of(template), self.eval.describe(value));
                let message = format!("`{name}` of `{template}` has type `{ty}`, but this is {found}");
                return Err(Fault::at(place, message).label(parameter.place, "declared here"));
            };
            arguments.values.push((parameter.name, value));
        }
        let is_missing = |parameter: &&Slot| {
            !self.eval.values.is_complete(parameter.value)
                && arguments.values.iter().all(|given| given.0 != parameter.name)
        };
        match self.eval[template].parameters[arguments.positional..].iter().find(is_missing) {
            None => Ok(arguments),
            Some(missing) => {
                let (template, name) = (self.eval.name_of(template), self.eval.unqualified(missing.name));
                Err(Fault::at(place, format!("`{template}` needs a value for `{name}`"))
                    .label(missing.place, "declared here"))
            }
        }
    }

    fn next_parameter(&self, template: RecordId, place: Place, given: &Arguments) -> Eval<Slot> {
        if given.values.len() > given.positional {
            return Err(Fault::at(place, "an argument without a name cannot follow one with a name"));
        }
        let parameters = &self.eval[template].parameters;
        parameters.get(given.positional).copied().ok_or_else(|| {
            let message = format!("too many arguments: `{}` takes {}", self.eval.name_of(template), parameters.len());
            Fault::at(place, message).label(self.eval[template].places[0], "declared here")
        })
    }

    fn named_parameter(&self, template: RecordId, name: &Syntax, given: &Arguments) -> Eval<Slot> {
        let (place, name) = (self.place(name), name.as_str().trim_matches('"'));
        let parameters = &self.eval[template].parameters;
        match parameters.iter().find(|parameter| self.eval.unqualified(parameter.name) == name) {
            Some(parameter) if given.values.iter().any(|given| given.0 == parameter.name) => {
                Err(Fault::at(place, format!("`{name}` is given twice")))
            }
            Some(parameter) => Ok(*parameter),
            None => Err(Fault::at(place, format!("`{}` has no parameter `{name}`", self.eval.name_of(template)))
                .suggest(name, parameters.iter().map(|parameter| self.eval.unqualified(parameter.name)))),
        }
    }
}
