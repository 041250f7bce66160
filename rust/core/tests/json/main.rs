//! Properties of the JSON layer, on the seeded texts of `cases.py`.
#![expect(clippy::unwrap_used)]

use std::fmt::Write;
use std::process::Command;
use std::sync::LazyLock;

use scanner_core::formats::json::{self, Value, edit, span};

/// Each text, with Python's reading of it.
static CASES: LazyLock<Vec<(Vec<u8>, String)>> = LazyLock::new(|| {
    let python = std::env::var("PYO3_PYTHON").unwrap_or_else(|_| "python3".into());
    let output = Command::new(python).arg("tests/json/cases.py").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let case = |line: &str| {
        let (hex, expected) = line.split_once(' ').unwrap();
        let bytes = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap());
        (bytes.collect(), expected.to_owned())
    };
    String::from_utf8(output.stdout).unwrap().lines().map(case).collect()
});

fn spell(value: &Value) -> String {
    match value {
        Value::Object(members) => {
            let members =
                members.iter().map(|(key, value)| format!("{}:{},", spell(&key.as_str().into()), spell(value)));
            format!("{{{}}}", members.collect::<Vec<_>>().concat())
        }
        Value::Array(items) => format!("[{}]", items.iter().map(|item| spell(item) + ",").collect::<String>()),
        Value::String(text) => text.bytes().fold("s".to_owned(), |mut hex, byte| {
            write!(hex, "{byte:02x}").unwrap();
            hex
        }),
        Value::Float(number) if !number.is_nan() => format!("f{:016x}", number.to_bits()),
        _ => value.to_string(),
    }
}

fn parse(text: &str) -> Value {
    json::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error:?} in {text}"))
}

fn documents() -> impl Iterator<Item = (&'static str, Value)> {
    let valid = CASES.iter().filter(|(_, expected)| expected != "error");
    valid.map(|(bytes, _)| str::from_utf8(bytes).unwrap()).map(|text| (text, parse(text))).take(2000)
}

/// The pointer of every value within `value`.
fn pointers(value: &Value) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (key.to_string(), value)).collect(),
        _ => Vec::new(),
    };
    let below = |(key, child): (String, _)| {
        let own = json::pointer([key]);
        pointers(child).into_iter().map(|rest| format!("{own}{rest}")).chain([own.clone()]).collect::<Vec<_>>()
    };
    children.into_iter().flat_map(below).collect()
}

/// Sets or removes the value at `path`, as the splices should.
fn edited(value: &Value, path: &[String], new: Option<&Value>) -> Value {
    let (key, rest) = path.split_first().unwrap();
    let child =
        if rest.is_empty() { new.cloned() } else { Some(edited(value.at(&json::pointer([key])).unwrap(), rest, new)) };
    let mut copy = value.clone();
    match (&mut copy, child) {
        (Value::Object(members), Some(child)) => drop(std::sync::Arc::make_mut(members).insert(key.into(), child)),
        (Value::Object(members), None) => drop(std::sync::Arc::make_mut(members).shift_remove(key.as_str())),
        (Value::Array(items), child) => {
            let place = if key == "-" { items.len() } else { key.parse().unwrap() };
            *items = items[..place].iter().cloned().chain(child).chain(items.iter().skip(place + 1).cloned()).collect();
        }
        _ => unreachable!(),
    }
    copy
}

#[test]
fn reading_equals_pythons() {
    let reading = |bytes| json::parse(bytes).map_or_else(|_| "error".into(), |value| spell(&value));
    let different = CASES.iter().filter(|(bytes, expected)| reading(bytes) != *expected);
    let mut different: Vec<_> = different.map(|(bytes, _)| String::from_utf8_lossy(bytes)).collect();
    different.sort_by_key(|text| text.len());
    assert!(different.is_empty(), "{} differ: {:#?}", different.len(), &different[..different.len().min(12)]);
    let errors = CASES.iter().filter(|(_, expected)| expected == "error").count();
    assert!((5000..15_000).contains(&errors), "the cases should be a mix, but {errors} are errors");
}

#[test]
fn every_span_holds_its_value() {
    for (text, root) in documents() {
        let pointers = pointers(&root);
        for (pointer, found) in pointers.iter().zip(span::locate(text.as_bytes(), &pointers)) {
            assert_eq!(
                spell(&parse(&text[found.unwrap().value])),
                spell(root.at(pointer).unwrap()),
                "{pointer} in {text}"
            );
        }
    }
}

#[test]
fn a_splice_changes_its_value_and_no_other() {
    let new = parse(r#"{"a": [1, {"b": "\n"}], "c": {}}"#);
    for (text, root) in documents() {
        for pointer in pointers(&root).into_iter().take(4) {
            let is_container = matches!(root.at(&pointer), Some(Value::Array(_) | Value::Object(_)));
            let added = is_container.then(|| (format!("{pointer}/-"), Some(&new)));
            for (pointer, new) in [(pointer.clone(), Some(&new)), (pointer, None)].into_iter().chain(added) {
                let mut spliced = text.to_owned();
                match new {
                    Some(new) => edit::set(&mut spliced, &pointer, new).unwrap(),
                    None => edit::remove(&mut spliced, &pointer),
                }
                let path: Vec<_> = json::segments(&pointer).map(String::from).collect();
                assert_eq!(spell(&parse(&spliced)), spell(&edited(&root, &path, new)), "{pointer} in {text}");
            }
        }
    }
}

#[test]
fn a_splice_follows_the_files_layout() {
    for (before, after) in [
        (r#"{"a":1}"#, r#"{"a":1,"b":{"c":[2]}}"#),
        (r#"{"a": 1, "b": {}}"#, r#"{"a": 1, "b": {"c": [2]}}"#),
        ("{\r\n\t\"a\": 1\r\n}", "{\r\n\t\"a\": 1,\r\n\t\"b\": {\r\n\t\t\"c\": [\r\n\t\t\t2\r\n\t\t]\r\n\t}\r\n}"),
        ("{\n  \"b\": {\"c\": [1]}\n}\n", "{\n  \"b\": {\"c\": [2]}\n}\n"),
    ] {
        let mut text = before.to_owned();
        edit::set(&mut text, "/b/c", &vec![2].into()).unwrap();
        assert_eq!(text, after);
    }
}

#[test]
fn a_key_in_an_overridden_object_is_not_found() {
    assert_eq!(span::locate(br#"{"a": {"b": 1}, "a": {}}"#, &["/a/b"]), [None]);
}

#[test]
fn renaming_keeps_the_place_and_drops_rivals() {
    let mut text = r#"{"old": 0, "new": 1, "old": 2, "z": 3}"#.to_owned();
    edit::rename(&mut text, "/old", "new").unwrap();
    assert_eq!(text, r#"{"new": 2, "z": 3}"#);
}

#[test]
fn nesting_stops_at_the_stated_limit() {
    use scanner_core::limits::{Exceeded, JSON_DEPTH};
    for core in ["1", "NaN"] {
        let nested = |depth| json::parse(format!("{}{core}{}", "[".repeat(depth), "]".repeat(depth)).as_bytes());
        assert!(nested(JSON_DEPTH).is_ok());
        assert_eq!(nested(JSON_DEPTH + 1), Err(json::Error::Limit(Exceeded::JsonDepth)));
    }
}
