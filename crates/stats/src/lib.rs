//! Statistical models on any data. This crate knows nothing of translation.

pub mod agreement;
pub mod anova;
pub mod correlation;
mod design;
mod distributions;
mod estimate;
mod fit_error;
mod formula;
mod frame;
pub mod jackknife;
pub mod mixed;
pub mod multiplicative;
pub mod pooling;
mod quantile;
pub mod ranking;
mod sums;
mod tally;

pub use distributions::{HalfT, truncated_mean};
pub use estimate::{Estimate, holm};
pub use fit_error::FitError;
pub use formula::{Formula, FormulaError};
pub use frame::{Factor, FactorError, Frame};
pub use quantile::{median, quantiles};
pub use sums::{mean, sum_pairs};
