//! Clients of machine translation services and programs. This crate keeps nothing and prints nothing.

mod amazon;
mod codes;
mod engine;
mod failures;
mod openai;
mod programs;
mod queue;
mod secret;
mod services;
mod spec;
mod web;

pub use engine::{Engine, Output, Passage, Settings};
pub use openai::DEFAULT_PROMPT;
pub use secret::{Secret, without_keys, without_login};
pub use spec::{Kind, Spec, SpecError};

use sha2::{Digest, Sha256};

/// The SHA-256 of some bytes, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|it| format!("{it:02x}")).collect()
}
