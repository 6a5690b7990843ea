//! A study's analysis and its report, from all that the store has of it.

use std::sync::Arc;

use futures_util::future::try_join_all;
use postedit_analysis::{Caveat, Options, Person};
use postedit_commands::analyze::{Analysis, FrontEnd, Prepared, Request};
use postedit_core::Segment;
use postedit_files::FileError;
use postedit_report::Screening;
use postedit_store::Status;
use postedit_study::{Sign, WorkRow, patterns};

use crate::results::answers;
use crate::{Participant, Studies, StudyError, calculate};

/// How many logs are in memory at once.
const LOGS_AT_ONCE: usize = 8;

/// All that an analysis depends on.
struct Gathered {
    prepared: Prepared,
    /// The study's rows, unless the request has files in its place.
    work: Option<Vec<Segment>>,
    screening: Option<Screening>,
    caveats: Vec<Caveat>,
}

/// A report's page, with all that it was made from.
#[derive(Debug)]
pub(crate) struct Written {
    work: Option<Vec<Segment>>,
    /// The rest, spelled out.
    inputs: String,
    html: Vec<u8>,
}

impl Studies {
    /// Analyses a request with what it names in the store. Of a study it takes the work so far and
    /// all that the study owns, and leaves out the warm-up and anyone who was replaced.
    pub async fn analyze(
        &self,
        request: Request,
        front_end: FrontEnd,
    ) -> Result<Analysis, StudyError> {
        let gathered = self.gather(request, front_end).await?;
        calculate(|| gathered.analyze()).await
    }

    /// A study's report as a page. The last one is given again if nothing that it rests on has changed.
    pub async fn report(
        &self,
        study: &str,
        options: Options,
        front_end: FrontEnd,
    ) -> Result<Vec<u8>, StudyError> {
        let request = Request {
            study: Some(study.into()),
            options,
            ..Request::default()
        };
        let gathered = self.gather(request, front_end).await?;
        let inputs = format!(
            "{:?}",
            (
                &gathered.prepared.request,
                &gathered.screening,
                &gathered.caveats
            )
        );
        let last = self.replayed.report.lock().clone();
        if let Some(last) = last.filter(|last| last.inputs == inputs && last.work == gathered.work)
        {
            return Ok(last.html.clone());
        }
        let work = gathered.work.clone();
        let html = calculate(|| {
            let mut html = Vec::new();
            gathered
                .analyze()?
                .write_html(&mut html)
                .map_err(FileError::Spool)?;
            Ok::<_, StudyError>(html)
        })
        .await?;
        *self.replayed.report.lock() = Some(Arc::new(Written {
            work,
            inputs,
            html: html.clone(),
        }));
        Ok(html)
    }

    async fn gather(&self, request: Request, front_end: FrontEnd) -> Result<Gathered, StudyError> {
        let mut prepared = Prepared::new(request, front_end)?;
        let (reviews, options) = (&prepared.request.reviews, &mut prepared.request.options);
        self.add_reviews(reviews, &mut options.reviewed).await?;
        let Some(name) = prepared.request.study.as_deref() else {
            return Ok(Gathered {
                prepared,
                work: None,
                screening: None,
                caveats: Vec::new(),
            });
        };
        let (active, inactive): (Vec<_>, Vec<_>) = (self.participants(name).await?.into_iter())
            .partition(|participant| participant.status() == Status::Active);
        let (mut segments, mut unfinished) = (Vec::new(), 0);
        for (participant, mut rows) in active.iter().zip(self.team_rows(&active).await?) {
            options.process.people.push(person(participant, &rows));
            let finished = rows.iter().filter(|row| row.is_submitted).count();
            // Someone whose link was revoked will do no more.
            unfinished +=
                usize::from(finished < participant.segment_count() && participant.path().is_some());
            rows.retain(|row| !row.is_warmup);
            segments.extend(rows.into_iter().map(|row| row.segment));
        }
        if !segments.iter().any(is_finished) {
            return Err(StudyError::NoWorkYet(name.into()));
        }
        options.is_unfinished |= unfinished > 0;
        let study = self.study(name).await?;
        options.design = study
            .settings
            .has_contrasts()
            .then(|| study.designs[0].clone());
        for track in &study.tracks {
            let conditions = track.conditions.iter().map(|name| name.as_str().into());
            options.declared_conditions.extend(conditions);
        }
        let reviews = [self.forecasts(name).await?, self.reviews_of(name).await?].concat();
        self.add_reviews(&reviews, &mut options.reviewed).await?;
        let screening = match prepared.request.screening {
            None => Some(self.screening(name).await?),
            Some(_) => None,
        };
        Ok(Gathered {
            prepared,
            work: Some(segments),
            screening,
            caveats: team_caveats(&inactive, unfinished),
        })
    }

    /// Each one's rows, worked out side by side.
    async fn team_rows(&self, team: &[Participant]) -> Result<Vec<Vec<WorkRow>>, StudyError> {
        let mut rows = Vec::new();
        for chunk in team.chunks(LOGS_AT_ONCE) {
            rows.extend(try_join_all(chunk.iter().map(|each| self.work_rows(each))).await?);
        }
        Ok(rows)
    }
}

impl Gathered {
    fn analyze(self) -> Result<Analysis, StudyError> {
        let is_a_study = self.work.is_some();
        let mut analysis = self.prepared.run(self.work)?;
        if let Some(screening) = self.screening {
            analysis.context.screening = screening;
        }
        let caveats = &mut analysis.findings.caveats;
        // In a study a baseline is assigned, and only not done yet.
        caveats.retain(|caveat| !is_a_study || caveat.id != Caveat::NO_BASELINE);
        caveats.splice(0..0, self.caveats);
        Ok(analysis)
    }
}

fn is_finished(segment: &Segment) -> bool {
    segment.unfinished != Some(true)
}

fn team_caveats(inactive: &[Participant], unfinished: usize) -> Vec<Caveat> {
    let [replaced, withdrawn] = [Status::Replaced, Status::Withdrawn].map(|status| {
        let these = inactive.iter().filter(|each| each.status() == status);
        Vec::from_iter(these.map(Participant::id)).join(", ")
    });
    let to_go = format!("Not everyone has finished ({unfinished} to go).");
    let left_out = format!("The organiser replaced {replaced}, whose work is left out.");
    let erased = format!("{withdrawn} withdrew, and their work was erased.");
    Caveat::those_that_hold([
        ("people-to-go", unfinished > 0, to_go),
        ("replaced", !replaced.is_empty(), left_out),
        ("withdrawn", !withdrawn.is_empty(), erased),
    ])
}

fn person(participant: &Participant, rows: &[WorkRow]) -> Person {
    let note = |(sign, count): (Sign, usize)| format!("{} ({count})", sign.explanation());
    Person {
        participant: participant.id().as_str().into(),
        answers: answers(participant),
        notes: patterns(rows).into_iter().map(note).collect(),
    }
}
