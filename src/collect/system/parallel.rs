//! Work on a few threads, each with a state of its own.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

/// How many workers are at work, in all of rtscope.
static WORKING: AtomicUsize = AtomicUsize::new(0);

/// Work that can wait asks this, so that it does not slow down tests whose time is measured.
pub fn working() -> usize {
    WORKING.load(Ordering::Relaxed)
}

/// Does the `work` for each item, and returns the results in the order of the items. Each worker
/// gets its state from `start`, and then takes the next free item until none is left. An error
/// stops all workers.
pub fn map<T: Sync, S, R: Send>(
    items: &[T],
    workers: usize,
    start: impl Fn() -> Result<S> + Sync,
    work: impl Fn(&mut S, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let worker = || -> Result<Vec<(usize, R)>> {
        let mut state = start()?;
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return Ok(results) };
            match work(&mut state, item) {
                Ok(result) => results.push((index, result)),
                Err(error) => {
                    // This leaves no item for the other workers.
                    next.store(items.len(), Ordering::Relaxed);
                    return Err(error);
                }
            }
        }
    };
    let shares: Vec<_> = std::thread::scope(|scope| {
        let counted = || {
            WORKING.fetch_add(1, Ordering::Relaxed);
            let share = worker();
            WORKING.fetch_sub(1, Ordering::Relaxed);
            share
        };
        let workers: Vec<_> = (0..workers.min(items.len())).map(|_| scope.spawn(counted)).collect();
        workers.into_iter().map(|worker| worker.join().expect("a worker panicked")).collect()
    });
    let mut results = Vec::new();
    for share in shares {
        results.extend(share?);
    }
    results.sort_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
