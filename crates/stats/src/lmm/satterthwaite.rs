//! Standard errors and Satterthwaite's degrees of freedom for combinations of the coefficients.
//!
//! The variance `v` of a combination is itself estimated, and `df = 2 v² / Var(v)`. As in lmerTest,
//! `Var(v)` comes from the delta method with the observed Hessian, inverted only along directions in
//! which the deviance curves upwards. Since the residual variance is profiled out, its share is
//! added separately: `1 / df = 1 / residual df + g' H⁻¹ g / v²`, with `g` the gradient of `v`.

use nalgebra::{DMatrix, DVector};

use super::deviance::{Observed, Point};
use super::model::Fixed;
use crate::Estimate;

/// Less curvature than this is a direction that the data say nothing about, such as the split of a
/// variance between two redundant terms. In a chart's units, each level adds about 1.
const FLAT: f64 = 1e-3;

/// The sampling distribution of the fixed coefficients.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Sampling {
    estimates: DVector<f64>,
    /// From the working coefficients to the reported ones. Variances are summed on the working
    /// side, where they do not cancel.
    weights: DMatrix<f64>,
    covariance: DMatrix<f64>,
    /// The slopes of `covariance` along the eigenvectors of `H`, each over its root eigenvalue.
    slopes: Vec<DMatrix<f64>>,
    residual_df: f64,
}

impl Sampling {
    pub fn new(fixed: &Fixed, point: &Point, observed: Observed, residual_df: f64) -> Self {
        let covariance = point.covariance();
        let mut slopes = Vec::new();
        if !observed.hessian.is_empty() {
            let eigen = observed.hessian.symmetric_eigen();
            for (axis, &curvature) in eigen.eigenvectors.column_iter().zip(&eigen.eigenvalues) {
                if curvature > FLAT {
                    let parts = observed.covariance_slopes.iter().zip(axis);
                    let slope = parts.fold(&covariance * 0.0, |sum, (part, &w)| sum + part * w);
                    slopes.push(slope / curvature.sqrt());
                }
            }
        }
        let weights = &fixed.weights * fixed.response_scale;
        Self {
            estimates: &fixed.least_squares + &weights * &point.coefficients,
            weights,
            covariance,
            slopes,
            residual_df,
        }
    }

    /// The number of coefficients.
    pub fn len(&self) -> usize {
        self.estimates.len()
    }

    /// The sum of the coefficients, each times its entry in `combination`.
    pub fn estimate(&self, combination: &DVector<f64>) -> Estimate {
        let mut working = self.weights.tr_mul(combination);
        let size = working.amax();
        if size == 0.0 {
            return Estimate {
                estimate: 0.0,
                se: 0.0,
                df: self.residual_df,
            };
        }
        working /= size;
        let form = |matrix: &DMatrix<f64>| (matrix * &working).dot(&working);
        let variance = form(&self.covariance);
        let relative_slopes = self.slopes.iter().map(|slope| form(slope) / variance);
        let from_parameters: f64 = relative_slopes.map(|slope| slope * slope).sum();
        Estimate {
            estimate: self.estimates.dot(combination),
            se: size * variance.sqrt(),
            df: 1.0 / (1.0 / self.residual_df + from_parameters),
        }
    }
}
