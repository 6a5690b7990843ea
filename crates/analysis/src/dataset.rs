//! The usable rows of a study, with every name turned into a number.

use std::collections::{BTreeMap, BTreeSet};

use postedit_core::words::CHARS_PER_WORD;
use postedit_core::{DocumentId, ParticipantId, Segment};
use postedit_stats::median;

use crate::exclusions::{is_instant, is_possible};
use crate::names::{Names, ranks};
use crate::{
    AnalysisError, Condition, ConditionKind, Exclusion, Langs, Options, Reason, conditions, design,
    texts,
};

/// The share of rows that may repeat a participant's segment in the same condition.
const MOST_REPEATS: f64 = 0.05;

/// One participant's timed work on one text. The numbers index the lists of [`Dataset`].
#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    /// The row as it was read.
    pub segment: &'a Segment,
    /// Its pair of languages.
    pub lang: usize,
    /// Who did it.
    pub participant: usize,
    /// The participant in this language: a person has another pace in another language.
    pub worker: usize,
    /// Its document.
    pub document: usize,
    /// Its source segment, which others may have done too.
    pub text: usize,
    /// Its condition.
    pub condition: usize,
    /// The time that it took.
    pub seconds: f64,
    /// Its source words, if they were counted.
    pub words: Option<f64>,
    /// The words, at least one, or the best guess at them.
    pub size: f64,
    /// Above 1 where the row also stands for text that its translator left undone.
    pub(crate) weight: f64,
    /// How far through the translator's work it came, from 0 to 1, if that is known.
    pub(crate) place: Option<f64>,
}

impl Row<'_> {
    /// Who did which text in which condition.
    fn task(&self) -> (usize, usize, usize) {
        (self.worker, self.text, self.condition)
    }
}

/// A study's rows, and the names that their numbers stand for.
pub struct Dataset<'a> {
    /// Sound rows, breaks still among them, in an order that the input's order has no part in.
    pub rows: Vec<Row<'a>>,
    /// Rows whose log overlaps with others.
    pub(crate) damaged: Vec<Row<'a>>,
    /// Rows whose time is zero or too short to be believed, among timed ones of the same person.
    pub(crate) instant: Vec<Row<'a>>,
    /// Sound rows that are in no passage of the split, if there is one.
    pub(crate) unassigned: Vec<Row<'a>>,
    /// The participants who did only part of the text.
    pub(crate) drop_outs: BTreeSet<usize>,
    /// The pairs of languages.
    pub langs: Vec<Langs>,
    /// The people.
    pub participants: Vec<ParticipantId>,
    /// The documents, of which one may have no name.
    pub documents: Vec<Option<DocumentId>>,
    /// The conditions.
    pub conditions: Vec<Condition>,
}

impl<'a> Dataset<'a> {
    /// The data set, and the rows that no rule about breaks could save.
    pub fn new(
        segments: impl IntoIterator<Item = &'a Segment>,
        options: &Options,
    ) -> Result<(Self, Vec<Exclusion>), AnalysisError> {
        let mut excluded = Vec::new();
        let mut complete = Vec::new();
        for segment in segments {
            match Reason::incomplete(segment) {
                Some(reason) => excluded.push(Exclusion::of(segment, reason)),
                None => complete.push(segment),
            }
        }
        if complete.is_empty() {
            return Err(AnalysisError::nothing_usable(&excluded));
        }
        let mut data = Self::numbered(&complete, options)?;
        crate::plausibility::check(&data, &excluded)?;
        data.set_aside_unsound_rows(&mut excluded, options);
        data.check_repeats()?;
        data.drop_outs = design::weigh_drop_outs(&mut data.rows);
        design::add_places(&mut data.rows);
        data.weigh_rows_set_aside();
        Ok((data, excluded))
    }

    fn set_aside_unsound_rows(&mut self, excluded: &mut Vec<Exclusion>, options: &Options) {
        let mut rows = std::mem::take(&mut self.rows);
        rows.sort_by(|a, b| {
            a.task()
                .cmp(&b.task())
                .then(a.seconds.total_cmp(&b.seconds))
        });
        let mut last = None;
        self.rows.reserve_exact(rows.len());
        for row in rows {
            let reason = if options
                .hold_out
                .as_ref()
                .is_some_and(|split| !split.has_assigned(row.segment))
            {
                self.unassigned.extend(is_possible(&row).then_some(row));
                Reason::NotAssigned
            } else if !is_possible(&row) {
                self.instant.extend(is_instant(&row).then_some(row));
                Reason::NoTime
            } else if last.replace((row.task(), row.seconds)) == Some((row.task(), row.seconds)) {
                Reason::Duplicate
            } else if row.segment.overlapping_log == Some(true) {
                self.damaged.push(row);
                Reason::OverlappingLog
            } else {
                self.rows.push(row);
                continue;
            };
            excluded.push(Exclusion::of(row.segment, reason));
        }
    }

    /// Gives the rows that other rules would keep the weight of their translator's other rows.
    fn weigh_rows_set_aside(&mut self) {
        let weight = |row: &Row| ((row.worker, row.condition), row.weight);
        let weights = BTreeMap::from_iter(self.rows.iter().map(weight));
        // Zeros throughout are work that was never begun.
        self.instant
            .retain(|row| weights.contains_key(&(row.worker, row.condition)));
        for row in self.instant.iter_mut().chain(&mut self.damaged) {
            row.weight = *weights.get(&(row.worker, row.condition)).unwrap_or(&1.0);
        }
    }

    /// A few repeats are sentences that occur twice. Many mean two versions of a log, or ids that
    /// start again in each document, and either would give a wrong result.
    fn check_repeats(&self) -> Result<(), AnalysisError> {
        let mut repeats = self
            .rows
            .windows(2)
            .filter(|it| it[0].task() == it[1].task());
        let count = repeats.clone().count();
        match repeats.next() {
            Some([first, second]) if count as f64 > MOST_REPEATS * self.rows.len() as f64 => {
                Err(AnalysisError::RepeatedRows {
                    first: first.segment.origin.clone(),
                    second: second.segment.origin.clone(),
                    count,
                })
            }
            _ => Ok(()),
        }
    }

    fn numbered(segments: &[&'a Segment], options: &Options) -> Result<Self, AnalysisError> {
        let (conditions, condition) = conditions::assign(segments, options)?;
        let sources: BTreeSet<_> = segments.iter().flat_map(|it| &it.source_lang).collect();
        let pair = |it: &&Segment| Langs {
            target_lang: it.target_lang.clone(),
            source_lang: it.source_lang.clone().filter(|_| sources.len() > 1),
        };
        let (lang, langs) = ranks(&segments.iter().map(pair).collect::<Vec<_>>());
        let people = || {
            segments
                .iter()
                .filter_map(|it| Some(it.participant.as_ref()?.as_str()))
        };
        let names = Names::new(people());
        let participant: Vec<_> = people().map(|name| names.number(name)).collect();
        let (worker, _) = ranks(&lang.iter().zip(&participant).collect::<Vec<_>>());
        let work: Vec<_> = worker
            .iter()
            .copied()
            .zip(condition.iter().copied())
            .collect();
        let texts = texts::identify(segments, &work);

        let words: Vec<_> = segments.iter().map(|it| it.source_words()).collect();
        let size = |index: usize| {
            words[index].or_else(|| Some(segments[index].source_chars()? / CHARS_PER_WORD))
        };
        let usual_size = median((0..segments.len()).filter_map(size).collect());
        let row = |(index, segment): (usize, &&'a Segment)| Row {
            segment,
            lang: lang[index],
            participant: participant[index],
            worker: worker[index],
            document: texts.document[index],
            text: texts.text[index],
            condition: condition[index],
            seconds: segment.seconds.unwrap_or(0.0),
            words: words[index],
            size: size(index).or(usual_size).unwrap_or(1.0).max(1.0),
            weight: 1.0,
            place: None,
        };
        Ok(Self {
            rows: segments.iter().enumerate().map(row).collect(),
            damaged: Vec::new(),
            instant: Vec::new(),
            unassigned: Vec::new(),
            drop_outs: BTreeSet::new(),
            langs,
            participants: names.spellings.into_iter().map(Into::into).collect(),
            documents: texts.documents,
            conditions,
        })
    }

    /// The kind of a row's condition.
    pub fn kind(&self, row: &Row) -> ConditionKind {
        self.conditions[row.condition].kind
    }

    /// The conditions of one kind that these rows have.
    pub fn conditions_in(&self, rows: &[Row], kind: ConditionKind) -> Vec<usize> {
        let present = distinct(rows, |row| row.condition).into_iter();
        present
            .filter(|&it| self.conditions[it].kind == kind)
            .collect()
    }
}

/// The distinct values that rows have for `key`.
pub fn distinct<'r, 's: 'r, K: Ord + std::hash::Hash>(
    rows: impl IntoIterator<Item = &'r Row<'s>>,
    key: impl Fn(&Row) -> K,
) -> BTreeSet<K> {
    // Far fewer values are left to sort once a hash set has seen them.
    let values: foldhash::HashSet<_> = rows.into_iter().map(key).collect();
    values.into_iter().collect()
}
