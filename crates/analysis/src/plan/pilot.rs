//! How times vary in a study that has been done.
//!
//! A mixed model of log time gives a variance for each source. What the pilot is too small to show
//! is taken from the public studies: two translators who happen to agree must not promise that
//! twenty will.

use std::f64::consts::SQRT_2;

use foldhash::HashMap;
use postedit_core::{Segment, group_by};
use postedit_stats::{Frame, mean, mixed};
use serde::Serialize;

use super::{PlanError, PublicStudy, Spreads, Variation};
use crate::dataset::{Dataset, Row, distinct};
use crate::design::passages;
use crate::names::ranks;
use crate::typical_segment::{factor, fit_linear};
use crate::{ConditionKind, Options, Rule};

/// With fewer rows, not even the noise is known to within a fifth.
const FEWEST_ROWS: usize = 20;

/// People take this many seconds a word, on the whole. Other times are in another unit.
const HUMAN_PACE: std::ops::RangeInclusive<f64> = 0.25..=240.0;

/// A variance known with fewer degrees of freedom is topped up to this many with the public one.
const ENOUGH_DF: usize = 4;

/// The lengths are kept as the means of this many equal parts, shortest first.
const LENGTH_CLASSES: usize = 10;

/// What a pilot shows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Pilot {
    /// How its times vary.
    #[serde(skip)]
    pub variation: Variation,
    /// The rows that were used.
    pub rows: usize,
    /// The people in them.
    pub participants: usize,
    /// The figures that rest wholly or partly on the public studies, by their names in the JSON.
    pub borrowed: Vec<&'static str>,
}

/// A random term: the level of each row, and the degrees of freedom of its variance.
struct Source {
    name: &'static str,
    levels: Vec<usize>,
    df: usize,
}

impl Pilot {
    /// Fits the rows that `analyze` would use, less any in which a human draft was edited.
    pub fn fit(segments: &[Segment], options: &Options) -> Result<Self, PlanError> {
        let (data, _) = Dataset::new(segments, options)?;
        let (mut rows, _) = Rule::Standard.partition(&data.rows);
        rows.retain(|row| data.kind(row) != ConditionKind::Reference);
        if rows.len() < FEWEST_ROWS {
            return Err(PlanError::SmallPilot {
                rows: rows.len(),
                fewest: FEWEST_ROWS,
            });
        }
        let total = |of: fn(&Row) -> f64| rows.iter().map(of).sum::<f64>();
        let pace = total(|row| row.seconds) / total(|row| row.size);
        if !HUMAN_PACE.contains(&pace) {
            return Err(PlanError::InhumanPace(pace));
        }
        let is_from_scratch = |row: &Row| data.kind(row) == ConditionKind::FromScratch;
        let model = Model::fit(&rows, is_from_scratch).ok_or(PlanError::FlatPilot)?;

        let public = Variation::like(&PublicStudy::ALL);
        let mut borrowed = Vec::new();
        let noise = |side: bool| model.noise(|row| is_from_scratch(&rows[row]) == side);
        let mut blend = |name, usual: f64| {
            let (sd, df) = match name {
                "scratch_noise" => noise(true),
                "post_edit_noise" => noise(false),
                _ => model.spread(name),
            };
            let own = df.min(ENOUGH_DF) as f64 / ENOUGH_DF as f64;
            borrowed.extend((own < 1.0).then_some(name));
            (own * sd * sd + (1.0 - own) * usual * usual).sqrt()
        };
        let usual = public.spreads;
        let spreads = Spreads {
            participant: blend("participant", usual.participant),
            participant_benefit: blend("participant_benefit", usual.participant_benefit),
            document: blend("document", usual.document),
            document_benefit: blend("document_benefit", usual.document_benefit),
            segment: blend("segment", usual.segment),
            segment_benefit: blend("segment_benefit", usual.segment_benefit),
            sitting: blend("sitting", usual.sitting),
            scratch_noise: blend("scratch_noise", usual.scratch_noise),
            post_edit_noise: blend("post_edit_noise", usual.post_edit_noise),
        };

        let from_scratch = || rows.iter().filter(|row| is_from_scratch(row));
        let hours = from_scratch().map(|row| row.seconds).sum::<f64>() / 3600.0;
        let words_per_hour = if hours > 0.0 {
            from_scratch().map(|row| row.size).sum::<f64>() / hours
        } else {
            borrowed.push("words_per_hour");
            public.words_per_hour
        };
        let power = model.fit.coefficient("log(words)");
        Ok(Self {
            variation: Variation {
                words_per_hour,
                lengths: length_classes(&rows),
                // A few segments of nearly one length may suggest any power at all.
                length_power: power.map_or(1.0, |it| it.estimate.clamp(0.0, 1.5)),
                spreads,
            },
            rows: rows.len(),
            participants: distinct(&rows, |row| row.participant).len(),
            borrowed,
        })
    }
}

struct Model {
    fit: mixed::Fit,
    sources: Vec<Source>,
    log_seconds: Vec<f64>,
    residuals: Vec<f64>,
}

impl Model {
    fn fit(rows: &[Row], is_from_scratch: impl Fn(&Row) -> bool) -> Option<Self> {
        let sources = sources(rows);
        // With engines beside each other only, their deviations still stand for MT's benefit.
        let cell = |row: &Row| (!is_from_scratch(row), row.lang, row.condition);
        let (cells, cell_names) = ranks(&rows.iter().map(cell).collect::<Vec<_>>());
        let log_seconds: Vec<_> = rows.iter().map(|row| row.seconds.ln()).collect();
        let mut frame = Frame::new()
            .with_numeric("log_seconds", log_seconds.iter().copied())
            .with_numeric("words", rows.iter().map(|row| row.size))
            .with_factor("cell", factor(&cells)?);
        let mut formula = String::from("log_seconds ~ log(words)");
        if cell_names.len() > 1 {
            formula += " + cell";
        }
        for source in &sources {
            frame = frame.with_factor(source.name, factor(&source.levels)?);
            formula += &format!(" + (1 | {})", source.name);
        }
        let fit = fit_linear(&formula, &frame)?;

        let fixed: HashMap<_, _> = (fit.fixed.iter())
            .map(|it| (it.term.as_str(), it.estimate))
            .collect();
        let effect = |term: &str| fixed.get(term).copied().unwrap_or(0.0);
        let of_cell: Vec<_> = (0..cell_names.len())
            .map(|it| effect("(Intercept)") + effect(&format!("cell{it}")))
            .collect();
        let mut residuals: Vec<_> = (rows.iter().zip(&cells))
            .map(|(row, &it)| row.seconds.ln() - of_cell[it] - effect("log(words)") * row.size.ln())
            .collect();
        for source in &sources {
            let term = fit.random.iter().find(|it| it.group == source.name)?;
            for (residual, &level) in residuals.iter_mut().zip(&source.levels) {
                *residual -= term.blups[level][0];
            }
        }
        Some(Self {
            fit,
            sources,
            log_seconds,
            residuals,
        })
    }

    /// One of the [`Spreads`] other than the noise, with its degrees of freedom.
    fn spread(&self, name: &str) -> (f64, usize) {
        let (sd, df) = self.term(name);
        // The model gives each condition a deviation of its own. A benefit is the gap between
        // two of those, and a level from scratch includes one.
        match name.ends_with("_benefit") {
            true => (SQRT_2 * sd, df),
            false => (sd.hypot(self.term(&format!("{name}_benefit")).0), df),
        }
    }

    /// A source's standard deviation and degrees of freedom, both zero if it was not fitted.
    fn term(&self, name: &str) -> (f64, usize) {
        let term = self.fit.random.iter().find(|it| it.group == name);
        let source = self.sources.iter().find(|it| it.name == name);
        (term.zip(source)).map_or((0.0, 0), |(term, source)| (term.sd(0), source.df))
    }

    /// The log-normal noise that would make a total time as uncertain as these rows' noise does.
    ///
    /// That is not the residuals' own spread. Real noise is skewed, and largest in the short
    /// segments, which count least in a total.
    fn noise(&self, is_wanted: impl Fn(usize) -> bool) -> (f64, usize) {
        // Residuals are smaller than the noise, since the predicted effects take up part of it.
        let mean_square = mean(self.residuals.iter().map(|it| it * it));
        let widen = self.fit.residual_sd.unwrap_or_default() / mean_square.sqrt();
        let times: Vec<_> = (0..self.residuals.len())
            .filter(|&row| is_wanted(row))
            .map(|row| {
                let fitted = self.log_seconds[row] - self.residuals[row];
                (fitted.exp(), (fitted + widen * self.residuals[row]).exp())
            })
            .collect();
        let sum = |of: &dyn Fn(f64, f64) -> f64| times.iter().map(|&(a, b)| of(a, b)).sum::<f64>();
        let lift = sum(&|_, time| time) / sum(&|fitted, _| fitted);
        let relative_variance = sum(&|fitted, time| (time - lift * fitted).powi(2))
            / sum(&|fitted, _| (lift * fitted).powi(2));
        match times.len() {
            0 => (0.0, 0),
            rows => (relative_variance.ln_1p().sqrt(), rows - 1),
        }
    }
}

/// The sources of variation that the rows can tell from each other and from the noise.
///
/// A text counts anew in each language.
fn sources(rows: &[Row]) -> Vec<Source> {
    let passages = passages(rows);
    let mut sources: Vec<Source> = Vec::new();
    // Gives the number of levels. `taken` is what the terms above take of its degrees of freedom.
    let mut add = |name, taken: usize, key: fn(&Row, usize) -> [usize; 3]| {
        let keys = rows.iter().zip(&passages).map(|(row, &it)| key(row, it));
        let (levels, keys) = ranks(&Vec::from_iter(keys));
        let count = keys.len();
        let has_replicates = 4 * count <= 3 * rows.len();
        let is_same = |it: &Source| {
            let pairs: foldhash::HashSet<_> = it.levels.iter().zip(&levels).collect();
            pairs.len() == count && it.levels.iter().max() == Some(&(count - 1))
        };
        if has_replicates && count > taken && !sources.iter().any(is_same) {
            let df = count - taken;
            sources.push(Source { name, levels, df });
        }
        count
    };
    let langs = distinct(rows, |row| row.lang).len();
    let conditions = distinct(rows, |row| (row.lang, row.condition)).len();
    let crossed = |count: usize| count + conditions - langs;
    let people = add("participant", langs, |row, _| [row.worker, 0, 0]);
    let documents = add("document", langs, |row, passage| [row.lang, passage, 0]);
    let texts = add("segment", documents, |row, _| [row.lang, row.text, 0]);
    add("participant_benefit", crossed(people), |row, _| {
        [row.worker, row.condition, 0]
    });
    add("document_benefit", crossed(documents), |row, passage| {
        [row.lang, passage, row.condition]
    });
    add("segment_benefit", crossed(texts), |row, _| {
        [row.lang, row.text, row.condition]
    });
    add("sitting", people + documents - langs, |row, passage| {
        [row.worker, passage, 0]
    });
    sources
}

fn length_classes(rows: &[Row]) -> Vec<f64> {
    let texts = group_by(rows, |row| row.text).into_values();
    let mut lengths: Vec<_> = texts.map(|rows| rows[0].size).collect();
    lengths.sort_by(f64::total_cmp);
    // Repeating each length makes the classes equally large, whatever the number of texts.
    let repeated = lengths.iter().flat_map(|&it| [it; LENGTH_CLASSES]);
    (repeated.collect::<Vec<_>>().chunks(lengths.len()))
        .map(|class| mean(class.iter().copied()))
        .collect()
}
