//! Segments as rows of the segment table, with DivEMT's fields under DivEMT's names.

use postedit_core::{Lang, Measure, Origin, Segment, Value, words};
use postedit_formats::Record;
use postedit_study::{EditFinder, Edits, TextScores};
use rayon::prelude::*;

/// The columns that are written even when they are empty.
pub const LEADING: [&str; 13] = [
    "participant",
    "source_lang",
    "target_lang",
    "document",
    "segment",
    "condition",
    "engine",
    "seconds",
    "source_words",
    "source",
    "mt",
    "target",
    "reference",
];

/// How many segments to make rows of at once: enough for all cores, and few enough to take little memory.
pub(crate) const BATCH: usize = 256;

/// A row for each segment, with the segment's origin if it was too long for HTER.
pub fn records(
    segments: &[Segment],
    is_post_edit: impl Fn(&Segment) -> bool + Sync,
) -> impl Iterator<Item = (Record, Option<Origin>)> {
    let row = move |finder: &mut EditFinder, segment: &Segment| {
        postedit_work::checkpoint();
        let texts = segment.draft().zip(segment.post_edit());
        let texts = texts.filter(|_| is_post_edit(segment));
        let edits = texts.map(|(mt, target)| finder.between(mt, target));
        let lang = segment.target_lang.as_ref();
        let scores = texts.map(|(mt, target)| finder.scores(mt, target, lang));
        let too_long = matches!(edits, Some(Err(_))).then(|| segment.origin.clone());
        let edits = edits.and_then(Result::ok);
        (record(segment, edits, scores), too_long)
    };
    segments.chunks(BATCH).flat_map(move |batch| {
        let rows = batch.par_iter().map_init(EditFinder::default, &row);
        rows.collect::<Vec<_>>()
    })
}

/// The row of a segment that has no MT to compare with.
pub fn unedited_record(segment: &Segment) -> Record {
    record(segment, None, None)
}

/// The row of a segment with what it holds, and no measure that could be worked out from that.
pub fn plain_record(segment: &Segment) -> Record {
    let mut record = texts(segment, segment.stated_words);
    for (measure, column) in Measure::COLUMNS {
        record.number(column, segment.effort[measure]);
    }
    record
        .number("source_chars", segment.stated_chars)
        .number("overlapping_log", segment.overlapping_log.map(f64::from))
        .number("unfinished", segment.unfinished.map(f64::from));
    for (column, value) in &segment.other {
        record.fill(column.clone(), Some(value.clone()));
    }
    record
}

/// The start of a row: its names, its texts and where they came from.
fn texts(segment: &Segment, words: Option<f64>) -> Record {
    let mut record = Record::with_capacity(64);
    record
        .text("participant", segment.participant.as_ref())
        .text(
            "source_lang",
            segment.source_lang.as_ref().map(Lang::as_str),
        )
        .text(
            "target_lang",
            segment.target_lang.as_ref().map(Lang::as_str),
        )
        .text("document", segment.document.as_ref())
        .text("segment", segment.segment.as_ref())
        .text("condition", segment.condition.as_ref())
        .text("engine", segment.engine.as_ref())
        .number("seconds", segment.seconds)
        .number("source_words", words)
        .text("source", segment.source.as_ref())
        .text("mt", segment.mt.as_ref())
        .text("target", segment.target.as_ref())
        .text("reference", segment.reference.as_ref());
    for (engine, output) in &segment.outputs {
        let output = Value::Text(output.clone());
        record.fill(format!("mt:{engine}").into(), Some(output));
    }
    add_provenance(&mut record, segment);
    record
}

fn record(segment: &Segment, edits: Option<Edits>, scores: Option<TextScores>) -> Record {
    let words = segment.source_words();
    let mut record = texts(segment, words);
    add_effort(&mut record, segment, words);
    if let Some(edits) = edits {
        add_edits(&mut record, &edits);
    }
    if let Some(TextScores { bleu, chrf, cer }) = scores {
        record
            .number("bleu", bleu)
            .number("chrf", chrf)
            .number("cer", cer);
    }
    for (column, value) in &segment.other {
        record.fill(column.clone(), Some(value.clone()));
    }
    record
}

fn add_provenance(record: &mut Record, segment: &Segment) {
    let known = &segment.provenance;
    let tags = Some(&segment.tags).filter(|it| !it.is_empty());
    record
        .text("origin", known.start.map(|it| it.name()))
        .number("match_percent", known.match_percent)
        .text("memory_match", known.memory_match.as_ref())
        .text("status", known.status.as_ref())
        .number("confirmed", known.confirmed.map(f64::from))
        .number("locked", known.locked.map(f64::from))
        .text("before_changes", known.before_changes.as_ref())
        .text("tags", tags.and_then(|it| serde_json::to_string(it).ok()));
}

fn add_effort(record: &mut Record, segment: &Segment, words: Option<f64>) {
    let (seconds, chars) = (segment.seconds, segment.source_chars());
    let length = |text: Option<&str>, count: fn(&str) -> usize| text.map(|it| count(it) as f64);
    let (mt, target) = (segment.draft(), segment.target.as_deref());
    let count_chars = |text: &str| text.chars().count();
    record
        .number("src_len_chr", chars)
        .number("mt_len_chr", length(mt, count_chars))
        .number("tgt_len_chr", length(target, count_chars))
        .number("src_len_wrd", words)
        .number("mt_len_wrd", length(mt, words::count))
        .number("tgt_len_wrd", length(target, words::count))
        .number("edit_time", seconds);
    for (measure, column) in Measure::COLUMNS {
        record.number(column, segment.effort[measure]);
    }
    let per = |amount: Option<f64>, base: Option<f64>| Some(amount? / base?);
    record
        .number("time_per_char", per(seconds, chars))
        .number("time_per_word", per(seconds, words))
        .number("key_per_char", per(segment.effort[Measure::AllKeys], chars))
        .number("words_per_hour", per(words, seconds.map(|it| it / 3600.0)))
        .number("words_per_minute", per(words, seconds.map(|it| it / 60.0)))
        .number("overlapping_log", segment.overlapping_log.map(f64::from))
        .number("unfinished", segment.unfinished.map(f64::from));
}

fn add_edits(record: &mut Record, edits: &Edits) {
    let counts = edits.counts();
    for (column, count) in [
        ("n_insert", counts.insertions),
        ("n_delete", counts.deletions),
        ("n_substitute", counts.substitutions),
        ("n_shift", counts.shifts),
        ("tot_shifted_words", counts.shifted_words),
        ("tot_edits", counts.edits()),
        ("ter_edits", counts.edits()),
        ("ter_ref_words", counts.reference_words),
    ] {
        record.number(column, Some(count as f64));
    }
    record.number("hter", Some(counts.rate()));
    record.text("aligned_edit", Some(edits.aligned()));
}
