//! Every linear model of the reference data, against lme4 1.1-31 and lmerTest 3.1-3.
//!
//! The tolerances are those of the data's README.

use std::collections::BTreeSet;

use postedit_stats::lmm::{self, Convergence, Fit, Method, RandomTerm};
use postedit_stats::{Factor, Formula, Frame};
use postedit_testkit::{read_text, reference_data};
use serde_json::Value;

macro_rules! models {
    ($($id:ident),* $(,)?) => {
        const MODELS: &[&str] = &[$(stringify!($id)),*];
        $(#[test] fn $id() { check(stringify!($id)); })*
    };
}

models!(
    dyestuff2,
    insteval,
    pastes,
    penicillin,
    simulated_divemt_identified,
    simulated_divemt_intercepts,
    simulated_divemt_table5,
    simulated_empty_cell,
    sleepstudy_corr,
    sleepstudy_corr_ml,
    sleepstudy_missing,
    sleepstudy_uncorr,
);

/// Its terms overlap, so only the sum of their covariances is determined.
const OVER_PARAMETERISED: &str = "simulated_divemt_table5";

#[test]
fn no_linear_model_is_left_out() {
    let Some(folder) = reference_data("stats/models") else {
        return;
    };
    let mut found = BTreeSet::new();
    for entry in folder.read_dir().unwrap() {
        let model: Value = serde_json::from_str(&read_text(&entry.unwrap().path())).unwrap();
        if model["family"] == "gaussian" {
            found.insert(text(&model["id"]).to_owned());
        }
    }
    assert_eq!(Vec::from_iter(found), MODELS);
}

fn check(id: &str) {
    let Some(folder) = reference_data("stats") else {
        return;
    };
    let model = read_text(&folder.join(format!("models/{id}.json")));
    let model: Value = serde_json::from_str(&model).unwrap();
    let table = read_text(&folder.join(text(&model["data"])));
    let frame = read_frame(&table, &model["factor_levels"]);
    let method = match model["reml"].as_bool().unwrap() {
        true => Method::Reml,
        false => Method::Ml,
    };
    let formula = Formula::parse(text(&model["formula"])).unwrap();
    let fit = lmm::fit(&formula, &frame, method).unwrap();

    assert_eq!(fit.convergence, Convergence::Converged);
    assert_eq!(model["n_obs"], fit.n_obs);
    assert_eq!(fit.n_obs + fit.dropped_rows, table.lines().count() - 1);
    assert_eq!(model["n_params"], fit.n_params);
    assert_eq!(fit.dropped_columns, texts(&model["dropped_columns"]));
    near("loglik", fit.loglik, &model["loglik"], 1e-4);
    near("aic", fit.aic, &model["aic"], 2e-4);
    let sd = fit.residual_sd;
    near("residual sd", sd, &model["residual_sd"], 1e-3 * sd);
    check_fixed(&fit, list(&model["fixed"]));

    let determined = |entry: &&Value| id != OVER_PARAMETERISED || entry["group"] == "subject_id";
    assert_eq!(fit.random.len(), list(&model["random"]).len());
    for expected in list(&model["random"]).iter().filter(determined) {
        check_covariance(&fit, expected);
    }
    for expected in list(&model["blups"]).iter().filter(determined) {
        check_blups(&fit, expected);
    }
    if id != OVER_PARAMETERISED {
        assert_eq!(model["singular"], fit.singular);
    }
    for (group, expected) in model["total_cov"].as_object().into_iter().flatten() {
        check_total_covariance(&fit, group, expected);
    }
    if id == "simulated_divemt_identified" {
        check_contrast(&fit, &model["emmeans"][1]["pairwise"][2]);
    }
}

fn check_fixed(fit: &Fit, expected: &[Value]) {
    assert_eq!(fit.fixed.len(), expected.len());
    for (found, expected) in fit.fixed.iter().zip(expected) {
        let term = &found.term;
        assert_eq!(expected["term"], **term);
        near(term, found.estimate, &expected["estimate"], 1e-3 * found.se);
        near(term, found.se, &expected["se"], 1e-3 * found.se);
        near(term, found.df, &expected["df"], 5e-3 * found.df);
        let p = number(&expected["p"]);
        let is_close = (found.p - p).abs() <= 1e-4 || (found.p.ln() / p.ln() - 1.0).abs() <= 0.01;
        assert!(is_close, "{term}: p is {}, not {p}", found.p);
    }
}

/// The difference between two levels, neither of which is the reference.
fn check_contrast(fit: &Fit, expected: &Value) {
    assert_eq!(expected["contrast"], "pe1 - pe2");
    let weights = [("task_typepe1", 1.0), ("task_typepe2", -1.0)];
    let found = fit.contrast(&weights).unwrap();
    let tolerance = 1e-3 * found.se;
    near("contrast", found.estimate, &expected["estimate"], tolerance);
    near("its se", found.se, &expected["SE"], tolerance);
    near("its df", found.df, &expected["df"], 5e-3 * found.df);
}

fn check_covariance(fit: &Fit, expected: &Value) {
    let group = text(&expected["group"]);
    let names = texts(&expected["terms"]);
    let term = terms_of(fit, group).find(|t| t.terms == names).unwrap();
    for row in 0..names.len() {
        let tolerance = 1e-3 * term.sd(row).max(fit.residual_sd);
        near(group, term.sd(row), &expected["sd"][row], tolerance);
        for column in 0..row {
            let correlation = term.correlation(row, column).unwrap();
            near(group, correlation, &expected["corr"][row][column], 0.005);
        }
    }
}

fn check_blups(fit: &Fit, expected: &Value) {
    let group = text(&expected["group"]);
    for (column, name) in texts(&expected["terms"]).into_iter().enumerate() {
        let (term, effect) = terms_of(fit, group)
            .find_map(|term| Some((term, term.terms.iter().position(|t| t == name)?)))
            .unwrap();
        assert_eq!(expected["n_levels"], term.levels.len());
        for (level, label) in texts(&expected["levels"]).into_iter().enumerate() {
            assert_eq!(term.levels[level], label);
            // Where the variance is zero, lme4 leaves rounding error.
            let (found, tolerance) = (term.blups[level][effect], 0.005 * term.sd(effect) + 1e-12);
            near(label, found, &expected["values"][level][column], tolerance);
        }
    }
}

/// An intercept's variance counts towards every entry.
fn check_total_covariance(fit: &Fit, group: &str, expected: &Value) {
    for row in 0..3 {
        for column in 0..3 {
            let share = |term: &RandomTerm| match term.terms.len() {
                1 => term.covariance[0][0],
                _ => term.covariance[row][column],
            };
            let total = terms_of(fit, group).map(share).sum();
            near(group, total, &expected[row][column], 1e-4);
        }
    }
}

fn terms_of<'a>(fit: &'a Fit, group: &'a str) -> impl Iterator<Item = &'a RandomTerm> {
    fit.random.iter().filter(move |term| term.group == group)
}

/// The tables have no quoted fields, and an empty field is missing.
fn read_frame(table: &str, factor_levels: &Value) -> Frame {
    let rows: Vec<Vec<&str>> = table.lines().map(|l| l.split(',').collect()).collect();
    let mut frame = Frame::new();
    for (column, &name) in rows[0].iter().enumerate() {
        let fields = rows[1..].iter().map(|row| row[column]);
        let fields = fields.map(|field| Some(field).filter(|field| !field.is_empty()));
        let numbers: Result<Vec<Option<f64>>, _> = fields
            .clone()
            .map(|f| f.map(str::parse).transpose())
            .collect();
        frame = match (factor_levels.get(name), numbers) {
            (Some(levels), _) => {
                frame.with_factor(name, Factor::with_levels(fields, texts(levels)).unwrap())
            }
            (None, Ok(numbers)) => frame.with_numeric(name, numbers),
            (None, Err(_)) => frame.with_factor(name, Factor::from_labels(fields)),
        };
    }
    frame
}

#[track_caller]
fn near(what: &str, found: f64, expected: &Value, tolerance: f64) {
    let is_near = (found - number(expected)).abs() <= tolerance;
    assert!(is_near, "{what}: {found}, not {expected} ± {tolerance}");
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn texts(value: &Value) -> Vec<&str> {
    list(value).iter().map(text).collect()
}
