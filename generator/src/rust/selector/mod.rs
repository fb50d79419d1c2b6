//! The selector: one matcher for all patterns, and for each pattern the test of its constants.

pub(super) mod immediates;
mod loops;
mod tree;

use codegen::Scope;

use self::tree::Branch;
use super::Emitter;

impl Emitter<'_> {
    pub(super) fn selector(&self) -> Scope {
        let mut scope = Scope::new();
        loops::select(self, &mut scope, &Branch::root(self.isa));
        for (rule, pattern) in self.isa.patterns.iter().enumerate() {
            self.immediates(&mut scope, rule, pattern);
        }
        scope
    }
}
