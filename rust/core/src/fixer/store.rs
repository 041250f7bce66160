//! Writes repaired files, and knows where not to.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::source::{self, describe, display};

/// One file to replace or create.
pub(super) struct Change<'a> {
    pub path: PathBuf,
    pub before: Option<&'a [u8]>,
    pub after: &'a [u8],
}

/// Whether `folder` lies in a Hugging Face cache, `blobs` included.
pub(super) fn is_in_hub_cache(folder: &Path) -> bool {
    let is_cached_repo = |folder: &Path| {
        folder.file_name().is_some_and(|name| display(name).contains("--")) && folder.join(source::SNAPSHOTS).is_dir()
    };
    folder.canonicalize().is_ok_and(|resolved| resolved.ancestors().any(is_cached_repo))
}

pub(super) fn is_in_mirror(folder: &Path) -> bool {
    folder.canonicalize().is_ok_and(|resolved| resolved.ancestors().any(|repo| repo.join(source::INDEX_FILE).is_file()))
}

/// Writes every change beside its file, and only then renames each into place. `roots` are the paths the user gave.
pub(super) fn write_all(changes: &[Change], roots: &[PathBuf]) -> Result<(), String> {
    let failure =
        |change: &Change, error: &io::Error| format!("cannot write {}: {}", display(&change.path), describe(error));
    let mut staged = Vec::new();
    for change in changes {
        if let Some(link) = link_on_the_way(&change.path, roots) {
            return Err(format!("{} is a link, and fixes are never written through one", display(link)));
        }
        staged.push(stage(change).map_err(|error| failure(change, &error))?);
    }
    for change in changes {
        if fs::read(&change.path).ok().as_deref() != change.before {
            return Err(format!("{} changed while it was being fixed", display(&change.path)));
        }
    }
    for (change, file) in changes.iter().zip(staged) {
        file.persist(&change.path).map_err(|failed| failure(change, &failed.error))?;
    }
    Ok(())
}

/// A link from the given path down to the file. Links above that path, such as `/tmp` on macOS, do not count.
fn link_on_the_way<'a>(file: &'a Path, roots: &[PathBuf]) -> Option<&'a Path> {
    let is_given = |path: &&Path| *path == file || roots.iter().any(|root| plain(path).starts_with(plain(root)));
    file.ancestors().take_while(is_given).find(|path| plain(path).is_symlink())
}

/// Without `.` parts and a final slash, which would make the system follow a link.
fn plain(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != std::path::Component::CurDir).collect()
}

fn stage(change: &Change) -> io::Result<NamedTempFile> {
    let existing = change.before.map(|_| fs::metadata(&change.path)).transpose()?;
    if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    let mut builder = tempfile::Builder::new();
    // The umask narrows this, as it does for any new file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.prefix(".scanner-fix-").tempfile_in(change.path.parent().unwrap_or(Path::new(".")))?;
    if let Some(metadata) = existing {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away. Anyone else keeps it, as with any editor that saves by renaming.
            let _ = fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        }
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.as_file_mut().write_all(change.after)?;
    file.as_file().sync_all()?;
    Ok(file)
}
