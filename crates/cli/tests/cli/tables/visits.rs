//! Rows that repeat: further visits to a segment, and copies.

use serde_json::json;

use super::{Work, job, refused, saves_a_quarter, study};
use crate::sandbox::{Sandbox, rows};

#[test]
fn visits_are_added_up_and_listed() {
    let visits = |it: &Work| match it.is_post_edit {
        true => vec![(it.seconds - 4).to_string(), "4".into()],
        false => vec![it.seconds.to_string()],
    };
    let sandbox = Sandbox::new().with("a.csv", study("seconds", visits));
    let found = saves_a_quarter(&sandbox, &["--out", "out"]);
    assert_eq!(
        (&found["rows"]["read"], &found["excluded"]),
        (&json!(120), &json!([]))
    );
    let summed = rows(&sandbox.read("out/summed.csv"), b',');
    assert_eq!((summed.len(), &*summed[0]["visits"]), (40, "2"));
    assert!(
        sandbox
            .read("out/report.html")
            .contains("80 rows make 40 segments")
    );
}

#[test]
fn a_sentence_that_everyone_meets_twice_is_no_visit() {
    let twice = |it: &Work| match (it.document, it.segment) {
        (0, 0) => vec![it.seconds.to_string(), (2 * it.seconds).to_string()],
        _ => vec![it.seconds.to_string()],
    };
    let sandbox = Sandbox::new().with("a.csv", study("seconds", twice));
    assert_eq!(sandbox.json(&["analyze", "a.csv"])["rows"]["used"], 84);
}

#[test]
fn a_renamed_copy_adds_no_translators() {
    let original = study("seconds", |it| vec![it.seconds.to_string()]);
    let sandbox = Sandbox::new()
        .with("b.csv", original.replace("\np", "\ntranslator "))
        .with("a.csv", original);
    let found = saves_a_quarter(&sandbox, &["b.csv"]);
    assert_eq!(found["scope"]["participants"], 4);
    assert_eq!(found["excluded"][79]["reason"], "copy");
}

/// The study's post-editing in two rows each, with these cells after the time.
fn in_two_rows(header: &str, times: fn(usize) -> [usize; 2], cells: [&str; 2]) -> String {
    study(&format!("seconds,{header}"), |it| match it.is_post_edit {
        true => Vec::from_iter((0..2).map(|n| format!("{},{}", times(it.seconds)[n], cells[n]))),
        false => vec![format!("{},{}", it.seconds, cells[0])],
    })
}

/// A log of visits with a running `id`, and the segment's number or its text under `header`.
fn with_row_ids(header: &str, is_second_pass: bool) -> Sandbox {
    let mut visits = rows(&in_two_rows("visit", |all| [all - 4, 4], ["1", "2"]), b',');
    visits.sort_by_key(|row| is_second_pass && row["visit"] == "2");
    let mut table = format!("id,participant,document,condition,words,seconds,{header}\n");
    for (id, row) in visits.iter().enumerate() {
        let cells =
            ["participant", "document", "condition", "words", "seconds"].map(|it| &*row[it]);
        let last = match header {
            "source" => "word ".repeat(row["words"].parse().unwrap()),
            _ => row["segment"].clone(),
        };
        table += &format!("{id},{},{last}\n", cells.join(","));
    }
    Sandbox::new().with("a.csv", table)
}

#[test]
fn a_running_id_does_not_hide_visits() {
    assert_eq!(
        saves_a_quarter(&with_row_ids("source", false), &[])["rows"]["used"],
        80
    );
    let sandbox = with_row_ids("source", true);
    refused(&sandbox, &["may be visits", "--column segment=id"]);
    sandbox.json(&["analyze", "a.csv", "--column", "segment=id"]);
    let sandbox = with_row_ids("Sentence Nr", true);
    refused(
        &sandbox,
        &["\"Sentence Nr\"", "--column 'segment=Sentence Nr'"],
    );
    saves_a_quarter(&sandbox, &["--column", "segment=Sentence Nr"]);
    let sandbox = job("seconds,id", |it| format!("18,{it}"));
    let said = sandbox.run(&["analyze", "a.csv"]).stderr;
    assert!(said.contains("segment from “id”"), "{said}");
}

#[test]
fn a_later_visit_needs_no_condition() {
    let visits = in_two_rows("note", |all| [all - 4, 4], ["", "again"]);
    let blank = |line: &str| match line.ends_with("again") {
        true => line.replace(",pe,", ",,") + "\n",
        false => format!("{line}\n"),
    };
    let table: String = visits.lines().map(blank).collect();
    saves_a_quarter(&Sandbox::new().with("a.csv", table), &[]);
}

#[test]
fn running_totals_are_found_with_the_newest_first() {
    let sandbox = |table| Sandbox::new().with("a.csv", table);
    for (column, [newer, older]) in [
        ("Saved at", ["2026-03-02 09:00:00", "2026-03-01 17:30:00"]),
        ("timestamp", ["1772442000", "1772386200"]),
        ("date", ["14.03.2026", "13.03.2026"]),
        (
            "Last edited (UTC)",
            ["3/14/2026 1:05 PM", "3/14/2026 9:05 AM"],
        ),
        ("Modified", ["46304.198611", "46304.190972"]),
        (
            "date,saved_at",
            ["2026-03-14,10:05:00", "2026-03-14,09:59:00"],
        ),
        (
            "saved_at",
            ["2026-10-25T02:04:00+01:00", "2026-10-25T02:57:00+02:00"],
        ),
        (
            "saved_at",
            ["2026-02-28T20:00:00-05:00", "2026-03-01T09:00:00+09:00"],
        ),
        ("changedate", ["20260314T100500Z", "20260314T095900Z"]),
        ("Date", ["14/03/2026 10h05", "14/03/2026 9h59"]),
        ("Date,Time", ["14/03/2026,10 h 05", "14/03/2026,9h59"]),
        ("Muokattu", ["14.3.2026 10.05.00", "14.3.2026 9.59.00"]),
        ("Date,Time of day", ["2026-03-14,10:05", "2026-03-14,9:59"]),
        ("Date,Time of day", ["2026-03-14,9:00", "2026-03-13,17:30"]),
    ] {
        let totals = in_two_rows(column, |all| [all, all - 4], [newer, older]);
        refused(&sandbox(totals), &["running totals"]);
        let visits = in_two_rows(column, |all| [all - 4, 4], [older, newer]);
        saves_a_quarter(&sandbox(visits), &[]);
        let newest_first = in_two_rows(column, |all| [4, all - 4], [newer, older]);
        saves_a_quarter(&sandbox(newest_first), &[]);
    }
}

#[test]
fn dates_that_cannot_be_read_are_named() {
    for cells in [
        ["6 Oct", "5 Oct"],
        ["Oct 01", "Sep 30"],
        ["06.10.", "05.10."],
        ["6 października 2026", "5 października 2026"],
    ] {
        let totals = in_two_rows("Date", |all| [all, all - 4], cells);
        let sandbox = Sandbox::new().with("a.csv", totals);
        refused(&sandbox, &["\"Date\"", cells[0], "as a date"]);
    }
    for (column, cells) in [
        ("Last modified", ["6 Oct", "5 Oct"]),
        ("Zapisano", ["6 paź 9:00", "5 paź 17:30"]),
    ] {
        let visits = in_two_rows(column, |all| [4, all - 4], cells);
        refused(
            &Sandbox::new().with("a.csv", visits),
            &[column, "as a date"],
        );
    }
    let by_job = |dates: [&str; 2]| {
        let table = study("seconds,date", |it| {
            let row = |seconds| format!("{seconds},{}", dates[it.document % 2]);
            [it.seconds - 4, 4].map(row).into()
        });
        Sandbox::new().with("a.csv", table)
    };
    refused(&by_job(["6 Oct", "5 Oct"]), &["as a date"]);
    saves_a_quarter(&by_job(["Mar-27", "Apr-27"]), &[]);
}

#[test]
fn other_dates_leave_visits_as_they_stand() {
    for (column, cells) in [
        ("timestamp", ["17:30", "09:00"]),
        ("TM match date", ["2025-06-01 10:00", "2021-06-01 10:00"]),
        ("Deadline", ["2026-04-02", "2026-04-01"]),
        ("Data", ["14 kB", "12 kB"]),
        ("Due date", ["2 Apr", "1 Apr"]),
        ("Modified by", ["maria2", "maria1"]),
        ("Date", ["6 Oct", "6 Oct"]),
        ("Tool version", ["11.1.20", "10.2.14"]),
        ("date,Idle time", ["2026-03-14,2:10", "2026-03-14,0:05"]),
    ] {
        // In reverse, they would be refused as running totals.
        let visits = in_two_rows(column, |all| [all - 4, 4], cells);
        saves_a_quarter(&Sandbox::new().with("a.csv", visits), &[]);
    }
}

#[test]
fn rows_of_one_day_run_as_the_days_do() {
    let dated = |day: fn(&Work) -> usize, times: fn(usize) -> [usize; 2]| {
        study("seconds,date", |it| {
            let row = |seconds| format!("{seconds},2026-03-{}", day(it));
            times(it.seconds).map(row).into()
        })
    };
    let totals = dated(|it| 10 + 4 * it.person + it.document, |all| [all - 4, all]);
    let mut lines = Vec::from_iter(totals.lines());
    lines[1..].reverse();
    refused(
        &Sandbox::new().with("a.csv", lines.join("\n")),
        &["running totals"],
    );
    let newest_job_first = dated(|it| 28 - 4 * it.person - it.document, |all| [all - 4, 4]);
    saves_a_quarter(&Sandbox::new().with("a.csv", newest_job_first), &[]);
}

#[test]
fn stages_and_running_totals_are_not_added_up() {
    let sandbox = |table| Sandbox::new().with("a.csv", table);
    let stages = in_two_rows("Phase", |all| [all, 9], ["draft", "proofreading"]);
    refused(&sandbox(stages), &["\"Phase\"", "another kind of work"]);
    for column in ["autosave", "timestamp", "note"] {
        let totals = in_two_rows(column, |all| [all - 4, all], ["1", "2"]);
        refused(&sandbox(totals), &["running totals", "\"visit\""]);
    }
    let totals = in_two_rows("note", |all| [all - 4, all], ["1", "2"]);
    let mut lines = Vec::from_iter(totals.lines());
    let second = lines.iter().position(|line| line.ends_with(",2")).unwrap();
    lines.swap(second - 1, second);
    refused(&sandbox(lines.join("\n")), &["running totals"]);
    let again = totals.lines().skip(1).take(totals.lines().count() / 4);
    let with_copies = Vec::from_iter(totals.lines().chain(again)).join("\n");
    refused(&sandbox(with_copies), &["running totals"]);
    let rising_visits = in_two_rows("Visit", |all| [4, all - 4], ["1", "2"]);
    saves_a_quarter(&sandbox(rising_visits), &[]);
    let visits = in_two_rows("saved", |all| [all - 4, 4], ["Monday", "Tuesday"]);
    saves_a_quarter(&sandbox(visits), &[]);
}

#[test]
fn numbered_visits_may_take_equal_times() {
    let halves = |it: &Work| match it.is_post_edit {
        true => Vec::from_iter([1, 2].map(|n| format!("{},{n}", it.seconds as f64 / 2.0))),
        false => vec![format!("{},1", it.seconds)],
    };
    saves_a_quarter(
        &Sandbox::new().with("a.csv", study("seconds,Visit no", halves)),
        &[],
    );
}

#[test]
fn rows_with_their_own_ids_and_one_text_throughout_are_no_visits() {
    let mut table = "document,id,participant,condition,seconds,source\n".to_owned();
    table.extend((0..96).map(|id| {
        let (person, document) = (id / 24, id / 6 % 4);
        let (condition, seconds) = [("ht", 60), ("pe", 36)][(person + document) % 2];
        let seconds = seconds + id % 5;
        format!("{document},{id},{person},{condition},{seconds},Some text to be filled in\n")
    }));
    let found = Sandbox::new()
        .with("a.csv", table)
        .json(&["analyze", "a.csv"]);
    assert_eq!(found["input"]["summed_visits"], serde_json::json!([]));
    assert_eq!(found["rows"]["used"], 96);
}
