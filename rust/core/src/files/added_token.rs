//! The one reader of the JSON object that spells an added token.

use crate::formats::json::{Value, View};
use crate::tokenizer::AddedToken;

/// The fields of a token's object as they are written. The files differ in which of them must be there.
#[derive(Clone, Copy, Default)]
pub struct TokenFields<'a> {
    pub id: Option<u32>,
    pub content: Field<&'a str>,
    pub special: Field<bool>,
    pub normalized: Field<bool>,
    pub lstrip: Field<bool>,
    pub rstrip: Field<bool>,
    pub single_word: Field<bool>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Field<T> {
    #[default]
    Absent,
    Null,
    WrongType,
    Given(T),
}

impl<T> Field<T> {
    pub fn given(self) -> Option<T> {
        if let Self::Given(value) = self { Some(value) } else { None }
    }

    /// The value, or `default` if the field is absent. `None` if it holds something else.
    pub fn or_if_absent(self, default: T) -> Option<T> {
        if let Self::Absent = self { Some(default) } else { self.given() }
    }

    fn new<'a>(value: Option<T>, written: impl Scalar<'a>) -> Self {
        value.map_or_else(|| if written.is_null() { Self::Null } else { Self::WrongType }, Self::Given)
    }
}

impl<'a> TokenFields<'a> {
    #[inline]
    pub fn read(members: impl Iterator<Item = (&'a str, impl Scalar<'a>)>) -> Self {
        let mut fields = Self::default();
        for (key, value) in members {
            let flag = || Field::new(value.flag(), value);
            match key {
                "id" => fields.id = value.id(),
                "content" => fields.content = Field::new(value.text(), value),
                "special" => fields.special = flag(),
                "normalized" => fields.normalized = flag(),
                "lstrip" => fields.lstrip = flag(),
                "rstrip" => fields.rstrip = flag(),
                "single_word" => fields.single_word = flag(),
                _ => {}
            }
        }
        fields
    }

    pub fn flags(&self) -> [(&'static str, Field<bool>); 5] {
        [
            ("special", self.special),
            ("normalized", self.normalized),
            ("lstrip", self.lstrip),
            ("rstrip", self.rstrip),
            ("single_word", self.single_word),
        ]
    }

    /// The token, with the default of Python's `AddedToken` for each field that is not given.
    pub fn token(&self) -> AddedToken {
        let is_set = |flag| flag == Field::Given(true);
        AddedToken {
            content: self.content.given().unwrap_or_default().into(),
            special: is_set(self.special),
            normalized: self.normalized.given().unwrap_or(!is_set(self.special)),
            lstrip: is_set(self.lstrip),
            rstrip: is_set(self.rstrip),
            single_word: is_set(self.single_word),
        }
    }
}

/// A field's value: on the parser's tape for the long lists of tokens, or in a config that is kept whole.
pub trait Scalar<'a>: Copy {
    fn text(self) -> Option<&'a str>;
    fn flag(self) -> Option<bool>;
    fn id(self) -> Option<u32>;
    fn is_null(self) -> bool;
}

impl<'a> Scalar<'a> for View<'a> {
    fn text(self) -> Option<&'a str> {
        self.as_str()
    }

    fn flag(self) -> Option<bool> {
        self.as_bool()
    }

    fn id(self) -> Option<u32> {
        self.as_u32()
    }

    fn is_null(self) -> bool {
        View::is_null(self)
    }
}

impl<'a> Scalar<'a> for &'a Value {
    fn text(self) -> Option<&'a str> {
        self.as_str()
    }

    fn flag(self) -> Option<bool> {
        self.as_bool()
    }

    fn id(self) -> Option<u32> {
        self.as_i64()?.try_into().ok()
    }

    fn is_null(self) -> bool {
        Value::is_null(self)
    }
}
