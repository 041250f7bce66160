//! No template crashes, hangs or exhausts memory in the guard, the compiler or the probes.
#![no_main]

use std::sync::LazyLock;

use scanner_core::{engine, template};

libfuzzer_sys::fuzz_target!(|source: &str| {
    // The guard's limits assume the stack of a scan's worker.
    static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| engine::pool(Some(1)).unwrap());
    POOL.install(|| template::exercise(source));
});
