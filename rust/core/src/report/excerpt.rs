//! Turns the pointers and offsets of findings into lines, columns and a window of the source line.

use std::borrow::Cow;
use std::ops::Range;

use crate::formats::json::span::Span;
use crate::report::finding::Anchor;
use crate::text::secrets;

/// The most characters of a line that are shown, and of those, the most that come before the place.
const WINDOW: usize = 160;
const LEAD: usize = 60;
/// Bytes around the place that are masked before the window is cut, since half a credential has no shape.
const MARGIN: usize = 4 * WINDOW + 400;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// Part of one line, with credentials masked and `…` where it is cut.
    pub text: String,
    /// The characters of `text` to underline, counted from 0.
    pub start: usize,
    pub length: usize,
}

/// A place in a file: a JSON pointer, and where at it to point.
pub type Target<'a> = (Option<&'a str>, Anchor);

/// The excerpt of each of one file's targets. `recovered` is the text that a broken file's pointers refer to.
pub fn locate(
    bytes: &[u8],
    recovered: Option<&str>,
    targets: &[Target],
    spans_of: impl FnOnce(&[&str]) -> Vec<Option<Span>>,
) -> Vec<Option<Excerpt>> {
    let json = recovered.map_or(bytes, str::as_bytes);
    let (mut at_offsets, mut at_pointers, mut pointers) = (Vec::new(), Vec::new(), Vec::new());
    for (index, target) in targets.iter().enumerate() {
        match *target {
            (_, Anchor::Offset(offset)) => at_offsets.push((index, offset..offset + 1)),
            (Some(pointer), _) if !pointer.is_empty() => pointers.push((index, pointer)),
            _ => {}
        }
    }
    if !pointers.is_empty() {
        let spans = spans_of(&pointers.iter().map(|(_, pointer)| *pointer).collect::<Vec<_>>());
        for ((index, _), span) in pointers.into_iter().zip(spans) {
            at_pointers.extend(span.map(|span| (index, place(json, &span, targets[index].1))));
        }
    }
    let mut excerpts = vec![None; targets.len()];
    for (text, mut places) in [(bytes, at_offsets), (json, at_pointers)] {
        places.sort_unstable_by_key(|(_, place)| place.start);
        let mut cursor = Cursor::default();
        for (index, place) in places {
            excerpts[index] = Some(cursor.excerpt(text, place));
        }
    }
    excerpts
}

fn place(text: &[u8], span: &Span, anchor: Anchor) -> Range<usize> {
    match anchor {
        Anchor::InString(offset) if text.get(span.value.start) == Some(&b'"') => {
            let start = span.value.start + 1 + escaped_length(&text[span.value.start + 1..span.value.end], offset);
            start..start + 1
        }
        _ => span.start()..span.value.end,
    }
}

/// How many bytes of a JSON string's body it takes to spell `decoded` bytes.
fn escaped_length(body: &[u8], decoded: usize) -> usize {
    let (mut at, mut spelled) = (0, 0);
    while spelled < decoded && at < body.len() {
        let (width, bytes) = match &body[at..] {
            [b'\\', b'u', rest @ ..] => {
                let digits = rest.get(..4).and_then(|digits| str::from_utf8(digits).ok());
                let unit = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
                // Each half of a surrogate pair stands for two of the character's four bytes.
                (6, unit.and_then(char::from_u32).map_or(2, char::len_utf8))
            }
            [b'\\', ..] => (2, 1),
            _ => (1, 1),
        };
        (at, spelled) = (at + width, spelled + bytes);
    }
    at.min(body.len())
}

/// Moves forward only, so that many findings on one long line take linear time. Counts from 0.
#[derive(Default)]
struct Cursor {
    offset: usize,
    line: usize,
    column: usize,
}

impl Cursor {
    fn excerpt(&mut self, text: &[u8], place: Range<usize>) -> Excerpt {
        let start = place.start.min(text.len());
        let mut passed = &text[self.offset..start];
        if let Some(newline) = memchr::memrchr(b'\n', passed) {
            self.line += memchr::memchr_iter(b'\n', passed).count();
            (self.column, passed) = (0, &passed[newline + 1..]);
        }
        self.column += characters(passed);
        self.offset = start;
        let (text, start, length) = window(text, start..place.end.clamp(start, text.len()));
        Excerpt { line: self.line + 1, column: self.column + 1, text, start, length }
    }
}

fn characters(bytes: &[u8]) -> usize {
    if bytes.is_ascii() {
        return bytes.len();
    }
    let count = |chunk: std::str::Utf8Chunk| chunk.valid().chars().count() + usize::from(!chunk.invalid().is_empty());
    bytes.utf8_chunks().map(count).sum()
}

/// The shown text, and the start and length of the place within it.
fn window(text: &[u8], place: Range<usize>) -> (String, usize, usize) {
    let (from, to) = (place.start.saturating_sub(MARGIN), text.len().min(place.start + MARGIN));
    let line_start = memchr::memrchr(b'\n', &text[from..place.start]).map_or(from, |newline| from + newline + 1);
    let line_end = memchr::memchr(b'\n', &text[place.start..to]).map_or(to, |length| place.start + length);
    let line = &text[line_start..line_end];
    let line = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::Borrowed);
    let line = masked(line.strip_suffix('\r').unwrap_or(&line));

    let (before, total) = (characters(&text[line_start..place.start]), line.chars().count());
    let skipped = before.saturating_sub(LEAD).min(total.saturating_sub(WINDOW));
    let (is_cut_before, is_cut_after) = (skipped > 0, total > skipped + WINDOW);
    let kept = skipped + usize::from(is_cut_before)..total.min(skipped + WINDOW - usize::from(is_cut_after));
    let offset = |count: usize| {
        let mut rest = line.chars();
        count.checked_sub(1).and_then(|last| rest.nth(last));
        line.len() - rest.as_str().len()
    };
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    let shown = [mark(is_cut_before), &line[offset(kept.start)..offset(kept.end)], mark(is_cut_after)].concat();
    let length = characters(&text[place.start..place.end.min(line_end)]).min(kept.end.saturating_sub(before));
    (shown, before - skipped, length.max(1))
}

/// In UTF-16 and UTF-32, zero bytes stand between the letters of a credential. All letters of such a line are hidden.
fn masked(line: &str) -> Cow<'_, str> {
    if line.contains('\0') && secrets::find(&line.replace('\0', "")).next().is_some() {
        return line.replace(|letter: char| letter.is_ascii_alphanumeric(), "*").into();
    }
    secrets::mask(line)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::finding::Finding;

    fn excerpt_of(text: &str, finding: &Finding) -> Excerpt {
        let spans_of = |pointers: &[&str]| crate::formats::json::span::locate(text.as_bytes(), pointers);
        locate(text.as_bytes(), None, &[(finding.pointer.as_deref(), finding.anchor)], spans_of).remove(0).unwrap()
    }

    fn only(text: &str, finding: &Finding) -> (usize, usize, String) {
        let excerpt = excerpt_of(text, finding);
        assert!(excerpt.text.chars().count() <= WINDOW);
        (excerpt.line, excerpt.column, excerpt.text.chars().skip(excerpt.start).take(excerpt.length).collect())
    }

    fn finding() -> Finding {
        Finding::new("file", "message")
    }

    #[test]
    fn columns_count_characters_and_the_last_duplicate_wins() {
        let text = "{\"a\": 1,\r\n \"é😀\": 0, \"a\": [2,\r\n3]}";
        assert_eq!(only(text, &finding().at("/a")), (2, 11, "\"a\": [2,".to_owned()));
    }

    #[test]
    fn a_place_in_a_string_is_found_through_escapes() {
        let text = r#"{"t": "\n\u00e9\ud83d\ude00é!"}"#;
        assert_eq!(only(text, &finding().in_string("/t", "\né😀é".len())), (1, 29, "!".to_owned()));
    }

    #[test]
    fn a_long_line_is_cut_around_the_place() {
        let text = format!(r#"{{"a": "{0}", "b": 1, "c": "{0}"}}"#, "é".repeat(5000));
        assert_eq!(only(&text, &finding().at("/b")), (1, 5011, "\"b\": 1".to_owned()));
    }

    #[test]
    fn an_offset_past_the_end_points_at_the_end() {
        assert_eq!(only("{\n", &finding().at_offset(9)), (2, 1, String::new()));
    }

    #[test]
    fn a_credential_with_zero_bytes_between_its_letters_is_masked() {
        let text: String = format!(r#"{{"x": "hf_{}"}}"#, "Zq9".repeat(12)).chars().flat_map(|c| [c, '\0']).collect();
        let excerpt = excerpt_of(&text, &finding().at_offset(1));
        assert!(excerpt.text.contains('*') && !excerpt.text.contains('Z'), "{}", excerpt.text);
    }

    #[test]
    fn a_credential_cut_by_the_window_is_still_masked() {
        let text = format!(r#"{{"x": "hf_{}", "b": 1, "c": "{}"}}"#, "Zq9".repeat(30), "-".repeat(300));
        let excerpt = excerpt_of(&text, &finding().at("/b"));
        assert!(excerpt.text.starts_with("…***") && !excerpt.text.contains('Z'), "{}", excerpt.text);
    }
}
