//! The deviance as a function of the variance parameters alone, with its derivatives.
//!
//! The fixed effects and the residual variance are profiled out. Everything is in the model's
//! working columns and leaves out constants.

use nalgebra::{DMatrix, DVector};

use super::Method;
use super::factor::{Factorisation, Workspace};
use super::fronts::Tree;
use super::information;
use super::model::Model;
use super::parameters::{Chart, pack, unpack};

/// Evaluates the deviance. Derivatives refer to the point that was evaluated last.
pub(super) struct Deviance<'a> {
    pub model: &'a Model<'a>,
    pub evaluations: usize,
    method: Method,
    factorisation: Factorisation<'a>,
    workspace: Workspace,
}

/// The best fixed effects and residual variance for one value of the parameters.
pub(super) struct Point {
    pub parameters: DVector<f64>,
    pub deviance: f64,
    pub residual_variance: f64,
    pub coefficients: DVector<f64>,
    /// `(X' V⁻¹ X)⁻¹`
    unscaled_covariance: DMatrix<f64>,
}

/// Second derivatives in the coordinates of a chart, from differences of the exact gradient.
pub(super) struct Observed {
    pub hessian: DMatrix<f64>,
    /// The derivative of the coefficients' covariance in each coordinate.
    pub covariance_slopes: Vec<DMatrix<f64>>,
}

impl Point {
    /// The covariance of the coefficients.
    pub fn covariance(&self) -> DMatrix<f64> {
        &self.unscaled_covariance * self.residual_variance
    }

    /// The relative rounding error of the residual variance, which is what remains of a
    /// variance of 1 after the effects are subtracted.
    pub fn rounding(&self) -> f64 {
        f64::EPSILON * (1.0 / self.residual_variance).max(1.0 + self.parameters.amax())
    }

    /// The weights that make the residual of `[X y]`.
    fn residual_weights(&self) -> DVector<f64> {
        (-&self.coefficients).push(1.0)
    }
}

impl<'a> Deviance<'a> {
    pub fn new(model: &'a Model<'a>, tree: &'a Tree, method: Method) -> Self {
        Self {
            model,
            evaluations: 0,
            method,
            factorisation: Factorisation::new(tree),
            workspace: Workspace::new(tree),
        }
    }

    /// What the residual sum of squares is divided by.
    pub fn residual_df(&self) -> f64 {
        match self.method {
            Method::Reml => (self.model.rows - self.model.fixed.kept.len()) as f64,
            Method::Ml => self.model.rows as f64,
        }
    }

    /// `None` where rounding has left no residual.
    pub fn evaluate(&mut self, parameters: DVector<f64>) -> Option<Point> {
        self.evaluations += 1;
        let groups = self.model.groups.iter();
        let mut covariances: Vec<_> = groups.map(|g| DMatrix::zeros(g.width, g.width)).collect();
        for term in &self.model.terms {
            covariances[term.group] +=
                &term.loadings * unpack(term, &parameters) * term.loadings.transpose();
        }
        let (mut deviance, products) = self.factorisation.update(&covariances, &mut self.workspace);

        let fixed = self.model.fixed.kept.len();
        let with_response = products.column(fixed).rows(0, fixed).into_owned();
        let cholesky = products.view((0, 0), (fixed, fixed)).cholesky()?;
        let coefficients = cholesky.solve(&with_response);
        let squares = products[(fixed, fixed)] - coefficients.dot(&with_response);
        let residual_variance = squares / self.residual_df();
        deviance += self.residual_df() * residual_variance.ln();
        if self.method == Method::Reml {
            deviance += cholesky.ln_determinant();
        }
        deviance.is_finite().then(|| Point {
            parameters,
            deviance,
            residual_variance,
            coefficients,
            unscaled_covariance: cholesky.inverse(),
        })
    }

    /// The gradient in the parameters.
    pub fn gradient(&mut self, point: &Point) -> DVector<f64> {
        let weights = point.residual_weights();
        let mut outer = &weights * weights.transpose() / point.residual_variance;
        if self.method == Method::Reml {
            let mut fixed = outer.view_mut((0, 0), point.unscaled_covariance.shape());
            fixed += &point.unscaled_covariance;
        }
        let by_group = self.factorisation.gradient(&outer, &mut self.workspace);
        let mut packed = Vec::new();
        for term in &self.model.terms {
            let by_term = term.loadings.tr_mul(&by_group[term.group]) * &term.loadings;
            packed.extend(pack(&by_term));
        }
        DVector::from_vec(packed)
    }

    /// See [`Factorisation::scores`].
    pub fn scores(&self, point: &Point) -> Vec<f64> {
        let weights = point.residual_weights();
        self.factorisation.scores(&weights, self.model.columns())
    }

    /// An approximation to the Hessian in the parameters that is never indefinite.
    pub fn average_information(&self, point: &Point) -> DMatrix<f64> {
        let (variates, with_shared) =
            information::cross_products(self.model, &self.factorisation, &self.scores(point));
        let with_fixed = with_shared.columns(0, point.coefficients.len());
        let with_residual = &with_shared * point.residual_weights();
        let squares = point.residual_variance * self.residual_df();
        let by_coefficients = with_fixed * &point.unscaled_covariance * with_fixed.transpose();
        let by_scale = &with_residual * with_residual.transpose() / squares;
        (variates - by_coefficients - by_scale) / point.residual_variance
    }

    /// Second derivatives at `point`, which is the origin of `chart` and has `gradient`.
    ///
    /// The differences are taken along straight lines in the parameters. A change that leaves the
    /// model the same then gives no curvature at all, and not a little from the error of the step.
    pub fn observe(
        &mut self,
        chart: &Chart,
        point: &Point,
        gradient: &DVector<f64>,
    ) -> Option<Observed> {
        let step = (100.0 * point.rounding().sqrt()).min(1e-2);
        let jacobian = chart.jacobian();
        let covariance = point.covariance();
        let mut changes = DMatrix::zeros(gradient.len(), gradient.len());
        let mut covariance_slopes = vec![&covariance * 0.0; gradient.len()];
        for (coordinate, direction) in jacobian.column_iter().enumerate() {
            if direction.amax() > 0.0 {
                let near = self.evaluate(&point.parameters + direction * step)?;
                changes.set_column(coordinate, &((self.gradient(&near) - gradient) / step));
                covariance_slopes[coordinate] = (near.covariance() - &covariance) / step;
            }
        }
        Some(Observed {
            hessian: jacobian.tr_mul(&changes).symmetric_part() + chart.curvature(gradient),
            covariance_slopes,
        })
    }
}
