//! The one budget that every stage of a job draws from. It refuses work that would not fit, before that starts.

use bytesize::ByteSize;
use planish_mesh::{Code, Problem};

#[cfg(not(target_family = "wasm"))]
use crate::free_memory::free_memory;

/// WebAssembly can address 4 GiB. Half is left for the gaps between arrays, and for the copy that the caller takes.
#[cfg(target_family = "wasm")]
fn free_memory() -> u64 {
    i32::MAX as u64
}

pub(crate) fn size_text(bytes: u64) -> String {
    ByteSize(bytes).display().si().to_string()
}

/// Rounded up, so that it will do as a limit.
pub(crate) fn size_at_least(bytes: u64) -> String {
    let step = (1000u64.pow(bytes.max(1000).ilog10() / 3) / 10).max(1);
    size_text((bytes / step + 1).saturating_mul(step))
}

/// A limit on memory, and how much of it is gone.
#[derive(Clone, Copy, Debug)]
struct Account {
    limit: u64,
    gone: u64,
}

impl Account {
    /// It is negative if more is gone than there was.
    fn left(self) -> i128 {
        i128::from(self.limit) - i128::from(self.gone)
    }

    fn taking(self, bytes: u64) -> Self {
        Self { gone: self.gone.saturating_add(bytes), ..self }
    }

    fn has(self, needed: u64) -> bool {
        self.taking(needed).gone <= self.limit
    }
}

/// The memory that a job may still take.
///
/// There are two limits. `--max-memory` counts all that the job holds. What the machine has free counts only what the
/// job has yet to allocate.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// What the nearer of the two leaves.
    pub bytes: u64,
    chosen: Account,
    free: Account,
}

impl Budget {
    /// The least of `max_memory` and what the process can have.
    pub fn new(max_memory: Option<u64>) -> Self {
        let chosen = Account { limit: max_memory.unwrap_or(u64::MAX), gone: 0 };
        Self::of(chosen, Account { limit: free_memory(), gone: 0 })
    }

    fn of(chosen: Account, free: Account) -> Self {
        Self { bytes: chosen.left().min(free.left()).max(0) as u64, chosen, free }
    }

    /// What is left beside memory that is in use already, and so is no part of what is free.
    pub fn beside(self, bytes: u64) -> Self {
        Self::of(self.chosen.taking(bytes), self.free)
    }

    /// What is left if so much is set aside for another stage.
    pub fn taking(self, bytes: u64) -> Self {
        Self::of(self.chosen.taking(bytes), self.free.taking(bytes))
    }

    /// Whether the limit is `--max-memory`, and not the machine.
    pub(crate) fn is_chosen(&self) -> bool {
        self.chosen.left() <= self.free.left()
    }

    pub(crate) fn has(&self, needed: u64) -> bool {
        self.chosen.has(needed) && self.free.has(needed)
    }

    /// The figure is for the whole job, with what its other stages take.
    pub(crate) fn refusal(&self, what: &str, needed: u64, advice: &str) -> Problem {
        let account = if self.is_chosen() { self.chosen } else { self.free };
        let needed = size_at_least(account.taking(needed).gone);
        let limit = size_text(account.limit);
        let message = if self.is_chosen() {
            format!("{what} needs {needed} and {limit} is allowed; {advice}raise --max-memory")
        } else {
            format!("{what} needs {needed} and {limit} is free; {advice}free some memory")
        };
        Problem::new(Code::TooLarge, message)
    }

    /// Refuses `what` if it needs more.
    pub fn check(&self, what: &str, needed: u64) -> Result<(), Problem> {
        if self.has(needed) { Ok(()) } else { Err(self.refusal(what, needed, "")) }
    }
}
