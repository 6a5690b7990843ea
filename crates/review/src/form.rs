//! What a task asks, and whether an answer fits it.

use std::collections::BTreeMap;

use postedit_core::names::is_same_name;
use serde::{Deserialize, Serialize};

use crate::{
    Author, CONTROL, Evidence, Judgement, MarkedError, Measure, Profile, Protocol, Severity, Task,
    Translation, Use, Vote, levels, nonsense,
};

/// The most errors in one text.
const MOST_ERRORS: usize = 200;

/// The questions of one task.
#[derive(Debug, Clone, Default)]
pub struct Form {
    /// Whether it asks for the better of two.
    pub is_a_pair: bool,
    /// The scales with a few levels.
    pub scales: Vec<Scale>,
    /// Whether it asks for a score from 0 to 100.
    pub has_score: bool,
    /// The severities of errors. With none, errors are not asked for.
    pub severities: Vec<Severity>,
    /// Their categories. With none, errors have no category.
    pub categories: Vec<String>,
}

/// A scale with a few levels.
#[derive(Debug, Clone)]
pub struct Scale {
    /// What it measures.
    pub measure: Measure,
    /// The question that it answers.
    pub question: &'static str,
    /// Each level and its meaning, from the highest down.
    pub levels: Vec<(u8, &'static str)>,
}

/// One task as its rater sees it.
#[derive(Debug, Clone)]
pub struct Question {
    /// The task.
    pub task: Task,
    /// The texts of [`Task::texts`].
    pub texts: [Translation; 2],
    /// What is asked.
    pub form: Form,
    /// The answer so far.
    pub answer: Option<Answer>,
}

impl Question {
    /// The translation to judge, or the two to compare.
    pub fn shown(&self) -> Vec<String> {
        let [first, second] = self.texts.each_ref().map(|it| it.side(false).to_owned());
        match self.task {
            Task::One(_) => vec![first],
            Task::Pair(..) => vec![first, second],
            Task::Control {
                nonsense_first: true,
                ..
            } => vec![nonsense(&first), second],
            Task::Control { .. } => vec![first, nonsense(&second)],
        }
    }
}

/// What a rater said in one task.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Answer {
    /// The better of two.
    pub choice: Option<Choice>,
    /// The scores, each under the name of its column.
    pub scores: BTreeMap<String, f64>,
    /// The errors.
    pub errors: Vec<MarkedError>,
}

/// The better of two translations, in the order that they were shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the variants are their names")]
pub enum Choice {
    First,
    Second,
    Equal,
}

/// Why an answer does not fit its task. Each message ends with the remedy.
#[derive(Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum BadAnswer {
    #[error("{column} is {value}, which is off its scale; give a number from {low} to {high}")]
    OutOfRange {
        column: &'static str,
        value: f64,
        low: f64,
        high: f64,
    },
    #[error("there is no {0}; give one")]
    Missing(&'static str),
    #[error("{found:?} is not a {kind}; choose one of: {known}")]
    Unknown {
        kind: &'static str,
        found: String,
        known: String,
    },
    #[error("an error is marked outside the text; mark it again")]
    BadSpan,
    #[error("there are over {MOST_ERRORS} errors in one text; keep the worst")]
    TooManyErrors,
    #[error("the answer is to another kind of task; reload the page")]
    OtherTask,
}

impl Measure {
    /// The value, if it is on the scale.
    pub fn check(self, value: f64, profile: &Profile) -> Result<f64, BadAnswer> {
        let (column, (low, high)) = (self.column(), self.range(profile).into_inner());
        match (low..=high).contains(&value) {
            true => Ok(value),
            false => Err(BadAnswer::OutOfRange {
                column,
                value,
                low,
                high,
            }),
        }
    }
}

/// The one of `known` that has this name.
fn choose<'a, T>(
    kind: &'static str,
    found: &str,
    known: &'a [T],
    name: fn(&T) -> &str,
) -> Result<&'a T, BadAnswer> {
    let chosen = known.iter().find(|it| is_same_name(name(it), found));
    chosen.ok_or_else(|| BadAnswer::Unknown {
        kind,
        found: found.chars().take(60).collect(),
        known: Vec::from_iter(known.iter().map(name)).join(", "),
    })
}

impl Severity {
    /// The one of `known` that has this name.
    pub fn named<'a>(name: &str, known: &'a [Self]) -> Result<&'a Self, BadAnswer> {
        choose("severity", name, known, |severity| &severity.name)
    }
}

impl Form {
    /// What a protocol asks about a text.
    pub fn new(protocol: Protocol, profile: &Profile, text: &Translation) -> Self {
        let scales = |measures: [Measure; 2]| {
            measures.map(|measure| Scale {
                measure,
                question: levels::question(measure),
                levels: levels::levels(measure, profile.scales.top),
            })
        };
        let mut form = Self::default();
        match protocol {
            Protocol::Holistic(purpose, _) => {
                form.scales = scales([Measure::HolisticAdequacy, Measure::Intelligibility]).into();
                if purpose == Use::Publish && text.place.sample.is_none() {
                    form.severities.clone_from(&profile.holistic.severities);
                }
            }
            Protocol::Ranking => form.is_a_pair = true,
            Protocol::Mqm => {
                form.severities.clone_from(&profile.errors.severities);
                form.categories.clone_from(&profile.errors.categories);
            }
            Protocol::Esa => {
                form.has_score = true;
                form.severities = profile.errors.severities.iter().take(2).cloned().collect();
            }
            Protocol::Scales => form.scales = scales([Measure::Adequacy, Measure::Fluency]).into(),
        }
        form
    }

    /// The scores that it asks for.
    pub fn measures(&self) -> impl Iterator<Item = Measure> {
        let scales = self.scales.iter().map(|it| it.measure);
        scales.chain(self.has_score.then_some(Measure::Esa))
    }

    /// The answer as it is stored, with the profile's own names and points, if it is whole.
    pub fn accept(
        &self,
        answer: Answer,
        text: &Translation,
        profile: &Profile,
    ) -> Result<Answer, BadAnswer> {
        for measure in self.measures() {
            let score = answer.scores.get(measure.column());
            measure.check(*score.ok_or(BadAnswer::Missing(measure.column()))?, profile)?;
        }
        if self.is_a_pair && answer.choice.is_none() {
            return Err(BadAnswer::Missing("choice"));
        }
        if answer.scores.len() > self.measures().count()
            || !self.is_a_pair && answer.choice.is_some()
            || self.severities.is_empty() && !answer.errors.is_empty()
        {
            return Err(BadAnswer::OtherTask);
        }
        if answer.errors.len() > MOST_ERRORS {
            return Err(BadAnswer::TooManyErrors);
        }
        let errors = answer
            .errors
            .iter()
            .map(|it| self.accept_error(it, text, profile));
        Ok(Answer {
            errors: errors.collect::<Result<_, _>>()?,
            ..answer
        })
    }

    /// One error as it is stored, if it is whole.
    pub fn accept_error(
        &self,
        error: &MarkedError,
        text: &Translation,
        profile: &Profile,
    ) -> Result<MarkedError, BadAnswer> {
        let severity = Severity::named(&error.severity, &self.severities)?;
        let category = match (&self.categories[..], &error.category) {
            ([], _) => None,
            (_, None) => return Err(BadAnswer::Missing("category")),
            (known, Some(name)) => Some(choose("category", name, known, |it| it)?.as_str()),
        };
        if error
            .span
            .is_some_and(|it| text.quote(it).is_none_or(str::is_empty))
        {
            return Err(BadAnswer::BadSpan);
        }
        Ok(MarkedError {
            span: error.span,
            ..profile.error(severity, category)
        })
    }
}

impl Evidence {
    /// Adds an accepted answer. `texts` are those of [`Task::texts`].
    pub fn add(
        &mut self,
        rater: &str,
        (task, texts): (Task, [&Translation; 2]),
        form: &Form,
        answer: Answer,
    ) {
        let Some(choice) = answer.choice else {
            let score = |it: Measure| Some((it, *answer.scores.get(it.column())?));
            return self.judgements.push(Judgement {
                rater: rater.into(),
                text: texts[0].clone(),
                scores: form.measures().filter_map(score).collect(),
                errors: (!form.severities.is_empty()).then_some(answer.errors),
            });
        };
        let mut pair = texts.map(|it| it.author.clone());
        if let Task::Control { nonsense_first, .. } = task {
            pair[usize::from(!nonsense_first)] = Author::named(CONTROL, None);
        }
        self.votes.push(Vote {
            rater: Some(rater.into()),
            place: texts[0].place.clone(),
            pair,
            wins: [Choice::First, Choice::Second].map(|it| u32::from(choice == it)),
            ties: u32::from(choice == Choice::Equal),
        });
    }
}
