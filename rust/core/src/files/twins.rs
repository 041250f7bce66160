//! Lets files that differ share the parts that do not.
//!
//! The tokenizer.json of a fine-tune often differs from its base's in the added tokens alone. Sharing the vocabulary
//! and the merges spares indexing the one and checking the other again.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use foldhash::HashMap;

use super::Hash;

/// What one thread has built, for as long as a summary holds it.
pub(super) struct Twins<T>(RefCell<HashMap<Hash, Weak<T>>>);

impl<T> Twins<T> {
    pub fn new() -> Self {
        Self(RefCell::default())
    }

    pub fn get_or_build(&self, hash: Hash, build: impl FnOnce() -> T) -> Arc<T> {
        if let Some(twin) = self.0.borrow().get(&hash).and_then(Weak::upgrade) {
            return twin;
        }
        let value = Arc::new(build());
        let mut known = self.0.borrow_mut();
        if known.len() == known.capacity() {
            known.retain(|_, twin| twin.strong_count() > 0);
        }
        known.insert(hash, Arc::downgrade(&value));
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_shared_only_while_it_is_held() {
        let (twins, hash) = (Twins::new(), blake3::hash(b"a"));
        let first = twins.get_or_build(hash, || 1);
        assert_eq!([*twins.get_or_build(hash, || 2), *twins.get_or_build(blake3::hash(b"b"), || 3)], [1, 3]);
        drop(first);
        assert_eq!(*twins.get_or_build(hash, || 4), 4);
    }
}
