//! Static checks for Hugging Face tokenizer files.
