//! From sites and documents to a test set: crawling, aligning, sampling and translating.

mod align;
mod cache;
mod corpora;
mod crawler;
mod error;
mod fetcher;
mod harvest;
mod rows;
mod sample;
mod sites;
mod translate;

pub use align::{AlignOptions, Alignment, TextBead, align};
pub use corpora::SiteDescription;
pub use crawler::{CrawlOptions, SiteReport, Start, web_address};
pub use error::TestSetError;
pub use harvest::{Harvest, PairReport, harvest};
pub use sample::sample;
pub use sites::{approved_sites, choose_sites};
pub use translate::{EngineReport, Translation};

/// Hears of progress, a line at a time and from any thread.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);
