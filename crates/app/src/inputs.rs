//! From the paths that a user names to segments.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use postedit_core::{Lang, Measure, ParticipantId, Segment, natural_order};
use postedit_formats::{Encoding, Format, Problem, ReadError, decode, pet, table};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::{AppError, InputError, action_logs, tidy};

/// What the user says about their files.
#[derive(Debug, Clone, Default)]
pub struct InputOptions {
    /// How to read tables.
    pub table: table::Options,
    /// The encoding of files without a byte-order mark, if it is not UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// The source and target language of rows that name none.
    pub langs: Option<(Lang, Lang)>,
    /// The participant of rows that name none.
    pub participant: Option<ParticipantId>,
}

/// What became of each file.
#[derive(Debug, Default)]
pub struct Reading {
    /// The files that were read.
    pub files: Vec<PathBuf>,
    /// Files in a folder that are no input, each with the reason.
    pub passed_over: Vec<(PathBuf, &'static str)>,
    /// Files that should have been read and could not be.
    pub failures: Vec<InputError>,
}

/// A file to read.
struct Candidate {
    path: PathBuf,
    /// A folder may hold any other table too, so there one that is not ours is no error.
    found_in_folder: bool,
}

/// Reads files and folders. `-` is standard input. Fails only if nothing could be read.
pub(crate) fn read(
    paths: &[PathBuf],
    options: &InputOptions,
) -> Result<(Vec<Segment>, Reading), AppError> {
    let mut reading = Reading::default();
    let mut segments = Vec::new();
    let candidates: Vec<_> = paths
        .iter()
        .map(|it| candidates(it, options, &mut reading))
        .collect();
    let results: Vec<Vec<_>> = (candidates.par_iter())
        .map(|files| {
            files
                .par_iter()
                .map(|it| read_file(&it.path, options))
                .collect()
        })
        .collect();
    for ((path, candidates), results) in paths.iter().zip(candidates).zip(results) {
        let before = reading.files.len() + reading.failures.len();
        for (
            Candidate {
                path,
                found_in_folder,
            },
            result,
        ) in candidates.into_iter().zip(results)
        {
            match result {
                Ok(rows) if segments.is_empty() => segments = rows,
                Ok(rows) => segments.extend(rows),
                Err(error) if found_in_folder && is_another_table(&error, options) => {
                    reading.passed_over.push((path, "not a segment table"));
                    continue;
                }
                Err(error) => {
                    reading.failures.push(error);
                    continue;
                }
            }
            reading.files.push(path);
        }
        if reading.files.len() + reading.failures.len() == before {
            reading
                .failures
                .push(InputError::EmptyFolder(path.display().to_string()));
        }
    }
    if segments.is_empty() {
        return Err(AppError::NothingRead(reading.failures));
    }
    action_logs::prefer_to_table_rows(&mut segments);
    complete(&mut segments, options);
    Ok((segments, reading))
}

fn candidates(path: &Path, options: &InputOptions, reading: &mut Reading) -> Vec<Candidate> {
    if !path.is_dir() {
        return vec![Candidate {
            path: path.to_owned(),
            found_in_folder: false,
        }];
    }
    let name = |entry: &walkdir::DirEntry| entry.file_name().to_string_lossy().into_owned();
    let entries = WalkDir::new(path)
        .follow_links(true)
        .sort_by(move |a, b| natural_order(&name(a), &name(b)))
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !name(entry).starts_with('.'));
    let mut files = Vec::new();
    for entry in entries {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                files.push((Format::of_name(&name(&entry)), entry.into_path()))
            }
            Ok(_) => {}
            Err(error) => reading.failures.push(InputError::Open {
                file: error.path().unwrap_or(path).display().to_string(),
                cause: error.into(),
            }),
        }
    }
    let logs = files
        .iter()
        .filter(|(format, _)| *format == Some(Format::PetLog));
    let folders_with_logs: HashSet<_> = logs
        .filter_map(|(_, path)| Some(path.parent()?.to_owned()))
        .collect();
    let needs_times = options
        .table
        .required
        .contains(&&[table::Role::Seconds][..]);
    let mut chosen = Vec::new();
    for (format, path) in files {
        let is_beside_logs = path
            .parent()
            .is_some_and(|it| folders_with_logs.contains(it));
        let reason = match format {
            _ if tidy::is_part_of_a_report(&path) => "part of an earlier report",
            None if !action_logs::is_one(&path) => "not a format that postedit reads",
            Some(Format::PetJob) if needs_times || is_beside_logs => {
                "a PET job, with no work in it"
            }
            // Reading both would count the same work twice.
            Some(Format::Delimited | Format::JsonLines) if is_beside_logs => {
                "a table beside PET logs"
            }
            _ => {
                chosen.push(Candidate {
                    path,
                    found_in_folder: true,
                });
                continue;
            }
        };
        reading.passed_over.push((path, reason));
    }
    chosen
}

/// A table that lacks one needed column is ours and broken; one that lacks more is not ours.
fn is_another_table(error: &InputError, options: &InputOptions) -> bool {
    matches!(error, InputError::Read {
        cause: ReadError { problem: Problem::MissingColumns { wanted, .. }, .. }, ..
    } if wanted.len() > 1 || options.table.required.is_empty())
}

fn read_file(path: &Path, options: &InputOptions) -> Result<Vec<Segment>, InputError> {
    if action_logs::is_one(path) {
        return action_logs::read(path);
    }
    let file = path.display().to_string();
    let text = if file == "-" {
        decode(io::stdin().lock(), options.encoding)
    } else {
        match File::open(path) {
            Ok(opened) => decode(BufReader::with_capacity(1 << 16, opened), options.encoding),
            Err(cause) => return Err(InputError::Open { file, cause }),
        }
    };
    text.and_then(|text| parse(&text, &file.as_str().into(), options))
        .map_err(|cause| InputError::Read { file, cause })
}

fn parse(text: &str, file: &Arc<str>, options: &InputOptions) -> Result<Vec<Segment>, ReadError> {
    match Format::of_name(file).unwrap_or_else(|| Format::of_text(text)) {
        Format::Delimited => table::read_delimited(text, file, &options.table),
        Format::JsonLines => table::read_json_lines(text, file, &options.table),
        Format::PetLog | Format::PetJob => {
            let measure = |pet::Unit {
                               mut segment,
                               visits,
                           }| {
                postedit_study::apply_visits(&mut segment, &visits);
                segment
            };
            Ok(pet::read(text, file)?.into_iter().map(measure).collect())
        }
    }
}

/// Fills in what the user supplied, and numbers each participant's logged segments.
///
/// A PET log has no clock time, so the order is that of the files and of the units in them.
fn complete(segments: &mut [Segment], options: &InputOptions) {
    let (source_lang, target_lang) = options.langs.clone().unzip();
    let mut done = HashMap::new();
    for segment in segments {
        segment.source_lang = segment.source_lang.take().or_else(|| source_lang.clone());
        segment.target_lang = segment.target_lang.take().or_else(|| target_lang.clone());
        segment.participant = segment
            .participant
            .take()
            .or_else(|| options.participant.clone());
        if segment.effort[Measure::Visits].is_some() {
            let count = done.entry(segment.participant.clone()).or_insert(0.0);
            *count += 1.0;
            segment.effort[Measure::VisitOrder].get_or_insert(*count);
        }
    }
}
