//! Parses the large members of tokenizer_config.json once per scan.
//!
//! Fine-tunes differ in a setting or two, so whole configs seldom repeat. Their tables of added tokens and chat
//! templates do, and those are nine tenths of the bytes. A member that was seen before costs one comparison.

use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock};

use super::TokenizerConfig;
use crate::formats::json::span::{self, Span};
use crate::formats::json::{self, Value};
use crate::limits;

/// A smaller member is as quick to parse as to look up.
const SMALLEST_BYTES: usize = 512;
/// A string whose line ends within this many bytes is not looked up.
const SHORT_STRING: usize = 64;

#[derive(Debug, Default)]
pub struct SharedMembers(RwLock<Known>);

#[derive(Debug, Default)]
struct Known {
    /// Each text `"key": value`, in order, and a config with that one member. The value ends with its closing
    /// bracket or quote, so no text is the start of another.
    members: Vec<(Box<[u8]>, Arc<TokenizerConfig>)>,
    bytes: usize,
}

impl Known {
    /// The place of the member that `text` starts with, or else where it would go.
    ///
    /// Tables of one model family agree for many kilobytes. What `text` shares with both neighbours of the places left
    /// is not compared again.
    fn search(&self, text: &[u8]) -> Result<usize, usize> {
        let (mut places, mut shared_below, mut shared_above) = (0..self.members.len(), 0, 0);
        while !places.is_empty() {
            let middle = places.start.midpoint(places.end);
            let (member, known) = (&*self.members[middle].0, shared_below.min(shared_above));
            let shared = known + common_length(&member[known..], &text[known..]);
            match member.get(shared) {
                None => return Ok(middle),
                byte if byte < text.get(shared) => (places.start, shared_below) = (middle + 1, shared),
                _ => (places.end, shared_above) = (middle, shared),
            }
        }
        Err(places.start)
    }
}

fn common_length(a: &[u8], b: &[u8]) -> usize {
    fn extend<const STEP: usize>(a: &[u8], b: &[u8], length: usize) -> usize {
        let pairs = a[length..].as_chunks::<STEP>().0.iter().zip(b[length..].as_chunks::<STEP>().0);
        length + STEP * pairs.take_while(|(a, b)| a == b).count()
    }
    extend::<1>(a, b, extend::<16>(a, b, extend::<2048>(a, b, 0)))
}

impl SharedMembers {
    /// The config, and where its members lie. `None` for a file with anything unusual, which is then read whole.
    pub fn read(&self, text: &[u8]) -> Option<(TokenizerConfig, Vec<Span>)> {
        // Only a longer text can pass the limit on values, which is counted over the whole.
        if text.len() > 2 * limits::CONFIG_VALUES {
            return None;
        }
        let (mut members, mut ranges, mut is_plain) = (Vec::new(), Vec::new(), true);
        let mut spans = Vec::with_capacity(32);
        span::walk_members(text, |key, start| {
            let may_be_large = match text.get(start..).unwrap_or_default() {
                [b'{' | b'[', ..] => true,
                [b'"', rest @ ..] => !rest[..rest.len().min(SHORT_STRING)].contains(&b'\n'),
                _ => false,
            };
            let known = if may_be_large { self.starting(&text[key.start..]) } else { None };
            let end = known.as_ref().map_or_else(|| span::skip_value(text, start), |(length, _)| key.start + length);
            if may_be_large && is_plain && end - key.start >= SMALLEST_BYTES {
                let member = known.map(|(_, member)| member).or_else(|| self.learn(&text[key.start..end]));
                is_plain = member.is_some();
                members.extend(member);
                ranges.push(start..end);
            }
            spans.push(Span { key: Some(key), value: start..end });
            end
        });
        let mut config = is_plain.then(|| parse_plain(&emptied(text, &ranges)))??;
        let Value::Object(root) = &mut config.config.root else { return None };
        for member in members {
            let (key, value) = member.root.as_object()?.first()?;
            *Arc::make_mut(root).get_mut(key)? = value.clone();
            config.numeric_tables.extend_from_slice(&member.numeric_tables);
            config.added_tokens_decoder = config.added_tokens_decoder.or_else(|| member.added_tokens_decoder.clone());
        }
        Some((config, spans))
    }

    /// The known member that `text` starts with, and its length.
    fn starting(&self, text: &[u8]) -> Option<(usize, Arc<TokenizerConfig>)> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let (spelled, member) = &known.members[known.search(text).ok()?];
        Some((spelled.len(), Arc::clone(member)))
    }

    fn learn(&self, text: &[u8]) -> Option<Arc<TokenizerConfig>> {
        let member = Arc::new(parse_plain(&[b"{", text, b"}"].concat())?);
        let text = Box::<[u8]>::from(text);
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let forgotten = (known.bytes + text.len() > limits::CACHED_MEMBER_BYTES).then(|| std::mem::take(&mut *known));
        if let Err(place) = known.search(&text) {
            known.bytes += text.len();
            known.members.insert(place, (text, Arc::clone(&member)));
        }
        drop((known, forgotten));
        Some(member)
    }
}

/// Refuses a text with duplicate keys, malformed entries or non-standard JSON, whose findings need the whole file's
/// order and offsets.
fn parse_plain(text: &[u8]) -> Option<TokenizerConfig> {
    json::read(text, TokenizerConfig::new).ok().filter(|config| {
        let has_offsets = config.non_finite.or(config.lone_surrogate).is_some();
        !has_offsets && config.duplicates.is_empty() && config.malformed_entries.is_empty()
    })
}

/// The text with `[]` in place of each range.
fn emptied(text: &[u8], ranges: &[Range<usize>]) -> Vec<u8> {
    let starts = [0].into_iter().chain(ranges.iter().map(|range| range.end));
    let ends = ranges.iter().map(|range| range.start).chain([text.len()]);
    starts.zip(ends).map(|(start, end)| &text[start..end]).collect::<Vec<_>>().join(&b"[]"[..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_edit_reads_as_the_whole_file_does_or_is_declined() {
        let table: Vec<_> =
            (0..20).map(|id| format!(r#""{id}": {{"content": "<\"]{id}>", "special": true}}"#)).collect();
        let list = vec![r#""<|reserved|>""#; 40].join(", ");
        let (table, template) = (table.join(","), r#"{{ \"a\" }}\n"#.repeat(40));
        let original =
            format!(r#"{{"a": 1, "added_tokens_decoder": {{{table}}}, "b": [{list}], "c": [2], "d": "{template}"}}"#);
        let (shared, mut accepted) = (SharedMembers::default(), 0);
        shared.read(original.as_bytes()).unwrap();
        assert_eq!(shared.0.read().unwrap().members.len(), 3);
        for at in 0..original.len() {
            for replacement in ["", "1", "b", "\"", "\\", "}", "]", "[", ",", " ", "NaN"] {
                let text = [&original[..at], replacement, &original[at + 1..]].concat();
                if let Some((config, spans)) = shared.read(text.as_bytes()) {
                    let whole = json::read(text.as_bytes(), TokenizerConfig::new).unwrap();
                    assert_eq!(format!("{config:?}"), format!("{whole:?}"), "{text}");
                    let pointers = ["/a", "/b", "/b/3", "/added_tokens_decoder/7/content", "/d", "/e"];
                    let located = span::locate_among(text.as_bytes(), &pointers, &spans);
                    assert_eq!(located, span::locate(text.as_bytes(), &pointers));
                    accepted += 1;
                }
            }
        }
        assert!(accepted > 1000);
    }
}
