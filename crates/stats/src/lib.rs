//! Statistical models on any data. This crate knows nothing of translation.

mod estimate;

pub use estimate::Estimate;
