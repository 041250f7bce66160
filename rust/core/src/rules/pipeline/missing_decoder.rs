use serde_json::json;

use crate::files::names;
use crate::report::fix::{Edit, Fix};
use crate::rules::{Context, Finding, Report};
use crate::tokenizer::step;

rule! {
    /// tokenizer.json marks spaces or word pieces, and has no decoder to undo that.
    ///
    /// ## What it does
    /// Reports a null `decoder` beside a `ByteLevel` or `Metaspace` pre-tokenizer or a WordPiece model, on the releases
    /// that do not build a decoder of their own.
    ///
    /// ## Why it is bad
    /// The ids are right, but `decode` joins the raw tokens with spaces: `hello world` comes back as `hello Ġworld`.
    ///
    /// ## Example
    /// ```json
    /// { "pre_tokenizer": { "type": "ByteLevel" }, "decoder": null }
    /// ```
    ///
    /// ## Fix safety
    /// The fix adds the matching decoder. No id changes, but it is unsafe, as callers may clean up the raw output.
    name: "missing-decoder",
    severity: Warning,
    fix: Unsafe,
}

fn check(context: &Context, report: &mut Report) {
    if !context.folder.tokenizer_json.read().is_some_and(|file| file.decoder.is_null()) {
        return;
    }
    for (release, tokenizer) in context.vocabularies() {
        let Some(pipeline) = tokenizer.pipeline().filter(|pipeline| pipeline.decoder.is_null()) else { continue };
        let prefix = pipeline.model["continuing_subword_prefix"].as_str().unwrap_or_default();
        let (marker, decoder) = if let Some((_, step)) = step::find(&pipeline.pre_tokenizer, "ByteLevel") {
            ("Ġ", step.clone())
        } else if let Some((_, step)) = step::find(&pipeline.pre_tokenizer, "Metaspace") {
            ("▁", step.clone())
        } else if pipeline.model["type"] == "WordPiece" && prefix == "##" {
            (prefix, json!({"type": "WordPiece", "prefix": prefix, "cleanup": true}))
        } else {
            continue;
        };
        let message =
            format!("there is no decoder, so decoded text keeps `{marker}` and has a space between all tokens");
        let help = format!("Add a `{}` decoder.", decoder["type"].as_str().unwrap_or_default());
        let fix = Fix::unsafe_([Edit::set(names::TOKENIZER_JSON, "/decoder", decoder)]);
        report.add(Finding::new(names::TOKENIZER_JSON, message).at("/decoder").help(help).fix(fix).on(release));
    }
}
