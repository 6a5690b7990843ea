//! Who took part in each language, as Green, Heer and Manning (2013) tabulate it.

use std::collections::{BTreeMap, BTreeSet};

use postedit_analysis::dataset::Row;
use postedit_analysis::{Answer, Person};
use postedit_core::names::is_same_name;
use postedit_core::{group_by, group_in_order};
use serde::Serialize;

use super::{Study, mean_and_sd};

/// The participants of one language.
#[derive(Debug, Clone, Serialize)]
pub struct Team {
    /// The language.
    pub lang: String,
    /// How many they are.
    pub participants: usize,
    /// What is known of them as numbers.
    pub numbers: Vec<Summary>,
    /// Each question with choices, and how many of them made each choice.
    pub choices: Vec<(String, BTreeMap<String, usize>)>,
}

/// A number over the people who have it.
#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    /// Its column or its question.
    pub name: String,
    /// How many have it.
    pub participants: usize,
    /// Their mean.
    pub mean: f64,
    /// The sample's standard deviation, if they are several.
    pub sd: Option<f64>,
}

pub(super) fn by_language(study: Study, rows: &[Row]) -> Vec<Team> {
    let people = group_by(rows.iter().copied(), |row| (row.lang, row.participant));
    // A covariate is about people if nobody has two values of it.
    let of_people = study
        .extras
        .covariates
        .iter()
        .filter_map(|(name, numbers)| {
            let value = |(&key, rows): (_, &Vec<Row>)| {
                let own = study.pick(numbers, rows);
                own.iter()
                    .all(|value| *value == own[0])
                    .then_some((key, own[0]))
            };
            Some((
                name,
                people
                    .iter()
                    .map(value)
                    .collect::<Option<BTreeMap<_, _>>>()?,
            ))
        });
    let of_people = Vec::from_iter(of_people);

    let team = |(lang, members): (usize, Vec<&(usize, usize)>)| {
        let is_member = |person: &&Person| {
            (members.iter())
                .any(|&&(_, member)| study.dataset.participants[member] == person.participant)
        };
        let answers =
            (study.extras.people.iter().filter(is_member)).flat_map(|person| &person.answers);
        let is_background = |answer: &&Answer| {
            !answer.is_after
                && !of_people
                    .iter()
                    .any(|(name, _)| is_same_name(name, &answer.id))
        };
        let joined = of_people.iter().filter_map(|(name, values)| {
            Summary::of(name, members.iter().filter_map(|&member| values[member]))
        });
        let (mut numbers, mut choices) = (Vec::from_iter(joined), Vec::new());
        for answers in group_in_order(answers.filter(is_background), |answer| &answer.id) {
            let id = &answers[0].id;
            let is_free_text = answers[0].is_free_text;
            let typed = answers.iter().map(|answer| {
                answer
                    .text
                    .trim()
                    .parse::<f64>()
                    .ok()
                    .filter(|it| (0.0..=100.0).contains(it))
            });
            let summary = match is_free_text {
                true => typed
                    .collect::<Option<Vec<_>>>()
                    .and_then(|all| Summary::of(id, all.into_iter())),
                false => Summary::of(id, answers.iter().filter_map(|answer| answer.on_a_scale)),
            };
            match summary {
                Some(summary) => numbers.push(summary),
                None if is_free_text => {}
                None => {
                    let counts = group_by(answers, |answer| answer.text.clone()).into_iter();
                    choices.push((
                        id.clone(),
                        counts.map(|(choice, same)| (choice, same.len())).collect(),
                    ));
                }
            }
        }
        Team {
            lang: study.lang(lang),
            participants: members.len(),
            numbers,
            choices,
        }
    };
    group_by(people.keys(), |&&(lang, _)| lang)
        .into_iter()
        .map(team)
        .collect()
}

impl Summary {
    fn of(name: &str, values: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let (participants, (mean, sd)) = (values.clone().count(), mean_and_sd(values));
        (participants > 0).then(|| Self {
            name: name.into(),
            participants,
            mean,
            sd: (participants > 1).then_some(sd),
        })
    }
}

impl Team {
    /// Each question of any of `teams`, with all the choices that were made.
    pub(crate) fn questions(teams: &[Self]) -> Vec<(&str, BTreeSet<&str>)> {
        let asked = group_in_order(teams.iter().flat_map(|team| &team.choices), |(id, _)| id);
        let merged = asked.into_iter().map(|same| {
            let choices = same.iter().flat_map(|(_, counts)| counts.keys());
            (same[0].0.as_str(), choices.map(String::as_str).collect())
        });
        merged.collect()
    }
}
