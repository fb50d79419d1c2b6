//! Carries out `assert` and `dump`.

use super::{Eval, Evaluator, Fault};
use crate::store::{Check, RecordId};

impl Evaluator<'_> {
    /// Makes a finished record's checks, and gives the assertions that fail.
    pub(super) fn run_checks(&mut self, record: RecordId) -> Vec<Fault> {
        std::mem::take(&mut self[record].checks).into_iter().filter_map(|check| self.run_check(check).err()).collect()
    }

    pub(super) fn run_check(&mut self, check: Check) -> Eval<()> {
        let message = |this: &Self| this.text(check.message).map_or_else(|| this.brief(check.message), str::to_owned);
        let Some(condition) = check.condition else {
            if self.text(check.message).is_none() {
                let fault = Fault::at(
                    check.place,
                    format!("`dump` needs a string, but this is {}", self.describe(check.message)),
                );
                return Err(fault.help("`!repr` makes a string of any value"));
            }
            let message = message(self);
            self.spend_on_record(100 + message.len() / 16)?;
            return self.report(Fault::at(check.place, message).into_remark());
        };
        match self.integer(condition) {
            Some(0) => {
                Err(Fault::new(format!("assertion failed: {}", message(self)))
                    .within(check.place, "this does not hold"))
            }
            Some(_) => Ok(()),
            None => Err(Fault::at(
                check.place,
                format!("an assertion needs a known bit or number, but this is {}", self.describe(condition)),
            )),
        }
    }
}
