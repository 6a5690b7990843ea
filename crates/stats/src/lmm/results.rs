//! What a fitted model reports, in the units and names of the data.

use nalgebra::{DMatrix, DVector};

use super::satterthwaite::Sampling;
use super::{Convergence, Method};
use crate::Estimate;

/// A fitted linear mixed model.
#[derive(Debug, Clone, PartialEq)]
pub struct Fit {
    /// The criterion that was maximised.
    pub method: Method,
    /// The rows used.
    pub n_obs: usize,
    /// The rows left out because a column of the formula has no value there.
    pub dropped_rows: usize,
    /// The fixed columns left out because earlier ones determine them.
    pub dropped_columns: Vec<String>,
    /// The log-likelihood, or its restricted form under REML, with all constants.
    pub loglik: f64,
    /// Fixed coefficients, variances and covariances, and the residual variance.
    pub n_params: usize,
    /// `2 n_params - 2 loglik`. Under REML it compares only models with the same fixed terms.
    pub aic: f64,
    /// Whether any random term is [singular](RandomTerm::singular).
    pub singular: bool,
    /// How the optimiser ended.
    pub convergence: Convergence,
    /// How often the optimiser evaluated the likelihood.
    pub evaluations: usize,
    /// The standard deviation of the residual error.
    pub residual_sd: f64,
    /// The fixed coefficients, in R's order.
    pub fixed: Vec<Coefficient>,
    /// The random terms, in the order of the formula.
    pub random: Vec<RandomTerm>,
    pub(super) sampling: Sampling,
}

/// A fixed effect, with its t test.
#[derive(Debug, Clone, PartialEq)]
pub struct Coefficient {
    /// R's name for the column, such as `(Intercept)`, `dosehigh` or `dosehigh:age`.
    pub term: String,
    /// The estimated value.
    pub estimate: f64,
    /// Its standard error.
    pub se: f64,
    /// Satterthwaite's degrees of freedom.
    pub df: f64,
    /// The two-sided p-value against zero.
    pub p: f64,
}

/// One `(effects | group)` of the expanded formula.
#[derive(Debug, Clone, PartialEq)]
pub struct RandomTerm {
    /// The grouping, such as `cask:batch` for the inner part of `batch/cask`.
    pub group: String,
    /// The names of the effects.
    pub terms: Vec<String>,
    /// The covariance of the effects between levels, in squared units of the response.
    pub covariance: Vec<Vec<f64>>,
    /// Whether some combination of the effects does not vary, as with a variance of 0 or a
    /// correlation of ±1. Unlike lme4's test, this does not depend on the units of a covariate.
    pub singular: bool,
    /// The levels that occur, in order.
    pub levels: Vec<String>,
    /// The predicted effects (conditional modes): `blups[level][effect]`.
    pub blups: Vec<Vec<f64>>,
}

impl Fit {
    /// The coefficient named `term`, unless it is unknown or was dropped.
    pub fn coefficient(&self, term: &str) -> Option<&Coefficient> {
        self.fixed.iter().find(|found| found.term == term)
    }

    /// A weighted sum of coefficients, with Satterthwaite's degrees of freedom.
    ///
    /// `None` if a term is unknown or was dropped. The weights of a repeated term add up.
    pub fn contrast(&self, weights: &[(impl AsRef<str>, f64)]) -> Option<Estimate> {
        let mut combination = DVector::zeros(self.sampling.len());
        for (term, weight) in weights {
            let mut names = self.fixed.iter().map(|found| &found.term);
            *combination.get_mut(names.position(|name| name == term.as_ref())?)? += weight;
        }
        Some(self.sampling.estimate(&combination))
    }
}

impl Coefficient {
    pub(super) fn new(term: String, found: Estimate) -> Self {
        Self {
            term,
            estimate: found.estimate,
            se: found.se,
            df: found.df,
            p: found.p_value(),
        }
    }
}

impl RandomTerm {
    /// The standard deviation of the effect at `effect` in [`Self::terms`].
    pub fn sd(&self, effect: usize) -> f64 {
        self.covariance[effect][effect].max(0.0).sqrt()
    }

    /// The correlation of two effects, unless one of them does not vary.
    pub fn correlation(&self, first: usize, second: usize) -> Option<f64> {
        let scale = self.sd(first) * self.sd(second);
        (scale > 0.0).then(|| (self.covariance[first][second] / scale).clamp(-1.0, 1.0))
    }
}

/// The columns of `matrix`, so that callers need no matrix library.
pub(super) fn nested(matrix: &DMatrix<f64>) -> Vec<Vec<f64>> {
    let columns = matrix.column_iter();
    columns.map(|c| c.iter().copied().collect()).collect()
}
