//! The environment that transformers gives its templates.

use minijinja::Environment;
use minijinja::syntax::SyntaxConfig;

use super::python;
use crate::limits::TEMPLATE_STEPS;
use crate::loaders::Templates;

pub(super) fn syntax() -> SyntaxConfig {
    SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build().expect("the delimiters are the default ones")
}

pub(super) fn environment<'s>(behaviour: Templates) -> Environment<'s> {
    let mut environment = Environment::empty();
    environment.set_debug(false);
    environment.set_fuel(Some(TEMPLATE_STEPS));
    python::install(&mut environment, behaviour);
    environment
}
