//! Bad input is named with its file, line, cause and remedy, and never causes a panic.

use rand::{RngExt, SeedableRng};

use crate::sandbox::{PET_LOG, Sandbox, example};

#[track_caller]
fn check(name: &str, content: impl AsRef<[u8]>, parts: &[&str]) {
    let sandbox = Sandbox::new().with(name, content);
    let message = sandbox.refusal(&["analyze", name]);
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    assert!(!sandbox.path("postedit-report").exists());
}

#[test]
fn a_truncated_log() {
    check(
        "cut.per",
        &PET_LOG[..500],
        &["cut.per, line 12: the file is truncated", "copy it again"],
    );
}

#[test]
fn a_missing_column() {
    let table = example().replacen("seconds", "Dauer", 1);
    check(
        "t.csv",
        &table,
        &[
            "t.csv, line 1: no column for seconds",
            "--column seconds=NAME",
            "Dauer",
        ],
    );
    Sandbox::new()
        .with("t.csv", table)
        .json(&["analyze", "t.csv", "--column", "seconds=Dauer"]);
}

#[test]
fn an_unknown_condition() {
    let table = example().replacen(",alpha,", ",alhpa,", 1);
    let line = table.lines().position(|it| it.contains("alhpa")).unwrap() + 1;
    check(
        "t.csv",
        table,
        &[
            &format!("t.csv, line {line}: unknown condition \"alhpa\""),
            "correct it",
        ],
    );
}

#[test]
fn text_where_a_time_belongs() {
    let table = "participant,segment,condition,seconds,source\nann,1,ht,9,Hi there\nann,2,pe,about ten,Bye now\n";
    check(
        "t.csv",
        table,
        &[
            "t.csv, line 3: column \"seconds\" holds \"about ten\"",
            "write a number",
        ],
    );
}

#[test]
fn a_job_that_nobody_has_done() {
    let job = r#"<job id="j"><unit id="1" type="ht"><S>Hi</S></unit></job>"#;
    check(
        "j.pej",
        job,
        &["j.pej, line 1: none of the 1 rows can be used", ".per log"],
    );
}

#[test]
fn a_missing_file_and_an_empty_folder() {
    let sandbox = Sandbox::new().with("empty/notes.txt", "");
    assert!(
        sandbox
            .refusal(&["analyze", "gone.csv"])
            .starts_with("error: gone.csv: ")
    );
    assert!(
        sandbox
            .refusal(&["analyze", "empty"])
            .contains("the folder holds nothing to read")
    );
}

#[test]
fn a_broken_file_is_named_and_the_rest_are_read() {
    let sandbox = Sandbox::new()
        .with("logs/a.per", PET_LOG)
        .with("logs/b.per", &PET_LOG[..500]);
    let outcome = sandbox.run(&["analyze", "logs"]);
    assert_eq!(outcome.status, 2);
    assert!(outcome.stderr.contains("b.per, line 12"));
    assert!(
        sandbox
            .read("postedit-report/report.html")
            .contains("Incomplete: these results lack what could not be read (b.per)")
    );
}

#[test]
fn a_file_cannot_command_the_terminal() {
    let sandbox = Sandbox::new().with("t.csv", example().replace("alpha", "\u{1B}[2Jalpha"));
    assert!(!sandbox.stdout(&["analyze", "t.csv"]).contains('\u{1B}'));
}

#[test]
fn damage_anywhere_is_never_a_panic() {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let table = example().lines().step_by(7).collect::<Vec<_>>().join("\n");
    let junk = [
        "\"",
        ",",
        "\n",
        "<",
        "&",
        "1e308",
        "-",
        "99999999999",
        "0",
        "\u{202E}",
        "",
    ];
    for round in 0..200 {
        let (name, original) = [("t.csv", &*table), ("t.per", PET_LOG)][round % 2];
        let mut bytes = original.as_bytes().to_vec();
        for _ in 0..rng.random_range(1..4) {
            let start = rng.random_range(0..bytes.len() - 3);
            bytes.splice(
                start..start + rng.random_range(0..3),
                junk[rng.random_range(0..junk.len())].bytes(),
            );
        }
        let outcome = Sandbox::new()
            .with(name, bytes)
            .run(&["analyze", name, "--offer", "20%"]);
        assert!(
            matches!(outcome.status, 0 | 2),
            "round {round}: {}",
            outcome.stderr
        );
    }
}
