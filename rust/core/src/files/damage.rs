//! Why a file cannot be read, and what its author meant.

use std::sync::Arc;

use super::sentencepiece::ModelError;
use crate::json::SyntaxError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DamageKind {
    Empty,
    LfsPointer,
    CutShort,
    /// A tiktoken rank file under a SentencePiece name. Some releases convert those.
    Tiktoken,
    Syntax,
}

#[derive(Clone, Debug)]
pub struct Damage {
    pub kind: DamageKind,
    /// What is wrong, as a phrase that follows the file's name: "is a Git LFS pointer, not the file itself".
    pub description: String,
    /// Where it first shows, in bytes.
    pub offset: usize,
    /// The file without the damage, with its line numbers kept.
    pub recovered_text: Option<Arc<str>>,
}

pub(super) fn of_json(_bytes: &[u8], error: &SyntaxError) -> Damage {
    let kind = if error.cut_short { DamageKind::CutShort } else { DamageKind::Syntax };
    Damage { kind, description: format!("is not JSON: {}", error.message), offset: error.offset, recovered_text: None }
}

pub(super) fn of_text(_bytes: &[u8], offset: usize) -> Damage {
    Damage { kind: DamageKind::Syntax, description: "is not UTF-8".into(), offset, recovered_text: None }
}

pub(super) fn of_model(_bytes: &[u8], _error: ModelError) -> Damage {
    Damage {
        kind: DamageKind::Syntax,
        description: "is not a SentencePiece model".into(),
        offset: 0,
        recovered_text: None,
    }
}
