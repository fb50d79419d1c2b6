//! Gives a record the fields of its classes, and sets them.

use super::resolver::{Bindings, Fields};
use super::{Context, Eval, Evaluator, Fault};
use crate::store::{Kind, Name, Node, Op, RecordData, RecordId, Seq, Slot, Type, Val};
use crate::text::Place;

/// The arguments of a class or multiclass, each with its parameter's name. Positional ones come first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arguments {
    pub values: Vec<(Name, Val)>,
    pub positional: usize,
}

impl Evaluator<'_> {
    /// The name of a parameter of a class or multiclass, as variables refer to it.
    pub fn qualify(&mut self, template: RecordId, name: &str) -> Name {
        let separator = if self[template].kind == Kind::Multiclass { "::" } else { ":" };
        let qualified = [self.name_of(template), separator, name].concat();
        self.names.intern(&qualified)
    }

    pub(super) fn name_variable(&mut self, template: RecordId) -> Name {
        self.name_variables.get(&template).copied().unwrap_or_else(|| {
            let name = self.qualify(template, "NAME");
            self.name_variables.insert(template, name);
            name
        })
    }

    /// What `NAME` stands for inside a class or multiclass.
    pub fn own_name(&mut self, template: RecordId) -> Val {
        let variable = self.name_variable(template);
        self.variable(variable, Type::STRING)
    }

    /// The name of a `def` or `defm` in a multiclass. Unless it uses `NAME`, it starts with it.
    pub fn name_in_multiclass(&mut self, multiclass: RecordId, name: Val) -> Eval<Val> {
        let variable = self.name_variable(multiclass);
        if self.mentions(name, Some(variable))? {
            return Ok(name);
        }
        let prefix = self.own_name(multiclass);
        Ok(self.unfolded(Op::StrConcat, &[prefix, name], Type::STRING, Place::NOWHERE))
    }

    pub fn anonymous_name(&mut self) -> Val {
        let name = format!("anonymous_{}", self.anonymous_records);
        self.anonymous_records += 1;
        let name = self.names.intern(&name);
        self.values.make(Node::Anonymous(name), Type::STRING)
    }

    /// The value of each parameter of `template`, and of its `NAME` if that is given.
    pub fn bind(&mut self, template: RecordId, arguments: &[(Name, Val)], name: Option<Val>) -> Vec<(Name, Val)> {
        let mut bindings = Vec::with_capacity(self[template].parameters.len() + 1);
        bindings.extend(self[template].parameters.iter().enumerate().map(|(index, parameter)| {
            let is_this = |argument: &&(Name, Val)| argument.0 == parameter.name;
            let given = arguments.get(index).filter(is_this).or_else(|| arguments.iter().find(is_this));
            given.copied().unwrap_or((parameter.name, parameter.value))
        }));
        bindings.extend(name.map(|name| (self.name_variable(template), name)));
        self.steps += bindings.len() * (1 + arguments.len() / 16);
        bindings
    }

    /// Makes `class` a parent of `record`.
    pub fn inherit(&mut self, record: RecordId, class: RecordId, arguments: &Arguments, place: Place) -> Eval<()> {
        if record == class || self.inherits(class, record) {
            return Err(Fault::at(place, format!("`{}` cannot inherit from itself", self.name_of(record))));
        }
        self.spend(self[record].parents.iter().map(|&parent| 1 + self[parent].ancestors.len() / 8).sum())?;
        if self.inherits(record, class) {
            let message = format!("{} already inherits from `{}`", self.title(record), self.name_of(class));
            return Err(Fault::at(place, message));
        }
        self.spend_on_record(self[class].fields.len() + self[class].checks.len())?;
        if self[record].fields.is_empty() {
            self[record].fields = self[class].fields.clone();
        } else {
            for index in 0..self[class].fields.len() {
                self.declare(record, self[class].fields[index])
                    .map_err(|fault| fault.within(place, "inherited here"))?;
            }
        }
        let checks = self[class].checks.clone();
        self[record].checks.extend(checks);
        let name = if self[record].kind == Kind::Class { self.own_name(record) } else { self[record].name };
        let bindings = self.bind(class, &arguments.values, Some(name));
        self.resolve_record(record, &mut Bindings::new(Some(record), &bindings))
            .map_err(|fault| fault.within(place, format!("in this use of `{}`", self.name_of(class))))?;
        self[record].parents.push(class);
        if self[record].kind == Kind::Class {
            self.spend_on_record(self[class].ancestors.len())?;
            let ancestors = [&self[class].ancestors[..], &[class]].concat();
            self[record].ancestors.extend(ancestors);
        }
        Ok(())
    }

    /// Adds a field. One that the record has already keeps its type and takes the new value.
    pub fn declare(&mut self, record: RecordId, field: Slot) -> Eval<usize> {
        self.spend(self[record].fields.len() / 16)?;
        let Some(index) = self[record].position(field.name) else {
            self[record].fields.push(field);
            return Ok(self[record].fields.len() - 1);
        };
        let old = self[record].fields[index];
        let Some(value) = self.fit(field.value, old.ty, field.place) else {
            let (name, old_type, new_type) = (&self.names[old.name], self.show_type(old.ty), self.show_type(field.ty));
            let message = format!("`{name}` is declared as `{new_type}`, but it already has type `{old_type}`");
            return Err(Fault::at(field.place, message).label(old.place, "declared here"));
        };
        self[record].fields[index] = Slot { value, place: field.place, ..old };
        Ok(index)
    }

    /// The index of the field that a `let` at `place` names.
    pub fn field_index(&mut self, record: RecordId, name: Name, place: Place) -> Eval<usize> {
        self.spend(self[record].fields.len() / 16)?;
        self[record].position(name).ok_or_else(|| {
            if self.is_lost(name) {
                return Fault::follow_on();
            }
            let fields = self[record].fields.iter().map(|field| &self.names[field.name]);
            let message = format!("{} has no field `{}`", self.title(record), &self.names[name]);
            Fault::at(place, message).suggest(&self.names[name], fields)
        })
    }

    /// Sets a field, or the given bits of it. Bit 0 of the value goes to the first of them.
    pub fn assign(&mut self, record: RecordId, index: usize, bits: &[usize], value: Val, place: Place) -> Eval<()> {
        let field = self[record].fields[index];
        let value = if !bits.is_empty() {
            self.replace_bits(&field, bits, value, place)?
        } else if self.node(value) == Node::Variable(field.name) {
            return Err(Fault::at(place, format!("`{}` cannot be set to itself", &self.names[field.name])));
        } else {
            self.fit_field(value, &field, place)?
        };
        self[record].fields[index] = Slot { value, place, ..field };
        self.spend(1)
    }

    fn replace_bits(&mut self, field: &Slot, indices: &[usize], value: Val, place: Place) -> Eval<Val> {
        let refuse =
            |this: &Self, problem: String| Fault::at(place, format!("`{}` {problem}", &this.names[field.name]));
        let Node::Bits(old) = self.node(field.value) else {
            return Err(refuse(self, format!("has type `{}`, so it has no bits to set", self.show_type(field.ty))));
        };
        let ty = self.types.bits(indices.len());
        let Some(value) = self.cast(value, ty, place) else {
            let (width, value) = (indices.len(), self.describe(value));
            let plural = if width == 1 { "" } else { "s" };
            return Err(refuse(self, format!("gets {width} bit{plural} here, which cannot hold {value}")));
        };
        let mut bits = self.values[old].to_vec();
        self.spend(bits.len())?;
        let mut is_set = vec![false; bits.len()];
        for (from, &to) in indices.iter().enumerate() {
            match is_set.get(to) {
                None => {
                    return Err(refuse(
                        self,
                        format!("has type `{}`, so it has no bit {to}", self.show_type(field.ty)),
                    ));
                }
                Some(true) => return Err(refuse(self, format!("gets its bit {to} twice"))),
                Some(false) => (is_set[to], bits[to]) = (true, self.bit_of(value, from)),
            }
        }
        Ok(self.bits(&bits))
    }

    /// The value of `Class<arguments>`: a record, or an expression while an argument is unknown.
    pub fn instance(&mut self, class: RecordId, arguments: &Arguments, place: Place, context: Context) -> Eval<Val> {
        let values: Vec<Val> = arguments.values.iter().map(|&(_, value)| value).collect();
        let named = &arguments.values[arguments.positional..];
        let named: Vec<Val> = named.iter().map(|&(name, _)| self.variable(name, Type::UNSET)).collect();
        let (args, named) = (self.values.seq(&values), self.values.seq(&named));
        for value in values {
            if self.mentions(value, None)? {
                let ty = self.types.record(&[class]);
                return Ok(self.values.make_at(Node::Instance { class, args, named }, ty, place));
            }
        }
        self.instantiate(class, args, named, place, context)
    }

    pub(super) fn instantiate(
        &mut self,
        class: RecordId,
        args: Seq,
        named: Seq,
        place: Place,
        context: Context,
    ) -> Eval<Val> {
        let key = (class, self.values.placeless_seq(args), named);
        if let Some(&record) = self.instances.get(&key) {
            return Ok(self.def(record));
        }
        let mut data = RecordData::new(Kind::AnonymousDef, self.anonymous_name(), place);
        let outer = context.record.map_or(std::slice::from_ref(&self.statement), |outer| &self[outer].places);
        data.places.extend(outer.iter().filter(|&&outer| outer != place));
        (data.fields, data.checks) = (self[class].fields.clone(), self[class].checks.clone());
        let record = self.new_record(data)?;
        let positional = self.values[args].len() - self.values[named].len();
        let named = self.values[named].iter().filter_map(|&variable| match self.node(variable) {
            Node::Variable(name) => Some(name),
            _ => None,
        });
        let names = self[class].parameters[..positional].iter().map(|parameter| parameter.name).chain(named);
        let arguments: Vec<_> = names.zip(self.values[args].iter().copied()).collect();
        let bindings = self.bind(class, &arguments, None);
        self.nested(|this| {
            this.resolve_record(record, &mut Bindings::new(Some(record), &bindings))?;
            this[record].parents.push(class);
            this.resolve_record(record, &mut Fields::new(record, None))?;
            this.register(record)?;
            this.run_checks(record).into_iter().next().map_or(Ok(()), Err)
        })
        .map_err(|fault| fault.within(place, format!("in this use of `{}`", self.name_of(class))))?;
        self.instances.insert(key, record);
        Ok(self.def(record))
    }
}
