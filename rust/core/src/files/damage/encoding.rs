//! Bytes that are not plain UTF-8.

use std::borrow::Cow;

use encoding_rs::UTF_8;

use super::{DamageKind, Faults};

/// A damaged file's bytes as text.
pub(super) struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// False if bytes had to be replaced. Such a text serves a diagnosis, and never a repair.
    pub is_exact: bool,
}

/// Notes the error of the real readers, which take UTF-8 only. The text follows a byte order mark, if there is one.
pub(super) fn decode<'a>(bytes: &'a [u8], faults: &mut Faults) -> Decoded<'a> {
    let (text, marked_as, has_replacements) = UTF_8.decode(bytes);
    match str::from_utf8(bytes) {
        Ok(strict) if strict.starts_with('\u{feff}') => faults.note(DamageKind::ByteOrderMark, 0),
        Ok(_) => {}
        // The mark of little-endian UTF-32 starts with that of UTF-16, which then reads as text full of zeros.
        Err(_) if marked_as != UTF_8 && !text.contains('\0') => faults.note(DamageKind::Utf16, 0),
        Err(error) => {
            let offset = error.valid_up_to();
            faults.note(DamageKind::NotUtf8 { byte: bytes[offset], offset }, offset);
            return Decoded { text, is_exact: false };
        }
    }
    Decoded { text, is_exact: !has_replacements }
}
