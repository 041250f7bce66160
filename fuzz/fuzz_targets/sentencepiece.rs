//! Any bytes are a model whose pieces can all be found again, or a diagnosed file.
#![no_main]

use scanner_core::files::{File, Kind, Summary};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(Summary::SentencePiece(File::Read(model))) = Kind::SentencePiece.summarize(bytes) {
        let vocabulary = &model.vocabulary;
        assert_eq!(model.piece_types.len(), vocabulary.len());
        assert_eq!(vocabulary.scores().len(), vocabulary.len());
        for (piece, _) in vocabulary.iter() {
            assert_eq!(vocabulary.id(piece).and_then(|id| vocabulary.token(id)), Some(piece));
        }
    }
});
