//! `postedit analyze --answers`: questionnaires that were asked elsewhere.

use postedit_testkit::{read_text, reference_data};
use serde_json::Value;

use crate::sandbox::{EXAMPLE, Sandbox, assert_near};

const ANSWERS: &str = "\
participant,speed_with_mt,speed_without_mt,fluency,remark
de-1,5,2,5,Fine by me
de-2,3,3,2,Too literal
de-3,2,4,2,No
de-4,4,3,4,Would use it again
";
const ANALYZE: [&str; 4] = ["analyze", EXAMPLE, "--answers", "answers.csv"];

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

#[test]
fn divemts_questionnaire_gives_its_gains_and_correlations() {
    let Some(folder) = reference_data("studies/divemt") else {
        return;
    };
    let expected: Value = serde_json::from_str(&read_text(&folder.join("expected.json"))).unwrap();
    let expected = &expected["recomputed"]["questionnaire"];
    let [work, answers] = ["warmup.tsv.gz", "questionnaire/post_task.tsv"]
        .map(|name| folder.join(name).display().to_string());
    let found = &Sandbox::new().json(&["analyze", &work, "--answers", &answers])["process"];
    assert_eq!(items(&found["people"]).len(), 18);
    for person in items(&found["people"]) {
        let gain = &expected["ppg"][person["participant"].as_str().unwrap()];
        assert_eq!(person["perceived_gain"].as_f64(), gain.as_f64());
    }
    for (id, r) in expected["pearson"].as_object().unwrap() {
        let own = (items(&found["perceived_gain"]).iter()).find(|each| each["with"] == **id);
        assert_near(&own.unwrap()["r"], r.as_f64().unwrap(), 5e-4);
    }
}

#[test]
fn an_untidy_table_gives_the_same_and_what_is_not_used_is_named() {
    let process = |table: &str| {
        let sandbox = Sandbox::new().with("answers.csv", table);
        let outcome = sandbox.run(&[&ANALYZE[..], &["--json"]].concat());
        let mut found: Value = serde_json::from_str(&outcome.stdout).unwrap();
        (found["process"].take(), outcome.stderr)
    };
    let (clean, notes) = process(ANSWERS);
    assert_eq!(clean["people"][2]["perceived_gain"], -2.0);
    assert!(notes.contains("are not used: remark"), "{notes}");
    assert!(notes.contains("no answers of 14 of the 18"), "{notes}");

    let saved = (ANSWERS.replace(',', ";").replace("de-", "DE-"))
        .replace("participant;speed_with_mt", "Translator;Speed with MT");
    let (untidy, notes) = process(&format!("\u{feff}Our survey\n\n{saved}\nann;1;1;1;\n"));
    assert_eq!(untidy, clean);
    assert!(notes.contains("of nobody in the timed work"), "{notes}");
}

#[test]
fn answers_that_cannot_be_placed_are_refused() {
    for (right, wrong, cause) in [
        ("de-2", "DE-1", "lines 2 and 3: DE-1 has answered twice"),
        ("de-3,2", "de-3,two", "line 4: speed_with_mt holds numbers"),
        ("de-", "fr-", "nobody in it is in the timed work"),
        ("participant", "country", "no column says who answered"),
    ] {
        let sandbox = Sandbox::new().with("answers.csv", ANSWERS.replace(right, wrong));
        let refusal = sandbox.refusal(&ANALYZE);
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn an_open_ended_choice_among_numbers_makes_them_all_choices() {
    let table = "participant,courses\nde-1,1\nde-2,1\nde-3,2\nde-4,3 or more\n";
    let found = Sandbox::new().with("answers.csv", table).json(&ANALYZE);
    assert_eq!(
        found["process"]["people"][3]["answers"][0]["text"],
        "3 or more"
    );
}
