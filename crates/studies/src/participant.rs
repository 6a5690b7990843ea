//! A participant's way through a study, and their rights over their data.

use std::collections::BTreeMap;
use std::sync::Arc;

use postedit_store::{ParticipantRecord, Status, StoredDraft};
use postedit_study::log::Task;
use postedit_study::{Aid, Assignment, Factorial, Logging, Question, Text, Track};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::log::text_to_resume;
use crate::setup::TrackSeat;
use crate::{Studies, Study, StudyError, calculate, hash, now_ms, secret};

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
    /// By the assignment's place.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) after_document: BTreeMap<usize, Answers>,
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
    AfterDocument,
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
    pub fn recording_notice(&self) -> String {
        let logging = self.settings.editor.logging;
        let aids = [Aid::Matches, Aid::Concordance, Aid::Terms];
        let has_aids = aids.into_iter().any(|aid| self.designs[0].offers(aid));
        let of_aids = " It also records the matches and terms that you insert, and what you search the memory for.";
        let notice = match logging {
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
        };
        notice.to_owned()
            + if has_aids && logging == Logging::Full {
                of_aids
            } else {
                ""
            }
    }

    /// A short name for the exact words that a participant agrees to.
    pub fn notice_version(&self) -> String {
        let (consent, notice) = (&self.settings.texts.consent, self.recording_notice());
        hash(&format!("{consent}\n{notice}"))[..8].into()
    }
}

impl Participant {
    pub(crate) fn new(study: &Arc<Study>, record: ParticipantRecord) -> Result<Self, StudyError> {
        Ok(Self {
            study: study.clone(),
            schedule: serde_json::from_str(&record.schedule)?,
            progress: serde_json::from_str(&record.progress)?,
            record,
        })
    }

    /// Their pseudonym.
    pub fn id(&self) -> String {
        format!("P{:02}", self.record.number)
    }

    /// What their browser keeps their work under. It outlasts a new link, and opens nothing.
    pub fn store_id(&self) -> &str {
        &self.record.id
    }

    pub(crate) fn has_agreed(&self) -> bool {
        self.progress.consent.is_some()
    }

    /// Their private link without its host, unless it has been revoked.
    pub fn path(&self) -> Option<String> {
        Some(format!("/s/{}", self.record.token.as_ref()?))
    }

    /// Whether they still take part.
    pub fn status(&self) -> Status {
        self.record.status
    }

    /// The content in their language.
    pub fn track(&self) -> &Track {
        &self.study.tracks[self.record.track as usize]
    }

    /// The conditions in their language.
    pub fn design(&self) -> &Factorial {
        &self.study.designs[self.record.track as usize]
    }

    /// The kind of participant that their seat is for, if the study has groups.
    pub fn group(&self) -> Option<&str> {
        let groups = self.study.groups();
        Some(&groups[(self.record.seat as usize).checked_rem(groups.len())?])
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
            Stage::AfterDocument => &self.study.settings.after_document,
            Stage::After => &self.study.settings.after,
            _ => &[],
        }
    }

    /// Those of the answers that a stage's page could have given.
    fn accepted(&self, stage: Stage, mut answers: Answers) -> Answers {
        let questions = self.questions(stage);
        answers.retain(|id, answer| {
            (questions.iter()).any(|question| question.id == *id && question.accepts(answer))
        });
        answers
    }

    pub(crate) fn seat(&self) -> TrackSeat {
        (self.record.track as usize, self.record.seat as usize)
    }

    pub(crate) fn texts(&self, assignment: usize) -> &[Text] {
        let (assigned, documents) = (self.schedule.get(assignment), &self.track().documents);
        assigned.map_or(&[], |assigned| &documents[assigned.document].texts)
    }

    pub(crate) fn segment_count(&self) -> usize {
        let assignments = 0..self.schedule.len();
        assignments.map(|index| self.texts(index).len()).sum()
    }

    pub(crate) fn has_task(&self, (assignment, segment): Task) -> bool {
        segment < self.texts(assignment).len()
    }

    /// How many segments of each assignment are finished.
    pub(crate) fn finished(&self, drafts: &[StoredDraft]) -> Vec<usize> {
        let mut counts = vec![0; self.schedule.len()];
        for draft in drafts.iter().filter(|draft| draft.finished) {
            counts[draft.task.0] += 1;
        }
        counts
    }

    /// The first assignment that is not finished.
    pub(crate) fn current(&self, drafts: &[StoredDraft]) -> Option<usize> {
        let mut finished = self.finished(drafts).into_iter().enumerate();
        finished.position(|(assignment, count)| count < self.texts(assignment).len())
    }

    /// Whether questions follow an assignment, and have not been answered.
    pub(crate) fn has_questions_on(&self, assignment: usize) -> bool {
        !self.study.settings.after_document.is_empty()
            && assignment >= self.track().warmup
            && !self.progress.after_document.contains_key(&assignment)
    }

    /// The first finished assignment with questions still to be answered.
    fn unanswered(&self, drafts: &[StoredDraft]) -> Option<usize> {
        let finished = self.current(drafts).unwrap_or(self.schedule.len());
        (0..finished).find(|&assignment| self.has_questions_on(assignment))
    }

    pub(crate) fn stage(&self, drafts: &[StoredDraft]) -> Stage {
        let progress = &self.progress;
        let is_due = |stage, answers: &Option<Answers>| {
            answers.is_none() && !self.questions(stage).is_empty()
        };
        let has_guidelines = !self.study.settings.texts.guidelines.trim().is_empty();
        match self.status() {
            Status::Replaced | Status::Withdrawn => Stage::Closed,
            _ if progress.consent.is_none() => Stage::Consent,
            _ if has_guidelines && !progress.read_guidelines => Stage::Guidelines,
            _ if is_due(Stage::Before, &progress.before) => Stage::Before,
            _ if self.unanswered(drafts).is_some() => Stage::AfterDocument,
            _ if self.current(drafts).is_some() => Stage::Work,
            _ if is_due(Stage::After, &progress.after) => Stage::After,
            Status::Active => Stage::Done,
        }
    }
}

impl Studies {
    /// Everyone who has ever had a seat in a study.
    pub async fn participants(&self, name: &str) -> Result<Vec<Participant>, StudyError> {
        let study = self.study(name).await?;
        let load = |record| Participant::new(&study, record);
        let records = self.store.participants(name).await?;
        records.into_iter().map(load).collect()
    }

    /// The participant with this pseudonym.
    pub async fn participant(&self, study: &str, id: &str) -> Result<Participant, StudyError> {
        let mut team = self.participants(study).await?.into_iter();
        let found = team.find(|participant| participant.id().eq_ignore_ascii_case(id));
        found.ok_or_else(|| StudyError::NoSuchParticipant(id.into()))
    }

    /// The participant whose link holds this secret.
    pub async fn participant_with_token(&self, token: &str) -> Result<Participant, StudyError> {
        let record = self.store.participant_with_token(token).await?;
        let record = record.ok_or(StudyError::UnknownLink)?;
        Participant::new(&self.study(&record.study).await?, record)
    }

    /// Where a participant has got to.
    pub async fn stage(&self, participant: &Participant) -> Result<Stage, StudyError> {
        Ok(participant.stage(&self.store.drafts(&participant.record.id).await?))
    }

    /// Records the answers after a document. Sent twice, or out of turn, they are ignored.
    pub async fn answer_on_document(
        &self,
        participant: &Participant,
        document: usize,
        answers: Answers,
    ) -> Result<(), StudyError> {
        if self.document_to_answer(participant).await? != Some(document) {
            return Ok(());
        }
        let mut progress = participant.progress.clone();
        let answers = participant.accepted(Stage::AfterDocument, answers);
        progress.after_document.insert(document, answers);
        let (record, progress) = (&participant.record, serde_json::to_string(&progress)?);
        Ok(self.store.set_progress(record, &progress).await?)
    }

    /// The place in their schedule of the document that a participant is now asked about, if any.
    pub async fn document_to_answer(
        &self,
        participant: &Participant,
    ) -> Result<Option<usize>, StudyError> {
        let drafts = self.store.drafts(&participant.record.id).await?;
        let is_asked = participant.stage(&drafts) == Stage::AfterDocument;
        Ok(participant.unanswered(&drafts).filter(|_| is_asked))
    }

    /// Records that a page was completed. A page that was sent twice, or out of turn, is ignored.
    pub async fn complete(
        &self,
        participant: &Participant,
        stage: Stage,
        answers: Answers,
    ) -> Result<(), StudyError> {
        if self.stage(participant).await? != stage {
            return Ok(());
        }
        let answers = participant.accepted(stage, answers);
        let mut progress = participant.progress.clone();
        match stage {
            Stage::Consent => {
                progress.consent = Some(Consent {
                    notice_version: participant.study.notice_version(),
                    given_ms: now_ms(),
                });
            }
            Stage::Guidelines => progress.read_guidelines = true,
            Stage::Before => progress.before = Some(answers),
            Stage::After => progress.after = Some(answers),
            Stage::Work | Stage::AfterDocument | Stage::Done | Stage::Closed => {}
        }
        let (record, progress) = (&participant.record, serde_json::to_string(&progress)?);
        Ok(self.store.set_progress(record, &progress).await?)
    }

    /// All that is stored about a participant, as JSON. It names no engine, and holds no text
    /// that they have not seen.
    pub async fn own_data(&self, participant: &Participant) -> Result<String, StudyError> {
        let drafts = self.store.drafts(&participant.record.id).await?;
        let (log, owner) = (self.log(participant).await?, participant.clone());
        let (work, log) = calculate(move || (owner.work(&log), log)).await;
        let translation = |draft: &StoredDraft| {
            let exported = work.get(&draft.task).filter(|work| work.finished);
            let text = (exported.and_then(|work| work.text.as_ref()))
                .unwrap_or_else(|| text_to_resume(draft, work.get(&draft.task)));
            let source = &participant.texts(draft.task.0)[draft.task.1].source;
            json!({ "task": draft.task, "source": source, "translation": text, "confirmed": draft.finished })
        };
        Ok(serde_json::to_string_pretty(&json!({
            "participant": participant.id(),
            "consent": participant.progress.consent,
            "answers_before": participant.progress.before,
            "answers_after": participant.progress.after,
            "answers_after_documents": participant.progress.after_document,
            "translations": drafts.iter().map(translation).collect::<Vec<_>>(),
            "sessions": log,
        }))?)
    }

    /// Whether the participant with this [`store_id`](Participant::store_id) has withdrawn.
    pub async fn has_withdrawn(&self, store_id: &str) -> Result<bool, StudyError> {
        Ok(self.store.status(store_id).await? == Some(Status::Withdrawn))
    }

    /// Erases a participant's work, answers and link.
    pub async fn withdraw_participant(&self, participant: &Participant) -> Result<(), StudyError> {
        let id = &participant.record.id;
        self.record_stops(&participant.study.name).await?;
        participant.study.cache.signs.lock().remove(id);
        self.replayed.forget(participant);
        Ok(self.store.erase(id).await?)
    }
}
