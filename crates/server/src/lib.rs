//! The pages of participants and organisers.
