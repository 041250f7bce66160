//! Static checks for Hugging Face tokenizer files.

#![forbid(unsafe_code)]

mod cache;
mod drift;
pub mod engine;
mod excerpt;
pub mod files;
pub mod finding;
pub mod fix;
pub mod fixer;
pub mod fleet;
pub mod json;
pub mod limits;
pub mod loader;
pub mod rows;
pub mod rules;
mod secrets;
pub mod settings;
pub mod shard;
pub mod source;
mod step;
pub mod template;
mod wording;

pub use settings::UsageError;
