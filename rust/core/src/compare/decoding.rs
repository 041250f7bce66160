//! Whether the same ids come out as the same text.

use super::form::Form;
use super::phrase::Phrase;
use super::relation::{DecodingCause, DecodingChange, TextKind};
use super::trial::Trial;
use super::{added, describe, probes};
use crate::text::wording::quoted;
use crate::tokenizer::Tokenizer;
use crate::tokenizer::encoder::Halt;

const CLEAN_UP_PROBES: [&str; 3] = ["a != b", "it's me", "hello , world ."];

pub(super) fn may_change(before: &Form, after: &Form) -> bool {
    before.decoder != after.decoder
        || before.tokenizer.cleans_up_spaces != after.tokenizer.cleans_up_spaces
        || added::special_flag_change(before.tokenizer, after.tokenizer).is_some()
}

/// Both tokenizers decode the reference's ids, because those are what the model was trained to give.
pub(super) fn change(trial: &Trial) -> Result<Option<DecodingChange>, Halt> {
    let [before, after] = trial.forms;
    if !may_change(before, after) {
        return Ok(None);
    }
    let decoders = [trial.compiler.decoders(&before.decoder)?, trial.compiler.decoders(&after.decoder)?];
    let tokens_of = |text: &str| -> Result<Vec<String>, Halt> {
        let [pieces, _] = trial.split(text)?;
        let ids = trial.models[0].encode(&pieces).unwrap_or_default();
        let unknown = trial.models[0].unknown_id();
        Ok(ids.into_iter().filter(|id| Some(*id) != unknown).map(|id| before.token(id).text).collect())
    };
    let both = |tokens: Vec<String>| -> Result<[String; 2], Halt> {
        Ok([
            before.tokenizer.clean_up(decoders[0].decode(tokens.clone())?),
            after.tokenizer.clean_up(decoders[1].decode(tokens)?),
        ])
    };
    if before.decoder != after.decoder {
        for probe in probes::fixed() {
            let tokens = tokens_of(&probe.text)?;
            let texts = both(tokens.clone())?;
            if texts[0] != texts[1] && decoders[0].decode(tokens.clone())? != decoders[1].decode(tokens)? {
                let phrase = describe::decoder(before, after);
                return Ok(Some(DecodingChange { cause: DecodingCause::Decoder, phrase, kind: probe.kind, texts }));
            }
        }
    }
    if let Some(change) = special_flag_change(before.tokenizer, after.tokenizer) {
        return Ok(Some(change));
    }
    if let Some(change) = clean_up_change(before.tokenizer, after.tokenizer) {
        for text in CLEAN_UP_PROBES {
            let texts = both(tokens_of(text)?)?;
            if texts[0] != texts[1] {
                return Ok(Some(DecodingChange { texts, ..change }));
            }
        }
    }
    Ok(None)
}

pub(super) fn clean_up_change(reference: &Tokenizer, other: &Tokenizer) -> Option<DecodingChange> {
    let verb = if other.cleans_up_spaces { "remove" } else { "keep" };
    (reference.cleans_up_spaces != other.cleans_up_spaces).then(|| DecodingChange {
        cause: DecodingCause::CleanUp,
        phrase: Phrase::new(verb, "the space before punctuation when decoding"),
        kind: TextKind::Plain,
        texts: [reference, other].map(|tokenizer| tokenizer.clean_up(CLEAN_UP_PROBES[0].to_owned())),
    })
}

fn special_flag_change(reference: &Tokenizer, other: &Tokenizer) -> Option<DecodingChange> {
    let token = &added::special_flag_change(reference, other)?.token;
    let verb = if token.special { "no longer treat" } else { "now treat" };
    Some(DecodingChange {
        cause: DecodingCause::SpecialFlag,
        phrase: Phrase::new(verb, format!("{} as special", quoted(&token.content))),
        kind: TextKind::BesideSpecial,
        texts: [token.special, !token.special].map(|skipped| if skipped { "" } else { &*token.content }.to_owned()),
    })
}
