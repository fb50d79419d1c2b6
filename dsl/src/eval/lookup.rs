//! Finds the def that a string names in `!cast` or `!exists`, when the user and the library may both have one.

use super::{Context, Eval, Evaluator};
use crate::Origin;
use crate::store::{Kind, Name, RecordId, Val};
use crate::text::Place;

impl Evaluator<'_> {
    pub fn origin(&self, place: Place) -> Origin {
        self.faults.origin(place)
    }

    /// A record is the user's if a `defm` of theirs made it, even from a multiclass of the library.
    pub fn owner(&self, record: RecordId) -> Origin {
        let is_users = self[record].places.iter().any(|&place| self.origin(place) == Origin::User);
        if is_users { Origin::User } else { Origin::Library }
    }

    /// Notes a look-up at `place`, in a class or multiclass. If `name` is built from `NAME`, the caller chose it.
    pub fn note_lookup(&mut self, template: RecordId, name: Val, place: Place) -> Eval<()> {
        if self.origin(place) == Origin::Library {
            let variable = self.name_variable(template);
            if self.mentions(name, Some(variable))? {
                self.callers_lookups.insert(place);
            }
        }
        Ok(())
    }

    /// Notes a def that waits for the end of its `defm`, loop or `if`. Its name no longer means an older def.
    pub fn announce(&mut self, record: RecordId) {
        if let Some(name) = self.known_name(record).filter(|&name| self.defs.contains(name)) {
            let owner = self.owner(record);
            self.announced[owner].insert(name, record);
        }
    }

    /// The def that `name` means to the operator at `place`. `None` if there is none yet.
    pub(super) fn find_def(&self, name: Name, place: Place, context: Context) -> Option<RecordId> {
        let from = match (self.callers_lookups.contains(&place), context.record) {
            (false, _) => self.origin(place),
            (true, Some(record)) => self.owner(record),
            (true, None) => self.origin(self.statement),
        };
        let itself =
            context.record.filter(|&record| self[record].kind != Kind::Class && self.known_name(record) == Some(name));
        for origin in from.search_order() {
            if let Some(&def) = self.defs[origin].get(&name) {
                return Some(def);
            }
            // A record can name itself, but only once it is finished, when all its classes are known.
            if itself.is_some_and(|record| self.owner(record) == origin) {
                return itself.filter(|_| context.is_final);
            }
            if self.announced[origin].contains_key(&name) {
                return None;
            }
        }
        None
    }
}
