use super::named;
use crate::files::names;
use crate::rules::model::Model;
use crate::rules::{Context, Finding, Report};
use crate::text::wording::quoted;
use crate::tokenizer::Tokenizer;

rule! {
    /// The pad token is also the eos token.
    ///
    /// ## What it does
    /// Compares the two tokens, unless the class or config.json shows an encoder or an encoder-decoder model.
    ///
    /// ## Why it is bad
    /// Encoding and inference are right. But `DataCollatorForLanguageModeling` leaves every pad token out of the loss,
    /// and so every eos token too. A model fine-tuned that way does not learn to stop.
    ///
    /// ## Example
    /// ```json
    /// { "eos_token": "<|eot_id|>", "pad_token": "<|eot_id|>" }
    /// ```
    ///
    /// For training, pad with a reserved token. If the models are only served, ignore this rule.
    name: "pad-equals-eos",
    severity: Warning,
    needs: [Tokenizer],
}

fn check(context: &Context, report: &mut Report) {
    if !Model::of(context.folder).may_be_causal() || context.outcomes.iter().any(named::is_for_images) {
        return;
    }
    for (release, tokenizer) in context.tokenizers() {
        if let (Some(pad), Some(eos)) = (tokenizer.named("pad_token"), tokenizer.named("eos_token"))
            && pad.content == eos.content
            && !pad.content.is_empty()
        {
            let finding = named::finding(pad, message(&pad.content)).help(help(Some(tokenizer)));
            // The tokens are also equal on the releases that fail to load for another reason.
            report.add(finding.on(release).on_all(context.releases_where(|outcome| outcome.tokenizer.is_none())));
        }
    }
    // When no release gives a tokenizer, tokenizer_config.json alone can show that the two are equal.
    let in_config = |role| named::in_config(context.folder, role).filter(|token| !token.is_empty());
    if context.tokenizers().next().is_none()
        && let Some(pad) = in_config("pad_token").filter(|pad| in_config("eos_token") == Some(pad))
    {
        report.add(Finding::new(names::TOKENIZER_CONFIG, message(pad)).at("/pad_token").help(help(None)));
    }
}

fn message(token: &str) -> String {
    format!(
        "{} is both pad and eos token, so fine-tuning that masks padding by its id never teaches the model to stop",
        quoted(token)
    )
}

fn help(tokenizer: Option<&Tokenizer>) -> String {
    let spare = tokenizer.and_then(named::spare_pad_token).map_or_else(|| "an unused special token".to_owned(), quoted);
    format!("Before training, set `pad_token` to {spare}. Inference is not affected.")
}
