//! The slow path: jiter reads what only Python accepts, and says where anything else goes wrong.

use std::ops::Range;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};
use simd_json::{Node, StaticNode};

use super::view::HUGE_INTEGER;
use super::{Error, SyntaxError};
use crate::limits::{self, Exceeded};

/// Python's `int` refuses longer literals.
const MOST_INTEGER_DIGITS: usize = 4300;

/// Fills `nodes` as simd-json would, with the text of strings in `strings`.
/// Returns the offset of the first number that is not finite.
pub(super) fn fill_tape<'a>(
    bytes: &[u8],
    strings: &'a mut String,
    nodes: &mut Vec<Node<'a>>,
) -> Result<Option<usize>, Error> {
    let jiter = Jiter::new(bytes).with_allow_inf_nan();
    let mut reader = Reader { jiter, strings: String::new(), ranges: Vec::new(), nodes, non_finite: None };
    let first = reader.jiter.peek()?;
    reader.value(first, 0)?;
    reader.jiter.finish()?;

    let Reader { strings: text, ranges, non_finite, .. } = reader;
    *strings = text;
    let strings: &'a str = strings;
    for (node, range) in nodes.iter_mut().filter(|node| matches!(node, Node::String(_))).zip(ranges) {
        *node = Node::String(&strings[range]);
    }
    Ok(non_finite)
}

struct Reader<'r, 'a> {
    jiter: Jiter<'r>,
    strings: String,
    /// Where the text of each string node lies in `strings`. Nodes can borrow it only once it stops growing.
    ranges: Vec<Range<usize>>,
    nodes: &'r mut Vec<Node<'a>>,
    non_finite: Option<usize>,
}

impl Reader<'_, '_> {
    fn value(&mut self, peek: Peek, depth: usize) -> Result<(), Error> {
        match peek {
            Peek::Array | Peek::Object if depth >= limits::JSON_DEPTH => return Err(Error::Limit(Exceeded::JsonDepth)),
            Peek::Array => self.array(depth)?,
            Peek::Object => self.object(depth)?,
            Peek::String => {
                self.strings.push_str(self.jiter.known_str()?);
                self.end_string();
            }
            Peek::Null => {
                self.jiter.known_null()?;
                self.nodes.push(Node::Static(StaticNode::Null));
            }
            Peek::True | Peek::False => self.nodes.push(Node::Static(StaticNode::Bool(self.jiter.known_bool(peek)?))),
            _ => self.number(peek)?,
        }
        Ok(())
    }

    fn array(&mut self, depth: usize) -> Result<(), Error> {
        let (start, mut len) = (self.nodes.len(), 0);
        self.nodes.push(Node::Array { len, count: 0 });
        let mut next = self.jiter.known_array()?;
        while let Some(peek) = next {
            self.value(peek, depth + 1)?;
            len += 1;
            next = self.jiter.array_step()?;
        }
        self.nodes[start] = Node::Array { len, count: self.nodes.len() - start - 1 };
        Ok(())
    }

    fn object(&mut self, depth: usize) -> Result<(), Error> {
        let (start, mut len) = (self.nodes.len(), 0);
        self.nodes.push(Node::Object { len, count: 0 });
        let mut next = self.jiter.known_object()?;
        while let Some(key) = next {
            self.strings.push_str(key);
            self.end_string();
            let peek = self.jiter.peek()?;
            self.value(peek, depth + 1)?;
            len += 1;
            next = self.jiter.next_key()?;
        }
        self.nodes[start] = Node::Object { len, count: self.nodes.len() - start - 1 };
        Ok(())
    }

    fn number(&mut self, peek: Peek) -> Result<(), Error> {
        let offset = self.jiter.current_index();
        let invalid = |message: &str| Error::Syntax(SyntaxError { offset, message: message.into(), cut_short: false });
        if !peek.is_num() {
            return Err(invalid("expected a value"));
        }
        let literal = str::from_utf8(self.jiter.known_number_bytes(peek)?).unwrap_or_default();
        let float = literal.parse::<f64>().map_err(|_| invalid("invalid number"))?;
        if !float.is_finite() {
            self.non_finite.get_or_insert(offset);
        }
        let digits = literal.trim_start_matches('-');
        if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            self.nodes.push(Node::Static(StaticNode::F64(float)));
        } else if let Ok(integer) = literal.parse() {
            self.nodes.push(Node::Static(StaticNode::I64(integer)));
        } else if digits.len() > MOST_INTEGER_DIGITS {
            return Err(invalid("an integer of more than 4,300 digits"));
        } else {
            self.strings.push_str(literal);
            self.nodes.push(HUGE_INTEGER);
            self.end_string();
        }
        Ok(())
    }

    fn end_string(&mut self) {
        let start = self.ranges.last().map_or(0, |range| range.end);
        self.ranges.push(start..self.strings.len());
        self.nodes.push(Node::String(""));
    }
}

impl From<JiterError> for Error {
    fn from(error: JiterError) -> Self {
        use JsonErrorType::{EofWhileParsingList, EofWhileParsingObject, EofWhileParsingString, EofWhileParsingValue};
        let (message, cut_short) = match &error.error_type {
            JiterErrorType::JsonError(kind) => (
                kind.to_string(),
                matches!(
                    kind,
                    EofWhileParsingList | EofWhileParsingObject | EofWhileParsingString | EofWhileParsingValue
                ),
            ),
            JiterErrorType::WrongType { .. } => ("expected a value".into(), false),
        };
        Self::Syntax(SyntaxError { offset: error.index, message, cut_short })
    }
}
