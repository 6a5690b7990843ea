//! Minimises the deviance by quasi-Newton steps within a trust region.
//!
//! The Hessian is the average information plus a correction learnt from the gradients seen so far.
//! A general optimiser could use neither that start nor coordinates that change at every step, and
//! would stop at a zero variance, where the gradient in theta always vanishes. Here such a point
//! shows negative curvature unless the deviance really rises away from it, and the step follows.

use nalgebra::{DMatrix, DVector};

use super::{Chart, Criterion, Point};

/// Converged when no step of length 1 promises to lower the deviance by more than this.
const TOLERANCE: f64 = 1e-7;
/// Steps that gain more than this are too long to say much about the Hessian at their end.
const LEARN_BELOW: f64 = 5.0;
/// A fit that has taken this many steps goes on with the dearer, observed Hessian.
const QUASI_NEWTON_STEPS: usize = 30;
const MAX_STEPS: usize = 200;
const MAX_RADIUS: f64 = 4.0;
const MIN_RADIUS: f64 = 1e-7;
/// The last step is taken unchecked, so it must stay short along directions that are flat.
const LAST_RADIUS: f64 = 1e-3;
/// A last step shorter than this changes no figure that is reported, and is not worth a pass.
const NEGLIGIBLE_STEP: f64 = 2e-5;
/// A later start must gain more than this to be preferred.
const DISTINCT_MINIMA: f64 = 1e-5;

/// How the search for the variances ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Convergence {
    /// At a minimum of the deviance, which was checked to rise away from every zero variance.
    /// Small designs can have several minima; this is the lowest found from several starts.
    Converged,
    /// Rounding error hid any further gain. The estimates are close, but less precise than usual.
    Stalled,
    /// The deviance was still falling at the last step allowed. Do not rely on the estimates.
    StepLimit,
}

/// The lowest point found, which is the one that the criterion evaluated last.
pub(crate) struct Minimum<Detail> {
    /// Around the point, with negligible variances made zero.
    pub chart: Chart,
    pub point: Point<Detail>,
    pub gradient: DVector<f64>,
    pub convergence: Convergence,
}

/// Searches from the origin of each of `starts`. `None` if the deviance or its derivatives cannot
/// be computed on the way from the first.
pub(crate) fn minimise<C: Criterion>(
    deviance: &mut C,
    mut starts: impl Iterator<Item = Chart>,
) -> Option<Minimum<C::Detail>> {
    let mut best = search(deviance, starts.next()?)?;
    let mut is_current = true;
    for start in starts {
        let lower = search(deviance, start)
            .filter(|it| it.point.deviance < best.point.deviance - DISTINCT_MINIMA);
        is_current = lower.is_some();
        best = lower.unwrap_or(best);
    }
    if is_current {
        Some(best)
    } else {
        settle(deviance, best.chart, best.convergence)
    }
}

fn settle<C: Criterion>(
    deviance: &mut C,
    chart: Chart,
    convergence: Convergence,
) -> Option<Minimum<C::Detail>> {
    let chart = chart.snapped();
    let point = deviance.evaluate(chart.parameters())?;
    Some(Minimum {
        gradient: deviance.gradient(&point),
        chart,
        point,
        convergence,
    })
}

fn search<C: Criterion>(deviance: &mut C, mut chart: Chart) -> Option<Minimum<C::Detail>> {
    let count = chart.len();
    if count == 0 {
        return settle(deviance, chart, Convergence::Converged);
    }
    let mut point = deviance.evaluate(chart.parameters())?;
    let mut gradient = deviance.gradient(&point);
    let mut information = deviance.information(&point);
    let mut correction = DMatrix::zeros(count, count);
    let mut radius = 1.0;
    for steps in 0..MAX_STEPS {
        let jacobian = chart.jacobian();
        let hessian = if steps < QUASI_NEWTON_STEPS {
            jacobian.tr_mul(&(&information + &correction)) * &jacobian + chart.curvature(&gradient)
        } else {
            deviance.observe(&chart, &point, &gradient, |_, _| ())?
        };
        let quadratic = Quadratic::new(&jacobian.tr_mul(&gradient), hessian)?;
        if quadratic.best_step(1.0).gain < TOLERANCE.max(point.noise) {
            let (last, convergence) = (
                quadratic.best_step(LAST_RADIUS).change,
                Convergence::Converged,
            );
            if last.norm() < NEGLIGIBLE_STEP && steps < QUASI_NEWTON_STEPS && !chart.has_boundary()
            {
                return Some(Minimum {
                    chart,
                    point,
                    gradient,
                    convergence,
                });
            }
            return settle(deviance, chart.moved(&last), convergence);
        }
        let trusted = radius;
        let Some(found) = descend(deviance, &chart, &point, &quadratic, &mut radius) else {
            return settle(deviance, chart, Convergence::Stalled);
        };
        let (next_chart, next) = found;
        if deviance.is_bottomless(&next) {
            return None;
        }
        let next_gradient = deviance.gradient(&next);
        let next_information = deviance.information(&next);
        if radius < trusted {
            // The quadratic misled, and a correction learnt elsewhere is the likeliest cause.
            correction.fill(0.0);
        } else if point.deviance - next.deviance < LEARN_BELOW {
            let change = &next.parameters - &point.parameters;
            let explained = (&information + &next_information) * &change / 2.0;
            let unexplained = &next_gradient - &gradient - explained;
            learn(&mut correction, &change, &unexplained);
        }
        (chart, point) = (next_chart, next);
        (gradient, information) = (next_gradient, next_information);
    }
    settle(deviance, chart, Convergence::StepLimit)
}

/// Finds a lower point, and fits `radius` to how well `quadratic` predicted it.
fn descend<C: Criterion>(
    deviance: &mut C,
    chart: &Chart,
    point: &Point<C::Detail>,
    quadratic: &Quadratic,
    radius: &mut f64,
) -> Option<(Chart, Point<C::Detail>)> {
    while *radius > MIN_RADIUS {
        postedit_work::checkpoint();
        let step = quadratic.best_step(*radius);
        let moved = chart.moved(&step.change);
        let next = deviance.evaluate(moved.parameters());
        let gain = next.as_ref().map_or(0.0, |n| point.deviance - n.deviance);
        let length = step.change.norm();
        if gain <= 0.25 * step.gain {
            *radius = length / 2.5;
        } else if gain > 0.75 * step.gain {
            *radius = radius.max(2.0 * length).min(MAX_RADIUS);
        }
        if gain > 0.0 {
            return Some((moved, next?));
        }
    }
    None
}

/// The symmetric rank-one update, after which `correction * change` equals `wanted`.
fn learn(correction: &mut DMatrix<f64>, change: &DVector<f64>, wanted: &DVector<f64>) {
    let missing = wanted - &*correction * change;
    let overlap = missing.dot(change);
    if overlap.abs() > 1e-2 * missing.norm() * change.norm() {
        correction.ger(1.0 / overlap, &missing, &missing, 1.0);
    }
}

/// A quadratic function along the eigenvectors of its Hessian.
struct Quadratic {
    axes: DMatrix<f64>,
    slopes: DVector<f64>,
    curvatures: DVector<f64>,
}

struct Step {
    change: DVector<f64>,
    /// How far the quadratic falls.
    gain: f64,
}

impl Quadratic {
    fn new(gradient: &DVector<f64>, hessian: DMatrix<f64>) -> Option<Self> {
        if !(gradient.sum() + hessian.sum()).is_finite() {
            return None;
        }
        let eigen = hessian.symmetric_eigen();
        Some(Self {
            slopes: eigen.eigenvectors.tr_mul(gradient),
            axes: eigen.eigenvectors,
            curvatures: eigen.eigenvalues,
        })
    }

    /// The lowest point within `radius`: a Newton step with just enough added to the curvatures.
    fn best_step(&self, radius: f64) -> Step {
        let (lowest, least) = self.curvatures.argmin();
        let step = |extra: f64| {
            let newton = |slope: f64, curvature: f64| -slope / (curvature - least.min(0.0) + extra);
            self.slopes.zip_map(&self.curvatures, newton)
        };
        let (mut low, mut high) = (1e-9, 1e-9 + self.slopes.norm() / radius);
        for _ in 0..20 {
            let middle = (low * high).sqrt();
            if step(middle).norm() > radius {
                low = middle;
            } else {
                high = middle;
            }
        }
        let mut along = step(high);
        if least < 0.0 {
            // At a saddle there is no slope to follow, yet the way down is known.
            let spare = (radius * radius - along.norm_squared()).max(0.0);
            along[lowest] = (along[lowest].powi(2) + spare)
                .sqrt()
                .copysign(along[lowest]);
        }
        let bend = along.component_mul(&self.curvatures).dot(&along);
        Step {
            gain: -self.slopes.dot(&along) - bend / 2.0,
            change: &self.axes * along,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(gradient: [f64; 2], curvatures: [f64; 2], radius: f64, gain: f64) {
        let hessian = DMatrix::from_diagonal(&DVector::from_row_slice(&curvatures));
        let quadratic = Quadratic::new(&DVector::from_row_slice(&gradient), hessian).unwrap();
        let step = quadratic.best_step(radius);
        assert!(step.change.norm() <= radius * (1.0 + 1e-12));
        assert!((step.gain - gain).abs() < 1e-3, "{}", step.gain);
    }

    #[test]
    fn a_near_minimum_is_reached_in_one_step() {
        check([2.0, -4.0], [2.0, 4.0], 10.0, 3.0);
    }

    #[test]
    fn a_far_minimum_is_approached_as_far_as_the_radius() {
        check([2.0, 0.0], [0.0, 0.0], 0.5, 1.0);
    }

    #[test]
    fn a_saddle_is_left_although_it_has_no_slope() {
        check([0.0, 0.0], [3.0, -2.0], 1.0, 1.0);
    }
}
