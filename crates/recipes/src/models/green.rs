//! The analysis of Green, Heer and Manning (2013).
//!
//! We depart from it in three ways. Counts get a negative binomial model, where the authors took
//! their logs and so could not keep zeros. Covariates are scaled by one standard deviation and not
//! two. And ranks have the same model in every language, where the authors chose covariates for each.

use postedit_analysis::dataset::{Row, distinct};
use postedit_analysis::{ConditionKind, Rule, random_terms};
use postedit_core::{Measure, group_by};
use postedit_stats::{Estimate, FitError, Frame};
use rayon::prelude::*;
use serde::Serialize;

use super::divemt::{Robustness, translators};
use super::model::{Fitted, ModelSpec};
use super::{
    Data, Estimated, Likelihood, Name, Numbers, Priming, Recipe, RecipeError, Study, mean,
    mean_and_sd, priming, scopes,
};

/// The counts that are modelled: the column, what it counts, and the logs' measure of it.
const COUNTS: [(&str, &str, Option<Measure>); 4] = [
    (
        "n_pause_geq_300",
        "pauses of 300 ms",
        Some(Measure::ShortPauses),
    ),
    (
        "n_pause_geq_1000",
        "pauses of 1 s",
        Some(Measure::LongPauses),
    ),
    ("k_total", "keys", Some(Measure::AllKeys)),
    ("events", "events", None),
];

/// Covariates leave at least this many people, or sentences, to estimate a variance from.
const SPARE_LEVELS: usize = 3;

/// A paired t test over sentences, of each sentence's mean count of events.
#[derive(Debug, Clone, Serialize)]
pub struct PairedTest {
    /// The language, or none where the study has only one.
    pub lang: Option<String>,
    /// The condition.
    pub condition: String,
    /// Its mean less the baseline's.
    pub difference: Estimated,
}

/// The kinds of model, which differ in what is reported.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Time,
    Covariates,
    Rank,
    Process,
    Priming,
}

/// A model, with the positions of the rows that it is for.
struct Job {
    kind: Kind,
    spec: ModelSpec,
    rows: Vec<usize>,
    response: String,
}

pub(super) fn follow(study: Study) -> Result<Recipe, RecipeError> {
    let (rows, _) = Rule::Standard.partition(&study.dataset.rows);
    let mut recipe = study.begin(Name::Green, &rows)?;
    let distances = add_outcomes(study, &rows, &mut recipe.data);
    let mut planner = Planner {
        study,
        rows: &rows,
        data: &recipe.data,
        jobs: Vec::new(),
        notes: Vec::new(),
    };
    planner.plan(&distances);
    let Planner { jobs, notes, .. } = planner;
    recipe.notes.extend(notes);

    let frame = recipe.data.frame();
    let results: Vec<_> = jobs.par_iter().map(|job| job.run(&frame)).collect();
    for (job, result) in jobs.iter().zip(results) {
        let ModelSpec { id, formula, .. } = &job.spec;
        let is_main = job.kind == Kind::Time && job.spec.lang.is_none();
        let fits = match result {
            Ok(fits) => fits,
            Err(cause) if is_main => {
                let formula = formula.clone();
                return Err(RecipeError::NoModel { formula, cause });
            }
            Err(cause) => {
                recipe.notes.push(format!("No model {id}: {cause}."));
                continue;
            }
        };
        match (job.kind, &fits[..]) {
            (Kind::Priming, [fitted]) => {
                let values = recipe.data.numbers(&job.response).unwrap_or_default();
                let distances = job
                    .rows
                    .iter()
                    .filter_map(|&it| Some((&rows[it], values[it]?)));
                let priming = Priming::of(fitted, &distances.collect::<Vec<_>>());
                recipe.priming.extend(priming);
            }
            (_, [all, trimmed]) => {
                (recipe.robustness).push(Robustness::of(&all.model, &trimmed.model));
                recipe.effects.extend(trimmed.effects());
            }
            _ => recipe.effects.extend(fits[0].effects()),
        }
        if is_main {
            recipe.translators = translators(study, &rows, &fits[0]);
        }
        recipe.models.extend(fits.into_iter().map(|it| it.model));
    }
    recipe.paired_tests = paired_tests(study, &rows, &recipe.data);
    Ok(recipe)
}

/// Adds a column for each outcome that some row has, and names those of distances to the MT.
fn add_outcomes(study: Study, rows: &[Row], data: &mut Data) -> Vec<String> {
    let column = |name: &str, logged: &dyn Fn(&Row) -> Option<f64>| -> Numbers {
        match study.extras.outcomes.get(name) {
            Some(given) => study.pick(given, rows),
            None => rows.iter().map(logged).collect(),
        }
    };
    let events = |row: &Row| {
        let visits = row.segment.visits.iter();
        visits.map(|it| it.events.len() as f64).reduce(|a, b| a + b)
    };
    let mut columns = vec![("rank".to_owned(), column("rank", &|_| None))];
    for (name, _, measure) in COUNTS {
        let logged = |row: &Row| measure.map_or_else(|| events(row), |it| row.segment.effort[it]);
        // Published tables split one log's counts over several sentences.
        let whole = column(name, &logged).into_iter();
        let whole = whole.map(|it| it.map(f64::round_ties_even));
        columns.push((name.into(), whole.collect()));
    }
    let paused = column("len_pause_geq_300", &|row| {
        row.segment.effort[Measure::ShortPauseMs]
    });
    let per = |amounts: Numbers| -> Numbers {
        let share = |(ms, amount): (&Option<f64>, Option<f64>)| Some((*ms)? / 1000.0 / amount?);
        let shares = paused.iter().zip(amounts).map(share);
        (shares.map(|it| it.filter(|it| it.is_normal() && *it > 0.0))).collect()
    };
    columns.push(("pause_seconds".into(), per(columns[1].1.clone())));
    let seconds = rows.iter().map(|row| Some(row.seconds)).collect();
    columns.push(("pause_share".into(), per(seconds)));

    let mut distances = Vec::new();
    let engines = study.dataset.conditions_in(rows, ConditionKind::PostEdit);
    for (number, &engine) in (1..).zip(&engines) {
        let name = match engines.len() {
            1 => "mt_distance".into(),
            _ => format!("mt_distance_{number}"),
        };
        columns.push((
            name.clone(),
            priming::distances(study.dataset, rows, engine),
        ));
        distances.push(name);
    }
    for (name, numbers) in columns {
        if numbers.iter().any(Option::is_some) {
            data.add(&name, numbers);
        }
    }
    distances
}

struct Planner<'s, 'a> {
    study: Study<'s, 'a>,
    rows: &'s [Row<'a>],
    data: &'s Data,
    jobs: Vec<Job>,
    notes: Vec<String>,
}

impl<'s> Planner<'s, '_> {
    fn plan(&mut self, distances: &[String]) {
        let scopes = scopes(self.rows);
        for &lang in &scopes {
            self.add(Kind::Time, "time", "seconds", lang);
        }
        for &lang in &scopes {
            self.add(Kind::Covariates, "time, with covariates", "seconds", lang);
        }
        for &lang in &scopes {
            self.add(Kind::Rank, "rank", "rank", lang);
        }
        for (column, outcome, _) in COUNTS {
            self.add(Kind::Process, outcome, column, None);
        }
        self.add(Kind::Process, "length of a pause", "pause_seconds", None);
        self.add(
            Kind::Process,
            "share of time in pauses",
            "pause_share",
            None,
        );
        for column in distances {
            for &lang in &scopes {
                self.add(Kind::Priming, "distance to the MT", column, lang);
            }
        }

        let absent = [
            (
                Kind::Covariates,
                "covariates: that needs a joined table, a column named as one, or English sources",
            ),
            (
                Kind::Rank,
                "quality: the rows need a column rank, in which 1 is best",
            ),
            (
                Kind::Process,
                "pauses or events: the rows need logs, or their counts",
            ),
            (
                Kind::Priming,
                "priming: the rows need mt and target, and the same texts from scratch",
            ),
        ];
        for (kind, lack) in absent {
            if self.jobs.iter().all(|it| it.kind != kind) {
                self.notes.push(format!("There is no model of {lack}."));
            }
        }
    }

    /// Plans a model, if its rows have at least two conditions.
    fn add(&mut self, kind: Kind, outcome: &'static str, response: &str, lang: Option<usize>) {
        let Some(values) = self.data.numbers(response) else {
            return;
        };
        let is_in = |&it: &usize| {
            values[it].is_some() && lang.is_none_or(|lang| lang == self.rows[it].lang)
        };
        let rows: Vec<_> = (0..self.rows.len()).filter(is_in).collect();
        let column = |key: fn(&Row) -> usize| -> Vec<_> {
            rows.iter().map(|&it| key(&self.rows[it])).collect()
        };
        let conditions = column(|row| row.condition);
        let baseline = self.rows.iter().map(|row| row.condition).min();
        if conditions.iter().min() != baseline.as_ref()
            || conditions.iter().max() <= baseline.as_ref()
        {
            return;
        }

        let is_a_count = COUNTS.iter().any(|it| it.0 == response);
        let (mut formula, likelihood) = match kind {
            Kind::Rank => ("rank ~ condition".into(), Likelihood::Ordinal),
            Kind::Priming => (format!("{response} ~ condition"), Likelihood::Ml),
            _ if is_a_count => (
                format!("{response} ~ condition + log(words)"),
                Likelihood::Negbin,
            ),
            _ => (
                format!("log({response}) ~ condition + log(words)"),
                Likelihood::Ml,
            ),
        };
        let stem = match kind {
            Kind::Time => "time",
            Kind::Covariates => "covariates",
            _ => response,
        };
        let lang = lang.map(|it| self.study.lang(it));
        let id = (lang.as_ref()).map_or(stem.into(), |it| format!("{stem}_{it}").replace('-', "_"));
        if kind == Kind::Covariates {
            let (used, left_out) = self.covariates(&rows);
            if !left_out.is_empty() {
                self.notes.push(format!(
                    "The model {id} goes without {}: too few people or sentences, gaps, or no variation.",
                    left_out.join(", ")
                ));
            }
            if used.is_empty() {
                return;
            }
            formula += &format!(" + {}", used.join(" + "));
        }
        type Key = fn(&Row) -> usize;
        let groupings: [(&str, Key); 3] = [
            ("participant", |row| row.participant),
            ("segment", |row| row.text),
            ("lang", |row| row.lang),
        ];
        for (name, key) in groupings {
            let levels = distinct(rows.iter().map(|&it| &self.rows[it]), key).len();
            formula += &match kind {
                // Two levels show a difference, but no variance.
                _ if levels == 2 && name != "segment" => format!(" + {name}"),
                // Each sentence's translations are ranked among themselves, so none ranks higher.
                Kind::Rank if name == "segment" => String::new(),
                Kind::Rank => random_terms(name, &column(key), &vec![0; rows.len()]),
                _ => random_terms(name, &column(key), &conditions),
            };
        }
        let spec = ModelSpec {
            id,
            outcome,
            lang,
            formula,
            likelihood,
        };
        let response = response.into();
        self.jobs.push(Job {
            kind,
            spec,
            rows,
            response,
        });
    }

    /// The columns of the covariates that these rows can take, and the names of those that they
    /// have but cannot. One that most of them lack, such as another language's test, is in neither.
    fn covariates(&self, positions: &[usize]) -> (Vec<&'s str>, Vec<&'s str>) {
        let rows = || positions.iter().map(|&it| &self.rows[it]);
        let keys: [fn(&Row) -> usize; 2] = [|row| row.participant, |row| row.text];
        let mut room = keys.map(|key| distinct(rows(), key).len().saturating_sub(1 + SPARE_LEVELS));
        let (mut used, mut left_out) = (Vec::new(), Vec::new());
        for (column, given) in &self.data.covariates {
            let Some(numbers) = self.data.numbers(column) else {
                left_out.push(given.as_str());
                continue;
            };
            let values: Vec<_> = (positions.iter().filter_map(|&it| numbers[it]))
                .map(f64::to_bits)
                .collect();
            if 2 * values.len() <= positions.len() {
                continue;
            }
            let is_constant_within = |key: &fn(&Row) -> usize| {
                let levels = group_by(rows().zip(&values), |it| key(it.0));
                (levels.values()).all(|level| level.iter().all(|it| it.1 == level[0].1))
            };
            let level = keys.iter().position(is_constant_within);
            let varies = values.iter().any(|&it| it != values[0]);
            if values.len() == positions.len() && varies && level.is_none_or(|it| room[it] > 0) {
                level.into_iter().for_each(|it| room[it] -= 1);
                used.push(column.as_str());
            } else {
                left_out.push(given.as_str());
            }
        }
        (used, left_out)
    }
}

impl Job {
    fn run(&self, frame: &Frame) -> Result<Vec<Fitted>, FitError> {
        let frame = frame.select(&self.rows);
        match self.kind {
            Kind::Time | Kind::Rank => Ok(vec![self.spec.fit_and_test(&frame)?]),
            Kind::Process | Kind::Priming => Ok(vec![self.spec.fit(&frame)?]),
            Kind::Covariates => {
                let all = self.spec.fit(&frame)?;
                let trimmed = self.spec.refit(&all, &frame)?;
                Ok(vec![all, trimmed])
            }
        }
    }
}

fn paired_tests(study: Study, rows: &[Row], data: &Data) -> Vec<PairedTest> {
    let events = data.numbers("events").unwrap_or_default();
    let counted = rows
        .iter()
        .zip(events)
        .filter_map(|(row, it)| Some((row, (*it)?)));
    let conditions: Vec<_> = distinct(rows, |row| row.condition).into_iter().collect();
    let mut tests = Vec::new();
    for (lang, rows) in group_by(counted, |it| it.0.lang) {
        let sentences = group_by(rows, |it| it.0.text);
        for &condition in &conditions[1..] {
            let gap = |rows: &Vec<(&Row, f64)>| {
                let of = |wanted| {
                    mean(
                        rows.iter()
                            .filter(|it| it.0.condition == wanted)
                            .map(|it| it.1),
                    )
                };
                of(condition) - of(conditions[0])
            };
            let gaps: Vec<_> = sentences
                .values()
                .map(gap)
                .filter(|it| it.is_finite())
                .collect();
            let ((estimate, sd), count) = (mean_and_sd(gaps.iter().copied()), gaps.len() as f64);
            let (se, df) = (sd / count.sqrt(), count - 1.0);
            tests.extend((se > 0.0).then(|| PairedTest {
                lang: (data.levels("lang").len() > 1).then(|| study.lang(lang)),
                condition: study.condition(condition),
                difference: Estimate { estimate, se, df }.into(),
            }));
        }
    }
    tests
}
