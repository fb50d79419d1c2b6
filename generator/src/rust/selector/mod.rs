//! The selector: one matcher for all patterns, and for each pattern the test of its constants.

pub(super) mod immediates;
mod loops;
mod tree;

use codegen::Scope;

use self::tree::Branch;
use super::Emitter;
use super::catalogue::operators;

impl Emitter<'_> {
    pub(super) fn selector(&self) -> Scope {
        let mut scope = Scope::new();
        let used = operators(self.layer.patterns(self.isa).map(|(_, pattern)| pattern));
        for (index, name) in
            operators(&self.isa.patterns).keys().enumerate().filter(|(_, name)| used.contains_key(*name))
        {
            scope.raw(format!("const {}: Op = Op::Operator({index});", name.to_uppercase()));
        }
        loops::select(self, &mut scope, &Branch::root(self.isa, &self.layer));
        for (rule, pattern) in self.layer.patterns(self.isa) {
            self.immediates(&mut scope, rule, pattern);
        }
        scope
    }
}
