//! One release's attempt at one folder, which collects the causes as it goes.

use super::behaviour::{Behaviour, Generation};
use super::data::ReleaseData;
use super::{Cause, CauseKind, Release, Verdict};
use crate::files::{File, Folder, TokenizerConfig, names};
use crate::json::{self, Value};
use crate::limits::FINDINGS_PER_FILE;

const ONLY_CONFIG: &str = "only tokenizer_config.json was read";

#[derive(Clone)]
pub(super) struct Attempt<'a> {
    pub folder: &'a Folder,
    pub release: &'static Release,
    pub behaviour: &'static Behaviour,
    pub data: &'static ReleaseData,
    /// tokenizer_config.json, or what its author meant, so that the faults behind the damage are found too.
    pub config: Option<&'a TokenizerConfig>,
    pub causes: Vec<Cause>,
    /// Whether the load returns `False` in place of a tokenizer.
    pub returns_false: bool,
}

impl<'a> Attempt<'a> {
    pub fn new(folder: &'a Folder, release: &'static Release) -> Self {
        let config = folder.tokenizer_config.content().map(|config| &**config);
        Self {
            folder,
            release,
            behaviour: &release.behaviour,
            data: release.data(),
            config,
            causes: Vec::new(),
            returns_false: false,
        }
    }

    pub fn has_backends(&self) -> bool {
        self.behaviour.generation == Generation::Backends
    }

    /// A key of tokenizer_config.json.
    pub fn setting(&self, key: &str) -> Option<&'a Value> {
        self.config?.get(key)
    }

    /// A key of tokenizer_config.json, unless it is null.
    pub fn given(&self, key: &str) -> Option<&'a Value> {
        self.setting(key).filter(|value| !value.is_null())
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.setting(key).is_some_and(Value::is_truthy)
    }

    pub fn note(&mut self, verdict: Verdict, kind: CauseKind, place: Place, reason: impl Into<String>) {
        self.add(place.cause(verdict, kind, reason));
    }

    pub fn add(&mut self, cause: Cause) {
        // Past the limit on findings, more causes would only make this search quadratic.
        if self.causes.len() <= FINDINGS_PER_FILE && !self.causes.contains(&cause) {
            self.causes.push(cause);
        }
    }

    pub fn fail(&mut self, kind: CauseKind, place: Place, reason: impl Into<String>) {
        self.note(Verdict::Fails, kind, place, reason);
    }

    /// Notes that files were left unseen.
    pub fn unseen(&mut self, file: &str) {
        if !self.causes.iter().any(|cause| cause.kind == CauseKind::Unseen) {
            let reason = if self.folder.complete { [file, " was not read"].concat() } else { ONLY_CONFIG.to_owned() };
            self.note(Verdict::Unknown, CauseKind::Unseen, Place::file(file), reason);
        }
    }

    /// Reads a file as the release does, which raises if it is damaged.
    pub fn open<T>(&mut self, name: &str, file: &'a File<T>) -> Option<&'a T> {
        if let Some(damage) = file.damage() {
            self.fail(CauseKind::DamagedFile, Place::file(name), format!("{name} {}", damage.description));
        } else if file.is_unseen() {
            self.unseen(name);
        }
        file.content().map(|content| &**content)
    }

    /// Whether a file's root is the object that the release takes it for.
    pub fn expect_object(&mut self, name: &str, root: &Value) -> bool {
        let is_object = root.as_object().is_some();
        if !is_object {
            self.fail(
                CauseKind::DamagedFile,
                Place::file(name),
                format!("{name} holds {}, not an object", root.kind()),
            );
        }
        is_object
    }

    pub fn raises(&self) -> bool {
        matches!(self.verdict(), Verdict::Fails | Verdict::RemoteCode)
    }

    /// The first cause that raises decides. Otherwise a doubt outweighs a tokenizer that seems unusable.
    pub fn verdict(&self) -> Verdict {
        let verdicts = || self.causes.iter().map(|cause| cause.verdict);
        let raised = verdicts().find(|verdict| matches!(verdict, Verdict::Fails | Verdict::RemoteCode));
        raised.or_else(|| verdicts().min()).unwrap_or(Verdict::Loads)
    }
}

/// Where a cause lies.
#[derive(Clone)]
pub(super) struct Place<'a> {
    pub file: &'a str,
    pub pointer: Option<String>,
}

impl<'a> Place<'a> {
    pub fn file(file: &'a str) -> Self {
        Self { file, pointer: None }
    }

    pub fn pointer(file: &'a str, pointer: impl Into<String>) -> Self {
        Self { file, pointer: Some(pointer.into()) }
    }

    pub fn key(file: &'a str, key: &str) -> Self {
        Self::pointer(file, json::pointer([key]))
    }

    /// A key of tokenizer_config.json.
    pub fn setting(key: &str) -> Self {
        Self::key(names::TOKENIZER_CONFIG, key)
    }

    pub fn cause(self, verdict: Verdict, kind: CauseKind, reason: impl Into<String>) -> Cause {
        Cause { kind, verdict, file: self.file.into(), pointer: self.pointer, reason: reason.into(), invalid: None }
    }

    pub fn child(&self, segment: &str) -> Self {
        Self::pointer(self.file, self.pointer.clone().unwrap_or_default() + &json::pointer([segment]))
    }
}
