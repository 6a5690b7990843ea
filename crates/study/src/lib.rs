//! Effort as a function of what an editor recorded. This crate does no I/O.

mod edits;
mod effort;

pub use edits::{Change, EditFinder, Edits, Piece};
pub use effort::{apply_visits, editing_time, inputs, pauses};
pub use postedit_metrics::ter::{Counts, TooLong};
