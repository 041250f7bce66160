//! Respells a template where Jinja2's syntax differs from MiniJinja's, and keeps the way back to the original.

use std::fmt::Write;
use std::iter::repeat_n;
use std::ops::Range;

use minijinja::machinery::{Span, Token, ast, parse, tokenize};
use minijinja::{Error, ErrorKind};

use super::failure::{Failure, FailureKind};
use super::{env, guard};

#[derive(Debug, Default)]
pub(super) struct Source {
    pub text: String,
    pub has_generation_tag: bool,
    /// Something that MiniJinja would accept or render, and Jinja2 would not, or not in the same way.
    pub objection: Option<Failure>,
    /// For each pass, last first: where its output and its input line up again after each edit.
    shifts: [Vec<(usize, usize)>; 2],
}

type Edit = (Range<usize>, String);

impl Source {
    pub fn new(original: &str) -> Result<Self, Failure> {
        guard::check_size(original)?;
        let line_ends = original.match_indices('\r').map(|(at, _)| {
            let length = if original[at..].starts_with("\r\n") { 2 } else { 1 };
            (at..at + length, "\n".to_owned())
        });
        let (unix, first_shifts) = apply(original, line_ends);
        let mut source = Self { shifts: [Vec::new(), first_shifts], ..Self::default() };
        let edits = source.respell(&unix);
        source.objection = source.objection.take().map(|failure| source.locate(failure));
        (source.text, source.shifts[0]) = apply(&unix, edits.into_iter());
        guard::check_shape(&source.text)?;
        Ok(source)
    }

    pub fn parse(&self) -> Result<ast::Stmt<'_>, Failure> {
        parse(&self.text, "", env::syntax()).map_err(|error| self.locate(parse_failure(&error, &self.text)))
    }

    /// Turns an offset in `text` into one in the original.
    pub fn original_offset(&self, offset: usize) -> usize {
        self.shifts.iter().fold(offset, |offset, shifts| {
            let passed = &shifts[..shifts.partition_point(|(output, _)| *output <= offset)];
            passed.last().map_or(offset, |(output, input)| input + (offset - output))
        })
    }

    pub fn locate(&self, failure: Failure) -> Failure {
        Failure { offset: failure.offset.map(|offset| self.original_offset(offset)), ..failure }
    }

    fn respell(&mut self, text: &str) -> Vec<Edit> {
        let mut edits = Vec::new();
        let mut previous: Option<(Token, Range<usize>)> = None;
        let mut keyword = "";
        let spaced = with_ascii_spaces(text);
        for (token, span) in tokenize(&spaced, false, env::syntax()).map_while(Result::ok) {
            let range = range(span);
            // Jinja2 takes any Unicode space between the words of a tag, such as those pasted from a web page.
            if let Some((before, Range { end, .. })) = &previous
                && !matches!(before, Token::TemplateData(_) | Token::BlockEnd | Token::VariableEnd)
                && !text[*end..range.start].is_ascii()
            {
                edits.push((*end..range.start, " ".into()));
            }
            let mut object = |kind, reason: &str| {
                self.objection.get_or_insert_with(|| Failure::new(kind, reason).at(range.start));
            };
            match (&previous, &token) {
                (Some((Token::BlockStart, _)), Token::Ident(word)) => {
                    keyword = word;
                    match keyword {
                        "generation" => edits.push((range.clone(), "with".into())),
                        "endgeneration" => edits.push((range.clone(), "endwith".into())),
                        "do" => object(FailureKind::Syntax, "the `do` tag is not enabled in transformers"),
                        _ => {}
                    }
                    self.has_generation_tag |= keyword == "generation";
                }
                // Jinja2 lets a tag that opens a body end in a colon, as Python does.
                (Some((Token::Colon, colon)), Token::BlockEnd) if !keyword.starts_with("end") && keyword != "set" => {
                    edits.push((colon.clone(), " ".into()));
                }
                (_, Token::VariableEnd) if text[range.clone()].starts_with('+') => {
                    object(FailureKind::Syntax, "`+` has no right-hand side");
                }
                // Jinja2 keeps the newline after `{% raw %}`, a tag that has no token.
                (_, Token::TemplateData(_)) if follows_raw_tag(&text[..range.start]) => {
                    let tag_end = range.start - "%}\n".len();
                    edits.push((tag_end..tag_end, "+".into()));
                }
                // MiniJinja has no unary plus. Negating twice gives the same number, and raises on the same values.
                (Some((before, _)), Token::Plus) if awaits_operand(before) => edits.push((range.clone(), " --".into())),
                (_, Token::String(_)) => match python_escapes(&text[range.clone()]) {
                    Some(literal) => edits.push((range.clone(), literal)),
                    None => object(FailureKind::Gap, r"a string has a `\N` or `\U` escape that is not understood"),
                },
                _ => {}
            }
            previous = Some((token, range));
        }
        edits.sort_by_key(|(range, _)| range.start);
        edits
    }
}

/// Keeps every byte offset.
fn with_ascii_spaces(text: &str) -> String {
    let respace =
        |c: char| if c.is_whitespace() && !c.is_ascii() { repeat_n(' ', c.len_utf8()) } else { repeat_n(c, 1) };
    text.chars().flat_map(respace).collect()
}

fn awaits_operand(token: &Token) -> bool {
    use Token as T;
    matches!(token, T::VariableStart | T::ParenOpen | T::BracketOpen | T::Comma | T::Assign | T::Plus | T::Tilde)
}

fn follows_raw_tag(before: &str) -> bool {
    let name = before.strip_suffix("%}\n").and_then(|tag| tag.trim_end().strip_suffix("raw"));
    name.is_some_and(|opening| opening.trim_end().trim_end_matches(['-', '+']).ends_with("{%"))
}

fn range(span: Span) -> Range<usize> {
    span.start_offset as usize..span.end_offset as usize
}

fn apply(input: &str, edits: impl Iterator<Item = Edit>) -> (String, Vec<(usize, usize)>) {
    let (mut output, mut shifts, mut copied) = (String::with_capacity(input.len()), Vec::new(), 0);
    for (range, replacement) in edits {
        output.push_str(&input[copied..range.start]);
        output.push_str(&replacement);
        copied = range.end;
        shifts.push((output.len(), copied));
    }
    (output + &input[copied..], shifts)
}

/// Rewrites the escapes that Python and MiniJinja read differently.
fn python_escapes(literal: &str) -> Option<String> {
    let mut rewritten = String::with_capacity(literal.len());
    let mut characters = literal.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            rewritten.push(character);
            continue;
        }
        match characters.next()? {
            '\n' => {}
            '/' => rewritten.push_str(r"\\/"),
            'a' => rewritten.push_str(r"\x07"),
            'v' => rewritten.push_str(r"\x0b"),
            'N' => return None,
            'U' => {
                let digits: String = characters.by_ref().take(8).collect();
                for unit in char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?.encode_utf16(&mut [0; 2]) {
                    write!(rewritten, r"\u{unit:04x}").ok()?;
                }
            }
            other => rewritten.extend(['\\', other]),
        }
    }
    Some(rewritten)
}

/// Starts of MiniJinja's messages for what Jinja2 may well accept: bare tuples, `print` and the like.
const MAYBE_VALID: [&str; 9] = [
    "unexpected `,`, expected end of",
    "unexpected `,`, expected `]`",
    "unknown statement print",
    "cannot assign to reserved",
    "template exceeds maximum recursion",
    "invalid integer (too large)",
    "block tags in macros",
    "Too many arguments",
    "empty subscript",
];

fn parse_failure(error: &Error, text: &str) -> Failure {
    let detail = error.detail().unwrap_or("bad string escape");
    let offset = error.range().map_or(0, |range| range.start.min(text.len()));
    let (before, rest) = text.split_at_checked(offset).unwrap_or_default();
    let is_gap = error.kind() != ErrorKind::SyntaxError
        || MAYBE_VALID.iter().any(|start| detail.starts_with(start))
        // Jinja2 also takes a unary plus anywhere, control characters as spaces, and `x[]`.
        || detail == "unexpected `+`"
        || detail == "unexpected character" && rest.starts_with(|c: char| c.is_whitespace() || c.is_control())
        || detail == "unexpected `]`" && before.trim_end().ends_with('[');
    let reason = match detail.strip_prefix("unknown statement ") {
        Some("endwith") if !text.contains("{% endwith") => "unexpected tag `endgeneration`".to_owned(),
        Some(tag) if tag.starts_with("end") || tag.starts_with("el") => format!("unexpected tag `{tag}`"),
        Some(tag) => format!("unknown tag `{tag}`"),
        None if detail == "unexpected end of input, expected end of block" => "a block is never closed".to_owned(),
        None => detail.to_owned(),
    };
    Failure::new(if is_gap { FailureKind::Gap } else { FailureKind::Syntax }, reason).at(offset)
}
