//! The HTML report.

use crate::sandbox::{Sandbox, example};

fn report(table: String, arguments: &[&str]) -> String {
    let sandbox = Sandbox::new().with("study.csv", table);
    sandbox.stdout(&[&["analyze", "study.csv", "--out", "out"], arguments].concat());
    sandbox.read("out/report.html")
}

#[test]
fn it_loads_nothing() {
    let page = report(example(), &[]);
    for loader in ["src=", "href=", "url(", "@import", "<script", "<link"] {
        assert!(!page.contains(loader), "{loader}");
    }
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    assert_eq!(report(example(), &[]), report(example(), &[]));
}

#[test]
fn names_and_texts_stay_text() {
    let mut table = example();
    for word in ["alpha", "de-1", "parking", "Sie", "the"] {
        table = table.replace(word, &format!("<u>{word}"));
    }
    let page = report(table, &["--title", "<u>x", "--engine-note", "beta=<u>y"]);
    assert!(!page.contains("<u>"));
    assert!(page.contains("&#60;u&#62;alpha") && page.contains("&#60;u&#62;y"));
}

#[test]
fn arabic_runs_from_right_to_left_with_or_without_its_tag() {
    assert!(report(example(), &[]).contains(r#"<dd lang="ar" dir="rtl">"#));
    let arabic = example()
        .lines()
        .filter(|it| !it.starts_with("de-"))
        .collect::<Vec<_>>()
        .join("\n");
    let untagged = report(arabic.replace(",en,ar,", ",,,"), &[]);
    assert!(untagged.contains(r#"<dt>Final</dt><dd lang="" dir="rtl">"#));
    assert!(untagged.contains(r#"<dt>Source</dt><dd lang="" dir="ltr">"#));
}

#[test]
fn it_names_the_command_that_makes_it_again() {
    let page = report(example(), &["--offer", "35%", "--title", "Help centre"]);
    assert!(page.contains(
        "<code>postedit analyze study.csv --offer 35% --title &#39;Help centre&#39;</code>"
    ));
}
