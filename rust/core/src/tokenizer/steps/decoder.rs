//! The steps that turn tokens back into text.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::shared::{ByteLevel, Metaspace, Replace};
use super::tree::Step;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum Decoder {
    #[serde(rename = "BPEDecoder")]
    Bpe {
        suffix: String,
    },
    ByteFallback,
    ByteLevel(ByteLevel),
    #[serde(rename = "CTC")]
    Ctc {
        pad_token: String,
        word_delimiter_token: String,
        cleanup: bool,
    },
    Fuse,
    Metaspace(Metaspace),
    Replace(Replace),
    Strip {
        content: char,
        start: usize,
        stop: usize,
    },
    WordPiece {
        prefix: String,
        cleanup: bool,
    },
    #[serde(untagged, skip_deserializing)]
    Unknown(Value),
}

impl Step for Decoder {
    const LIST: &'static str = "decoders";
    const TYPES_BY_FIELDS: &'static [(&'static str, &'static [&'static str])] = &[
        ("BPEDecoder", &["suffix"]),
        ("WordPiece", &["prefix", "cleanup"]),
        ("CTC", &["pad_token", "word_delimiter_token", "cleanup"]),
        ("Replace", &["pattern", "content"]),
        ("Strip", &["content", "start", "stop"]),
    ];

    fn unknown(spelled: Value) -> Self {
        Self::Unknown(spelled)
    }
}
