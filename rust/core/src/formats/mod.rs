//! File formats: bytes in, owned values out.

pub mod json;
pub mod sentencepiece;
