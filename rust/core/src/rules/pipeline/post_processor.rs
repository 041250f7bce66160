//! What a post-processor puts around a single text.

use serde_json::Value;

use crate::formats::json;
use crate::tokenizer::step;

/// A special token that is added to every text. Its pointers are relative to the post-processor.
pub(super) struct Inserted<'a> {
    pub token: &'a str,
    pub id: u64,
    pub is_before_text: bool,
    /// Where the template asks for it.
    pub use_pointer: String,
    pub id_pointer: String,
}

/// Real templates add a handful. Past this many, the rest are not looked at.
const MOST_INSERTED: usize = 64;

/// In the order of the output.
pub(super) fn inserted(post_processor: &Value) -> Vec<Inserted<'_>> {
    if let Some((path, template)) = step::find(post_processor, "TemplateProcessing") {
        return from_template(&path, template);
    }
    let pair = ["RobertaProcessing", "BertProcessing"].iter().find_map(|kind| step::find(post_processor, kind));
    let Some((path, step)) = pair else { return Vec::new() };
    let from_key = |key| {
        Some(Inserted {
            token: step[key][0].as_str()?,
            id: step[key][1].as_u64()?,
            is_before_text: key == "cls",
            use_pointer: format!("{path}/{key}"),
            id_pointer: format!("{path}/{key}/1"),
        })
    };
    ["cls", "sep"].into_iter().filter_map(from_key).collect()
}

fn from_template<'a>(path: &str, template: &'a Value) -> Vec<Inserted<'a>> {
    let mut found = Vec::new();
    let mut is_before_text = true;
    for (index, item) in template["single"].as_array().into_iter().flatten().enumerate() {
        let Some(name) = item["SpecialToken"]["id"].as_str() else {
            is_before_text = false;
            continue;
        };
        let definition = &template["special_tokens"][name];
        for (place, id) in definition["ids"].as_array().into_iter().flatten().enumerate() {
            let Some(id) = id.as_u64().filter(|_| found.len() < MOST_INSERTED) else { return found };
            found.push(Inserted {
                token: definition["tokens"][place].as_str().unwrap_or(name),
                id,
                is_before_text,
                use_pointer: format!("{path}/single/{index}"),
                id_pointer: format!("{path}{}/ids/{place}", json::pointer(["special_tokens", name])),
            });
        }
    }
    found
}
