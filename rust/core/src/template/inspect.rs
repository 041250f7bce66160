//! What the syntax tree shows without rendering.

use std::collections::{BTreeMap, BTreeSet};

use compact_str::CompactString;
use minijinja::machinery::ast::{Call, Expr, Stmt};

use super::failure::{Failure, FailureKind};
use super::source::Source;
use super::tree::{self, Place, Visitor};
use super::{internals, python};
use crate::limits::TEMPLATE_TOKENS;
use crate::loaders::Templates;
use crate::text::wording::quoted;

/// More of a kind would tell a reader nothing new.
const MOST_MENTIONS: usize = 8;
/// Each is looked up for every tokenizer. No tokenizer names as many.
const MOST_TOKEN_VARIABLES: usize = 256;

#[derive(Debug, Default)]
pub struct Inspection {
    /// Why no release can render it, or why we cannot.
    pub failure: Option<Failure>,
    pub has_generation_tag: bool,
    /// The first `break` or `continue`.
    pub loop_control: Option<Mention>,
    /// The first call of `strftime_now`, unless the template tests that it is defined.
    pub clock: Option<Mention>,
    /// Such as "filter `fromjson`".
    pub unknown_names: Vec<Mention>,
    /// Methods that change a list or a dict.
    pub mutations: Vec<Mention>,
    /// Such as "reads the attribute `__class__`".
    pub internals: Vec<Mention>,
    /// The variables that it reads and that can hold special tokens, by name.
    pub token_variables: Vec<TokenVariable>,
    pub reads_generation_flag: bool,
    pub reads_messages: bool,
    /// Whether it uses `dict`, or a name that starts with `_`.
    may_meet_restrictions: bool,
}

#[derive(Debug, Clone)]
pub struct Mention {
    pub what: String,
    pub offset: usize,
}

impl Inspection {
    /// Clears the switches that cannot change a review of this template, so that releases can share one.
    pub(super) fn relevant(&self, behaviour: Templates) -> Templates {
        Templates {
            reads_file: false,
            reads_named_files: false,
            has_default: false,
            has_generation_tag: behaviour.has_generation_tag && self.has_generation_tag,
            passes_token_list: false,
            drops_null_fields: false,
            restricts_globals: behaviour.restricts_globals && self.may_meet_restrictions,
            ..behaviour
        }
    }
}

impl Mention {
    /// The part in backticks, or else all of it.
    pub fn name(&self) -> &str {
        self.what.split('`').nth(1).unwrap_or(&self.what)
    }
}

#[derive(Debug)]
pub struct TokenVariable {
    pub name: CompactString,
    pub offset: usize,
    /// Whether the template tests it or assigns it, and so expects that it may be missing.
    pub is_guarded: bool,
}

pub(super) fn inspect(original: &str) -> Inspection {
    let source = match Source::new(original) {
        Ok(source) => source,
        Err(failure) => return Inspection { failure: Some(failure), ..Inspection::default() },
    };
    let mut inspector = Inspector::new(&source);
    match source.parse() {
        Ok(tree) => tree::walk(&[tree], Place::default(), &mut inspector),
        Err(failure) => {
            inspector.found.failure = Some(source.objection.clone().filter(Failure::is_raised).unwrap_or(failure));
            if let Some((reach, offset)) = internals::in_tokens(&source.text) {
                note(&mut inspector.found.internals, reach, source.original_offset(offset as usize));
            }
        }
    }
    inspector.finish()
}

struct Inspector<'a> {
    source: &'a Source,
    found: Inspection,
    /// Each with the offset of its first use.
    read: BTreeMap<&'a str, usize>,
    called: BTreeMap<&'a str, usize>,
    tested: BTreeSet<&'a str>,
    bound: BTreeSet<&'a str>,
}

impl<'a> Inspector<'a> {
    fn new(source: &'a Source) -> Self {
        let found = Inspection {
            failure: source.objection.clone(),
            has_generation_tag: source.has_generation_tag,
            ..Inspection::default()
        };
        let (read, called) = Default::default();
        Self { source, found, read, called, tested: BTreeSet::new(), bound: BTreeSet::new() }
    }

    fn offset(&self, expression: &Expr) -> usize {
        self.source.original_offset(expression.span().start_offset as usize)
    }

    fn unknown(&mut self, kind: &str, name: &str, offset: usize, place: Place) {
        if !place.conditional && self.found.failure.is_none() {
            let reason = format!("{kind} {name} is unknown");
            self.found.failure = Some(Failure::new(FailureKind::UnknownName, reason).at(offset));
        }
        note(&mut self.found.unknown_names, format!("{kind} {}", quoted(name)), offset);
    }

    fn finish(self) -> Inspection {
        let Self { source, mut found, read, called, tested, bound } = self;
        let is_guarded = |name: &str| tested.contains(name) || bound.contains(name);
        for (&name, &offset) in called.iter().filter(|(name, _)| !is_guarded(name)) {
            if name == "strftime_now" {
                found.clock = Some(Mention { what: format!("function `{name}`"), offset });
            } else if !python::is_function(name) {
                note(&mut found.unknown_names, format!("function {}", quoted(name)), offset);
            }
        }
        for (&name, &offset) in &read {
            let holds_tokens = name.ends_with("_token") || name == "additional_special_tokens";
            if holds_tokens && found.token_variables.len() < MOST_TOKEN_VARIABLES {
                found.token_variables.push(TokenVariable { name: name.into(), offset, is_guarded: is_guarded(name) });
            }
            if bound.contains(name) {
                continue;
            }
            if let Some(reach) = internals::in_variable(name) {
                note(&mut found.internals, reach, offset);
            } else if matches!(name, "varargs" | "kwargs") && found.failure.is_none() {
                let reason = format!("a macro's `{name}` is not supported");
                found.failure = Some(Failure::new(FailureKind::Gap, reason).at(offset));
            }
        }
        if found.token_variables.len() > TEMPLATE_TOKENS {
            let reason = format!("it reads more token variables than the limit of {TEMPLATE_TOKENS}");
            found.failure = Some(Failure::new(FailureKind::Limit, reason));
            found.token_variables.clear();
        }
        found.reads_generation_flag = read.contains_key("add_generation_prompt");
        let starts_word = |pair: &[u8]| pair[1] == b'_' && !pair[0].is_ascii_alphanumeric();
        found.may_meet_restrictions = read.contains_key("dict") || source.text.as_bytes().windows(2).any(starts_word);
        found.reads_messages = read.contains_key("messages");
        // `x['__class__']` both reads the name and spells it out.
        let mut names = BTreeSet::new();
        found.internals.retain(|mention| names.insert(mention.name().to_owned()));
        found.internals.sort_by_key(|mention| mention.offset);
        found
    }
}

impl<'a> Visitor<'a> for Inspector<'a> {
    fn statement(&mut self, statement: &Stmt<'a>) {
        let mention = |what: &str, offset: u32| Mention {
            what: what.to_owned(),
            offset: self.source.original_offset(offset as usize),
        };
        match statement {
            Stmt::Break(node) => _ = self.found.loop_control.get_or_insert(mention("break", node.span().start_offset)),
            Stmt::Continue(node) => {
                self.found.loop_control.get_or_insert(mention("continue", node.span().start_offset));
            }
            Stmt::Macro(node) => _ = self.bound.insert(node.name),
            _ => {
                if let Some((reach, offset)) = internals::in_statement(statement) {
                    note(&mut self.found.internals, reach, self.source.original_offset(offset as usize));
                }
            }
        }
    }

    fn expression(&mut self, expression: &Expr<'a>, place: Place) {
        let offset = self.offset(expression);
        match expression {
            Expr::Var(node) => {
                self.read.entry(node.id).or_insert(offset);
                if place.tested {
                    self.tested.insert(node.id);
                }
            }
            Expr::Filter(node) if !python::is_filter(node.name) => self.unknown("filter", node.name, offset, place),
            Expr::Test(node) if !python::is_test(node.name) => self.unknown("test", node.name, offset, place),
            _ => {}
        }
        if let Some(reach) = internals::in_expression(expression) {
            note(&mut self.found.internals, reach, offset);
        }
    }

    fn binding(&mut self, target: &Expr<'a>) {
        match target {
            Expr::Var(node) => _ = self.bound.insert(node.id),
            Expr::List(node) => node.items.iter().for_each(|item| self.binding(item)),
            Expr::GetAttr(node) if !matches!(node.expr, Expr::Var(_)) => {
                let failure = Failure::new(FailureKind::Syntax, "`set` takes a name or one attribute of a namespace");
                self.found.failure = Some(failure.at(self.offset(target)));
            }
            _ => {}
        }
    }

    fn call(&mut self, call: &Call<'a>) {
        let offset = self.offset(&call.expr);
        match &call.expr {
            Expr::Var(node) => _ = self.called.entry(node.id).or_insert(offset),
            Expr::GetAttr(node) if python::is_mutating_method(node.name) => {
                note(&mut self.found.mutations, node.name.to_owned(), offset);
            }
            _ => {}
        }
    }
}

fn note(mentions: &mut Vec<Mention>, what: String, offset: usize) {
    if mentions.len() < MOST_MENTIONS && mentions.iter().all(|mention| mention.what != what) {
        mentions.push(Mention { what, offset });
    }
}
