//! Work that stands in the input again under the name of another person or document.
//!
//! Nobody takes the same time as someone else on segment after segment.

use std::cmp::Reverse;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use postedit_core::{Segment, SegmentId, folded_name, group_by};

use super::{Repeats, extract, milliseconds};
use crate::Reason;
use crate::names::ranks;

/// The different times that must agree.
const TIMES_TO_TELL: usize = 5;

/// With this many equal times, half of a copy's rows may be its own. With fewer, a tenth.
const TIMES_OF_A_PART: usize = 20;

/// The likeliest originals that are compared with each name, so that the cost stays linear.
const CANDIDATES: usize = 3;

/// The copies that are named in a note.
const NAMED: usize = 5;

pub(super) fn take_out(segments: &mut Vec<Segment>, repeats: &mut Repeats) {
    let person = |it: &Segment| it.participant.as_ref().map(|it| it.to_string());
    let document = |row: &Segment| {
        let document = row.document.as_ref().filter(|_| row.layout.is_some());
        document.map(ToString::to_string)
    };
    let mut pairs = Vec::new();
    let marks = find(segments, person, |_| (), &mut pairs);
    repeats.dropped.extend(extract(segments, &marks));
    let marks = find(segments, document, |it| it.participant.clone(), &mut pairs);
    repeats.dropped.extend(extract(segments, &marks));
    if !pairs.is_empty() {
        let more = pairs.split_off(pairs.len().min(NAMED)).len();
        pairs.extend((more > 0).then(|| format!("and {more} more")));
        repeats.notes.push(format!(
            "rows with the same texts and times under another name were left out as copies: {}",
            pairs.join(", ")
        ));
    }
}

/// What a row says, whoever's it is and whichever document it is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Work<'a> {
    scope: usize,
    text: Text<'a>,
    milliseconds: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Text<'a> {
    Source(&'a str),
    Numbered(Option<&'a SegmentId>, Option<u64>),
}

/// The rows under one name, within one scope.
struct Owner<'a> {
    name: String,
    rows: Vec<(usize, Work<'a>)>,
}

/// Marks the rows whose name is that of a copy. Only rows of the same scope are compared.
fn find<S: Ord + Hash + Clone>(
    segments: &[Segment],
    name: impl Fn(&Segment) -> Option<String>,
    scope: impl Fn(&Segment) -> S,
    pairs: &mut Vec<String>,
) -> Vec<Option<Reason>> {
    let (scopes, _) = ranks(&Vec::from_iter(segments.iter().map(scope)));
    let mut owners = HashMap::<_, Owner>::default();
    for (index, row) in segments.iter().enumerate() {
        let (Some(name), Some(milliseconds @ 1..)) = (name(row), milliseconds(row)) else {
            continue;
        };
        let length = row.stated_words.or(row.stated_chars).map(f64::to_bits);
        let text = match &row.source {
            Some(source) => Text::Source(source.trim()),
            None => Text::Numbered(row.segment.as_ref(), length),
        };
        let (scope, rows) = (scopes[index], Vec::new());
        let owner = owners
            .entry((scope, folded_name(&name)))
            .or_insert(Owner { name, rows });
        owner.rows.push((
            index,
            Work {
                scope,
                text,
                milliseconds,
            },
        ));
    }
    // The original has the most rows, and then the shortest name.
    let mut owners = Vec::from_iter(owners);
    owners.sort_by_cached_key(|(key, it)| (Reverse(it.rows.len()), key.1.len(), key.clone()));
    let owners = Vec::from_iter(owners.into_iter().map(|(_, owner)| owner));

    let (mut first_owner, mut owned) = (HashMap::default(), HashSet::default());
    let mut copies = Vec::new();
    for (number, owner) in owners.iter().enumerate() {
        let earlier = owner
            .rows
            .iter()
            .filter_map(|(_, work)| first_owner.get(work).copied());
        let mut candidates = Vec::from_iter(group_by(earlier, |&it: &usize| it));
        candidates.sort_by_key(|(_, rows)| Reverse(rows.len()));
        for &(original, _) in candidates.iter().take(CANDIDATES) {
            let mut equal = owner.rows.clone();
            equal.retain(|&(_, work)| owned.contains(&(original, work)));
            if is_a_copy(owner, &equal) {
                copies.push((owner, &owners[original], equal));
                break;
            }
        }
        for &(_, work) in &owner.rows {
            first_owner.entry(work).or_insert(number);
            owned.insert((number, work));
        }
    }

    // Times that were worked out from a formula, as in a model of a study, agree without being copied.
    let are_exceptions = 2 * copies.len() < owners.len();
    let mut marks = vec![None; segments.len()];
    for (copy, original, equal) in copies {
        let file = |owner: &Owner| &segments[owner.rows[0].0].origin.file;
        let pace = |(index, work): &(usize, Work)| {
            let size = segments[*index]
                .source_words()
                .or(segments[*index].stated_chars);
            (work.milliseconds as f64 / size.unwrap_or(1.0).max(1.0) / 50.0).round() as i64
        };
        let paces: HashSet<_> = equal.iter().map(pace).collect();
        let is_named_after = copy.name.strip_prefix(&original.name);
        let is_named_after = is_named_after.is_some_and(|it| !it.starts_with(char::is_numeric));
        let is_measured = paces.len() >= TIMES_TO_TELL;
        if is_named_after || is_measured && (are_exceptions || file(copy) != file(original)) {
            pairs.push(format!("“{}” of “{}”", copy.name, original.name));
            equal
                .iter()
                .for_each(|(index, _)| marks[*index] = Some(Reason::Copy));
        }
    }
    marks
}

fn is_a_copy(owner: &Owner, equal: &[(usize, Work)]) -> bool {
    let times: HashSet<_> = equal.iter().map(|(_, work)| work.milliseconds).collect();
    let least_share = if times.len() < TIMES_OF_A_PART {
        0.9
    } else {
        0.5
    };
    times.len() >= TIMES_TO_TELL && equal.len() as f64 >= least_share * owner.rows.len() as f64
}
