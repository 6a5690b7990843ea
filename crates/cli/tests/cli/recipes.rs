//! `postedit analyze --recipe`, held to the authors' figures and to R's.

use std::path::PathBuf;

use postedit_testkit::{read_text, reference_data};
use serde_json::Value;

use crate::sandbox::{EXAMPLE, Sandbox, assert_near, example, rows};

const TORALS_MODEL: &str =
    "log(seconds) ~ condition * length_z + order_z + (1 | participant) + (1 + condition | segment)";

/// A study's folder, and the figures that were published or computed for it elsewhere.
fn study(name: &str) -> Option<(PathBuf, Value)> {
    let folder = reference_data(&format!("studies/{name}"))?;
    let expected = serde_json::from_str(&read_text(&folder.join("expected.json"))).unwrap();
    Some((folder, expected))
}

fn recipe(input: &std::path::Path, arguments: &[&str]) -> Value {
    let start = ["analyze", input.to_str().unwrap(), "--recipe"];
    Sandbox::new().json(&[&start[..], arguments].concat())["recipe"].take()
}

#[track_caller]
fn find<'a>(list: &'a Value, fields: &[(&str, Option<&str>)]) -> &'a Value {
    let has = |it: &&Value| {
        fields
            .iter()
            .all(|(name, value)| it[name].as_str() == *value)
    };
    list.as_array().unwrap().iter().find(has).unwrap()
}

#[track_caller]
fn model<'a>(recipe: &'a Value, id: &str) -> &'a Value {
    find(&recipe["models"], &[("id", Some(id))])
}

#[track_caller]
fn term<'a>(model: &'a Value, name: &str) -> &'a Value {
    find(&model["fixed"], &[("term", Some(name))])
}

#[track_caller]
fn check(found: &Value, expected: &Value, tolerance: f64) {
    assert_near(found, expected.as_f64().unwrap(), tolerance);
}

#[test]
fn torals_formula_gives_the_authors_trimmed_model_and_speeds() {
    let Some((folder, expected)) = study("toral2018") else {
        return;
    };
    let found = recipe(&folder, &["divemt", "--formula", TORALS_MODEL]);
    let (published, trimmed) = (&expected["published"], model(&found, "time_trimmed"));
    assert_eq!(trimmed["n_obs"], published["authors_final"]["n"]);
    for (name, figures) in published["authors_final"]["fixed"].as_object().unwrap() {
        let ours = name
            .replace("tasktype", "condition")
            .replace("trial_s", "order_z");
        let ours = term(trimmed, &ours.replace("len", "length_z"));
        check(&ours["estimate"], &figures[0], 5e-5);
        check(&ours["se"], &figures[1], 1e-4);
    }
    for name in ["ht", "mt1", "mt2"] {
        let speed = find(&found["speeds"], &[("condition", Some(name))]);
        check(
            &speed["words_per_hour"],
            &published["pooled_words_per_hour"][name],
            1e-3,
        );
        check(
            &speed["keys_per_character"],
            &published["keys_per_src_char"][name],
            1e-5,
        );
        let median = &expected["recomputed"]["median_job_wpm"][name];
        check(&speed["median_words_per_minute"], median, 1e-4);
    }
}

/// The data is simulated from the fixed effects of DivEMT's Table 5.
#[test]
fn the_steps_find_the_terms_that_divemts_shape_was_drawn_with() {
    let Some(table) = reference_data("stats/csv/simulated_divemt.csv") else {
        return;
    };
    let found = recipe(&table, &["divemt"]);
    let decision = |name| &find(&found["steps"], &[("term", Some(name))])["decision"];
    for drawn in [
        "length_z",
        "condition",
        "lang:condition",
        "(1 + condition | segment)",
    ] {
        assert_eq!(decision(drawn), "kept", "{drawn}");
    }
    assert_eq!(decision("length_z:condition"), "dropped");
    for (lang, truth) in [("ukr", -0.495), ("ita", -0.893), ("vie", -0.368)] {
        let wanted = [("lang", Some(lang)), ("condition", Some("pe1"))];
        assert_near(&find(&found["effects"], &wanted)["estimate"], truth, 0.15);
    }
}

#[test]
fn greens_folder_gives_rs_models_of_time_and_rank() {
    let Some((folder, expected)) = study("green2013") else {
        return;
    };
    let found = recipe(&folder, &["green"]);
    for lang in ["ar", "de", "fr"] {
        let in_r = &expected["models"][lang];
        let time = model(&found, &format!("time_{lang}"));
        let (ours, theirs) = (term(time, "conditionpe"), &in_r["slopes"]["fixed"]["pe"]);
        check(&ours["estimate"], &theirs["est"], 1e-4);
        check(&ours["se"], &theirs["se"], 1e-4);
        check(
            &time["condition_test"]["chisq"],
            &in_r["slopes"]["lr_chisq_pe"],
            2e-3,
        );

        let rank = model(&found, &format!("rank_{lang}"));
        check(
            &term(rank, "conditionpe")["estimate"],
            &in_r["rank"]["pe"],
            2e-3,
        );
        check(
            &rank["condition_test"]["chisq"],
            &in_r["rank"]["lr_chisq_pe"],
            5e-3,
        );

        let paired = &find(&found["paired_tests"], &[("lang", Some(lang))])["difference"];
        let t = &expected["recomputed"]["paired_t_event_cnt_over_27_sentences"][lang]["mean"];
        assert_near(&paired["t"], -t.as_f64().unwrap(), 1e-3);
        let priming = find(&found["priming"], &[("lang", Some(lang))]);
        assert!(priming["difference"]["high"].as_f64() < Some(0.0));
    }
    // The Arabic test is a covariate for Arabic alone.
    let has_test = |id| {
        model(&found, id)["formula"]
            .to_string()
            .contains("en_ar_trans_z")
    };
    assert!(has_test("covariates_ar") && !has_test("covariates_de") && !has_test("covariates"));
}

#[test]
fn the_warm_up_is_said_to_confound_condition_and_text() {
    let Some(table) = reference_data("studies/divemt/warmup.tsv.gz") else {
        return;
    };
    let found = recipe(&table, &["divemt"]);
    assert!(
        found["warnings"][0]
            .as_str()
            .unwrap()
            .contains("texts of its own")
    );
    // One row is over 45 minutes, and all 18 translators did that segment.
    assert_eq!(found["rows_left_out"], 18);
}

#[test]
fn the_speed_up_is_the_median_of_paired_ratios_and_not_a_ratio_of_medians() {
    let mut table = String::from("participant,document,segment,condition,seconds,source_words\n");
    for (document, [scratch, edited]) in [[60, 30], [120, 100], [240, 80]].iter().enumerate() {
        for (segment, spread) in [-7 - document as i32, 7 + document as i32]
            .iter()
            .enumerate()
        {
            let (first, second) = [("ann", "bob"), ("bob", "ann")][document % 2];
            table += &format!("{first},{document},{segment},ht,{},10\n", scratch + spread);
            table += &format!("{second},{document},{segment},pe,{},10\n", edited - spread);
        }
    }
    let sandbox = Sandbox::new().with("t.csv", table);
    let speeds = &recipe(&sandbox.path("t.csv"), &["divemt"])["speeds"];
    assert_near(&speeds[1]["median_speed_up"], 1.0, 1e-9);
    assert_near(&speeds[1]["median_words_per_minute"], 7.5, 1e-9);
}

/// Ranks that favour `alpha`, and each translator's years of work.
fn side_tables() -> Sandbox {
    let mut ranks = String::from("Translator;document;segment;Rank\n");
    let mut people = std::collections::BTreeSet::new();
    for (index, row) in rows(&example(), b',').iter().enumerate() {
        let rank = 1 + index * 7 % 5 + 2 * usize::from(row["condition"] != "alpha");
        let (who, document, segment) = (&row["participant"], &row["document"], &row["segment"]);
        ranks += &format!("{};{document};{segment};{rank}\n", who.to_uppercase());
        people.insert(format!("{who},{},Oslo\n", who.as_bytes()[3] % 7));
    }
    let people = format!(
        "participant,Years at work,city\n{}",
        String::from_iter(people)
    );
    Sandbox::new()
        .with("ranks.csv", ranks)
        .with("people.csv", people)
}

#[test]
fn joined_tables_bring_ranks_and_covariates() {
    let joins = ["--join", "ranks.csv", "--join", "people.csv"];
    let arguments = [&["analyze", EXAMPLE, "--recipe", "green"][..], &joins].concat();
    let findings = side_tables().json(&arguments);
    assert_eq!(findings["quality"]["checks"][0]["verdict"], "better");
    let found = &findings["recipe"];
    assert!(term(model(found, "rank"), "conditionalpha")["high"].as_f64() < Some(-1.0));
    assert!(term(model(found, "rank"), "conditionbeta")["p"].as_f64() > Some(0.05));
    let formula = model(found, "covariates")["formula"].to_string();
    assert!(formula.contains("years_at_work_z") && formula.contains("nouns_z"));
    assert!(found["notes"].to_string().contains("city in people.csv"));
}

#[test]
fn what_cannot_be_followed_is_refused_with_its_place() {
    let one_condition = example()
        .replace(",alpha,", ",ht,")
        .replace(",beta,", ",ht,");
    let sandbox = (side_tables().with("ht.csv", one_condition))
        .with("twice.csv", "participant,age\nde-1,30\nDE-1,31\n")
        .with("typo.csv", "participant,age\nde-1,30\nde-2,31\nde-3,3O\n")
        .with("others.csv", "participant,age\nann,30\n")
        .with("keyless.csv", "name,age\nde-1,30\n");
    for (input, arguments, cause) in [
        ("ht.csv", "divemt", "compares conditions"),
        (
            EXAMPLE,
            "divemt --join twice.csv",
            "twice.csv, line 3: line 2",
        ),
        (
            EXAMPLE,
            "divemt --join typo.csv",
            "typo.csv, line 4: \"3O\" in age",
        ),
        (
            EXAMPLE,
            "divemt --join others.csv",
            "no line is about any row",
        ),
        (EXAMPLE, "divemt --join keyless.csv", "name one participant"),
        (
            EXAMPLE,
            "divemt --join people.csv --covariate age",
            "Years at work",
        ),
        (
            EXAMPLE,
            "divemt --formula log(seconds)~conditon",
            "conditon",
        ),
        (EXAMPLE, "divemt --formula seconds~condition", "must start"),
        (EXAMPLE, "green --formula seconds~1", "pass --recipe divemt"),
    ] {
        let start = ["analyze", input, "--recipe"].into_iter();
        let refusal = sandbox.refusal(&Vec::from_iter(start.chain(arguments.split(' '))));
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert!(!sandbox.path("postedit-report").exists());
}

#[test]
fn the_exports_replace_their_own_files_only_and_are_no_input() {
    let sandbox = Sandbox::new().with("study/t.csv", example());
    let run = [
        "analyze",
        "study",
        "--out",
        "study/out",
        "--recipe",
        "divemt",
    ];
    let file = |name| format!("study/out/recipe-divemt/{name}");
    let first = sandbox.json(&run);
    for name in [
        "steps.md",
        "speeds.tex",
        "effects.csv",
        "qq-time_trimmed.svg",
        "methods.md",
    ] {
        assert!(
            sandbox
                .read(&file("index.html"))
                .contains(&format!("href=\"{name}\""))
        );
        assert!(!sandbox.read(&file(name)).is_empty());
    }
    assert_eq!(first, sandbox.json(&run));

    let sandbox = sandbox.with(&file("mine.txt"), "keep");
    sandbox.json(&[&run[..], &["--formula", "log(seconds) ~ condition"]].concat());
    assert!(!sandbox.path(&file("steps.md")).exists());
    let sandbox = sandbox.with(&file("steps.md"), "keep");
    assert!(sandbox.refusal(&run).contains("steps.md"));
    assert_eq!(
        [file("mine.txt"), file("steps.md")].map(|it| sandbox.read(&it)),
        ["keep"; 2]
    );
}

#[test]
fn the_exported_data_gives_the_same_fit_and_names_stay_out_of_the_script() {
    let odd = "<b>x);q(_$";
    let sandbox = Sandbox::new().with("t.csv", example().replace("beta", odd));
    let found = sandbox.json(&["analyze", "t.csv", "--recipe", "divemt", "--out", "out"]);
    let ours = model(&found["recipe"], "time");
    let (data, formula) = (
        "out/recipe-divemt/data.csv",
        ours["formula"].as_str().unwrap(),
    );
    let levels = format!("condition=ht,alpha,{odd}");
    let again = sandbox.json(&["fit", data, "--formula", formula, "--levels", &levels]);
    check(&again["loglik"], &ours["loglik"], 1e-5);
    for name in [
        "refit.R",
        "index.html",
        "effects.svg",
        "effects.md",
        "effects.tex",
    ] {
        assert!(
            !sandbox
                .read(&format!("out/recipe-divemt/{name}"))
                .contains(odd),
            "{name}"
        );
    }
}
