//! Looks into a pipeline step that may be a `Sequence` of others.

use serde_json::Value;

const LISTS: [&str; 4] = ["normalizers", "pretokenizers", "processors", "decoders"];

/// The first step of a type, with its pointer relative to `step`.
pub(super) fn find<'a>(step: &'a Value, kind: &str) -> Option<(String, &'a Value)> {
    if step["type"] == kind {
        return Some((String::new(), step));
    }
    let (key, inner) = LISTS.iter().find_map(|key| Some((key, step[key].as_array()?)))?;
    inner.iter().enumerate().find_map(|(index, inner)| {
        let (pointer, found) = find(inner, kind)?;
        Some((format!("/{key}/{index}{pointer}"), found))
    })
}
