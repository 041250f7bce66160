//! The steps that rewrite a text before it is split.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::shared::Replace;
use super::tree::{Step, Steps};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum Normalizer {
    #[serde(rename = "BertNormalizer")]
    Bert(BertNormalizer),
    ByteLevel,
    Lowercase,
    #[serde(rename = "NFC")]
    Nfc,
    #[serde(rename = "NFD")]
    Nfd,
    #[serde(rename = "NFKC")]
    Nfkc,
    #[serde(rename = "NFKD")]
    Nfkd,
    Nmt,
    Precompiled {
        /// SentencePiece's table of replacements, in base64. It is shared, as real ones take 300 KB.
        #[serde(rename = "precompiled_charsmap")]
        charsmap: Arc<str>,
    },
    Prepend {
        prepend: String,
    },
    Replace(Replace),
    Strip {
        strip_left: bool,
        strip_right: bool,
    },
    StripAccents,
    #[serde(untagged, skip_deserializing)]
    Unknown(Value),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BertNormalizer {
    pub clean_text: bool,
    pub handle_chinese_chars: bool,
    /// `None` follows `lowercase`.
    pub strip_accents: Option<bool>,
    pub lowercase: bool,
}

impl Step for Normalizer {
    const LIST: &'static str = "normalizers";
    const TYPES_BY_FIELDS: &'static [(&'static str, &'static [&'static str])] = &[
        ("BertNormalizer", &["clean_text", "handle_chinese_chars", "lowercase"]),
        ("Strip", &["strip_left", "strip_right"]),
        ("Precompiled", &["precompiled_charsmap"]),
        ("Replace", &["pattern", "content"]),
        ("Prepend", &["prepend"]),
    ];

    fn unknown(spelled: Value) -> Self {
        Self::Unknown(spelled)
    }
}

impl Normalizer {
    pub fn as_bert(&self) -> Option<BertNormalizer> {
        if let Self::Bert(options) = self { Some(*options) } else { None }
    }
}

impl Steps<Normalizer> {
    /// The first character map that is not inside a nested sequence, which is as far as a class looks for one.
    pub fn charsmap(&self) -> Option<&str> {
        let outermost = if let Self::Sequence(inner) = self { inner } else { std::slice::from_ref(self) };
        outermost.iter().find_map(|step| match step {
            Self::One(Normalizer::Precompiled { charsmap }) => Some(&**charsmap),
            _ => None,
        })
    }

    pub fn lowercases(&self) -> bool {
        self.iter().any(|step| {
            matches!(step, Normalizer::Lowercase | Normalizer::Bert(BertNormalizer { lowercase: true, .. }))
        })
    }
}
