//! What the user says about their files.

use postedit_core::{ConditionId, Lang, ParticipantId};
use postedit_formats::{Encoding, table};

use crate::Input;

/// How inputs are read.
#[derive(Debug, Clone, Default)]
pub struct InputOptions {
    /// How to read tables.
    pub table: table::Options,
    /// The encoding of files without a byte-order mark, if it is not UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// The source and target language of rows that name none.
    pub langs: Option<(Lang, Lang)>,
    /// The participant of rows that name none, and of all the work in a translation tool's files.
    pub participant: Option<ParticipantId>,
    /// The from-scratch condition, in place of the usual names.
    pub scratch: Option<ConditionId>,
    /// The same jobs before anyone edited them, for the MT that editing overwrote.
    pub pretranslated: Vec<Input>,
    /// Whether the MT was delivered through a translation memory.
    pub memory_is_mt: bool,
    /// If the inputs are parallel text, the column that each one is.
    pub parallel: Vec<table::Role>,
}

/// Inputs of segments, and how to read them.
#[derive(Debug, Clone, Default)]
pub struct Inputs {
    /// The inputs.
    pub items: Vec<Input>,
    /// How to read them.
    pub options: InputOptions,
}

impl<T: Into<Input>> From<T> for Inputs {
    fn from(input: T) -> Self {
        Self {
            items: vec![input.into()],
            options: InputOptions::default(),
        }
    }
}
