//! Divides a large file's functions among threads. No function's result depends on another's.

use std::num::NonZero;
use std::thread;

use super::Meanings;

/// Fewer instructions than this are not worth a thread, which must read the instructions' meanings afresh.
const LEAST_SIZE: usize = 5_000;
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// The results of `work` on runs of the functions, in their order.
pub(super) fn divide<F: Sync, R: Send>(
    meanings: &Meanings,
    functions: &[F],
    size: impl Fn(&F) -> usize,
    work: impl Fn(&Meanings, &[F]) -> R + Sync,
) -> Vec<R> {
    let total: usize = functions.iter().map(&size).sum();
    if total < 2 * LEAST_SIZE {
        return vec![work(meanings, functions)];
    }
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(total / LEAST_SIZE);
    let (mut shares, mut start, mut sum) = (Vec::new(), 0, 0);
    for (index, function) in functions.iter().enumerate() {
        sum += size(function);
        if sum * threads >= total * (shares.len() + 1) || index + 1 == functions.len() {
            shares.push(&functions[std::mem::replace(&mut start, index + 1)..=index]);
        }
    }
    let (backend, work) = (meanings.backend, &work);
    thread::scope(|scope| {
        let spawn = |&share| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, move || work(&Meanings::new(backend), share)).map_err(|_| share)
        };
        let started: Vec<_> = shares[1..].iter().map(spawn).collect();
        let results = [Err(shares[0])].into_iter().chain(started).map(|started| match started {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(share) => work(meanings, share),
        });
        results.collect()
    })
}
