//! Tables with a row for each job, as freelancers and agencies keep them. All are simulated.

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_near};

const HEADER: &str = "translator,language,job,origin,Match %,words,minutes,date\n";

/// Twelve jobs in each month. A word takes 10 s from scratch, 5 s as a match, and with MT 7 s until April and then 9.8.
fn months(months: std::ops::RangeInclusive<usize>) -> String {
    let mut table = HEADER.to_owned();
    for (month, job) in months.flat_map(|month| (0..12).map(move |job| (month, job))) {
        let with_mt = if month <= 4 { 7.0 } else { 9.8 };
        let parts = [
            ("typed,", 900, 10.0),
            ("mt,", 3700, with_mt),
            ("tm,90%", 500, 5.0),
            ("tm,100%", 500, 5.0),
        ];
        for (part, (origin, words, pace)) in parts.into_iter().enumerate() {
            let noise = 0.95 + ((month * 7 + job * 5 + part * part * job) % 11) as f64 / 100.0;
            let minutes = f64::from(words) * pace * noise / 60.0;
            let (who, day) = (job % 4, 13 + job);
            table += &format!(
                "T{who},de-DE,j{month}-{job},{origin},{words},{minutes:.3},{day}/{month}/2027\n"
            );
        }
    }
    table
}

fn tracked(files: &[String], more: &str) -> Value {
    let (sandbox, words) = with(files, more);
    sandbox.json(&Vec::from_iter(words.split_whitespace()))
}

fn refusal(files: &[String], more: &str) -> String {
    let (sandbox, words) = with(files, more);
    sandbox.refusal(&Vec::from_iter(words.split_whitespace()))
}

fn with(files: &[String], more: &str) -> (Sandbox, String) {
    let add = |sandbox: Sandbox, (number, file)| sandbox.with(&format!("jobs/{number}.csv"), file);
    (
        files.iter().enumerate().fold(Sandbox::new(), add),
        format!("analyze jobs {more}"),
    )
}

fn has_caveat(found: &Value, id: &str) -> bool {
    (found["caveats"].as_array().unwrap().iter()).any(|caveat| caveat["id"] == id)
}

const MONTHLY: &str = "--randomised --over-time date";

#[test]
fn a_jobs_typed_and_post_edited_words_are_two_texts_and_its_matches_have_their_bands() {
    let found = tracked(&[months(1..=4)], MONTHLY);
    assert_near(
        &found["comparisons"][0]["time_saved"]["estimate"],
        0.3,
        0.01,
    );
    assert!(found["comparisons"][0]["withheld"].is_null());
    let bands = found["rate_card"].as_array().unwrap().iter();
    assert_eq!(
        bands
            .filter(|line| line["origin"] == "tm" && line["band"].is_string())
            .count(),
        2
    );
}

#[test]
fn a_later_export_adds_only_its_new_jobs_and_a_corrected_one_is_refused() {
    let whole = tracked(&[months(1..=3)], "");
    let twice = tracked(&[months(1..=2).replace(",j1-", ",J1-"), months(1..=3)], "");
    assert_eq!(twice["scope"], whole["scope"]);
    assert_eq!(twice["rate_card"], whole["rate_card"]);

    let corrected = months(1..=2).replacen(",900,1", ",900,2", 1);
    assert!(refusal(&[months(1..=2), corrected], "").contains("versions of one table"));
}

#[test]
fn no_grouping_and_no_spelling_hides_a_fall() {
    let (before, after) = (months(1..=4), months(5..=6));
    for (later, more) in [
        (after.clone(), ""),
        (after.clone(), "--by job"),
        (after.clone(), "--by translator"),
        (after.replace("de-DE", "German"), ""),
        (after.replace(",date", ",Delivery date"), ""),
    ] {
        let found = tracked(&[before.clone(), later], &format!("{MONTHLY} {more}"));
        assert_eq!(found["changes"][0]["period"], "2027-05", "{more}");
        assert_eq!(found["advice"].as_array().unwrap().len(), 1);
        assert!(found["advice"][0]["discount"].is_null(), "{more}");
    }
    let undated = tracked(&[before, after.replace(",date", ",when")], MONTHLY);
    assert!(has_caveat(&undated, "undated"));
}

#[test]
fn one_files_order_of_day_and_month_is_not_forced_on_another() {
    let early = |month_first: bool| {
        (13..25).fold(months(5..=5), |table, day| {
            let [first, second] = if month_first {
                [5, day - 12]
            } else {
                [day - 12, 5]
            };
            table.replace(&format!(",{day}/5/"), &format!(",{first}/{second}/"))
        })
    };
    assert!(refusal(&[months(1..=4), early(true)], MONTHLY).contains("the day or with the month"));
    assert_eq!(
        tracked(&[months(1..=4), early(false)], MONTHLY)["changes"][0]["period"],
        "2027-05"
    );
}

#[test]
fn a_grid_that_leaves_mt_out_pays_the_offer_for_it() {
    let sandbox = Sandbox::new()
        .with("a.csv", months(1..=2))
        .with("grid.csv", "origin,from,to,pay\ntm,,,50%\n");
    let found = sandbox.json(&["analyze", "a.csv", "--grid", "grid.csv", "--offer", "35%"]);
    assert_near(
        &found["grid"]["share_paid"],
        (900.0 + 0.65 * 3700.0 + 500.0) / 5600.0,
        1e-9,
    );
}

fn own(header: &str, times: [&str; 4]) -> [String; 1] {
    let row = |job: usize| format!("j{job},{},1000,{}\n", ["typed", "mt"][job % 2], times[job]);
    [format!("job,origin,words,{header}\n") + &String::from_iter((0..4).map(row))]
}

#[test]
fn hours_that_may_be_a_clocks_reading_are_refused_unless_the_header_says() {
    let times = ["3.20", "2.40", "3.15", "2.30"];
    assert!(refusal(&own("hours", times), "").contains("clock's reading"));
    for header in ["decimal hours", "Hours (decimal)"] {
        assert_near(
            &tracked(&own(header, times), "")["scope"]["seconds"],
            11.05 * 3600.0,
            1e-6,
        );
    }
    tracked(&own("hours", ["3.25", "2.5", "3", "2.2"]), "");
}

#[test]
fn too_few_jobs_are_not_called_randomised_and_doubtful_times_are_named() {
    let found = tracked(&own("minutes", ["170", "120", "180", "125"]), "");
    assert!(
        found["rate_card"]
            .as_array()
            .unwrap()
            .iter()
            .all(|line| line["randomised"] == false)
    );
    assert!(!has_caveat(&found, "untimed-jobs") && !has_caveat(&found, "unusual-speed"));
    assert!(has_caveat(
        &tracked(&own("minutes", ["170", "120", "180", ""]), ""),
        "untimed-jobs"
    ));
    assert!(has_caveat(
        &tracked(&own("minutes", ["170", "8", "180", "9"]), ""),
        "unusual-speed"
    ));
    assert!(has_caveat(
        &tracked(&own("minutes", ["1700", "1250", "1800", "1300"]), ""),
        "unusual-speed"
    ));
    let [short] = own("seconds", ["170", "120", "180", "125"]);
    assert!(has_caveat(
        &tracked(&[short.replace(",1000,", ",20,")], ""),
        "little-work"
    ));
}

#[test]
fn a_list_of_jobs_is_told_the_one_column_that_it_lacks() {
    for (header, wanted) in [
        ("job,MT?", "origin; add"),
        ("client,origin", "document; add"),
    ] {
        let table = format!("{header},words,hours\na,mt,1000,2\n");
        assert!(refusal(&[table], "").contains(wanted), "{header}");
    }
}
