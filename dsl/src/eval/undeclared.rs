//! What becomes of a name that the user's files use and nothing declares, where the library has rules for that.
//!
//! A file of another project may lean on names from the rest of that project. The rules are the `Rules` of the
//! library's def `isakit_undeclared`, and the first that fits a name decides.

use std::rc::Rc;

use regex_lite::Regex;

use super::{Arguments, Eval, Evaluator, Fault};
use crate::Origin;
use crate::store::{Kind, Name, Node, Quote, RecordData, RecordId, Slot, Type, Val};
use crate::text::Place;

const TABLE: &str = "isakit_undeclared";

pub(super) struct Rule {
    names: Regex,
    /// It holds in the files whose names end so.
    suffix: String,
    action: Action,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    /// The name becomes a def of this class.
    Define(RecordId),
    /// The same, but only in a dag, or where a record is expected.
    StandIn(RecordId),
    /// A `let` declares the field.
    AddField,
    /// Whatever needs the name is left out, with no error.
    LeaveOut,
}

/// Where a name is used as a value.
#[derive(Clone, Copy)]
pub(crate) enum Position {
    InDag,
    /// A value of this type is expected.
    Typed(Type),
    Other,
}

impl Evaluator<'_> {
    /// The def that a rule makes of `name`. `None` if there is no rule for it.
    pub fn undeclared_value(&mut self, name: Name, position: Position, place: Place) -> Eval<Option<RecordId>> {
        if self.lost_names.contains(&name) {
            return Ok(None);
        }
        for action in self.actions(name, place)? {
            match (action, position) {
                (Action::LeaveOut, _) => return Err(self.lack(name)),
                (Action::Define(class), _) | (Action::StandIn(class), Position::InDag) => {
                    return self.define_as(name, class, place).map(Some);
                }
                (Action::StandIn(class), Position::Typed(expected)) => {
                    let ty = self.types.record(&[class]);
                    if self.is_subtype(ty, self.types.element(expected).unwrap_or(expected)) {
                        return self.define_as(name, class, place).map(Some);
                    }
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// Fails with no error if a rule leaves out whatever needs `name`.
    pub fn refuse_lacking(&mut self, name: Name, place: Place) -> Eval<()> {
        if self.actions(name, place)?.contains(&Action::LeaveOut) { Err(self.lack(name)) } else { Ok(()) }
    }

    /// Whether a `let` declares this field of `record`, which it does not have or has only from another such `let`.
    pub fn may_add_field(&mut self, record: RecordId, name: Name, place: Place) -> Eval<bool> {
        Ok(self[record].field(name).is_none_or(|slot| slot.is_loose)
            && self.actions(name, place)?.contains(&Action::AddField))
    }

    /// Adds a field of the type that its value has.
    pub fn add_field(&mut self, record: RecordId, name: Name, value: Val, place: Place) -> Eval<()> {
        let slot = Slot { name, ty: self.type_of(value), value, place, is_loose: true };
        self[record].fields.retain(|old| old.name != name);
        if value == Val::UNSET { Ok(()) } else { self.declare(record, slot).map(drop) }
    }

    fn lack(&mut self, name: Name) -> Fault {
        self.store.lacking.push(name);
        Fault::follow_on()
    }

    fn define_as(&mut self, name: Name, class: RecordId, place: Place) -> Eval<RecordId> {
        let own_name = self.values.make(Node::String(name, Quote::Plain), Type::STRING);
        let record = self.new_record(RecordData::new(Kind::Def, own_name, place))?;
        self.inherit(record, class, &Arguments::default(), place)?;
        let defsets = std::mem::take(&mut self.defsets);
        let defined = self.define(record);
        self.defsets = defsets;
        defined.map(|()| record)
    }

    fn actions(&mut self, name: Name, place: Place) -> Eval<Vec<Action>> {
        if self.rules.is_none() {
            self.rules = self.read_rules()?;
        }
        let Some(rules) = self.rules.clone().filter(|_| self.origin(place) == Origin::User) else {
            return Ok(Vec::new());
        };
        self.spend(rules.len() * self.names[name].len())?;
        let (file, name) = (self.faults.file_name(place), &self.names[name]);
        let fitting = rules.iter().filter(|rule| file.ends_with(&rule.suffix) && rule.names.is_match(name));
        Ok(fitting.map(|rule| rule.action).collect())
    }

    fn read_rules(&mut self) -> Eval<Option<Rc<[Rule]>>> {
        let table = self.names.get(TABLE).and_then(|name| self.defs.get(name, Origin::Library));
        let Some(Node::List(items)) = table.map(|&table| self.node(self.value_of(table, "Rules"))) else {
            return Ok(None);
        };
        let mut rules = Vec::new();
        let items = self.values[items].to_vec();
        for item in items {
            let Node::Def(rule) = self.node(item) else { continue };
            let text = |field| self.text(self.value_of(rule, field)).unwrap_or_default();
            let class = self.names.get(text("Class")).and_then(|name| self.classes.get(name, Origin::Library));
            let action = match (text("Action"), class) {
                ("define", Some(&class)) => Action::Define(class),
                ("stand in", Some(&class)) => Action::StandIn(class),
                ("add field", _) => Action::AddField,
                ("leave out", _) => Action::LeaveOut,
                _ => continue,
            };
            let suffix = text("Suffix").to_owned();
            rules.extend(self.regex(self.value_of(rule, "Names"))?.map(|names| Rule { names, suffix, action }));
        }
        Ok(Some(rules.into()))
    }

    fn value_of(&self, record: RecordId, field: &str) -> Val {
        self.names.get(field).and_then(|name| self[record].field(name)).map_or(Val::UNSET, |slot| slot.value)
    }
}
