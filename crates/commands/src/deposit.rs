//! A study's data for a public repository: its numbers, without any text and without names.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use postedit_analysis::{Caveat, Person};
use postedit_core::names::has_word;
use postedit_core::{Value, group_by};
use postedit_files::{FileError, output, segment_rows};
use postedit_formats::{Record, TableFormat, write_table};
use postedit_study::GROUP;

use crate::analyze::Analysis;
use crate::{design_files, report_tables};

const README: &str = include_str!("deposit.txt");

/// A larger number may be a telephone number, a postcode or a date of birth.
const LARGEST_RATING: f64 = 100.0;

/// Words in the id of a question whose small numbers add up to a date of birth.
const PARTS_OF_A_BIRTHDAY: [&str; 7] = [
    "birth",
    "birthday",
    "birthdate",
    "born",
    "dob",
    "day",
    "month",
];

/// The columns of words that are kept. They name the parts of the design, which its paper names too.
const LABELS: [&str; 12] = [
    "source_lang",
    "target_lang",
    "condition",
    "engine",
    "a",
    "b",
    GROUP,
    "draft_from",
    "origin",
    "excluded",
    "category",
    "severity",
];

/// The columns of names that are replaced, each with the letter before its numbers.
const NAMES: [(&str, char); 8] = [
    ("participant", 'T'),
    ("a_participant", 'T'),
    ("b_participant", 'T'),
    ("rater", 'R'),
    ("document", 'D'),
    ("document_name", 'D'),
    ("segment", 'S'),
    ("sample", 'S'),
];

/// Numbers the names of each kind in the order that they are met, alike in every table.
#[derive(Default)]
struct Aliases {
    numbers: HashMap<char, HashMap<String, usize>>,
    /// Whether languages use one id for different texts, which only the texts would tell apart.
    are_ids_reused: bool,
}

impl Aliases {
    fn number(&mut self, letter: char, name: &str) -> usize {
        let numbers = self.numbers.entry(letter).or_default();
        let next = numbers.len() + 1;
        *numbers.entry(name.into()).or_insert(next)
    }

    /// Whatever text is not known to be a label or a name is dropped.
    fn apply(&mut self, record: &mut Record) {
        let lang = record
            .cells_mut()
            .find(|(column, _)| self.are_ids_reused && *column == "target_lang");
        let lang = lang
            .and_then(|(_, cell)| cell.as_ref().map(Value::to_text))
            .unwrap_or_default();
        for (column, cell) in record.cells_mut() {
            let Some(Value::Text(text)) = cell else {
                continue;
            };
            match NAMES.iter().find(|(name, _)| *name == column) {
                Some(&(_, letter @ 'S')) => {
                    *text = format!("{letter}{}", self.number(letter, &format!("{lang} {text}")))
                }
                Some(&(_, letter)) => *text = format!("{letter}{}", self.number(letter, text)),
                None if LABELS.contains(&column) || column.starts_with("factor") => {}
                None => *cell = None,
            }
        }
    }
}

impl Analysis {
    /// The rows, the ratings and the judgements as a zip file, with no text and with numbers for names.
    pub fn deposit(&self) -> Result<Vec<u8>, FileError> {
        let scratch = tempfile::tempdir().map_err(FileError::Spool)?;
        let (folder, mut files) = (scratch.path(), output::Batch::default());
        let (mut aliases, segments) = self.rows_by_time();
        let is_simulated =
            (self.findings.caveats.iter()).any(|caveat| caveat.id == Caveat::SIMULATED);
        let people = &self.options.process.people;
        let given = people.iter().flat_map(|person| &person.answers);
        let too_large = given.filter(|answer| {
            answer
                .on_a_scale
                .is_some_and(|it| it.abs() > LARGEST_RATING)
                || has_word(&answer.id, &PARTS_OF_A_BIRTHDAY)
        });
        let withheld = BTreeSet::from_iter(too_large.map(|answer| answer.id.as_str()));
        let mut answers = Vec::from_iter(people.iter().filter_map(|person| {
            let place = aliases.number('T', person.participant.as_str());
            Some((place, ratings(person, &withheld)?))
        }));
        answers.sort_by_key(|&(place, _)| place);
        let tables = [
            ("segments.csv", &segment_rows::LEADING[..1], segments),
            (
                "answers.csv",
                &[],
                answers.into_iter().map(|(_, record)| record).collect(),
            ),
            ("judgements.csv", &[], report_tables::judgements(self)),
        ];
        for (name, leading, mut records) in tables.into_iter().filter(|table| !table.2.is_empty()) {
            for record in &mut records {
                aliases.apply(record);
                record.fill(
                    "simulated".into(),
                    is_simulated.then_some(Value::Number(1.0)),
                );
            }
            files.add(&folder.join(name), |out| {
                write_table(leading, &records, TableFormat::Csv, out)
            })?;
        }
        if let Some(experiment) = &self.findings.experiment {
            design_files::write(experiment, folder, &mut files, |record| {
                aliases.apply(record)
            })?;
        }
        files.add(&folder.join("README.txt"), |out| {
            let version = env!("CARGO_PKG_VERSION");
            let warning = if is_simulated {
                "The data is simulated.\n\n"
            } else {
                ""
            };
            let unfinished = match self.findings.is_unfinished {
                true => "The study was not finished, so its own ranges are the wider ones of an unfinished study.\n",
                false => "",
            };
            write!(out, "{warning}{README}{unfinished}\nWritten by postedit {version}.\n")
        })?;
        files.finish()?;
        output::zip(folder).map_err(FileError::Spool)
    }

    /// Writes the [`deposit`](Self::deposit), unless that would replace an input.
    pub fn save_deposit(&self, path: &Path) -> Result<(), FileError> {
        output::spare_inputs(path, &self.reading)?;
        let bytes = self.deposit()?;
        output::replace(path, |out| out.write_all(&bytes))
    }

    /// The rows of one participant after another. They go by their total time, since the order of
    /// the files is often that of their names.
    fn rows_by_time(&self) -> (Aliases, Vec<Record>) {
        let rows = self.segments.iter().zip(report_tables::segments(self));
        let mut people = Vec::from_iter(group_by(rows, |(row, _)| row.participant.clone()));
        people.sort_by_cached_key(|(_, rows)| {
            let seconds: f64 = rows.iter().flat_map(|(row, _)| row.seconds).sum();
            seconds.to_bits()
        });
        let (mut aliases, mut records) = (Aliases::default(), Vec::new());
        let mut sources = HashMap::new();
        aliases.are_ids_reused = self
            .segments
            .iter()
            .filter(|row| row.segment.is_some())
            .any(|row| {
                let first = *sources.entry((&row.document, &row.segment)).or_insert(row);
                first.target_lang != row.target_lang && first.source != row.source
            });
        for (participant, rows) in people {
            participant.inspect(|who| _ = aliases.number('T', who.as_str()));
            for (row, mut record) in rows {
                // Without an id, only the source says who else did the same segment.
                record.fill("segment".into(), row.source.clone().map(Value::Text));
                records.push(record);
            }
        }
        (aliases, records)
    }
}

/// Someone's answers on scales. A choice such as a country can single a person out.
fn ratings(person: &Person, withheld: &BTreeSet<&str>) -> Option<Record> {
    let kept = person
        .answers
        .iter()
        .filter(|answer| !withheld.contains(&*answer.id));
    let points = Vec::from_iter(kept.filter_map(|answer| Some((&answer.id, answer.on_a_scale?))));
    let mut record = Record::default();
    record.text("participant", Some(&person.participant));
    for &(id, point) in &points {
        record.fill(id.as_str().into(), Some(Value::Number(point)));
    }
    (!points.is_empty()).then_some(record)
}
