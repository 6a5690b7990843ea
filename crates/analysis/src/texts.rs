//! Which rows are the same piece of source text.
//!
//! Usually their document and segment say so. But tools give each person's job a name of its
//! own, so a job that mostly repeats the sentences of earlier ones is taken as their copy.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};
use postedit_core::{DocumentId, Segment, SegmentId, group_in_order, text_key};

use crate::names::ranks;

/// The text and the document of each segment.
pub(crate) struct Texts {
    /// Numbered in reading order, so that a document's texts are consecutive.
    pub(crate) text: Vec<usize>,
    pub(crate) document: Vec<usize>,
    pub(crate) documents: Vec<Option<DocumentId>>,
}

/// Who did a segment, and in which condition.
pub(crate) type Work = (usize, usize);

/// The source is part of the key because ids get reused, as when each language has its own text.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Key<'a> {
    document: Option<&'a DocumentId>,
    segment: Option<&'a SegmentId>,
    source: Option<Cow<'a, str>>,
    /// Where segments have no id: how often the participant met this sentence before.
    repeat: usize,
    /// Where there is no source: which of the clearly different lengths under this name it has.
    length_class: usize,
}

/// Tools count one text's words a little differently, but not by this factor.
const OTHER_TEXT_FACTOR: f64 = 1.25;

pub(crate) fn identify(segments: &[&Segment], work: &[Work]) -> Texts {
    let (mut text, keys) = ranks(&keys(segments, work));
    let originals = originals(&keys, &text, work);
    text.iter_mut().for_each(|text| *text = originals[*text]);
    let names: Vec<_> = text.iter().map(|&it| keys[it].document).collect();
    let (document, documents) = ranks(&names);
    Texts {
        text,
        document,
        documents: documents.into_iter().map(Option::<&_>::cloned).collect(),
    }
}

fn keys<'a>(segments: &[&'a Segment], work: &[Work]) -> Vec<Key<'a>> {
    let mut met = HashMap::new();
    let key = |(row, work): (&&'a Segment, &Work)| {
        let mut key = Key {
            document: row.document.as_ref(),
            segment: row.segment.as_ref(),
            source: row.source.as_deref().map(text_key),
            repeat: 0,
            length_class: 0,
        };
        if key.segment.is_none() {
            let count = met.entry((*work, key.clone())).or_insert(0);
            key.repeat = std::mem::replace(count, *count + 1);
        }
        key
    };
    let mut keys = Vec::from_iter(segments.iter().zip(work).map(key));
    part_by_length(&mut keys, segments);
    keys
}

/// A job's typed words and its post-edited ones share the job's name, but are two texts.
fn part_by_length(keys: &mut [Key], segments: &[&Segment]) {
    let length = |row: usize| {
        segments[row]
            .stated_words
            .filter(|_| segments[row].source.is_none())
    };
    let stated = (0..keys.len()).filter_map(|row| Some((row, length(row)?)));
    for mut rows in group_in_order(stated, |&(row, _)| &keys[row]) {
        rows.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (mut class, mut shortest) = (0, rows[0].1);
        for (row, words) in rows {
            if words > OTHER_TEXT_FACTOR * shortest + 2.0 {
                (class, shortest) = (class + 1, words);
            }
            keys[row].length_class = class;
        }
    }
}

/// For each text, the earlier text that it is a copy of, or itself.
fn originals(keys: &[Key], text_of_row: &[usize], work: &[Work]) -> Vec<usize> {
    // A document that several people did is no one's job, and a sentence that someone met in
    // several documents is boilerplate, which is no sign of a copy.
    let mut sole_worker = HashMap::new();
    let mut first_met_in = HashMap::new();
    let mut boilerplate = foldhash::HashSet::default();
    for (&text, &work) in text_of_row.iter().zip(work) {
        let (document, Some(source)) = (keys[text].document, keys[text].source.as_deref()) else {
            continue;
        };
        let worker = sole_worker.entry(document).or_insert(Some(work.0));
        worker.take_if(|it| *it != work.0);
        if *first_met_in.entry((work, source)).or_insert(document) != document {
            boilerplate.insert(source);
        }
    }

    let mut originals: Vec<_> = (0..keys.len()).collect();
    let mut earlier = HashMap::new();
    for texts in originals.chunk_by_mut(|&a, &b| keys[a].document == keys[b].document) {
        let is_a_job = sole_worker
            .get(&keys[texts[0]].document)
            .is_some_and(Option::is_some);
        let mut met = HashMap::new();
        let mut sentence = |text: usize| {
            let source = keys[text].source.as_deref()?;
            Some((
                source,
                *met.entry(source).and_modify(|it| *it += 1).or_insert(0),
            ))
        };
        let sentences: Vec<_> = texts.iter().map(|&text| sentence(text)).collect();
        let (known, new): (Vec<&(&str, i32)>, Vec<_>) = (sentences.iter().flatten())
            .partition(|it| earlier.contains_key(*it) && !boilerplate.contains(it.0));
        let length = |part: Vec<&(&str, i32)>| part.iter().map(|it| it.0.len()).sum::<usize>();
        let is_a_copy = is_a_job && length(known) > length(new);
        for (text, sentence) in texts.iter_mut().zip(sentences) {
            let original = sentence.map_or(*text, |it| *earlier.entry(it).or_insert(*text));
            if is_a_copy {
                *text = original;
            }
        }
    }
    originals
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row is a participant, a document, a segment and a source.
    #[track_caller]
    fn check(rows: &[(usize, &str, &str, &str)], texts: &[usize]) {
        let segment = |&(_, document, id, source): &(usize, &str, &str, &str)| Segment {
            document: Some(document.into()),
            segment: (!id.is_empty()).then(|| id.into()),
            source: Some(source.into()),
            ..Segment::default()
        };
        let segments: Vec<_> = rows.iter().map(segment).collect();
        let work: Vec<_> = rows.iter().map(|row| (row.0, 0)).collect();
        let found = identify(&segments.iter().collect::<Vec<_>>(), &work);
        assert_eq!(ranks(&found.text).0, texts);
    }

    #[test]
    fn jobs_with_their_own_names_and_numbers_are_matched_by_source() {
        let first = [
            (0, "ann-ht", "1", "No."),
            (0, "ann-ht", "2", "Why?"),
            (0, "ann-ht", "3", "No."),
        ];
        let second = [
            (1, "bob-pe", "7", "Why?"),
            (1, "bob-pe", "8", "No."),
            (1, "bob-pe", "9", "No."),
        ];
        check(&[first, second].concat(), &[0, 1, 2, 1, 0, 2]);
    }

    #[test]
    fn a_shared_heading_makes_no_copy() {
        let first = [
            (0, "a", "1", "Summary"),
            (0, "a", "2", "Sales rose in May."),
        ];
        let second = [
            (1, "b", "1", "Summary"),
            (1, "b", "2", "Costs fell in June."),
        ];
        check(&[first, second].concat(), &[0, 1, 2, 3]);
    }

    #[test]
    fn one_id_with_two_sources_is_two_texts() {
        check(
            &[
                (0, "a", "1", "Cats"),
                (1, "a", "1", "Dogs"),
                (2, "a", "1", "Cats "),
            ],
            &[0, 1, 0],
        );
    }

    #[test]
    fn without_ids_a_repeated_sentence_is_a_text_of_its_own() {
        check(
            &[
                (0, "a", "", "No."),
                (0, "a", "", "No."),
                (1, "a", "", "No."),
            ],
            &[0, 1, 0],
        );
    }
}
