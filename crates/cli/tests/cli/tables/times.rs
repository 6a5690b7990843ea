//! How times are written, and in which unit.

use super::{Work, refused, saves_a_quarter, table};
use crate::sandbox::Sandbox;

#[test]
fn a_stopwatchs_columns_make_one_time() {
    let cells = |it: &Work| format!("0,{},{}", it.seconds / 60, it.seconds % 60);
    saves_a_quarter(&table("hours,minutes,seconds", cells), &[]);
    let sandbox = table("Stunden,Minuten,Sekunden", cells);
    saves_a_quarter(&sandbox, &["--column", "seconds=Sekunden"]);
}

#[test]
fn a_clocks_reading_with_a_point_is_no_decimal() {
    let sandbox = table("minutes", |it| {
        format!("{}.{:02}", it.seconds / 60, it.seconds % 60)
    });
    refused(&sandbox, &["fraction of .60", "--time-unit m.ss"]);
    saves_a_quarter(&sandbox, &["--time-unit", "m.ss"]);
    saves_a_quarter(
        &table("minutes", |it| format!("{:.5}", it.seconds as f64 / 60.0)),
        &[],
    );
}

#[test]
fn times_that_are_too_coarse_or_too_slow_are_refused() {
    refused(
        &table("minutes", |it| it.seconds.div_ceil(60).to_string()),
        &["whole minutes"],
    );
    let sandbox = table("seconds", |it| format!("{}000", it.seconds));
    refused(&sandbox, &["no human pace", "--time-unit"]);
    saves_a_quarter(&sandbox, &["--time-unit", "ms"]);
}

#[test]
fn a_stated_unit_is_believed() {
    let with_a_glancer = |header, factor: f64| {
        table(header, |it| match (it.person, it.is_post_edit) {
            (3, true) => format!("{:.2}", it.words as f64 * factor),
            _ => it.seconds.to_string(),
        })
    };
    with_a_glancer("seconds", 0.2).json(&["analyze", "a.csv"]);
    for sandbox in [with_a_glancer("time", 0.2), with_a_glancer("seconds", 0.08)] {
        refused(&sandbox, &["in one unit"]);
        sandbox.json(&["analyze", "a.csv", "--time-unit", "s"]);
    }
}

#[test]
fn minutes_are_not_lost_under_another_header() {
    let cells = |it: &Work| format!("{},{}", it.seconds / 60, it.seconds % 60);
    saves_a_quarter(&table("m,seconds", cells), &[]);
    saves_a_quarter(&table("분,초", cells), &["--column", "seconds=초"]);
    let by_length = |it: &Work| {
        let seconds = it.words * (4 + it.person) + it.segment;
        format!("{},{}", seconds / 60, seconds % 60)
    };
    refused(
        &table("perc,seconds", by_length),
        &["\"perc\"", "never reach 60"],
    );
    let rated = |it: &Work| format!("{},{}", 1 + it.segment, it.seconds as f64 / 5.5);
    saves_a_quarter(&table("fluency,seconds", rated), &[]);
}

#[test]
fn each_row_may_name_its_unit() {
    let with = |minutes: &'static str| {
        table("time,unit", move |it| match (it.is_post_edit, it.segment) {
            (true, 0) => format!("{},{minutes}", it.seconds as f64 / 60.0),
            _ => format!("{},s", it.seconds),
        })
    };
    saves_a_quarter(&with("Min."), &[]);
    refused(&with("perc"), &["\"perc\"", "no unit of time"]);
}

#[test]
fn the_time_of_day_and_weekly_hours_are_no_rivals() {
    let cells = |it: &Work| {
        let (hour, minute) = (9 + it.document, 10 + 5 * it.segment);
        format!("{},{hour}:{minute},{}", it.seconds, 20 + 5 * it.person)
    };
    saves_a_quarter(&table("seconds,time,hours", cells), &[]);
}

/// Four people's times for six whole documents of 100 words.
fn documents(header: &str, time: impl Fn(usize, bool) -> String) -> Sandbox {
    let row = |it: usize| {
        let (person, document) = (it / 6, it % 6);
        let is_post_edit = (person + document) % 2 == 1;
        let condition = if is_post_edit { "pe" } else { "ht" };
        format!(
            "p{person},d{document},{condition},100,{}\n",
            time(it, is_post_edit)
        )
    };
    let rows: String = (0..24).map(row).collect();
    Sandbox::new().with(
        "a.csv",
        format!("participant,document,condition,words,{header}\n{rows}"),
    )
}

#[test]
fn whole_documents_may_have_round_times_and_stated_hours_are_decimals() {
    let round = documents("minutes", |_, is_post_edit| {
        if is_post_edit { "15" } else { "20" }.into()
    });
    saves_a_quarter(&round, &[]);
    let hours = documents("hours", |row, _| format!("1.{}", 10 + row));
    refused(&hours, &["h.mm"]);
    hours.json(&["analyze", "a.csv", "--time-unit", "h"]);
}

#[test]
fn only_units_that_give_a_human_pace_are_offered() {
    let clock = documents("time", |row, _| format!("0:{}", 10 + row % 7));
    let message = clock.refusal(&["analyze", "a.csv"]);
    assert!(message.trim_end().ends_with("--time-unit h"), "{message}");
    let reading = |it: &Work| format!("{}.{:02}", it.seconds / 60, it.seconds % 60);
    refused(
        &table("time", reading),
        &["--time-unit m.ss if 1.30 means 1:30, or pass --time-unit min"],
    );
    saves_a_quarter(&table("Time (mm.ss)", reading), &[]);
}
