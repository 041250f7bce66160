//! Static checks for Hugging Face tokenizer files.
pub mod files;
pub mod fix;
pub mod json;
pub mod limits;
