//! A fit as tables for a terminal.

use comfy_table::{CellAlignment, Table, presets};
use postedit_commands::fit::{Fitted, Gaps, MeansOf};
use postedit_stats::Estimate;
use postedit_stats::mixed::{
    Bootstrap, Coefficient, Comparison, Family, Fit, MarginalMeans, Method, RandomTerm, TermTest,
};

use crate::summary::named;

/// How many of the rows that were left out are named.
const ROWS_NAMED: usize = 8;

pub fn text(fitted: &Fitted, with_effects: bool) -> String {
    let fit = &fitted.fit;
    let mut blocks = vec![
        textwrap::fill(&fit.trust().to_string(), 100),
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

fn coefficients(title: &str, coefficients: &[Coefficient]) -> String {
    let rows = coefficients.iter().map(|it| {
        let Coefficient {
            estimate, se, df, ..
        } = *it;
        tested(it.term.clone(), Some(Estimate { estimate, se, df }))
    });
    table(&[title, "Estimate", "SE", "95% interval", "df", "p"], rows)
}

fn random_terms(fit: &Fit) -> String {
    let mut rows = Vec::new();
    for term in &fit.random {
        for (effect, name) in term.terms.iter().enumerate() {
            let correlation = |other| {
                term.correlation(effect, other)
                    .map_or("–".into(), |it| format!("{it:5.2}"))
            };
            rows.push(vec![
                format!("{name} | {}", term.group),
                term.levels.len().to_string(),
                number(term.sd(effect)),
                Vec::from_iter((0..effect).map(correlation)).join(" "),
            ]);
        }
    }
    let residual = fit
        .residual_sd
        .map(|sd| vec!["Residual".into(), String::new(), number(sd)]);
    let header = [
        "Random effects",
        "Levels",
        "SD",
        "Correlation with those above",
    ];
    table(&header, rows.into_iter().chain(residual))
}

fn term_tests(tests: &[TermTest]) -> String {
    let is_wald = tests.iter().all(|it| it.den_df.is_infinite());
    let row = |it: &TermTest| {
        let statistic = if is_wald {
            it.f * it.num_df as f64
        } else {
            it.f
        };
        vec![
            it.term.clone(),
            number(statistic),
            it.num_df.to_string(),
            df(it.den_df),
            p(it.p),
        ]
    };
    let statistic = if is_wald { "Wald χ²" } else { "F" };
    table(
        &["Terms (type III)", statistic, "df", "Error df", "p"],
        tests.iter().map(row),
    )
}

fn means(of: &MeansOf, groups: &[MarginalMeans]) -> String {
    let (mut means, mut differences) = (Vec::new(), Vec::new());
    for group in groups {
        let within = |label: String| match group.by.is_empty() {
            true => label,
            false => format!("{label} | {}", group.by.join(" ")),
        };
        for mean in &group.means {
            let mut row = tested(within(mean.levels.join(" ")), mean.estimate);
            row.truncate(5);
            means.push(row);
        }
        for difference in &group.differences {
            let mut row = tested(within(group.label(difference)), difference.estimate);
            row.extend(
                [difference.p_holm, difference.p_tukey]
                    .into_iter()
                    .flatten()
                    .map(p),
            );
            differences.push(row);
        }
    }
    let title = format!("Means of {of}");
    let header = [
        "Differences",
        "Estimate",
        "SE",
        "95% interval",
        "df",
        "p",
        "Holm",
        "Tukey",
    ];
    table(&[&title, "Estimate", "SE", "95% interval", "df"], means)
        + "\n\n"
        + &table(&header, differences)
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
    let rows = bootstrap.parameters.iter();
    let rows = rows.map(|it| {
        vec![
            it.term.clone(),
            number(it.estimate),
            number(it.sd),
            interval(it.interval),
        ]
    });
    let failed = match bootstrap.failed {
        0 => String::new(),
        count => format!(". {count} more had no finite fit, so these intervals are too narrow"),
    };
    let table = table(&["Bootstrap", "Estimate", "SD", "95% interval"], rows);
    format!(
        "{table}\nFrom {} simulated data sets, with seed {seed}{failed}.",
        bootstrap.replicates
    )
}

fn effects(term: &RandomTerm) -> String {
    let title = format!("Effects of {}", term.group);
    let header = Vec::from_iter([&title].into_iter().chain(&term.terms).map(String::as_str));
    let row = |(level, values): (&String, &Vec<f64>)| {
        [level.clone()]
            .into_iter()
            .chain(values.iter().copied().map(number))
            .collect()
    };
    table(&header, term.levels.iter().zip(&term.blups).map(row))
}

fn tested(label: String, estimate: Option<Estimate>) -> Vec<String> {
    let Some(it) = estimate else {
        return vec![label, "not estimable".into()];
    };
    vec![
        label,
        number(it.estimate),
        number(it.se),
        interval(it.interval(0.95)),
        df(it.df),
        p(it.p_value()),
    ]
}

/// Leaves out the columns that are empty throughout.
fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows = Vec::from_iter(rows);
    let is_filled = |column: &usize| {
        rows.iter()
            .any(|row| row.get(*column).is_some_and(|it| !it.is_empty()))
    };
    let columns = Vec::from_iter((0..header.len()).filter(is_filled));
    if columns.is_empty() {
        return String::new();
    }
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(columns.iter().map(|&column| header[column]));
    for row in &rows {
        table.add_row(
            columns
                .iter()
                .map(|&column| row.get(column).map_or("", String::as_str)),
        );
    }
    for (column, &position) in table.column_iter_mut().zip(&columns) {
        column.set_padding((if position == 0 { 0 } else { 2 }, 0));
        if position > 0 && !header[position].starts_with("Correlation") {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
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
