//! Counts the memory of the patches that a surface keeps.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// No surface keeps more.
pub(crate) const MOST_KEPT: u64 = 2 << 30;

/// How much a surface has kept, and may. Keeping only saves time: no result depends on it.
#[derive(Debug)]
pub(crate) struct Ledger {
    kept: AtomicU64,
    limit: AtomicU64,
}

impl Ledger {
    pub(crate) fn new(limit: u64) -> Self {
        Self { kept: 0.into(), limit: limit.min(MOST_KEPT).into() }
    }

    pub(crate) fn limit(&self) -> u64 {
        self.limit.load(Relaxed)
    }

    pub(crate) fn set_limit(&self, limit: u64) {
        self.limit.store(limit.min(MOST_KEPT), Relaxed);
    }

    pub(crate) fn kept(&self) -> u64 {
        self.kept.load(Relaxed)
    }

    pub(crate) fn add(&self, bytes: usize) {
        self.kept.fetch_add(bytes as u64, Relaxed);
    }

    pub(crate) fn is_full(&self) -> bool {
        self.kept() >= self.limit()
    }
}
