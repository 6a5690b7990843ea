//! The answer from finished jobs, from the hours for whole files, or from an offer alone.

use std::path::{Path, PathBuf};
use std::{fs, io};

use postedit_analysis::AnalysisError;
use postedit_commands::analyze::{Analysis, AnalyzeError, FrontEnd, Request, analyze};
use postedit_files::{Input, InputOptions, Inputs, Rows, file_name, output};
use postedit_formats::Format;
use postedit_formats::table::TimeUnit;
use postedit_offer::{Answer, analyze_returned};

use crate::content::FILES;
use crate::{Project, ProjectError, Question, Screen, Uploads, splits};

/// The folder of the report on the files.
pub(crate) const REPORT: &str = "report";

/// That of the report on the typed hours.
pub(crate) const HOURS_REPORT: &str = "hours";

/// The answer as it is shown, in either folder. It is made again if it is missing or cannot be read.
const ANSWER: &str = "answer.json";

/// The column in which a tool's files have the day of each segment's work.
const DATE: &str = postedit_core::Segment::DATE;

impl Project {
    /// Its answer from its files, unless the last try for one failed.
    pub fn answer(&self) -> Option<Answer> {
        self.answer_on(Screen::Answer, REPORT)
    }

    /// Its answer from the typed hours, likewise.
    pub fn hours_answer(&self) -> Option<Answer> {
        self.answer_on(Screen::Hours, HOURS_REPORT)
    }

    fn answer_on(&self, screen: Screen, folder: &str) -> Option<Answer> {
        let answer = serde_json::from_slice(&fs::read(self.path(folder).join(ANSWER)).ok()?);
        answer
            .ok()
            .filter(|_| self.trouble.is_none() || self.screen != screen)
    }
}

fn save(answer: &Answer, folder: &Path) -> Result<(), ProjectError> {
    Ok(output::replace(&folder.join(ANSWER), |out| {
        Ok(serde_json::to_writer(out, answer)?)
    })?)
}

/// Takes away the answers, which no longer follow from what the project has.
pub(crate) fn drop_answers(project: &Project) {
    for folder in [REPORT, HOURS_REPORT] {
        _ = fs::remove_file(project.path(folder).join(ANSWER));
    }
}

/// Adds files to those of the offer. Each takes the place of a refused one of its name.
///
/// Other files of one name stay side by side, as a job's versions and two months' exports must.
pub(crate) fn add_files(project: &mut Project, uploads: &mut Uploads) -> io::Result<()> {
    let folder = project.path(FILES);
    let inside = |file: &Path| PathBuf::from(file.strip_prefix(&folder).unwrap_or(file));
    let is_refused = |file: &Path| {
        let options = InputOptions {
            encoding: project.offer.encoding.map(|charset| charset.0),
            ..InputOptions::default()
        };
        let items = vec![Input::from(file)];
        match Format::of_name(&file_name(file)).is_some_and(Format::is_table) {
            true if project.unused.contains(&inside(file)) => true,
            _ => Rows::read(&Inputs { items, options }).is_err(),
        }
    };
    for old in project.files() {
        let is_corrected = (uploads.files.iter()).any(|new| new.file_name() == old.file_name());
        if is_corrected && is_refused(&old) {
            fs::remove_file(old)?;
        }
    }
    let kept = uploads.keep_in(&folder)?;
    project.unused.extend(kept.iter().map(|file| inside(file)));
    Ok(())
}

pub(crate) fn answer(
    project: &mut Project,
    unwanted: Option<usize>,
    front_end: FrontEnd,
) -> Result<(), ProjectError> {
    if let Some(file) = unwanted.and_then(|index| project.files().into_iter().nth(index)) {
        fs::remove_file(file)?;
    }
    _ = fs::remove_file(project.path(REPORT).join(ANSWER));
    if project.files().is_empty() {
        let answer = Answer::break_even(&project.offer).ok_or(match project.question {
            Question::Jobs => ProjectError::NoFinishedJob,
            _ => ProjectError::NoFilesOrSpeed,
        })?;
        return save(&answer, &project.path(REPORT));
    }
    let analysis = analyse_files(project, front_end)?;
    analysis.save(&project.path(REPORT))?;
    let reading = &analysis.reading;
    let failed = reading
        .failures
        .iter()
        .map(|failure| Path::new(failure.file()));
    let unread =
        Vec::from_iter(failed.chain(reading.skipped.iter().map(|(path, _)| Path::new(path))));
    project
        .unused
        .retain(|file| unread.iter().any(|path| path.ends_with(file)));
    project.notes.extend(Answer::notes(&analysis));
    let has_whole_files = project
        .splits
        .iter()
        .any(|split| !split.whole_files.is_empty());
    if has_whole_files && analysis.findings.hold_out.is_none() {
        let note = "The hours for a job that was split by whole files go under “Type the hours”.";
        project.notes.push(note.into());
    }
    save(&Answer::of(&analysis), &project.path(REPORT))
}

fn analyse_files(project: &Project, front_end: FrontEnd) -> Result<Analysis, ProjectError> {
    let request = request(project)?;
    if project.question == Question::Jobs && request.options.over_time.is_none() {
        let mut dated = request.clone();
        dated.options.over_time = Some(DATE.into());
        match analyze_returned(dated, front_end) {
            Err(AnalyzeError::Analysis(AnalysisError::NoSuchColumn { is_time: true, .. })) => {}
            other => return Ok(other?),
        }
    }
    Ok(analyze_returned(request, front_end)?)
}

fn request(project: &Project) -> Result<Request, ProjectError> {
    // Of several files some may be irrelevant, as in any folder.
    let files = match &project.files()[..] {
        [file] => project.upload(FILES, file),
        _ => Input::from(project.path(FILES)).named(""),
    };
    let dropped = postedit_commands::splits_in(&project.path(FILES))?;
    let dropped = dropped
        .iter()
        .map(|file| project.upload(FILES, file.name()));
    let own = project.splits.iter().map(|split| split.manifest(project));
    let mut request = project.offer.request(files, own.chain(dropped).collect());
    let sent = project
        .splits
        .iter()
        .filter_map(|split| split.sent(project));
    request.inputs.options.pretranslated = sent.collect();
    Ok(request)
}

pub(crate) fn answer_from_hours(
    project: &mut Project,
    front_end: FrontEnd,
) -> Result<(), ProjectError> {
    let folder = project.path(HOURS_REPORT);
    _ = fs::remove_file(folder.join(ANSWER));
    let mut request = Request {
        inputs: splits::hours(project)?.into(),
        shares_earnings: project.offer.shares_earnings,
        ..Request::default()
    };
    let files = project.splits.iter().flat_map(|split| &split.whole_files);
    let untimed = files.filter(|file| file.hours.is_none()).count();
    if untimed > 0 {
        request.options.is_unfinished = true;
        project
            .notes
            .push(format!("Files with no hours yet are left out: {untimed}.").into());
    }
    request.inputs.options.table.time_unit = Some(TimeUnit::Hours);
    (
        request.options.is_everyday_work,
        request.options.is_randomised,
    ) = (true, true);
    request.options.terms = project.offer.terms.clone();
    let analysis = analyze(request, front_end)?;
    analysis.save(&folder)?;
    save(&Answer::of(&analysis), &folder)
}
