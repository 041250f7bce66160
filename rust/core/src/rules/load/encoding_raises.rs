use super::obstacles;
use crate::loaders::CauseKind;
use crate::rules::{Context, Report};

rule! {
    /// The tokenizer loads, and then raises on plain text.
    ///
    /// ## What it does
    /// Finds a post-processor that adds a token it does not define, a model that can neither spell plain words nor fall back
    /// on an unknown token, and classes that need boxes or a table beside the text.
    ///
    /// ## Why it is bad
    /// A check that only loads the tokenizer passes, and the first request fails.
    ///
    /// ## Example
    /// A byte-level BPE tokenizer.json under `BertTokenizer`: transformers 5 rebuilds it as WordPiece, and encoding raises
    /// "Missing [UNK] token". Name `PreTrainedTokenizerFast`.
    name: "encoding-raises",
    severity: Error,
    needs: [Load],
}

fn check(context: &Context, report: &mut Report) {
    for obstacle in obstacles(context, CauseKind::EncodingRaises) {
        report.add(obstacle.finding().help(match obstacle.key() {
            "post_processor" => "Add the token to the post-processor's `special_tokens`.",
            "model" => "Give the model an unknown token that is in its vocabulary.",
            _ => "Check that this class is meant. `PreTrainedTokenizerFast` takes tokenizer.json as it is.",
        }));
    }
}
