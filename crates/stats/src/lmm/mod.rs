//! Linear mixed models, fitted by restricted or plain maximum likelihood.
//!
//! ```text
//! let formula = Formula::parse("time ~ dose + (1 + dose | subject)")?;
//! let fit = lmm::fit(&formula, &frame, Method::Reml)?;
//! let (low, high) = fit.contrast(&[("dosehigh", 1.0), ("doselow", -1.0)])?.interval(0.95);
//! ```
//!
//! The method is that of Bates, Alday and Kokandakar (2025, arXiv 2505.11674): form the
//! cross-products of all columns once, and get the profiled deviance from a blocked factorisation
//! of them that takes the largest groupings first, with theta unconstrained. We depart from it in
//! three ways. The blocks follow the nesting found in the data (`dissection`, `assembly`). Each step
//! is written in a covariance and not in its Cholesky factor (`pivot`). And the optimiser has exact
//! gradients (`factor`) and an approximate Hessian (`information`).

mod assembly;
mod dense;
mod deviance;
mod dissection;
mod factor;
mod fronts;
mod information;
mod model;
mod optimiser;
mod parameters;
mod pivot;
mod results;
mod satterthwaite;
#[cfg(test)]
mod tests;

use std::f64::consts::TAU;

use nalgebra::{DMatrix, DMatrixView, DVector};

use deviance::{Deviance, Point};
use fronts::Tree;
use model::{Model, triangle};
pub use optimiser::Convergence;
use parameters::{Chart, unpack};
pub use results::{Coefficient, Fit, RandomTerm};
use satterthwaite::Sampling;

pub use crate::FitError;
use crate::design::Design;
use crate::{Formula, Frame};

/// Each term's variance at the start of the search, relative to the residual variance.
const START_SHARE: f64 = 0.25;

/// The criterion that a fit maximises.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Restricted maximum likelihood, whose variances allow for the estimated fixed effects.
    Reml,
    /// Maximum likelihood, for comparing models with different fixed effects.
    Ml,
}

/// Fits `formula` to the complete rows of `frame`. Without random terms, this is least squares.
///
/// # Errors
/// If a column is missing or unusable, the data cannot determine the model, or it is too large.
pub fn fit(formula: &Formula, frame: &Frame, method: Method) -> Result<Fit, FitError> {
    let design = Design::new(formula, frame)?;
    let model = Model::new(&design)?;
    let tree = Tree::new(&model)?;
    let mut deviance = Deviance::new(&model, &tree, method);
    let start = Chart::even(&model, START_SHARE);
    let (chart, convergence) = optimiser::minimise(&mut deviance, start)?;
    let evaluations = deviance.evaluations;

    let chart = chart.snapped();
    let point = deviance.evaluate(chart.parameters());
    let point = point.ok_or(FitError::NoResidualVariance)?;
    let random = random_terms(&design, &deviance, &chart, &point);
    let gradient = deviance.gradient(&point);
    let observed = deviance.observe(&chart, &point, &gradient);
    let observed = observed.ok_or(FitError::NoResidualVariance)?;
    let sampling = Sampling::new(&model.fixed, &point, observed, deviance.residual_df());

    let (fixed, dropped_columns) = coefficients(&design, &model, &sampling);
    let loglik = loglik(&deviance, &point, method);
    let covariances: usize = random.iter().map(|term| triangle(term.terms.len())).sum();
    let n_params = fixed.len() + covariances + 1;
    Ok(Fit {
        method,
        n_obs: design.rows(),
        dropped_rows: design.dropped_rows,
        dropped_columns,
        loglik,
        n_params,
        aic: 2.0 * (n_params as f64 - loglik),
        singular: random.iter().any(|term| term.singular),
        convergence,
        evaluations,
        residual_sd: model.fixed.response_scale * point.residual_variance.sqrt(),
        fixed,
        random,
        sampling,
    })
}

/// Puts back the constants, and undoes the scaling of the response and the fixed columns.
fn loglik(deviance: &Deviance, point: &Point, method: Method) -> f64 {
    let fixed = &deviance.model.fixed;
    let per_df = 1.0 + TAU.ln() + 2.0 * fixed.response_scale.ln();
    let rescaling = match method {
        Method::Reml => fixed.weights.diagonal().map(f64::ln).sum(),
        Method::Ml => 0.0,
    };
    rescaling - (point.deviance + deviance.residual_df() * per_df) / 2.0
}

/// The coefficients of the kept columns, and the names of the others.
fn coefficients(
    design: &Design,
    model: &Model,
    sampling: &Sampling,
) -> (Vec<Coefficient>, Vec<String>) {
    let (mut kept, mut dropped) = (Vec::new(), Vec::new());
    for (column, name) in design.fixed.names.iter().cloned().enumerate() {
        if let Ok(position) = model.fixed.kept.binary_search(&column) {
            let alone = DVector::from_fn(sampling.len(), |row, _| f64::from(row == position));
            kept.push(Coefficient::new(name, sampling.estimate(&alone)));
        } else {
            dropped.push(name);
        }
    }
    (kept, dropped)
}

fn random_terms(
    design: &Design,
    deviance: &Deviance,
    chart: &Chart,
    point: &Point,
) -> Vec<RandomTerm> {
    let model = deviance.model;
    let scores = deviance.scores(point);
    let report = |(position, term): (usize, &model::Term)| {
        let (group, grouping) = (&model.groups[term.group], &design.groupings[term.group]);
        let names = &design.random[position].effects.names;
        let weights = &term.weights * model.fixed.response_scale;
        let weighted: DMatrix<f64> = &weights * unpack(term, &point.parameters);
        let covariance = &weighted * weights.transpose() * point.residual_variance;
        let scores = &scores[group.columns(0).start..];
        let scores = DMatrixView::from_slice(scores, group.width, group.levels);
        RandomTerm {
            group: grouping.name.clone(),
            terms: names.clone(),
            covariance: results::nested(&covariance.symmetric_part()),
            singular: chart.is_singular(position) || term.rank() < names.len(),
            levels: grouping.levels.labels.clone(),
            blups: results::nested(&(weighted * term.loadings.transpose() * scores)),
        }
    };
    model.terms.iter().enumerate().map(report).collect()
}
