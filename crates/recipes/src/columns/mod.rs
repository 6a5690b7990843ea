//! The numbers that are known of each row besides its time.

pub(crate) mod green_frames;
pub(crate) mod joins;

use std::collections::HashMap;
use std::sync::Arc;

use postedit_analysis::PartOfSpeech;
use postedit_core::names::is_same_name;
use postedit_core::{Segment, Value};
use postedit_files::{TaggedText, tagged_text};

use crate::models::{Numbers, OUTCOMES};
use crate::{AnalysedStudy, RecipeError};

/// The shares of a source's words that Green's models have.
const PARTS: [(&str, PartOfSpeech); 4] = [
    ("nouns", PartOfSpeech::Noun),
    ("verbs", PartOfSpeech::Verb),
    ("adjectives", PartOfSpeech::Adjective),
    ("adverbs", PartOfSpeech::Adverb),
];

/// The columns of a table that have no role, with the row of each number in them.
pub type OtherNumbers = Vec<(Arc<str>, Vec<(usize, f64)>)>;

/// Keeps the numbers of the columns that an analysis is about to drop.
pub fn other_numbers(segments: &[Segment]) -> OtherNumbers {
    let (mut columns, mut places) = (OtherNumbers::new(), HashMap::new());
    for (row, segment) in segments.iter().enumerate() {
        for (name, value) in &segment.other {
            if let Value::Number(number) = value {
                let place = *places.entry(name).or_insert_with(|| {
                    columns.push((name.clone(), Vec::new()));
                    columns.len() - 1
                });
                columns[place].1.push((row, *number));
            }
        }
    }
    columns
}

/// Named columns in the order of the segments. Names are compared without case and punctuation.
#[derive(Default)]
pub(super) struct Columns {
    all: Vec<(String, Numbers)>,
    /// The covariates, unless the user names others.
    usual: Vec<String>,
}

impl Columns {
    /// The tables' other columns, and the participants' answers that are numbers.
    pub(super) fn of(study: &AnalysedStudy) -> Self {
        let (segments, mut columns) = (study.segments, Self::default());
        for (name, cells) in study.other_numbers {
            let mut numbers = vec![None; segments.len()];
            (cells.iter()).for_each(|&(row, number)| numbers[row] = Some(number));
            columns.offer(name, numbers);
        }
        for person in study.findings.process.people.iter().map(|it| &it.person) {
            let is_theirs = |it: &Segment| it.participant.as_ref() == Some(&person.participant);
            for answer in &person.answers {
                let typed = || answer.text.trim().replace(',', ".").parse().ok();
                let number = answer.on_a_scale.or_else(typed).filter(|it| it.is_finite());
                let numbers = segments.iter().map(|it| number.filter(|_| is_theirs(it)));
                columns.offer(&answer.id, numbers.collect());
            }
        }
        columns
    }

    /// Adds a column that can be named, or writes its numbers over those of an earlier one.
    fn offer(&mut self, name: &str, numbers: Numbers) {
        match self.all.iter_mut().find(|it| is_same_name(&it.0, name)) {
            Some((_, earlier)) => {
                (earlier.iter_mut().zip(numbers)).for_each(|(was, now)| *was = now.or(*was));
            }
            None if numbers.iter().any(Option::is_some) => self.all.push((name.into(), numbers)),
            None => {}
        }
    }

    /// Adds a column that is a covariate by default, unless it is an outcome.
    pub(super) fn add(&mut self, name: &str, numbers: Numbers) {
        self.offer(name, numbers);
        let known = OUTCOMES
            .into_iter()
            .chain(self.usual.iter().map(String::as_str));
        let is_new = known.into_iter().all(|known| !is_same_name(known, name));
        if is_new && self.get(name).is_some() {
            self.usual.push(name.into());
        }
    }

    pub(super) fn add_parts_of_speech(&mut self, segments: &[Segment], given: Option<&TaggedText>) {
        let tags = tagged_text::tag_all(segments, given, true);
        for (name, part) in PARTS {
            let share = |segment: &Segment| {
                let words = tags.get(segment.source.as_ref()?)?;
                let count = words.iter().filter(|&&it| it == part).count();
                Some(count as f64 / words.len().max(1) as f64)
            };
            if self.get(name).is_none() {
                self.offer(name, segments.iter().map(share).collect());
            }
            self.add(name, Vec::new());
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<&(String, Numbers)> {
        self.all.iter().find(|it| is_same_name(&it.0, name))
    }

    pub(super) fn covariates(
        &self,
        named: &[String],
    ) -> Result<Vec<(String, Numbers)>, RecipeError> {
        let mut chosen: Vec<(String, Numbers)> = Vec::new();
        for name in if named.is_empty() { &self.usual } else { named } {
            let column = self.get(name).ok_or_else(|| {
                let names: Vec<_> = self.all.iter().map(|it| it.0.as_str()).collect();
                RecipeError::NoSuchCovariate {
                    wanted: name.clone(),
                    found: match names.is_empty() {
                        true => "none".into(),
                        false => names.join(", "),
                    },
                }
            })?;
            if chosen.iter().all(|it| it.0 != column.0) {
                chosen.push(column.clone());
            }
        }
        Ok(chosen)
    }
}
