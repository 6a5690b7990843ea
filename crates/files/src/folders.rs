//! Which of the files in a folder are inputs, and what became of each.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use postedit_core::{Message, Segment, natural_order, without_passwords};
use postedit_formats::table::{self, Role};
use postedit_formats::{Format, Problem, Session};
use walkdir::WalkDir;

use crate::input::Content;
use crate::{
    FileError, Input, InputError, InputOptions, Reading, action_logs, file_name, logged_studies,
    report_folder,
};

/// A file to read.
pub(crate) struct Candidate {
    pub(crate) input: Input,
    /// Beside translations, a document is a read-me or an original, and would only add noise.
    pub(crate) may_be_a_document: bool,
    format: Option<Format>,
    /// The folder that the user named. It may hold anything else too, which is no error.
    folder: Option<PathBuf>,
}

/// The notes on a file that was read, or why it was not.
pub(crate) type Outcome = Result<Vec<Message>, InputError>;

/// The files that some inputs stand for.
#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) files: Vec<Candidate>,
    /// The named folders in which nothing has been read, or has failed, so far.
    folders: Vec<PathBuf>,
    reading: Reading,
}

impl Candidate {
    /// Whether this is a memory or a termbase that merely lies beside the work to be analysed.
    pub(crate) fn is_irrelevant(&self, rows: &[Segment], options: &InputOptions) -> bool {
        self.folder.is_some()
            && needs_times(options)
            && matches!(self.format, Some(Format::Xml | Format::Po))
            && rows
                .iter()
                .all(|it| it.seconds.is_none() && it.draft().is_none())
    }

    /// Its path, if it is Parquet in a file of its own, which can be read a part at a time.
    pub(crate) fn plain_parquet(&self) -> Option<&Path> {
        let path = self.input.path()?;
        (path.extension()? == "parquet" && path.is_file()).then_some(path)
    }

    fn is_a_tools_file(&self) -> bool {
        matches!(self.format, Some(Format::Xliff | Format::Archive))
    }

    /// What tells a timed unit from all others in the named folder.
    fn work<'a>(&'a self, row: &'a Segment) -> Option<(&'a Path, &'a str, u64)> {
        let milliseconds = (row.seconds? * 1000.0).round() as u64;
        let source = row.source.as_deref()?;
        Some((self.folder.as_deref()?, source, milliseconds))
    }

    /// Why a failure only shows that a folder's file is no input.
    fn excuse(&self, error: &InputError, options: &InputOptions) -> Option<&'static str> {
        let (Some(_), InputError::Read { cause, .. }) = (&self.folder, error) else {
            return None;
        };
        match &cause.problem {
            // A table that lacks one needed column is ours and broken; one that lacks more is not.
            Problem::MissingColumns { wanted, .. }
                if wanted.len() > 1 || options.table.required.is_empty() =>
            {
                Some("not a segment table")
            }
            Problem::OnlyADocument if needs_times(options) => Some("no record of anyone's work"),
            Problem::OnlyADocument => Some("a document beside translations"),
            Problem::UnknownXml(_) if self.format == Some(Format::Xml) => Some(UNKNOWN_FORMAT),
            Problem::UnknownArchive => Some(UNKNOWN_FORMAT),
            Problem::NotText | Problem::WrongEncoding(_) | Problem::Empty
                if self.format == Some(Format::Text) && !self.may_be_a_document =>
            {
                Some("not a segment table")
            }
            _ => None,
        }
    }
}

const UNKNOWN_FORMAT: &str = "not a format that postedit reads";

/// The files in and below a folder, each with the format that its name suggests.
pub fn files_in(folder: &Path) -> Result<Vec<(Option<Format>, PathBuf)>, InputError> {
    let mut plan = Plan::new(&[], &InputOptions::default());
    let files = plan.list(folder);
    plan.reading.failures.pop().map_or(Ok(files), Err)
}

impl Input {
    /// Its files at any depth, each named by its path below this one's name, if it is a folder.
    pub fn members(&self) -> Option<Result<Vec<Self>, InputError>> {
        if let Content::Files(files) = &self.content {
            return Some(Ok(files.to_vec()));
        }
        let member = |(_, path): (_, PathBuf)| self.member(&path);
        Some(files_in(self.folder()?).map(|files| files.into_iter().map(member).collect()))
    }

    fn member(&self, path: &Path) -> Self {
        let within = self
            .path()
            .and_then(|folder| path.strip_prefix(folder).ok());
        Self::from(path).named(self.name().join(within.unwrap_or(path)))
    }
}

/// Whether it is a tool's log in JSON. Other JSON in a folder is settings or results.
fn is_a_json_log(file: &Input) -> bool {
    let mut head = Vec::new();
    file.has_extension("json")
        && (file.open()).is_ok_and(|it| it.take(1 << 16).read_to_end(&mut head).is_ok())
        && table::is_tool_log(&head)
}

/// Whether it lies in the `Versions` of an unpacked `.mqxlz`.
fn is_a_memoq_version(path: &Path) -> bool {
    let versions = path.ancestors().find(|it| it.ends_with("Versions"));
    versions.is_some_and(|it| it.with_file_name("document.mqxliff").is_file())
}

/// The study and the session of a file in this folder of a study of the TPR-DB.
fn session_in_study<'a>(path: &'a Path, folder: &str) -> Option<(&'a Path, Session<'a>)> {
    let study = path.parent().filter(|it| it.ends_with(folder))?.parent()?;
    let session = Session::of_file(path.to_str()?)?;
    Some((study, session))
}

/// The lock files of Office count as hidden.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$")
}

fn needs_times(options: &InputOptions) -> bool {
    options.table.required.contains(&&[Role::Seconds][..])
}

impl Plan {
    pub(crate) fn new(inputs: &[Input], options: &InputOptions) -> Self {
        let mut plan = Self::default();
        for input in inputs {
            if let Some(folder) = input.folder() {
                let files = plan.list(folder);
                plan.add_folder(files, input.name(), &|path| input.member(path), options);
            } else if let Content::Files(files) = &input.content {
                let shown = files
                    .iter()
                    .filter(|file| !is_hidden(&file_name(file.name())));
                let listed =
                    shown.map(|file| (Format::of_name(&file.to_string()), file.name().into()));
                let by_name =
                    HashMap::<_, _>::from_iter(files.iter().map(|file| (file.name(), file)));
                plan.add_folder(
                    listed.collect(),
                    input.name(),
                    &|path| by_name[path].clone(),
                    options,
                );
            } else {
                plan.files.push(Candidate {
                    input: input.clone(),
                    may_be_a_document: !needs_times(options),
                    format: Format::of_name(&input.to_string()),
                    folder: None,
                });
            }
        }
        let size = |file: &Candidate| file.input.size().filter(|_| file.plain_parquet().is_none());
        postedit_work::stage("Reading", plan.files.iter().map(size).sum());
        plan
    }

    /// Whether one file may be another before it was edited, or a log of what a table has too.
    pub(crate) fn may_hold_versions(&self) -> bool {
        let count = |format| {
            self.files
                .iter()
                .filter(|it| it.format == Some(format))
                .count()
        };
        let names = || self.files.iter().map(|file| file.input.name());
        let logs = names().filter(|name| name.to_str().and_then(logged_studies::session).is_some());
        !logs.map(Path::parent).all_equal()
            || count(Format::Xliff) > 1
            || count(Format::Archive) > 0
            || names().any(action_logs::is_one)
    }

    /// Skips a translation tool's file if a study's table in its folder has most of its work.
    ///
    /// The two name people differently, so a unit is known by its source and its time. What the
    /// table lacks, such as the lines between documents, was no part of the study.
    pub(crate) fn skip_tabled_work(
        &mut self,
        read: &mut Vec<(Outcome, Vec<Segment>)>,
        options: &InputOptions,
    ) {
        if !needs_times(options) || !self.files.iter().any(Candidate::is_a_tools_file) {
            return;
        }
        let files = || self.files.iter().zip(read.iter());
        let tabled: HashSet<_> = files()
            .filter(|(file, (outcome, _))| outcome.is_ok() && !file.is_a_tools_file())
            .flat_map(|(file, (_, rows))| rows.iter().map(move |it| (file, it)))
            .filter(|(_, row)| row.provenance.start.is_none())
            .filter_map(|(file, row)| file.work(row))
            .collect();
        let is_tabled = |file: &Candidate, rows: &[Segment]| {
            let work = || rows.iter().filter_map(|it| file.work(it));
            file.is_a_tools_file()
                && 2 * work().filter(|it| tabled.contains(it)).count() > work().count()
        };
        let repeats: Vec<_> = files()
            .map(|(file, (_, rows))| is_tabled(file, rows))
            .collect();
        let mut marks = repeats.iter();
        read.retain(|_| marks.next() == Some(&false));
        let mut marks = repeats.iter();
        let repeated = self.files.extract_if(.., |_| marks.next() == Some(&true));
        self.reading.skipped.extend(
            repeated.map(|it| (it.input.name().into(), "its work is in the study's table")),
        );
    }

    /// Books an outcome for each of `files`. Fails if nothing could be read.
    pub(crate) fn settle(
        mut self,
        outcomes: Vec<Outcome>,
        options: &InputOptions,
    ) -> Result<Reading, FileError> {
        let mut reading = self.reading;
        for (candidate, outcome) in self.files.into_iter().zip(outcomes) {
            match outcome {
                Ok(notes) => {
                    let file = candidate.input.to_string();
                    let file = without_passwords(&file);
                    reading
                        .notes
                        .extend(notes.into_iter().map(|note| note.at(&file)));
                    reading.files.push(candidate.input);
                }
                Err(error) => match candidate.excuse(&error, options) {
                    Some(reason) => {
                        let name = candidate.input.name().into();
                        reading.skipped.push((name, reason));
                        continue;
                    }
                    None => reading.failures.push(error),
                },
            }
            self.folders
                .retain(|it| Some(it) != candidate.folder.as_ref());
        }
        // A folder of uploads has no name, so that its files go by their own.
        let empty = self
            .folders
            .iter()
            .map(|name| match name.display().to_string() {
                name if name.is_empty() => "what was given".into(),
                name => name,
            });
        reading.failures.extend(empty.map(InputError::EmptyFolder));
        match reading.files.is_empty() {
            true => Err(FileError::NothingRead(reading.failures)),
            false => Ok(reading),
        }
    }

    fn add_folder(
        &mut self,
        mut files: Vec<(Option<Format>, PathBuf)>,
        name: &Path,
        input_at: &dyn Fn(&Path) -> Input,
        options: &InputOptions,
    ) {
        let name_of = |path: &Path| input_at(path).name().to_owned();
        self.folders.push(name.to_owned());
        for (_, path) in files.extract_if(.., |(_, path)| report_folder::is_part_of_one(path)) {
            self.reading
                .skipped
                .push((name_of(&path), "part of an earlier report"));
        }
        let logs = files
            .iter()
            .filter(|(format, _)| *format == Some(Format::PetLog));
        let folders_with_logs: HashSet<_> = logs.filter_map(|(_, path)| path.parent()).collect();
        let has_only_documents = files
            .iter()
            .filter_map(|(format, _)| *format)
            .all(|format| matches!(format, Format::Text | Format::Html | Format::Docx));
        let has_action_logs = files.iter().any(|(_, path)| action_logs::is_one(path));
        let logged: HashSet<_> = (files.iter())
            .filter_map(|(_, path)| session_in_study(path, logged_studies::LOGS))
            .collect();
        for &(format, ref path) in &files {
            let is_derived =
                |folder| session_in_study(path, folder).is_some_and(|it| logged.contains(&it));
            let is_beside_logs = path
                .parent()
                .is_some_and(|it| folders_with_logs.contains(it));
            let reason = match format {
                None if !is_a_json_log(&input_at(path)) => UNKNOWN_FORMAT,
                _ if is_derived("Tables") || is_derived("Events") => {
                    "made from a Translog log that is read"
                }
                Some(Format::Xliff) if is_a_memoq_version(path) => {
                    "an earlier version that memoQ keeps"
                }
                Some(Format::Text) if has_action_logs && !action_logs::is_one(path) => {
                    "text beside action logs"
                }
                Some(Format::PetJob) if needs_times(options) || is_beside_logs => {
                    "a PET job, with no work in it"
                }
                // Reading both would count the same work twice.
                Some(format) if is_beside_logs && (format.is_table() || format == Format::Text) => {
                    "a table beside PET logs"
                }
                _ => {
                    self.files.push(Candidate {
                        input: input_at(path),
                        may_be_a_document: has_only_documents && !needs_times(options),
                        format,
                        folder: Some(name.to_owned()),
                    });
                    continue;
                }
            };
            self.reading.skipped.push((name_of(path), reason));
        }
    }

    /// The files in and below a folder, less hidden ones.
    fn list(&mut self, folder: &Path) -> Vec<(Option<Format>, PathBuf)> {
        let name = |entry: &walkdir::DirEntry| entry.file_name().to_string_lossy().into_owned();
        let entries = WalkDir::new(folder)
            .follow_links(true)
            .sort_by(move |a, b| natural_order(&name(a), &name(b)))
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || !is_hidden(&name(entry)));
        let mut files = Vec::new();
        for entry in entries {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    files.push((Format::of_name(&name(&entry)), entry.into_path()))
                }
                Ok(_) => {}
                Err(error) => self.reading.failures.push(InputError::Open {
                    file: error.path().unwrap_or(folder).display().to_string(),
                    cause: error.into(),
                }),
            }
        }
        files
    }
}
