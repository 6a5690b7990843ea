//! `postedit analyze` on the bundled example.

use crate::sandbox::{EXAMPLE, Sandbox, assert_near, example, rows};

#[test]
fn the_summary_reads_as_it_should() {
    insta::assert_snapshot!(Sandbox::new().stdout(&["analyze", EXAMPLE, "--offer", "35%"]));
}

#[test]
fn json_alone_writes_nothing() {
    let sandbox = Sandbox::new();
    let found = sandbox.json(&["analyze", EXAMPLE, "--offer", "35%"]);
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 0);

    let overall = &found["comparisons"][0];
    assert!(overall["target_lang"].is_null());
    for end in ["estimate", "low", "high"] {
        let time_ratio = 1.0 - overall["time_saved"][end].as_f64().unwrap();
        assert_near(
            &overall["earnings_change"][end],
            0.65 / time_ratio - 1.0,
            1e-12,
        );
    }
}

#[test]
fn the_tables_beside_the_report_agree_with_the_json() {
    let sandbox = Sandbox::new();
    let found = sandbox.json(&["analyze", EXAMPLE, "--out", "out"]);
    assert_eq!(
        found,
        serde_json::from_str::<serde_json::Value>(&sandbox.read("out/findings.json")).unwrap()
    );

    let table = |name| rows(&sandbox.read(name), b',');
    let low = table("out/comparisons.csv")[0]["time_saved_low"]
        .parse()
        .unwrap();
    assert_near(&found["comparisons"][0]["time_saved"]["low"], low, 0.0);
    assert_eq!(table("out/excluded.csv")[0]["line"], "90");
    let used = table("out/segments.csv")
        .into_iter()
        .filter(|row| row["excluded"].is_empty());
    assert_eq!(found["rows"]["used"], used.count());
}

#[test]
fn every_format_gives_the_same_findings() {
    let sandbox = Sandbox::new().with("a.csv", example());
    let expected = sandbox.json(&["analyze", "a.csv"]);
    for name in ["b.tsv", "c.jsonl", "d.csv.gz"] {
        sandbox.stdout(&["convert", "a.csv", "--out", name]);
        assert_eq!(sandbox.json(&["analyze", name]), expected, "{name}");
    }
    let piped = sandbox
        .command(&["analyze", "-", "--json"])
        .write_stdin(sandbox.read("c.jsonl"))
        .unwrap();
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&piped.stdout).unwrap(),
        expected
    );
}

#[test]
fn a_report_inside_the_input_folder_is_not_read_again() {
    let sandbox = Sandbox::new()
        .with("log.csv", example())
        .with("invoices.csv", "client,total\na,1\n");
    let first = sandbox.json(&["analyze", ".", "--out", "report"]);
    assert_eq!(sandbox.json(&["analyze", ".", "--out", "report"]), first);
    assert!(
        sandbox
            .run(&["analyze", "."])
            .stderr
            .contains("(not a segment table): ./invoices.csv")
    );
}

#[test]
fn no_file_of_the_users_is_overwritten() {
    let sandbox = Sandbox::new()
        .with("segments.csv", example())
        .with("mine/documents.csv", "keep");
    assert!(
        sandbox
            .refusal(&["analyze", "segments.csv", "--out", "."])
            .contains("one of the inputs")
    );
    assert!(
        sandbox
            .refusal(&["analyze", "segments.csv", "--out", "mine"])
            .contains("not from an earlier report")
    );
    assert!(
        sandbox
            .refusal(&["convert", "segments.csv", "--out", "./segments.csv"])
            .contains("one of the inputs")
    );
    assert_eq!(
        (
            sandbox.read("segments.csv"),
            sandbox.read("mine/documents.csv")
        ),
        (example(), "keep".into())
    );
}
