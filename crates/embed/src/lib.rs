//! Sentence encoders of the BERT family, run on the CPU in 8-bit integers.
//!
//! This is the only neural inference in postedit. It reads a model's folder as
//! sentence-transformers saves it, which [`hub`] can fetch, and knows nothing of translation.

mod attention;
mod encoder;
mod error;
pub mod hub;
mod layer;
mod linear;
mod pooling;
mod settings;
mod vectors;
mod weights;

pub use encoder::{Encoded, Encoder};
pub use error::EncoderError;
pub use settings::{MODULES_FILE, needed_files};
pub use vectors::{Vectors, dot};
