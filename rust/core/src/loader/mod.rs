//! What `AutoTokenizer.from_pretrained` does with a folder, release by release.

pub mod behaviour;
mod effective;
pub mod model_config;
mod outcome;
mod release;

pub use effective::{Added, Backend, Effective, MergeList, Named, Origin, Pipeline, PythonBackend, Side, Source, Step};
pub use outcome::{Cause, CauseKind, ChosenBy, Outcome, RemoteCode, Verdict};
pub use release::{RELEASES, Release};

use crate::files::Folder;

pub fn load(_folder: &Folder, release: &'static Release) -> Outcome {
    Outcome {
        release,
        verdict: Verdict::Unknown,
        class: None,
        chosen_by: ChosenBy::Fallback,
        causes: Vec::new(),
        remote_code: RemoteCode::None,
        tokenizer: None,
    }
}
