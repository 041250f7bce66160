//! A borrowed view of one value on the parser's tape.

use compact_str::{CompactString, ToCompactString};
use simd_json::{Node, StaticNode};

use super::{Object, Value, pointer};
use crate::limits;

/// The tape has no node for integers past 128 bits. This one, followed by the digits as a string, stands in.
pub(super) const HUGE_INTEGER: Node<'static> = Node::Array { len: usize::MAX, count: 1 };

/// A key that one object holds more than once.
#[derive(Clone, Debug, PartialEq)]
pub struct Duplicate {
    pub pointer: String,
    /// Whether the value that was overridden differs from the one that replaced it.
    pub conflicting: bool,
}

/// The nodes of one value: its own first, then all its descendants in file order.
#[derive(Clone, Copy, Debug)]
pub struct View<'a>(pub(super) &'a [Node<'a>]);

impl<'a> View<'a> {
    pub fn as_str(self) -> Option<&'a str> {
        if let [Node::String(text)] = self.0 { Some(text) } else { None }
    }

    pub fn as_bool(self) -> Option<bool> {
        if let [Node::Static(StaticNode::Bool(flag))] = self.0 { Some(*flag) } else { None }
    }

    pub fn as_u32(self) -> Option<u32> {
        match self.0 {
            [Node::Static(StaticNode::U64(number))] => u32::try_from(*number).ok(),
            [Node::Static(StaticNode::I64(number))] => u32::try_from(*number).ok(),
            _ => None,
        }
    }

    /// Any number, rounded to the nearest float.
    pub fn as_f64(self) -> Option<f64> {
        match self.0 {
            [Node::Static(StaticNode::F64(number))] => Some(*number),
            [Node::Static(_)] | [HUGE_INTEGER, _] => self.to_value().as_f64(),
            _ => None,
        }
    }

    pub fn is_null(self) -> bool {
        matches!(self.0, [Node::Static(StaticNode::Null)])
    }

    /// The number of items or members, duplicates included. Other values have none.
    pub fn size(self) -> usize {
        match self.0 {
            [Node::Array { len, .. } | Node::Object { len, .. }, ..] if self.0[0] != HUGE_INTEGER => *len,
            _ => 0,
        }
    }

    /// The number of keys and values within, and this one.
    pub fn weight(self) -> usize {
        self.0.len()
    }

    /// The two strings of `["a", "b"]`.
    pub fn as_string_pair(self) -> Option<(&'a str, &'a str)> {
        if let [Node::Array { len: 2, .. }, Node::String(a), Node::String(b)] = self.0 { Some((a, b)) } else { None }
    }

    /// The items of an array.
    pub fn items(self) -> Option<impl Iterator<Item = Self> + Clone + use<'a>> {
        let [Node::Array { len: ..usize::MAX, .. }, rest @ ..] = self.0 else { return None };
        let mut rest = rest;
        Some(std::iter::from_fn(move || take_value(&mut rest)))
    }

    /// The members of an object, duplicates included.
    pub fn members(self) -> Option<impl Iterator<Item = (&'a str, Self)> + Clone + use<'a>> {
        let [Node::Object { .. }, rest @ ..] = self.0 else { return None };
        let mut rest = rest;
        Some(std::iter::from_fn(move || {
            let (Node::String(key), after_key) = rest.split_first()? else { return None };
            rest = after_key;
            Some((*key, take_value(&mut rest)?))
        }))
    }

    /// The last member with this key. Takes time in proportion to the number of members.
    pub fn get(self, key: &str) -> Option<Self> {
        self.members()?.filter(|(name, _)| *name == key).last().map(|(_, value)| value)
    }

    /// Whether `text` occurs as a whole key or string anywhere within.
    pub fn contains_string(self, text: &str) -> bool {
        self.0.iter().any(|node| matches!(node, Node::String(string) if *string == text))
    }

    pub fn to_value(self) -> Value {
        self.to_value_noting(&mut Vec::new(), &mut Vec::new())
    }

    /// Copies the value, which lies at `path`, and notes the duplicate keys within it.
    pub fn to_value_noting(self, path: &mut Vec<CompactString>, duplicates: &mut Vec<Duplicate>) -> Value {
        if let Some(members) = self.members() {
            let mut object = Object::with_capacity_and_hasher(self.size(), foldhash::fast::RandomState::default());
            for (key, member) in members {
                let value = member.child_value(|| key.into(), path, duplicates);
                if let (index, Some(earlier)) = object.insert_full(key.into(), value) {
                    Duplicate::note(duplicates, path, key, earlier != object[index]);
                }
            }
            return object.into();
        }
        if let Some(items) = self.items() {
            let mut items = items;
            // Collecting from a range knows the length, and so fills the shared slice in place.
            let item = |i: usize| Some(items.next()?.child_value(|| i.to_compact_string(), path, duplicates));
            return Value::Array((0..self.size()).map(item).map(Option::unwrap_or_default).collect());
        }
        match self.0 {
            [Node::String(text)] => Value::String((*text).into()),
            [Node::Static(StaticNode::Bool(flag))] => Value::Bool(*flag),
            [Node::Static(StaticNode::F64(number))] => Value::Float(*number),
            [Node::Static(StaticNode::I64(number))] => Value::Int(*number),
            [Node::Static(StaticNode::U64(number))] => integer(*number),
            [Node::Static(StaticNode::I128(number))] => integer(*number),
            [Node::Static(StaticNode::U128(number))] => integer(*number),
            [HUGE_INTEGER, Node::String(digits)] => Value::BigInt((*digits).into()),
            _ => Value::Null,
        }
    }

    fn child_value(
        self,
        segment: impl FnOnce() -> CompactString,
        path: &mut Vec<CompactString>,
        duplicates: &mut Vec<Duplicate>,
    ) -> Value {
        if self.0.len() == 1 {
            return self.to_value_noting(path, duplicates);
        }
        path.push(segment());
        let value = self.to_value_noting(path, duplicates);
        path.pop();
        value
    }
}

impl Duplicate {
    pub fn note(duplicates: &mut Vec<Self>, path: &[CompactString], key: &str, conflicting: bool) {
        // Harmless repeats have their own allowance, so that they never crowd out a conflict.
        if duplicates.iter().filter(|noted| noted.conflicting == conflicting).count() < limits::DUPLICATE_KEYS {
            let pointer = pointer(path.iter().map(CompactString::as_str).chain([key]));
            duplicates.push(Self { pointer, conflicting });
        }
    }
}

#[inline]
fn take_value<'a>(nodes: &mut &'a [Node<'a>]) -> Option<View<'a>> {
    let descendants = match nodes.first()? {
        Node::Array { count, .. } | Node::Object { count, .. } => *count,
        _ => 0,
    };
    let (value, rest) = nodes.split_at_checked(descendants + 1)?;
    *nodes = rest;
    Some(View(value))
}

fn integer<T: Copy + TryInto<i64> + ToCompactString>(number: T) -> Value {
    number.try_into().map_or_else(|_| Value::BigInt(number.to_compact_string()), Value::Int)
}
