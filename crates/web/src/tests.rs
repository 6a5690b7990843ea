use postedit_offer::{ENCODINGS, TypedGrid};

use super::*;

const PAGE: &str = include_str!("../page/page.html");
const EXAMPLE: &str = include_str!("../../../examples/simulated-study.csv");

fn answer(offer: &str, files: &[(&str, &str)]) -> Reply {
    let form = Form {
        button: Button::Answer,
        fields: [("offer".into(), offer.into())].into(),
        names: files.iter().map(|file| file.0.into()).collect(),
    };
    form.reply(files.iter().map(|file| file.1.into()).collect())
}

#[test]
fn the_page_has_every_line_of_the_grid_and_every_encoding() {
    for (line, label) in TypedGrid::LINES {
        let field = format!(
            "{label}<input type=\"text\" name=\"{}\"",
            TypedGrid::field(line)
        );
        assert!(PAGE.contains(&field), "{field}");
    }
    for (id, label) in ENCODINGS {
        assert!(
            PAGE.contains(&format!("<option value=\"{id}\">{label}<")),
            "{id}"
        );
    }
}

#[test]
fn a_copy_and_irrelevant_files_change_no_figure() {
    let alone = answer("35", &[("a.csv", EXAMPLE)]);
    let others = [
        ("a.csv", EXAMPLE),
        ("<b>.pdf", "%PDF"),
        ("~$a.xlsx", ""),
        ("a.csv", EXAMPLE),
    ];
    let untidy = answer("35", &others);
    let html = untidy.to_string();
    assert!(
        html.contains("&#60;b&#62;.pdf was skipped") && !html.contains("~$"),
        "{html}"
    );
    assert_eq!(
        untidy.answer.unwrap().details,
        alone.answer.unwrap().details
    );
}

#[test]
fn a_refusal_names_its_field_or_its_file_and_offers_nothing() {
    for (offer, file, cause) in [
        (
            "135",
            ("a.csv", EXAMPLE),
            "Discount: write a percentage below 100",
        ),
        ("35", ("a.sdlxliff", "<xliff><file"), "a.sdlxliff"),
    ] {
        let html = answer(offer, &[file]).to_string();
        assert!(html.contains(cause) && !html.contains("download"), "{html}");
    }
}

#[test]
fn typed_hours_are_read_beside_the_other_files_of_their_split() {
    let row = |file: usize| {
        format!(
            "me,f{file},{},{},1000\n",
            ["ht", "mt"][file % 2],
            [3.0, 2.0][file % 2] + file as f64 / 10.0
        )
    };
    let hours = String::from("participant,document,condition,hours,source_words\n")
        + &String::from_iter((0..8).map(row));
    let alone = answer("35", &[("hours.csv", &hours)]).answer.unwrap();
    let all = [
        ("Hours (1).csv", &*hours),
        ("postedit-split.json", "{}"),
        ("a.xlf", "<xliff/>"),
    ];
    let together = answer("35", &all).answer.unwrap();
    assert!(together.details.contains("27% less time") && alone.details.contains("27% less time"));
    assert!(together.details.contains("Counter-offer"));
    // Only the split shows that chance chose the files with MT.
    assert!(alone.details.contains("Nobody chose at random"));
    assert!(!together.details.contains("Nobody chose at random"));
}

#[test]
fn a_freelancers_page_to_share_has_no_rate_card() {
    let rows = (0..12).map(|job| {
        format!(
            "j{job},{},1000,{}\n",
            ["typed", "mt", "tm"][job % 3],
            [170, 130, 50][job % 3] + job
        )
    });
    let jobs = "job,origin,words,minutes\n".to_owned() + &String::from_iter(rows);
    let pages = answer("35", &[("jobs.csv", &jobs)]).downloads.into_iter();
    let has_card = pages.map(|page| String::from_utf8(page).unwrap().contains("To pay"));
    assert_eq!(Vec::from_iter(has_card), [false, true]);
}
