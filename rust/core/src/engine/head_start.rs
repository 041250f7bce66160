//! Checks finished folders while a crawl still waits for the network, so that its scan finds most rows ready.
//!
//! The scan is about a tenth of a cold crawl, and this moves it to a core that would be idle. A busy machine gains
//! nothing. docs/performance.md has the figures.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::{Checker, catch_panic, pool, scan_one};
use crate::limits::ROWS_AHEAD;
use crate::report::rows::{Scanned, Status};
use crate::settings::{Settings, UsageError};
use crate::source::{self, Candidate, Input};

/// One thread, which ends by itself after `stop` or a drop. Nothing waits for it.
#[derive(Debug)]
pub struct HeadStart {
    folders: Sender<PathBuf>,
    shared: Arc<Shared>,
}

#[derive(Debug, Default)]
struct Shared {
    ready: Mutex<Ready>,
    stopped: AtomicBool,
}

type Ready = HashMap<(String, Option<PathBuf>), Scanned>;

impl HeadStart {
    /// The scan that takes the rows must have the same settings.
    pub fn begin(settings: Settings) -> Result<Self, UsageError> {
        let (folders, queue) = mpsc::channel();
        let shared = Arc::new(Shared::default());
        let for_worker = Arc::clone(&shared);
        // Whatever a panic leaves undone, the scan does and reports.
        pool(Some(1))?.spawn(move || drop(catch_panic(|| for_worker.work(&queue, &settings))));
        Ok(Self { folders, shared })
    }

    /// The folder must not change between now and the scan.
    pub fn add(&self, folder: PathBuf) {
        // The worker is gone once it holds enough rows.
        let _ = self.folders.send(folder);
    }

    pub fn stop(&self) {
        self.shared.stopped.store(true, Ordering::Relaxed);
        // Wakes the worker.
        self.add(PathBuf::new());
    }

    pub(super) fn take(&self, candidate: &Candidate) -> Option<Scanned> {
        self.shared.ready().remove(&(candidate.name.clone(), candidate.path.clone()))
    }
}

impl Drop for HeadStart {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Shared {
    fn work(&self, queue: &Receiver<PathBuf>, settings: &Settings) {
        // Downloads come first. Only Linux gives each thread a priority of its own.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(15);
        let checker = Checker::new(settings);
        let is_wanted = || !self.stopped.load(Ordering::Relaxed);
        let found = queue.iter().take_while(|_| is_wanted());
        let found =
            found.flat_map(|folder| source::discover(&[Input::Path(folder)], &self.stopped).unwrap_or_default());
        let mut rows = 0;
        for candidate in found.take_while(|_| is_wanted()) {
            let scanned = scan_one(&candidate, &checker);
            // At this priority, a time limit may have been met that the scan would not meet.
            if scanned.tokenizer.status == Status::Checked {
                rows += 1 + scanned.verdicts.len() + scanned.findings.len() + scanned.added_tokens.len();
                self.ready().insert((candidate.name, candidate.path), scanned);
            }
            if rows >= ROWS_AHEAD {
                return;
            }
        }
    }

    fn ready(&self) -> MutexGuard<'_, Ready> {
        self.ready.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use super::*;
    use crate::engine;
    use crate::settings::Options;

    #[test]
    fn a_scan_takes_the_rows_that_are_ready_and_makes_the_rest() {
        let settings = || Settings::new(&Options::default()).unwrap();
        let root = tempfile::tempdir().unwrap();
        let config = root.path().join("tokenizer_config.json");
        std::fs::write(&config, r#"{"tokenizer_class": "Early"}"#).unwrap();
        let head_start = HeadStart::begin(settings()).unwrap();
        head_start.add(root.path().join("missing"));
        head_start.add(root.path().to_owned());
        while head_start.shared.ready().is_empty() {
            std::thread::yield_now();
        }

        std::fs::write(&config, r#"{"tokenizer_class": "Late"}"#).unwrap();
        let inputs = [Input::Path(root.path().to_owned())];
        let scan = || {
            let (pack, poll) = (|rows: &[Scanned]| format!("{rows:?}"), |_, _| ControlFlow::<()>::Continue(()));
            engine::scan(&inputs, &settings(), Some(&head_start), pack, poll).unwrap().batches.concat()
        };
        assert!(scan().contains("Early"));
        assert!(scan().contains("Late"));
    }
}
