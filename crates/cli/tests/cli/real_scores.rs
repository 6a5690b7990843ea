//! Scores of real data, from the files to the JSON.

use postedit_testkit::{read_text, reference_data};
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_near, rows};

#[test]
fn corpus_scores_equal_the_tools() {
    let Some(root) = reference_data("metrics") else {
        return;
    };
    let sets: Value = serde_json::from_str(&read_text(&root.join("expected/corpus.json"))).unwrap();
    for name in ["edge", "mlqe-pe.et-en.2refs", "wmt24.en-zh.GPT-4"] {
        let set = &sets[name];
        let path = |file: &Value| root.join(file.as_str().unwrap()).display().to_string();
        let mut command = vec!["score".into(), path(&set["hyp"])];
        command.extend(
            set["refs"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| format!("--ref={}", path(it))),
        );
        let scores = |flags: &str| {
            let arguments: Vec<_> = command
                .iter()
                .map(String::as_str)
                .chain(flags.split(' '))
                .collect();
            Sandbox::new().json(&arguments)["systems"][0]["scores"].take()
        };
        let check = |found: &Value, expected: &Value| {
            assert_near(&found["score"], expected.as_f64().unwrap(), 1e-9)
        };
        let found =
            scores("--compat sacrebleu --metric bleu,chrf,chrf++,ter,character,levenshtein");
        for (ours, theirs) in [
            ("bleu", "bleu_13a"),
            ("chrf", "chrf"),
            ("chrf++", "chrfpp"),
            ("ter", "ter"),
        ] {
            check(&found[ours], &set[theirs]["score"]);
        }
        check(
            &scores("--compat tercom --metric ter")["ter"],
            &set["tercom"]["score"],
        );
        if set["character"].is_object() {
            check(&found["character"], &set["character"]["mean"]);
            assert_eq!(found["levenshtein"]["edits"], set["levenshtein"]["char"]);
        }
        if name.contains("zh") {
            check(&scores("--metric bleu")["bleu"], &set["bleu_zh"]["score"]);
        }
    }
}

/// DivEMT's table rounds them. Its `cer` is over Stanza's tokens, and so not comparable.
#[test]
fn convert_gives_divemts_own_scores() {
    let Some(path) = reference_data("studies/divemt/warmup.tsv.gz") else {
        return;
    };
    let converted = Sandbox::new().stdout(&["convert", path.to_str().unwrap(), "--to", "csv"]);
    let mut compared = 0;
    for (found, expected) in rows(&converted, b',')
        .iter()
        .zip(rows(&read_text(&path), b'\t'))
    {
        for column in ["bleu", "chrf"]
            .into_iter()
            .filter(|&it| !expected[it].is_empty())
        {
            let [found, expected] = [found, &expected].map(|it| it[column].parse::<f64>().unwrap());
            assert!(
                (found - expected).abs() < 0.0051,
                "{column}: {found} is not {expected}"
            );
            compared += 1;
        }
    }
    assert_eq!(compared, 2 * 198);
}

/// The expected values are those of pandas, to four places.
#[test]
fn scartons_correlations_come_out() {
    let Some(folder) = reference_data("studies/scarton2019") else {
        return;
    };
    let expected: Value = serde_json::from_str(&read_text(&folder.join("expected.json"))).unwrap();
    let people = ["ann0", "ann1", "ann2", "ann3", "ann4"];
    let mut table = format!(
        "participant\t{}\n",
        read_text(&folder.join("header")).trim()
    );
    for person in people {
        let lines = read_text(&folder.join(format!("{person}.gz")));
        table.extend(lines.lines().map(|line| format!("{person}\t{line}\n")));
    }
    let columns = [
        "document=file_name",
        "segment=line_in_file",
        "condition=type",
        "source=S",
        "target=PE",
    ];
    let mut command = vec!["analyze", "all.tsv", "--time-unit", "ms", "--pool-engines"];
    command.extend(columns.iter().flat_map(|it| ["--column", it]));
    let findings = Sandbox::new().with("all.tsv", table).json(&command);
    let metric = |name: &str, given: bool| {
        let mut metrics = findings["metric_tracking"].as_array().unwrap().iter();
        metrics
            .find(|it| it["metric"] == name && it["given"] == given)
            .unwrap()
    };
    for (index, person) in people.into_iter().enumerate() {
        for (name, value) in expected["recomputed"][person]["spearman_with_time_per_mt_word"]
            .as_object()
            .unwrap()
        {
            assert_near(
                &metric(name, true)["participants"][index]["estimate"],
                value.as_f64().unwrap(),
                1e-4,
            );
        }
    }
    assert_eq!(metric("HTER", false)["verdict"], "well");
    assert_eq!(metric("BLEU", false)["verdict"], "poorly");
}
