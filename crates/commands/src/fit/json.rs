//! A fit as JSON, under the names that R's packages use. An infinite number is `null`.

use postedit_core::group_in_order;
use postedit_stats::Estimate;
use postedit_stats::mixed::{
    Bootstrap, Coefficient, Comparison, Convergence, Family, Fit, MarginalMeans, Method,
    RandomTerm, Reliance,
};
use serde_json::{Map, Value, json};

use super::{Fitted, MeansOf};

impl Fitted {
    /// The fit as a JSON document.
    pub fn to_json(&self) -> Value {
        let fit = &self.fit;
        let (family, link) = match fit.family {
            Family::Gaussian(_) => ("gaussian", "identity"),
            Family::Binomial => ("binomial", "logit"),
            Family::Poisson => ("poisson", "log"),
            Family::NegativeBinomial => ("negative_binomial", "log"),
            Family::Ordinal => ("cumulative", "logit"),
        };
        let trust = fit.trust();
        let reliance = match trust.reliance {
            Reliance::Full => "yes",
            Reliance::Qualified => "with-care",
            Reliance::None => "no",
        };
        let levels = fit.factor_levels().into_iter();
        let missing = self.gaps.columns.iter();
        let tests = self.term_tests.iter().map(|it| {
            json!({"term": it.term, "num_df": it.num_df, "den_df": it.den_df, "F": it.f, "p": it.p})
        });
        let random = in_order_of_lme4(fit);
        json!({
            "formula": fit.formula().to_string(),
            "family": family,
            "link": link,
            "reml": is_reml(fit),
            "trust": {"trusted": reliance, "statement": trust.to_string()},
            "converged": fit.convergence != Convergence::StepLimit,
            "singular": fit.singular,
            "n_obs": fit.n_obs,
            "n_params": fit.n_params,
            "dropped_rows": self.gaps.rows,
            "missing": Value::from_iter(missing.map(|(name, count)| (name, *count))),
            "dropped_columns": fit.dropped_columns,
            "factor_levels": Value::from_iter(levels),
            "loglik": fit.loglik,
            "criterion": -2.0 * fit.loglik,
            "aic": fit.aic,
            "bic": fit.bic,
            "residual_sd": fit.residual_sd,
            "nb_theta": fit.dispersion.map(f64::recip),
            "thresholds": Value::from_iter(fit.thresholds.iter().map(coefficient)),
            "fixed": Value::from_iter(fit.fixed.iter().map(coefficient)),
            "random": Value::from_iter(random.iter().map(|it| random_term(it))),
            "anova_type3": Value::from_iter(tests),
            "emmeans": Value::from_iter(self.means.iter().map(|(of, groups)| means(of, groups))),
            "lrt": Value::from_iter(self.comparisons.iter().map(comparison)),
            "parametric_bootstrap": self.bootstrap.as_ref().map(bootstrap),
            "blups": blups(&random),
            "version": env!("CARGO_PKG_VERSION"),
        })
    }
}

fn is_reml(fit: &Fit) -> bool {
    fit.family == Family::Gaussian(Method::Reml)
}

/// The formula's order if its groupings never grow, and otherwise the largest and latest first.
fn in_order_of_lme4(fit: &Fit) -> Vec<&RandomTerm> {
    let mut terms = Vec::from_iter(&fit.random);
    if !terms.is_sorted_by(|a, b| a.levels.len() >= b.levels.len()) {
        terms.sort_by_key(|term| term.levels.len());
        terms.reverse();
    }
    terms
}

fn coefficient(of: &Coefficient) -> Value {
    let (low, high) = of.interval(0.95);
    json!({
        "term": of.term,
        "estimate": of.estimate,
        "se": of.se,
        "se_given_theta": of.se_given_variances,
        "df": of.df,
        (if of.df.is_finite() { "t" } else { "z" }): of.estimate / of.se,
        "p": of.p,
        "low": low,
        "high": high,
    })
}

fn random_term(term: &RandomTerm) -> Value {
    let effects = || 0..term.terms.len();
    let row = |row| Value::from_iter(effects().map(|column| term.correlation(row, column)));
    json!({
        "group": term.group,
        "n_levels": term.levels.len(),
        "terms": term.terms,
        "sd": Value::from_iter(effects().map(|it| term.sd(it))),
        "cov": term.covariance,
        "corr": Value::from_iter(effects().map(row)),
        "singular": term.singular,
    })
}

/// One entry for each grouping, with the effects of all its terms side by side.
fn blups(random: &[&RandomTerm]) -> Value {
    let groups = group_in_order(random.iter().copied(), |&term| &term.group);
    let group = |terms: Vec<&RandomTerm>| {
        let levels = &terms[0].levels;
        let values =
            |level: usize| Value::from_iter(terms.iter().flat_map(|it| it.blups[level].clone()));
        json!({
            "group": terms[0].group,
            "n_levels": levels.len(),
            "terms": Value::from_iter(terms.iter().flat_map(|it| it.terms.clone())),
            "levels": levels,
            "values": Value::from_iter((0..levels.len()).map(values)),
        })
    };
    groups.into_iter().map(group).collect()
}

fn means(of: &MeansOf, groups: &[MarginalMeans]) -> Value {
    let (mut means, mut pairwise) = (Vec::new(), Vec::new());
    for group in groups {
        let by = || of.by.iter().zip(&group.by);
        for mean in &group.means {
            means.push(row(
                of.factors.iter().zip(&mean.levels).chain(by()),
                "emmean",
                mean.estimate,
            ));
        }
        for difference in &group.differences {
            let mut row = row(by(), "estimate", difference.estimate);
            row.insert("contrast".into(), group.label(difference).into());
            row.insert(
                "p.value".into(),
                difference.estimate.map(|it| it.p_value()).into(),
            );
            row.insert("p.holm".into(), difference.p_holm.into());
            row.insert("p.tukey".into(), difference.p_tukey.into());
            pairwise.push(row);
        }
    }
    json!({"spec": format!("~{of}"), "means": means, "pairwise": pairwise})
}

fn row<'a>(
    levels: impl Iterator<Item = (&'a String, &'a String)>,
    name: &str,
    estimate: Option<Estimate>,
) -> Map<String, Value> {
    let interval = estimate.map(|it| it.interval(0.95));
    let numbers = [
        (name, estimate.map(|it| it.estimate)),
        ("SE", estimate.map(|it| it.se)),
        ("df", estimate.map(|it| it.df)),
        ("lower.CL", interval.map(|it| it.0)),
        ("upper.CL", interval.map(|it| it.1)),
    ];
    let levels = levels.map(|(name, level)| (name.clone(), level.as_str().into()));
    levels
        .chain(numbers.map(|(name, number)| (name.to_owned(), number.into())))
        .collect()
}

fn comparison(of: &Comparison) -> Value {
    let (full, simpler, test) = (&of.full, &of.null, of.test);
    json!({
        "full_formula": full.formula().to_string(),
        "null_formula": simpler.formula().to_string(),
        "reml": is_reml(full),
        "n_obs": full.n_obs,
        "loglik_full": full.loglik,
        "loglik_null": simpler.loglik,
        "aic_full": full.aic,
        "aic_null": simpler.aic,
        "bic_full": full.bic,
        "bic_null": simpler.bic,
        "chisq": test.map(|it| it.chisq),
        "df": test.map(|it| it.df),
        "p": test.map(|it| it.p),
    })
}

fn bootstrap((bootstrap, seed): &(Bootstrap, u64)) -> Value {
    let summary = bootstrap.parameters.iter().map(|it| {
        let (low, high) = it.interval;
        json!({"term": it.term, "estimate": it.estimate, "sd": it.sd, "q025": low, "q975": high})
    });
    json!({
        "replicates": bootstrap.replicates,
        "failed": bootstrap.failed,
        "seed": seed,
        "summary": Value::from_iter(summary),
    })
}
