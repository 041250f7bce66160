//! A token in the form that is quickest to hash and compare.
//!
//! Tokens are short and their lengths follow no pattern, so code that branches on the length is mispredicted at nearly
//! every token. Here the first bytes are one masked load from the arena, and only a long token has a tail.

use std::hash::{Hash, Hasher};

const HEAD_BYTES: usize = 15;

#[derive(Clone, Copy)]
pub(super) struct TokenKey<'a> {
    /// Up to [`HEAD_BYTES`] bytes, and their number in the top byte.
    head: u128,
    tail: &'a [u8],
}

impl<'a> TokenKey<'a> {
    pub fn of(token: &'a [u8]) -> Self {
        Self::within(token, 0, token.len())
    }

    #[inline]
    pub fn within(arena: &'a [u8], start: usize, end: usize) -> Self {
        let rest = &arena[start..];
        let window = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
        let length = (end - start).min(HEAD_BYTES);
        let head = u128::from_le_bytes(window) & ((1 << (8 * length)) - 1) | (length as u128) << (8 * HEAD_BYTES);
        Self { head, tail: &rest[length..end - start] }
    }
}

fn padded(bytes: &[u8]) -> [u8; 16] {
    let mut window = [0; 16];
    window[..bytes.len()].copy_from_slice(bytes);
    window
}

impl PartialEq for TokenKey<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.head == other.head && (self.tail.len() | other.tail.len() == 0 || self.tail == other.tail)
    }
}

impl Hash for TokenKey<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u128(self.head);
        if !self.tail.is_empty() {
            state.write(self.tail);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_equal_exactly_when_their_tokens_are() {
        let arena = [&[0; 18][..], &[b'a'; 18], &[0; 3]].concat();
        let spans: Vec<_> = (0..=arena.len()).flat_map(|end| (0..=end).map(move |start| (start, end))).collect();
        for &(start, end) in &spans {
            for other in spans.iter().map(|&(start, end)| &arena[start..end]) {
                assert_eq!(TokenKey::within(&arena, start, end) == TokenKey::of(other), arena[start..end] == *other);
            }
        }
    }
}
