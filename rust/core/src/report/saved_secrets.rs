//! Hides the credentials that a folder's own config gives away, wherever a message repeats them.

use std::borrow::Cow;

use crate::files::Folder;
use crate::text::secrets::{KEYS, SHORTEST_KEYED_VALUE, is_keyed_secret, mask};

/// The credentials in one folder that only their key gives away.
///
/// From transformers 5.0 on, a key such as `use_auth_token` also names a special token, which rules quote without it.
pub struct SavedSecrets<'a>(Vec<&'a str>);

impl<'a> SavedSecrets<'a> {
    pub fn of(folder: &'a Folder) -> Self {
        let settings = folder.tokenizer_config.content().and_then(|file| file.config.root.as_object());
        let secrets = settings
            .into_iter()
            .flatten()
            .filter_map(|(key, value)| value.as_str().filter(|value| is_keyed_secret(key, value)));
        Self(secrets.take(KEYS.len()).collect())
    }

    /// As [`mask`], and also hides these credentials, even where they are cut short.
    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut masked = mask(text);
        for secret in &self.0 {
            let mut from = 0;
            while let Some(start) = masked[from..].find(&secret[..SHORTEST_KEYED_VALUE]).map(|at| from + at) {
                from = start + masked[start..].bytes().zip(secret.bytes()).take_while(|(a, b)| a == b).count();
                masked.to_mut().replace_range(start..from, &"*".repeat(from - start));
            }
        }
        masked
    }

    pub fn appear_in(&self, text: &str) -> bool {
        matches!(self.mask(text), Cow::Owned(_))
    }
}
