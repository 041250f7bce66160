//! Reads one release's records, and keeps track of the releases that would have given the same answers.

use std::cell::Cell;

use serde::Deserialize;

use super::pool::{History, Pool};
use super::release::Release;
use super::release_set::ReleaseSet;

/// A load that reads a release only through this has the same outcome on every release that still agrees at its end.
/// Each read narrows that set, so the loader tests the folder first and reads a switch only where it matters.
pub struct Facts {
    release: &'static Release,
    agreeing: Cell<ReleaseSet>,
}

impl Facts {
    pub fn of(release: &'static Release) -> Self {
        Self { release, agreeing: Cell::new(!ReleaseSet::NONE) }
    }

    /// Whether `other` has the same records as all that were read so far.
    pub fn hold_for(&self, other: &Release) -> bool {
        self.agreeing.get().has(other.place)
    }

    pub(super) fn read<T: Deserialize<'static>>(&self, history: &'static History<T>) -> Option<&'static T> {
        let (record, holders) = history.in_release(self.release);
        self.agreeing.set(self.agreeing.get() & holders);
        record
    }

    pub(super) fn look_up<T: Deserialize<'static>>(&self, pool: &'static Pool<T>, key: &str) -> Option<&'static T> {
        self.read(pool.histories().get(key)?)
    }

    /// The keys that pass the test and that the release has, in no order.
    pub(super) fn keys_where<T: Deserialize<'static>>(
        &self,
        pool: &'static Pool<T>,
        test: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = &'static str> {
        let found = pool.histories().iter().filter(move |(key, history)| test(key) && self.read(history).is_some());
        found.map(|(key, _)| *key)
    }
}
