//! A study's results: its rows, and their exports.

use std::collections::BTreeMap;
use std::io;

use postedit_analysis::Answer;
use postedit_core::{Segment, Value};
use postedit_files::{Conversion, Reading};
use postedit_store::Status;
use postedit_study::log::Task;
use postedit_study::{GROUP, Settings, Work, WorkRow, Worker, work_rows};
use serde_json::json;

use crate::{Participant, Studies, StudyError, calculate};

/// The columns before the answers.
const WHO_ANSWERED: [&str; 2] = ["participant", "status"];

impl Participant {
    pub(crate) fn rows(&self, work: BTreeMap<Task, Work>) -> Vec<WorkRow> {
        let worker = Worker {
            participant: &self.id(),
            group: self.group(),
            track: self.track(),
            design: self.design(),
            schedule: &self.schedule,
            logging: self.study.settings.editor.logging,
        };
        work_rows(worker, work)
    }

    /// Adds what they answered after the row's document.
    fn add_answers(&self, row: &mut WorkRow) {
        let given = self.progress.after_document.get(&row.task.0);
        let cells = self
            .study
            .settings
            .after_document
            .iter()
            .filter_map(|question| {
                let text = given?.get(&question.id)?;
                let number = question.ends.as_ref().and_then(|_| text.parse().ok());
                let cell = number.map_or(Value::Text(text.clone()), Value::Number);
                Some((postedit_study::answer_column(&question.id).into(), cell))
            });
        row.segment.other.extend(cells);
    }
}

impl Studies {
    /// The segments that a participant has opened. Effort is derived anew whenever their log has changed.
    pub async fn work_rows(&self, participant: &Participant) -> Result<Vec<WorkRow>, StudyError> {
        // Read before the log, so that rows are never older than the state under which they are kept.
        let activity = self.store.activity(&participant.record.id).await?;
        let mut rows = match self.replayed.get(participant, activity) {
            Some(rows) => rows,
            None => {
                let (log, owner) = (self.log(participant).await?, participant.clone());
                let rows = calculate(move || owner.rows(owner.work(&log))).await;
                self.replayed.keep(participant, activity, rows.clone());
                rows
            }
        };
        rows.iter_mut().for_each(|row| participant.add_answers(row));
        Ok(rows)
    }

    /// The finished segments, or with `everything` also the warm-up, what is unfinished, and the
    /// work of those who were replaced.
    pub async fn export(&self, name: &str, everything: bool) -> Result<Conversion, StudyError> {
        let segments = self.segments(name, everything).await?;
        Ok(calculate(move || Conversion::of(&segments, Reading::default(), None)).await)
    }

    /// The translations to deliver: the finished ones, with the warm-up's. `everything` adds the
    /// unfinished ones, and the work of those who were replaced.
    pub async fn deliverable(
        &self,
        name: &str,
        everything: bool,
    ) -> Result<Vec<Segment>, StudyError> {
        let mut segments = self.segments(name, true).await?;
        let is_replaced =
            |segment: &Segment| segment.cell(&["replaced"]).is_some_and(|flag| flag == "1");
        segments.retain(|segment| {
            everything || segment.unfinished != Some(true) && !is_replaced(segment)
        });
        Ok(segments)
    }

    /// The segments that [`export`](Self::export) writes.
    pub async fn segments(&self, name: &str, everything: bool) -> Result<Vec<Segment>, StudyError> {
        let mut segments = Vec::new();
        for participant in self.participants(name).await? {
            let is_replaced = participant.status() == Status::Replaced;
            for mut row in self.work_rows(&participant).await? {
                if everything {
                    let flags = [("warmup", row.is_warmup), ("replaced", is_replaced)];
                    let cells = flags.map(|(name, flag)| (name.into(), Value::Number(flag.into())));
                    row.segment.other.extend(cells);
                }
                if everything || row.is_submitted && !row.is_warmup && !is_replaced {
                    row.segment.visits = Default::default();
                    segments.push(row.segment);
                }
            }
        }
        Ok(segments)
    }

    /// A row for each participant who has answered any question, with a column for each question.
    pub async fn export_answers(&self, name: &str) -> Result<Conversion, StudyError> {
        let (study, mut records) = (self.study(name).await?, Vec::new());
        for participant in self.participants(name).await? {
            let mut record = postedit_formats::Record::default();
            record
                .text("participant", Some(participant.id()))
                .text("status", Some(participant.status().as_ref()))
                .text(GROUP, participant.group());
            for answer in answers(&participant) {
                let number = answer.on_a_scale.map(Value::Number);
                let column = answer_column(&answer.id, &study.settings);
                record.fill(column.into(), number.or(Some(Value::Text(answer.text))));
            }
            records.push(record);
        }
        Ok(Conversion::of_records(&WHO_ANSWERED, records))
    }

    /// Writes the raw log as JSON Lines: an event a line, with its participant and its session.
    pub async fn export_events(
        &self,
        name: &str,
        out: &mut (impl io::Write + Send),
    ) -> Result<io::Result<()>, StudyError> {
        for participant in self.participants(name).await? {
            for (number, session) in (1..).zip(self.log(&participant).await?) {
                for event in session.events {
                    let line = json!({ "participant": participant.id(), "session": number, "session_started_ms": session.started_ms, "event": event });
                    if let Err(error) = writeln!(out, "{line}") {
                        return Ok(Err(error));
                    }
                }
            }
        }
        Ok(Ok(()))
    }
}

/// A question's id, with `answer_` before it for as long as another column has that name.
fn answer_column(id: &str, settings: &Settings) -> String {
    let questions = || settings.before.iter().chain(&settings.after);
    let mut column = id.to_owned();
    while WHO_ANSWERED.contains(&&*column)
        || column == GROUP && !settings.design.groups.is_empty()
        || column != id && questions().any(|question| question.id == column)
    {
        column.insert_str(0, "answer_");
    }
    column
}

pub(crate) fn answers(participant: &Participant) -> Vec<Answer> {
    let (settings, progress) = (&participant.study.settings, &participant.progress);
    let parts = [
        (&settings.before, &progress.before, false),
        (&settings.after, &progress.after, true),
    ];
    let mut answers = Vec::new();
    for (questions, given, is_after) in parts {
        answers.extend(questions.iter().filter_map(|question| {
            let text = given.as_ref()?.get(&question.id)?;
            Some(Answer {
                id: question.id.clone(),
                is_after,
                text: text.clone(),
                on_a_scale: question.ends.as_ref().and_then(|_| text.parse().ok()),
                is_free_text: question.ends.is_none() && question.choices.is_empty(),
            })
        }));
    }
    answers
}
