//! How much, and how often, anyone may send.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::http::StatusCode;

use crate::failure::Failure;

/// The editor keeps its uploads to a quarter of this.
pub(crate) const MAX_BODY_BYTES: usize = 1 << 20;

/// A rater's filled sheet, which only the organiser can send.
pub(crate) const MAX_SHEET_BYTES: usize = 20 << 20;

/// A study's content, which only the organiser can send.
pub(crate) const MAX_CONTENT_BYTES: usize = 50 << 20;

/// The files of one form of a project, which only the organiser can send.
pub(crate) const MAX_UPLOAD_BYTES: usize = 500 << 20;

/// An editor makes about one request a second.
const REQUESTS_PER_WINDOW: u32 = 300;
const WINDOW: Duration = Duration::from_secs(10);

/// Each link's requests in the current window. Only real links are counted, so the map
/// cannot grow past their number.
#[derive(Default)]
pub(crate) struct Rates(Mutex<HashMap<String, (Instant, u32)>>);

impl Rates {
    pub(crate) fn count(&self, link: &str, now: Instant) -> Result<(), Failure> {
        let mut windows = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (start, requests) = windows.entry(link.into()).or_insert((now, 0));
        if now.duration_since(*start) >= WINDOW {
            (*start, *requests) = (now, 0);
        }
        *requests += 1;
        if *requests > REQUESTS_PER_WINDOW {
            let message =
                "There were too many requests from this link. Wait ten seconds, and try again.";
            return Err(Failure::new(StatusCode::TOO_MANY_REQUESTS, message));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_link_is_held_back_until_its_window_ends() {
        let (rates, start) = (Rates::default(), Instant::now());
        assert!((0..REQUESTS_PER_WINDOW).all(|_| rates.count("ann", start).is_ok()));
        assert!(rates.count("ann", start).is_err());
        assert!(rates.count("bob", start).is_ok());
        assert!(rates.count("ann", start + WINDOW).is_ok());
    }
}
