use crate::files::names;
use crate::rules::{Context, Finding, Report};
use crate::text::wording::quoted;
use crate::tokenizer::steps::{Model, Normalizer, PreTokenizer};
use crate::tokenizer::{Pipeline, Source};

rule! {
    /// The model's unknown token is not in its vocabulary, so a character that it lacks raises.
    ///
    /// ## What it does
    /// Looks up the `unk_token` of a WordPiece, WordLevel or BPE model in the base vocabulary. An added token does not
    /// count. A BPE model that covers every byte never needs it. A Unigram model needs an `unk_id`.
    ///
    /// ## Why it is bad
    /// The tokenizer loads and passes a quick test. The first emoji or foreign letter in real input raises an exception
    /// in place of giving the unknown token.
    ///
    /// ## Example
    /// The vocabulary has `[UNK]`, and tokenizer.json says:
    ///
    /// ```json
    /// { "model": { "type": "WordPiece", "unk_token": "<unk>" } }
    /// ```
    name: "missing-unknown-token",
    severity: Error,
    needs: [Vocabulary],
}

fn check(context: &Context, report: &mut Report) {
    for (release, tokenizer) in context.vocabularies() {
        let Some(pipeline) = tokenizer.pipeline() else { continue };
        if matches!(pipeline.model, Model::Unigram { unk_id: None, .. }) && !is_byte_level(pipeline) {
            let message = "the model has no unknown token, so text with a character that it lacks raises";
            let finding = Finding::new(names::TOKENIZER_JSON, message).at("/model/unk_id");
            report.add(finding.help("Set `unk_id` to the id of the unknown token.").on(release));
        }
        let Some(unknown) = pipeline.model.unk_token() else { continue };
        if pipeline.vocabulary.contains(unknown) || covers_every_byte(pipeline) {
            continue;
        }
        let message = format!(
            "the unknown token {} is not in the vocabulary, so text with a character that it lacks raises",
            quoted(unknown)
        );
        let written = context.folder.tokenizer_json.read().and_then(|file| file.model.unk_token());
        let finding = if pipeline.source == Source::TokenizerJson && written == Some(unknown) {
            Finding::new(names::TOKENIZER_JSON, message).at("/model/unk_token")
        } else {
            Finding::new(names::TOKENIZER_CONFIG, message).at("/unk_token")
        };
        let help = match ["[UNK]", "<unk>"].into_iter().find(|token| pipeline.vocabulary.contains(token)) {
            Some(token) => format!("Name `{token}`, which the vocabulary has."),
            None => "Name a token of the base vocabulary, or add this one to it.".to_owned(),
        };
        report.add(finding.help(help).on(release));
    }
}

fn is_byte_level(pipeline: &Pipeline) -> bool {
    pipeline.pre_tokenizer.iter().any(|step| matches!(step, PreTokenizer::ByteLevel(_)))
        || pipeline.normalizer.iter().any(|step| *step == Normalizer::ByteLevel)
}

fn covers_every_byte(pipeline: &Pipeline) -> bool {
    let falls_back = pipeline.model.falls_back_on_bytes() && pipeline.vocabulary.contains("<0xF0>");
    pipeline.model.is_bpe() && (is_byte_level(pipeline) || falls_back)
}
