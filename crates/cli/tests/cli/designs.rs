//! Designs that a study file declares. The browser tests take people through the examples.

use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_near, rows};

fn fixture(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/designs");
    postedit_testkit::read_text(&folder.join(name))
}

/// A design's files, and simulated work in it as `work.csv`.
fn design(name: &str) -> Sandbox {
    let sandbox = Sandbox::new().with("work.csv", fixture(&format!("{name}.csv")));
    if name == "crossed" {
        return sandbox.with("study.toml", fixture("crossed.toml"));
    }
    sandbox.stdout(&["study", "example", name, "--out", "."]);
    sandbox
}

const ANALYZE: [&str; 4] = ["analyze", "work.csv", "--design", "study.toml"];

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// `designs/regenerate.R` wrote the expected values, with the versions in `designs/versions.txt`.
#[test]
fn the_contrasts_equal_those_of_lmertest_and_emmeans() {
    let expected = rows(&fixture("expected.csv"), b',');
    for name in ["highlights", "memory", "briefs", "crossed"] {
        let found = design(name).json(&ANALYZE);
        let responses = items(&found["experiment"]["responses"]).iter();
        let contrasts =
            Vec::from_iter(responses.flat_map(|response| items(&response["contrasts"])));
        let wanted = Vec::from_iter(expected.iter().filter(|row| row["study"] == name));
        assert_eq!(contrasts.len(), wanted.len(), "{name}");
        for (own, row) in contrasts.into_iter().zip(wanted) {
            let label = [&own["contrast"], &own["at"]].map(|part| part.as_str().unwrap_or(""));
            assert_eq!(label, [&row["contrast"], &row["at"]], "{name}");
            for (field, tolerance) in [
                ("estimate", 1e-5),
                ("se", 1e-5),
                ("df", 0.01),
                ("p_holm", 1e-4),
            ] {
                assert_near(&own[field], row[field].parse().unwrap(), tolerance);
            }
        }
    }
}

#[test]
fn a_baseline_with_a_draft_gives_differences_and_no_discount() {
    let sandbox = design("briefs");
    let priced = [&ANALYZE[..], &["--offer", "30%", "--rate", "0.1"]].concat();
    let found = sandbox.json(&priced);
    assert_eq!(
        [&found["comparisons"], &found["rate_card"]],
        [&json!([]); 2]
    );
    assert_eq!(
        [&found["advice"][0]["discount"], &found["advice"][0]["rate"]],
        [&Value::Null; 2]
    );
    insta::assert_snapshot!(sandbox.stdout(&priced));
    let shareable = sandbox.read("postedit-report/shareable.html");
    assert!(shareable.contains("A2 vs A1"));
    for name in ["professionals", "light vs", "“confidence”"] {
        assert!(sandbox.read("postedit-report/report.html").contains(name));
        assert!(!shareable.contains(name), "{name}");
    }
    // A second run takes none of its own files for work, and replaces them.
    sandbox.stdout(&ANALYZE);
    assert_eq!(
        rows(&sandbox.read("postedit-report/design/contrasts.csv"), b',').len(),
        14
    );
}

#[test]
fn a_baseline_from_scratch_keeps_its_price_under_any_name() {
    let file = "conditions = [{ name = 'memory-and-mt' }, { name = 'memory', draft = 'none' }]\n\
        design.baseline = 'memory'";
    let sandbox = design("memory").with("study.toml", file);
    let declared = sandbox.json(&ANALYZE);
    let plain = sandbox.json(&["analyze", "work.csv", "--scratch", "memory"]);
    assert_eq!(declared["comparisons"][0]["condition"], "memory-and-mt");
    for part in ["comparisons", "advice"] {
        assert_eq!(declared[part], plain[part]);
    }
    assert_eq!(declared["experiment"]["no_price"], Value::Null);
}

#[test]
fn rows_that_are_not_of_the_design_are_refused_and_too_few_get_no_interval() {
    let work = fixture("briefs.csv");
    let with = |work: String| design("briefs").with("work.csv", work);
    for (right, wrong) in [("light", "quick"), ("students", "pupils")] {
        let refusal = with(work.replace(right, wrong)).refusal(&ANALYZE);
        assert!(
            refusal.contains(&format!("\"{wrong}\" is not in the study file")),
            "{refusal}"
        );
    }
    for (right, wrong, cause) in [
        ("70.4,5,", "70.4,77,", "line 2: answer_confidence is \"77\""),
        (
            "70.4,5,",
            "70.4,five,",
            "line 2: answer_confidence is \"five\"",
        ),
        (
            "light,professionals,10,70.4",
            "light,students,10,70.4",
            "1 has both",
        ),
    ] {
        let refusal = with(work.replacen(right, wrong, 1)).refusal(&ANALYZE);
        assert!(refusal.contains(cause), "{refusal}");
    }
    let unanswered = with(work.replace("answer_confidence", "confidence")).stdout(&ANALYZE);
    assert!(unanswered.contains("No row has anything under answer_confidence"));
    let is_early = |line: &&str| {
        ["participant,", "1,", "2,"]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let two = with(Vec::from_iter(work.lines().filter(is_early)).join("\n"));
    let found = two.json(&ANALYZE);
    let contrasts = items(&found["experiment"]["responses"][0]["contrasts"]);
    assert!(
        contrasts.len() == 7
            && contrasts
                .iter()
                .all(|each| each["difference"]["low"].is_null())
    );
    assert!(two.stdout(&ANALYZE).contains("too little work"));
}

#[test]
fn a_new_study_names_its_groups_its_power_and_the_columns_that_it_does_not_use() {
    let sandbox = design("briefs");
    let texts = sandbox
        .read("texts.csv")
        .replace('\n', ",x\n")
        .replacen(",x\n", ",spans\n", 1);
    let sandbox = sandbox.with("texts.csv", texts);
    let words = "study new a --file study.toml --content texts.csv --participants 8 --json";
    let mut words = Vec::from_iter(words.split(' '));
    let made = sandbox.run(&words);
    assert!(
        made.stderr
            .contains("makes no use of these columns: “spans”"),
        "{}",
        made.stderr
    );
    let made: Value = serde_json::from_str(&made.stdout).unwrap();
    assert_eq!(made["participants"][1]["group"], "students");
    assert_eq!(items(&made["power"]["contrasts"]).len(), 3);
    words.extend(["--hints", "always"]);
    assert!(sandbox.refusal(&words).contains("`hints` would be ignored"));
}

#[test]
fn a_new_study_with_a_price_and_contrasts_prints_one_figure_of_power() {
    let file =
        "conditions = [{ name = 'scratch', draft = 'none' }, { name = 'post-edit', draft = 'mt' }]";
    let sandbox = design("memory").with("study.toml", file);
    let words = "study new a --file study.toml --content texts.csv --participants 4";
    let text = sandbox.stdout(&Vec::from_iter(words.split(' ')));
    assert!(text.contains("What this design can find"), "{text}");
    assert!(!text.contains("That supposes"), "{text}");
}

#[test]
fn a_plan_finds_a_balanced_team_and_between_subjects_needs_more() {
    let plan = |sandbox: &Sandbox, more: &str| {
        let words = format!("plan --design study.toml --saving 30% --replicates 300{more}");
        sandbox.json(&Vec::from_iter(words.split(' ')))
    };
    let within = design("briefs");
    let found = plan(&within, "");
    let team = found["participants"].as_u64().unwrap();
    let power = |plan: &Value| plan["contrasts"][0]["power"].as_f64().unwrap();
    assert!(team.is_multiple_of(4) && power(&found) >= 0.8, "{found}");
    for contrast in items(&found["contrasts"]) {
        assert_near(&contrast["coverage"], 0.96, 0.035);
    }
    let file = within
        .read("study.toml")
        .replace("[design]", "[design]\nbetween = ['brief']");
    let between = plan(
        &within.with("study.toml", file),
        &format!(" --participants {team}"),
    );
    assert!(power(&between) < 0.5, "{between}");

    let refusal = |more: &[&str]| {
        design("briefs").refusal(&[&["plan", "--design", "study.toml"], more].concat())
    };
    assert!(refusal(&["--participants", "2"]).contains("no interval"));
    assert!(refusal(&["--engines", "2"]).contains("--engines"));
}

#[test]
fn the_rows_keep_the_designs_columns_and_no_others() {
    let work = (fixture("briefs.csv").replace('\n', ",2,x\n")).replacen(
        ",2,x\n",
        ",concordance_searches,client\n",
        1,
    );
    let sandbox = design("briefs").with("work.csv", work);
    sandbox.stdout(&ANALYZE);
    let row = &rows(&sandbox.read("postedit-report/segments.csv"), b',')[0];
    assert_eq!(
        (&*row["concordance_searches"], row.get("client")),
        ("2", None)
    );
}
