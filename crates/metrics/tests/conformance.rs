//! Compares every value with that of the reference tool, on real MT output and on awkward pairs.
//!
//! The expected TER values are those of tercom at commit e413d07 with its default options. Counts,
//! alignments and moves must match exactly, and corpus scores to 1e-9.

use std::path::Path;

use postedit_metrics::ter::{self, Alignment, Counts, Ter};
use postedit_testkit::{read_text, reference_data};
use serde_json::{Map, Value};

#[test]
fn ter_equals_tercom_on_every_set_with_one_reference() {
    let Some(root) = reference_data("metrics") else {
        return;
    };
    let sets: Map<String, Value> =
        serde_json::from_str(&read_text(&root.join("expected/corpus.json"))).unwrap();
    let mut sets_checked = 0;
    for (name, set) in &sets {
        if let [reference] = set["refs"].as_array().unwrap().as_slice() {
            let text = |file: &Value| read_text(&root.join(file.as_str().unwrap()));
            let table = expected_table(&root, name);
            let total = check_segments(name, &text(&set["hyp"]), &text(reference), &table);
            let score = set["tercom"]["score"].as_f64().unwrap();
            assert!((100.0 * total.rate() - score).abs() < 1e-9, "{name}");
            sets_checked += 1;
        }
    }
    assert_eq!(sets_checked, 17);
}

/// Checks every `tercom_*` column of every row, and returns the summed counts.
fn check_segments(name: &str, hypotheses: &str, references: &str, table: &str) -> Counts {
    let (hypotheses, references, table) = (lines(hypotheses), lines(references), lines(table));
    let (header, rows) = table.split_first().unwrap();
    assert_eq!(
        (hypotheses.len(), references.len()),
        (rows.len(), rows.len()),
        "{name}"
    );

    let mut ter = Ter::new();
    let mut total = Counts::default();
    for (index, row) in rows.iter().enumerate() {
        let alignment = ter
            .align(
                &ter::words(hypotheses[index]),
                &ter::words(references[index]),
            )
            .unwrap();
        let expected: Vec<_> = (header.split('\t').zip(row.split('\t')))
            .filter_map(|(column, value)| Some((column.strip_prefix("tercom_")?, value.to_owned())))
            .collect();
        assert_eq!(
            tercom_columns(&alignment),
            *expected,
            "{name}, line {}",
            index + 1
        );
        total += alignment.counts();
    }
    total
}

fn tercom_columns(alignment: &Alignment) -> [(&'static str, String); 9] {
    let counts = alignment.counts();
    let letters = alignment.steps.iter().map(|step| step.operation.letter());
    let moves: Vec<_> = alignment.moves.iter().map(ToString::to_string).collect();
    [
        ("ins", counts.insertions.to_string()),
        ("del", counts.deletions.to_string()),
        ("sub", counts.substitutions.to_string()),
        ("shifts", counts.shifts.to_string()),
        ("shifted_words", counts.shifted_words.to_string()),
        ("edits", counts.edits().to_string()),
        ("ref_len", counts.reference_words.to_string()),
        ("alignment", letters.collect()),
        ("moves", moves.join(";")),
    ]
}

fn expected_table(root: &Path, name: &str) -> String {
    let plain = root.join(format!("expected/{name}.tsv"));
    let packed = root.join(format!("expected/{name}.tsv.gz"));
    read_text(if plain.exists() { &plain } else { &packed })
}

/// Splits on LF alone, because some segments hold a CR.
fn lines(text: &str) -> Vec<&str> {
    text.split_terminator('\n').collect()
}
