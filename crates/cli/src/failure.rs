//! Why a command failed, for the terminal's exit status and for Python's exceptions.

use std::any::Any;
use std::io;

use postedit_core::{Explain, Message};
use postedit_studies::StudyError;

/// What went wrong, with remedies that are still to be worded.
#[derive(Debug)]
pub struct Failure {
    /// Whose fault it is.
    pub kind: FailureKind,
    /// Where, what, and what next.
    pub message: Message,
}

/// Whose fault a failure is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    /// An option is unknown, or its value is not allowed.
    Usage,
    /// The input cannot be used.
    Input,
    /// The database cannot be used.
    Store,
    /// A gate that was asked for failed. The result has been written all the same.
    Gate,
    /// Nobody's: whoever reads the output, such as `head`, has seen enough.
    ClosedPipe,
}

impl<E: Explain + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        let any: &dyn Any = &error;
        let kind = match (any.downcast_ref(), any.downcast_ref().map(io::Error::kind)) {
            (Some(StudyError::Store(_)), _) => FailureKind::Store,
            (_, Some(io::ErrorKind::BrokenPipe)) => FailureKind::ClosedPipe,
            _ => FailureKind::Input,
        };
        kind.with(error.explain())
    }
}

impl FailureKind {
    /// A failure of this kind.
    pub fn with(self, message: impl Into<Message>) -> Failure {
        Failure {
            kind: self,
            message: message.into(),
        }
    }
}

/// Why an option's value is not allowed.
pub(crate) type BadValue = Box<dyn std::error::Error + Send + Sync>;

/// Refuses with `message` unless a condition holds.
pub(crate) fn ensure(holds: bool, message: impl Into<Message>) -> Result<(), Failure> {
    holds
        .then_some(())
        .ok_or_else(|| FailureKind::Input.with(message))
}
