//! Running studies: making them, serving their participants, and reading their results.

mod aids;
mod backup;
mod bundle;
mod cache;
mod dashboard;
mod editor;
mod error;
mod hints;
mod log;
mod organiser;
mod own_design;
mod participant;
mod preview;
mod report;
mod report_inputs;
mod results;
mod reviews;
mod seats;
mod setup;
mod standing;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use postedit_store::Store;
use postedit_study::{Factorial, Settings, Track};

pub use aids::{AidFiles, Found};
pub use backup::BackupError;
pub use dashboard::{Frame, Overview, Replay};
pub use editor::{Batch, DocumentView, Outline, Saved};
pub use error::StudyError;
pub use participant::{Answers, Participant, Stage};
pub use postedit_store::{Claim, Status, Whole};
pub use report_inputs::TypedTerms;
pub use reviews::{
    NewReview, Rater, RaterOverview, Review, ReviewOptions, ReviewSummary, Step, Team,
};
pub use setup::{Invitation, NewStudy, StudyRequest};
pub use standing::Standing;

/// The studies in one store. Clones share it.
#[derive(Clone)]
pub struct Studies {
    store: Store,
    /// A study never changes, so each is parsed once.
    loaded: Arc<cache::Cached<HashMap<String, Arc<Study>>>>,
    replayed: Arc<cache::Replayed>,
    previews: preview::Previews,
}

/// A study's settings and content.
#[derive(Debug)]
pub struct Study {
    /// Its name.
    pub name: String,
    /// The organiser's choices.
    pub settings: Settings,
    /// The content for each target language.
    pub tracks: Vec<Track>,
    /// The conditions in each.
    pub designs: Vec<Factorial>,
    seed: u64,
    cache: cache::Cache,
}

impl Study {
    fn new(
        name: String,
        settings: Settings,
        tracks: Vec<Track>,
        seed: u64,
    ) -> Result<Self, StudyError> {
        let designs = tracks
            .iter()
            .map(|track| settings.factorial(&track.conditions));
        Ok(Self {
            designs: designs.collect::<Result<_, _>>()?,
            cache: cache::Cache::default(),
            name,
            settings,
            tracks,
            seed,
        })
    }

    /// The kinds of participant, if it tells any apart.
    pub fn groups(&self) -> &[String] {
        &self.settings.design.groups
    }
}

impl Studies {
    /// Opens the store at `place`, and with `create` makes it if it is not there.
    pub async fn open(place: &str, create: bool) -> Result<Self, StudyError> {
        Ok(Self {
            store: Store::open(place, create).await?,
            loaded: Arc::default(),
            previews: Arc::default(),
            replayed: Arc::default(),
        })
    }

    /// Whether the database answers.
    pub async fn is_up(&self) -> bool {
        self.store.is_up().await
    }

    /// Whether something that was erased may still have traces in the store's files. The store
    /// removes them by itself, once its disk has room and no other program is reading it.
    pub async fn has_unfinished_erasure(&self) -> Result<bool, StudyError> {
        Ok(self.store.has_unfinished_erasure().await?)
    }

    /// Closes the store.
    pub async fn close(&self) {
        self.end_previews().await;
        self.store.close().await;
    }

    /// The names of all studies, the newest first.
    pub async fn names(&self) -> Result<Vec<String>, StudyError> {
        Ok(self.store.study_names().await?)
    }

    /// The study of this name.
    pub async fn study(&self, name: &str) -> Result<Arc<Study>, StudyError> {
        if let Some(study) = self.loaded.lock().get(name) {
            return Ok(study.clone());
        }
        let Some(record) = self.store.study(name).await? else {
            let known = self.names().await?.join(", ");
            return Err(StudyError::NoSuchStudy {
                name: name.into(),
                known,
            });
        };
        let study = Arc::new(Study::new(
            record.name,
            serde_json::from_str(&record.settings)?,
            serde_json::from_str(&record.content)?,
            record.seed.cast_unsigned(),
        )?);
        // Requests that load it at the same time must end up with one cache.
        Ok(self
            .loaded
            .lock()
            .entry(name.into())
            .or_insert(study)
            .clone())
    }
}

/// Runs a long calculation where it holds up no upload.
pub async fn calculate<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let done = tokio::task::spawn_blocking(work).await;
    done.unwrap_or_else(|failure| std::panic::resume_unwind(failure.into_panic()))
}

/// Names go into addresses and commands as they are.
pub fn check_name(name: &str) -> Result<(), StudyError> {
    let is_allowed = |c: char| c.is_alphanumeric() || "-_".contains(c);
    match (1..=64).contains(&name.chars().count()) && name.chars().all(is_allowed) {
        true => Ok(()),
        false => Err(StudyError::BadName(name.into())),
    }
}

/// The time, in milliseconds since 1970.
pub fn now_ms() -> i64 {
    let elapsed = UNIX_EPOCH.elapsed().unwrap_or_default();
    elapsed.as_millis() as i64
}

fn seconds_since(ms: i64) -> i64 {
    (now_ms() - ms).max(0) / 1000
}

/// 128 bits from the operating system, in hexadecimal. No seed has a part in secrets.
pub fn secret() -> Result<String, StudyError> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)?;
    Ok(postedit_core::hex(&bytes))
}

fn hash(text: &str) -> String {
    postedit_core::sha256(text)
}
