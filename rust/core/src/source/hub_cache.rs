//! The layout of a Hugging Face cache: `models--ORG--NAME/snapshots/COMMIT/...`, with `refs/main` naming one commit.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::display;

pub(crate) const SNAPSHOTS: &str = "snapshots";
const LONGEST_REF: u64 = 256;

#[derive(Debug)]
pub(super) struct CachedRepo {
    pub id: String,
    pub main: Option<String>,
}

impl CachedRepo {
    /// The repository that `folder`, whose own name is `name`, stands for.
    pub fn at(folder: &Path, name: &str) -> Option<Self> {
        let (kind, id) = name.split_once("--")?;
        let id = match kind {
            "models" => id.replace("--", "/"),
            "datasets" | "spaces" => format!("{kind}/{}", id.replace("--", "/")),
            _ => return None,
        };
        // A repository that was only probed has `.no_exist`, full of empty files with real names, and no snapshot.
        let is_cache = [SNAPSHOTS, ".no_exist"].iter().any(|part| folder.join(part).is_dir());
        is_cache.then(|| Self { id, main: main_commit(folder) })
    }

    /// The repository that holds a resolved path, and the rest of the path below its `snapshots`.
    pub fn around(path: &Path) -> Option<(Self, PathBuf)> {
        path.ancestors().filter(|folder| folder.ends_with(SNAPSHOTS)).find_map(|snapshots| {
            let folder = snapshots.parent()?;
            let repo = Self::at(folder, &display(folder.file_name()?))?;
            Some((repo, path.strip_prefix(snapshots).ok()?.to_owned()))
        })
    }
}

fn main_commit(folder: &Path) -> Option<String> {
    let path = folder.join("refs").join("main");
    let mut commit = String::new();
    // Opening a pipe would block.
    path.is_file().then(|| fs::File::open(&path))?.ok()?.take(LONGEST_REF).read_to_string(&mut commit).ok()?;
    Some(commit.trim().to_owned())
}
