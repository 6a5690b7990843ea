//! Statistical models on any data. This crate knows nothing of translation.
