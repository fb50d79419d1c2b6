//! Checks the records that give fields to another. They have been applied by then.

use isakit_dsl::{Record, Report, Value};
use rustc_hash::FxHashMap;

use super::context::Context;
use super::fields::Fields;

pub(crate) const CLASS: &str = "IsakitAmendment";
pub(crate) const LINK: &str = "Amended";

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    let mut setters: FxHashMap<(Record<'_>, &str), Record<'_>> = FxHashMap::default();
    for amendment in cx.records.instances_of(CLASS) {
        let Some(target) = amendment.record(LINK) else { continue };
        let name = target.name();
        if !cx.places.is_users(cx.places.span(target)) {
            let error = cx.places.error(amendment, format!("`{name}` is the library's, and cannot be amended"));
            report.push(error.help("declare a record of your own"));
        } else if target.is_a("IsakitForeign") {
            report.push(cx.places.error(amendment, format!("`{name}` is not declared")));
        }
        let is_set = |field: &isakit_dsl::Field<'_>| !matches!(field.value(), Value::Unset);
        let fields = amendment
            .fields()
            .filter(is_set)
            .map(|field| field.name())
            .filter(|name| ![LINK, "IsDescribed"].contains(name));
        for field in fields {
            if let Some(first) = setters.insert((target, field), amendment) {
                let error = cx.places.error(amendment, format!("the `{field}` of `{name}` is amended twice"));
                report.push(error.label(cx.places.span(first), "the first is here"));
            }
        }
    }
}
