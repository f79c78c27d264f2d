//! Keeps what has been made, up to a memory budget. What has not been used again is forgotten first.

use std::any::Any;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use quick_cache::{Weighter, unsync};

/// A value of any type.
#[derive(Clone)]
struct Entry {
    value: Arc<dyn Any + Send + Sync>,
    bytes: u64,
}

struct ByBytes;

impl<K> Weighter<K, Entry> for ByBytes {
    fn weight(&self, _: &K, entry: &Entry) -> u64 {
        /// What even an empty value counts for, so that dragging a slider cannot keep them without end.
        const OVERHEAD: u64 = 1024;
        entry.bytes.max(OVERHEAD)
    }
}

struct Entries<K> {
    cached: unsync::Cache<K, Entry, ByBytes>,
    /// What is too dear to make again, and counts against no budget here.
    pinned: HashMap<K, Entry>,
}

pub(crate) struct Cache<K>(Mutex<Entries<K>>);

impl<K: Eq + Hash> Cache<K> {
    pub(crate) fn new(budget: u64) -> Self {
        let cached = unsync::Cache::with_weighter(budget, ByBytes);
        Self(Mutex::new(Entries { cached, pinned: HashMap::new() }))
    }

    fn entries(&self) -> MutexGuard<'_, Entries<K>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn get<T: Any + Send + Sync>(&self, key: &K) -> Option<Arc<T>> {
        let entries = self.entries();
        entries.cached.get(key).or_else(|| entries.pinned.get(key))?.value.clone().downcast().ok()
    }

    pub(crate) fn insert<T: Any + Send + Sync>(&self, key: K, value: Arc<T>, bytes: u64) {
        self.entries().cached.insert(key, Entry { value, bytes });
    }

    /// Keeps a value for as long as it is [retained](Self::retain).
    pub(crate) fn pin<T: Any + Send + Sync>(&self, key: K, value: Arc<T>, bytes: u64) {
        self.entries().pinned.insert(key, Entry { value, bytes });
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.entries().cached.weight()
    }

    pub(crate) fn pinned_bytes(&self) -> u64 {
        self.entries().pinned.values().map(|entry| entry.bytes).sum()
    }

    /// Forgets all that is not pinned.
    pub(crate) fn clear(&self) {
        self.entries().cached.clear();
    }

    pub(crate) fn retain(&self, is_kept: impl Fn(&K) -> bool) {
        let mut entries = self.entries();
        entries.cached.retain(|key, _| is_kept(key));
        entries.pinned.retain(|key, _| is_kept(key));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_goes_first() {
        let cache = Cache::new(100 << 10);
        cache.insert('a', Arc::new(1), 40 << 10);
        cache.insert('b', Arc::new(2), 40 << 10);
        assert_eq!(cache.get(&'a'), Some(Arc::new(1)));
        cache.insert('c', Arc::new(3), 40 << 10);
        cache.insert('d', Arc::new(4), 101 << 10);
        assert_eq!(
            ['a', 'b', 'c', 'd'].map(|key| cache.get::<i32>(&key).as_deref().copied()),
            [Some(1), None, Some(3), None]
        );
    }
}
