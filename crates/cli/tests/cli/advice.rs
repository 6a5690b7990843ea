//! The decision, as the first page words it.

use crate::sandbox::{EXAMPLE, Sandbox, example, rows};

#[test]
fn the_page_opens_with_a_line_for_each_language() {
    let sandbox = Sandbox::new();
    let terms = [
        "analyze",
        EXAMPLE,
        "--rate",
        "0.10",
        "--currency",
        "EUR",
        "--out",
        "out",
    ];
    let (found, text) = (sandbox.json(&terms), sandbox.stdout(&terms));
    let german = &found["advice"][1];
    let (rate, discount) = (&german["rate"], german["discount"].as_f64().unwrap());
    let line = format!(
        "German: alpha, at {rate} EUR a word ({:.0}% off).",
        100.0 * discount
    );
    let page = sandbox.read("out/report.html");
    assert!(text.contains(&line), "{line} {text}");
    assert!(page.find(&line).unwrap() < page.find("<figure").unwrap());
    assert!(
        page.find("Appendix for researchers").unwrap() < page.find("Which scores track").unwrap()
    );
    assert!(page.contains("no difference between the languages"));
    assert_eq!(
        rows(&sandbox.read("out/advice.csv"), b',')[1]["engine"],
        "alpha"
    );
}

#[test]
fn a_fee_moves_the_pick_and_narrow_costs_are_spelled_out() {
    let sandbox = Sandbox::new();
    let terms = [
        "analyze",
        EXAMPLE,
        "--rate",
        "0.10",
        "--engine-price",
        "alpha=5000",
        "--out",
        "out",
    ];
    assert_eq!(sandbox.json(&terms)["advice"][1]["engines"][0], "beta");
    assert!(!sandbox.read("out/report.html").contains("too wide"));
}

#[test]
fn an_unfinished_study_has_wider_ranges() {
    let low = |more: &[&str]| {
        let found = Sandbox::new().json(&[&["analyze", EXAMPLE], more].concat());
        found["comparisons"][0]["time_saved"]["low"]
            .as_f64()
            .unwrap()
    };
    assert!(low(&["--unfinished"]) < low(&[]) - 0.02);
}

#[test]
fn an_engine_has_the_date_of_its_screening() {
    let screening = r#"{"engines": [{"engine": "alpha", "made_by": "a service, 2026-03-01", "segments": 9, "flagged": 0}]}"#;
    let sandbox = Sandbox::new()
        .with("a.csv", example())
        .with("s.json", screening);
    sandbox.stdout(&["analyze", "a.csv", "--screening", "s.json", "--out", "out"]);
    let page = sandbox.read("out/report.html");
    assert!(page.contains(
        "alpha (a service, 2026-03-01) and beta. No version or date was given for beta."
    ));
}

/// One translator's record: 40 segments of ten words, at about 100 s without MT and 50 s with it.
fn record(first_seconds: u32) -> Sandbox {
    let mut table = "document,segment,origin,seconds,source,target\n".to_owned();
    table.extend((0..40).map(|it| {
        let (origin, seconds) = [("typed", 100), ("mt", 50)][it as usize % 2];
        let seconds = if it == 0 {
            first_seconds
        } else {
            seconds + it % 7
        };
        format!(
            "d{},{it},{origin},{seconds},s{it} a b c d e f g h i,Text\n",
            it / 4
        )
    }));
    Sandbox::new().with("work.csv", table)
}

const OFFER: [&str; 8] = [
    "analyze", "work.csv", "--offer", "20%", "--rate", "0.10", "--out", "out",
];

#[test]
fn everyday_work_never_assures_her_unless_it_was_randomised() {
    let sandbox = record(100);
    let (text, found) = (
        sandbox.stdout(&OFFER).replace('\n', " "),
        sandbox.json(&OFFER),
    );
    assert!(
        text.contains("were alike") && text.contains("cannot prove"),
        "{text}"
    );
    let comparison = &found["comparisons"][0];
    assert_eq!(
        [&comparison["withheld"], &comparison["offer_verdict"]],
        ["not-randomised", "undecided"]
    );
    let randomised = sandbox.json(&[&OFFER[..], &["--randomised"]].concat());
    assert_eq!(randomised["comparisons"][0]["offer_verdict"], "earns-more");
}

#[test]
fn her_answer_says_what_a_break_did_to_her_speed() {
    // With the break, 200 words took 9,000 s and 19 times 100 s, and 57 s over.
    let text = record(9000).stdout(&OFFER).replace('\n', " ");
    assert!(
        text.contains("Left out as a break: 1 segment, open for 2.5 h"),
        "{text}"
    );
    assert!(
        text.contains("the speed was 66 words an hour without MT"),
        "{text}"
    );
}

#[test]
fn her_page_to_share_has_her_pay_only_if_she_asks() {
    let sandbox = record(100);
    let pay = &sandbox.json(&OFFER)["comparisons"][0]["hourly_earnings"]["from_scratch"];
    let pay = format!("{:.2}", pay.as_f64().unwrap());
    let has_pay = |page: &str| sandbox.read(page).contains(&format!(">{pay}<"));
    assert!(has_pay("out/report.html") && !has_pay("out/shareable.html"));
    sandbox.stdout(&[&OFFER[..], &["--share-earnings"]].concat());
    assert!(has_pay("out/shareable.html"));
}

#[test]
fn her_page_to_share_is_the_same_however_fast_she_works() {
    let page = |pace: u32, (column, kinds): (&str, [&str; 2]), more: &str| {
        let mut table =
            format!("date,client,participant,document,{column},seconds,source,mt,target\n");
        for row in 0..240 {
            let (month, client, document) = (1 + row / 40, row / 2 % 2, row / 4);
            let (kind, name) = (
                kinds[row as usize % 2],
                ["Ann", "ann.w"][document as usize % 2],
            );
            let mt = if kind == kinds[1] { "Ein Text" } else { "" };
            // One segment was left open over a break, and from April on MT saves nothing.
            let seconds = match row {
                8 => 9000,
                _ if kind == kinds[1] && month < 4 => 25 + row % 7,
                _ => 50 + row % 7,
            };
            let seconds = pace * seconds;
            table += &format!(
                "2026-0{month}-05,c{client},{name},d{document},{kind},{seconds},s{row} a b c d e f g h i,{mt},Text\n"
            );
        }
        let sandbox = Sandbox::new().with("work.csv", table);
        let more = more.replace("SPEED", &format!("{}wph", 600 / pace));
        sandbox.stdout(&Vec::from_iter(
            OFFER.into_iter().chain(more.split_whitespace()),
        ));
        sandbox.read("out/shareable.html")
    };
    let (both, only_mt) = (("origin", ["typed", "mt"]), ("origin", ["mt"; 2]));
    for (kinds, more) in [
        (both, ""),
        (both, "--randomised --by client --over-time date"),
        (("condition", ["ht", "pe"]), ""),
        (only_mt, ""),
        (only_mt, "--baseline SPEED"),
    ] {
        let (quick, slow) = (page(1, kinds, more), page(2, kinds, more));
        let mut lines = quick.lines().zip(slow.lines());
        assert_eq!(lines.find(|(quick, slow)| quick != slow), None, "{more}");
        assert!(!quick.contains("Words an hour"), "{kinds:?} {more}");
    }
    assert!(page(1, both, "--share-earnings").contains("Words an hour"));
}

#[test]
fn a_later_visit_that_is_logged_as_typed_counts_with_its_mt() {
    let once = record(100);
    let again = (1..40)
        .step_by(8)
        .map(|it| format!("d{},{it},typed,30,s{it} a b c d e f g h i,Text\n", it / 4));
    let twice = Sandbox::new().with(
        "work.csv",
        once.read("work.csv") + &String::from_iter(again),
    );
    let seconds = |sandbox: &Sandbox| {
        let found = sandbox.json(&OFFER);
        [0, 1].map(|it| found["conditions"][it]["seconds"].as_f64().unwrap())
    };
    let [scratch, with_mt] = seconds(&once);
    assert_eq!(seconds(&twice), [scratch, with_mt + 5.0 * 30.0]);
}
