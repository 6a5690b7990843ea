//! `postedit convert`

use serde_json::json;

use crate::sandbox::{PET_LOG, Sandbox, rows};

#[test]
fn a_log_becomes_rows_with_divemts_fields() {
    let sandbox = Sandbox::new().with("pets.per", PET_LOG);
    insta::assert_snapshot!(
        sandbox
            .stdout(&["convert", "pets.per", "--langs", "en,de", "--to", "jsonl"])
            .replace(",\"", ",\n \"")
    );
}

#[test]
fn a_job_with_several_engines_has_a_column_for_each() {
    let job = r#"<job id="j"><task id="1" type="pe"><S>Hi</S><R>Olá</R><MT producer="a">Oi</MT><MT producer="b">Ei</MT></task></job>"#;
    let found = Sandbox::new()
        .with("job.pej", job)
        .json(&["convert", "job.pej"]);
    let row = &found["segments"][0];
    assert_eq!(
        [
            &row["mt:a"],
            &row["mt:b"],
            &row["reference"],
            &row["seconds"]
        ],
        [&json!("Oi"), &json!("Ei"), &json!("Olá"), &json!(null)]
    );
}

#[test]
fn other_columns_stay_and_formulas_stay_text() {
    let sandbox = Sandbox::new().with("in.jsonl", r#"{"source":"=1+1","comet":-0.25}"#);
    sandbox.stdout(&["convert", "in.jsonl", "--out", "out.csv"]);
    let written = rows(&sandbox.read("out.csv"), b',').remove(0);
    assert_eq!(
        (&*written["source"], &*written["comet"]),
        ("'=1+1", "-0.25")
    );
    assert_eq!(
        sandbox.json(&["convert", "out.csv"]),
        sandbox.json(&["convert", "in.jsonl"])
    );
}

#[test]
fn mt_that_the_translator_never_saw_gets_no_hter() {
    let table = "condition,source,mt,target\nmanual,Hi,Hallo,Tag\npe,Hi,Hallo,Tag\n";
    let found =
        Sandbox::new()
            .with("t.csv", table)
            .json(&["convert", "t.csv", "--scratch", "Manual"]);
    assert_eq!(
        [&found["segments"][0]["hter"], &found["segments"][1]["hter"]],
        [&json!(null), &json!(1)]
    );
}
