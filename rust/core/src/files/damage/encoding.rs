//! Text that is not plain UTF-8.

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{DamageKind, Faults};

pub(super) fn decode(bytes: &[u8], faults: &mut Faults) -> String {
    let (kind, text) = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [1..=127, 0, 0, 0, ..] => (DamageKind::Utf32, utf32(bytes, u32::from_le_bytes)),
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=127, ..] => (DamageKind::Utf32, utf32(bytes, u32::from_be_bytes)),
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => (DamageKind::Utf16, UTF_16LE.decode(bytes).0.into_owned()),
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => (DamageKind::Utf16, UTF_16BE.decode(bytes).0.into_owned()),
        [0xef, 0xbb, 0xbf, rest @ ..] => {
            faults.note(DamageKind::ByteOrderMark, 0);
            return mostly_utf8(rest, faults).trim_start_matches('\u{feff}').to_owned();
        }
        _ => return mostly_utf8(bytes, faults),
    };
    faults.note(kind, 0);
    text
}

/// Keeps what is valid, because a file edited with the wrong encoding is often UTF-8 everywhere else.
fn mostly_utf8(bytes: &[u8], faults: &mut Faults) -> String {
    match str::from_utf8(bytes) {
        Ok(text) => return text.to_owned(),
        Err(error) if error.error_len().is_none() => faults.note(DamageKind::CutShort, error.valid_up_to()),
        Err(error) => faults.note(DamageKind::Latin1, error.valid_up_to()),
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text
}

fn utf32(bytes: &[u8], code_point: fn([u8; 4]) -> u32) -> String {
    let character = |unit: &[u8; 4]| char::from_u32(code_point(*unit)).unwrap_or(char::REPLACEMENT_CHARACTER);
    bytes.as_chunks().0.iter().map(character).skip_while(|character| *character == '\u{feff}').collect()
}
