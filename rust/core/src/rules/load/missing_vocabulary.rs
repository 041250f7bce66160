use super::obstacles;
use crate::loaders::CauseKind;
use crate::loaders::Verdict;
use crate::rules::{Context, Report};

rule! {
    /// The class finds no vocabulary that it can read.
    ///
    /// ## What it does
    /// Checks that the folder has tokenizer.json, or all the vocabulary files of the class that each release picks.
    ///
    /// ## Why it is bad
    /// transformers 4 raises. Most classes of transformers 5 load without a word, with a vocabulary of their special
    /// tokens alone, and encode every text as nothing or as unknown tokens.
    ///
    /// ## Example
    /// A folder with only a tokenizer_config.json that names `GPT2Tokenizer`. Add tokenizer.json, or both vocab.json and
    /// merges.txt.
    name: "missing-vocabulary",
    severity: Error,
}

fn check(context: &Context, report: &mut Report) {
    let found: Vec<_> = obstacles(context, CauseKind::MissingVocabulary).collect();
    for first in &found {
        // One missing file is one finding, whatever each release makes of it.
        let alike = || found.iter().filter(|other| other.cause.reason() == first.cause.reason());
        let hollow = alike().filter(|other| other.cause.verdict == Verdict::Unusable);
        let hollow: Vec<_> = hollow.map(|other| other.outcome.loader.version()).collect();
        let mut finding = first.finding();
        if !hollow.is_empty() && hollow.len() < alike().count() {
            finding.message = format!(
                "{}, so loading fails or, on {}, gives an empty tokenizer",
                first.cause.reason(),
                hollow.join(", ")
            )
            .into();
        }
        report.add(finding.help(
            "Add the missing vocabulary, as `save_pretrained` writes it, from the model that this one is based on.",
        ));
    }
}
