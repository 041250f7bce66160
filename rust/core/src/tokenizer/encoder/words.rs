//! Turns words into ids.

use super::bpe::Bpe;
use super::splitter::Piece;
use super::unigram::Unigram;
use crate::tokenizer::steps::Model;
use crate::tokenizer::{Pipeline, Vocabulary};

/// A pipeline's model. It costs nothing until a word is encoded.
pub struct WordEncoder<'a> {
    vocabulary: &'a Vocabulary,
    unknown_id: Option<u32>,
    method: Method<'a>,
}

enum Method<'a> {
    Bpe(Bpe<'a>),
    Unigram(Unigram<'a>),
    WordPiece {
        prefix: &'a str,
        max_word_chars: u64,
    },
    WordLevel,
    /// The library refuses to build the model.
    Unknown,
}

impl<'a> WordEncoder<'a> {
    pub fn new(pipeline: &'a Pipeline) -> Self {
        let vocabulary = &*pipeline.vocabulary;
        let unknown_id = match &pipeline.model {
            Model::Unigram { unk_id, .. } => unk_id.and_then(|id| id.try_into().ok()),
            model => model.unk_token().and_then(|token| vocabulary.id(token)),
        };
        let method = match &pipeline.model {
            Model::Bpe(options) => Method::Bpe(Bpe::new(options, vocabulary, &pipeline.merges)),
            Model::Unigram { byte_fallback, .. } => {
                Method::Unigram(Unigram::new(vocabulary, pipeline.rounding(), unknown_id, *byte_fallback))
            }
            Model::WordPiece { prefix, max_word_chars, .. } => {
                Method::WordPiece { prefix, max_word_chars: *max_word_chars }
            }
            Model::WordLevel { .. } => Method::WordLevel,
            Model::Unknown => Method::Unknown,
        };
        Self { vocabulary, unknown_id, method }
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
        let known = match &self.method {
            Method::Bpe(bpe) => return bpe.encode(word),
            Method::Unigram(unigram) => return unigram.encode(word),
            Method::WordPiece { max_word_chars, .. } if word.chars().count() as u64 > *max_word_chars => None,
            Method::WordPiece { prefix, .. } => self.word_pieces(word, prefix),
            Method::WordLevel => self.vocabulary.id(word).map(|id| vec![id]),
            Method::Unknown => None,
        };
        known.or_else(|| Some(vec![self.unknown_id?]))
    }

    pub fn unknown_id(&self) -> Option<u32> {
        self.unknown_id
    }

    /// Each merge of a BPE model as the ids of its result and its halves, by rank. Other models have none.
    pub fn all_merges(&self) -> Vec<[u32; 3]> {
        if let Method::Bpe(bpe) = &self.method { bpe.all_merges() } else { Vec::new() }
    }

    /// The longest known piece each time, or `None` if the word is unknown.
    fn word_pieces(&self, word: &str, continuing: &str) -> Option<Vec<u32>> {
        let (mut ids, mut rest) = (Vec::new(), word);
        while !rest.is_empty() {
            let prefix = if ids.is_empty() { "" } else { continuing };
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
