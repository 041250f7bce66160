//! Files that hold something else altogether.

use super::DamageKind;

/// Pointers, paths and error messages are short. A longer file that starts like one is something else.
const SHORT: usize = 1024;

pub(super) fn of_binary(bytes: &[u8]) -> Option<DamageKind> {
    if bytes.starts_with(b"\x1f\x8b") || bytes.starts_with(b"PK\x03\x04") {
        return Some(DamageKind::Archive);
    }
    (!bytes.is_empty() && bytes.iter().all(|byte| *byte == 0)).then_some(DamageKind::Zeroed)
}

pub(super) fn of_text(text: &str) -> Option<DamageKind> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let starts_with_any = |prefixes: &[&str]| {
        let starts_with =
            |prefix: &&str| text.get(..prefix.len()).is_some_and(|head| head.eq_ignore_ascii_case(prefix));
        prefixes.iter().any(starts_with)
    };
    let is_short = text.len() < SHORT;
    if text.is_empty() {
        Some(DamageKind::Empty)
    } else if is_short && starts_with_any(&["version https://git-lfs", "version https://hawser"]) {
        Some(DamageKind::LfsPointer)
    } else if starts_with_any(&["<!doctype html", "<html"]) && !text.contains("{%") {
        Some(DamageKind::HtmlPage)
    } else if is_short && !text.contains('\n') && starts_with_any(&["../", "/annex/objects/"]) {
        Some(DamageKind::LinkAsText)
    } else if is_short && starts_with_any(&SERVER_MESSAGES) {
        Some(DamageKind::ServerMessage)
    } else {
        None
    }
}

/// What the Hub, GitHub and S3 send in place of a file.
const SERVER_MESSAGES: [&str; 8] = [
    "Entry not found",
    "Repository not found",
    "Invalid username or password",
    "Access to model ",
    "Found. Redirecting to ",
    "Temporary Redirect. ",
    "404: Not Found",
    "<?xml ",
];

/// Whether every line is a token in base64 and its rank.
pub(super) fn is_tiktoken(text: &str) -> bool {
    text.lines().filter(|line| !line.is_empty()).all(|line| {
        line.split_once(' ').is_some_and(|(token, rank)| {
            token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
                && rank.parse::<u32>().is_ok()
        })
    })
}
