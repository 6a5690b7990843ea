//! A participant's work as rows of the segment table, and the signs that something is amiss.

use std::collections::BTreeMap;

use postedit_core::{Measure, Origin, Segment, Tags, Value, words};

use crate::log::Task;
use crate::{
    Aid, Assignment, DraftOrigin, EditFinder, Factorial, GROUP, Logging, Severity, Tally, Text,
    Track, Work, apply_visits,
};

/// A paste from outside of this many characters is more than a term from a dictionary.
const LONG_PASTE_CHARS: usize = 40;

/// Two translators rarely come this close to each other in a sentence of some length.
const LIKE_MT_HTER: f64 = 0.1;
const LIKE_MT_WORDS: usize = 10;

/// Few people sustain even half of this, from scratch or with MT.
const FASTEST_WORDS_PER_HOUR: [f64; 2] = [3000.0, 9000.0];

/// A sign is raised once it holds for this many segments, and for a third of those it could.
const SEGMENTS_FOR_A_SIGN: usize = 2;

/// One segment that a participant has opened.
#[derive(Debug, Clone, PartialEq)]
pub struct WorkRow {
    /// Which one.
    pub task: Task,
    /// Whether it belongs to the warm-up.
    pub is_warmup: bool,
    /// Whether it was confirmed or timed out, so that the participant is done with it. One that was
    /// left empty is all the same unfinished, for the analysis.
    pub is_submitted: bool,
    /// Its texts, without tags, and its effort.
    pub segment: Segment,
    /// What is unusual about it.
    pub signs: Vec<Sign>,
}

/// Something that an organiser may want to ask about. None of them proves anything.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "`explanation` describes each")]
pub enum Sign {
    LongPaste,
    LikeMt,
    TooFast,
    TimedOut,
    Conflict,
    BrokenTags,
    Gap,
}

impl Sign {
    /// The column that marks a row with this sign.
    pub fn column(self) -> &'static str {
        match self {
            Self::LongPaste => "long_outside_paste",
            Self::LikeMt => "like_hidden_mt",
            Self::TooFast => "implausibly_fast",
            Self::TimedOut => "timed_out",
            Self::Conflict => "conflicting_edits",
            Self::BrokenTags => "broken_tags",
            Self::Gap => "log_gap",
        }
    }

    /// The sign in plain words.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::LongPaste => "Long pastes from outside the page",
            Self::LikeMt => "From-scratch text very like the hidden MT",
            Self::TooFast => "Faster than people usually can work",
            Self::TimedOut => "Submitted by the idle timer",
            Self::Conflict => "Changed on two computers at once; the later text counts",
            Self::BrokenTags => "Submitted with tags missing, broken or crossed",
            Self::Gap => "A part of the log is lost, so the time is unknown",
        }
    }
}

/// A participant, and what they were given.
#[derive(Debug, Clone, Copy)]
pub struct Worker<'a> {
    /// Their pseudonym.
    pub participant: &'a str,
    /// Their group, if the study has any.
    pub group: Option<&'a str>,
    /// The content in their language.
    pub track: &'a Track,
    /// Its conditions.
    pub design: &'a Factorial,
    /// Their assignments.
    pub schedule: &'a [Assignment],
    /// How much was recorded.
    pub logging: Logging,
}

/// Whether a study's rows have such a column about its design or its warnings. None holds any text of the content.
pub fn is_a_study_column(header: &str) -> bool {
    const NAMES: [&str; 13] = [
        "draft_from",
        "best_match",
        "matches_inserted",
        "concordance_searches",
        "terms_inserted",
        "long_outside_paste",
        "like_hidden_mt",
        "implausibly_fast",
        "timed_out",
        "conflicting_edits",
        "broken_tags",
        "log_gap",
        "overlap_seconds",
    ];
    let is_a_count =
        |severity: &Severity| header.strip_prefix("highlights_") == Some(severity.name());
    NAMES.contains(&header) || Severity::ALL.iter().any(is_a_count)
}

/// The column with the answer to a question after each document.
pub fn answer_column(id: &str) -> String {
    format!("answer_{id}")
}

/// The rows of one participant, in the order of their schedule.
pub fn work_rows(worker: Worker, work: BTreeMap<Task, Work>) -> Vec<WorkRow> {
    let Worker {
        participant,
        track,
        schedule,
        logging,
        ..
    } = worker;
    let mut finder = EditFinder::default();
    let row = |(task, work): (Task, Work)| {
        let assignment = schedule.get(task.0)?;
        let document = &track.documents[assignment.document];
        let text = document.texts.get(task.1)?;
        let plain = |text_with_tags: &str| text.tags.strip(text_with_tags);
        let condition = track.conditions[assignment.condition].as_str();
        let is_post_edit = text.has_draft(assignment.condition);
        let engine = match text.origins.get(assignment.condition) {
            None => is_post_edit.then_some(condition),
            Some(DraftOrigin::Mt(engine)) => Some(engine.as_str()),
            Some(_) => None,
        };
        let mut segment = Segment {
            origin: Origin {
                file: participant.into(),
                line: work.order as u64,
            },
            participant: Some(participant.into()),
            source_lang: text.source_lang.as_ref().and_then(|it| it.parse().ok()),
            target_lang: track.lang.as_ref().and_then(|it| it.parse().ok()),
            document: Some(document.name.as_str().into()),
            segment: Some(text.id.as_str().into()),
            condition: Some(condition.into()),
            engine: engine.filter(|&engine| engine != "pe").map(Into::into),
            source: Some(plain(&text.source)),
            mt: is_post_edit.then(|| plain(&text.drafts[assignment.condition])),
            target: work.text.as_deref().map(plain),
            reference: text.reference.clone(),
            tags: Tags::new(
                text.tags.unmark(&text.source).1,
                text.tags.unmark(work.text.as_deref().unwrap_or("")).1,
            ),
            ..Segment::default()
        };
        let is_empty = text.is_empty(work.text.as_deref().unwrap_or(""));
        segment.unfinished = Some(!work.finished || is_empty);
        measure(&mut segment, &work, logging);
        let signs = signs(&segment, task.0 < track.warmup, &work, text, &mut finder);
        add_columns(&mut segment, &work, &signs, logging);
        add_design(&mut segment, worker, assignment.condition, text, work.tally);
        if let Some(Some(hint)) = text.hints.get(assignment.condition) {
            segment.other.extend([
                ("hint_score".into(), Value::Number(hint.score)),
                (
                    "hint_findings".into(),
                    Value::Number(hint.findings.len() as f64),
                ),
                ("hint_profile".into(), Value::Text(hint.profile.clone())),
            ]);
        }
        Some(WorkRow {
            task,
            is_warmup: task.0 < track.warmup,
            is_submitted: work.finished,
            segment,
            signs,
        })
    };
    work.into_iter().filter_map(row).collect()
}

fn measure(segment: &mut Segment, work: &Work, logging: Logging) {
    // What is left of a log would make the work look faster than it was.
    if !work.has_gap {
        apply_visits(segment, &work.visits);
    }
    if logging == Logging::TimeOnly {
        // Keys that were not recorded are missing, not zero.
        segment.effort = Default::default();
        segment.effort[Measure::Visits] = Some(work.visits.len() as f64);
        segment.visits = Default::default();
    }
    segment.effort[Measure::VisitOrder] = Some(work.order as f64);
}

fn signs(
    segment: &Segment,
    is_warmup: bool,
    work: &Work,
    text: &Text,
    finder: &mut EditFinder,
) -> Vec<Sign> {
    let target = segment.target.as_deref().unwrap_or("");
    let mut is_like = |draft: &String| {
        let draft = text.tags.strip(draft);
        finder
            .between(&draft, target)
            .is_ok_and(|it| it.counts().rate() <= LIKE_MT_HTER)
    };
    let is_mt = |&condition: &usize| {
        (text.origins.get(condition))
            .map_or(condition > 0, |origin| matches!(origin, DraftOrigin::Mt(_)))
    };
    let mut hidden = (0..text.drafts.len()).filter(is_mt);
    let is_like_mt = segment.mt.is_none()
        && words::count(target) >= LIKE_MT_WORDS
        && hidden.any(|condition| is_like(&text.drafts[condition]));
    let speed = segment
        .source_words()
        .zip(segment.seconds)
        .map(|(words, seconds)| 3600.0 * words / seconds);
    let fastest = FASTEST_WORDS_PER_HOUR
        [usize::from(segment.mt.is_some() || work.tally.matches_inserted > 0)];
    let has_broken_tags = |typed: &str| !text.tags.are_in_order(&text.source, typed);
    let signs = [
        (
            work.tally.longest_outside_paste >= LONG_PASTE_CHARS,
            Sign::LongPaste,
        ),
        (is_like_mt, Sign::LikeMt),
        (
            work.finished && speed.is_some_and(|it| it > fastest),
            Sign::TooFast,
        ),
        (work.timed_out, Sign::TimedOut),
        (work.conflicting && !is_warmup, Sign::Conflict),
        (
            segment.unfinished == Some(false) && work.text.as_deref().is_some_and(has_broken_tags),
            Sign::BrokenTags,
        ),
        (work.has_gap && !is_warmup, Sign::Gap),
    ];
    signs
        .into_iter()
        .filter_map(|(holds, sign)| holds.then_some(sign))
        .collect()
}

fn add_columns(segment: &mut Segment, work: &Work, signs: &[Sign], logging: Logging) {
    let mut add = |column: &str, number: usize| {
        segment
            .other
            .push((column.into(), Value::Number(number as f64)))
    };
    for sign in [Sign::TimedOut, Sign::TooFast, Sign::LikeMt, Sign::Conflict] {
        add(sign.column(), signs.contains(&sign).into());
    }
    if logging == Logging::Full {
        add(
            Sign::LongPaste.column(),
            signs.contains(&Sign::LongPaste).into(),
        );
        add("outside_paste_chars", work.tally.outside_chars);
        add("keyless_chars", work.tally.keyless_chars);
        add("tags_inserted", work.tally.tags_inserted);
        add("replay_matches", (!work.replay_failed).into());
    }
    for sign in [Sign::BrokenTags, Sign::Gap] {
        if signs.contains(&sign) {
            add(sign.column(), 1);
        }
    }
    if work.overlap.as_millis() > 0 {
        let seconds = Value::Number(work.overlap.as_millis() as f64 / 1000.0);
        segment.other.push(("overlap_seconds".into(), seconds));
    }
}

/// The columns that only a design of one's own has. Those of an aid are empty where it was not offered.
fn add_design(segment: &mut Segment, worker: Worker, condition: usize, text: &Text, tally: Tally) {
    let treatment = &worker.design.conditions[condition];
    let mut labels = Vec::from_iter(worker.group.map(|group| (GROUP.to_owned(), group)));
    let mut numbers = Vec::new();
    if let factors @ [_, _, ..] = &worker.design.factors[..] {
        for (factor, &level) in factors.iter().zip(&treatment.levels) {
            labels.push((format!("factor_{}", factor.name), &factor.levels[level]));
        }
    }
    labels.extend((text.origins.get(condition)).map(|origin| ("draft_from".into(), origin.name())));
    if treatment.highlights.is_some() {
        for severity in Severity::ALL {
            let spans = text.highlights[condition].iter();
            let count = spans.filter(|span| span.severity == severity).count();
            numbers.push((format!("highlights_{}", severity.name()), count));
        }
    }
    let best = match text.origins.get(condition) {
        Some(DraftOrigin::Memory(score)) => Some(*score),
        _ => text.matches.first().map(|best| best.score),
    };
    numbers.extend(best.map(|score| ("best_match".into(), score.into())));
    for (aid, column, uses) in [
        (Aid::Matches, "matches_inserted", tally.matches_inserted),
        (Aid::Concordance, "concordance_searches", tally.searches),
        (Aid::Terms, "terms_inserted", tally.terms_inserted),
    ] {
        let is_logged = treatment.aids.contains(&aid) && worker.logging == Logging::Full;
        numbers.extend(is_logged.then(|| (column.into(), uses)));
    }
    let labels = labels
        .into_iter()
        .map(|(column, label)| (column, Value::Text(label.into())));
    let numbers = numbers
        .into_iter()
        .map(|(column, number)| (column, Value::Number(number as f64)));
    let cells = labels.chain(numbers);
    segment
        .other
        .extend(cells.map(|(column, cell)| (column.into(), cell)));
}

/// The signs that hold often enough to be a pattern, each with its number of segments.
pub fn patterns(rows: &[WorkRow]) -> Vec<(Sign, usize)> {
    let from_scratch = rows.iter().filter(|it| it.segment.mt.is_none()).count();
    let mut counts = BTreeMap::new();
    for sign in rows.iter().flat_map(|it| &it.signs) {
        *counts.entry(*sign).or_insert(0) += 1;
    }
    let is_a_pattern = |&(sign, count): &(Sign, usize)| {
        let could = if matches!(sign, Sign::LikeMt | Sign::LongPaste) {
            from_scratch
        } else {
            rows.len()
        };
        matches!(sign, Sign::Conflict | Sign::Gap)
            || count >= SEGMENTS_FOR_A_SIGN && 3 * count >= could
    };
    counts.into_iter().filter(is_a_pattern).collect()
}
