//! A table may have a row for each time that someone opened a segment. Its time is their sum.
//!
//! A translation tool's own files hold totals, and so does a row that counts its visits.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use postedit_core::{Measure, Segment, SegmentId, Start, folded_name, group_by, text_key};

use super::{Repeats, SummedVisits, WORDS_OF_A_DOCUMENT, chronology, clues, extract, milliseconds};
use crate::names::Names;
use crate::{AnalysisError, Reason};

/// The share of rows that may repeat an id without being visits, as when a sentence was reworded.
const MOST_UNCLEAR: f64 = 0.05;

/// The share of rows without an id that may repeat a text, as headings and buttons do.
const MOST_UNNAMED: f64 = 0.1;

/// Two visits take the same time by chance in far fewer than one of this many segments.
const CHANCE: usize = 4;

/// It is no chance if this many people all come back to one segment.
const PEOPLE_TO_TELL: usize = 3;

/// The rows of one person on one segment in one condition.
pub(super) type Group = Vec<usize>;

pub(super) fn add_up(
    segments: &mut Vec<Segment>,
    repeats: &mut Repeats,
) -> Result<(), AnalysisError> {
    fill_in_conditions(segments);
    let (mut named, mut unnamed) = repeated_rows(segments);
    let timed = segments.iter().filter(|it| it.seconds.is_some()).count() as f64;
    // A text seldom follows itself, so many runs of one text under new ids are visits.
    let runs = unnamed.iter().filter(|it| is_a_run(segments, it));
    let later_rows: usize = runs.map(|it| it.len() - 1).sum();
    if later_rows > 2 && later_rows as f64 > MOST_UNNAMED * timed {
        named.extend(unnamed.extract_if(.., |it| is_a_run(segments, it)));
        named.sort_unstable();
    }
    let differing = |groups: &[Group]| {
        let counts = groups.iter().map(|it| times(segments, it).len() - 1);
        counts.sum::<usize>()
    };
    let example = |groups: &[Group]| {
        let group = groups.iter().find(|it| times(segments, it).len() > 1)?;
        let first = &segments[group[0]];
        let mut rows = group.iter().map(|&it| &segments[it]);
        let second = rows.find(|it| milliseconds(it) != milliseconds(first))?;
        Some((
            first.origin.clone(),
            second.origin.clone(),
            differing(groups),
        ))
    };
    if let Some((first, second, count)) = example(&unnamed)
        && count > 2
        && count as f64 > MOST_UNNAMED * timed
    {
        return Err(AnalysisError::VisitsOrRepetitions {
            first,
            second,
            count,
            has_row_ids: unnamed.iter().any(|it| has_row_id(&segments[it[0]])),
        });
    }

    let has_telling_lengths = segments
        .windows(2)
        .any(|it| length(&it[0]) != length(&it[1]));
    let (named, unclear): (Vec<_>, Vec<_>) =
        (named.into_iter()).partition(|it| is_one_text(segments, it, has_telling_lengths));
    if let Some((first, second, count)) = example(&unclear)
        && count as f64 > MOST_UNCLEAR * timed
    {
        return Err(AnalysisError::RepeatedRows {
            first,
            second,
            count,
        });
    }

    let mut named = without_recurring_texts(segments, named, timed);
    clues::refuse_stages(segments, &named)?;
    let mut marks = vec![None; segments.len()];
    mark_duplicates(segments, &named, timed as usize, &mut marks)?;
    // A later export of a list of jobs has the earlier one's rows again.
    unnamed.retain(|group| {
        let first = &segments[group[0]];
        first.document.is_some()
            && group
                .iter()
                .any(|&row| segments[row].origin.file != first.origin.file)
    });
    mark_duplicates(segments, &unnamed, timed as usize, &mut marks)?;
    (named.iter_mut()).for_each(|group| group.retain(|&row| marks[row].is_none()));
    repeats
        .notes
        .extend(chronology::sort(segments, &mut named)?);
    clues::refuse_running_totals(segments, &named)?;
    for visits in named {
        let &[first, _, ..] = &visits[..] else {
            continue;
        };
        for &index in &visits[1..] {
            let visit = std::mem::take(&mut segments[index]);
            add_visit(&mut segments[first], visit);
            marks[index] = Some(Fate::Summed);
        }
        let row = &mut segments[first];
        row.seconds = row.seconds.map(|it| (it * 1e6).round() / 1e6);
        repeats.summed.push(SummedVisits {
            participant: row.participant.clone(),
            document: row.document.clone(),
            segment: row.segment.clone(),
            condition: row.condition.clone(),
            visits: visits.len(),
            seconds: row.seconds.unwrap_or(0.0),
        });
    }
    let taken = extract(segments, &marks).into_iter();
    let duplicates = taken.filter(|(_, fate)| *fate == Fate::Duplicate);
    (repeats.dropped).extend(duplicates.map(|(row, _)| (row, Reason::Duplicate)));
    describe(repeats);
    Ok(())
}

/// Why a row is taken out.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Summed,
    Duplicate,
}

fn describe(repeats: &mut Repeats) {
    let place = |it: &SummedVisits| {
        let names = (
            it.participant.clone(),
            it.document.clone(),
            it.segment.clone(),
        );
        (names, it.condition.clone(), it.seconds.to_bits())
    };
    repeats.summed.sort_by_cached_key(place);
    if !repeats.summed.is_empty() {
        repeats.notes.push(format!(
            "rows of one person, segment and condition were taken for visits, and their times added up \
             (rows: {}, segments: {})",
            repeats.summed.iter().map(|it| it.visits).sum::<usize>(),
            repeats.summed.len()
        ));
    }
    if let Some((first, _)) = repeats.dropped.first() {
        repeats.notes.push(format!(
            "rows that repeat another with the same time were left out (rows: {}, the first in {})",
            repeats.dropped.len(),
            first.origin
        ));
    }
}

/// Gives a row without a condition that of the person's other rows on its segment, if they agree.
fn fill_in_conditions(segments: &mut [Segment]) {
    let is_blank = |row: &Segment| row.condition.is_none() && row.provenance.start.is_none();
    if !segments.iter().any(is_blank) {
        return;
    }
    let rows = (0..segments.len())
        .filter(|&it| may_be_a_visit(&segments[it]) && id(&segments[it]).is_some());
    let by_place = group_by(rows, |&index| {
        let row = &segments[index];
        let lang = row.target_lang.as_ref().map(ToString::to_string);
        (
            row.participant.clone(),
            lang,
            row.document.clone(),
            row.segment.clone(),
        )
    });
    for group in by_place.into_values() {
        let (blank, stated): (Vec<_>, Vec<_>) =
            group.into_iter().partition(|&it| is_blank(&segments[it]));
        let how = |index: usize| {
            (
                segments[index].condition.clone(),
                segments[index].engine.clone(),
            )
        };
        let Some(&first) = stated
            .first()
            .filter(|&&first| stated.iter().all(|&it| how(it) == how(first)))
        else {
            continue;
        };
        let ((condition, engine), start) = (how(first), segments[first].provenance.start);
        for index in blank {
            if segments[index].source.is_none()
                || source(&segments[index]) == source(&segments[first])
            {
                let row = &mut segments[index];
                (row.condition, row.provenance.start) = (condition.clone(), start);
                row.engine = row.engine.take().or(engine.clone());
            }
        }
    }
}

fn may_be_a_visit(row: &Segment) -> bool {
    let is_a_total = row.layout.as_ref().is_none_or(|it| it.is_a_tools_log);
    !is_a_total && row.seconds.is_some() && row.effort[Measure::Visits].is_none()
}

/// Whether a row of translating or post-editing has an id of its own, so that only its text can
/// show it to be a visit.
fn has_row_id(row: &Segment) -> bool {
    row.layout.as_ref().is_some_and(|it| it.has_row_ids)
        && row.source.is_some()
        && row.condition.is_some()
}

/// The id that visits to a segment share.
fn id(row: &Segment) -> Option<&SegmentId> {
    row.segment.as_ref().filter(|_| !has_row_id(row))
}

/// Whether rows with ids of their own follow each other directly.
fn is_a_run(segments: &[Segment], group: &[usize]) -> bool {
    let number = |row: &Segment| row.segment.as_ref()?.as_str().parse().ok();
    let place = |index: usize| number(&segments[index]).unwrap_or(index);
    has_row_id(&segments[group[0]])
        && group
            .windows(2)
            .all(|it| place(it[0]).abs_diff(place(it[1])) == 1)
}

/// The groups of several timed rows of tables: those that share an id, and those that have none and
/// share a text.
fn repeated_rows(segments: &[Segment]) -> (Vec<Group>, Vec<Group>) {
    let names = |name: fn(&Segment) -> Option<&str>| {
        let names = Names::new(segments.iter().filter_map(name));
        move |row: &Segment| name(row).map(|it| names.number(it))
    };
    let person = names(|it| Some(it.participant.as_ref()?.as_str()));
    let condition = names(|it| Some(it.condition.as_ref()?.as_str()));
    let mut found = HashMap::<_, Group>::default();
    for (index, row) in segments.iter().enumerate() {
        if !may_be_a_visit(row) {
            continue;
        }
        let text = match (id(row), source(row)) {
            (Some(_), _) => None,
            // A later visit may start from what an earlier one made of the MT.
            (None, Some(source)) if has_row_id(row) => Some((source, None)),
            (None, Some(source)) => Some((source, row.draft())),
            (None, None) if row.stated_words >= Some(WORDS_OF_A_DOCUMENT) => {
                Some((format!("{:?}", row.stated_words).into(), None))
            }
            (None, None) => continue,
        };
        // In everyday work, a later visit may be logged with another origin.
        let start = row.provenance.start.map(|it| it.name());
        let is_everyday = start.is_some() && id(row).is_some() && row.source.is_some();
        let band = row.provenance.match_percent.map(f64::to_bits);
        let how = (!is_everyday).then(|| (condition(row), start, &row.engine, band));
        let work = (person(row), how);
        // With no ids, only a job's name ties it to its row in another export.
        let document = match (&row.document, id(row)) {
            (Some(name), None) => Some(Cow::from(folded_name(name.as_str()))),
            (name, _) => name.as_ref().map(|name| name.as_str().into()),
        };
        let place = (&row.source_lang, &row.target_lang, document, id(row));
        found.entry((work, place, text)).or_default().push(index);
    }
    let mut all = Vec::new();
    for group in found.into_values().filter(|it| it.len() > 1) {
        // An id may be used again for another sentence. A later visit may leave the source out.
        let by_source = group_by(group.iter().copied(), |&it| source(&segments[it]));
        match by_source.keys().flatten().count() {
            0 | 1 => all.push(group),
            _ => all.extend(by_source.into_values().filter(|it| it.len() > 1)),
        }
    }
    all.sort_unstable();
    (all.into_iter()).partition(|it| id(&segments[it[0]]).is_some())
}

fn source(row: &Segment) -> Option<Cow<'_, str>> {
    row.source.as_deref().map(text_key)
}

fn length(row: &Segment) -> Option<u64> {
    let stated = row.stated_words.or(row.stated_chars);
    stated.filter(|&it| it > 0.0).map(f64::to_bits)
}

fn times(segments: &[Segment], group: &[usize]) -> HashSet<Option<i64>> {
    group
        .iter()
        .map(|&it| milliseconds(&segments[it]))
        .collect()
}

/// Whether rows with one id are about one text, and not about two documents or languages that the
/// table does not name.
fn is_one_text(segments: &[Segment], group: &[usize], has_telling_lengths: bool) -> bool {
    let rows = || group.iter().map(|&it| &segments[it]);
    let is_known = rows().any(|it| it.source.is_some())
        || rows().filter_map(length).collect::<HashSet<_>>().len() <= 1
            && (has_telling_lengths || rows().all(|it| it.document.is_some()));
    // A later visit starts from the MT, or from what another visit made of it.
    let targets: HashSet<_> = (rows().filter_map(|it| it.target.as_deref()))
        .map(text_key)
        .collect();
    let mut drafts = rows()
        .filter_map(Segment::draft)
        .filter(|it| !targets.contains(&text_key(it)));
    let first = drafts.next();
    is_known && drafts.all(|it| first.is_some_and(|first| text_key(first) == text_key(it)))
}

/// Leaves out the few segments that everyone has as often: those stand twice in the text.
fn without_recurring_texts(segments: &[Segment], mut all: Vec<Group>, timed: f64) -> Vec<Group> {
    let place = |index: usize| (&segments[index].document, &segments[index].segment);
    let sizes = group_by(&all, |it| place(it[0]));
    let mut rows = HashMap::from_iter(sizes.keys().map(|&it| (it, 0)));
    for index in 0..segments.len() {
        rows.entry(place(index)).and_modify(|it| *it += 1);
    }
    let recurring = sizes.into_iter().filter(|(place, groups)| {
        let is_even = groups
            .iter()
            .all(|it| it.len() * groups.len() == rows[place]);
        groups.len() >= PEOPLE_TO_TELL && is_even
    });
    let recurring: HashMap<_, _> = recurring
        .map(|(place, groups)| (place, rows[&place] - groups.len()))
        .collect();
    if recurring.values().sum::<usize>() as f64 <= MOST_UNCLEAR * timed {
        all.retain(|it| !recurring.contains_key(&place(it[0])));
    }
    all
}

/// Marks the rows that were merely given twice. Fails if two files are versions of one table.
fn mark_duplicates(
    segments: &[Segment],
    all: &[Group],
    timed: usize,
    marks: &mut [Option<Fate>],
) -> Result<(), AnalysisError> {
    let (mut agreeing, mut differing) = (0, Vec::new());
    // For each file: the further rows with a time of their own, and those with an earlier one's.
    let mut within = BTreeMap::<_, (usize, Vec<usize>)>::new();
    for group in all {
        let files = group_by(group.iter().copied(), |&it| &segments[it].origin.file);
        // A later export holds all the visits of an earlier one.
        let mut files = Vec::from_iter(files.into_values());
        files.sort_by_key(|it| (std::cmp::Reverse(it.len()), it[0]));
        let mut known = HashSet::default();
        for rows in &files {
            let (further, equal) = within.entry(&segments[rows[0]].origin.file).or_default();
            let (mut own, mut is_new) = (HashSet::default(), false);
            for &index in rows {
                let time = milliseconds(&segments[index]);
                if known.contains(&time) {
                    marks[index] = Some(Fate::Duplicate);
                    continue;
                }
                is_new = true;
                match own.insert((time, clues::visit_label(&segments[index]))) {
                    true => *further += usize::from(own.len() > 1),
                    false => equal.push(index),
                }
            }
            match (known.is_empty(), is_new) {
                (true, _) => {}
                (false, true) => differing.push((files[0][0], rows[0])),
                (false, false) => agreeing += 1,
            }
            known.extend(own.into_iter().map(|(time, _)| time));
        }
    }
    if let Some(&(first, second)) = differing.first()
        && (CHANCE * agreeing > differing.len() || CHANCE * differing.len() > timed)
    {
        return Err(AnalysisError::VisitsOrVersions {
            first: segments[first.min(second)].origin.clone(),
            second: segments[first.max(second)].origin.clone(),
            count: differing.len(),
        });
    }
    for (further, equal) in within.into_values() {
        let is_chance = |index: usize| {
            let is_precise = milliseconds(&segments[index]).is_some_and(|it| it % 100 != 0);
            !is_precise && CHANCE * equal.len() <= further
        };
        for &index in equal.iter().filter(|&&it| !is_chance(it)) {
            marks[index] = Some(Fate::Duplicate);
        }
    }
    Ok(())
}

/// Adds a later visit's time and keys. The MT is the first visit's, and the final text the last's.
fn add_visit(row: &mut Segment, visit: Segment) {
    row.seconds = row.seconds.zip(visit.seconds).map(|(a, b)| a + b);
    for (measure, _) in Measure::COLUMNS {
        match (measure, row.effort[measure], visit.effort[measure]) {
            (_, _, None) => {}
            (Measure::VisitOrder, own, Some(order)) => {
                row.effort[measure] = Some(own.map_or(order, |it| it.min(order)));
            }
            (_, _, Some(amount)) => row.effort.add(measure, amount),
        }
    }
    let longer = |own: Option<f64>, other| if other > own { other } else { own };
    row.stated_words = longer(row.stated_words, visit.stated_words);
    row.stated_chars = longer(row.stated_chars, visit.stated_chars);
    row.source = row.source.take().or(visit.source);
    row.mt = row.mt.take().or(visit.mt);
    if visit.target.is_some() {
        (row.target, row.tags.target) = (visit.target, visit.tags.target);
    }
    row.overlapping_log = row.overlapping_log.max(visit.overlapping_log);
    row.unfinished = row.unfinished.min(visit.unfinished);
    // Typing over a proposal counts with the proposal.
    if let (Some(Start::Typed), Some(start)) = (row.provenance.start, visit.provenance.start)
        && start != Start::Typed
    {
        row.start_from(start);
    }
    row.engine = row.engine.take().or(visit.engine);
    let known = &mut row.provenance;
    known.confirmed = known.confirmed.max(visit.provenance.confirmed);
    known.status = visit.provenance.status.or(known.status.take());
}
