//! The table in which someone whose tool has no clock types the hours for whole files.

use postedit_core::Lang;
use postedit_files::Conversion;
use postedit_formats::{Record, TableFormat};
use serde::{Deserialize, Serialize};

use super::{Assignment, record};

/// The participant in the hours of someone who splits her own job.
const OWN_NAME: &str = "me";

#[rustfmt::skip]
const COLUMNS: [&str; 7] = [
    "participant", "document", "source_lang", "target_lang", "condition", "source_words", "hours",
];

/// A file that one person does all with MT, or all without.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WholeFile {
    /// Who does it, if each person has a folder.
    pub participant: Option<String>,
    /// Its name.
    pub document: String,
    /// Its source language.
    pub source_lang: Option<Lang>,
    /// Its target language.
    pub target_lang: Option<Lang>,
    /// `ht`, or an engine.
    pub condition: String,
    /// The words that were assigned.
    pub source_words: f64,
    /// How long it took, once that is known.
    pub hours: Option<f64>,
}

impl WholeFile {
    /// The files as CSV, which can be analysed once it has their hours.
    pub fn table(files: &[Self]) -> Vec<u8> {
        let record = |file: &Self| {
            let mut record = Record::default();
            record
                .text(
                    "participant",
                    Some(file.participant.as_deref().unwrap_or(OWN_NAME)),
                )
                .text("document", Some(&file.document))
                .text("source_lang", file.source_lang.as_ref().map(Lang::as_str))
                .text("target_lang", file.target_lang.as_ref().map(Lang::as_str))
                .text("condition", Some(&file.condition))
                .number("source_words", Some(file.source_words))
                .number("hours", file.hours);
            record
        };
        let mut bytes = Vec::new();
        let table = Conversion::of_records(&COLUMNS, files.iter().map(record));
        (table.write(TableFormat::Csv, &mut bytes)).expect("the table is in memory");
        bytes
    }
}

impl Assignment {
    /// Each person's files, with no hours yet.
    pub(super) fn files_to_time(&self) -> Vec<WholeFile> {
        let mut all = Vec::new();
        for (person, name) in self.people.iter().enumerate() {
            for (file, runs) in self.files.iter().zip(&self.runs) {
                let slots = file.content.slots();
                all.extend(runs.iter().map(|run| {
                    let first = &slots[run.slots[0]].segment;
                    let in_package = first.origin.file.strip_prefix(&file.input.to_string());
                    WholeFile {
                        participant: name.as_ref().map(ToString::to_string),
                        document: format!("{}{}", file.name, in_package.unwrap_or_default()),
                        source_lang: first.source_lang.clone(),
                        target_lang: first.target_lang.clone(),
                        condition: record::condition(&run.arms[person], slots, run, run.slots[0])
                            .into(),
                        source_words: run.words,
                        hours: None,
                    }
                }));
            }
        }
        all
    }
}
