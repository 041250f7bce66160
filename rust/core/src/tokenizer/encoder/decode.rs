//! Runs decoders.

use std::sync::Arc;

use tokenizers::{Decoder as _, DecoderWrapper, decoders as library};

use super::halt::{Halt, Room};
use super::regex::Bounded;
use crate::tokenizer::steps::{Decoder, Replace};

pub struct Decoders(pub(super) Vec<Arc<Compiled>>);

pub(super) enum Compiled {
    Library(DecoderWrapper),
    Replace { pattern: Bounded, content: String },
}

impl Compiled {
    pub fn new(step: &Decoder) -> Result<Self, Halt> {
        Ok(Self::Library(match step {
            Decoder::Bpe { suffix } => library::bpe::BPEDecoder::new(suffix.clone()).into(),
            Decoder::ByteFallback => library::byte_fallback::ByteFallback::new().into(),
            &Decoder::ByteLevel(options) => DecoderWrapper::ByteLevel(options.into()),
            Decoder::Ctc { pad_token, word_delimiter_token, cleanup } => {
                library::ctc::CTC::new(pad_token.clone(), word_delimiter_token.clone(), *cleanup).into()
            }
            Decoder::Fuse => library::fuse::Fuse::new().into(),
            &Decoder::Metaspace(options) => DecoderWrapper::Metaspace(options.into()),
            Decoder::Replace(Replace { pattern, content }) => {
                Room::SHORT_TEXT.check(content.len())?;
                return Ok(Self::Replace { pattern: Bounded::new(pattern)?, content: content.clone() });
            }
            &Decoder::Strip { content, start, stop } => library::strip::Strip::new(content, start, stop).into(),
            Decoder::WordPiece { prefix, cleanup } => {
                library::wordpiece::WordPiece::new(prefix.clone(), *cleanup).into()
            }
            Decoder::Unknown(_) => return Err(Halt::Unsupported),
        }))
    }

    fn run(&self, tokens: Vec<String>) -> Result<Vec<String>, Halt> {
        match self {
            // The library's count of the tokens underflows where there are none.
            Self::Library(DecoderWrapper::BPE(_)) if tokens.is_empty() => Ok(tokens),
            Self::Library(DecoderWrapper::Strip(strip)) if tokens.iter().any(|token| overstrips(strip, token)) => {
                Err(Halt::Raises)
            }
            Self::Library(decoder) => Ok(decoder.decode_chain(tokens)?),
            Self::Replace { pattern, content } => tokens.iter().map(|token| pattern.replace(token, content)).collect(),
        }
    }
}

impl Decoders {
    pub fn decode(&self, mut tokens: Vec<String>) -> Result<String, Halt> {
        if self.0.is_empty() {
            return Ok(tokens.join(" "));
        }
        let size = |tokens: &[String]| tokens.iter().map(String::len).sum();
        let room = Room::for_text(size(&tokens));
        for step in &self.0 {
            room.check(size(&tokens))?;
            tokens = step.run(tokens)?;
        }
        Ok(tokens.concat())
    }
}

/// The library panics where the two ends together would strip more than the whole token.
fn overstrips(strip: &library::strip::Strip, token: &str) -> bool {
    let length = token.chars().count();
    strip.stop > length - strip.start.min(length) && token.chars().all(|letter| letter == strip.content)
}
