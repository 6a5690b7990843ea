//! Scores of the MT that need no reference and no post-edit, to be held against time like any other.

use std::collections::BTreeMap;

use postedit_checks::{Checker, Profile, points_by_group, score};
use postedit_core::{Segment, group_by};
use postedit_estimate::Model;
use postedit_metrics::Basis;
use postedit_review::{Evidence, Judgement, Measure};
use rayon::prelude::*;

use crate::Options;
use crate::conditions::means_post_editing;
use crate::dataset::Row;
use crate::row_scores::{ScoreColumn, edited_engine};

/// A way to know that a judged text is a row's MT.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Key {
    /// The source and the MT, and whether they were judged within a sample.
    Texts(String, String, bool),
    /// The language, the engine, the document and, unless that was judged whole, the segment.
    Names(Option<String>, String, Option<String>, Option<String>),
}

fn words_of(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn engine(name: &str) -> String {
    let name = name.to_lowercase();
    if means_post_editing(&name) {
        "mt".into()
    } else {
        name
    }
}

fn keys_of_judgement(Judgement { text, .. }: &Judgement) -> Vec<Key> {
    let (place, source, mt) = (text.place.clone(), text.side(true), text.side(false));
    let is_sample = place.sample.is_some();
    let texts = |(source, mt)| Key::Texts(words_of(source), words_of(mt), is_sample);
    let mut keys: Vec<_> = match is_sample {
        true => source.lines().zip(mt.lines()).map(texts).collect(),
        false => vec![texts((source, mt))],
    };
    if !is_sample || place.sample == place.document {
        keys.push(Key::Names(
            place.target_lang,
            engine(&text.author.system),
            place.document,
            place.segment,
        ));
    }
    keys
}

/// From the surest and the finest.
fn keys_of_row(row: &Segment) -> impl Iterator<Item = Key> {
    let texts = row
        .source
        .as_deref()
        .zip(row.draft())
        .into_iter()
        .flat_map(|(source, mt)| {
            [false, true].map(|is_sample| Key::Texts(words_of(source), words_of(mt), is_sample))
        });
    let name = edited_engine(row);
    let names = [row.segment.as_ref(), None]
        .into_iter()
        .flat_map(move |segment| {
            [row.target_lang.as_ref(), None].map(|lang| {
                let document = row.document.as_ref().map(ToString::to_string);
                Key::Names(
                    lang.map(ToString::to_string),
                    engine(name.unwrap_or("mt")),
                    document,
                    segment.map(ToString::to_string),
                )
            })
        });
    texts.chain(names)
}

/// The raters' mean of one measure for a row's MT, unless nobody gave that measure of any raw MT.
/// Errors are per source word.
pub(super) fn judged(
    evidence: &Evidence,
    measure: Measure,
) -> Option<impl Fn(&Segment) -> Option<f64>> {
    let mut totals = foldhash::HashMap::<Key, (f64, f64)>::default();
    for judgement in &evidence.judgements {
        let is_raw = judgement.text.author.is_raw;
        let Some(value) = judgement.value(measure).filter(|_| is_raw) else {
            continue;
        };
        for key in keys_of_judgement(judgement) {
            let total = totals.entry(key).or_default();
            *total = (total.0 + value, total.1 + 1.0);
        }
    }
    (!totals.is_empty()).then_some(move |row: &Segment| {
        let (sum, count) = keys_of_row(row).find_map(|it| totals.get(&it))?;
        let words = row.source_words().filter(|_| measure.counts_errors());
        Some(sum / count / words.unwrap_or(1.0).max(1.0))
    })
}

/// Each row's score by `postedit check` and its HTER by `postedit estimate`, with their defaults.
fn unaided(rows: &[Row]) -> Vec<(Option<f64>, Option<f64>)> {
    fn pair(row: &Segment) -> Option<(&str, &str)> {
        row.source.as_deref().zip(row.draft())
    }
    let langs = |row: &Segment| (row.source_lang.clone(), row.target_lang.clone());
    let with_mt = rows.iter().filter(|it| pair(it.segment).is_some());
    let by_langs = group_by(with_mt, |it| langs(it.segment));
    if by_langs.is_empty() {
        return Vec::new();
    }
    let profile = Profile::default();
    let checker = |key: (Option<_>, Option<_>)| {
        let checker = Checker::new(&profile, key.0.as_ref(), key.1.as_ref());
        (key, checker)
    };
    let checkers: BTreeMap<_, _> = by_langs.into_keys().map(checker).collect();
    let scores = |row: &Segment| {
        postedit_work::checkpoint();
        let (source, mt) = pair(row)?;
        let findings = checkers[&langs(row)].check(source, mt);
        let estimate = Model::uncalibrated(source, mt, points_by_group(&findings));
        Some((
            score(&findings, row.source_words()? as usize),
            estimate.hter,
        ))
    };
    let scores = rows.par_iter().map(|it| scores(it.segment).unzip());
    scores.collect()
}

/// A column of scores for each judged measure, for the rule checks, and for the built-in estimate.
pub(crate) fn columns(rows: &[Row], options: &Options) -> Vec<ScoreColumn> {
    let evidence = &options.reviewed.evidence;
    let measures = group_by(
        evidence.judgements.iter().flat_map(Judgement::measures),
        |it| it.0,
    );
    let judged = measures.into_keys().filter_map(|measure| {
        let score = judged(evidence, measure)?;
        let name = match measure.counts_errors() {
            true => format!("{} per word", measure.name()),
            false => measure.name().into(),
        };
        let scores = rows.par_iter().map(|row| score(row.segment)).collect();
        let metric = (&*name, measure.lower_is_better(), Basis::Other);
        Some(ScoreColumn::computed(metric, scores))
    });
    let (checks, estimates): (Vec<_>, Vec<_>) = unaided(rows).into_iter().unzip();
    let unaided = [("Rule checks", checks), ("Built-in estimate", estimates)].into_iter();
    let unaided = unaided.filter(|(_, scores)| !scores.is_empty());
    let column = |(name, scores)| ScoreColumn::computed((name, true, Basis::Other), scores);
    judged.chain(unaided.map(column)).collect()
}
