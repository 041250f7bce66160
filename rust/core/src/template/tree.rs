//! Visits every node of a syntax tree, dead branches included.

use minijinja::machinery::ast::{Call, CallArg, Expr, Macro, Stmt};

/// What surrounds an expression.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Place {
    /// Directly under an `if`, where Jinja2 looks filters and tests up only when it gets there.
    pub conditional: bool,
    /// In a condition, where an undefined value is simply false.
    pub tested: bool,
}

pub(super) trait Visitor<'a> {
    fn statement(&mut self, statement: &Stmt<'a>);
    fn expression(&mut self, expression: &Expr<'a>, place: Place);
    /// A target of `set`, `for` or `with`, or a macro's parameter.
    fn binding(&mut self, target: &Expr<'a>);
    fn call(&mut self, call: &Call<'a>);
}

pub(super) fn walk<'a>(statements: &[Stmt<'a>], place: Place, visitor: &mut impl Visitor<'a>) {
    let inner = Place::default();
    for statement in statements {
        visitor.statement(statement);
        match statement {
            Stmt::Template(node) => walk(&node.children, place, visitor),
            Stmt::EmitExpr(node) => expression(&node.expr, place, visitor),
            Stmt::ForLoop(node) => {
                visitor.binding(&node.target);
                expression(&node.iter, place, visitor);
                expressions(&node.filter_expr, Place { tested: true, ..inner }, visitor);
                walk(&node.body, inner, visitor);
                walk(&node.else_body, inner, visitor);
            }
            Stmt::IfCond(node) => {
                expression(&node.expr, Place { conditional: true, tested: true }, visitor);
                walk(&node.true_body, Place { conditional: true, ..inner }, visitor);
                walk(&node.false_body, Place { conditional: true, ..inner }, visitor);
            }
            Stmt::WithBlock(node) => {
                for (target, value) in &node.assignments {
                    visitor.binding(target);
                    expression(value, place, visitor);
                }
                walk(&node.body, inner, visitor);
            }
            Stmt::Set(node) => {
                visitor.binding(&node.target);
                expression(&node.expr, place, visitor);
            }
            Stmt::SetBlock(node) => {
                visitor.binding(&node.target);
                expressions(&node.filter, inner, visitor);
                walk(&node.body, inner, visitor);
            }
            Stmt::AutoEscape(node) => {
                expression(&node.enabled, inner, visitor);
                walk(&node.body, inner, visitor);
            }
            Stmt::FilterBlock(node) => {
                expression(&node.filter, inner, visitor);
                walk(&node.body, inner, visitor);
            }
            Stmt::Block(node) => walk(&node.body, inner, visitor),
            Stmt::Import(node) => expression(&node.expr, place, visitor),
            Stmt::FromImport(node) => expression(&node.expr, place, visitor),
            Stmt::Extends(node) => expression(&node.name, place, visitor),
            Stmt::Include(node) => expression(&node.name, place, visitor),
            Stmt::Macro(node) => definition(node, visitor),
            Stmt::CallBlock(node) => {
                call(&node.call, place, visitor);
                definition(&node.macro_decl, visitor);
            }
            Stmt::Do(node) => call(&node.call, place, visitor),
            Stmt::EmitRaw(_) | Stmt::Continue(_) | Stmt::Break(_) => {}
        }
    }
}

pub(super) fn argument<'t, 'a>(argument: &'t CallArg<'a>) -> &'t Expr<'a> {
    let (CallArg::Pos(value) | CallArg::Kwarg(_, value) | CallArg::PosSplat(value) | CallArg::KwargSplat(value)) =
        argument;
    value
}

fn definition<'a>(node: &Macro<'a>, visitor: &mut impl Visitor<'a>) {
    for parameter in &node.args {
        visitor.binding(parameter);
    }
    expressions(&node.defaults, Place::default(), visitor);
    walk(&node.body, Place::default(), visitor);
}

fn call<'a>(node: &Call<'a>, place: Place, visitor: &mut impl Visitor<'a>) {
    visitor.call(node);
    expression(&node.expr, place, visitor);
    expressions(node.args.iter().map(argument), place, visitor);
}

fn expressions<'t, 'a: 't>(
    nodes: impl IntoIterator<Item = &'t Expr<'a>>,
    place: Place,
    visitor: &mut impl Visitor<'a>,
) {
    for node in nodes {
        expression(node, place, visitor);
    }
}

fn expression<'a>(node: &Expr<'a>, place: Place, visitor: &mut impl Visitor<'a>) {
    visitor.expression(node, place);
    match node {
        Expr::Var(_) | Expr::Const(_) => {}
        Expr::Slice(node) => {
            expression(&node.expr, place, visitor);
            expressions([&node.start, &node.stop, &node.step].into_iter().flatten(), place, visitor);
        }
        Expr::UnaryOp(node) => expression(&node.expr, place, visitor),
        Expr::BinOp(node) => expressions([&node.left, &node.right], place, visitor),
        Expr::Compare(node) => {
            expression(&node.expr, place, visitor);
            expressions(node.ops.iter().map(|operand| &operand.expr), place, visitor);
        }
        Expr::IfExpr(node) => {
            let branch = Place { conditional: true, ..place };
            expression(&node.test_expr, Place { tested: true, ..branch }, visitor);
            expression(&node.true_expr, branch, visitor);
            expressions(&node.false_expr, branch, visitor);
        }
        Expr::Filter(node) => {
            let tested = place.tested || matches!(node.name, "default" | "d");
            expressions(&node.expr, Place { tested, ..place }, visitor);
            expressions(node.args.iter().map(argument), place, visitor);
        }
        Expr::Test(node) => {
            expression(&node.expr, Place { tested: true, ..place }, visitor);
            expressions(node.args.iter().map(argument), place, visitor);
        }
        Expr::GetAttr(node) => expression(&node.expr, place, visitor),
        Expr::GetItem(node) => expressions([&node.expr, &node.subscript_expr], place, visitor),
        Expr::Call(node) => call(node, place, visitor),
        Expr::List(node) => expressions(&node.items, place, visitor),
        Expr::Tuple(node) => expressions(&node.items, place, visitor),
        Expr::Map(node) => expressions(node.keys.iter().chain(&node.values), place, visitor),
    }
}
