//! What a web page, a chat or a merge leaves around the lines of a file.

use super::DamageKind;

/// Gives the offset where the damage first shows and the text without it, or `None` if the text has no such damage.
type Undo = fn(&str) -> Option<(usize, String)>;

/// From the outside in: a table can hold numbered lines.
pub(super) const REPAIRS: [(DamageKind, Undo); 5] = [
    (DamageKind::ConflictMarkers, keep_our_side),
    (DamageKind::CodeFence, strip_code_fence),
    (DamageKind::TableBars, strip_table_bars),
    (DamageKind::LineNumbers, strip_line_numbers),
    (DamageKind::LineNumbers, split_at_line_numbers),
];

pub(super) fn conflict_offset(text: &str) -> Option<usize> {
    let mut openers = memchr::memmem::find_iter(text.as_bytes(), b"<<<<<<< ");
    let offset = openers.find(|offset| *offset == 0 || text[..*offset].ends_with('\n'))?;
    (text[offset..].contains("\n=======") && text[offset..].contains("\n>>>>>>> ")).then_some(offset)
}

fn keep_our_side(text: &str) -> Option<(usize, String)> {
    let offset = conflict_offset(text)?;
    let mut theirs = false;
    let ours = map_lines(text, |line| {
        match line.get(..7) {
            Some("<<<<<<<" | ">>>>>>>") => theirs = false,
            Some("=======" | "|||||||") => theirs = true,
            _ if !theirs => return line,
            _ => {}
        }
        ""
    });
    Some((offset, ours))
}

fn strip_code_fence(text: &str) -> Option<(usize, String)> {
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    is_fence(text).then(|| (0, map_lines(text, |line| if is_fence(line) { "" } else { line })))
}

fn strip_table_bars(text: &str) -> Option<(usize, String)> {
    let barred = text.lines().filter(|line| line.trim_start().starts_with('|')).count();
    if barred * 2 <= text.lines().filter(|line| !line.trim().is_empty()).count() {
        return None;
    }
    let cells = map_lines(text, |line| {
        let cell = line.trim_matches(|character: char| character == '|' || character.is_whitespace());
        let is_rule = cell.contains("--") && cell.chars().all(|character| "-:| ".contains(character));
        if is_rule { "" } else { cell }
    });
    // Markdown writes a bar within a cell as `\|`, which is no JSON escape.
    let mut plain = cells.split(r"\\").map(|part| part.replace(r"\|", "|")).collect::<Vec<_>>().join(r"\\");
    plain.truncate(plain.trim_end().len());
    Some((0, plain + if text.ends_with("\r\n") { "\r\n" } else { "\n" }))
}

/// Lines that start with 1, 2, 3 and so on. Whatever stands above line 1 is the page's heading.
fn strip_line_numbers(text: &str) -> Option<(usize, String)> {
    let mut next = 1_usize;
    let stripped = map_lines(text, |line| {
        let number = next.to_string();
        let rest =
            line.trim_start().strip_prefix(&number).filter(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
        let Some(rest) = rest else { return if next == 1 { "" } else { line } };
        next += 1;
        let separator =
            [" | ", " |", "| ", "|", ": ", ":", ". ", "\t", "→", " "].iter().find_map(|mark| rest.strip_prefix(mark));
        separator.unwrap_or(rest)
    });
    (next > 3 && stripped.trim_start().starts_with('{')).then_some((0, stripped))
}

/// Numbered lines whose line ends were lost: `1{2 "a": true,3 "b": 54}`.
fn split_at_line_numbers(text: &str) -> Option<(usize, String)> {
    let start = text.find('{').filter(|start| text[..*start].trim_end_matches(' ').ends_with('1'))?;
    let mut lines = String::with_capacity(text.len());
    let mut rest = &text[start..];
    let mut next = 2_usize;
    let mut value_is_due = false;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' => crate::formats::json::span::skip_string(rest.as_bytes(), 0),
            '0'..='9' => rest.find(|c: char| !c.is_ascii_digit() && !".eE+-".contains(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        // A number that ends its line runs into the next line's number. One before a comma does not end its line.
        let numbered = first.is_ascii_digit() && !rest.starts_with(',');
        match numbered.then(|| token.strip_suffix(&next.to_string())).flatten() {
            Some(value) if !(value.is_empty() && value_is_due) => {
                lines.push_str(value);
                lines.push('\n');
                next += 1;
            }
            _ => lines.push_str(token),
        }
        if !first.is_whitespace() {
            value_is_due = first == ':';
        }
    }
    (next > 3).then(|| (text[..start].trim_end_matches(' ').len() - 1, lines))
}

/// Rewrites each line and keeps its line end.
fn map_lines<'a>(text: &'a str, mut rewrite: impl FnMut(&'a str) -> &'a str) -> String {
    let mut result = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let (content, end) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        result.push_str(rewrite(content));
        result.push_str(end);
    }
    result
}
