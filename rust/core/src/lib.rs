//! Static checks for Hugging Face tokenizer files.

pub mod drift;
pub mod engine;
pub mod excerpt;
pub mod files;
pub mod finding;
pub mod fix;
pub mod json;
pub mod limits;
pub mod loader;
pub mod rows;
pub mod rules;
pub mod secrets;
pub mod settings;
pub mod shard;
pub mod source;
pub mod template;
pub mod wording;

pub use settings::UsageError;
