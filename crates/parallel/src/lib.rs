//! Threads and page faults, as every Planish crate handles them.
//!
//! ```
//! let squares: Vec<u64> = planish_parallel::filled(1_000_000, |index| (index * index) as u64)?;
//! assert_eq!(squares[1000], 1_000_000);
//! # Ok::<(), planish_parallel::OutOfMemory>(())
//! ```
//!
//! # Invariants
//!
//! - Results come in the order of the jobs, so they never depend on the number of threads.
//! - Jobs run in the caller's rayon pool. Without the feature `rayon`, and after a fork, they run in turn.
//! - An array that cannot be had is an error, and does not end the process.

mod jobs;
mod memory;

pub use jobs::{
    after_fork, buffer_bytes, fill, for_each, for_each_with, gathered, join, pipeline, stage, thread_count,
};
pub use memory::{OutOfMemory, filled, use_huge_pages, zeroed};
