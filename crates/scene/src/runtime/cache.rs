//! Keeps what has been made, up to a memory budget, and forgets the least recently used first.

use std::any::Any;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lru::LruCache;

/// Values of any type, each with its bytes, and the sum of those.
struct Entries<K>(LruCache<K, (Arc<dyn Any + Send + Sync>, u64)>, u64);

pub(crate) struct Cache<K> {
    entries: Mutex<Entries<K>>,
    /// What is too dear to make again, and counts against no budget here.
    pinned: Mutex<Entries<K>>,
    budget: u64,
}

impl<K: Clone + Eq + Hash> Cache<K> {
    /// What even an empty value counts for, so that dragging a slider cannot keep them without end.
    const OVERHEAD: u64 = 1024;

    pub(crate) fn new(budget: u64) -> Self {
        let [entries, pinned] = [(); 2].map(|()| Mutex::new(Entries(LruCache::unbounded(), 0)));
        Self { entries, pinned, budget }
    }

    fn entries(&self) -> MutexGuard<'_, Entries<K>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn get<T: Any + Send + Sync>(&self, key: &K) -> Option<Arc<T>> {
        let find = |mut entries: MutexGuard<Entries<K>>| entries.0.get(key).map(|entry| entry.0.clone());
        find(self.entries()).or_else(|| find(self.pinned()))?.downcast().ok()
    }

    fn pinned(&self) -> MutexGuard<'_, Entries<K>> {
        self.pinned.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps a value until it is no longer [retained](Self::retain).
    pub(crate) fn pin<T: Any + Send + Sync>(&self, key: K, value: Arc<T>, bytes: u64) {
        let Entries(values, total) = &mut *self.pinned();
        *total = *total + bytes - values.put(key, (value, bytes)).map_or(0, |old| old.1);
    }

    pub(crate) fn pinned_bytes(&self) -> u64 {
        self.pinned().1
    }

    /// Forgets all that is not pinned.
    pub(crate) fn clear(&self) {
        *self.entries() = Entries(LruCache::unbounded(), 0);
    }

    pub(crate) fn insert<T: Any + Send + Sync>(&self, key: K, value: Arc<T>, bytes: u64) {
        let (Entries(values, total), bytes) = (&mut *self.entries(), bytes.max(Self::OVERHEAD));
        if bytes <= self.budget {
            *total = *total + bytes - values.put(key, (value, bytes)).map_or(0, |old| old.1);
        }
        while let Some((_, (_, bytes))) = (*total > self.budget).then(|| values.pop_lru()).flatten() {
            *total -= bytes;
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.entries().1
    }

    pub(crate) fn retain(&self, is_kept: impl Fn(&K) -> bool) {
        for mut entries in [self.entries(), self.pinned()] {
            let Entries(values, total) = &mut *entries;
            let dropped: Vec<K> =
                values.iter().map(|entry| entry.0).filter(|key| !is_kept(key)).cloned().collect();
            *total -= dropped.iter().filter_map(|key| values.pop(key)).map(|old| old.1).sum::<u64>();
        }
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
