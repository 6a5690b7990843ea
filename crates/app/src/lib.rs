//! Use cases that join files, analysis and report. This crate prints nothing.

mod analyze;
mod convert;
mod error;
mod inputs;
mod output;
pub mod score;
mod segment_rows;
mod tidy;

pub use analyze::{Analysis, analyze};
pub use convert::{Conversion, convert};
pub use error::{AppError, InputError};
pub use inputs::{InputOptions, Reading};
