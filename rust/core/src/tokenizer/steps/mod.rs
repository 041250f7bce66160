//! The steps of a pipeline as typed values. Each is read from, and written in, the spelling of tokenizer.json.

mod decoder;
mod model;
mod normalizer;
mod post_processor;
mod pre_tokenizer;
mod shared;
#[cfg(test)]
mod tests;
mod tree;

pub use decoder::Decoder;
pub use model::{Algorithm, BpeOptions, Model};
pub use normalizer::{BertNormalizer, Normalizer};
pub use post_processor::{PostProcessor, SpecialToken, Template, TemplatePiece, Text};
pub use pre_tokenizer::{Behavior, PreTokenizer, Split};
pub use shared::{ByteLevel, Metaspace, Pattern, PrependScheme, REGEX_SYNTAX, Replace, literal_regex};
pub use tree::{Step, Steps};
