//! The hunks of a unified diff.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, Hunk, InternedInput, Token};

use crate::text::secrets;

const CONTEXT_LINES: u32 = 3;

/// The change to one file. Its headers are left to the caller, who knows where the patch will be applied.
#[derive(Clone, Debug)]
pub struct Patch {
    /// Relative to the tokenizer's folder.
    pub file: String,
    pub is_new_file: bool,
    /// Bytes, as the old lines may be in any encoding.
    pub hunks: Vec<u8>,
    /// Whether a credential was masked, after which the patch no longer applies.
    pub is_masked: bool,
}

impl Patch {
    pub(super) fn new(file: String, before: Option<&[u8]>, after: &[u8]) -> Self {
        let input = InternedInput::new(before.unwrap_or_default(), after);
        let mut diff = Diff::compute(Algorithm::Myers, &input);
        diff.postprocess_no_heuristic(&input);
        let changes: Vec<_> = diff.hunks().collect();
        let mut patch = Self { file, is_new_file: before.is_none(), hunks: Vec::new(), is_masked: false };
        for nearby in changes.chunk_by(|a, b| b.before.start - a.before.end <= 2 * CONTEXT_LINES) {
            patch.write_hunk(nearby, &input);
        }
        patch
    }

    fn write_hunk(&mut self, changes: &[Hunk], input: &InternedInput<&[u8]>) {
        let (Some(first), Some(last)) = (changes.first(), changes.last()) else { return };
        let old_lines = u32::try_from(input.before.len()).unwrap_or(u32::MAX);
        let (lead, tail) = (first.before.start.min(CONTEXT_LINES), (old_lines - last.before.end).min(CONTEXT_LINES));
        let old = first.before.start - lead..last.before.end + tail;
        let new = first.after.start - lead..last.after.end + tail;
        let header = |lines: &Range<u32>| format!("{},{}", lines.start + u32::from(!lines.is_empty()), lines.len());
        self.hunks.extend(format!("@@ -{} +{} @@\n", header(&old), header(&new)).bytes());

        let mut write = |sign: u8, side: &[Token], lines: Range<u32>| {
            for token in &side[lines.start as usize..lines.end as usize] {
                self.write_line(sign, input.interner[*token]);
            }
        };
        let mut next = old.start;
        for change in changes {
            write(b' ', &input.before, next..change.before.start);
            write(b'-', &input.before, change.before.clone());
            write(b'+', &input.after, change.after.clone());
            next = change.before.end;
        }
        write(b' ', &input.before, next..old.end);
    }

    fn write_line(&mut self, sign: u8, line: &[u8]) {
        self.hunks.push(sign);
        // In UTF-16 and UTF-32, zero bytes stand between the letters of a credential.
        let letters: Vec<u8> = line.iter().copied().filter(|byte| *byte != 0).collect();
        let text = String::from_utf8_lossy(&letters);
        let masked = secrets::mask(&text);
        self.is_masked |= masked != text;
        self.hunks.extend_from_slice(if masked == text { line } else { masked.as_bytes() });
        if !line.ends_with(b"\n") {
            self.hunks.extend_from_slice(b"\n\\ No newline at end of file\n");
        }
    }
}
