//! Work on a few threads, each with a state of its own.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

/// Takes the items in order, and returns their results in order. An error stops all workers.
pub fn map<T: Sync, S, R: Send>(
    items: &[T],
    workers: usize,
    start: impl Fn() -> Result<S> + Sync,
    work: impl Fn(&mut S, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let worker = || -> Result<Vec<(usize, R)>> {
        let mut state = start()?;
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let results = taken.map_while(|index| {
            Some(work(&mut state, items.get(index)?).map(|result| (index, result)))
        });
        results.collect::<Result<_>>().inspect_err(|_| next.store(items.len(), Ordering::Relaxed))
    };
    let shares: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..workers.min(items.len())).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().map(|worker| worker.join().expect("a worker panicked")).collect()
    });
    let mut results: Vec<_> =
        shares.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    results.sort_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
