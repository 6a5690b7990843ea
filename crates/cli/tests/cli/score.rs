//! `postedit score` on small files and tables. Expected values are sacreBLEU 2.6.0's, or counted by hand.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_near, rows};

/// The example in sacreBLEU's README.
fn dog_and_man() -> Sandbox {
    Sandbox::new()
        .with(
            "hyp",
            "The dog bit the man.\nIt wasn't surprising.\nThe man had just bitten him.\n",
        )
        .with(
            "a",
            "The dog bit the man.\nIt was not unexpected.\nThe man bit him first.\n",
        )
        .with(
            "b",
            "The dog had bit the man.\nNo one was surprised.\nThe man had bitten the dog.",
        )
}

fn field(scores: &Value, metric: &str, name: &str) -> Value {
    let systems = scores["systems"].as_array().unwrap().iter();
    systems
        .map(|it| it["scores"][metric][name].clone())
        .collect()
}

#[test]
fn the_example_of_sacrebleu_has_its_scores() {
    let scores = dog_and_man().json(&[
        "score",
        "hyp",
        "--ref",
        "a",
        "--ref",
        "b",
        "--compat",
        "sacrebleu",
    ]);
    for (metric, expected) in [("bleu", 48.53), ("chrf", 59.73), ("ter", 40.0)] {
        assert_near(&field(&scores, metric, "score")[0], expected, 0.005);
    }
    assert_eq!(field(&scores, "ter", "edits"), json!([6]));
    assert_eq!(field(&scores, "ter", "reference_words"), json!([15]));
    let signature = "nrefs:2|case:mixed|eff:no|tok:13a|smooth:exp|version:postedit-";
    assert!(
        field(&scores, "bleu", "signature")[0]
            .as_str()
            .unwrap()
            .starts_with(signature)
    );
}

#[test]
fn each_segment_can_be_scored() {
    let table = dog_and_man().stdout(&[
        "score",
        "hyp",
        "--ref",
        "a",
        "--metric",
        "ter",
        "--segments",
    ]);
    let found: Vec<_> = rows(&table, b'\t')
        .iter()
        .map(|it| it["ter"].clone())
        .collect();
    assert_eq!(found, ["0", "75", "80"]);
}

#[test]
fn unspaced_scripts_are_cut_into_words_unless_a_tool_is_followed() {
    for (hypothesis, reference, ter) in [
        ("我们喜欢音乐很久。", "我们喜欢电影很久了。", 30.0),
        ("これはペンです", "これはペンですか", 12.5),
        ("ฉันชอบดนตรีมาก", "ฉันชอบอาหารมาก", 25.0),
    ] {
        let sandbox = Sandbox::new()
            .with("hyp", hypothesis)
            .with("ref", reference);
        let score = |flags: &[&str]| {
            field(
                &sandbox.json(&[&["score", "hyp", "--ref", "ref"], flags].concat()),
                "ter",
                "score",
            )
        };
        assert_near(&score(&[])[0], ter, 1e-9);
        assert_eq!(
            score(&["--compat", "tercom", "--lang", "zh"]),
            json!([100.0])
        );
    }
}

#[test]
fn a_copy_is_no_different() {
    for method in ["bootstrap", "randomization"] {
        let scores = dog_and_man().json(&[
            "score",
            "hyp",
            "hyp",
            "--ref",
            "a",
            "--paired",
            method,
            "--compat",
            "sacrebleu",
        ]);
        assert_eq!(field(&scores, "bleu", "p_value"), json!([null, 1.0]));
    }
}

#[test]
fn scores_from_elsewhere_are_read_from_files() {
    let sandbox = dog_and_man()
        .with("x", "1\n2\n6\n")
        .with("y", "1,5\nNA\n2.5\n")
        .with("z", "1\nhigh\n2\n");
    let command = |extra| ["score", "hyp", "b", "--ref", "a", "--extra", extra];
    let scores = sandbox.json(&command("metricx=x,y"));
    assert_eq!(field(&scores, "metricx", "score"), json!([3.0, 2.0]));
    assert_eq!(field(&scores, "metricx", "standing"), json!([null, "best"]));
    assert!(
        sandbox
            .refusal(&command("comet=x,z"))
            .contains("z, line 2: for comet, \"high\" is not a score")
    );
    assert!(
        sandbox
            .refusal(&command("comet=x"))
            .contains("each of the 2 systems")
    );
}

#[test]
fn bad_files_are_refused_by_name() {
    let sandbox = dog_and_man()
        .with("short", "One.\n")
        .with("empty", "")
        .with("long", format!("a\nb\n{}\n", "word ".repeat(5000)));
    let refusal = |system| sandbox.refusal(&["score", system, "--ref", "a"]);
    assert!(refusal("short").contains("short and a differ in their number of lines (1 and 3)"));
    assert!(
        refusal("long").contains("long, line 3: TER cannot score this: a segment of 5000 words")
    );
    assert!(refusal("missing").starts_with("error: missing: "));
    assert!(
        sandbox
            .refusal(&["score", "empty", "--ref", "empty"])
            .contains("no segments")
    );
    assert!(sandbox.refusal(&["score", "hyp"]).contains("--ref"));
}

/// `close` differs from `good` in one segment, and `bad` in all. In Chinese `bad` is the best.
fn engines() -> Sandbox {
    let mut table = String::from(
        "target_lang,segment,reference,mt:bad,mt:good,mt:close,MetricX:bad,MetricX:good,MetricX:close\n",
    );
    for index in 0..40 {
        let close = if index == 0 { "" } else { "a b c x" };
        table += &format!(
            "de,{index},a b c d,a x x x,a b c x,{close},9,1.0,{}\n",
            1 + usize::from(index == 0)
        );
        table += &format!("zh,{index},我喜欢猫,我喜欢狗,你喜欢狗,你喜欢狗,,,\n");
    }
    Sandbox::new().with("engines.csv", table)
}

#[test]
fn a_table_ranks_its_engines_in_each_language() {
    let scores = engines().json(&["score", "engines.csv", "--metric", "ter"]);
    assert_eq!(
        field(&scores, "ter", "score"),
        json!([75.0, 25.0, 26.875, 25.0, 50.0, 50.0])
    );
    assert_eq!(
        field(&scores, "ter", "standing"),
        json!(["worse", "best", "tied", "best", "worse", "worse"])
    );
    assert_eq!(
        field(&scores, "MetricX", "standing"),
        json!(["worse", "best", "tied", null, null, null])
    );
}

#[test]
fn the_summary_reads_as_it_should() {
    insta::assert_snapshot!(engines().stdout(&["score", "engines.csv", "--metric", "chrf,ter"]));
}

#[test]
fn a_study_counts_each_output_once_and_each_post_edit_for_its_own_engine() {
    let table = "participant,segment,condition,mt,target,reference,comet\n\
        ann,1,alpha,a b,a b,a c,0.5\nbob,1,alpha,a b,x y,a c,0.5\ncy,1,beta,a c,a c d e,a c,0.75\ndi,1,ht,a b,q,a c,\n";
    let sandbox = Sandbox::new().with("study.csv", table);
    let scores = sandbox.json(&["score", "study.csv"]);
    assert_eq!(field(&scores, "ter", "edits"), json!([1, 0]));
    assert_eq!(field(&scores, "comet", "score"), json!([0.5, 0.75]));
    let scores = sandbox.json(&["score", "study.csv", "--against", "target"]);
    assert_eq!(field(&scores, "ter", "edits"), json!([2, 2]));
    assert_eq!(field(&scores, "ter", "reference_words"), json!([4, 4]));
}
