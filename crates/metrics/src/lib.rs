//! Translation metrics that equal the reference tools.
//!
//! The crate takes words and returns counts. It does no I/O and knows nothing of languages, files
//! or studies.

mod levenshtein;
pub mod ter;
#[cfg(test)]
mod testing;
mod vocabulary;
