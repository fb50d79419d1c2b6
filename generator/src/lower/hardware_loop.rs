//! What a hardware loop does when an instruction runs on to the next address.

use isakit_ir::{Body, Builder, Comparison, Effect, Expr, Library, StateId, Unary};

use super::bits;
use crate::code::Pure;

/// From that address to the one of the next instruction. Where two levels end there, the outer counts only once the inner
/// is done.
pub(crate) fn loop_back(
    library: &Library,
    [start, end, count]: [StateId; 3],
    repeats: &Pure,
    next_count: &Pure,
) -> Body {
    let states = &library.world.states;
    let mut body = Builder::body([library.xlen], |b, next| {
        let (target, has_jumped) = (b.variable(next[0].clone()), b.variable(Expr::truth(false)));
        b.name(&next[0], "next");
        b.name(&target.get(), "target");
        b.name(&has_jumped.get(), "has_jumped");
        for level in 0..states[start.0].length.unwrap_or(1) {
            let index = Vec::from_iter(states[start.0].length.map(|_| bits(level as u64)));
            let read = |state: StateId| Expr::effect(states[state.0].width, Effect::Read(state), index.clone());
            let ends_here = read(end).compare(Comparison::Eq, next[0].clone());
            b.when(has_jumped.get().unary(Unary::Not).and(ends_here), |b| {
                let before = b.bind(read(count));
                let after = b.inline(next_count.body(), [before.clone()]);
                b.perform(Effect::Write(count), [index.clone(), vec![after]].concat());
                let goes_back = b.inline(repeats.body(), [before]);
                b.when(goes_back, |b| {
                    b.assign(target, read(start));
                    b.assign(has_jumped, Expr::truth(true));
                });
            });
        }
        target.get()
    });
    library.simplify(&mut body);
    body
}
