//! Recognises credentials, so that one rule can report them and all output can hide them.

use std::borrow::Cow;
use std::ops::Range;

/// A credential that its issuer marks with a prefix.
struct Shape {
    prefix: &'static str,
    shortest_body: usize,
    /// Whether the body may hold `_` and `-`.
    has_separators: bool,
    kind: &'static str,
}

const fn shape(prefix: &'static str, shortest_body: usize, has_separators: bool, kind: &'static str) -> Shape {
    Shape { prefix, shortest_body, has_separators, kind }
}

const SHAPES: [Shape; 10] = [
    shape("hf_", 20, false, "a Hugging Face access token"),
    shape("hf_oauth_", 20, true, "a Hugging Face access token"),
    shape("api_org_", 20, false, "a Hugging Face organisation token"),
    shape("ghp_", 30, false, "a GitHub token"),
    shape("gho_", 30, false, "a GitHub token"),
    shape("github_pat_", 30, true, "a GitHub token"),
    shape("glpat-", 20, true, "a GitLab token"),
    shape("sk-", 32, true, "an API key"),
    shape("AKIA", 16, false, "an AWS access key"),
    shape("AIza", 35, true, "a Google API key"),
];

/// Keys whose value is a credential whatever it looks like.
pub const KEYS: [&str; 13] = [
    "token",
    "use_auth_token",
    "auth_token",
    "access_token",
    "api_token",
    "hf_token",
    "hub_token",
    "push_to_hub_token",
    "api_key",
    "wandb_api_key",
    "secret_key",
    "aws_secret_access_key",
    "password",
];
pub const SHORTEST_KEYED_VALUE: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    /// The part to hide. An issuer's prefix stays visible.
    pub range: Range<usize>,
    /// What it is, with its article.
    pub kind: &'static str,
}

/// Replaces each character of each credential with `*`, so that columns stay where they were.
///
/// It takes any text: a message, JSON, or a patch. Mask before cutting text short, as half a credential has no shape.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = String::new();
    let mut copied = 0;
    for Secret { range, .. } in find(text) {
        masked.push_str(&text[copied..range.start]);
        masked.extend(text[range.clone()].chars().map(|_| '*'));
        copied = range.end;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(masked + &text[copied..]) }
}

/// The credentials in any text, in order. Each is ASCII, so masking keeps byte offsets too.
pub fn find(text: &str) -> impl Iterator<Item = Secret> {
    let mut at = 0;
    std::iter::from_fn(move || {
        while let Some(start) = text.as_bytes()[at..].windows(2).position(may_start).map(|skipped| at + skipped) {
            let secret = match text.as_bytes()[start] {
                b':' => url_password(text, start).or_else(|| keyed(text, start)),
                _ => prefixed(text, start),
            };
            at = secret.as_ref().map_or(start + 1, |secret| secret.range.end);
            if secret.is_some() {
                return secret;
            }
        }
        None
    })
}

/// Whether two bytes begin a prefix, or a colon and what follows. One test for all, as nearly every answer is no.
fn may_start(pair: &[u8]) -> bool {
    // For each place and byte, a bit for each shape that has it there. The last bit is the colon's.
    static SHAPES_WITH: [[u16; 256]; 2] = {
        let colon = 1 << SHAPES.len();
        let mut table = [[0; 256], [colon; 256]];
        table[0][b':' as usize] = colon;
        let mut index = 0;
        while index < SHAPES.len() {
            let prefix = SHAPES[index].prefix.as_bytes();
            table[0][prefix[0] as usize] |= 1 << index;
            table[1][prefix[1] as usize] |= 1 << index;
            index += 1;
        }
        table
    };
    SHAPES_WITH[0][usize::from(pair[0])] & SHAPES_WITH[1][usize::from(pair[1])] != 0
}

/// Whether the key says that this value is a credential. Placeholders and tokens such as `<HUB_TOKEN>` are not.
pub fn is_keyed_secret(key: &str, value: &str) -> bool {
    value.len() >= SHORTEST_KEYED_VALUE
        && KEYS.iter().any(|known| known.eq_ignore_ascii_case(key))
        && value.bytes().all(|byte| byte.is_ascii_graphic())
        && !value.starts_with(['<', '[', '$', '{', '*'])
        && !value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}

fn run(text: &str, start: usize, belongs: impl Fn(u8) -> bool) -> Range<usize> {
    start..start + text.as_bytes()[start..].iter().take_while(|byte| belongs(**byte)).count()
}

fn prefixed(text: &str, at: usize) -> Option<Secret> {
    let (before, rest) = text.as_bytes().split_at(at);
    // The letter of an escape such as `\n` does not join the word that follows.
    if before.last().is_some_and(u8::is_ascii_alphanumeric) && !matches!(before, [.., b'\\', _]) {
        return None;
    }
    SHAPES.iter().filter(|shape| rest.starts_with(shape.prefix.as_bytes())).find_map(|shape| {
        let belongs = |byte: u8| byte.is_ascii_alphanumeric() || shape.has_separators && matches!(byte, b'_' | b'-');
        let start = at + shape.prefix.len();
        let head = text.as_bytes().get(start..start + shape.shortest_body)?;
        // Model names such as `sk-bert-base-uncased-finetuned-news` are made of short words.
        let is_words = || head.split(|byte| matches!(byte, b'_' | b'-')).all(|word| word.len() < 14);
        (head.iter().copied().all(belongs) && !is_words())
            .then(|| Secret { range: run(text, start, belongs), kind: shape.kind })
    })
}

/// `scheme://user:password@host`, from the first colon.
fn url_password(text: &str, colon: usize) -> Option<Secret> {
    text[colon..].strip_prefix("://")?;
    let in_userinfo = |byte: u8| byte.is_ascii_graphic() && !b"/@\"'\\".contains(&byte);
    let userinfo = run(text, colon + 3, in_userinfo);
    let password = userinfo.start + text[userinfo.clone()].find(':')? + 1..userinfo.end;
    (text[userinfo.end..].starts_with('@') && !password.is_empty())
        .then_some(Secret { range: password, kind: "a password in a URL" })
}

/// `"key": "value"` in either kind of quotes, from the colon.
fn keyed(text: &str, colon: usize) -> Option<Secret> {
    const QUOTES: [char; 2] = ['"', '\''];
    let before = text[..colon].trim_end().strip_suffix(QUOTES)?;
    let key = &before[before.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '_').len()..];
    let after = text[colon + 1..].trim_start();
    let quote = after.bytes().next().filter(|byte| QUOTES.contains(&char::from(*byte)))?;
    let start = text.len() - after.len() + 1;
    let range = run(text, start, |byte| byte.is_ascii_graphic() && byte != quote);
    is_keyed_secret(key, &text[range.clone()]).then(|| {
        prefixed(text, start).filter(|it| it.range.end == range.end).unwrap_or(Secret { range, kind: "a secret" })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_credentials_and_keeps_the_length() {
        let (body, stars) = ("aB3".repeat(12), "*".repeat(36));
        for (text, masked) in [
            (format!("the token hf_{body}, é"), format!("the token hf_{stars}, é")),
            (format!(r#""token": "hf_{body}""#), format!(r#""token": "hf_{stars}""#)),
            (format!(r"line\nsk-{body}"), format!(r"line\nsk-{stars}")),
            (format!("{{'api_key' :\n '{body}'}}"), format!("{{'api_key' :\n '{stars}'}}")),
            (format!("https://me:{body}@example.org/a"), format!("https://me:{stars}@example.org/a")),
        ] {
            assert_eq!(mask(&text), masked);
        }
    }

    #[test]
    fn leaves_look_alikes() {
        for text in [
            r#"{"token": null, "hub_token": "<HUB_TOKEN>", "eos_token": "endoftext1", "token": "YOUR_TOKEN_HERE"}"#,
            r#"{"token": 12345678, "password": 5}"#,
            "hf_tokenizer.Tokenizer13B",
            "acme/sk-bert-base-uncased-finetuned-news-2024-large",
            "https://example.org:8080/a@b",
        ] {
            assert!(matches!(mask(text), Cow::Borrowed(_)), "{text}");
        }
    }
}
