//! Runs jobs on rayon's threads, or in turn without the `rayon` feature.
//!
//! Callers choose job sizes without looking at the thread count, so results never depend on it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

static IS_FORKED: AtomicBool = AtomicBool::new(false);

thread_local! {
/// Whether this thread is in a [`stage`] that is too small to share.
static IS_ALONE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// For a process that `fork` made, which has its parent's thread pool but none of the threads: all work is done in
/// turn from now on.
pub fn after_fork() {
    IS_FORKED.store(true, Relaxed);
}

#[cfg(any(feature = "rayon", target_os = "linux"))]
pub(crate) fn is_forked() -> bool {
    IS_FORKED.load(Relaxed)
}

/// How many jobs can run at once.
pub fn thread_count() -> usize {
    #[cfg(feature = "rayon")]
    if !is_forked() {
        return rayon::current_num_threads();
    }
    1
}

/// Runs both closures, side by side if a thread is free.
pub fn join<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    #[cfg(feature = "rayon")]
    if !is_forked() && !IS_ALONE.get() {
        return rayon::join(a, b);
    }
    (a(), b())
}

/// Runs a stage of several passes, which goes through about so many `items`.
///
/// A large one enters the thread pool once, which saves waking that for every pass. A small one stays on this thread, as
/// waking another would take longer than the work.
pub fn stage<T: Send>(items: usize, work: impl FnOnce() -> T + Send) -> T {
    const WORTH_THREADS: usize = 1 << 13;
    /// Puts the flag back, after a panic too.
    struct Before(bool);
    impl Drop for Before {
        fn drop(&mut self) {
            IS_ALONE.set(self.0);
        }
    }
    if items >= WORTH_THREADS {
        return join(work, || ()).0;
    }
    let _before = Before(IS_ALONE.replace(true));
    work()
}

/// Does every job. Each worker takes the next one when it is free.
pub fn for_each<J>(jobs: impl Iterator<Item = J> + Send, work: impl Fn(J) + Sync) {
    if cfg!(not(feature = "rayon")) {
        return jobs.for_each(work);
    }
    for_each_with(jobs, &mut vec![(); thread_count()], |(), job| work(job));
}

/// Like [`for_each`], with one worker for each item of `scratch`, which must not be empty.
pub fn for_each_with<J, S: Send>(
    jobs: impl Iterator<Item = J> + Send,
    scratch: &mut [S],
    work: impl Fn(&mut S, J) + Sync,
) {
    if cfg!(not(feature = "rayon")) {
        return jobs.for_each(|job| work(&mut scratch[0], job));
    }
    let workers = jobs.size_hint().1.map_or(scratch.len(), |most| most.clamp(1, scratch.len()));
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
    on_each(&mut scratch[..workers], &|scratch| {
        while let Some(job) = next() {
            work(scratch, job);
        }
    });
}

fn on_each<S: Send>(items: &mut [S], work: &(dyn Fn(&mut S) + Sync)) {
    match items {
        [] => {}
        [only] => work(only),
        _ => {
            let (left, right) = items.split_at_mut(items.len() / 2);
            join(|| on_each(left, work), || on_each(right, work));
        }
    }
}

/// Sets each item to `value(index)`.
pub fn fill<T: Send>(items: &mut [T], value: impl Fn(usize) -> T + Sync) {
    const JOB: usize = 4096;
    // As an argument, `items` is known to overlap nothing that `value` reads, which can then stay in registers.
    #[inline(never)]
    fn run<T>(items: &mut [T], first: usize, value: &impl Fn(usize) -> T) {
        for (item, index) in items.iter_mut().zip(first..) {
            *item = value(index);
        }
    }
    for_each(items.chunks_mut(JOB).enumerate(), |(job, items)| run(items, job * JOB, &value));
}

/// Runs `produce` on many jobs at once and `consume` on their buffers in job order.
///
/// The buffers are reused, so memory does not grow with the number of jobs. `consume` works through one
/// batch while the next is produced.
pub fn pipeline<J: Send, B: Default + Send, E: Send>(
    mut jobs: impl Iterator<Item = J> + Send,
    produce: impl Fn(J, &mut B) + Sync,
    mut consume: impl FnMut(&mut B) -> Result<(), E> + Send,
) -> Result<(), E> {
    // Each of many small meshes comes here, and should not pay for buffers that it would not use.
    let buffers = (4 * thread_count()).min(jobs.size_hint().1.unwrap_or(usize::MAX));
    if buffers <= 1 {
        return jobs.try_for_each(|job| {
            let mut buffer = B::default();
            produce(job, &mut buffer);
            consume(&mut buffer)
        });
    }
    let batch = || -> Vec<B> { (0..buffers).map(|_| B::default()).collect() };
    let mut ready = batch();
    let mut filling = batch();
    let mut ready_count = 0;
    // Side by side, the buffers' lengths would share a cache line between threads.
    let produce_apart = |job, buffer: &mut B| {
        let mut apart = std::mem::take(buffer);
        produce(job, &mut apart);
        *buffer = apart;
    };
    loop {
        let next: Vec<J> = jobs.by_ref().take(filling.len()).collect();
        let next_count = next.len();
        let mut consume_ready = || ready[..ready_count].iter_mut().try_for_each(&mut consume);
        let produce_next =
            || for_each(next.into_iter().zip(&mut filling), |(job, buffer)| produce_apart(job, buffer));
        // The first round and the last have only one side, for which no other thread need wake.
        let (consumed, ()) = if ready_count == 0 || next_count == 0 {
            (consume_ready(), produce_next())
        } else {
            join(consume_ready, produce_next)
        };
        if consumed.is_err() || next_count == 0 {
            return consumed;
        }
        std::mem::swap(&mut ready, &mut filling);
        ready_count = next_count;
    }
}

/// The most that the buffers of a [`pipeline`] take, for a stage that goes through so many bytes a piece at a time.
pub fn buffer_bytes(bytes: u64) -> u64 {
    const FOR_EACH_THREAD: u64 = 6 << 20;
    bytes.min(FOR_EACH_THREAD * thread_count() as u64)
}

/// All that `find` adds to its list for each job, in job order.
pub fn gathered<J: Send, T: Send>(
    jobs: impl Iterator<Item = J> + Send,
    find: impl Fn(J, &mut Vec<T>) + Sync,
) -> Vec<T> {
    let mut all = Vec::new();
    if cfg!(not(feature = "rayon")) {
        let mut found = Vec::new();
        for job in jobs {
            find(job, &mut found);
            all.append(&mut found);
        }
        return all;
    }
    let Ok(()) = pipeline(jobs, find, |found| {
        all.append(found);
        Ok::<_, std::convert::Infallible>(())
    });
    all
}
