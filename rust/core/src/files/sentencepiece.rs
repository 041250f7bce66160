//! A SentencePiece model file.

use std::ops::Deref;
use std::sync::Arc;

use crate::formats::sentencepiece::{self, ModelError, Options, PieceType};
use crate::tokenizer::{Vocabulary, VocabularyBuilder};

#[derive(Debug)]
pub struct SentencePiece {
    /// The pieces, with their scores.
    pub vocabulary: Arc<Vocabulary>,
    /// By id.
    pub piece_types: Vec<PieceType>,
    options: Options,
}

impl Deref for SentencePiece {
    type Target = Options;

    fn deref(&self) -> &Options {
        &self.options
    }
}

impl SentencePiece {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, ModelError> {
        let (mut pieces, mut piece_types) = (VocabularyBuilder::with_capacity(0), Vec::new());
        let options = sentencepiece::read(bytes, |piece| {
            pieces.push_scored(piece.text, piece.score.into());
            piece_types.push(piece.piece_type);
        })?;
        Ok(Self { vocabulary: Arc::new(pieces.into_list()), piece_types, options })
    }
}
