//! What one release does with one folder, and why.

use compact_str::CompactString;

use super::model_config::Invalid;
use super::{Effective, Release};

#[derive(Debug, Clone)]
pub struct Outcome {
    pub release: &'static Release,
    pub verdict: Verdict,
    /// The class that the release picks. The `verdicts` table shows it only where the load returns.
    pub class: Option<&'static str>,
    /// Everything that stands in the way of `loads`, the one that raises first at the front.
    pub causes: Vec<Cause>,
    pub remote_code: RemoteCode,
    /// Present where the verdict is `loads` or `unusable`, or `unknown` because files were left unseen.
    pub tokenizer: Option<Effective>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Loads,
    Unknown,
    Unusable,
    RemoteCode,
    Fails,
}

/// What the release does about an `auto_map` entry for `AutoTokenizer`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RemoteCode {
    /// It sees none.
    None,
    /// It uses a built-in class in its place, without a word.
    Skipped,
    /// It raises unless the code is trusted. This may also be config.json's `AutoConfig` entry.
    Required,
}

/// One reason why a load raises, gives a useless tokenizer, or cannot be predicted.
#[derive(Debug, Clone, PartialEq)]
pub struct Cause {
    pub kind: CauseKind,
    pub verdict: Verdict,
    pub file: CompactString,
    /// A JSON pointer into `file`.
    pub pointer: Option<String>,
    /// The fault in the user's terms, naming no release.
    pub reason: String,
    /// With [`CauseKind::InvalidModelConfig`], the fault and its remedy.
    pub invalid: Option<Box<Invalid>>,
}

/// Each kind is explained by one rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CauseKind {
    /// The release reads a file that is not valid JSON, not an object, or not a SentencePiece model.
    DamagedFile,
    /// The `tokenizers` library refuses the part of tokenizer.json, or the merges, that it is given.
    RejectedByLibrary,
    /// `AutoConfig` raises on config.json.
    InvalidModelConfig,
    RemoteCode,
    InvalidAutoMap,
    /// The named class is not in this release, or is no tokenizer.
    UnknownClass,
    /// Neither a class nor a known model type is named.
    NoClass,
    /// The class cannot work with this kind of vocabulary.
    ClassMismatch,
    MissingVocabulary,
    /// A setting makes the release ignore tokenizer.json and convert the vocabulary files.
    FromSlow,
    StaleFilePath,
    MergesAsPairs,
    ExtraSpecialTokens,
    InvalidSpecialToken,
    InvalidAddedToken,
    InvalidSetting,
    KeyShadowsMethod,
    /// It loads, and then raises on plain text.
    EncodingRaises,
    /// The class needs a package beyond sentencepiece, protobuf and tiktoken, or is not modelled.
    NotModelled,
    /// Files that would settle it were left unseen on purpose.
    Unseen,
}

impl Verdict {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Loads => "loads",
            Self::Unknown => "unknown",
            Self::Unusable => "unusable",
            Self::RemoteCode => "remote-code",
            Self::Fails => "fails",
        }
    }
}

impl Outcome {
    /// The `reason` column.
    pub fn reason(&self) -> Option<&str> {
        self.causes.iter().find(|cause| cause.verdict == self.verdict).map(|cause| cause.reason.as_str())
    }

    /// The `class` column.
    pub fn loaded_class(&self) -> Option<&'static str> {
        self.class.filter(|_| matches!(self.verdict, Verdict::Loads | Verdict::Unusable))
    }

    /// The tokenizer, if it loads and works.
    pub fn working(&self) -> Option<&Effective> {
        self.tokenizer.as_ref().filter(|_| self.verdict == Verdict::Loads)
    }

    pub fn causes_of(&self, kind: CauseKind) -> impl Iterator<Item = &Cause> {
        self.causes.iter().filter(move |cause| cause.kind == kind)
    }
}
