//! The kinds of damage, in the user's words.

use std::borrow::Cow;

/// How sure it is that the recovered text is what the author meant. The surer comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Recovery {
    Certain,
    Guessed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DamageKind {
    Empty,
    Zeroed,
    LfsPointer,
    LinkAsText,
    HtmlPage,
    ServerMessage,
    Archive,
    CutShort,
    /// A tiktoken rank file under a SentencePiece name. Some releases convert those.
    Tiktoken,
    NotSentencePiece,
    ByteOrderMark,
    /// The file's byte order mark says so.
    Utf16,
    /// The first byte that UTF-8 does not allow where it stands.
    NotUtf8 {
        byte: u8,
        offset: usize,
    },
    /// A zero byte is valid UTF-8, and JSON allows it nowhere.
    ZeroByte {
        offset: usize,
    },
    ConflictMarkers,
    CodeFence,
    TableBars,
    LineNumbers,
    Comments,
    TrailingComma,
    SingleQuotes,
    CurlyQuotes,
    UnquotedKeys,
    PythonLiterals,
    InvisibleCharacter,
    RawLineBreak,
    InvalidEscape,
    Syntax,
}

impl DamageKind {
    /// Follows the file's name.
    pub(super) fn phrase(self) -> Cow<'static, str> {
        Cow::Borrowed(match self {
            Self::Empty => "is empty",
            Self::Zeroed => "holds only zero bytes",
            Self::LfsPointer => "is a Git LFS pointer, not the file itself",
            Self::LinkAsText => "holds the target path of a symbolic link, not the file itself",
            Self::HtmlPage => "is an HTML page, not the file itself",
            Self::ServerMessage => "is a server's error message, not the file itself",
            Self::Archive => "is a compressed archive",
            Self::CutShort => "is cut short",
            Self::Tiktoken => "is a tiktoken vocabulary, not a SentencePiece model",
            Self::NotSentencePiece => "is not a SentencePiece model",
            Self::ByteOrderMark => "starts with a byte order mark",
            Self::Utf16 => "is saved as UTF-16, not UTF-8",
            Self::NotUtf8 { byte, offset } => {
                return format!("is not UTF-8 (byte {byte:#04x} at offset {offset})").into();
            }
            Self::ZeroByte { offset } => return format!("is not UTF-8 text (a zero byte at offset {offset})").into(),
            Self::ConflictMarkers => "has merge-conflict markers",
            Self::CodeFence => "is wrapped in a Markdown code fence",
            Self::TableBars => "was copied from a web page with table bars",
            Self::LineNumbers => "was copied from a web page with line numbers",
            Self::Comments => "has comments",
            Self::TrailingComma => "has a trailing comma",
            Self::SingleQuotes => "has strings in single quotes",
            Self::CurlyQuotes => "has strings in curly quotes",
            Self::UnquotedKeys => "has keys without quotes",
            Self::PythonLiterals => "has Python's True, False or None",
            Self::InvisibleCharacter => "has a no-break space or another invisible character outside its strings",
            Self::RawLineBreak => "has a raw line break or tab inside a string",
            Self::InvalidEscape => "has a backslash that starts no JSON escape",
            Self::Syntax => "is not valid JSON",
        })
    }

    /// What the user should do.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Empty | Self::Zeroed | Self::CutShort => "Download or save the whole file again.",
            Self::LfsPointer => "Fetch the real file with `git lfs pull` or `hf download`.",
            Self::LinkAsText => "Copy the file that the link pointed to in its place.",
            Self::HtmlPage => "Download the raw file: on the Hub, the address has `/resolve/` in place of `/blob/`.",
            Self::ServerMessage => "Check the address and your access, and download the file again.",
            Self::Archive => "Unpack it, and put the file itself in its place.",
            Self::Tiktoken => "Convert it, and ship the result as tokenizer.json.",
            Self::NotSentencePiece => "Replace it with the model that SentencePiece trained.",
            Self::ByteOrderMark | Self::Utf16 => "Save the file as UTF-8 without a byte order mark.",
            Self::NotUtf8 { .. } | Self::ZeroByte { .. } => {
                "Open the file in the encoding that it was saved in, and save it as UTF-8 without a byte order mark."
            }
            Self::ConflictMarkers => "Resolve the conflict: keep one side and delete the marker lines.",
            Self::CodeFence => "Delete the ``` lines.",
            Self::TableBars | Self::LineNumbers => "Download the whole raw file instead of copying it.",
            Self::Comments => "Delete the comments: JSON has none.",
            Self::TrailingComma => "Delete the comma after the last item.",
            Self::SingleQuotes | Self::CurlyQuotes | Self::UnquotedKeys => {
                "Put keys and strings in straight double quotes."
            }
            Self::PythonLiterals => "Write true, false and null, as `json.dump` does.",
            Self::InvisibleCharacter => "Delete the character, or type a plain space in its place.",
            Self::RawLineBreak => "Write a line break as \\n and a tab as \\t.",
            Self::InvalidEscape => "Write a backslash as \\\\, and an apostrophe without one.",
            Self::Syntax => "Correct the JSON at this place.",
        }
    }

    /// How sure the recovered text is. `None` where only the author can choose.
    pub fn recovery(self) -> Option<Recovery> {
        match self {
            Self::ConflictMarkers | Self::NotUtf8 { .. } | Self::ZeroByte { .. } => None,
            Self::CurlyQuotes | Self::RawLineBreak | Self::InvalidEscape => Some(Recovery::Guessed),
            _ => Some(Recovery::Certain),
        }
    }
}
