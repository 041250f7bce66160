//! Compiles a template so that it runs with Python's semantics.
//!
//! MiniJinja is lenient where Jinja2 raises: it loops over `none`, compares text with numbers, and has no sandbox.
//! Each instruction that differs is sent on a detour through one of [`super::python`]'s operators.

use std::collections::BTreeMap;

use minijinja::machinery::{self, CodeGenerator, Instruction, Instructions};
use minijinja::{AutoEscape, Environment, Value};

use super::failure::Failure;
use super::source::Source;

pub(super) struct Program<'s> {
    source: &'s Source,
    main: Instructions<'s>,
    blocks: BTreeMap<&'s str, Instructions<'s>>,
}

impl<'s> Program<'s> {
    pub fn compile(source: &'s Source) -> Result<Self, Failure> {
        let mut generator = CodeGenerator::new("", &source.text);
        generator.compile_stmt(&source.parse()?);
        let (mut main, mut blocks) = generator.finish();
        std::iter::once(&mut main).chain(blocks.values_mut()).for_each(add_detours);
        Ok(Self { source, main, blocks })
    }

    pub fn render(&self, environment: &Environment<'s>, variables: Value) -> Result<String, Failure> {
        let mut text = String::new();
        let mut output = machinery::make_string_output(&mut text);
        machinery::eval(environment, &self.main, variables, &self.blocks, &mut output, AutoEscape::None)
            .map_err(|error| self.source.locate(Failure::from_render(&error)))?;
        Ok(text)
    }
}

/// Detours go after the last instruction, so that no jump target moves.
fn add_detours(code: &mut Instructions<'_>) {
    let exit = code.add(Instruction::Jump(u32::MAX));
    for index in 0..exit {
        let Some(steps) = code.get(index).and_then(detour) else { continue };
        let span = code.get_span(index).unwrap_or_default();
        let replacement = match <[Instruction; 1]>::try_from(steps) {
            Ok([only]) => only,
            Err(steps) => {
                let steps = steps.into_iter().chain([Instruction::Jump(index + 1)]);
                let places: Vec<u32> = steps.map(|step| code.add_with_span(step, span)).collect();
                Instruction::Jump(places[0])
            }
        };
        if let Some(slot) = code.get_mut(index) {
            *slot = replacement;
        }
    }
}

fn detour<'s>(instruction: &Instruction<'s>) -> Option<Vec<Instruction<'s>>> {
    use Instruction as I;
    // The last field would be the filter's slot in the machine's small cache.
    let apply = |operator, count| I::ApplyFilter(operator, Some(count), !0);
    let constant = |value: &str| I::LoadConst(Value::from(value));
    let original = instruction.clone();
    Some(match *instruction {
        I::Add => vec![apply("+", 2)],
        I::Rem => vec![apply("%", 2)],
        I::Eq => vec![apply("==", 2)],
        I::Ne => vec![apply("!=", 2)],
        I::Lt => vec![apply("<", 2)],
        I::Lte => vec![apply("<=", 2)],
        I::Gt => vec![apply(">", 2)],
        I::Gte => vec![apply(">=", 2)],
        I::In => vec![apply("(in)", 2)],
        I::GetItem => vec![apply("[]", 2)],
        I::GetAttr(name) => vec![constant(name), apply(".", 2)],
        I::SetAttr(name) => vec![constant(name), apply(".=", 3), I::DiscardTop],
        I::CallMethod(name, Some(count)) => vec![constant(name), apply(".()", count + 1)],
        I::Neg => vec![apply("(signed)", 1), original],
        I::Sub | I::Div | I::IntDiv | I::Pow => vec![apply("(numbers)", 2), I::UnpackList(2), original],
        I::Slice => vec![apply("[:]", 4), I::UnpackList(4), original, apply("(keep)", 1)],
        I::PushLoop(_) => vec![apply("(iterable)", 1), original],
        I::UnpackList(count) => vec![I::LoadConst(Value::from(count)), apply("(unpack)", 2), original],
        I::CompareAndPreserve(_) => vec![apply("(keep)", 1), original],
        I::BuildList(_) | I::BuildTuple(_) | I::BuildMap(_) | I::Mul | I::CallMethod(_, None) => {
            vec![original, apply("(keep)", 1)]
        }
        _ => return None,
    })
}
