//! Which segments were post-edited, which typed from scratch, and which were neither.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt, HashSet};
use itertools::Itertools;
use postedit_core::{ConditionId, ParticipantId, Segment, Start, group_by};
use serde::Serialize;

use crate::{Options, Reason};

/// What kind of work a segment was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Editing MT.
    PostEdited,
    /// Translating with neither MT nor a match.
    FromScratch,
    /// Neither, for this reason.
    #[serde(untagged)]
    Apart(Reason),
}

/// All the segments of one kind.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Portion {
    /// The kind.
    pub kind: Kind,
    /// How many there are.
    pub segments: usize,
    /// Their words.
    pub source_words: f64,
    /// Their share of all the words.
    pub share: f64,
}

/// Whether a translation tool chose what each row started from, and no study did.
pub(super) fn is_a_tools_record(segments: &[Segment]) -> bool {
    let has_state =
        |it: &Segment| it.provenance.status.is_some() || it.provenance.confirmed.is_some();
    if segments.iter().all(|it| it.condition.is_none()) {
        // Such as a job that is not begun, or one that is all revision.
        let is_blank = |it: &Segment| it.target.is_none() && it.seconds.is_none();
        return segments
            .iter()
            .any(|it| it.provenance.start.is_some() || has_state(it))
            || !segments.is_empty() && segments.iter().all(is_blank);
    }
    let work = || segments.iter().filter(|it| Reason::task(it).is_none());
    // In a table of conditions and times alone, `origin` only says the condition again.
    let is_only_times = |row: &Segment| {
        let names_condition = row
            .layout
            .as_ref()
            .is_none_or(|layout| layout.columns.iter().any(|(role, _)| *role == "condition"));
        let is_a_match = matches!(
            row.provenance.start,
            Some(Start::Memory | Start::Propagated)
        );
        row.condition.is_some()
            && names_condition
            && !is_a_match
            && row.target.is_none()
            && !has_state(row)
    };
    work().any(|it| it.provenance.start.is_some()) && !work().all(is_only_times)
}

/// Whether two people did one text in different conditions, which takes a planned study.
pub(super) fn shares_texts(segments: &[Segment]) -> bool {
    let mut first = HashMap::new();
    segments.iter().any(|row| {
        let text = (
            &row.document,
            &row.segment,
            &row.source,
            row.stated_words.map(f64::to_bits),
        );
        let other = *first.entry((text, &row.target_lang)).or_insert(row);
        other.participant != row.participant && other.condition != row.condition
    })
}

/// The segments as their translators left them.
pub(super) fn before_review(segments: &[Segment]) -> Cow<'_, [Segment]> {
    let mut unreviewed = Cow::from(segments);
    for (index, segment) in segments.iter().enumerate() {
        if segment.post_edit() != segment.target.as_deref() {
            unreviewed.to_mut()[index].target = segment.post_edit().map(Into::into);
        }
    }
    unreviewed
}

pub(super) fn kinds(segments: &[Segment], options: &Options) -> Vec<Kind> {
    let translated = segments.iter().filter(|it| it.target.is_some());
    let files_with_text: HashSet<_> = translated.map(|it| &it.origin.file).collect();
    let mut kinds: Vec<_> = (segments.iter())
        .map(|it| kind(it, files_with_text.contains(&it.origin.file), options))
        .collect();
    // Tools do not flag every repetition. The one that took longest is where the work was done.
    let mut order: Vec<_> = (0..segments.len())
        .filter(|&it| {
            segments[it].provenance.start.is_some() && !matches!(kinds[it], Kind::Apart(_))
        })
        .collect();
    let seconds = |index: usize| segments[index].seconds.unwrap_or(0.0);
    let tie_break = |index: usize| {
        let row = &segments[index];
        (row.mt == row.target, &row.document, &row.segment)
    };
    order.sort_by(|&a, &b| {
        (seconds(b).total_cmp(&seconds(a))).then_with(|| tie_break(a).cmp(&tie_break(b)))
    });
    let mut first = HashMap::new();
    for index in order {
        let segment = &segments[index];
        let Some(source) = &segment.source else {
            continue;
        };
        let original = *first
            .entry((&segment.participant, &segment.target_lang, source.trim()))
            .or_insert(index);
        if original != index {
            let original = &segments[original];
            let is_same_place = segment.segment.is_some()
                && (&original.document, &original.segment) == (&segment.document, &segment.segment);
            kinds[index] = Kind::Apart(if is_same_place {
                Reason::Duplicate
            } else {
                Reason::Repetition
            });
        }
    }
    mark_copies_kept_apart(segments, &mut kinds);
    kinds
}

/// A match, or other work that is kept apart, counts once however many files have it, with its longest time.
fn mark_copies_kept_apart(segments: &[Segment], kinds: &mut [Kind]) {
    let reason = |index: usize| match kinds[index] {
        // A repetition in one file may be a match in the next.
        Kind::Apart(Reason::Repetition) => Some(Reason::Memory),
        Kind::Apart(reason) if reason != Reason::Duplicate => Some(reason),
        _ => None,
    };
    let apart = (0..segments.len()).filter(|&index| {
        let row = &segments[index];
        reason(index).is_some() && row.segment.is_some() && row.source.is_some()
    });
    let copies = group_by(apart, |&index| {
        let row = &segments[index];
        let place = (&row.document, &row.segment, &row.target_lang);
        (place, &row.participant, &row.source, reason(index))
    });
    for mut rows in copies.into_values() {
        let progress = |&index: &usize| {
            let row = &segments[index];
            (row.seconds.map(f64::to_bits), row.provenance.confirmed)
        };
        rows.sort_by_key(progress);
        rows.pop();
        for index in rows {
            kinds[index] = Kind::Apart(Reason::Duplicate);
        }
    }
}

fn kind(segment: &Segment, file_has_text: bool, options: &Options) -> Kind {
    let known = &segment.provenance;
    let has_no_words = segment
        .source
        .as_ref()
        .is_some_and(|it| !it.contains(char::is_alphabetic));
    let is_untouched = known.confirmed == Some(false) && segment.mt == segment.target;
    // A record of times may leave the translations out altogether.
    let is_untranslated = segment.target.is_none() && (file_has_text || segment.seconds.is_none());
    if let Some(task) = Reason::task(segment).filter(|_| known.locked != Some(true)) {
        return Kind::Apart(task);
    }
    match (known.start, &segment.condition) {
        _ if known.locked == Some(true) => Kind::Apart(Reason::Locked),
        _ if is_untouched && is_untranslated => Kind::Apart(Reason::Unfinished),
        (Some(Start::Memory), _) => Kind::Apart(Reason::Memory),
        (Some(Start::Propagated), _) => Kind::Apart(Reason::Repetition),
        (Some(Start::Copied), _) => Kind::Apart(Reason::NothingToTranslate),
        (Some(_), _) if has_no_words => Kind::Apart(Reason::NothingToTranslate),
        _ if is_untouched || segment.unfinished == Some(true) => Kind::Apart(Reason::Unfinished),
        (Some(_), _) | (_, None) if is_untranslated => Kind::Apart(Reason::Unfinished),
        (Some(Start::Mt), _) => Kind::PostEdited,
        (Some(Start::Typed), _) => Kind::FromScratch,
        (_, Some(condition)) if condition.is_from_scratch(options.scratch.as_ref()) => {
            Kind::FromScratch
        }
        (_, Some(_)) => Kind::PostEdited,
        (_, None) if segment.draft().is_some() => Kind::PostEdited,
        (_, None) => Kind::Apart(Reason::NoCondition),
    }
}

/// By its index, a copy of each row of work that lacks a study's participant or condition, with both.
pub(super) fn completed(segments: &[Segment], kinds: &[Kind]) -> Vec<(usize, Segment)> {
    // Tools name the author of only some segments.
    let mut names = segments.iter().filter_map(|row| row.participant.as_ref());
    let unnamed: ParticipantId = names
        .all_equal_value()
        .map_or("translator".into(), Clone::clone);
    let mut completed = Vec::new();
    for (index, (segment, kind)) in segments.iter().zip(kinds).enumerate() {
        let stated = segment.condition.as_ref().map(ConditionId::as_str);
        let condition = match segment.provenance.start {
            Some(start) => start.condition(),
            None => stated.or(Some("pe")),
        };
        if !matches!(kind, Kind::Apart(_)) && (segment.participant.is_none() || condition != stated)
        {
            let mut row = segment.clone();
            row.participant.get_or_insert_with(|| unnamed.clone());
            row.condition = condition.map(Into::into);
            completed.push((index, row));
        }
    }
    completed
}

/// The work as the rows of a study, and the rest with their reasons.
pub(super) fn separate<'s>(
    segments: &'s [Segment],
    kinds: &[Kind],
    completed: &'s [(usize, Segment)],
) -> (Vec<&'s Segment>, Vec<(&'s Segment, Reason)>) {
    let (mut work, mut apart) = (Vec::new(), Vec::new());
    let mut completed = completed.iter().peekable();
    for (index, (segment, kind)) in segments.iter().zip(kinds).enumerate() {
        match kind {
            Kind::Apart(reason) => apart.push((segment, *reason)),
            _ => {
                let copy = completed.next_if(|(own, _)| *own == index);
                work.push(copy.map_or(segment, |(_, row)| row));
            }
        }
    }
    (work, apart)
}

pub(super) fn portions(segments: &[Segment], kinds: &[Kind]) -> Vec<Portion> {
    let words: Vec<_> = segments
        .iter()
        .map(|it| it.source_words().unwrap_or(0.0))
        .collect();
    let total = words.iter().sum::<f64>().max(1.0);
    let portion = |(kind, members): (Kind, Vec<usize>)| {
        let source_words = members.iter().map(|&row| words[row]).sum();
        let segments = members.iter().map(|&row| segments[row].rows()).sum();
        Portion {
            kind,
            segments,
            source_words,
            share: source_words / total,
        }
    };
    group_by(0..kinds.len(), |&row| kinds[row])
        .into_iter()
        .map(portion)
        .collect()
}
