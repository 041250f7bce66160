//! Why a render gave no text. Only what Jinja2 is known to raise counts against a template.

use std::fmt;

use minijinja::{Error, ErrorKind};

use crate::limits::TEMPLATE_STEPS;

/// A reason may quote the template, and is kept for the whole scan.
const LONGEST_REASON: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    pub kind: FailureKind,
    /// A clause with no full stop, such as "it loops over None".
    pub reason: String,
    /// A byte offset in the template.
    pub offset: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    /// Jinja2 cannot compile the template.
    Syntax,
    /// A filter, test or function that transformers does not provide.
    UnknownName,
    /// The sandbox stops a change to a list or a dict.
    Mutation,
    /// The template calls `raise_exception`.
    Refused,
    /// Any other exception.
    Exception,
    /// Our engine cannot tell what Jinja2 does.
    Gap,
    Limit,
}

impl Failure {
    pub(super) fn new(kind: FailureKind, reason: impl Into<String>) -> Self {
        let mut reason: String = reason.into();
        if let Some((end, _)) = reason.char_indices().nth(LONGEST_REASON) {
            reason.replace_range(end.., "…");
        }
        Self { kind, reason, offset: None }
    }

    pub(super) fn at(self, offset: usize) -> Self {
        Self { offset: Some(offset), ..self }
    }

    /// Whether transformers raises too.
    pub fn is_raised(&self) -> bool {
        !matches!(self.kind, FailureKind::Gap | FailureKind::Limit)
    }

    /// Whether transformers raises, and the template did not ask for it.
    pub fn is_accident(&self) -> bool {
        self.is_raised() && self.kind != FailureKind::Refused
    }

    pub(super) fn from_render(error: &Error) -> Self {
        let mut causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
        let detail = || error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
        let failure = causes.find_map(|cause| cause.downcast_ref::<Self>()).cloned();
        let failure = failure.unwrap_or_else(|| match error.kind() {
            ErrorKind::UnknownFilter | ErrorKind::UnknownTest | ErrorKind::UnknownFunction => {
                Self::new(FailureKind::UnknownName, detail())
            }
            ErrorKind::TemplateNotFound => Self::new(FailureKind::Exception, "it loads another template"),
            ErrorKind::OutOfFuel => {
                Self::new(FailureKind::Limit, format!("it takes more than the limit of {TEMPLATE_STEPS} steps"))
            }
            _ => Self::new(FailureKind::Gap, detail()),
        });
        Self { offset: error.range().map(|range| range.start), ..failure }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.reason)
    }
}

impl std::error::Error for Failure {}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::from(ErrorKind::InvalidOperation).with_source(failure)
    }
}
