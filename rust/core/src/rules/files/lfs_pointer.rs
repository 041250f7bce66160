use super::unreadable::report_damage;
use crate::files::DamageKind;
use crate::rules::{Context, Report};

rule! {
    /// A file is a Git LFS pointer, not the file itself.
    ///
    /// ## What it does
    /// Finds the three-line stand-in that Git leaves when a repository is cloned without Git LFS.
    ///
    /// ## Why it is bad
    /// The load raises an error that does not name the cause. A pointer in place of vocab.txt or a chat template raises
    /// nothing: its lines become the vocabulary or the prompt. A pointer that the selected releases never open is a
    /// warning, since other programs may open it.
    ///
    /// ## Example
    /// ```text
    /// version https://git-lfs.github.com/spec/v1
    /// oid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393
    /// size 17209920
    /// ```
    ///
    /// Run `git lfs pull` in the clone.
    name: "lfs-pointer",
    severity: Error,
}

fn check(context: &Context, report: &mut Report) {
    report_damage(context, report, |kind| kind == DamageKind::LfsPointer);
}
