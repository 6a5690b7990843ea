//! Real files of translators' tools, against what other readers found in them.

use std::collections::HashMap;

use postedit_testkit::{read_text, reference_data};
use serde_json::Value;

use crate::sandbox::{Sandbox, rows};

fn segments(path: &std::path::Path, flags: &[&str]) -> Vec<Value> {
    let arguments = [&["convert", path.to_str().unwrap()], flags].concat();
    serde_json::from_value(Sandbox::new().json(&arguments)["segments"].take()).unwrap()
}

fn tidy(text: &Value) -> String {
    text.as_str()
        .unwrap_or("")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// The expected values are from lxml and polib.
#[test]
fn every_sample_gives_its_languages_counts_and_first_text() {
    let Some(folder) = reference_data("formats") else {
        return;
    };
    let table = read_text(&folder.join("expected.tsv"));
    let mut wrong = Vec::new();
    for line in table.lines().skip(1) {
        let expected: Vec<_> = line.split('\t').collect();
        let rows = segments(&folder.join(expected[0]), &[]);
        let lang = |column| tidy(&rows[0][column]).to_lowercase();
        let translated = rows.iter().filter(|it| !it["target"].is_null()).count();
        let found = [
            lang("source_lang"),
            lang("target_lang"),
            rows.len().to_string(),
            translated.to_string(),
            tidy(&rows[0]["source"]),
        ];
        if found
            != [
                &*expected[1].to_lowercase(),
                &expected[2].to_lowercase(),
                expected[3],
                expected[4],
                expected[5],
            ]
        {
            wrong.push(format!("{line}\n{found:?}"));
        }
    }
    assert_eq!(table.lines().count() - 1, 57);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn trados_and_memoq_samples_give_their_origins_and_times() {
    let Some(folder) = reference_data("formats") else {
        return;
    };
    for (file, count) in [
        ("DE_CALC_PHASE1.xlsx.sdlxliff", 1058),
        ("test2_es.xlf", 12),
        ("QuotesSample.docx.sdlxliff", 6),
    ] {
        let rows = segments(&folder.join("sdlxliff").join(file), &[]);
        assert_eq!(
            rows.iter().filter(|it| it["origin"] == "mt").count(),
            count,
            "{file}"
        );
    }
    assert_eq!(
        segments(&folder.join("mqxliff/sampe_sch.xliff"), &[])[0]["seconds"],
        28.692
    );
}

#[test]
fn zouhars_phrase_files_give_the_authors_times_and_texts() {
    let Some(folder) = reference_data("studies/zouhar2021") else {
        return;
    };
    let key = |source: &Value, target: &Value, seconds: f64| {
        (
            tidy(source),
            tidy(target),
            (seconds * 1000.0).round() as i64,
        )
    };
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    for row in segments(&folder.join("mxliff"), &["--memory-is-mt"]) {
        let key = key(
            &row["source"],
            &row["target"],
            row["seconds"].as_f64().unwrap(),
        );
        found.entry(key).or_default().push(tidy(&row["mt"]));
    }
    let expected = rows(&read_text(&folder.join("segments.csv.gz")), b',');
    assert_eq!(expected.len(), 1482);
    // Each row of theirs uses up one of ours. The rest are markers between the documents.
    for row in expected {
        // Their table keeps Phrase's marks for joined segments and for formatting.
        let marks = [
            "{i>", "<i}", "{b>", "<b}", "{u>", "<u}", "{^>", "<^}", "{_>", "<_}",
        ];
        let plain = |text: String| marks.iter().fold(text, |text, mark| text.replace(mark, ""));
        let text = |column: &str| Value::from(plain(row[column].replace("{j}", " ")));
        let key = key(
            &text("source"),
            &text("target"),
            row["seconds"].parse().unwrap(),
        );
        let drafts = found.entry(key).or_default();
        let index = drafts.iter().position(|it| *it == tidy(&text("mt")));
        drafts.remove(index.unwrap_or_else(|| panic!("{row:?}")));
    }
}
