//! The tables of Green, Heer and Manning (2013) on people, sentences and ranks.
//!
//! They are read where a folder of theirs is the input. `en-source/source.en.meta.txt` has the
//! document and segment of each `src_id`, and a participant is a language followed by a `user_id`.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use postedit_core::Segment;
use postedit_files::{Input, Reading};

use super::joins::Table;
use super::{Columns, PARTS};
use crate::RecipeError;
use crate::models::Numbers;

const SOURCES: &str = "processed/source_frame.csv";
const PEOPLE: &str = "subjects/user_frame.csv";
const PLACES: &str = "en-source/source.en.meta.txt";

/// Their columns for [`PARTS`].
const PART_COUNTS: [&str; 4] = ["cnt_nn", "cnt_vb", "cnt_jj", "cnt_adv"];

/// What the authors' models of time take of a person: rate, hours and test scores.
const ABOUT_PEOPLE: [&str; 14] = [
    "hourly_rate",
    "hours_per_week",
    "en_spell",
    "en_vocab",
    "en_skills",
    "en_usage",
    "en_ar_trans",
    "de_spell",
    "de_vocab",
    "en_de_trans",
    "fr_spell",
    "fr_vocab",
    "fr_usage",
    "en_fr_trans",
];

/// Our name for each outcome, and theirs.
const OUTCOMES: [(&str, &str); 5] = [
    ("rank", "rank"),
    ("events", "event_cnt"),
    ("k_total", "event_keyboard_cnt"),
    ("n_pause_geq_300", "pause_cnt"),
    ("n_pause_geq_1000", "pause_cnt1s"),
];

/// A table, and its line about each segment.
struct Frame {
    table: Table,
    lines: Vec<Option<usize>>,
}

impl Frame {
    fn read(path: &Path, keys: &[&str], wanted: &[Option<String>]) -> Result<Self, RecipeError> {
        let table = Table::read(&path.into(), keys, None)?;
        let place = |key: &&str| table.cells.header().position(|it| it == *key);
        let columns: Vec<_> = keys.iter().filter_map(place).collect();
        let key = |line: usize| {
            let cells = columns.iter().map(|&it| table.cells.text(line, it));
            (cells.collect::<Vec<_>>().join(" "), line)
        };
        let by_key: HashMap<_, _> = (0..table.cells.rows()).map(key).collect();
        let lines = wanted.iter().map(|it| by_key.get(it.as_ref()?).copied());
        Ok(Self {
            lines: lines.collect(),
            table,
        })
    }

    fn column(&self, name: &str) -> Result<Numbers, RecipeError> {
        match self.table.cells.header().position(|it| it == name) {
            Some(column) => self.table.numbers(column, &self.lines),
            None => Ok(vec![None; self.lines.len()]),
        }
    }

    fn combine(&self, names: [&str; 2], how: fn(f64, f64) -> f64) -> Result<Numbers, RecipeError> {
        let pairs = self
            .column(names[0])?
            .into_iter()
            .zip(self.column(names[1])?);
        Ok(pairs
            .map(|(a, b)| Some(how(a?, b?)).filter(|it| it.is_finite()))
            .collect())
    }
}

pub(crate) fn add(
    columns: &mut Columns,
    segments: &[Segment],
    reading: &mut Reading,
) -> Result<(), RecipeError> {
    let mut seen = reading.skipped.iter().map(|it| &it.0);
    let Some(root) = seen
        .find(|it| it.ends_with(SOURCES))
        .and_then(|it| it.ancestors().nth(2))
    else {
        return Ok(());
    };
    let root = root.to_owned();
    let places = Input::from(root.join(PLACES)).text(None)?;
    let places: HashMap<_, _> = places.lines().zip(0_usize..).collect();
    let sentence = |it: &Segment| {
        let place = format!("{}\t{}", it.document.as_ref()?, it.segment.as_ref()?);
        places.get(place.as_str()).map(usize::to_string)
    };
    let user = |it: &Segment| {
        let (lang, name) = (it.target_lang.as_ref()?, it.participant.as_ref()?);
        Some(name.as_str().strip_prefix(lang.as_str())?.to_owned())
    };
    let mut used: Vec<PathBuf> = Vec::new();
    let mut frame = |name: &str, keys: &[&str], key: &dyn Fn(&Segment) -> Option<String>| {
        used.push(root.join(name));
        Frame::read(
            &root.join(name),
            keys,
            &Vec::from_iter(segments.iter().map(key)),
        )
    };

    let sources = frame(SOURCES, &["src_id"], &sentence)?;
    let share = |count| sources.combine([count, "src_len"], |count, words| count / words);
    let log = |name| sources.combine([name, name], |it, _| it.ln());
    for ((name, _), count) in PARTS.into_iter().zip(PART_COUNTS) {
        columns.add(name, share(count)?);
    }
    columns.add("entities", share("cnt_entity_tokens")?);
    columns.add("log_syn_complexity", log("syn_complexity")?);
    columns.add("log_lexical_freq", log("mean_lexical_freq")?);

    let people = frame(PEOPLE, &["user_id"], &user)?;
    for name in ABOUT_PEOPLE {
        columns.add(name, people.column(name)?);
    }

    let langs: BTreeSet<_> = segments.iter().flat_map(|it| &it.target_lang).collect();
    for lang in langs {
        let name = format!("processed/trans_frame.{lang}.csv");
        let key = |it: &Segment| {
            let user = user(it).filter(|_| it.target_lang.as_ref() == Some(lang))?;
            Some(format!("{user} {}", sentence(it)?))
        };
        if root.join(&name).is_file() {
            let work = frame(&name, &["user_id", "src_id"], &key)?;
            for (ours, theirs) in OUTCOMES {
                columns.add(ours, work.column(theirs)?);
            }
            let paused = work.combine(["pause_ratio", "time"], |share, ms| share * ms)?;
            columns.add("len_pause_geq_300", paused);
        }
    }
    reading.skipped.retain(|it| !used.contains(&it.0));
    reading.files.extend(used.into_iter().map(Input::from));
    Ok(())
}
