//! What is kept for a study's dashboard, report and concordance, which are asked for again and again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use postedit_store::Activity;
use postedit_study::{Concordance, Sign, WorkRow};

use crate::Participant;
use crate::report::Written;
use crate::standing::{Standing, Version};

/// How long a page waits for a calculation before it shows the last result.
const REFRESH_TIMEOUT: Duration = Duration::from_millis(30);

/// A participant's signs, with the size that their log had. Replaying a log takes a while.
type Signs = (i64, Vec<(Sign, usize)>);

#[derive(Debug, Default)]
pub(crate) struct Cache {
    /// By the participant's id in the store.
    pub(crate) signs: Cached<HashMap<String, Signs>>,
    pub(crate) standing: Cached<(Version, Option<Standing>)>,
    /// For each language.
    pub(crate) concordances: OnceLock<Vec<Concordance>>,
}

/// The rows and the report of the study that was looked at last. A million events take most of a second to replay,
/// and 100 MB to keep.
#[derive(Debug, Default)]
pub(crate) struct Replayed {
    rows: Cached<(String, HashMap<String, Rows>)>,
    pub(crate) report: Cached<Option<Arc<Written>>>,
}

/// A participant's rows, after the state of the log that gave them.
type Rows = (Activity, Vec<WorkRow>);

impl Replayed {
    pub(crate) fn get(&self, participant: &Participant, now: Activity) -> Option<Vec<WorkRow>> {
        let kept = self.rows.lock();
        let (then, rows) = kept.1.get(&participant.record.id)?;
        (*then == now).then(|| rows.clone())
    }

    pub(crate) fn keep(&self, participant: &Participant, now: Activity, rows: Vec<WorkRow>) {
        let (study, team) = &mut *self.rows.lock();
        if *study != participant.study.name {
            (*study, *team) = (participant.study.name.clone(), HashMap::new());
        }
        team.insert(participant.record.id.clone(), (now, rows));
    }

    pub(crate) fn forget(&self, participant: &Participant) {
        self.rows.lock().1.remove(&participant.record.id);
        *self.report.lock() = None;
    }
}

/// A value that one background task at a time brings up to date.
#[derive(Debug, Default)]
pub(crate) struct Cached<T> {
    value: Mutex<T>,
    refreshing: Arc<tokio::sync::Mutex<()>>,
}

impl<T> Cached<T> {
    /// A panic elsewhere cannot leave a cache half changed.
    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.value.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts `work` and waits a moment for it, unless the last one is still running.
    pub(crate) async fn refresh(&self, work: impl Future + Send + 'static) {
        if let Ok(running) = self.refreshing.clone().try_lock_owned() {
            let task = tokio::spawn(async move {
                // If the store fails, so does the page.
                _ = work.await;
                drop(running);
            });
            _ = tokio::time::timeout(REFRESH_TIMEOUT, task).await;
        }
    }
}
