//! `postedit analyze --deposit`: the data without texts or names.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::read_to_string;

use crate::sandbox::{Sandbox, assert_near, example, rows};

fn unpacked(sandbox: &Sandbox) -> BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(File::open(sandbox.path("data.zip")).unwrap()).unwrap();
    let member = |index| {
        let file = zip.by_index(index).unwrap();
        let name = String::from_utf8_lossy(file.name_raw()).into();
        (name, read_to_string(file).unwrap())
    };
    let count = zip::ZipArchive::new(File::open(sandbox.path("data.zip")).unwrap()).unwrap();
    (0..count.len()).map(member).collect()
}

#[test]
fn it_holds_no_text_or_name_and_gives_the_same_savings() {
    let work = (example().replace('\n', ",Acme\n")).replacen(",Acme\n", ",client\n", 1);
    let judgements = "participant,document,segment,condition,rater,score\n\
        de-1,getting-started,1,beta,Gudrun,80\n";
    let sandbox = (Sandbox::new().with("secret-project.csv", &work))
        .with("judged.csv", judgements)
        .with(
            "said.csv",
            "participant,years,country,phone,birth_day\nde-1,7,Malta,19900115,15\n",
        );
    let words =
        "analyze secret-project.csv --answers said.csv --judgements judged.csv --deposit data.zip";
    let whole = sandbox.json(&Vec::from_iter(words.split(' ')));

    let files = unpacked(&sandbox);
    assert_eq!(
        Vec::from_iter(files.keys()),
        [
            "README.txt",
            "answers.csv",
            "judgements.csv",
            "segments.csv"
        ]
    );
    assert!(files["README.txt"].starts_with("The data is simulated."));
    let all = String::from_iter(
        files
            .iter()
            .filter(|it| it.0 != "README.txt")
            .map(|it| &**it.1),
    );
    let table = rows(&work, b',');
    let private = [
        "participant",
        "document",
        "source",
        "mt",
        "target",
        "client",
    ];
    let cells = (table.iter()).flat_map(|row| private.map(|column| row[column].as_str()));
    for cell in cells.chain(["Gudrun", "Malta", "19900115", "birth_day", "secret-project"]) {
        assert!(cell.is_empty() || !all.contains(cell), "{cell}");
    }
    let who = |name: &str| rows(&files[name], b',')[0]["participant"].clone();
    assert_eq!(who("answers.csv"), who("judgements.csv"));

    let again = Sandbox::new().with("segments.csv", &files["segments.csv"]);
    let again = again.with("answers.csv", &files["answers.csv"]);
    let again = again.json(&["analyze", "segments.csv", "--answers", "answers.csv"]);
    let comparisons = whole["comparisons"].as_array().unwrap();
    assert_eq!(comparisons.len(), 6);
    for (place, comparison) in comparisons.iter().enumerate() {
        for end in ["estimate", "low", "high"] {
            let expected = comparison["time_saved"][end].as_f64().unwrap();
            assert_near(
                &again["comparisons"][place]["time_saved"][end],
                expected,
                1e-6,
            );
        }
    }
}

#[test]
fn it_never_replaces_an_input() {
    let sandbox = Sandbox::new().with("t.csv", example());
    sandbox.refusal(&["analyze", "t.csv", "--json", "--deposit", "t.csv"]);
    assert_eq!(sandbox.read("t.csv"), example());
}

#[test]
fn languages_that_number_different_texts_alike_keep_them_apart() {
    let mut work = "participant,target_lang,document,segment,condition,source,seconds\n".to_owned();
    for (person, text) in (0..4).flat_map(|person| (0..12).map(move |text| (person, text))) {
        let (lang, is_mt) = (["de", "zh"][person / 2], (person + text / 2) % 2);
        let (condition, seconds) = (["ht", "MT"][is_mt], 40 - 9 * is_mt + (person * text) % 7);
        work += &format!(
            "p{person},{lang},d{},{text},{condition},Text {text} for {lang},{seconds}\n",
            text / 2
        );
    }
    let judged = work.replace("seconds", "score");
    let sandbox = Sandbox::new()
        .with("work.csv", work)
        .with("judged.csv", judged);
    let whole = sandbox.json(&[
        "analyze",
        "work.csv",
        "--judgements",
        "judged.csv",
        "--deposit",
        "data.zip",
    ]);
    let files = unpacked(&sandbox).into_iter();
    let again = files.fold(Sandbox::new(), |sandbox, (name, text)| {
        sandbox.with(&name, text)
    });
    let again = again.json(&["analyze", "segments.csv", "--judgements", "judgements.csv"]);
    assert_eq!(again["scope"], whole["scope"]);
    // A condition that is called MT is post-editing, and its texts are not raw.
    let checks = again["quality"]["checks"].as_array().unwrap().iter();
    let langs = checks.filter_map(|check| check["target_lang"].as_str());
    assert_eq!(Vec::from_iter(langs), ["de", "zh"]);
}
