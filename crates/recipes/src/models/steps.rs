//! DivEMT's model of log time, built a term at a time.
//!
//! It starts from intercepts for translators and segments. Then come the documents that the
//! segments lie in, the fixed predictors, their interactions, and the random slopes. A step stays if
//! AIC falls by 2, compared by ML where it adds a fixed term and by REML where it adds a random one.
//!
//! We depart from the paper in two ways. The condition stays whatever AIC says, since its effect is
//! the question. And a slope is written `(1 + condition | segment)`, which fits the same as the
//! paper's `(1 | segment) + (0 + condition | segment)` without its redundant variance.

use std::collections::HashMap;

use postedit_analysis::dataset::{Row, distinct};
use postedit_analysis::random_terms;
use postedit_stats::{FitError, Frame};
use serde::Serialize;

use super::{Data, Likelihood, RecipeError};

const LEAST_FALL: f64 = 2.0;

/// One term that was tried.
#[derive(Debug, Clone, Serialize)]
pub struct Step {
    /// What it adds.
    pub term: String,
    /// The model before it.
    pub before: String,
    /// The model with it.
    pub formula: String,
    /// How both were fitted.
    pub likelihood: Likelihood,
    /// The AIC with it.
    pub aic: Option<f64>,
    /// That, less the AIC before it.
    pub aic_change: Option<f64>,
    /// What became of it.
    pub decision: Decision,
}

/// What became of a term.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    /// AIC fell by 2 or more.
    Kept,
    /// AIC did not, but the term is the condition.
    KeptByDesign,
    /// AIC did not.
    Dropped,
    /// The rows cannot determine a model with it.
    NotEstimable,
}

/// The right side of a formula.
#[derive(Clone, Default)]
struct Terms {
    fixed: Vec<String>,
    /// Each under a key, by which a later step can replace it.
    random: Vec<(&'static str, String)>,
}

impl Terms {
    fn formula(&self) -> String {
        let one = self.fixed.is_empty().then_some("1");
        let fixed = one.into_iter().chain(self.fixed.iter().map(String::as_str));
        let terms: Vec<_> = fixed.chain(self.random.iter().map(|it| &*it.1)).collect();
        format!("log(seconds) ~ {}", terms.join(" + "))
    }

    /// Adds a term, and first any of its parts that the model lacks.
    fn with_fixed(&self, term: &str) -> Self {
        let mut terms = self.clone();
        for part in term.split(':').chain([term]) {
            if !terms.fixed.iter().any(|it| it == part) {
                terms.fixed.push(part.into());
            }
        }
        terms
    }

    fn with_random(&self, key: &'static str, term: String) -> Self {
        let mut terms = self.clone();
        match terms.random.iter_mut().find(|it| it.0 == key) {
            Some(earlier) => earlier.1 = term,
            None => terms.random.push((key, term)),
        }
        terms
    }
}

struct Builder<'a> {
    frame: &'a Frame,
    terms: Terms,
    steps: Vec<Step>,
    aics: HashMap<(String, bool), Result<f64, FitError>>,
}

/// The steps, and the formula that they end in.
pub(super) fn build(
    rows: &[Row],
    data: &Data,
    frame: &Frame,
) -> Result<(Vec<Step>, String), RecipeError> {
    let column = |key: fn(&Row) -> usize| rows.iter().map(key).collect::<Vec<_>>();
    let conditions = column(|row| row.condition);
    // A grouping's intercept and its fullest terms, as far as the rows can tell them from noise.
    let grouping = |name: &'static str, key| {
        let fullest = random_terms(name, &column(key), &conditions);
        let fullest = fullest.strip_prefix(" + ")?.to_owned();
        Some((name, format!("(1 | {name})"), fullest))
    };
    let people = grouping("participant", |row| row.participant);
    let texts = grouping("segment", |row| row.text);
    let has_runs = distinct(rows, |row| row.document).len() < distinct(rows, |row| row.text).len();
    let documents = grouping("document", |row| row.document).filter(|_| has_runs);

    let mut builder = Builder {
        frame,
        terms: Terms::default(),
        steps: Vec::new(),
        aics: HashMap::new(),
    };
    for (name, intercept, _) in people.iter().chain(&texts) {
        builder.terms = builder.terms.with_random(name, intercept.clone());
    }
    if let Some((name, intercept, _)) = &documents {
        builder.try_random(name, intercept.clone())?;
    }

    let exists = |name: &&str| match *name {
        "lang" | "condition" => data.levels(name).len() > 1,
        // Models are compared on the same rows, so a predictor may miss none.
        _ => (data.numbers(name)).is_some_and(|it| it.iter().all(Option::is_some)),
    };
    let covariates = data.covariates.iter().map(|it| it.0.as_str());
    let predictors = ["length_z", "lang", "condition", "order_z"].into_iter();
    for name in predictors.chain(covariates).filter(exists) {
        builder.try_fixed(name)?;
    }
    for name in ["lang", "length_z", "order_z"].into_iter().filter(exists) {
        builder.try_fixed(&format!("{name}:condition"))?;
    }

    for (name, intercept, fullest) in texts.into_iter().chain(documents).chain(people.clone()) {
        if fullest != intercept {
            builder.try_random(name, fullest)?;
        }
    }
    for name in ["order_z", "length_z"] {
        if people.is_some() && builder.terms.fixed.iter().any(|it| it == name) {
            builder.try_random(name, format!("(0 + {name} | participant)"))?;
        }
    }
    Ok((builder.steps, builder.terms.formula()))
}

impl Builder<'_> {
    fn try_fixed(&mut self, term: &str) -> Result<(), RecipeError> {
        self.step(term.into(), self.terms.with_fixed(term), Likelihood::Ml)
    }

    fn try_random(&mut self, key: &'static str, term: String) -> Result<(), RecipeError> {
        let terms = self.terms.with_random(key, term.clone());
        self.step(term, terms, Likelihood::Reml)
    }

    fn step(&mut self, term: String, next: Terms, by: Likelihood) -> Result<(), RecipeError> {
        let (before, formula) = (self.terms.formula(), next.formula());
        let was = self
            .aic(&before, by)
            .map_err(|cause| RecipeError::NoModel {
                formula: before.clone(),
                cause,
            })?;
        let aic = self.aic(&formula, by).ok();
        let aic_change = aic.map(|it| it - was);
        let decision = match aic_change {
            None => Decision::NotEstimable,
            Some(change) if change <= -LEAST_FALL => Decision::Kept,
            Some(_) if term == "condition" => Decision::KeptByDesign,
            Some(_) => Decision::Dropped,
        };
        if matches!(decision, Decision::Kept | Decision::KeptByDesign) {
            self.terms = next;
        }
        self.steps.push(Step {
            term,
            before,
            formula,
            likelihood: by,
            aic,
            aic_change,
            decision,
        });
        Ok(())
    }

    fn aic(&mut self, formula: &str, by: Likelihood) -> Result<f64, FitError> {
        let known = self.aics.entry((formula.into(), by == Likelihood::Ml));
        (known.or_insert_with(|| Ok(by.fit(formula, self.frame)?.aic))).clone()
    }
}
