//! Recognises the ways a template can reach for Python's internals, which no chat format needs.

use minijinja::machinery::ast::{BinOpKind, Expr, Stmt};
use minijinja::machinery::{Token, tokenize};

use super::env;
use super::tree::argument;

const FRAME_ATTRIBUTES: [&str; 13] = [
    "gi_frame",
    "gi_code",
    "cr_frame",
    "cr_code",
    "ag_frame",
    "ag_code",
    "tb_frame",
    "f_globals",
    "f_locals",
    "f_builtins",
    "f_back",
    "f_code",
    "mro",
];
/// Jinja2's own objects, each one attribute away from a module's globals.
const GATEWAYS: [&str; 4] = ["self", "lipsum", "cycler", "joiner"];
/// Published templates use made-up words such as `__media__` as markers, so text counts only if it names these.
const PYTHON_DUNDERS: [&str; 18] = [
    "class",
    "base",
    "bases",
    "mro",
    "subclasses",
    "globals",
    "builtins",
    "import",
    "init",
    "dict",
    "getattribute",
    "getitem",
    "code",
    "closure",
    "func",
    "self",
    "loader",
    "reduce",
];

/// What the statement does, as a clause that starts with a verb.
pub(super) fn in_statement(statement: &Stmt) -> Option<(String, u32)> {
    let (tag, span) = match statement {
        Stmt::Include(node) => ("include", node.span()),
        Stmt::Import(node) => ("import", node.span()),
        Stmt::FromImport(node) => ("from", node.span()),
        Stmt::Extends(node) => ("extends", node.span()),
        _ => return None,
    };
    Some((format!("loads another file with `{tag}`"), span.start_offset))
}

/// What this one node does, as a clause that starts with a verb.
pub(super) fn in_expression(expression: &Expr) -> Option<String> {
    match expression {
        Expr::GetAttr(node) => attribute(node.name),
        Expr::GetItem(node) => attribute(&constant_text(&node.subscript_expr)?),
        Expr::Filter(node) => {
            let arguments = || node.args.iter().filter_map(|value| constant_text(argument(value)));
            if node.name == "attr" || node.name == "map" && arguments().next().is_some_and(|name| name == "attr") {
                return Some("uses the `attr` filter".to_owned());
            }
            let takes_text = matches!(node.name, "replace" | "default" | "d" | "trim" | "format");
            arguments().filter(|_| !takes_text).find_map(|path| path.split('.').find_map(attribute))
        }
        Expr::Const(_) | Expr::BinOp(_) => in_text(&constant_text(expression)?),
        _ => None,
    }
}

/// The same, for a variable that the template never assigns.
pub(super) fn in_variable(name: &str) -> Option<String> {
    GATEWAYS.contains(&name).then(|| format!("reads Jinja's `{name}` object"))
}

/// A coarser look at a template that has no syntax tree, so that syntax we lack cannot hide anything plain.
pub(super) fn in_tokens(text: &str) -> Option<(String, u32)> {
    tokenize(text, false, env::syntax()).map_while(Result::ok).find_map(|(token, span)| {
        let reach = match &token {
            Token::Ident(name) => attribute(name),
            Token::Str(text) => in_text(text),
            Token::String(text) => in_text(text),
            _ => None,
        };
        Some((reach?, span.start_offset))
    })
}

fn attribute(name: &str) -> Option<String> {
    let is_dunder = dunder_core(name).is_some_and(|core| core.chars().all(|c| c.is_alphanumeric() || c == '_'));
    (is_dunder || FRAME_ATTRIBUTES.contains(&name)).then(|| format!("reads the attribute `{name}`"))
}

fn dunder_core(name: &str) -> Option<&str> {
    name.strip_prefix("__")?.strip_suffix("__").filter(|core| !core.is_empty() && core.len() < 40)
}

fn in_text(text: &str) -> Option<String> {
    let is_python = |core: &str| PYTHON_DUNDERS.iter().any(|name| *name == core || name.chars().rev().eq(core.chars()));
    if dunder_core(text).is_some_and(is_python) {
        return Some(format!("spells out `{text}`"));
    }
    let mut fields = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    fields
        .any(|field| field.contains("._") && !field.contains([' ', '"', '\'', '\n']))
        .then(|| "has a format string that reads a private attribute".to_owned())
}

/// The value of a string literal, or of several joined by `~` or `+`.
fn constant_text(expression: &Expr) -> Option<String> {
    fn append(expression: &Expr, text: &mut String) -> Option<()> {
        match expression {
            Expr::Const(node) => text.push_str(node.value.as_str()?),
            Expr::BinOp(node) if matches!(node.op, BinOpKind::Add | BinOpKind::Concat) => {
                append(&node.left, text)?;
                // A chain is folded again at each of its levels, and only short names matter.
                (text.len() < 256).then_some(())?;
                append(&node.right, text)?;
            }
            _ => return None,
        }
        Some(())
    }
    let mut text = String::new();
    append(expression, &mut text).map(|()| text)
}
