//! The parametric bootstrap: simulate from the fit, fit again, and see how the estimates spread.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use statrs::statistics::Statistics;

use super::{Convergence, Errors, Fit};

/// The spread of every parameter over the replicates.
#[derive(Debug, Clone, PartialEq)]
pub struct Bootstrap {
    /// The replicates that were fitted.
    pub replicates: usize,
    /// Those that could not be, as when a rare outcome did not occur and a coefficient was infinite.
    pub failed: usize,
    /// Thresholds, fixed coefficients, the random terms' SDs and correlations, then any residual SD
    /// or dispersion.
    pub parameters: Vec<Bootstrapped>,
}

/// One parameter of a [`Bootstrap`].
#[derive(Debug, Clone, PartialEq)]
pub struct Bootstrapped {
    /// Its name, such as `dosehigh`, `sd(dosehigh | subject)` or `residual_sd`.
    pub term: String,
    /// Its value in the fit to the real data.
    pub estimate: f64,
    /// The standard deviation of the replicates.
    pub sd: f64,
    /// Their 2.5% and 97.5% quantiles.
    pub interval: (f64, f64),
}

impl Fit {
    /// Runs the replicates on all cores. The result depends on `seed`, and not on the cores.
    pub fn bootstrap(&self, replicates: usize, seed: u64) -> Bootstrap {
        let replicate = |number: usize| {
            let mut generator = ChaCha8Rng::seed_from_u64(seed);
            generator.set_stream(number as u64);
            let fit = self.refit_with(self.simulate(&mut generator), Errors::Skipped);
            let fit = fit.ok().filter(|fit| {
                fit.convergence != Convergence::StepLimit && fit.unbounded_terms().is_empty()
            })?;
            Some(
                fit.parameters()
                    .into_iter()
                    .map(|it| it.1)
                    .collect::<Vec<_>>(),
            )
        };
        postedit_work::stage("Fitting replicates", Some(replicates as u64));
        let fitted: Vec<_> = (0..replicates)
            .into_par_iter()
            .inspect(|_| postedit_work::advance(1))
            .filter_map(replicate)
            .collect();
        let summarise = |(position, (term, estimate)): (usize, (String, Option<f64>))| {
            let mut values: Vec<f64> = fitted.iter().filter_map(|it| it[position]).collect();
            values.sort_by(f64::total_cmp);
            (values.len() > 1).then_some(())?;
            Some(Bootstrapped {
                term,
                estimate: estimate?,
                interval: crate::quantiles(values.clone(), [0.025, 0.975])?.into(),
                sd: values.std_dev(),
            })
        };
        Bootstrap {
            replicates: fitted.len(),
            failed: replicates - fitted.len(),
            parameters: self
                .parameters()
                .into_iter()
                .enumerate()
                .filter_map(summarise)
                .collect(),
        }
    }

    /// A correlation with an effect that does not vary is `None`.
    fn parameters(&self) -> Vec<(String, Option<f64>)> {
        let coefficients = self.thresholds.iter().chain(&self.fixed);
        let mut all: Vec<_> = coefficients
            .map(|it| (it.term.clone(), Some(it.estimate)))
            .collect();
        for term in &self.random {
            for (effect, name) in term.terms.iter().enumerate() {
                all.push((
                    format!("sd({name} | {})", term.group),
                    Some(term.sd(effect)),
                ));
                for (other, first) in term.terms[..effect].iter().enumerate() {
                    let label = format!("cor({first}, {name} | {})", term.group);
                    all.push((label, term.correlation(other, effect)));
                }
            }
        }
        all.extend(self.residual_sd.map(|sd| ("residual_sd".into(), Some(sd))));
        all.extend(self.dispersion.map(|it| ("1/nb_theta".into(), Some(it))));
        all
    }
}
