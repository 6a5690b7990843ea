//! What checks and metrics measure of a line-up's engines.

use postedit_checks::{Check, Checker};
use postedit_files::Input;
use postedit_metrics::{Metric, Scorer};
use rayon::prelude::*;

use super::line_up::source;
use super::{LineUp, ScreenError};
use crate::check::{self, ProfileOptions, Rules, Text};
use crate::score::{self, ScoreOptions};

/// The places of the metrics among the scores.
pub(super) const CHRF: usize = 0;
pub(super) const BLEU: usize = 1;
pub(super) const TER: usize = 2;

/// Each list has a value for each engine.
pub(super) struct Figures {
    /// The share of segments with a finding, by the user's rules.
    pub flagged: Vec<f64>,
    /// The same by the default rules, on which the gaps were calibrated.
    pub flagged_by_default: Vec<f64>,
    /// The scores against the references under each metric, if there are any.
    scores: Vec<Vec<Option<f64>>>,
    /// The mean chrF against each other engine. Two engines are as far from each other, so it takes three.
    pub consensus: Vec<Option<f64>>,
    /// How often the sources have a term of the glossary.
    pub terms: usize,
    /// How often the output lacks its translation.
    pub terms_missed: Vec<usize>,
}

impl Figures {
    pub(super) fn of(
        line_up: &LineUp,
        options: &ProfileOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self, ScreenError> {
        let flagged_by_default = flagged(line_up, ProfileOptions::default())?;
        let mut rules = Rules::load(options)?;
        let (terms, terms_missed) = terms(line_up, &rules.checker(&line_up.langs)?);
        notes.extend(rules.unapplied_glossary().map(Into::into));
        Ok(Self {
            flagged: match options.are_default() {
                true => flagged_by_default.clone(),
                false => flagged(line_up, options.clone())?,
            },
            flagged_by_default,
            scores: scores(line_up)?,
            consensus: consensus(line_up),
            terms,
            terms_missed,
        })
    }

    pub(super) fn score(&self, metric: usize, engine: usize) -> Option<f64> {
        self.scores.get(metric)?[engine]
    }
}

fn flagged(line_up: &LineUp, rules: ProfileOptions) -> Result<Vec<f64>, ScreenError> {
    let checked = check::check(check::Request {
        inputs: Input::segments("sample", line_up.rows.clone()).into(),
        texts: vec![Text::Mt],
        rules,
        ..Default::default()
    })?;
    let versions = &checked.report.tally.versions;
    let share = |name: &str| {
        let version = versions.iter().find(|version| *version.name == *name);
        version.map_or(0.0, |version| {
            version.flagged as f64 / version.segments.max(1) as f64
        })
    };
    Ok(line_up
        .engines
        .iter()
        .map(|engine| share(engine.as_str()))
        .collect())
}

fn scores(line_up: &LineUp) -> Result<Vec<Vec<Option<f64>>>, ScreenError> {
    if line_up.rows.iter().all(|row| row.reference.is_none()) {
        return Ok(Vec::new());
    }
    let options = ScoreOptions {
        metrics: vec![
            Metric::Chrf(Default::default()),
            Metric::Bleu(Default::default()),
            Metric::Ter(Default::default()),
        ],
        ..ScoreOptions::default()
    };
    Ok(score::totals(&line_up.rows, &options)?)
}

fn consensus(line_up: &LineUp) -> Vec<Option<f64>> {
    let (chrf, count) = (Metric::Chrf(Default::default()), line_up.engines.len());
    if count < 3 {
        return vec![None; count];
    }
    let against = |other: usize| {
        let (mut scorer, mut sums) = (Scorer::default(), vec![0.0; count * chrf.width()]);
        let mut found = sums.clone();
        for row in line_up.rows.iter() {
            postedit_work::checkpoint();
            let outputs = Vec::from_iter(row.outputs.iter().map(|(_, output)| output.as_str()));
            found.fill(0.0);
            // A text that is too long to score is left out for every engine.
            if scorer
                .measure(&chrf, &outputs, &[outputs[other]], &mut found)
                .is_ok()
            {
                (sums.iter_mut().zip(&found)).for_each(|(sum, value)| *sum += value);
            }
        }
        Vec::from_iter(sums.chunks(chrf.width()).map(|sums| chrf.score(sums)))
    };
    let scores: Vec<_> = (0..count).into_par_iter().map(against).collect();
    let mean = |engine: usize| {
        let others = (0..count).filter(|&other| other != engine);
        Some(
            others
                .map(|other| scores[other][engine])
                .sum::<Option<f64>>()?
                / (count - 1) as f64,
        )
    };
    (0..count).map(mean).collect()
}

fn terms(line_up: &LineUp, checker: &Checker) -> (usize, Vec<usize>) {
    let (mut terms, mut missed) = (0, vec![0; line_up.engines.len()]);
    for row in line_up.rows.iter() {
        let own = checker.terms_of(source(row)).len();
        terms += own;
        for (missed, (_, output)) in missed.iter_mut().zip(&row.outputs).filter(|_| own > 0) {
            let findings = checker.check(source(row), output).into_iter();
            *missed += match output.trim() {
                "" => own,
                _ => findings
                    .filter(|finding| finding.check == Check::Terminology)
                    .count()
                    .min(own),
            };
        }
    }
    (terms, missed)
}
