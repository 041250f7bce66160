use super::post_processor;
use crate::files::names;
use crate::formats::json::Value;
use crate::rules::{Context, Finding, Report};
use crate::text::wording::quoted;
use crate::tokenizer::Tokenizer;

rule! {
    /// `add_bos_token` or `add_eos_token` says one thing, and the tokenizer does the other.
    ///
    /// ## What it does
    /// Compares each flag with what the post-processor adds. It reports when every selected release goes against the
    /// flag. Where they differ from each other, the `drift` rules report that.
    ///
    /// ## Why it is bad
    /// Only a few classes in v4 act on these flags. Otherwise tokenizer.json's post-processor decides alone, so setting
    /// the flag silently does nothing. A converter that does read the flag gives the model other input.
    ///
    /// ## Example
    /// tokenizer.json has a `ByteLevel` post-processor, which adds no token:
    ///
    /// ```json
    /// { "tokenizer_class": "PreTrainedTokenizerFast", "add_bos_token": true }
    /// ```
    name: "ignored-bos-eos-flag",
    severity: Warning,
    needs: [Vocabulary],
}

fn check(context: &Context, report: &mut Report) {
    let Some(config) = context.folder.tokenizer_config.read() else { return };
    for (key, role, is_before_text) in [("add_bos_token", "bos_token", true), ("add_eos_token", "eos_token", false)] {
        let Some(wanted) = config.get(key).and_then(Value::as_bool) else { continue };
        let ignoring = |tokenizer: &Tokenizer| {
            let token = tokenizer.named(role)?;
            let inserted = post_processor::inserted(&tokenizer.pipeline()?.post_processor);
            let mut on_side = inserted.iter().filter(|inserted| inserted.is_before_text == is_before_text);
            (on_side.any(|inserted| inserted.token == token.content) != wanted).then(|| quoted(&token.content))
        };
        let found: Option<Vec<_>> =
            context.vocabularies().map(|(release, tokenizer)| Some((release, ignoring(tokenizer)?))).collect();
        for (release, token) in found.into_iter().flatten() {
            let (effect, remedy) = if wanted {
                (format!("{token} is not added"), "add it to")
            } else {
                (format!("{token} is added all the same"), "remove it from")
            };
            let message = format!("`{key}` is {wanted}, but {effect}: the post-processor decides, not this flag");
            let help = format!(
                "If the flag is right, {remedy} the post-processor in tokenizer.json. Otherwise set the flag to {}.",
                !wanted
            );
            report.add(Finding::new(names::TOKENIZER_CONFIG, message).at(format!("/{key}")).help(help).on(release));
        }
    }
}
