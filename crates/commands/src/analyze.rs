//! From logs to findings, and from findings to a folder with the report.

use std::path::{Path, PathBuf};

use postedit_analysis::{Caveat, Findings, Options, Reason, Repeats};
use postedit_core::{ConditionId, Segment};
use postedit_files::{
    FileError, Input, InputOptions, Reading, TaggedText, file_name, output, report_folder,
    segments, tagged_text,
};
use postedit_formats::table::Role;
use postedit_report::Context;

use crate::report_tables;

/// An analysed study.
pub struct Analysis {
    /// What was found.
    pub findings: Findings,
    /// What became of each file.
    pub reading: Reading,
    pub(crate) segments: Vec<Segment>,
    /// The rows that repeat others, and were never analysed.
    pub(crate) dropped: Vec<(Segment, Reason)>,
    pub(crate) scratch: Option<ConditionId>,
    pub(crate) other_numbers: crate::recipes::OtherNumbers,
}

/// Why timed work could not be analysed, or a study planned from it.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum AnalyzeError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Analysis(#[from] postedit_analysis::AnalysisError),
    #[error(transparent)]
    Plan(#[from] postedit_analysis::plan::PlanError),
}

/// Reads the inputs and analyses them.
pub fn analyze(
    inputs: &[Input],
    input: &InputOptions,
    options: &Options,
    tagged: Option<&TaggedText>,
) -> Result<Analysis, AnalyzeError> {
    let (segments, repeats, reading) = read_timed_work(inputs, input)?;
    let mut analysis = Analysis::of(segments, reading, options.clone(), tagged)?;
    repeats.record(&mut analysis.findings);
    analysis.dropped = repeats.dropped;
    analysis.other_numbers = crate::recipes::other_numbers(&analysis.segments);
    postedit_analysis::keep_only_scores(&mut analysis.segments);
    Ok(analysis)
}

/// Reads rows that say who took how long over what, and how they worked: one for each piece of work.
pub(crate) fn read_timed_work(
    inputs: &[Input],
    input: &InputOptions,
) -> Result<(Vec<Segment>, Repeats, Reading), AnalyzeError> {
    let mut input = input.clone();
    input.table.required = vec![
        &[Role::Seconds],
        &[Role::Condition],
        &[Role::Segment, Role::Source, Role::Document],
        &[Role::Source, Role::SourceWords, Role::SourceChars],
    ];
    input.table.takes_own_work = true;
    if input.participant.is_none() {
        input.table.required.insert(0, &[Role::Participant]);
    }
    input.table.keep_other_columns = true;
    let (mut segments, mut reading) = segments::read(inputs, &input)?;
    let mut repeats = Repeats::settle(&mut segments)?;
    reading.notes.append(&mut repeats.notes);
    Ok((segments, repeats, reading))
}

impl Analysis {
    /// Analyses rows that have been read.
    pub fn of(
        segments: Vec<Segment>,
        reading: Reading,
        mut options: Options,
        tagged: Option<&TaggedText>,
    ) -> Result<Self, AnalyzeError> {
        postedit_work::stage("Analysing", None);
        options.process.parts_of_speech = tagged_text::tag(&segments, tagged);
        let mut findings = match postedit_analysis::analyze(&segments, &options) {
            Ok(findings) => findings,
            // What is wrong with the rest may well come from the file that is missing.
            Err(_) if !reading.failures.is_empty() => {
                return Err(FileError::NothingRead(reading.failures).into());
            }
            Err(error) => return Err(error.into()),
        };
        findings.caveats.splice(0..0, caveats_about_files(&reading));
        findings.input.tables.clone_from(&reading.tables);
        Ok(Self {
            findings,
            reading,
            segments,
            dropped: Vec::new(),
            scratch: options.scratch,
            other_numbers: Vec::new(),
        })
    }
}

fn caveats_about_files(reading: &Reading) -> Vec<Caveat> {
    let mut caveats = Vec::new();
    if reading
        .files
        .iter()
        .any(|it| file_name(it.name()).to_lowercase().starts_with("simulated"))
    {
        caveats.push(Caveat {
            id: Caveat::SIMULATED,
            message: "Simulated data: these figures say nothing about real translators or engines."
                .into(),
        });
    }
    if !reading.failures.is_empty() {
        let names: Vec<_> = reading
            .failures
            .iter()
            .map(|it| file_name(it.file()))
            .collect();
        caveats.push(Caveat {
            id: Caveat::UNREAD_FILES,
            message: format!(
                "Incomplete: these results lack what could not be read ({}).",
                names.join(", ")
            ),
        });
    }
    caveats
}

impl Analysis {
    /// Writes the report, its shareable version and its tables into a folder, and gives the report's path.
    ///
    /// It overwrites an earlier report, and nothing else.
    pub fn save(&self, folder: &Path, context: &Context) -> Result<PathBuf, FileError> {
        for path in report_folder::FILES.map(|name| folder.join(name)) {
            output::spare_inputs(&path, &self.reading)?;
            if path.exists() && !report_folder::is_part_of_one(&path) {
                return Err(FileError::WouldOverwrite(path));
            }
        }
        let mut files = output::Batch::default();
        report_tables::write(self, folder, &mut files)?;
        let report = folder.join(report_folder::REPORT);
        files.add(&report, |out| {
            postedit_report::write_html(&self.findings, context, out)
        })?;
        files.add(&folder.join(report_folder::SHAREABLE), |out| {
            postedit_report::write_html(
                &self.findings.shareable(context.shares_earnings),
                &Context::shareable(),
                out,
            )
        })?;
        files.finish()?;
        Ok(report)
    }
}
