//! Keeps the workers of one scan from all holding large files at once.

use std::sync::{Condvar, Mutex, PoisonError};

/// Caps the bytes that the workers hold at once.
#[derive(Debug)]
pub(super) struct Budget {
    capacity: u64,
    used: Mutex<u64>,
    freed: Condvar,
}

#[derive(Debug)]
pub(super) struct Lease<'a> {
    budget: &'a Budget,
    bytes: u64,
}

impl Budget {
    pub fn new(capacity: u64) -> Self {
        Self { capacity, used: Mutex::new(0), freed: Condvar::new() }
    }

    /// Waits for room. More than the whole budget is granted to one worker alone. A worker holds one lease at most.
    pub fn lease(&self, bytes: u64) -> Lease<'_> {
        let bytes = bytes.min(self.capacity);
        let used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.freed.wait_while(used, |used| *used + bytes > self.capacity);
        *waited.unwrap_or_else(PoisonError::into_inner) += bytes;
        Lease { budget: self, bytes }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        *self.budget.used.lock().unwrap_or_else(PoisonError::into_inner) -= self.bytes;
        self.budget.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use super::*;

    #[test]
    fn leases_never_pass_the_budget() {
        let (budget, held) = (Budget::new(100), AtomicU64::new(0));
        std::thread::scope(|scope| {
            for bytes in [60, 60, 30, 500, 10, 90] {
                let (budget, held) = (&budget, &held);
                scope.spawn(move || {
                    for _ in 0..50 {
                        let lease = budget.lease(bytes);
                        assert!(held.fetch_add(lease.bytes, Ordering::SeqCst) + lease.bytes <= 100);
                        std::thread::yield_now();
                        held.fetch_sub(lease.bytes, Ordering::SeqCst);
                    }
                });
            }
        });
    }
}
