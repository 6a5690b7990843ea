//! Whether a study has decided, for a page that is loaded again and again.

use postedit_analysis::Findings;
use postedit_commands::analyze::{FrontEnd, Request};
use postedit_report::Decision;

use crate::{Status, Studies, Study, StudyError};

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

/// Each participant's status and size of log, and each rater's status and number of judgements.
/// While these stay the same, so does the analysis.
pub(crate) type Version = Vec<(String, Status, i64)>;

impl Studies {
    /// The standing, once anything can be compared. If working it out takes longer than a moment,
    /// this is the last one, and the new one is there the next time.
    pub async fn standing(&self, name: &str) -> Option<Standing> {
        let study = self.study(name).await.ok()?;
        let (studies, shared) = (self.clone(), study.clone());
        let work = async move { studies.refresh_standing(&shared).await };
        study.cache.standing.refresh(work).await;
        study.cache.standing.lock().1.clone()
    }

    /// Gives whether it had to analyse.
    pub(crate) async fn refresh_standing(&self, study: &Study) -> Result<bool, StudyError> {
        let (mut version, mut active) = (self.store.rater_activity(&study.name).await?, 0);
        for participant in self.store.participants(&study.name).await? {
            let bytes = self.store.activity(&participant.id).await?.bytes;
            active += usize::from(participant.status == Status::Active);
            version.push((participant.id, participant.status, bytes));
        }
        if study.cache.standing.lock().0 == version {
            return Ok(false);
        }
        let mut request = Request::default();
        (request.study, request.options.is_brief) = (Some(study.name.clone()), true);
        let standing = match self.analyze(request, FrontEnd::default()).await {
            Ok(analysis) => Standing::of(&analysis.findings, study, active),
            Err(failure @ StudyError::Store(_)) => return Err(failure),
            Err(_) => None,
        };
        *study.cache.standing.lock() = (version, standing);
        Ok(true)
    }
}

impl Standing {
    fn of(findings: &Findings, study: &Study, active: usize) -> Option<Self> {
        // One person's part cannot speak for a team that has yet to begin.
        let fewest = FEWEST_PEOPLE.min(active);
        let mut spreads = findings.comparisons.iter().filter_map(|each| each.spread);
        (!findings.comparisons.is_empty()).then(|| Self {
            decisions: Decision::all(findings),
            is_decided: findings.advice.len() == study.tracks.len()
                && findings.advice.iter().all(|each| each.outcome.is_decided())
                && spreads.any(|spread| spread.participants >= fewest),
            is_unfinished: findings.is_unfinished,
        })
    }
}
