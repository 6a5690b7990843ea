//! Real PET logs give the fields that DivEMT's parser and tercom 0.7.25 give.

use postedit_testkit::{read_text, reference_data};

use crate::sandbox::{Sandbox, rows};

/// Columns of the expected tables that name a row, or that `convert` does not derive.
const NOT_COMPARED: [&str; 7] = [
    "unit_id",
    "id",
    "paragraph",
    "subject_id",
    "task_type",
    "translation_type",
    "replay_matches",
];

fn check(study: &str) {
    let Some(folder) = reference_data(study) else {
        return;
    };
    let converted = Sandbox::new().stdout(&["convert", folder.to_str().unwrap(), "--to", "csv"]);
    let (found, expected) = (
        rows(&converted, b','),
        rows(&read_text(&folder.join("expected_segments.tsv")), b'\t'),
    );
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        let unit = format!("{}-{}", found["document"], found["segment"]);
        assert!(expected.get("unit_id") == Some(&unit) || expected["id"] == found["segment"]);
        assert_eq!(
            [&found["participant"], &found["condition"]],
            [&expected["subject_id"], &expected["translation_type"]]
        );
        for (column, value) in expected
            .iter()
            .filter(|(it, _)| !NOT_COMPARED.contains(&it.as_str()))
        {
            // The expected BLEU and chrF are rounded.
            let rounded = |text: &str| text.parse().ok().map(|it: f64| format!("{it:.2}"));
            assert_eq!(rounded(&found[column]), rounded(value), "{unit}: {column}");
        }
    }
}

#[test]
fn creamt() {
    check("studies/creamt-ca");
}

#[test]
fn pets_own_example() {
    check("studies/pet-example");
}

#[test]
fn jobs_name_their_segments_unit_or_task() {
    let Some(folder) = reference_data("studies/pet-example") else {
        return;
    };
    for (job, segments) in [
        ("bigbang-ht.pej", 10),
        ("bigbang-pe.pej", 10),
        ("example-job.pej", 50),
    ] {
        let found = Sandbox::new().json(&["convert", folder.join(job).to_str().unwrap()]);
        assert_eq!(found["rows"], segments);
    }
}
