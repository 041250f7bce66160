//! What a post-processor does to ids: the tokens that it puts around one text, or around a pair.

use serde_json::Value;

use super::canonical::Form;
use super::{PairChange, Token};
use crate::limits::FRAMING_TOKENS;
use crate::tokenizer::Tokenizer;
use crate::tokenizer::step::kind;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Framing {
    single: Vec<Slot>,
    pair: Vec<Slot>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Slot {
    part: Part,
    type_id: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    First,
    Second,
    Token(u32),
}

/// The library hands each processor a list of encodings, and joins the last list.
type Segments = Vec<Vec<Slot>>;

impl Framing {
    /// `None` if the library would raise.
    pub fn new(post_processor: &Value) -> Option<Self> {
        let first = vec![Slot { part: Part::First, type_id: 0 }];
        let second = vec![Slot { part: Part::Second, type_id: 1 }];
        Some(Self {
            single: apply(post_processor, vec![first.clone()])?.concat(),
            // A fault in the layout of pairs does not touch single texts.
            pair: apply(post_processor, vec![first, second]).unwrap_or_default().concat(),
        })
    }
}

impl Form<'_> {
    pub fn single_layout(&self) -> Option<Vec<Part>> {
        self.framing.as_ref().map(|framing| parts(&framing.single))
    }

    pub fn token(&self, id: u32) -> Token {
        Token { id, text: self.tokenizer.token(id).map_or_else(|| format!("id {id}"), str::to_owned) }
    }

    fn spell(&self, slots: &[Slot], with_type_ids: bool) -> String {
        let spell = |slot: &Slot| {
            let name = match slot.part {
                Part::First => "A".to_owned(),
                Part::Second => "B".to_owned(),
                Part::Token(id) => self.token(id).text,
            };
            if with_type_ids { format!("{name}:{}", slot.type_id) } else { name }
        };
        slots.iter().map(spell).collect::<Vec<_>>().join(" ")
    }
}

/// The tokens that the post-processor puts around a single text.
pub fn framing_tokens(tokenizer: &Tokenizer) -> Vec<&str> {
    let framing = tokenizer.pipeline().and_then(|pipeline| Framing::new(&pipeline.post_processor));
    let token = |slot: Slot| if let Part::Token(id) = slot.part { tokenizer.token(id) } else { None };
    framing.into_iter().flat_map(|framing| framing.single).filter_map(token).collect()
}

pub(super) fn pair_change(before: &Form, after: &Form) -> Option<PairChange> {
    let (ours, theirs) = (before.framing.as_ref()?, after.framing.as_ref()?);
    if ours.pair == theirs.pair || parts(&ours.single) != parts(&theirs.single) {
        return None;
    }
    let only_type_ids = parts(&ours.pair) == parts(&theirs.pair);
    let layouts = [before.spell(&ours.pair, only_type_ids), after.spell(&theirs.pair, only_type_ids)];
    Some(PairChange { layouts, only_type_ids })
}

fn parts(slots: &[Slot]) -> Vec<Part> {
    slots.iter().map(|slot| slot.part).collect()
}

fn apply(processor: &Value, mut segments: Segments) -> Option<Segments> {
    if let Some(inner) = processor["processors"].as_array() {
        return inner.iter().try_fold(segments, |segments, processor| apply(processor, segments));
    }
    if processor.get("single").is_some() {
        return apply_template(processor, &segments);
    }
    let (Some(cls), Some(sep)) = (token(&processor["cls"][1]), token(&processor["sep"][1])) else {
        return Some(segments);
    };
    let is_roberta = kind(processor) == "RobertaProcessing" || processor.get("trim_offsets").is_some();
    for (index, segment) in segments.iter_mut().enumerate() {
        if index == 0 || is_roberta {
            segment.insert(0, Slot { part: if index == 0 { cls } else { sep }, type_id: 0 });
        }
        segment.push(Slot { part: sep, type_id: u64::from(index > 0) });
        if is_roberta {
            for slot in segment {
                slot.type_id = 0;
            }
        }
    }
    Some(segments).filter(|segments| segments.iter().map(Vec::len).sum::<usize>() <= FRAMING_TOKENS)
}

fn apply_template(processor: &Value, segments: &Segments) -> Option<Segments> {
    let template = match segments.len() {
        1 => &processor["single"],
        2 => &processor["pair"],
        _ => return None,
    };
    let mut slots = 0;
    let fill = |piece: &Value| {
        let (parts, details) = if let Some(sequence) = piece.get("Sequence") {
            (parts(segments.get(usize::from(sequence["id"] != "A"))?), sequence)
        } else {
            let special = &piece["SpecialToken"];
            let ids = processor["special_tokens"][special["id"].as_str()?]["ids"].as_array()?;
            (ids.iter().map(token).collect::<Option<_>>()?, special)
        };
        slots += parts.len();
        let type_id = details["type_id"].as_u64().unwrap_or_default();
        (slots <= FRAMING_TOKENS).then(|| parts.into_iter().map(|part| Slot { part, type_id }).collect())
    };
    template.as_array()?.iter().map(fill).collect()
}

fn token(id: &Value) -> Option<Part> {
    id.as_u64()?.try_into().ok().map(Part::Token)
}
