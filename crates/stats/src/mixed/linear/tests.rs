//! Whole fits on made-up data, against R 4.2.2 with lme4 1.1-31 and lmerTest 3.1-3.

use super::*;
use crate::Frame;
use crate::mixed::testing::*;
use crate::mixed::{Convergence, Family, Fit, fit};

fn reml(formula: &str, frame: &Frame) -> Result<Fit, FitError> {
    fit(
        &formula.parse().unwrap(),
        frame,
        Family::Gaussian(Method::Reml),
    )
}

/// The log-likelihood to 1e-8, and the estimate, SE and df of `k1` to 1e-5, 1e-4 and 1e-3, relative.
#[track_caller]
fn check(formula: &str, method: Method, loglik: f64, [estimate, se, df]: [f64; 3]) -> Fit {
    let fit = fit(
        &formula.parse().unwrap(),
        &frame(),
        Family::Gaussian(method),
    )
    .unwrap();
    assert_eq!(fit.convergence, Convergence::Converged);
    // A wrong information matrix would still find the optimum, only slowly.
    assert!(fit.evaluations <= 3 * 20, "{}", fit.evaluations);
    assert_near(fit.loglik, loglik, 1e-8);
    let found = fit.coefficient("k1").unwrap();
    assert_near(found.estimate, estimate, 1e-5);
    assert_near(found.se, se, 1e-4);
    assert_near(found.df, df, 1e-3);
    fit
}

#[test]
fn crossed_and_nested_slopes_equal_lmertest() {
    let formula = "y ~ k + x + (k | p) + (1 | d) + (k | s) + (1 | p:d)";
    let expected = [0.711_894_26, 0.090_296_02, 14.370_83];
    let fit = check(formula, Method::Reml, -110.140_242, expected);
    assert_near(fit.residual_sd.unwrap(), 0.311_947_75, 1e-5);
    assert_eq!((fit.n_obs, fit.n_params, fit.singular), (ROWS, 12, true));
}

/// Eighty people (`p`) in pairs (`g`) all do the same 130 items (`s`), in two halves (`h`).
#[test]
fn amalgamated_fronts_equal_lmertest() {
    let codes = |row: usize| {
        let (p, s) = (row / 130, row % 130);
        [p, s, (p + s / 10) % 2, p / 2, s / 65]
    };
    let response = |row: usize| {
        let [p, s, k, g, h] = codes(row);
        let levels =
            2.0 * noise(p + 200) + noise(s + 300) + noise(g + 500) + noise(2 * p + h + 600);
        (0.5 + noise(p + 210)) * k as f64 + levels + 2.0 * noise(row)
    };
    let mut frame = Frame::new().with_numeric("y", (0..80 * 130).map(response));
    for (place, name) in ["p", "s", "k", "g", "h"].into_iter().enumerate() {
        let (codes, levels) = ((0..80 * 130).map(|row| codes(row)[place]), 0..130);
        let factor = crate::Factor::from_codes(codes, levels.map(|level| level.to_string()));
        frame = frame.with_factor(name, factor.unwrap());
    }
    for (more, loglik, se, df) in [
        ("", -10_282.270_741, 0.032_395_607, 77.077_95),
        (
            " + (1 | g) + (1 | p:h)",
            -9_822.827_448_6,
            0.032_396_899,
            77.069_93,
        ),
    ] {
        let fit = reml(&format!("y ~ k + (k | p) + (1 | s){more}"), &frame).unwrap();
        let fronts = fit.problem.tree.nodes.iter();
        assert!(fronts.filter(|front| front.columns.len() > 130).count() < 20);
        let found = fit.coefficient("k1").unwrap();
        assert_near(fit.loglik, loglik, 1e-8);
        assert_near(found.se, se, 1e-4);
        assert_near(found.df, df, 1e-3);
    }
}

#[test]
fn maximum_likelihood_equals_lmertest() {
    let formula = "y ~ k + x + (x || p) + (1 | d/s)";
    let expected = [0.707_725_77, 0.052_810_49, 147.807];
    assert!(!check(formula, Method::Ml, -112.844_724_2, expected).singular);
}

#[test]
fn a_singular_fit_has_the_degrees_of_freedom_of_lmertest() {
    let formula = "y ~ k + (x | p) + (x | d)";
    let expected = [0.730_054_78, 0.060_523_23, 172.522_8];
    assert!(check(formula, Method::Reml, -130.023_816_4, expected).singular);
}

#[test]
fn a_model_without_random_terms_equals_lm() {
    let fit = reml("y ~ k + x", &frame()).unwrap();
    assert_near(fit.fixed[1].se, 0.083_826_828_56, 1e-9);
    assert_near(fit.fixed[1].p, 8.124_219_685e-15, 1e-6);
}

#[test]
fn a_model_without_fixed_terms_equals_lme4() {
    let fit = reml("y ~ 0 + (1 | p)", &frame()).unwrap();
    assert_near(fit.loglik, -206.912_478, 1e-8);
}

#[test]
fn redundant_random_terms_change_nothing() {
    let plain = reml("y ~ k + (k | p) + (1 | s)", &frame()).unwrap();
    for formula in [
        "y ~ k + (1 | p) + (0 + k | p) + (1 | s)",
        "y ~ k + (k | p) + (1 | s) + (1 | s:d)",
        "y ~ k + (k + zero | p) + (1 | s) + (0 + zero | d)",
    ] {
        let redundant = reml(formula, &frame()).unwrap();
        assert_near(redundant.loglik, plain.loglik, 1e-9);
        assert_near(redundant.fixed[1].df, plain.fixed[1].df, 1e-3);
    }
}

#[test]
fn a_contrast_equals_the_coefficient_of_another_coding() {
    let differences = reml("y ~ k + zero + (k | p)", &frame()).unwrap();
    let means = reml("y ~ 0 + k + (k | p)", &frame()).unwrap();
    let found = means.contrast(&[("k1", 1.0), ("k0", -1.0)]).unwrap();
    assert_near(found.estimate, differences.fixed[1].estimate, 1e-8);
    assert_near(found.se, differences.fixed[1].se, 1e-6);
    assert_near(found.df, differences.fixed[1].df, 1e-4);
    assert_eq!(differences.dropped_columns, ["zero"]);
    assert_eq!(differences.contrast(&[("zero", 1.0)]), None);
    assert_eq!(differences.contrast(&[("k0", 1.0)]), None);
}

#[test]
fn units_and_origins_do_not_matter() {
    let formula = "y ~ x + (x | p) + (1 | s)";
    let plain = reml(formula, &frame()).unwrap();
    let shifted = frame_of(ROWS, |row| 1e-3 + 1e-9 * response(row))
        .with_numeric("x", (0..ROWS).map(|row| 2e9 + 1e4 * covariate(row)));
    let shifted = reml(formula, &shifted).unwrap();
    assert_eq!(shifted.singular, plain.singular);
    assert_near(shifted.fixed[1].df, plain.fixed[1].df, 1e-4);
    assert_near(shifted.fixed[1].p, plain.fixed[1].p, 1e-4);
}

#[test]
fn groups_far_apart_are_still_fitted() {
    let frame = frame_of(ROWS, |row| 1e3 * noise(row / 32 + 200) + noise(row));
    let fit = reml("y ~ (1 | p)", &frame).unwrap();
    assert_eq!(fit.convergence, Convergence::Converged);
    assert_near(fit.fixed[0].df, 5.0, 5e-3);
}

#[test]
fn a_zero_variance_is_left_only_if_the_deviance_falls() {
    let fit = reml("y ~ (1 | p) + (1 | s)", &frame()).unwrap();
    let Problem { model, tree, .. } = &*fit.problem;
    let mut products = fit.problem.products.clone();
    products.set_last_shared(tree, &model.products_with(&fit.response));
    let mut deviance = Deviance::new(model, tree, &products, Method::Reml);
    let zero = Chart::new(model.even_start(0.0, 1.0), DVector::zeros(0));
    let chart = minimise(&mut deviance, [zero].into_iter()).unwrap().chart;
    assert!(!chart.is_singular(0) && !chart.is_singular(1));

    let equal_means = frame_of(ROWS, |row| noise(row % 32));
    let fit = reml("y ~ (1 | p)", &equal_means).unwrap();
    assert!(fit.singular);
    assert_eq!(fit.random[0].sd(0), 0.0);
    assert_near(fit.fixed[0].df, 191.0, 1e-9);
}

/// Two large groups that agree, and two single rows that do not. The way down from the usual
/// start leads to an SD of 1.44, where the log-likelihood is -45.39.
#[test]
fn the_higher_of_two_maxima_is_found() {
    let groups = (0..162).map(|row| f64::from(if row < 160 { row / 80 } else { row - 158 }));
    let apart = |row: usize| [0.0, 0.9, -0.9][row.saturating_sub(159)];
    let frame = frame_of(162, |row| noise(row) + apart(row)).with_numeric("g", groups);
    let fit = fit(
        &"y ~ (1 | g)".parse().unwrap(),
        &frame,
        Family::Gaussian(Method::Ml),
    );
    assert_near(fit.unwrap().loglik, -44.256_626_9, 1e-8);
}

#[test]
fn the_same_data_give_the_same_bits() {
    let formula = "y ~ k + (k | p) + (k | d/s)";
    let printed = || format!("{:?}", reml(formula, &frame()));
    assert_eq!(printed(), printed());
}

#[test]
fn an_exact_fit_is_refused() {
    let by_person = |row: usize| noise(row / 32);
    let responses: [&dyn Fn(usize) -> f64; 5] = [
        &|_| 0.0,
        &|_| 0.1,
        &|row| 3.0 * covariate(row),
        &by_person,
        &|row| by_person(row) + noise(row % 32),
    ];
    for response in responses {
        let outcome = reml("y ~ x + (k | p) + (1 | s)", &frame_of(ROWS, response));
        assert_eq!(outcome.err(), Some(FitError::NoResidualVariance));
    }
}

#[test]
fn too_few_rows_are_refused() {
    let refusal = |formula, rows| reml(formula, &frame_of(rows, response)).unwrap_err();
    assert_eq!(refusal("y ~ x", 0), FitError::NoCompleteRows { rows: 0 });
    assert!(matches!(refusal("y ~ x", 2), FitError::TooFewRows { .. }));
    let saturated = refusal("y ~ (1 | p:s)", ROWS).to_string();
    assert!(saturated.contains("p:s has 192 random effects for 192 rows"));
}

#[test]
fn every_small_sample_gives_numbers_or_a_refusal() {
    for formula in [
        "y ~ x + (1 | s) + (1 | p)",
        "y ~ k * x + (k | d) + (x | p)",
        "y ~ d + (1 | d)",
        "y ~ k + (1 | d/s) + (1 | p:d) + (1 | k)",
    ] {
        for rows in 0..70 {
            let Ok(fit) = reml(formula, &frame_of(rows, response)) else {
                continue;
            };
            let printed = format!("{fit:?}");
            let is_finite = !printed.contains("NaN") && !printed.contains("inf");
            assert!(is_finite, "{formula} on {rows} rows");
            assert_ne!(fit.convergence, Convergence::StepLimit, "{formula} {rows}");
        }
    }
}

#[test]
fn a_vast_crossed_design_is_refused() {
    let rows = 0..15_000_u32;
    let frame = Frame::new()
        .with_numeric("y", rows.clone().map(|row| f64::from(row).sin()))
        .with_numeric("a", rows.clone().map(|row| f64::from(row % 5000)))
        .with_numeric("b", rows.map(|row| f64::from(row % 5001)));
    let message = reml("y ~ (1 | a) + (1 | b)", &frame).unwrap_err();
    assert!(message.to_string().contains("dense block"), "{message}");
}
