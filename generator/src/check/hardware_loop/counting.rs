//! Checks the code that runs at a loop's end, and proves how many trips a count gives.

use isakit_dsl::{Record, Report};
use isakit_ir::{Binary, Builder, Comparison, Expr, Sign, Width};
use isakit_prover::{Answer, Effort, Query};

use crate::check::context::Context;
use crate::code::{Expect, Parameter, Pure};

pub(super) struct Counting {
    pub repeats: Pure,
    pub next_count: Pure,
    /// The count during the last trip.
    pub last_count: i64,
}

impl Counting {
    pub fn read<'a>(cx: &Context<'a>, record: Record<'a>, width: Width, report: &mut Report) -> Option<Self> {
        let count = [Parameter { name: "Count".to_owned(), width }];
        let mut code = |field, width| {
            let code = cx.pure(record, field, &count, Expect::Exactly(width), report).ok()?;
            let code = code.filter(|code| !cx.functions.traps(&code.body().value));
            let error = || cx.places.field_error(record, field, format!("`{field}` needs code that cannot trap"));
            report.ok(code.ok_or_else(error))
        };
        let (repeats, next_count) = (code("Repeats", Width::BIT), code("NextCount", width));
        let (repeats, next_count) = (repeats?, next_count?);
        let is_never = |is_wrong: &dyn Fn(&mut Builder, Expr) -> Expr| {
            let body = Builder::body([width], |b, count| is_wrong(b, count[0].clone()));
            let answer = Query::of_condition(&cx.functions, &body).map(|query| query.solve(Effort::Usual));
            matches!(answer, Some(Answer::Impossible))
        };
        let constant = |value: i64| Expr::constant(width, value as u128);
        let has_more = |count: Expr, last| count.compare(Comparison::Gt(Sign::Unsigned), constant(last));
        let differs = |one: Expr, other| one.compare(Comparison::Ne, other);
        let is_last = |&last: &i64| {
            is_never(&|b, count| differs(b.inline(repeats.body(), [count.clone()]), has_more(count, last)))
        };
        let Some(last_count) = [1, 0].into_iter().find(is_last) else {
            let error = cx.places.field_error(
                record,
                "Repeats",
                "`Repeats` must hold just when `Count` is above 1, or above 0",
            );
            report.push(
                error.help("write `ugt(Count, 1)` if the count is of trips, or `Count != 0` if it is of jumps back"),
            );
            return None;
        };
        let counts_down = is_never(&|b, count| {
            let next = b.inline(next_count.body(), [count.clone()]);
            let less = count.clone().binary(Binary::Sub, constant(1));
            has_more(count, last_count).choose(differs(next.clone(), less), has_more(next, last_count))
        });
        if !counts_down {
            let message =
                "`NextCount` must be `Count - 1` while the loop repeats, and must not make one that has ended repeat";
            report.push(cx.places.field_error(record, "NextCount", message));
            return None;
        }
        Some(Self { repeats, next_count, last_count })
    }
}
