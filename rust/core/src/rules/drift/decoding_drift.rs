use super::draft::{Compared, Draft, report_each};
use super::pin;
use crate::drift::{DecodingCause, Stage, TextKind};
use crate::files::names::TOKENIZER_CONFIG;
use crate::fix::{Edit, Fix};
use crate::json::Value;
use crate::rules::{Context, Report, Severity};
use crate::wording::quoted;

rule! {
    /// The same ids decode to other text than on the reference release.
    ///
    /// ## What it does
    /// Decodes the reference release's ids with both tokenizers, and reports a change of decoder, of the default for
    /// `clean_up_tokenization_spaces`, or of the tokens that `skip_special_tokens` removes. It is information when only
    /// unusual text or the space before punctuation changes.
    ///
    /// ## Why it is bad
    /// The model's answers lose their spaces, show raw marks such as `Ġ`, or no longer match stored outputs.
    ///
    /// ## Example
    /// `LlamaTokenizer` on a byte-level tokenizer.json builds its own decoder on 5.3.0, and `hello world` comes back as
    /// `helloĠworld`.
    ///
    /// ## Fix safety
    /// Unsafe: it pins the reference release's behaviour, as for `token-drift`.
    name: "decoding-drift",
    severity: Warning,
    fix: Unsafe,
}

const CLEAN_UP: &str = "clean_up_tokenization_spaces";

fn check(context: &Context, report: &mut Report) {
    report_each(context, report, draft);
}

fn draft(compared: &Compared) -> Option<Draft> {
    let change = compared.drift.decoding.as_ref()?;
    let [before, after] =
        change.texts.each_ref().map(|text| if text.is_empty() { "nothing".to_owned() } else { quoted(text) });
    let version = compared.reference.version();
    let tail = format!(": the ids that {version} decodes to {before} give {after}");
    let phrase = change.phrase.clone();
    if change.cause == DecodingCause::CleanUp {
        // The rule about that setting covers a config that turns it on.
        if compared.setting(CLEAN_UP).is_some_and(Value::is_truthy) {
            return None;
        }
        let wanted = compared.reference.tokenizer.cleans_up_spaces;
        let is_bpe = compared.other.tokenizer.pipeline().is_some_and(|pipeline| pipeline.model["type"] == "BPE");
        let can_pin = !(wanted && is_bpe && compared.other.outcome.release.behaviour.skips_clean_up_for_bpe);
        return Some(Draft {
            subject: CLEAN_UP.to_owned(),
            key: CLEAN_UP.to_owned(),
            phrase,
            tail,
            help: format!("Set `{CLEAN_UP}` to {}, so that every release decodes alike", wanted && can_pin),
            severity: Severity::Info,
            fix: can_pin.then(|| Fix::unsafe_([Edit::set(TOKENIZER_CONFIG, format!("/{CLEAN_UP}"), wanted)])),
        });
    }
    let is_decoder = change.cause == DecodingCause::Decoder;
    let pin = pin::pin(&[(*compared, if is_decoder { Stage::Model } else { Stage::AddedTokens })]);
    Some(Draft {
        subject: if is_decoder { "decoder" } else { "special" }.to_owned(),
        key: if is_decoder { "tokenizer_class" } else { "added_tokens_decoder" }.to_owned(),
        phrase,
        tail: if is_decoder { tail } else { format!("{tail} with `skip_special_tokens`") },
        help: pin.help,
        severity: if change.kind == TextKind::Unusual { Severity::Info } else { Severity::Warning },
        fix: pin.fix,
    })
}
