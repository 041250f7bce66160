//! Lets the workers of one scan share what they have computed, within a size limit.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

/// Computes each key's value once, and forgets the least recently used when their weights pass the capacity.
#[derive(Debug)]
pub struct Cache<K, V> {
    capacity: usize,
    state: Mutex<State<K, V>>,
}

#[derive(Debug)]
struct State<K, V> {
    slots: HashMap<K, Slot<V>>,
    /// Each key by a time of use. A later use is only noted here when the key comes up for eviction.
    by_use: BTreeMap<u64, K>,
    clock: u64,
    weight: usize,
}

#[derive(Debug)]
struct Slot<V> {
    value: Arc<OnceLock<V>>,
    weight: usize,
    last_use: u64,
}

impl<K: Hash + Eq + Clone, V: Clone> Cache<K, V> {
    pub fn new(capacity: usize) -> Self {
        let state = State { slots: HashMap::default(), by_use: BTreeMap::new(), clock: 0, weight: 0 };
        Self { capacity, state: Mutex::new(state) }
    }

    /// A thread that asks for a value being computed waits for it. No lock is held meanwhile.
    pub fn get_or_insert_with(&self, key: K, weight: usize, compute: impl FnOnce() -> V) -> V {
        let (value, evicted) = {
            let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
            (state.touch(key, weight), state.evict_down_to(self.capacity))
        };
        drop(evicted);
        value.get_or_init(compute).clone()
    }
}

impl<K: Hash + Eq + Clone, V> State<K, V> {
    fn touch(&mut self, key: K, weight: usize) -> Arc<OnceLock<V>> {
        self.clock += 1;
        let slot = self.slots.entry(key).or_insert_with_key(|key| {
            self.weight += weight;
            self.by_use.insert(self.clock, key.clone());
            Slot { value: Arc::default(), weight, last_use: 0 }
        });
        slot.last_use = self.clock;
        Arc::clone(&slot.value)
    }

    fn evict_down_to(&mut self, capacity: usize) -> Vec<Slot<V>> {
        let mut evicted = Vec::new();
        while self.weight > capacity
            && let Some((noted_use, key)) = self.by_use.pop_first()
            && let Entry::Occupied(slot) = self.slots.entry(key)
        {
            if slot.get().last_use > noted_use {
                self.by_use.insert(slot.get().last_use, slot.key().clone());
            } else {
                self.weight -= slot.get().weight;
                evicted.push(slot.remove());
            }
        }
        evicted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_value_is_forgotten() {
        let cache = Cache::new(20);
        let get = |key: char, fresh: u32| cache.get_or_insert_with(key, 10, || fresh);
        assert_eq!([get('a', 1), get('b', 2), get('a', 3), get('c', 4), get('a', 5), get('b', 6)], [1, 2, 1, 4, 1, 6]);
    }
}
