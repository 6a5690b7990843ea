//! Real files of Trados, Qualitivity, memoQ, Phrase and Translog-II.
//!
//! The expected values are those of the data's `SOURCES.tsv`.

use std::path::Path;

use postedit_testkit::reference_data;
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_near};

fn segments(path: &Path) -> Vec<Value> {
    let mut converted = Sandbox::new().json(&["convert", path.to_str().unwrap()]);
    serde_json::from_value(converted["segments"].take()).unwrap()
}

fn count(rows: &[Value], column: &str, value: impl Into<Value>) -> usize {
    let value = value.into();
    rows.iter().filter(|it| it[column] == value).count()
}

fn sum<'a>(rows: impl IntoIterator<Item = &'a Value>, column: &str) -> f64 {
    let total: f64 = rows.into_iter().filter_map(|it| it[column].as_f64()).sum();
    (total * 1000.0).round() / 1000.0
}

#[test]
fn bilingual_files_give_their_segments_origins_locks_and_times() {
    let Some(folder) = reference_data("cat") else {
        return;
    };
    let check =
        |file: &str, (all, locked, seconds): (usize, usize, f64), origins: &[(&str, usize)]| {
            let rows = segments(&folder.join(file));
            assert_eq!(
                (rows.len(), count(&rows, "locked", 1), sum(&rows, "seconds")),
                (all, locked, seconds),
                "{file}"
            );
            for &(origin, expected) in origins {
                assert_eq!(count(&rows, "origin", origin), expected, "{file} {origin}");
            }
            rows
        };
    let revision = check(
        "phrase_revision-2.mxliff",
        (107, 0, 6129.538),
        &[("typed", 0), ("mt", 0)],
    );
    assert_eq!(
        revision
            .iter()
            .filter(|it| it["seconds"].as_f64() > Some(0.0))
            .count(),
        100
    );
    // The others are markers between documents, whose target is their source.
    assert!(
        revision
            .iter()
            .all(|it| it["origin"] == "revision" || it["source"] == it["target"])
    );
    check(
        "phrase_pretranslated.mxliff",
        (12, 0, 78.058),
        &[("mt", 12)],
    );
    // 241,103 ms with a name, and 15,708 without.
    check("memoq_timed.mqxlz", (16, 1, 256.811), &[]);
    check(
        "trados_mt_stamps.sdlxliff",
        (8, 2, 0.0),
        &[("mt", 6), ("copied", 2)],
    );
    check(
        "trados_edited.sdlxliff",
        (6, 0, 0.0),
        &[("typed", 3), ("propagated", 2), ("tm", 1)],
    );
    check("trados_locked_content.sdlxliff", (1, 0, 0.0), &[("tm", 1)]);
    let package = check("trados_package.sdlppx", (8, 0, 0.0), &[]);
    for lang in ["fr-CA", "pl-PL"] {
        assert_eq!(count(&package, "target_lang", lang), 4);
        assert_eq!(
            sum(
                package.iter().filter(|it| it["target_lang"] == lang),
                "source_words"
            ),
            20.0
        );
    }
}

#[test]
fn each_tools_file_gives_the_day_of_the_work() {
    let Some(folder) = reference_data("cat") else {
        return;
    };
    for (file, day, rows) in [
        ("phrase_pretranslated.mxliff", "2023-11-29", 12),
        ("trados_mt_stamps.sdlxliff", "2020-02-25", 8),
        ("memoq_timed.mqxlz", "2016-05-04", 16),
    ] {
        assert_eq!(
            count(&segments(&folder.join(file)), "date", day),
            rows,
            "{file}"
        );
    }
    let visited = segments(&folder.join("qualitivity.xlsx"));
    let is_in_2022 = |row: &Value| {
        row["date"]
            .as_str()
            .is_some_and(|day| day.starts_with("2022-"))
    };
    assert!(visited.iter().all(is_in_2022));
}

#[test]
fn qualitivitys_visits_add_up_by_document_paragraph_and_segment() {
    let Some(file) = reference_data("cat/qualitivity.xlsx") else {
        return;
    };
    let rows = segments(&file);
    assert_eq!((rows.len(), count(&rows, "origin", "revision")), (205, 205));
    assert!(rows.iter().all(|it| it["before_changes"] == it["target"]));
    for (document, visits, segments, seconds) in [
        ("abstracts_mbart_comet_eval_sdl", 201.0, 72, 24_397.25),
        (
            "abstracts_mbart_finetuned_comet_eval_sdl",
            144.0,
            66,
            15_658.018,
        ),
        ("abstracts_source-reference", 173.0, 66, 18_592.717),
    ] {
        let own: Vec<_> = (rows
            .iter()
            .filter(|it| it["document"] == format!("{document}.xlsx.sdlxliff")))
        .collect();
        // These counts leave out the paragraph, and come to 204.
        let numbers = own
            .iter()
            .map(|it| it["segment"].as_str().unwrap().rsplit(':').next());
        assert_eq!(
            std::collections::HashSet::<_>::from_iter(numbers).len(),
            segments,
            "{document}"
        );
        assert_eq!(
            (sum(own.clone(), "num_annotations"), sum(own, "seconds")),
            (visits, seconds),
            "{document}"
        );
    }
    let sources: std::collections::HashMap<_, _> =
        rows.iter().map(|it| (it["source"].as_str(), it)).collect();
    assert_eq!(
        (sources.len(), sum(sources.into_values(), "source_words")),
        (75, 1853.0)
    );
}

#[test]
fn monolingual_editing_is_no_part_of_a_translog_studys_saving() {
    let Some(folder) = reference_data("cat/translog-hf12") else {
        return;
    };
    let rows = segments(&folder);
    assert_eq!(
        [
            count(&rows, "condition", "ht"),
            count(&rows, "condition", "pe"),
            count(&rows, "origin", "monolingual-editing")
        ],
        [12; 3]
    );
    let session = segments(&folder.join("P06_E4.xml.gz"));
    assert_eq!(
        (sum(&session, "seconds"), sum(&session, "k_total")),
        (1049.98, 721.0)
    );

    let findings = Sandbox::new().json(&["analyze", folder.to_str().unwrap()]);
    assert_near(
        &findings["comparisons"][0]["time_saved"]["estimate"],
        0.34,
        0.005,
    );
    assert!(findings["own_work"].is_null());
    assert_eq!(
        count(
            findings["excluded"].as_array().unwrap(),
            "reason",
            "monolingual-editing"
        ),
        12
    );
}

#[test]
fn files_that_are_named_twice_count_once() {
    let Some(folder) = reference_data("cat") else {
        return;
    };
    for name in [
        "qualitivity.xlsx",
        "trados_package.sdlppx",
        "memoq_timed.mqxlz",
        "translog-hf12",
    ] {
        let path = folder.join(name);
        let (path, sandbox) = (path.to_str().unwrap(), Sandbox::new());
        let (once, twice) = (
            sandbox.json(&["analyze", path]),
            sandbox.json(&["analyze", path, path]),
        );
        for field in ["scope", "own_work", "data_hash"] {
            assert_eq!(twice[field], once[field], "{name}: {field}");
        }
    }
}
