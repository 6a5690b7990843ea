//! What the organiser watches: everyone's progress, and any segment as it was typed.

use std::collections::HashMap;

use postedit_core::{Action, Measure};
use postedit_store::Status;
use postedit_study::log::Task;
use postedit_study::{Sign, WorkRow, editing_time, patterns};
use serde::Serialize;

use crate::editor::Writing;
use crate::{
    Participant, Stage, Studies, StudyError, background, calculate, lock, now_ms, results,
};

/// Each participant's signs, with the size that their log had. Replaying a log takes a while.
pub(crate) type SignCache = HashMap<String, (i64, Vec<(Sign, usize)>)>;

/// How one participant is getting on.
#[derive(Debug, Serialize)]
pub struct Overview {
    /// The pseudonym.
    pub id: String,
    /// The private link without its host, unless it has been revoked.
    pub path: Option<String>,
    /// The language that they translate into.
    pub target_lang: Option<String>,
    /// `active`, `replaced` or `withdrawn`.
    pub status: &'static str,
    /// The page that they have reached.
    pub stage: Stage,
    /// Whether they are still in the warm-up.
    pub in_warmup: bool,
    /// The segments that they have finished, the warm-up's included.
    pub finished: usize,
    /// The segments that they have in all.
    pub segments: usize,
    /// The time since their editor was last heard from.
    pub seconds_since_seen: Option<i64>,
    /// Their completion code, once they have been shown it.
    pub completion_code: Option<String>,
    /// What may be worth asking them about.
    pub warnings: Vec<String>,
    /// Whether their seat can be given to someone new.
    #[serde(skip)]
    pub is_replaceable: bool,
}

impl Overview {
    /// Where they have got to, in a word or two.
    pub fn whereabouts(&self) -> &'static str {
        match self.stage {
            Stage::Closed if self.status == Status::Withdrawn.as_str() => "Withdrew",
            Stage::Closed => "Replaced",
            Stage::Consent => "Not started",
            Stage::Guidelines | Stage::Before => "Getting ready",
            Stage::Work if self.in_warmup => "Warming up",
            Stage::Work => "Working",
            Stage::After => "Last questions",
            Stage::Done => "Finished",
        }
    }
}

/// One segment of a participant's work.
#[derive(Debug)]
#[expect(missing_docs, reason = "the fields are their names")]
pub struct SegmentLine {
    pub task: Task,
    pub document: String,
    pub segment: String,
    pub condition: String,
    pub is_warmup: bool,
    pub is_finished: bool,
    pub seconds: f64,
    pub keys: Option<f64>,
    pub signs: Vec<&'static str>,
}

/// A segment as it was typed.
#[derive(Debug)]
pub struct Replay {
    /// Its figures.
    pub line: SegmentLine,
    /// Its source.
    pub source: String,
    /// How the source is written.
    pub source_writing: Writing,
    /// How the translation is written.
    pub target_writing: Writing,
    /// Each change, in order.
    pub frames: Vec<Frame>,
}

/// One change to a text. Offsets count code points.
#[derive(Debug, Serialize)]
pub struct Frame {
    /// The working time so far.
    ms: u128,
    start: usize,
    end: usize,
    text: String,
}

impl Studies {
    /// How each of a study's participants is getting on.
    pub async fn overview(&self, name: &str) -> Result<Vec<Overview>, StudyError> {
        let team = self.participants(name).await?;
        self.refresh_signs(&team).await?;
        self.lines(&team).await
    }

    /// The same at once, for a page that is loaded again and again. Warnings that take longer than
    /// a moment to work out are there the next time.
    pub async fn glance(&self, name: &str) -> Result<Vec<Overview>, StudyError> {
        let team = self.participants(name).await?;
        let (studies, everyone) = (self.clone(), team.clone());
        let work = async move { studies.refresh_signs(&everyone).await };
        background::refresh(self.refreshing.clone(), work).await;
        self.lines(&team).await
    }

    async fn lines(&self, team: &[Participant]) -> Result<Vec<Overview>, StudyError> {
        let seat = |it: &Participant| (it.record.track, it.record.seat);
        let last_in_seat: HashMap<_, _> =
            team.iter().map(|it| (seat(it), it.record.number)).collect();
        let mut lines = Vec::new();
        for participant in team {
            let drafts = self.store.drafts(&participant.record.id).await?;
            let activity = self.store.activity(&participant.record.id).await?;
            let stage = participant.stage(&drafts);
            let warning =
                |(sign, count): (Sign, usize)| format!("{} ({count} segments)", sign.explanation());
            let signs = lock(&self.signs).get(&participant.record.id).cloned();
            // Erasure empties a log, and a log that is not erased only grows.
            let signs = signs.filter(|it| it.0 <= activity.bytes);
            lines.push(Overview {
                id: participant.id(),
                path: participant.path(),
                target_lang: participant.track().lang.clone(),
                status: participant.status().as_str(),
                stage,
                in_warmup: participant
                    .current(&drafts)
                    .is_some_and(|it| it < participant.track().warmup),
                finished: participant.finished(&drafts).iter().sum(),
                segments: (0..participant.schedule.len())
                    .map(|it| participant.texts(it).len())
                    .sum(),
                seconds_since_seen: (activity.seen_ms > 0)
                    .then(|| (now_ms() - activity.seen_ms).max(0) / 1000),
                completion_code: (stage == Stage::Done)
                    .then(|| participant.completion_code().into()),
                warnings: signs.into_iter().flat_map(|it| it.1).map(warning).collect(),
                is_replaceable: participant.status() != Status::Replaced
                    && last_in_seat[&seat(participant)] == participant.record.number,
            });
        }
        Ok(lines)
    }

    async fn refresh_signs(&self, team: &[Participant]) -> Result<(), StudyError> {
        for participant in team {
            let id = &participant.record.id;
            let bytes = self.store.activity(id).await?.bytes;
            if lock(&self.signs).get(id).map_or(0, |it| it.0) != bytes {
                let signs = patterns(&self.work_rows(participant).await?);
                lock(&self.signs).insert(id.clone(), (bytes, signs));
            }
        }
        Ok(())
    }

    /// The segments that a participant has opened.
    pub async fn segment_lines(
        &self,
        participant: &Participant,
    ) -> Result<Vec<SegmentLine>, StudyError> {
        Ok(self
            .work_rows(participant)
            .await?
            .iter()
            .map(line)
            .collect())
    }

    /// One of those segments as it was typed.
    pub async fn replay(
        &self,
        participant: &Participant,
        task: Task,
    ) -> Result<Replay, StudyError> {
        let sessions = self.store.sessions(&participant.record.id).await?;
        let owner = participant.clone();
        calculate(move || {
            let mut work = postedit_study::work(&results::parse(sessions)?);
            work.retain(|it, _| *it == task && owner.has_task(task));
            let frames = frames(work.get(&task).ok_or(StudyError::NotNow)?);
            let text = &owner.texts(task.0)[task.1];
            Ok(Replay {
                line: line(&results::rows(&owner, work)[0]),
                source: text.source.clone(),
                source_writing: Writing::of(text.source_lang.as_deref(), &text.source),
                target_writing: owner.target_writing(),
                frames,
            })
        })
        .await
    }
}

fn line(row: &WorkRow) -> SegmentLine {
    let segment = &row.segment;
    let name = |name: Option<&str>| name.unwrap_or_default().to_owned();
    SegmentLine {
        task: row.task,
        document: name(segment.document.as_ref().map(AsRef::as_ref)),
        segment: name(segment.segment.as_ref().map(AsRef::as_ref)),
        condition: name(segment.condition.as_ref().map(AsRef::as_ref)),
        is_warmup: row.is_warmup,
        is_finished: segment.unfinished != Some(true),
        seconds: segment.seconds.unwrap_or(0.0),
        keys: segment.effort[Measure::AllKeys],
        signs: row.signs.iter().map(|it| it.explanation()).collect(),
    }
}

fn frames(work: &postedit_study::Work) -> Vec<Frame> {
    let (mut frames, mut shown, mut before) = (Vec::new(), String::new(), 0);
    let mut change = |ms, bytes: Option<std::ops::Range<usize>>, text: &str| {
        let bytes = bytes.unwrap_or(0..shown.len());
        if shown[bytes.clone()] != *text {
            let (start, end) = (
                shown[..bytes.start].chars().count(),
                shown[..bytes.end].chars().count(),
            );
            frames.push(Frame {
                ms,
                start,
                end,
                text: text.into(),
            });
            shown.replace_range(bytes, text);
        }
    };
    for visit in &work.visits {
        for event in &visit.events {
            match &event.action {
                Action::Text(text) => change(before, None, text),
                Action::Edit(edit) => change(
                    before + event.at.as_millis(),
                    Some(edit.range.clone()),
                    &edit.text,
                ),
                _ => {}
            }
        }
        before += editing_time(visit).unwrap_or_default().as_millis();
    }
    if let Some(text) = &work.text {
        change(before, None, text);
    }
    frames
}
