//! The use cases that take files or rows and give a result. This crate prints nothing.

mod analyze;
pub mod check;
mod command_line;
pub mod estimates;
mod example;
pub mod fit;
mod plan;
pub mod recipes;
mod report_tables;
pub mod score;
pub mod screening;

pub use analyze::{Analysis, AnalyzeError, analyze};
pub use command_line::command_line;
pub use example::{example, example_report, save_example};
pub use plan::{pilot, save_plan_plot};
