//! Running studies: making them, serving their participants, and reading their results.

mod background;
mod backup;
mod bundle;
mod dashboard;
mod editor;
mod error;
mod hints;
mod organiser;
mod participant;
mod results;
mod reviews;
mod setup;
mod standing;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use postedit_store::Store;
use postedit_study::{Settings, Track};

pub use backup::BackupError;
pub use dashboard::{Frame, Overview, Replay, SegmentLine};
pub use editor::{Batch, DocumentView, Outline, Saved};
pub use error::StudyError;
pub use participant::{Answers, Participant, Stage};
pub use postedit_store::{Status, Whole};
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
    loaded: Arc<Mutex<HashMap<String, Arc<Study>>>>,
    signs: Arc<Mutex<dashboard::SignCache>>,
    /// Held while the signs are worked out for a page.
    refreshing: Arc<tokio::sync::Mutex<()>>,
    standings: Arc<Mutex<standing::Cache>>,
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
    seed: u64,
}

impl Studies {
    /// Opens the store at `place`, and with `create` makes it if it is not there.
    pub async fn open(place: &str, create: bool) -> Result<Self, StudyError> {
        Ok(Self {
            store: Store::open(place, create).await?,
            loaded: Arc::default(),
            signs: Arc::default(),
            refreshing: Arc::default(),
            standings: Arc::default(),
        })
    }

    /// Whether the database answers.
    pub async fn is_up(&self) -> bool {
        self.store.is_up().await
    }

    /// Closes the store.
    pub async fn close(&self) {
        self.store.close().await;
    }

    /// The names of all studies, the newest first.
    pub async fn names(&self) -> Result<Vec<String>, StudyError> {
        Ok(self.store.study_names().await?)
    }

    /// The study of this name.
    pub async fn study(&self, name: &str) -> Result<Arc<Study>, StudyError> {
        if let Some(study) = lock(&self.loaded).get(name) {
            return Ok(study.clone());
        }
        let Some(record) = self.store.study(name).await? else {
            let known = self.names().await?.join(", ");
            return Err(StudyError::NoSuchStudy {
                name: name.into(),
                known,
            });
        };
        let study = Arc::new(Study {
            name: record.name,
            settings: serde_json::from_str(&record.settings)?,
            tracks: serde_json::from_str(&record.content)?,
            seed: record.seed.cast_unsigned(),
        });
        lock(&self.loaded).insert(name.into(), study.clone());
        Ok(study)
    }
}

/// These locks guard caches, which a panic elsewhere cannot leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs a long calculation where it holds up no upload.
pub async fn calculate<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let done = tokio::task::spawn_blocking(work).await;
    done.unwrap_or_else(|failure| std::panic::resume_unwind(failure.into_panic()))
}

/// Names go into addresses and commands as they are.
pub fn check_name(name: &str) -> Result<(), StudyError> {
    let is_allowed = |it: char| it.is_alphanumeric() || "-_".contains(it);
    match (1..=64).contains(&name.chars().count()) && name.chars().all(is_allowed) {
        true => Ok(()),
        false => Err(StudyError::BadName(name.into())),
    }
}

/// The time, in milliseconds since 1970.
pub fn now_ms() -> i64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |it| it.as_millis() as i64)
}

/// 128 bits from the operating system, in hexadecimal. No seed has a part in secrets.
pub fn secret() -> Result<String, StudyError> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)?;
    Ok(hex(&bytes))
}

fn hash(text: &str) -> String {
    hex(&<sha2::Sha256 as sha2::Digest>::digest(text))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
