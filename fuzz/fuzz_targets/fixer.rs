//! Fixing any folder ends, leaves files that parse, and leaves nothing for a second run.
#![no_main]

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use scanner_core::engine::Checker;
use scanner_core::files::names;
use scanner_core::fixer::{self, Plan};
use scanner_core::report::fix::Safety;
use scanner_core::settings::{Options, Settings};
use scanner_core::source::{Candidate, Content, Entry, EntryKind, Origin};

/// The input is these files in turn, with a form feed after each. An empty part is an absent file.
const FILES: [&str; 7] = [
    names::TOKENIZER_CONFIG,
    names::TOKENIZER_JSON,
    names::MODEL_CONFIG,
    names::GENERATION_CONFIG,
    names::SPECIAL_TOKENS_MAP,
    names::ADDED_TOKENS,
    names::CHAT_TEMPLATE_JINJA,
];

static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings::new(&Options::default()).unwrap());
/// Kept between inputs, as in a scan, so that patterns and templates are compiled once.
static CHECKER: LazyLock<Checker> = LazyLock::new(|| Checker::new(&SETTINGS));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in FILES.iter().zip(bytes.split(|byte| *byte == b'\x0c')).filter(|(_, part)| !part.is_empty()) {
        fs::write(folder.path().join(name), content).unwrap();
    }
    let allowed = if bytes.len() % 2 == 0 { Safety::Safe } else { Safety::Unsafe };

    let Some(first) = plan(folder.path(), allowed).filter(|plan| !plan.applied.is_empty()) else { return };
    for (name, text) in &first.draft.changed {
        assert!(!name.ends_with(".json") || scanner_core::formats::json::parse(text.as_bytes()).is_ok());
        fs::write(folder.path().join(name), text.as_bytes()).unwrap();
    }
    let second = plan(folder.path(), allowed).unwrap();
    assert!(second.draft.changed.is_empty(), "{:?} and then {:?}", first.applied, second.applied);
});

fn plan(folder: &Path, allowed: Safety) -> Option<Plan> {
    let name = |entry: fs::DirEntry| entry.file_name().to_string_lossy().into();
    let entries =
        fs::read_dir(folder).unwrap().map(|entry| Entry { name: name(entry.unwrap()), kind: EntryKind::File });
    let candidate = Candidate {
        name: "fuzzed".into(),
        path: Some(folder.to_owned()),
        origin: Origin::default(),
        content: Content::Folder(entries.collect()),
    };
    fixer::plan(&CHECKER.read(&candidate).ok()?, &CHECKER, allowed).ok()
}
