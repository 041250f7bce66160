//! Bounds the cost of compiling. MiniJinja's fuel covers only rendering, and its compiler recurses without a limit.

use std::cell::Cell;
use std::{panic, thread};

use minijinja::machinery::{Token, tokenize};

use super::env;
use super::failure::{Failure, FailureKind};
use crate::limits::{Exceeded, TEMPLATE_BRANCHES, TEMPLATE_BYTES, TEMPLATE_COMPLEXITY};

/// Several times what the deepest template within the limits needs in a debug build. Only touched pages cost memory.
pub(crate) const STACK_BYTES: usize = 32 << 20;
/// The compiler searches a macro's body for variables again for each macro around it.
const MACRO_COST: usize = 4;
const LONGEST_NAME: usize = 256;

thread_local! {
    static HAS_DEEP_STACK: Cell<bool> = const { Cell::new(false) };
}

/// For a thread that was started with [`STACK_BYTES`], which then needs no other thread for templates.
pub(crate) fn note_deep_stack() {
    HAS_DEEP_STACK.set(true);
}

/// Runs `job` on a stack of known size, as an overflow would end the process and not just one row.
pub(super) fn on_deep_stack<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    if HAS_DEEP_STACK.get() {
        return job();
    }
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, job);
        let result = worker.expect("no thread could be started for the chat template").join();
        result.unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

pub(super) fn check_size(source: &str) -> Result<(), Failure> {
    if source.len() as u64 > TEMPLATE_BYTES {
        return Err(over(format!("it is {}", Exceeded::FileSize { limit: TEMPLATE_BYTES })));
    }
    Ok(())
}

/// Each operator can deepen the tree by one level, and constant folding visits the whole tag again at each level.
pub(super) fn check_shape(source: &str) -> Result<(), Failure> {
    let (mut branches, mut complexity) = (0, 0);
    let (mut tokens, mut operators, mut open_macros) = (0, 0, 0_usize);
    let mut in_block = false;
    for (token, _) in tokenize(source, false, env::syntax()).map_while(Result::ok) {
        tokens += 1;
        complexity += operators + open_macros * MACRO_COST;
        match token {
            Token::BlockStart | Token::VariableStart | Token::TemplateData(_) => {
                (tokens, operators, in_block) = (0, 0, matches!(token, Token::BlockStart));
            }
            Token::Ident("elif") => branches += 1,
            Token::Ident("macro" | "call") if tokens == 1 && in_block => open_macros += 1,
            Token::Ident("endmacro" | "endcall") if tokens == 1 && in_block => {
                open_macros = open_macros.saturating_sub(1);
            }
            // Looking a name up costs one step, however long it is.
            Token::Ident(name) if name.len() > LONGEST_NAME => {
                return Err(Failure::new(FailureKind::Gap, "a name is very long"));
            }
            _ if is_operator(&token) => {
                operators += 1;
                complexity += tokens;
            }
            _ => {}
        }
        if branches > TEMPLATE_BRANCHES {
            return Err(over(format!("it has more `elif` branches than the limit of {TEMPLATE_BRANCHES}")));
        }
        if complexity > TEMPLATE_COMPLEXITY {
            return Err(over(format!("its expressions pass the complexity limit of {TEMPLATE_COMPLEXITY}")));
        }
    }
    Ok(())
}

fn is_operator(token: &Token) -> bool {
    use Token as T;
    let is_literal = matches!(token, T::Str(_) | T::String(_) | T::Int(_) | T::Int128(_) | T::Float(_));
    let is_separator = matches!(token, T::Comma | T::Colon | T::Assign);
    let is_closer = matches!(token, T::ParenClose | T::BracketClose | T::BraceClose | T::BlockEnd | T::VariableEnd);
    match token {
        T::Ident(word) => matches!(*word, "and" | "or" | "not" | "if" | "is" | "in"),
        _ => !(is_literal || is_separator || is_closer),
    }
}

fn over(reason: String) -> Failure {
    Failure::new(FailureKind::Limit, reason)
}
