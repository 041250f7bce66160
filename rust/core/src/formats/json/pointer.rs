//! JSON pointers (RFC 6901).

use std::borrow::Cow;

/// Joins keys and indexes into a pointer: `["a", "b/c"]` gives `/a/b~1c`.
pub fn pointer<S: AsRef<str>>(segments: impl IntoIterator<Item = S>) -> String {
    let mut pointer = String::with_capacity(32);
    for segment in segments {
        pointer.push('/');
        match segment.as_ref() {
            key if key.contains(['~', '/']) => pointer.push_str(&key.replace('~', "~0").replace('/', "~1")),
            key => pointer.push_str(key),
        }
    }
    pointer
}

/// The keys and indexes of a pointer. The empty pointer, which means the root, has none.
pub fn segments(pointer: &str) -> impl Iterator<Item = Cow<'_, str>> {
    pointer.split('/').skip(1).map(|segment| {
        if segment.contains('~') { segment.replace("~1", "/").replace("~0", "~").into() } else { segment.into() }
    })
}
