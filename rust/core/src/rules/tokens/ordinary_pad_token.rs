use super::named;
use crate::rules::{Context, Report};
use crate::text::wording::quoted;

rule! {
    /// The pad token is a piece of ordinary text.
    ///
    /// ## What it does
    /// Reports a pad token that is one printable ASCII character or a lowercase word. It often comes from setting
    /// `pad_token_id = 0`, which is `!` in most byte-level vocabularies.
    ///
    /// ## Why it is bad
    /// The token becomes special. `skip_special_tokens=True` deletes it from decoded text, it no longer merges with its
    /// neighbours, and collators leave it out of the loss.
    ///
    /// ## Example
    /// ```json
    /// { "pad_token": "!" }
    /// ```
    ///
    /// Name a reserved token. CLIP tokenizers are not reported: Stable Diffusion's second one is meant to pad with `!`.
    name: "ordinary-pad-token",
    severity: Warning,
    needs: [Tokenizer],
}

fn check(context: &Context, report: &mut Report) {
    if context.outcomes.iter().any(named::is_for_images) {
        return;
    }
    for (release, tokenizer) in context.tokenizers() {
        let Some(pad) = tokenizer.named("pad_token") else { continue };
        let is_text = match pad.content.as_bytes() {
            [] | b"pad" | b"padding" | b"blank" => false,
            [character] => character.is_ascii_graphic(),
            word => word.iter().all(u8::is_ascii_lowercase),
        };
        if is_text {
            let token = quoted(&pad.content);
            let message =
                format!("the pad token {token} is ordinary text, so `skip_special_tokens=True` deletes every {token}");
            let spare = named::spare_pad_token(tokenizer).map_or_else(|| "an unused special token".to_owned(), quoted);
            let help = format!("Set `pad_token` to {spare}, unless the model was trained to see this padding.");
            report.add(named::finding(pad, message).help(help).on(release));
        }
    }
}
