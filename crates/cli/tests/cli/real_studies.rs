//! Real studies give the savings that were computed for them independently, in R and pandas.

use postedit_analysis::Options;
use postedit_testkit::{read_text, reference_data};
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_near, rows};

fn analyzed(study: &str) -> Option<Value> {
    let folder = reference_data(&format!("studies/{study}"))?;
    Some(Sandbox::new().json(&["analyze", folder.to_str().unwrap(), "--out", "out"]))
}

/// The reference figures are for a plain 45-minute cut, and given to a tenth of a point.
#[track_caller]
fn check_saving(comparison: &Value, expected: f64) {
    let rules = comparison["sensitivity"].as_array().unwrap();
    let plain_cut = rules.iter().find(|it| it["rule"] == "45-minutes").unwrap();
    assert_near(&plain_cut["estimate"], expected, 0.0006);
    assert_near(&comparison["time_saved"]["estimate"], expected, 0.02);
}

#[test]
fn green_saves_less_in_total_than_on_the_typical_segment() {
    let Some(found) = analyzed("green2013") else {
        return;
    };
    let overall = &found["comparisons"][0];
    assert_eq!(
        [&found["design"], &overall["verdict"]],
        ["matched", "saves-time"]
    );
    check_saving(overall, 0.202);
    assert_near(&overall["typical_segment_saved"]["estimate"], 0.282, 0.001);
}

/// Green's own tables count pauses between events of any kind, so only the times can be equal.
#[test]
fn greens_action_logs_give_the_rows_of_the_table() {
    let Some(folder) = reference_data("studies/green2013") else {
        return;
    };
    let converted = |name: &str| {
        rows(
            &Sandbox::new().stdout(&[
                "convert",
                folder.join(name).to_str().unwrap(),
                "--to",
                "csv",
            ]),
            b',',
        )
    };
    let (logs, table) = (
        [converted("ar"), converted("de")].concat(),
        converted("segments.csv.gz"),
    );
    let fields = |row: &std::collections::HashMap<String, String>| {
        [
            "participant",
            "document",
            "segment",
            "condition",
            "seconds",
            "source",
            "mt",
            "target",
        ]
        .map(|it| row[it].trim().to_owned())
    };
    let table: std::collections::HashSet<_> = table.iter().map(fields).collect();
    assert_eq!(logs.len(), 864);
    for row in &logs {
        assert!(table.contains(&fields(row)), "{:?}", fields(row));
    }
}

#[test]
fn greens_logs_show_how_the_work_went() {
    let Some(found) = analyzed("green2013") else {
        return;
    };
    assert_eq!(found["rows"]["read"], 1296);
    let [scratch, post_edit] = [0, 1].map(|it| &found["process"]["traces"][it]);
    let typing = |trace: &Value| trace["activities"][0]["per_segment"].as_f64().unwrap();
    assert!(typing(scratch) > 2.0 * typing(post_edit));
    assert!(
        post_edit["initial_pause_seconds"].as_f64() > scratch["initial_pause_seconds"].as_f64()
    );
    assert_eq!(found["process"]["hover_maps"].as_array().unwrap().len(), 5);
    assert_eq!(
        found["process"]["time_by_part"].as_array().unwrap().len(),
        10
    );
}

#[test]
fn torals_engines_both_save_time_and_tie() {
    let Some(found) = analyzed("toral2018") else {
        return;
    };
    check_saving(&found["comparisons"][0], 0.223);
    check_saving(&found["comparisons"][1], 0.245);
    assert!(found["engine_comparisons"][0]["faster"].is_null());
    assert_eq!(found["scope"]["documents"], 33);
}

#[test]
fn zouhars_interval_holds_zero() {
    let Some(found) = analyzed("zouhar2021") else {
        return;
    };
    // The folder also holds Phrase's files of the same work.
    assert_eq!(found["rows"]["read"], 1482);
    check_saving(&found["comparisons"][0], 0.186);
    assert_eq!(found["comparisons"][0]["verdict"], "undecided");
    assert_eq!(
        found["comparisons"][1]["adjusted_for"],
        "participant-and-text"
    );
}

#[test]
fn creamt_is_undecided_and_its_damaged_units_are_named() {
    let Some(found) = analyzed("creamt-ca") else {
        return;
    };
    assert_eq!(
        [&found["design"], &found["comparisons"][0]["verdict"]],
        ["matched", "undecided"]
    );
    let excluded = found["excluded"].as_array().unwrap().iter();
    let unit = |it: &Value| {
        format!(
            "{}-{}",
            it["document"].as_str().unwrap(),
            it["segment"].as_str().unwrap()
        )
    };
    let damaged: Value = excluded
        .filter(|it| it["reason"] == "overlapping-log")
        .map(unit)
        .collect();
    let expected = read_text(&reference_data("studies/creamt-ca/expected.json").unwrap());
    assert_eq!(
        damaged,
        serde_json::from_str::<Value>(&expected).unwrap()["recomputed"]["overlapping_log_units"]
    );
}

#[test]
fn divemts_warm_up_gets_no_verdict() {
    let Some(found) = analyzed("divemt") else {
        return;
    };
    assert_eq!(found["design"], "unmatched");
    let comparisons = found["comparisons"].as_array().unwrap();
    assert_eq!(comparisons.len(), 14);
    assert!(
        comparisons
            .iter()
            .all(|it| it["verdict"] == "undecided" && it["withheld"] == "too-few-documents")
    );
}

#[test]
fn pets_example_has_no_baseline() {
    let Some(found) = analyzed("pet-example") else {
        return;
    };
    assert_eq!(found["design"], "no-baseline");
    assert_eq!(found["comparisons"], serde_json::json!([]));
    assert_near(&found["conditions"][0]["seconds"], 5058.093, 1e-6);
}

#[test]
fn a_half_hour_break_in_any_of_greens_german_rows_moves_the_saving_by_under_a_point() {
    let Some(path) = reference_data("studies/green2013/segments.csv.gz") else {
        return;
    };
    let table = rows(&read_text(&path), b',');
    let segment = |row: &std::collections::HashMap<String, String>| postedit_core::Segment {
        participant: Some((*row["participant"]).into()),
        document: Some((*row["document"]).into()),
        segment: Some((*row["segment"]).into()),
        condition: Some((*row["condition"]).into()),
        seconds: row["seconds"].parse().ok(),
        source: Some(row["source"].clone()),
        ..Default::default()
    };
    let german: Vec<_> = table
        .iter()
        .filter(|it| it["target_lang"] == "de")
        .map(segment)
        .collect();
    let saving = |rows: &[_]| {
        postedit_analysis::analyze(rows, &Options::default())
            .unwrap()
            .comparisons[0]
            .time_saved
            .estimate
    };
    let clean = saving(&german);
    assert_eq!(german.len(), 432);
    for index in 0..german.len() {
        let mut rows = german.clone();
        *rows[index].seconds.as_mut().unwrap() += 1800.0;
        assert!((saving(&rows) - clean).abs() < 0.01, "row {index}");
    }
}

/// Simulated, but with the spread of a real study: its paces lie thirty times apart.
#[test]
fn a_study_of_divemts_shape_has_a_result_for_each_engine_and_language() {
    let Some(path) = reference_data("stats/csv/simulated_divemt.csv") else {
        return;
    };
    let found = Sandbox::new().json(&["analyze", path.to_str().unwrap()]);
    assert_eq!(found["comparisons"].as_array().unwrap().len(), 14);
    assert_eq!(found["comparisons"][0]["verdict"], "saves-time");
}
