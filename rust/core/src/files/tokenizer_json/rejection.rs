//! Why the tokenizers library refuses a tokenizer.json.

use crate::text::wording::quoted;

/// A part of tokenizer.json. Model classes in v5 hand only some parts to the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The file as a whole: JSON that only Python reads, or an unknown key or version.
    Document,
    Truncation,
    Padding,
    AddedTokens,
    Normalizer,
    PreTokenizer,
    PostProcessor,
    Decoder,
    /// The model's type and options, or its absence.
    Model,
    Vocabulary,
    Merges,
}

/// One reason why `tokenizers.Tokenizer.from_file` raises.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    pub part: Part,
    pub pointer: String,
    /// A whole clause: "the normalizer has the unknown type `Foo`".
    pub message: String,
}

impl Rejection {
    pub(super) fn new(part: Part, pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self { part, pointer: pointer.into(), message: message.into() }
    }
}

/// A value from the file, for a message.
pub(super) fn shown(value: &serde_json::Value) -> String {
    value.as_str().map_or_else(|| quoted(&value.to_string()), quoted)
}
