//! The aligner against gold alignments, and on documents that were damaged on purpose.

mod accuracy;

use accuracy::Accuracy;
use postedit_corpus::align::{Bead, Encoding, Sentence, align, are_unrelated};
use postedit_testkit::{read_text, reference_data};
use proptest::prelude::*;

fn sentences<'a>(lines: impl IntoIterator<Item = &'a str>) -> Vec<Sentence<'a>> {
    lines
        .into_iter()
        .map(|text| Sentence { text, ends: None })
        .collect()
}

fn data(name: &str, extensions: [&str; 3]) -> Option<[String; 3]> {
    let folder = reference_data("align")?;
    Some(extensions.map(|it| read_text(&folder.join(format!("{name}.{it}")))))
}

fn f1(names: impl Iterator<Item = String>, extensions: [&str; 3]) -> Option<f64> {
    let mut accuracy = Accuracy::default();
    for name in names {
        let [source, target, gold] = data(&name, extensions)?;
        accuracy.add(
            &align(&sentences(source.lines()), &sentences(target.lines()), None),
            &gold,
        );
    }
    Some(accuracy.f1())
}

#[test]
fn the_development_sets_are_aligned_well() {
    let german = f1(["textberg/dev".into()].into_iter(), ["de", "fr", "gold"]);
    let chinese = f1(
        (1..=6).map(|it| format!("mac-dev/dev00{it}")),
        ["zh", "en", "gold"],
    );
    assert!(german.is_none_or(|it| it > 0.9), "{german:?}");
    assert!(chinese.is_none_or(|it| it > 0.86), "{chinese:?}");
}

/// The share of a document's pairs that are found again once `stray` is put into its translation.
fn survival(source: &str, target: &str, stray: &[&str], at: usize) -> f64 {
    let (source, mut lines) = (sentences(source.lines()), Vec::from_iter(target.lines()));
    let before = align(&source, &sentences(lines.clone()), None);
    lines.splice(at..at, stray.iter().copied());
    let after = align(&source, &sentences(lines), None);
    let moved = |it: usize| if it >= at { it + stray.len() } else { it };
    let is_found = |old: &&Bead| {
        let target = moved(old.target.start)..moved(old.target.end - 1) + 1;
        after
            .iter()
            .any(|new| new.source == old.source && new.target == target)
    };
    let pairs = before.iter().filter(|it| it.is_pair());
    pairs.clone().filter(is_found).count() as f64 / pairs.count() as f64
}

#[test]
fn long_texts_are_told_from_translations_even_if_those_lack_a_fifth() {
    let chapters = (1..=6).map(|it| data(&format!("mac-dev/dev00{it}"), ["zh", "en", "gold"]));
    let Some(chapters) = chapters.collect::<Option<Vec<_>>>() else {
        return;
    };
    let [chinese, mut english] =
        [0, 1].map(|side| sentences(chapters.iter().flat_map(|texts| texts[side].lines())));
    assert!(!are_unrelated(&chinese, &english));
    assert!(!are_unrelated(&english[400..], &chinese));
    english.reverse();
    assert!(are_unrelated(&chinese, &english));
}

#[test]
fn a_long_passage_on_one_side_only_is_skipped() {
    let german = data("textberg/dev", ["de", "fr", "gold"]);
    let [chinese, other] =
        ["mac-dev/dev002", "mac-dev/dev003"].map(|it| data(it, ["zh", "en", "gold"]));
    let (Some(german), Some(chinese), Some(other)) = (german, chinese, other) else {
        return;
    };
    let stray = Vec::from_iter(other[1].lines());
    for ([source, target, _], count) in [(german, 385), (chinese, 100)] {
        for at in [0, 200, target.lines().count()] {
            let share = survival(&source, &target, &stray[..count], at);
            assert!(share > 0.7, "{count} sentences at {at}: {share}");
        }
    }
}

#[test]
fn vectors_decide_where_lengths_and_words_cannot() {
    let encoding = |meaning: usize| {
        let vector: Vec<f32> = (0..64)
            .map(|it| {
                if it / 8 == meaning {
                    8_f32.sqrt().recip()
                } else {
                    0.0
                }
            })
            .collect();
        Encoding::new(vector.clone(), [&vector[..]; 6].into_iter())
    };
    let [source, target] = [vec![0, 1, 2, 3, 4, 5], vec![0, 1, 3, 4, 5]]
        .map(|it| Vec::from_iter(it.into_iter().map(encoding)));
    let beads = align(
        &sentences(["Aaaa aaaa."; 6]),
        &sentences(["Bbbb bbbb."; 5]),
        Some([&source, &target]),
    );
    let holds = |source, target| {
        beads
            .iter()
            .any(|it| it.source.contains(&source) && it.target.contains(&target))
    };
    assert!(holds(1, 1) && holds(3, 2) && holds(4, 3), "{beads:?}");
}

proptest! {
    #![proptest_config(postedit_testkit::seeded(9, 200))]

    #[test]
    fn every_sentence_is_in_one_bead_and_in_order(
        source in prop::collection::vec("[a-d1-3 .?é猫😀\u{301}ب]{0,30}", 0..60),
        target in prop::collection::vec("[a-d1-3 .?é猫😀\u{301}ب]{0,30}", 0..60),
    ) {
        let [own, other] = [&source, &target].map(|it| sentences(it.iter().map(String::as_str)));
        let beads = align(&own, &other, None);
        prop_assert!(beads.iter().flat_map(|it| it.source.clone()).eq(0..source.len()));
        prop_assert!(beads.iter().flat_map(|it| it.target.clone()).eq(0..target.len()));
        prop_assert!(beads.iter().all(|it| (0.0..=1.0).contains(&it.confidence)));
    }
}
