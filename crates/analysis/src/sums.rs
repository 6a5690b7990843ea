//! Adds up the rows of a long table without text as they are read, job by job.
//!
//! Where each text is done once, the model of total time needs only these sums. Rows that may be
//! breaks, or too short to believe, stay single, and the rule for breaks sees every row's pace.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use postedit_core::names::is_same_name;
use postedit_core::{Effort, Segment, Start, Summed, Value, folded_name};

use crate::exclusions::is_possible_time;
use crate::production::{self, Origin, band_of};
use crate::rules::{self, Timed};
use crate::{Findings, Options, Reason, Repeats, dates, design, fingerprint};

/// A shorter table is analysed row by row, which also gives the figures for the typical segment.
const FEWEST_ROWS: usize = 200_000;
/// With fewer jobs, runs of segments are the samples of text, and must not be added up.
const FEWEST_JOBS: usize = 100;
/// Matches take no part in the comparisons, so each person's are added up over jobs, into this many samples.
const BATCHES: u64 = 8;
/// Jobs with this many equal times are copies.
const ROWS_OF_A_COPY: u32 = 5;

/// The rows so far.
pub struct Sums<'o> {
    options: &'o Options,
    segments: Vec<Segment>,
    /// The place in `segments` of each kind of row.
    places: HashMap<u64, u32>,
    /// For each text, a hash of who did it and how long they took.
    texts: HashMap<u64, u32>,
    /// For each person's job, a hash of its rows and their number.
    jobs: HashMap<u64, (u64, u32)>,
    /// The place, seconds and words of each row that the rule for breaks looks at.
    times: Vec<(u32, f32, f32)>,
    hashes: Vec<[u8; 32]>,
    duplicates: Option<Segment>,
    is_possible: bool,
}

/// What the findings of the summed rows must be told of the single ones.
pub struct SummedTable {
    /// The rows that were given twice, and a note on what was done.
    pub repeats: Repeats,
    data_hash: String,
}

fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl<'o> Sums<'o> {
    /// Rows stay apart by the columns and the grid that `options` name.
    pub fn new(options: &'o Options) -> Self {
        Self {
            options,
            segments: Vec::new(),
            places: HashMap::default(),
            texts: HashMap::default(),
            jobs: HashMap::default(),
            times: Vec::new(),
            hashes: Vec::new(),
            duplicates: None,
            is_possible: true,
        }
    }

    /// Adds a row. It gives `false` once the table has shown that it needs its single rows.
    pub fn add(&mut self, row: Segment) -> bool {
        let has_text = row.source.is_some()
            || row.target.is_some()
            || row.mt.is_some()
            || !row.outputs.is_empty();
        let is_named = row.document.is_some() && row.segment.is_some() && row.participant.is_some();
        self.is_possible &= is_named
            && !has_text
            && row.effort == Effort::default()
            && Reason::task(&row).is_none();
        if !self.is_possible {
            return false;
        }
        let work = (
            row.seconds.map(|seconds| (seconds * 1000.0).round() as i64),
            row.stated_words.map(f64::to_bits),
        );
        let own = hash((&row.participant, &row.condition, work)) as u32;
        match self.texts.insert(
            hash((
                &row.source_lang,
                &row.target_lang,
                &row.document,
                &row.segment,
            )),
            own,
        ) {
            None => {}
            Some(earlier) if earlier == own => {
                self.add_duplicate(row);
                return true;
            }
            // A visit, another version, or a text that several people did.
            Some(_) => {
                self.is_possible = false;
                return false;
            }
        }
        let job = self
            .jobs
            .entry(hash((&row.participant, &row.target_lang, &row.document)))
            .or_default();
        *job = (
            job.0.wrapping_add(hash((&row.segment, work))),
            job.1 + u32::from(row.seconds > Some(0.0)),
        );
        self.hashes.push(fingerprint::row_hash(&row));
        self.add_new(row);
        true
    }

    fn add_duplicate(&mut self, row: Segment) {
        let first = || Segment {
            origin: row.origin,
            summed: Some(Summed {
                rows: 0,
                outlying: 0.0,
            }),
            ..Segment::default()
        };
        self.duplicates
            .get_or_insert_with(first)
            .summed
            .iter_mut()
            .for_each(|summed| summed.rows += 1);
    }

    fn add_new(&mut self, mut row: Segment) {
        let known = &row.provenance;
        let is_compared = matches!(known.start, None | Some(Start::Mt | Start::Typed));
        let seconds = row.seconds.unwrap_or(0.0);
        let is_possible = is_possible_time(seconds, row.stated_words);
        let is_single = rules::is_long(seconds, 0.0)
            || seconds < 0.0
            || is_compared && !is_possible && seconds > 0.0;
        let timed = (is_compared
            && is_possible
            && known.locked != Some(true)
            && known.confirmed != Some(false)
            && row.unfinished != Some(true))
        .then(|| row.stated_words.unwrap_or(1.0).max(1.0));
        let next = self.segments.len() as u32;
        let place = match is_single {
            true => next,
            false => *self
                .places
                .entry(self.kind(&row, is_compared))
                .or_insert(next),
        };
        self.times
            .extend(timed.map(|words| (place, seconds as f32, words as f32)));
        if place < next {
            return add_to(&mut self.segments[place as usize], row, self.options);
        }
        row.summed = Some(Summed {
            rows: 1,
            outlying: 0.0,
        });
        if !is_compared && !is_single {
            (row.document, row.segment) = (None, None);
            row.other
                .retain(|(header, _)| is_same_name(header, Segment::REVISION_SECONDS));
        }
        row.other.shrink_to_fit();
        self.segments.push(row);
    }

    /// A hash of all that must be equal in rows that are added up.
    fn kind(&self, row: &Segment, is_compared: bool) -> u64 {
        let known = &row.provenance;
        let state = (
            known.start.map(Start::name),
            known.confirmed,
            known.locked,
            row.unfinished,
            row.overlapping_log,
        );
        let filled = [
            row.seconds,
            row.stated_words,
            row.stated_chars,
            production::revision_seconds(row),
        ]
        .map(|number| number.map(|number| number > 0.0));
        let who = (
            &row.source_lang,
            &row.target_lang,
            &row.participant,
            &row.condition,
            &row.engine,
        );
        let place = if is_compared {
            let cell = |column: &String| production::cell(row, column);
            let groups = self
                .options
                .by
                .iter()
                .fold(0, |sum, column| hash((sum, cell(column))));
            hash((
                &row.document,
                groups,
                self.options
                    .over_time
                    .as_ref()
                    .and_then(cell)
                    .map(|cell| day(&cell)),
            ))
        } else {
            let line = self
                .options
                .grid
                .as_ref()
                .and_then(|grid| grid.line_of(Origin::Tm, known.match_percent));
            hash((
                hash(&row.document) % BATCHES,
                known.match_percent.map(band_of),
                line,
            ))
        };
        hash((state, filled, who, place))
    }

    /// The summed rows, unless the table is short or needs its single rows.
    pub fn finish(mut self) -> Option<(Vec<Segment>, SummedTable)> {
        let rows = self.hashes.len();
        let contents = Vec::from_iter(
            self.jobs
                .values()
                .filter(|(_, rows)| *rows >= ROWS_OF_A_COPY),
        );
        let has_copies = foldhash::HashSet::from_iter(&contents).len() < contents.len();
        if !self.is_possible || rows < FEWEST_ROWS || self.jobs.len() < FEWEST_JOBS || has_copies {
            return None;
        }
        (self.texts, self.places) = Default::default();
        let data_hash = fingerprint::of_hashes(std::mem::take(&mut self.hashes));
        let mut repeats = Repeats::default();
        repeats.unify_languages(&mut self.segments);
        self.judge_long_rows();
        repeats.notes.push(format!("{rows} rows without text were added up job by job as they were read, so single segments are not listed"));
        if let Some(duplicates) = self.duplicates {
            let (count, first) = (duplicates.rows(), &duplicates.origin);
            repeats.notes.push(format!("rows that repeat another with the same time were left out (rows: {count}, the first in {first})"));
            repeats.dropped.push((duplicates, Reason::Duplicate));
        }
        Some((self.segments, SummedTable { repeats, data_hash }))
    }

    fn judge_long_rows(&mut self) {
        let mut numbers = HashMap::default();
        let mut number = |row: &Segment, is_person: bool, name: Option<&str>| {
            let next = numbers.len();
            *numbers
                .entry(hash((
                    &row.source_lang,
                    &row.target_lang,
                    is_person,
                    name.map(folded_name),
                )))
                .or_insert(next)
        };
        let owners = Vec::from_iter(self.segments.iter().map(|row| {
            (
                number(row, true, row.participant.as_ref().map(AsRef::as_ref)),
                number(row, false, row.condition.as_ref().map(AsRef::as_ref)),
            )
        }));
        let timed = |&(place, seconds, size): &(u32, f32, f32)| {
            let (worker, condition) = owners[place as usize];
            Timed {
                worker,
                cell: (0, condition),
                seconds: seconds.into(),
                size: size.into(),
            }
        };
        let outlying = rules::outlying(self.times.len(), &|index| timed(&self.times[index]));
        for time in self
            .times
            .iter()
            .filter(|(_, seconds, _)| rules::is_long((*seconds).into(), 0.0))
        {
            self.segments[time.0 as usize].summed = Some(Summed {
                rows: 1,
                outlying: outlying(timed(time)) as f32,
            });
        }
    }
}

impl SummedTable {
    /// Gives the findings the hash that the single rows have.
    pub fn record(&self, findings: &mut Findings) {
        findings.data_hash.clone_from(&self.data_hash);
    }
}

/// What the cells of one day have in common.
fn day(cell: &str) -> u64 {
    let is_a_timestamp = cell.len() >= 10 && cell.bytes().all(|byte| byte.is_ascii_digit());
    match is_a_timestamp.then(|| dates::read(cell, true)).flatten() {
        Some(date) => hash(date),
        None => hash(dates::day_of(cell)),
    }
}

/// Of the other columns, those stay that describe the whole job.
fn add_to(total: &mut Segment, row: Segment, options: &Options) {
    let revision = production::revision_seconds(total).zip(production::revision_seconds(&row));
    for (sum, amount) in [
        (&mut total.seconds, row.seconds),
        (&mut total.stated_words, row.stated_words),
        (&mut total.stated_chars, row.stated_chars),
    ] {
        *sum = sum.zip(amount).map(|(sum, amount)| sum + amount);
    }
    total.summed.iter_mut().for_each(|summed| summed.rows += 1);
    if total.segment.is_some() && row.segment < total.segment {
        total.segment = row.segment;
    }
    total.other.retain_mut(|cell| {
        if let Some((sum, amount)) =
            revision.filter(|_| is_same_name(&cell.0, Segment::REVISION_SECONDS))
        {
            cell.1 = Value::Number(sum + amount);
            return true;
        }
        row.other.contains(cell)
            || production::names_column(options, &cell.0)
            || design::gives_order(&cell.0)
    });
}
