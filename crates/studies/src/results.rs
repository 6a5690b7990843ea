//! A study's results: its rows, their analysis, and its exports.

use std::collections::BTreeMap;
use std::io;

use postedit_analysis::{Caveat, Person};
use postedit_commands::analyze::{Analysis, FrontEnd, Prepared, Request};
use postedit_core::{Segment, Value};
use postedit_files::{Conversion, Reading};
use postedit_store::{SessionRecord, Status};
use postedit_study::log::{SessionLog, Task};
use postedit_study::{Work, WorkRow, patterns, work_rows};
use serde_json::json;

use crate::{Participant, Studies, StudyError, calculate};

/// How many logs are in memory at once.
const LOGS_AT_ONCE: usize = 8;

pub(crate) fn parse(sessions: Vec<SessionRecord>) -> Result<Vec<SessionLog>, serde_json::Error> {
    let session = |record: SessionRecord| {
        let events = record
            .events
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()?;
        Ok(SessionLog {
            started_ms: record.started_ms as f64,
            events,
        })
    };
    sessions.into_iter().map(session).collect()
}

pub(crate) fn rows(participant: &Participant, work: BTreeMap<Task, Work>) -> Vec<WorkRow> {
    let logging = participant.study.settings.editor.logging;
    work_rows(
        &participant.id(),
        participant.track(),
        &participant.schedule,
        logging,
        work,
    )
}

impl Studies {
    /// Effort is derived anew from the events each time.
    pub(crate) async fn work_rows(
        &self,
        participant: &Participant,
    ) -> Result<Vec<WorkRow>, StudyError> {
        let sessions = self.store.sessions(&participant.record.id).await?;
        let owner = participant.clone();
        calculate(move || Ok(rows(&owner, postedit_study::work(&parse(sessions)?)))).await
    }

    /// Each one's rows, worked out side by side.
    async fn team_rows(&self, team: &[Participant]) -> Result<Vec<Vec<WorkRow>>, StudyError> {
        let mut all = Vec::new();
        for some in team.chunks(LOGS_AT_ONCE) {
            let mut tasks = Vec::new();
            for participant in some {
                let (studies, participant) = (self.clone(), participant.clone());
                tasks.push(tokio::spawn(async move {
                    studies.work_rows(&participant).await
                }));
            }
            for task in tasks {
                all.push(
                    task.await
                        .unwrap_or_else(|it| std::panic::resume_unwind(it.into_panic()))?,
                );
            }
        }
        Ok(all)
    }

    /// Analyses a request with what it names in the store. Of a study it takes the work so far and
    /// the reviews, and leaves out the warm-up and anyone who was replaced.
    pub async fn analyze(
        &self,
        request: Request,
        front_end: FrontEnd,
    ) -> Result<Analysis, StudyError> {
        let mut prepared = Prepared::new(request, front_end)?;
        let Request {
            study,
            reviews,
            options,
            ..
        } = &mut prepared.request;
        self.add_reviews(reviews, &mut options.reviewed).await?;
        let Some(name) = study.as_deref() else {
            return Ok(prepared.run(None)?);
        };
        let team = self.participants(name).await?;
        let (mut segments, mut unfinished_people) = (Vec::new(), 0);
        let active = Vec::from_iter(
            team.iter()
                .filter(|it| it.status() == Status::Active)
                .cloned(),
        );
        for (participant, rows) in active.iter().zip(self.team_rows(&active).await?) {
            options.process.people.push(person(participant, &rows));
            let all: usize = (0..participant.schedule.len())
                .map(|it| participant.texts(it).len())
                .sum();
            unfinished_people +=
                usize::from(rows.iter().filter(|it| is_finished(it)).count() < all);
            segments.extend(
                rows.into_iter()
                    .filter(|it| !it.is_warmup)
                    .map(|it| it.segment),
            );
        }
        if segments.iter().all(|it| it.unfinished == Some(true)) {
            return Err(StudyError::NoWorkYet(name.into()));
        }
        options.is_unfinished |= unfinished_people > 0;
        let study = self.study(name).await?;
        let conditions = study.tracks.iter().flat_map(|it| &it.conditions);
        options
            .declared_conditions
            .extend(conditions.map(|it| it.as_str().into()));
        self.add_reviews(&self.reviews_of(name).await?, &mut options.reviewed)
            .await?;

        let mut analysis = calculate(move || prepared.run(Some(segments))).await?;
        let with_status = |status| {
            team.iter()
                .filter(move |it| it.status() == status)
                .map(Participant::id)
                .collect::<Vec<_>>()
                .join(", ")
        };
        let (replaced, withdrawn) = (
            with_status(Status::Replaced),
            with_status(Status::Withdrawn),
        );
        let caveats = [
            (
                "people-to-go",
                unfinished_people > 0,
                format!("Not everyone has finished ({unfinished_people} to go)."),
            ),
            (
                "replaced",
                !replaced.is_empty(),
                format!("The organiser replaced {replaced}, whose work is left out."),
            ),
            (
                "withdrawn",
                !withdrawn.is_empty(),
                format!("{withdrawn} withdrew, and their work was erased."),
            ),
        ];
        // Here a baseline is assigned, and only not done yet.
        analysis
            .findings
            .caveats
            .retain(|it| it.id != Caveat::NO_BASELINE);
        analysis
            .findings
            .caveats
            .splice(0..0, Caveat::those_that_hold(caveats));
        Ok(analysis)
    }

    /// The finished segments, or with `everything` also the warm-up, what is unfinished, and the
    /// work of those who were replaced.
    pub async fn export(&self, name: &str, everything: bool) -> Result<Conversion, StudyError> {
        let segments = self.segments(name, everything).await?;
        Ok(calculate(move || Conversion::of(&segments, Reading::default(), None)).await)
    }

    /// The segments that [`export`](Self::export) writes.
    pub async fn segments(&self, name: &str, everything: bool) -> Result<Vec<Segment>, StudyError> {
        let mut segments = Vec::new();
        for participant in self.participants(name).await? {
            let is_replaced = participant.status() == Status::Replaced;
            for mut row in self.work_rows(&participant).await? {
                if everything {
                    let flags = [("warmup", row.is_warmup), ("replaced", is_replaced)];
                    row.segment.other.extend(
                        flags.map(|(column, it)| (column.into(), Value::Number(it.into()))),
                    );
                }
                if everything || is_finished(&row) && !row.is_warmup && !is_replaced {
                    segments.push(Segment {
                        visits: Vec::new(),
                        ..row.segment
                    });
                }
            }
        }
        Ok(segments)
    }

    /// A row for each participant who has answered any question, with a column for each question.
    pub async fn export_answers(&self, name: &str) -> Result<Conversion, StudyError> {
        let mut records = Vec::new();
        for participant in self.participants(name).await? {
            let mut record = postedit_formats::Record::default();
            record
                .text("participant", Some(participant.id()))
                .text("status", Some(participant.status().as_str()));
            for answer in person(&participant, &[]).answers {
                let value = answer
                    .on_a_scale
                    .map_or(Value::Text(answer.text), Value::Number);
                record.fill(answer.id.into(), Some(value));
            }
            records.push(record);
        }
        Ok(Conversion::of_records(&["participant", "status"], records))
    }

    /// Writes the raw log as JSON Lines: an event a line, with its participant and its session.
    pub async fn export_events(
        &self,
        name: &str,
        out: &mut (impl io::Write + Send),
    ) -> Result<io::Result<()>, StudyError> {
        for participant in self.participants(name).await? {
            let sessions = parse(self.store.sessions(&participant.record.id).await?)?;
            for (number, session) in (1..).zip(sessions) {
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

fn is_finished(row: &WorkRow) -> bool {
    row.segment.unfinished != Some(true)
}

fn person(participant: &Participant, rows: &[WorkRow]) -> Person {
    let (settings, progress) = (&participant.study.settings, &participant.progress);
    let parts = [
        (&settings.before, &progress.before, false),
        (&settings.after, &progress.after, true),
    ];
    let mut answers = Vec::new();
    for (questions, given, is_after) in parts {
        answers.extend(questions.iter().filter_map(|question| {
            let text = given.as_ref()?.get(&question.id)?.clone();
            let on_a_scale = question.ends.as_ref().and_then(|_| text.parse().ok());
            Some(postedit_analysis::Answer {
                id: question.id.clone(),
                is_after,
                text,
                on_a_scale,
            })
        }));
    }
    let note =
        |(sign, count): (postedit_study::Sign, usize)| format!("{} ({count})", sign.explanation());
    Person {
        participant: participant.id().as_str().into(),
        answers,
        notes: patterns(rows).into_iter().map(note).collect(),
    }
}
