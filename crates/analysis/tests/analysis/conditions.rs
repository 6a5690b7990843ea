//! Names of conditions, right and wrong.

use postedit_analysis::{Design, Options, analyze};
use postedit_core::remedy::{Fix, Setting};
use postedit_core::{Explain, Segment};

use crate::simulate::Study;
use crate::{findings, is_from_scratch};

fn renamed(name: impl Fn(usize, &Segment) -> &'static str) -> Vec<Segment> {
    let mut rows = Study::default().run(2).rows;
    for (index, row) in rows.iter_mut().enumerate() {
        row.condition = Some(name(index, row).into());
    }
    rows
}

fn names(rows: &[Segment], options: &Options) -> Result<Vec<String>, String> {
    let found = analyze(rows, options).map_err(|it| it.to_string())?;
    Ok(found
        .conditions
        .iter()
        .map(|it| it.condition.id.to_string())
        .collect())
}

fn first_remedy(rows: &[Segment]) -> Fix {
    let message = analyze(rows, &Options::default()).unwrap_err().explain();
    message.remedies().next().unwrap().fix.clone()
}

#[test]
fn letter_case_and_synonyms_make_no_new_condition() {
    let rows = renamed(|index, row| match is_from_scratch(row) {
        true => ["HT", "ht", "Scratch"][index % 3],
        false => ["DeepL", "DeepL", "deepl"][index % 3],
    });
    assert_eq!(names(&rows, &Options::default()).unwrap(), ["ht", "DeepL"]);
}

#[test]
fn a_mistyped_condition_is_an_error_unless_it_is_declared() {
    let rows = renamed(|index, row| match index {
        9 => "hr",
        _ if is_from_scratch(row) => "ht",
        _ => "pe",
    });
    assert!(
        names(&rows, &Options::default())
            .unwrap_err()
            .contains("unknown condition \"hr\"")
    );
    let declared = Options {
        declared_conditions: vec!["hr".into()],
        ..Options::default()
    };
    assert_eq!(names(&rows, &declared).unwrap(), ["ht", "hr", "pe"]);
}

#[test]
fn a_baseline_under_another_name_must_be_named() {
    let mut rows = renamed(|_, row| {
        if is_from_scratch(row) {
            "Variante A"
        } else {
            "pe"
        }
    });
    assert_eq!(findings(&rows).design, Design::NoBaseline);
    for row in rows
        .iter_mut()
        .filter(|it| it.condition == Some("pe".into()))
    {
        row.mt = Some("Hallo".into());
    }
    assert_eq!(first_remedy(&rows), Setting::Scratch.set("Variante A").fix);

    let scratch = |name: &str| Options {
        scratch: Some(name.into()),
        ..Options::default()
    };
    assert_eq!(
        analyze(&rows, &scratch("variante a")).unwrap().design,
        Design::Matched
    );
    assert!(
        names(&rows, &scratch("human"))
            .unwrap_err()
            .ends_with("pe, Variante A")
    );
}

#[test]
fn engines_within_one_condition_are_told_apart() {
    let mut rows = Study {
        engines: 2,
        ..Study::default()
    }
    .run(3)
    .rows;
    let separate = findings(&rows);
    for row in rows.iter_mut().filter(|it| !is_from_scratch(it)) {
        row.engine = row
            .condition
            .replace("pe".into())
            .map(|it| it.as_str().into());
    }
    assert_eq!(findings(&rows).comparisons, separate.comparisons);
    let pooled = Options {
        pool_engines: true,
        ..Options::default()
    };
    assert_eq!(names(&rows, &pooled).unwrap(), ["ht", "pe"]);
}

#[test]
fn a_reference_condition_has_no_part_in_the_engines_result() {
    let mut rows = Study {
        engines: 2,
        participants: 9,
        ..Study::default()
    }
    .run(4)
    .rows;
    for row in rows
        .iter_mut()
        .filter(|it| it.condition == Some("mt2".into()))
    {
        row.condition = Some("reference".into());
    }
    let with = findings(&rows);
    rows.retain(|it| it.condition != Some("reference".into()));
    assert_eq!(with.comparisons[0], findings(&rows).comparisons[0]);
    assert_eq!(
        (with.comparisons.len(), with.engine_comparisons.len()),
        (2, 0)
    );
}

#[test]
fn a_name_that_sounds_unaided_is_never_taken_for_an_engine() {
    let rows = renamed(|_, row| if is_from_scratch(row) { "No MT" } else { "pe" });
    assert_eq!(first_remedy(&rows), Setting::Scratch.set("No MT").fix);
}

#[test]
fn the_words_for_post_editing_are_one_condition() {
    let rows = renamed(|index, row| match is_from_scratch(row) {
        true => "ht",
        false => ["PE", "MTPE", "post-edit"][index % 3],
    });
    assert_eq!(names(&rows, &Options::default()).unwrap(), ["ht", "mtpe"]);
}
