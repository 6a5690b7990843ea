//! A participant's way through a study, and their rights over their data.

use std::collections::BTreeMap;
use std::sync::Arc;

use postedit_store::{ParticipantRecord, Status, StoredDraft};
use postedit_study::log::Task;
use postedit_study::{Assignment, Logging, Question, Text, Track};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Studies, Study, StudyError, hash, lock, now_ms, secret};

/// Answers by the id of their question.
pub type Answers = BTreeMap<String, String>;

/// A participant, as they were when they were read from the store.
#[derive(Debug, Clone)]
pub struct Participant {
    /// Their study.
    pub study: Arc<Study>,
    pub(crate) record: ParticipantRecord,
    pub(crate) schedule: Vec<Assignment>,
    pub(crate) progress: Progress,
}

/// What a participant has agreed to and answered. Withdrawal empties it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Progress {
    consent: Option<Consent>,
    read_guidelines: bool,
    pub(crate) before: Option<Answers>,
    pub(crate) after: Option<Answers>,
    completion_code: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Consent {
    notice_version: String,
    given_ms: i64,
}

/// The page that a participant's link leads to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the names are those of the pages")]
pub enum Stage {
    Consent,
    Guidelines,
    Before,
    Work,
    After,
    Done,
    /// They have been replaced, or have withdrawn.
    Closed,
}

impl Progress {
    pub(crate) fn new() -> Result<Self, StudyError> {
        let completion_code = secret()?[..8].to_uppercase();
        Ok(Self {
            completion_code,
            ..Self::default()
        })
    }
}

impl Study {
    /// What the study records, which participants are told whatever else the consent text says.
    pub fn recording_notice(&self) -> &'static str {
        match self.settings.editor.logging {
            Logging::Full => {
                "While a segment is open, this page records every change to your text, when you \
                 press a key or a mouse button, which source words you point at, and when you \
                 switch to another window. It records nothing that you do elsewhere. The rhythm of \
                 your typing could identify you."
            }
            Logging::TimeOnly => {
                "This page records when you open and leave each segment, and your text. It does not \
                 record your keys, your mouse, or anything that you do elsewhere."
            }
        }
    }

    /// A short name for the exact words that a participant agrees to.
    pub fn notice_version(&self) -> String {
        hash(&format!(
            "{}\n{}",
            self.settings.texts.consent,
            self.recording_notice()
        ))[..8]
            .into()
    }
}

impl Participant {
    /// Their pseudonym.
    pub fn id(&self) -> String {
        format!("P{:02}", self.record.number)
    }

    /// Their private link without its host, unless it has been revoked.
    pub fn path(&self) -> Option<String> {
        self.record
            .token
            .as_ref()
            .map(|token| format!("/s/{token}"))
    }

    /// Whether they still take part.
    pub fn status(&self) -> Status {
        self.record.status
    }

    /// The content in their language.
    pub fn track(&self) -> &Track {
        &self.study.tracks[self.record.track as usize]
    }

    /// The name of the language that they translate into, if the content names it.
    pub fn lang_name(&self) -> Option<String> {
        let lang: postedit_core::Lang = self.track().lang.as_ref()?.parse().ok()?;
        Some(lang.name())
    }

    /// What they give the organiser to show that they have finished.
    pub fn completion_code(&self) -> &str {
        &self.progress.completion_code
    }

    /// The questions of a stage.
    pub fn questions(&self, stage: Stage) -> &[Question] {
        match stage {
            Stage::Before => &self.study.settings.before,
            Stage::After => &self.study.settings.after,
            _ => &[],
        }
    }

    pub(crate) fn texts(&self, assignment: usize) -> &[Text] {
        let document = self
            .schedule
            .get(assignment)
            .map(|it| &self.track().documents[it.document]);
        document.map_or(&[], |it| &it.texts)
    }

    pub(crate) fn has_task(&self, (assignment, segment): Task) -> bool {
        segment < self.texts(assignment).len()
    }

    /// How many segments of each assignment are finished.
    pub(crate) fn finished(&self, drafts: &[StoredDraft]) -> Vec<usize> {
        let mut counts = vec![0; self.schedule.len()];
        drafts
            .iter()
            .filter(|it| it.finished)
            .for_each(|it| counts[it.task.0] += 1);
        counts
    }

    /// The first assignment that is not finished.
    pub(crate) fn current(&self, drafts: &[StoredDraft]) -> Option<usize> {
        let mut finished = self.finished(drafts).into_iter().enumerate();
        finished.position(|(assignment, count)| count < self.texts(assignment).len())
    }

    pub(crate) fn stage(&self, drafts: &[StoredDraft]) -> Stage {
        let progress = &self.progress;
        let is_due = |stage, answers: &Option<Answers>| {
            answers.is_none() && !self.questions(stage).is_empty()
        };
        let stages = [
            (self.status() != Status::Active, Stage::Closed),
            (progress.consent.is_none(), Stage::Consent),
            (
                !progress.read_guidelines
                    && !self.study.settings.texts.guidelines.trim().is_empty(),
                Stage::Guidelines,
            ),
            (is_due(Stage::Before, &progress.before), Stage::Before),
            (self.current(drafts).is_some(), Stage::Work),
            (is_due(Stage::After, &progress.after), Stage::After),
        ];
        stages
            .into_iter()
            .find_map(|(is_next, stage)| is_next.then_some(stage))
            .unwrap_or(Stage::Done)
    }
}

impl Studies {
    pub(crate) async fn load(&self, record: ParticipantRecord) -> Result<Participant, StudyError> {
        Ok(Participant {
            study: self.study(&record.study).await?,
            schedule: serde_json::from_str(&record.schedule)?,
            progress: serde_json::from_str(&record.progress)?,
            record,
        })
    }

    /// Everyone who has ever had a seat in a study.
    pub async fn participants(&self, study: &str) -> Result<Vec<Participant>, StudyError> {
        self.study(study).await?;
        let mut participants = Vec::new();
        for record in self.store.participants(study).await? {
            participants.push(self.load(record).await?);
        }
        Ok(participants)
    }

    /// The participant with this pseudonym.
    pub async fn participant(&self, study: &str, id: &str) -> Result<Participant, StudyError> {
        let found = self
            .participants(study)
            .await?
            .into_iter()
            .find(|it| it.id().eq_ignore_ascii_case(id));
        found.ok_or_else(|| StudyError::NoSuchParticipant(id.into()))
    }

    /// The participant whose link holds this secret.
    pub async fn with_token(&self, token: &str) -> Result<Participant, StudyError> {
        let record = self.store.participant_with_token(token).await?;
        self.load(record.ok_or(StudyError::UnknownLink)?).await
    }

    /// Where a participant has got to.
    pub async fn stage(&self, participant: &Participant) -> Result<Stage, StudyError> {
        Ok(participant.stage(&self.store.drafts(&participant.record.id).await?))
    }

    /// Records that a page was completed. A page that was sent twice, or out of turn, is ignored.
    pub async fn complete(
        &self,
        participant: &Participant,
        stage: Stage,
        mut answers: Answers,
    ) -> Result<(), StudyError> {
        if self.stage(participant).await? != stage {
            return Ok(());
        }
        let questions = participant.questions(stage);
        answers.retain(|id, answer| {
            questions
                .iter()
                .any(|it| it.id == *id && it.accepts(answer))
        });
        let mut progress = participant.progress.clone();
        match stage {
            Stage::Consent => {
                let notice_version = participant.study.notice_version();
                progress.consent = Some(Consent {
                    notice_version,
                    given_ms: now_ms(),
                });
            }
            Stage::Guidelines => progress.read_guidelines = true,
            Stage::Before => progress.before = Some(answers),
            Stage::After => progress.after = Some(answers),
            Stage::Work | Stage::Done | Stage::Closed => {}
        }
        Ok(self
            .store
            .set_progress(&participant.record, &serde_json::to_string(&progress)?)
            .await?)
    }

    /// All that is stored about a participant, as JSON. It names no engine, and holds no text
    /// that they have not seen.
    pub async fn own_data(&self, participant: &Participant) -> Result<String, StudyError> {
        let drafts = self.store.drafts(&participant.record.id).await?;
        let translation = |it: &StoredDraft| {
            let source = &participant.texts(it.task.0)[it.task.1].source;
            json!({ "task": it.task, "source": source, "translation": it.text, "confirmed": it.finished })
        };
        let Progress {
            consent,
            before,
            after,
            ..
        } = &participant.progress;
        Ok(serde_json::to_string_pretty(&json!({
            "participant": participant.id(),
            "consent": consent,
            "answers_before": before,
            "answers_after": after,
            "translations": drafts.iter().map(translation).collect::<Vec<_>>(),
            "sessions": super::results::parse(self.store.sessions(&participant.record.id).await?)?,
        }))?)
    }

    /// Erases a participant's work, answers and link.
    pub async fn withdraw(&self, participant: &Participant) -> Result<(), StudyError> {
        lock(&self.signs).remove(&participant.record.id);
        Ok(self.store.erase(&participant.record.id).await?)
    }
}
