//! Turns words into ids.

use super::Piece;
use super::bpe::Bpe;
use super::unigram::Unigram;
use crate::compare::canonical::{Form, ModelOptions};
use crate::files::{Algorithm, Vocabulary};
use crate::tokenizer::step::byte_token;

pub(in crate::compare) struct Model<'a> {
    options: ModelOptions<'a>,
    vocabulary: &'a Vocabulary,
    pub bpe: Bpe<'a>,
    unigram: Unigram<'a>,
}

impl<'a> Model<'a> {
    /// It costs nothing until a word is encoded.
    pub fn new(form: &Form<'a>) -> Self {
        let (options, vocabulary) = (form.model, form.vocabulary());
        let bpe = Bpe::new(options, vocabulary, &form.pipeline.merges);
        Self { options, vocabulary, bpe, unigram: Unigram::new(options, vocabulary) }
    }

    /// `None` where the library raises, for want of an unknown token.
    pub fn encode(&self, pieces: &[Piece]) -> Option<Vec<u32>> {
        let mut ids = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Added(id) => ids.push(*id),
                Piece::Word(word) => ids.extend(self.encode_word(word)?),
            }
        }
        Some(ids)
    }

    pub fn encode_word(&self, word: &str) -> Option<Vec<u32>> {
        let known = match self.options.algorithm {
            Algorithm::Bpe => return self.bpe.encode(word),
            Algorithm::Unigram => return self.unigram.encode(word),
            Algorithm::WordPiece => self.word_pieces(word),
            Algorithm::WordLevel => self.vocabulary.id(word).map(|id| vec![id]),
        };
        known.or_else(|| Some(vec![self.unknown_id()?]))
    }

    pub fn unknown_id(&self) -> Option<u32> {
        let by_name = || self.vocabulary.id(self.options.unk_token?);
        self.options.unk_id.and_then(|id| id.try_into().ok()).or_else(by_name)
    }

    /// The longest known piece each time, or `None` if the word is unknown.
    fn word_pieces(&self, word: &str) -> Option<Vec<u32>> {
        if word.chars().count() as u64 > self.options.max_word_chars {
            return None;
        }
        let (mut ids, mut rest) = (Vec::new(), word);
        while !rest.is_empty() {
            let prefix = if ids.is_empty() { "" } else { self.options.prefix };
            let mut piece = [prefix, rest].concat();
            let id = loop {
                if piece.len() == prefix.len() {
                    return None;
                }
                match self.vocabulary.id(&piece) {
                    Some(id) => break id,
                    None => piece.pop(),
                };
            };
            ids.push(id);
            rest = &rest[piece.len() - prefix.len()..];
        }
        Some(ids)
    }
}

/// The ids of the tokens that spell `text` byte by byte, if the vocabulary has them all.
pub(super) fn byte_ids(vocabulary: &Vocabulary, text: &str) -> Option<Vec<u32>> {
    text.bytes().map(|byte| vocabulary.id(&byte_token(byte))).collect()
}
