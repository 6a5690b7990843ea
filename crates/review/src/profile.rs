//! The thresholds, typology and weights that a user may change.

use std::collections::BTreeMap;

use postedit_core::names::is_same_name;
use postedit_core::remedy::Command;
use postedit_core::{Explain, Message};
use serde::{Deserialize, Serialize};

use crate::MarkedError;

/// All options. `profile.toml` explains each.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the template describes each")]
pub struct Profile {
    pub instructions: String,
    pub holistic: Holistic,
    pub errors: Errors,
    pub scales: Scales,
    pub controls: Controls,
    pub margins: Margins,
    /// Whether the user chose the points, which then override any that a table states.
    #[serde(default)]
    pub has_own_points: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Holistic {
    pub fit: f64,
    pub speeds_up: f64,
    pub unlikely: f64,
    pub least_error_rating: f64,
    pub points_at_zero: f64,
    pub severities: Vec<Severity>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Errors {
    pub categories: Vec<String>,
    pub severities: Vec<Severity>,
    exceptions: Vec<Exception>,
    weights: BTreeMap<String, f64>,
    pub acceptable_points: f64,
    pub reference_words: f64,
    pub pass_mark: f64,
}

/// How bad an error is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Severity {
    /// Its name.
    pub name: String,
    /// What one such error costs.
    pub points: f64,
    /// What raters are told that it means.
    #[serde(default)]
    pub meaning: String,
    /// Whether one such error fails a text, whatever its score.
    #[serde(default)]
    pub fails: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Exception {
    category: String,
    severity: Option<String>,
    points: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scales {
    pub top: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Controls {
    pub every: usize,
    pub fails: usize,
}

/// How much worse than translating from scratch still counts as no worse.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the template describes each")]
pub struct Margins {
    pub rank: f64,
    pub scale: f64,
    pub points_per_100_words: f64,
    pub points_per_segment: f64,
}

/// What is wrong with a profile.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{}", .0.trim())]
pub struct ProfileError(String);

impl Explain for ProfileError {
    fn explain(&self) -> Message {
        Message::new(self)
            .with(Command::ReviewTemplate.run("for a profile that explains each option"))
    }
}

impl Default for Profile {
    fn default() -> Self {
        toml::from_str(Self::TEMPLATE).expect("the template is a profile")
    }
}

impl Profile {
    /// The default profile, with a comment on each option.
    pub const TEMPLATE: &str = include_str!("../profile.toml");

    /// Reads a file that changes some of the defaults.
    pub fn parse(file: &str) -> Result<Self, ProfileError> {
        let refuse = |cause: toml::de::Error| ProfileError(cause.to_string());
        let mut options: toml::Table = Self::TEMPLATE.parse().map_err(refuse)?;
        for (name, change) in file.parse::<toml::Table>().map_err(refuse)? {
            match (options.get_mut(&name), change) {
                (Some(toml::Value::Table(section)), toml::Value::Table(changes)) => {
                    section.extend(changes);
                }
                (_, change) => _ = options.insert(name, change),
            }
        }
        let (mut profile, usual): (Self, _) =
            (options.try_into().map_err(refuse)?, Self::default());
        profile.has_own_points = profile.errors.severities != usual.errors.severities
            || profile.errors.exceptions != usual.errors.exceptions
            || profile.errors.weights != usual.errors.weights
            || profile.holistic.severities != usual.holistic.severities;
        match profile.rules().into_iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(ProfileError(rule.into())),
            None => Ok(profile),
        }
    }

    fn rules(&self) -> [(bool, &'static str); 10] {
        let (holistic, errors, margins) = (&self.holistic, &self.errors, &self.margins);
        let are_amounts = |all: &[f64]| all.iter().all(|it| (0.0..1e9).contains(it));
        let lists = [&holistic.severities, &errors.severities];
        let points = lists.into_iter().flatten().map(|it| it.points);
        let points = points.chain(errors.exceptions.iter().map(|it| it.points));
        let is_a_list = |list: &&Vec<Severity>| {
            let count = |name| {
                list.iter()
                    .filter(|it| is_same_name(&it.name, name))
                    .count()
            };
            (1..=9).contains(&list.len()) && list.iter().all(|it| count(&it.name) == 1)
        };
        let sizes = [
            holistic.points_at_zero,
            errors.acceptable_points,
            errors.reference_words,
        ];
        [
            (
                [
                    0.0,
                    holistic.unlikely,
                    holistic.speeds_up,
                    holistic.fit,
                    9.0,
                ]
                .is_sorted(),
                "holistic.unlikely, speeds_up and fit must rise in that order, from 0 to 9",
            ),
            (
                holistic.least_error_rating < 100.0,
                "holistic.least_error_rating must be under 100",
            ),
            (
                lists.iter().all(is_a_list),
                "a list of severities takes 1 to 9, each with its own name",
            ),
            (
                are_amounts(&Vec::from_iter(
                    points.chain(errors.weights.values().copied()),
                )),
                "points and weights must be 0 or more",
            ),
            (
                are_amounts(&sizes) && !sizes.contains(&0.0),
                "points_at_zero, acceptable_points and reference_words must be above 0",
            ),
            (
                (0.0..100.0).contains(&errors.pass_mark),
                "errors.pass_mark must be from 0 to under 100",
            ),
            (
                !errors.categories.is_empty(),
                "errors.categories must name at least one",
            ),
            (
                (2..=9).contains(&self.scales.top),
                "scales.top must be from 2 to 9",
            ),
            (
                self.controls.every > 0 && (1..=50).contains(&self.controls.fails),
                "controls.every must be 1 or more, and controls.fails from 1 to 50",
            ),
            (
                (0.0..0.5).contains(&margins.rank)
                    && (0.0..1.0).contains(&margins.scale)
                    && are_amounts(&[margins.points_per_100_words, margins.points_per_segment]),
                "margins must be 0 or more, with rank under 0.5 and scale under 1",
            ),
        ]
    }

    /// The severities of the holistic method's limited review, or else those of MQM.
    pub fn severities(&self, is_holistic: bool) -> &[Severity] {
        match is_holistic {
            true => &self.holistic.severities,
            false => &self.errors.severities,
        }
    }

    /// An error of this kind, with its points.
    pub fn error(&self, severity: &Severity, category: Option<&str>) -> MarkedError {
        let is_under = |parent: &str| {
            let mut steps = category.unwrap_or_default().split('/');
            let mut wanted = parent.split('/');
            wanted.all(|it| steps.next().is_some_and(|step| is_same_name(step, it)))
        };
        let exception = self.errors.exceptions.iter().find(|it| {
            is_under(&it.category)
                && it
                    .severity
                    .iter()
                    .all(|it| is_same_name(it, &severity.name))
        });
        let weights = self.errors.weights.iter().filter(|it| is_under(it.0));
        let weight = weights.max_by_key(|it| it.0.len()).map_or(1.0, |it| *it.1);
        MarkedError {
            category: category.map(str::to_owned),
            severity: severity.name.clone(),
            span: None,
            points: weight * exception.map_or(severity.points, |it| it.points),
            fails: severity.fails,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_weight_multiplies_the_points() {
        let file = "[errors]\nweights = { Fluency = 2, 'Fluency/Grammar' = 3 }";
        let profile = Profile::parse(file).unwrap();
        let points = |severity: usize, category| {
            let severity = &profile.errors.severities[severity];
            profile.error(severity, Some(category)).points
        };
        assert_eq!(points(1, "fluency/grammar"), 15.0);
        assert_eq!(points(0, "Fluency/Punctuation"), 0.2);
        assert_eq!(points(1, "Non-translation!"), 25.0);
        assert_eq!(points(0, "Fluency of thought"), 1.0);
    }

    #[test]
    fn a_mistaken_option_is_named() {
        for (file, cause) in [
            ("[holistic]\nfits = 7", "fits"),
            ("[holistic]\nfit = 3", "must rise"),
            ("[errors]\nacceptable_points = 0", "above 0"),
            ("[margins]\nrank = nan", "margins must"),
        ] {
            let message = Profile::parse(file).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
