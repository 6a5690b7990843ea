//! Whether a study has decided, for a page that is loaded again and again.

use std::collections::HashMap;
use std::sync::Arc;

use postedit_analysis::Options;
use postedit_commands::analyze::{FrontEnd, Request};
use postedit_report::Decision;

use crate::{Status, Studies, StudyError, background, lock};

/// What a study's work so far supports.
#[derive(Debug, Clone)]
pub struct Standing {
    /// The decision for each language that has begun.
    pub decisions: Vec<Decision>,
    /// Whether every language has one that more work is unlikely to change.
    pub is_decided: bool,
    /// Whether anyone still has work to do.
    pub is_unfinished: bool,
}

/// A study of a team has not decided before this many have worked both ways.
const FEWEST_PEOPLE: usize = 2;

/// Each study's last standing.
pub(crate) type Cache = HashMap<String, Cached>;

#[derive(Default, Clone)]
pub(crate) struct Cached {
    /// The size of each active participant's log at that time.
    inputs: Vec<(String, i64)>,
    standing: Option<Standing>,
    /// Held while the next is worked out.
    refreshing: Arc<tokio::sync::Mutex<()>>,
}

impl Studies {
    /// The standing, once anything can be compared. If working it out takes longer than a moment,
    /// this is the last one, and the new one is there the next time.
    pub async fn standing(&self, name: &str) -> Option<Standing> {
        let refreshing = lock(&self.standings)
            .entry(name.into())
            .or_default()
            .refreshing
            .clone();
        let (studies, study) = (self.clone(), name.to_owned());
        let work = async move { studies.refresh_standing(&study).await };
        background::refresh(refreshing, work).await;
        lock(&self.standings).get(name)?.standing.clone()
    }

    async fn refresh_standing(&self, name: &str) -> Result<(), StudyError> {
        let mut inputs = Vec::new();
        for participant in self.participants(name).await? {
            if participant.status() == Status::Active {
                let activity = self.store.activity(&participant.record.id).await?;
                inputs.push((participant.id(), activity.bytes));
            }
        }
        let has_reviews = !self.reviews_of(name).await?.is_empty();
        let is_known = |it: &Cached| it.inputs == inputs && !has_reviews;
        if lock(&self.standings).get(name).is_some_and(is_known) {
            return Ok(());
        }
        // One person's part cannot speak for a team that has yet to begin.
        let fewest = FEWEST_PEOPLE.min(inputs.len());
        let options = Options {
            is_brief: true,
            ..Options::default()
        };
        let languages = self.study(name).await?.tracks.len();
        let findings = self
            .analyze(
                Request {
                    study: Some(name.into()),
                    options,
                    ..Request::default()
                },
                FrontEnd::default(),
            )
            .await
            .map(|it| it.findings);
        let standing = findings
            .ok()
            .filter(|it| !it.comparisons.is_empty())
            .map(|it| Standing {
                decisions: Decision::all(&it),
                is_decided: it.advice.len() == languages
                    && it.advice.iter().all(|it| it.outcome.is_decided())
                    && it
                        .comparisons
                        .iter()
                        .any(|it| it.spread.is_some_and(|it| it.participants >= fewest)),
                is_unfinished: it.is_unfinished,
            });
        let mut cache = lock(&self.standings);
        let cached = cache.entry(name.into()).or_default();
        (cached.inputs, cached.standing) = (inputs, standing);
        Ok(())
    }
}
