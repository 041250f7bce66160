use super::draft::{Compared, Draft, report_each};
use super::{cause, pin};
use crate::compare::{Phrase, Stage};
use crate::rules::{Context, Report, Severity};
use crate::text::wording::quoted;
use crate::tokenizer::Tokenizer;

rule! {
    /// A pair of texts is laid out differently than on the reference release.
    ///
    /// ## What it does
    /// Compares the special tokens and the token type ids of `tokenizer(first, second)`, where single texts get the same
    /// special tokens. It is a warning if the tokenizer has a separator token or returns token type ids, and
    /// information otherwise, as such models seldom take pairs.
    ///
    /// ## Why it is bad
    /// Rerankers, entailment and question answering models learn where one text ends and the next begins.
    ///
    /// ## Example
    /// With `[CLS] A [SEP] B` in tokenizer.json, `BertTokenizer` ends a pair with a second `[SEP]` on 5.27.1, and not on
    /// 4.57.6.
    ///
    /// ## Fix safety
    /// Unsafe: it pins the reference release's behaviour, as for `token-drift`.
    name: "pair-drift",
    severity: Warning,
    fix: Unsafe,
    needs: [Comparison],
}

fn check(context: &Context, report: &mut Report) {
    report_each(context, report, draft);
}

fn draft(compared: &Compared) -> Option<Draft> {
    let pairs = compared.drift.pairs.as_ref()?;
    let (reference, other) = (compared.reference.tokenizer, compared.other.tokenizer);
    if pairs.only_type_ids && !(returns_type_ids(reference) && returns_type_ids(other)) {
        return None;
    }
    let [before, after] = pairs.layouts.each_ref().map(|layout| quoted(layout));
    let what = if pairs.only_type_ids { "the token type ids of a pair" } else { "a pair of texts" };
    let (key, tail) = cause::of(compared, Stage::PostProcessor, "");
    let takes_pairs = reference.named("sep_token").is_some() || returns_type_ids(reference) && returns_type_ids(other);
    let pin = pin::pin(&[(*compared, Stage::PostProcessor)]);
    Some(Draft {
        subject: "pairs".to_owned(),
        key: key.to_owned(),
        phrase: Phrase::new(
            "encode",
            format!("{what} as {after}, where {} gives {before}", compared.reference.version()),
        ),
        tail,
        help: pin.help,
        severity: if takes_pairs { Severity::Warning } else { Severity::Info },
        fix: pin.fix,
    })
}

fn returns_type_ids(tokenizer: &Tokenizer) -> bool {
    tokenizer.input_names.iter().any(|name| name == "token_type_ids")
}
