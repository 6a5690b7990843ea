//! The files of a split job, and writing them all or none.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use postedit_core::hold_out::{Passage, Split};
use postedit_core::{Message, names};
use postedit_files::{Input, Reading, output};
use postedit_formats::bilingual::{Bilingual, Change};
use postedit_formats::{Format, decode};

use super::{Arm, Assignment, LeftAlone, WholeFile};
use crate::JobError;

/// How far to look for the header of a table of hours.
const MOST_HOURS_BYTES: u64 = 1 << 20;
const MOST_TITLE_LINES: usize = 20;

/// A job that has been split.
#[derive(Debug)]
pub struct SplitJob {
    /// The record that an analysis of the returned files needs.
    pub manifest: Split,
    /// Each file to hand on, under its path in the folder, and last of all the manifest.
    pub files: Vec<(String, Vec<u8>)>,
    /// What became of each file, person by person.
    pub summaries: Vec<FileSummary>,
    /// How many segments of each kind are in no passage.
    pub left_alone: BTreeMap<LeftAlone, usize>,
    /// The files whose hours are to be typed, if whole ones were assigned.
    pub whole_files: Vec<WholeFile>,
    /// The inputs, and notes on them.
    pub reading: Reading,
}

/// What became of one person's copy of a file.
#[derive(Debug, Clone)]
pub struct FileSummary {
    /// Its path in the folder.
    pub path: String,
    /// How many passages it has.
    pub passages: usize,
    /// Their words.
    pub words: f64,
    /// The words that got no MT.
    pub withheld_words: f64,
    /// The filled segments whose MT had tags that were missing, unknown or crossed.
    pub repaired: usize,
}

impl Assignment {
    /// The job as it would be, with no files.
    pub fn preview(self) -> SplitJob {
        let mut job = self.empty_job();
        for (person, file) in itertools::iproduct!(0..self.people.len(), 0..self.files.len()) {
            let passages = self.passages(person, file, self.files[file].content.slots());
            job.record(self.path(person, file), passages, 0);
        }
        self.close(job)
    }

    /// Makes the files, with the MT that they or a table have.
    pub fn apply(self) -> Result<SplitJob, JobError> {
        let mut job = self.empty_job();
        postedit_work::stage(
            "Splitting",
            Some((self.people.len() * self.files.len()) as u64),
        );
        for (person, index) in itertools::iproduct!(0..self.people.len(), 0..self.files.len()) {
            let (file, path) = (&self.files[index], self.path(person, index));
            let patched = file.content.patch(&self.changes(person, index));
            let patched = patched.map_err(|cause| file.input.unreadable(cause))?;
            // The time to take off is that which will be read from this copy, and memoQ's depends on its history.
            let slots = file.content.slots();
            let is_timed = slots.iter().any(|slot| slot.segment.seconds.is_some());
            let copy = is_timed.then(|| {
                Bilingual::read(patched.bytes.clone(), &path.as_str().into(), None, None).ok()
            });
            let written = copy
                .iter()
                .flatten()
                .map(Bilingual::slots)
                .find(|new| new.len() == slots.len());
            let passages = self.passages(person, index, written.unwrap_or(slots));
            job.record(path.clone(), passages, patched.repaired.len());
            job.files.push((path, patched.bytes));
            postedit_work::advance(1);
        }
        if self.whole_files {
            job.whole_files = self.files_to_time();
            job.files
                .push((SplitJob::HOURS.into(), WholeFile::table(&job.whole_files)));
        }
        let manifest =
            serde_json::to_string_pretty(&job.manifest).expect("a manifest is plain data");
        job.files
            .push((Split::FILE.into(), (manifest + "\n").into()));
        Ok(self.close(job))
    }

    fn path(&self, person: usize, file: usize) -> String {
        match &self.people[person] {
            Some(name) => format!("{name}/{}", self.files[file].name),
            None => self.files[file].name.clone(),
        }
    }

    fn changes(&self, person: usize, file: usize) -> BTreeMap<usize, Change> {
        let change = |arm: &Arm, slot: usize| match arm {
            Arm::Kept => None,
            Arm::Withheld => Some(Change::Withhold),
            Arm::Filled(engine) => {
                let (_, draft) = self.drafts[&(file, slot)]
                    .iter()
                    .find(|(own, _)| own == engine)?;
                Some(Change::Fill(engine.clone(), draft.clone()))
            }
        };
        let slots = self.runs[file]
            .iter()
            .flat_map(|run| run.slots.iter().map(move |&slot| (run, slot)));
        slots
            .filter_map(|(run, slot)| Some((slot, change(&run.arms[person], slot)?)))
            .collect()
    }

    fn empty_job(&self) -> SplitJob {
        let mut left_alone = BTreeMap::new();
        for (&kind, count) in self.left_alone.iter().flatten() {
            *left_alone.entry(kind).or_default() += count;
        }
        SplitJob {
            manifest: Split::default(),
            files: Vec::new(),
            summaries: Vec::new(),
            left_alone,
            whole_files: Vec::new(),
            reading: Reading::default(),
        }
    }

    fn close(mut self, job: SplitJob) -> SplitJob {
        for ((file, runs), counts) in self.files.iter().zip(&self.runs).zip(&self.left_alone) {
            if runs.is_empty() {
                let note = format!(
                    "no segment can be split ({}), so it is written unchanged",
                    LeftAlone::list(counts)
                );
                self.reading
                    .notes
                    .push(LeftAlone::advise(counts, Message::new(note)).at(&file.input));
            }
        }
        SplitJob {
            reading: self.reading,
            ..job
        }
    }
}

impl SplitJob {
    /// The table in which the hours for whole files are typed.
    pub const HOURS: &str = "hours.csv";

    /// Whether a file has that table's header, or its name, as a workbook or a second copy would.
    pub fn is_hours(input: &Input) -> bool {
        let name = postedit_files::file_name(input.name()).to_lowercase();
        let has_its_header = || {
            let start = decode(input.open().ok()?.take(MOST_HOURS_BYTES), None).ok()?;
            let is_the_header = |line: &str| {
                let words = Vec::from_iter(names::words(line));
                words.join(" ").contains("condition source words hours")
            };
            Some(start.lines().take(MOST_TITLE_LINES).any(is_the_header))
        };
        // A pipe can be read only once.
        let is_a_file = input.path().is_none_or(Path::is_file);
        Format::of_name(&name).is_some_and(Format::is_table)
            && (name.starts_with(Self::HOURS.trim_end_matches(".csv"))
                || is_a_file && has_its_header() == Some(true))
    }

    /// How many whole files each arm needs before a saving has a range.
    pub const FILES_FOR_A_RANGE: usize = 3;

    fn record(&mut self, path: String, passages: Vec<Passage>, repaired: usize) {
        let words = |only_withheld: bool| {
            let chosen = passages
                .iter()
                .filter(|passage| !only_withheld || passage.condition == Passage::WITHHELD);
            chosen
                .filter_map(|passage| passage.source_words)
                .fold(0.0, |sum, words| sum + words)
        };
        self.summaries.push(FileSummary {
            path,
            passages: passages.len(),
            words: words(false),
            withheld_words: words(true),
            repaired,
        });
        self.manifest.passages.extend(passages);
    }

    /// Writes the files into a folder. Someone may have worked in one that is there, so none is replaced.
    pub fn save(&self, folder: &Path) -> Result<(), JobError> {
        let mut new = Vec::new();
        for (name, bytes) in self.files.iter().rev() {
            let path = folder.join(name);
            if path.symlink_metadata().is_err() {
                new.push((path, bytes));
            } else if !path.is_file() || std::fs::read(&path).ok().as_ref() != Some(bytes) {
                output::spare_inputs(&path, &self.reading)?;
                return Err(match name == Split::FILE {
                    true => JobError::OtherSplit(path),
                    false => JobError::WouldOverwrite(path),
                });
            }
        }
        let mut batch = output::Batch::default();
        for (path, bytes) in new.into_iter().rev() {
            batch.add(&path, |out| out.write_all(bytes))?;
        }
        Ok(batch.finish()?)
    }
}
