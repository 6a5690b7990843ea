//! A fit as tables for a terminal.

use postedit_commands::fit::{Fitted, Gaps, MeansOf};
use postedit_report::table::{Table, TableBuilder};
use postedit_report::terminal::{named, paragraph};
use postedit_stats::Estimate;
use postedit_stats::mixed::{
    Bootstrap, Coefficient, Comparison, Family, Fit, MarginalMeans, Method, RandomTerm, TermTest,
};

/// How many of the rows that were left out are named.
const ROWS_NAMED: usize = 8;

pub fn text(fitted: &Fitted, with_effects: bool) -> String {
    let fit = &fitted.fit;
    let mut blocks = vec![
        paragraph(fit.trust().to_string()),
        facts(fit, &fitted.gaps).trim_end().to_owned(),
        coefficients("Fixed effects", &fit.fixed),
        coefficients("Thresholds", &fit.thresholds),
        random_terms(fit),
    ];
    // With one coefficient to a term and no interaction, the tests above are these.
    if (fitted.term_tests.iter()).any(|it| it.num_df > 1 || it.term.contains(':')) {
        blocks.push(term_tests(&fitted.term_tests));
    }
    blocks.extend(fitted.means.iter().map(|(of, groups)| means(of, groups)));
    blocks.extend(fitted.comparisons.iter().map(comparison));
    blocks.extend(
        fitted
            .bootstrap
            .iter()
            .map(|(it, seed)| bootstrap(it, *seed)),
    );
    blocks.extend(fit.random.iter().filter(|_| with_effects).map(effects));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n")
}

fn facts(fit: &Fit, gaps: &Gaps) -> String {
    let method = match fit.family {
        Family::Gaussian(Method::Reml) => {
            "linear, by REML, with Satterthwaite's degrees of freedom"
        }
        Family::Gaussian(Method::Ml) => "linear, by ML, with Satterthwaite's degrees of freedom",
        Family::Binomial => "binomial, by Laplace; effects are on the log-odds of a success",
        Family::Poisson => "Poisson, by Laplace; effects are on the log of the count",
        Family::NegativeBinomial => {
            "negative binomial, by Laplace; effects are on the log of the count"
        }
        Family::Ordinal => {
            "cumulative logit, by Laplace; effects are on the log-odds of a higher category"
        }
    };
    let mut facts = named("Model", &fit.formula().to_string()) + &named("Family", method);
    if let Some(outcomes) = fit.outcomes() {
        facts += &named("Outcomes", &outcomes.join(" < "));
    }
    let mut rows = format!("{} used", fit.n_obs);
    if !gaps.rows.is_empty() {
        let columns = gaps
            .columns
            .iter()
            .map(|(name, count)| format!("{name} in {count}"));
        let lines = gaps.rows.iter().take(ROWS_NAMED).map(u64::to_string);
        rows += &format!(
            "; {} left out for a missing value ({}): rows {}{}",
            gaps.rows.len(),
            Vec::from_iter(columns).join(", "),
            Vec::from_iter(lines).join(", "),
            if gaps.rows.len() > ROWS_NAMED {
                " and more"
            } else {
                ""
            }
        );
    }
    facts += &named("Rows", &rows);
    let factors = fit
        .factor_levels()
        .into_iter()
        .skip(usize::from(fit.outcomes().is_some()));
    let references = Vec::from_iter(
        factors.filter_map(|(name, levels)| Some(format!("{name}: {}", levels.first()?))),
    );
    if !references.is_empty() {
        facts += &named("Reference", &references.join("; "));
    }
    if !fit.dropped_columns.is_empty() {
        let columns = fit.dropped_columns.join(", ");
        facts += &named(
            "Dropped",
            &format!("{columns}, which the columns before determine"),
        );
    }
    let Fit {
        loglik,
        aic,
        bic,
        n_params,
        ..
    } = fit;
    let measures =
        format!("log-likelihood {loglik:.2}, AIC {aic:.2}, BIC {bic:.2}, {n_params} parameters");
    facts += &named("Fit", &measures);
    if let Some(dispersion) = fit.dispersion {
        let theta = number(dispersion.recip());
        facts += &named(
            "Dispersion",
            &format!("θ = {theta}, in a variance of μ + μ²/θ"),
        );
    }
    facts
}

/// Nothing for a table without rows.
fn shown<T: Clone>(table: TableBuilder<T>) -> String {
    table.build().map(|table| table.text()).unwrap_or_default()
}

/// Adds the columns of an estimate, which are blank where there is none.
fn with_estimate<T: Clone>(
    table: TableBuilder<T>,
    estimate: impl Fn(T) -> Option<Estimate>,
) -> TableBuilder<T> {
    let cell = |row, show: fn(Estimate) -> String| estimate(row).map(show).unwrap_or_default();
    table
        .figure("Estimate", |row| {
            estimate(row).map_or("not estimable".into(), |it| number(it.estimate))
        })
        .figure("SE", |row| cell(row, |it| number(it.se)))
        .figure("95% interval", |row| {
            cell(row, |it| interval(it.interval(0.95)))
        })
        .figure("df", |row| cell(row, |it| df(it.df)))
}

fn coefficients(title: &str, coefficients: &[Coefficient]) -> String {
    let estimate = |&Coefficient {
                        estimate, se, df, ..
                    }: &Coefficient| Estimate { estimate, se, df };
    let terms = Table::of(coefficients).text(title, |row| row.term.as_str());
    let table = with_estimate(terms, |row| Some(estimate(row)));
    shown(table.figure("p", |row| p(estimate(row).p_value())))
}

fn random_terms(fit: &Fit) -> String {
    let mut rows = Vec::new();
    for term in &fit.random {
        for (effect, name) in term.terms.iter().enumerate() {
            let correlation = |other| {
                term.correlation(effect, other)
                    .map_or("–".into(), |it| format!("{it:5.2}"))
            };
            let correlations = Vec::from_iter((0..effect).map(correlation)).join(" ");
            let (name, levels) = (format!("{name} | {}", term.group), term.levels.len());
            rows.push((name, levels.to_string(), term.sd(effect), correlations));
        }
    }
    rows.extend((fit.residual_sd).map(|sd| ("Residual".into(), String::new(), sd, String::new())));
    let table = Table::of(rows)
        .text("Random effects", |(name, ..)| name)
        .figure("Levels", |(_, levels, ..)| levels)
        .figure("SD", |(.., sd, _)| number(sd))
        .text("Correlation with those above", |(.., correlations)| {
            correlations
        });
    shown(table)
}

fn term_tests(tests: &[TermTest]) -> String {
    let is_wald = tests.iter().all(|test| test.den_df.is_infinite());
    let table = Table::of(tests).text("Terms (type III)", |test| test.term.as_str());
    let table = match is_wald {
        true => table.figure("Wald χ²", |test| number(test.f * test.num_df as f64)),
        false => table.figure("F", |test| number(test.f)),
    };
    let table = table
        .figure("df", |test| test.num_df.to_string())
        .figure("Error df", |test| df(test.den_df))
        .figure("p", |test| p(test.p));
    shown(table)
}

fn means(of: &MeansOf, groups: &[MarginalMeans]) -> String {
    let within = |group: &MarginalMeans, label: String| match group.by.is_empty() {
        true => label,
        false => format!("{label} | {}", group.by.join(" ")),
    };
    let means = (groups.iter()).flat_map(|group| group.means.iter().map(move |row| (group, row)));
    let means = Table::of(means).text(format!("Means of {of}"), |(group, row)| {
        within(group, row.levels.join(" "))
    });
    let means = with_estimate(means, |(_, row)| row.estimate);

    let pairs =
        (groups.iter()).flat_map(|group| group.differences.iter().map(move |row| (group, row)));
    let pairs = Table::of(pairs).text("Differences", |(group, row)| {
        within(group, group.label(row))
    });
    let p = |value: Option<f64>| value.map(p).unwrap_or_default();
    let pairs = with_estimate(pairs, |(_, row)| row.estimate)
        .figure("p", |(_, row)| p(row.estimate.map(|it| it.p_value())))
        .figure("Holm", |(_, row)| p(row.p_holm))
        .figure("Tukey", |(_, row)| p(row.p_tukey));
    shown(means) + "\n\n" + &shown(pairs)
}

fn comparison(Comparison { full, null, test }: &Comparison) -> String {
    let model = |name, fit: &Fit| named(name, &format!("{}  (AIC {:.2})", fit.formula(), fit.aic));
    let method = if full.family == Family::Gaussian(Method::Reml) {
        "REML"
    } else {
        "ML"
    };
    let outcome = match test {
        Some(test) => format!(
            "χ² = {} on {} df, p {}",
            number(test.chisq),
            test.df,
            match p(test.p) {
                p if p.starts_with('<') => p,
                p => format!("= {p}"),
            }
        ),
        None => {
            "neither is a special case of the other, so there is no test; the lower AIC is better"
                .into()
        }
    };
    let outcome = format!("by {method} on {} rows: {outcome}", full.n_obs);
    (model("Model", full) + &model("Against", null) + &named("Compared", &outcome))
        .trim_end()
        .into()
}

fn bootstrap(bootstrap: &Bootstrap, seed: u64) -> String {
    let table = Table::of(&bootstrap.parameters)
        .text("Bootstrap", |row| row.term.as_str())
        .figure("Estimate", |row| number(row.estimate))
        .figure("SD", |row| number(row.sd))
        .figure("95% interval", |row| interval(row.interval));
    let failed = match bootstrap.failed {
        0 => String::new(),
        count => format!(". {count} more had no finite fit, so these intervals are too narrow"),
    };
    let table = shown(table);
    format!(
        "{table}\nFrom {} simulated data sets, with seed {seed}{failed}.",
        bootstrap.replicates
    )
}

fn effects(term: &RandomTerm) -> String {
    let table = Table::of(term.levels.iter().zip(&term.blups))
        .text(format!("Effects of {}", term.group), |(level, _)| {
            level.as_str()
        })
        .each(term.terms.iter().enumerate(), |table, (index, name)| {
            table.figure(name.as_str(), |(_, effects)| number(effects[index]))
        });
    shown(table)
}

/// To four significant figures.
fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size @ 1e-4..1e7 => format!("{value:.*}", (3.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.3e}"),
    }
}

fn interval((low, high): (f64, f64)) -> String {
    format!("{} to {}", number(low), number(high))
}

/// Empty for a z test.
fn df(df: f64) -> String {
    if df.is_finite() {
        format!("{df:.1}")
    } else {
        String::new()
    }
}

fn p(p: f64) -> String {
    if p < 1e-4 {
        "< 0.0001".into()
    } else {
        format!("{p:.4}")
    }
}
