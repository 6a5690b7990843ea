//! The participants: what they said, beside what was measured.

use postedit_core::{ParticipantId, group_by};
use postedit_stats::correlation::pearson;
use postedit_stats::mean;
use serde::Serialize;

use crate::dataset::{Dataset, Row};
use crate::personal::PersonalSavings;

/// The two answers whose difference is the perceived gain.
pub const SPEEDS: [&str; 2] = ["speed_with_mt", "speed_without_mt"];

/// What the measured gain is called among the answers.
const TIME_SAVED: &str = "time_saved";

/// Any two points lie on a line.
const FEWEST_PEOPLE: usize = 3;

/// What a study knows of a participant besides their work.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Person {
    /// Their pseudonym.
    pub participant: ParticipantId,
    /// The questions that they answered, in order.
    pub answers: Vec<Answer>,
    /// What is unusual about their work.
    pub notes: Vec<String>,
}

/// One answer.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Answer {
    /// The question's id.
    pub id: String,
    /// Whether it was asked after the work.
    pub is_after: bool,
    /// The answer.
    pub text: String,
    /// The same as a number, if the question is a scale.
    pub on_a_scale: Option<f64>,
    /// Whether it was typed and not chosen, and so may be a name.
    #[serde(skip)]
    pub is_free_text: bool,
}

/// A participant with their gains.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PersonFindings {
    /// What they said.
    #[serde(flatten)]
    pub person: Person,
    /// How many of their rows were used.
    pub segments: usize,
    /// Their rating of their speed with MT, less that without.
    pub perceived_gain: Option<f64>,
    /// The share of time that they saved, averaged over the engines.
    pub time_saved: Option<f64>,
}

/// How the perceived gain goes with something else.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Correlation {
    /// `time_saved`, or a question's id.
    pub with: String,
    /// Pearson's coefficient.
    pub r: f64,
    /// How many people have both.
    pub participants: usize,
}

impl Person {
    fn rating(&self, id: &str) -> Option<f64> {
        self.answers.iter().find(|it| it.id == id)?.on_a_scale
    }
}

pub(super) fn describe(
    data: &Dataset,
    rows: &[Row],
    savings: &PersonalSavings,
    people: &[Person],
) -> Vec<PersonFindings> {
    let by_person = group_by(rows, |row| &data.participants[row.participant]);
    let describe = |person: &Person| {
        let rows = by_person
            .get(&person.participant)
            .map_or(&[][..], Vec::as_slice);
        let own = rows
            .first()
            .into_iter()
            .flat_map(|row| savings.range((row.worker, 0)..(row.worker + 1, 0)));
        let own: Vec<_> = own.map(|(_, saving)| *saving).collect();
        let [with, without] = SPEEDS.map(|id| person.rating(id));
        PersonFindings {
            person: person.clone(),
            segments: rows.len(),
            perceived_gain: with.zip(without).map(|(with, without)| with - without),
            time_saved: (!own.is_empty()).then(|| mean(own)),
        }
    };
    people.iter().map(describe).collect()
}

pub(super) fn correlations(people: &[PersonFindings]) -> Vec<Correlation> {
    let mut ids = vec![TIME_SAVED];
    for answer in people
        .iter()
        .flat_map(|it| &it.person.answers)
        .filter(|it| it.is_after)
    {
        if !ids.contains(&&*answer.id) && !SPEEDS.contains(&&*answer.id) {
            ids.push(&answer.id);
        }
    }
    let correlation = |id: &str| {
        let other = |it: &PersonFindings| match id {
            TIME_SAVED => it.time_saved,
            _ => it.person.rating(id),
        };
        let pairs: Vec<_> = people
            .iter()
            .filter_map(|it| it.perceived_gain.zip(other(it)))
            .collect();
        let r = pearson(&pairs).filter(|_| pairs.len() >= FEWEST_PEOPLE)?;
        Some(Correlation {
            with: id.into(),
            r,
            participants: pairs.len(),
        })
    };
    ids.into_iter().filter_map(correlation).collect()
}
