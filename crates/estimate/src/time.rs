//! Seconds for a segment: how hard the text is, times the pace of whoever edits it.
//!
//! Hardness is learned on the logarithm of time, where a few slow segments do not rule. Pace is a
//! ratio of totals, so that estimates add up to the time of a job and not to less.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::accuracy::{TimeAccuracy, TimeError};
use crate::features::{Feature, mean};
use crate::forecast::{Doubt, Range};
use crate::learn::interval::{Interval, Miss};
use crate::learn::learner::Learner;
use crate::reasons::rounded;
use crate::texts::{self, Text};
use crate::{Description, Topic};

const TREES: u32 = 120;
/// Opening and confirming a segment takes about as long as this many words.
const OVERHEAD_WORDS: f32 = 2.0;
/// A person's own pace counts as much as the team's once this many of their rows were timed.
const PRIOR_ROWS: f32 = 3.0;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Time {
    hardness: Learner,
    paces: Paces,
    for_a_known_person: Ratios,
    for_anyone: Ratios,
    pub doubt: Doubt,
}

/// One person's time for one text.
struct Timed<'a> {
    text: usize,
    person: Option<&'a str>,
    seconds: f32,
}

impl Time {
    /// `hters` are the texts' held-out estimates.
    pub fn fit(texts: &[&Text], hters: &[f32], seed: u64) -> (Self, TimeAccuracy) {
        let mut rows = Vec::new();
        for (text, work) in texts.iter().map(|it| &it.work).enumerate() {
            rows.extend(work.iter().filter_map(|it| {
                Some(Timed {
                    text,
                    person: it.participant,
                    seconds: it.seconds? as f32,
                })
            }));
        }
        let (folds, held_out) = texts::folds(texts, seed);
        let sizes: Vec<_> = texts.iter().map(|it| size(it.description)).collect();
        let by_size = Paces::fit(rows.iter(), &sizes);
        let slowness =
            |row: &Timed| (row.seconds / (sizes[row.text] * by_size.of(row.person))).ln();
        let targets: Vec<_> = rows
            .chunk_by(|a, b| a.text == b.text)
            .map(|it| mean(it.iter().map(slowness)))
            .collect();
        let features: Vec<_> = texts
            .iter()
            .zip(hters)
            .map(|(it, hter)| features(it.description, *hter))
            .collect();
        let (hardness, predicted) = Learner::fit(&features, &targets, &folds, TREES);
        let amounts: Vec<_> = predicted
            .iter()
            .zip(&sizes)
            .map(|(it, size)| size * it.exp())
            .collect();

        let row_folds = folds.of(rows.iter().map(|it| it.text));
        let hold_out = |amounts: &[f32], knows_person: bool| {
            let miss = |paces: &Paces, at: usize| {
                let row = &rows[at];
                Miss {
                    predicted: amounts[row.text] * paces.of(row.person.filter(|_| knows_person)),
                    actual: row.seconds,
                    words: texts[row.text].description.words,
                }
            };
            row_folds.cross_fit(
                |chosen| Paces::fit(chosen.iter().map(|&it| &rows[it]), amounts),
                miss,
            )
        };
        let words: Vec<_> = texts
            .iter()
            .map(|it| it.description.words.max(1) as f32)
            .collect();
        let (paces, misses) = hold_out(&amounts, true);
        let accuracy = TimeAccuracy {
            rows: rows.len(),
            held_out,
            participants: paces.people.len(),
            mean: rounded(mean(rows.iter().map(|it| it.seconds))),
            model: TimeError::new(&misses),
            words_only: TimeError::new(&hold_out(&words, true).1),
        };
        let places = rows
            .iter()
            .map(|it| (texts[it.text].document, texts[it.text].source));
        let time = Self {
            hardness,
            for_a_known_person: Ratios::fit(&misses),
            for_anyone: Ratios::fit(&hold_out(&amounts, false).1),
            doubt: Doubt::new(
                &misses,
                places,
                paces.people.values().map(|it| it / paces.team),
            ),
            paces,
        };
        (time, accuracy)
    }

    pub fn people(&self) -> impl Iterator<Item = &str> {
        self.paces.people.keys().map(String::as_str)
    }

    pub fn knows(&self, person: Option<&str>) -> bool {
        self.paces.own(person).is_some()
    }

    pub fn estimate(&self, text: &Description, hter: f32, person: Option<&str>) -> Range {
        let (hardness, _) = self.hardness.predict(&features(text, hter));
        let seconds = size(text) * hardness.exp() * self.paces.of(person);
        match self.knows(person) {
            true => self.for_a_known_person.around(seconds, text.words),
            false => self.for_anyone.around(seconds, text.words),
        }
    }
}

/// An interval for the logarithm of real over estimated time.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Ratios {
    /// Most segments take less than the mean, which a few slow ones pull up.
    usual: f32,
    interval: Interval,
}

impl Ratios {
    fn fit(misses: &[Miss]) -> Self {
        let usual = mean(misses.iter().map(|it| (it.actual / it.predicted).ln()));
        let logged = |it: &Miss| Miss {
            predicted: it.predicted.ln() + usual,
            actual: it.actual.ln(),
            ..*it
        };
        let interval = Interval::fit(&Vec::from_iter(misses.iter().map(logged)));
        Self { usual, interval }
    }

    fn around(&self, seconds: f32, words: usize) -> Range {
        let middle = seconds.ln() + self.usual;
        let reach = self.interval.reach(middle, words);
        Range {
            estimate: rounded(seconds),
            low: rounded((middle - reach).exp().min(seconds)),
            high: rounded((middle + reach).exp().max(seconds)),
        }
    }
}

fn size(text: &Description) -> f32 {
    text.words as f32 + OVERHEAD_WORDS
}

fn features(text: &Description, hter: f32) -> Vec<Feature> {
    let mut features = text.all_features();
    features.push((Topic::PastEdits, hter));
    features
}

/// Seconds per unit of work.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Paces {
    team: f32,
    people: BTreeMap<String, f32>,
}

impl Paces {
    fn fit<'a>(rows: impl Iterator<Item = &'a Timed<'a>>, amounts: &[f32]) -> Self {
        let (mut team, mut people) = ([0.0; 3], BTreeMap::<_, [f64; 3]>::new());
        for row in rows {
            let own = row
                .person
                .map(|it| people.entry(it.to_lowercase()).or_default());
            for [seconds, amount, count] in own.into_iter().chain([&mut team]) {
                *seconds += f64::from(row.seconds);
                *amount += f64::from(amounts[row.text]);
                *count += 1.0;
            }
        }
        let team = (team[0] / team[1].max(1e-9)) as f32;
        let shrunk = |[seconds, amount, count]: [f64; 3]| {
            ((count * seconds / amount) as f32 + PRIOR_ROWS * team) / (count as f32 + PRIOR_ROWS)
        };
        Self {
            team,
            people: people
                .into_iter()
                .map(|(name, sums)| (name, shrunk(sums)))
                .collect(),
        }
    }

    fn own(&self, person: Option<&str>) -> Option<f32> {
        self.people.get(&person?.to_lowercase()).copied()
    }

    fn of(&self, person: Option<&str>) -> f32 {
        self.own(person).unwrap_or(self.team)
    }
}
