//! Keeps what has been made, up to a memory budget, and forgets the least recently used first.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

struct Entry<K> {
    key: K,
    value: Arc<dyn Any + Send + Sync>,
    bytes: u64,
}

pub(crate) struct Cache<K> {
    /// The most recently used is last.
    entries: Mutex<Vec<Entry<K>>>,
    budget: u64,
}

impl<K: PartialEq> Cache<K> {
    /// Dragging a slider makes many small things, and each look-up goes through them all.
    const MOST_ENTRIES: usize = 4096;

    pub(crate) fn new(budget: u64) -> Self {
        Self { entries: Mutex::default(), budget }
    }

    fn entries(&self) -> MutexGuard<'_, Vec<Entry<K>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn get<T: Any + Send + Sync>(&self, key: &K) -> Option<Arc<T>> {
        let mut entries = self.entries();
        let found = entries.iter().position(|entry| entry.key == *key)?;
        entries[found..].rotate_left(1);
        entries.last()?.value.clone().downcast().ok()
    }

    pub(crate) fn insert<T: Any + Send + Sync>(&self, key: K, value: Arc<T>, bytes: u64) {
        let mut entries = self.entries();
        if bytes <= self.budget {
            entries.push(Entry { key, value, bytes });
        }
        while entries.iter().map(|entry| entry.bytes).sum::<u64>() > self.budget
            || entries.len() > Self::MOST_ENTRIES
        {
            entries.remove(0);
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.entries().iter().map(|entry| entry.bytes).sum()
    }

    pub(crate) fn retain(&self, is_kept: impl Fn(&K) -> bool) {
        self.entries().retain(|entry| is_kept(&entry.key));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_goes_first() {
        let cache = Cache::new(100);
        cache.insert('a', Arc::new(1), 40);
        cache.insert('b', Arc::new(2), 40);
        assert_eq!(cache.get(&'a'), Some(Arc::new(1)));
        cache.insert('c', Arc::new(3), 40);
        cache.insert('d', Arc::new(4), 101);
        assert_eq!(
            ['a', 'b', 'c', 'd'].map(|key| cache.get::<i32>(&key).as_deref().copied()),
            [Some(1), None, Some(3), None]
        );
    }
}
