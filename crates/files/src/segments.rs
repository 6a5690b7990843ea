//! From inputs to segments.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use postedit_analysis::TableRead;
use postedit_core::{Explain, Layout, Measure, Message, ParticipantId, Segment, Start};
use postedit_formats::{Format, Problem, ReadOptions, Sink, table};
use rayon::prelude::*;

use crate::folders::{Candidate, Outcome, Plan};
use crate::input::Content;
use crate::{
    FileError, Input, InputOptions, Inputs, Reading, action_logs, file_name, parallel, versions,
};

/// The tables that were read in each way.
#[derive(Default)]
struct Layouts {
    files: IndexMap<Arc<Layout>, IndexSet<Arc<str>>>,
    last: Option<Arc<Layout>>,
}

impl Layouts {
    fn see(&mut self, segment: &Segment) {
        if let Some(layout) = &segment.layout
            && self.last.as_ref().is_none_or(|it| !Arc::ptr_eq(it, layout))
        {
            let files = self.files.entry(layout.clone()).or_default();
            files.insert(segment.origin.file.clone());
            self.last = Some(layout.clone());
        }
    }

    /// Says in a line for each what was taken.
    fn tell(self, reading: &mut Reading) {
        for (layout, files) in self.files.into_iter().filter(|it| !it.0.columns.is_empty()) {
            reading.columns.push(layout.explain().at(match files.len() {
                1 => files[0].to_string(),
                count => format!("{} and {} more", files[0], count - 1),
            }));
            let files = files.iter().map(|it| file_name(&**it)).collect();
            reading.tables.push(TableRead { files, layout });
        }
    }
}

impl Inputs {
    /// Reads them all, with what the caller `needs` of tables. Fails only if nothing could be read.
    pub fn read(
        &self,
        needs: impl FnOnce(&mut table::Options),
    ) -> Result<(Vec<Segment>, Reading), FileError> {
        let mut options = self.options.clone();
        needs(&mut options.table);
        read(&self.items, &options)
    }

    /// As [`read`](Self::read), but holds the segments only if files have to be matched with each other.
    pub fn stream(
        &self,
        needs: impl FnOnce(&mut table::Options),
        receiver: &mut dyn Receiver,
    ) -> Result<Reading, FileError> {
        let mut options = self.options.clone();
        needs(&mut options.table);
        let (inputs, options) = (&self.items, &options);
        let plan = Plan::new(inputs, options);
        if plan.may_hold_versions()
            || !options.pretranslated.is_empty()
            || parallel::columns(inputs, options)?.is_some()
        {
            let (segments, reading) = read(inputs, options)?;
            receiver.add_all(segments);
            receiver.end_file(true);
            return Ok(reading);
        }
        let mut completer = Completer::new(options);
        let read_one = |candidate| {
            let outcome = read_file(candidate, options, &mut |mut segment: Segment| {
                completer.complete(&mut segment);
                receiver.add(segment);
            });
            receiver.end_file(outcome.is_ok());
            outcome
        };
        let outcomes = plan.files.iter().map(read_one).collect();
        let mut reading = plan.settle(outcomes, options)?;
        completer.layouts.tell(&mut reading);
        Ok(reading)
    }
}

/// Tables of this size may be long enough to add up. Gzip and Parquet pack rows about four times as tight.
const LONG_TABLE_BYTES: u64 = 4_000_000;

impl Inputs {
    /// Passes on the rows of long tables without text, a piece at a time, for as long as `take` wants more.
    ///
    /// It gives `None` for any other input, and on any failure. [`read`](Self::read) can then read the same inputs, and say what is wrong.
    pub fn stream_figures(
        &self,
        needs: impl FnOnce(&mut table::Options),
        take: &mut dyn FnMut(Segment) -> bool,
    ) -> Option<Reading> {
        let mut options = self.options.clone();
        needs(&mut options.table);
        options.table.only_figures = true;
        let plan = Plan::new(&self.items, &options);
        let size = |file: &Candidate| {
            let name = file.input.to_string();
            let is_packed = name.ends_with(".gz") || name.ends_with(".parquet");
            Format::of_name(&name).filter(|format| format.is_table())?;
            Some(file.input.size()? * if is_packed { 4 } else { 1 })
        };
        let bytes: u64 = plan.files.iter().map(size).sum::<Option<_>>()?;
        if bytes < LONG_TABLE_BYTES
            || !options.pretranslated.is_empty()
            || !options.parallel.is_empty()
        {
            return None;
        }
        let (mut completer, mut is_wanted) = (Completer::new(&options), true);
        let mut outcomes = Vec::new();
        for candidate in &plan.files {
            let notes = read_file(candidate, &options, &mut |mut segment: Segment| {
                completer.complete(&mut segment);
                is_wanted = is_wanted && take(segment);
            });
            outcomes.push(Ok(notes.ok().filter(|_| is_wanted)?));
        }
        let mut reading = plan.settle(outcomes, &options).ok()?;
        completer.layouts.tell(&mut reading);
        Some(reading)
    }
}

fn read(inputs: &[Input], options: &InputOptions) -> Result<(Vec<Segment>, Reading), FileError> {
    let (mut segments, mut reading) = match parallel::columns(inputs, options)? {
        Some(columns) => parallel::read(inputs, &columns, options)?,
        None => read_whole(inputs, options)?,
    };
    let mut drafts = Vec::new();
    if !options.pretranslated.is_empty() {
        let more;
        (drafts, more) = read_whole(&options.pretranslated, options)?;
        // A folder may hold both versions.
        let same_file = |input: &Input| {
            let real = input.path().and_then(|path| path.canonicalize().ok());
            real.unwrap_or(input.name().into())
        };
        let draft_files: HashSet<_> = more.files.iter().map(same_file).collect();
        let is_draft = |it: &&Input| draft_files.contains(&same_file(it));
        let names = Vec::from_iter(reading.files.iter().filter(is_draft).map(Input::name));
        let is_in_a_draft = |file: &Path| names.iter().any(|name| file.starts_with(name));
        segments.retain(|it| !is_in_a_draft(Path::new(&*it.origin.file)));
        reading.files.extend(more.files);
        reading.failures.extend(more.failures);
    }
    action_logs::prefer_to_table_rows(&mut segments);
    let mut notes = Vec::new();
    let mut segments = versions::pair(segments, &drafts, &mut notes)?;
    reading.notes.extend(notes.into_iter().map(Message::from));
    let mut completer = Completer::new(options);
    segments.iter_mut().for_each(|it| completer.complete(it));
    completer.layouts.tell(&mut reading);
    Ok((segments, reading))
}

fn read_whole(
    inputs: &[Input],
    options: &InputOptions,
) -> Result<(Vec<Segment>, Reading), FileError> {
    let mut plan = Plan::new(inputs, options);
    let read_one = |candidate: &Candidate| {
        let mut rows = Vec::new();
        let outcome = read_file(candidate, options, &mut rows);
        if outcome.is_ok() && candidate.is_irrelevant(&rows, options) {
            let error = candidate.input.unreadable(Problem::OnlyADocument);
            return (Err(error), Vec::new());
        }
        (outcome, rows)
    };
    let mut read = plan.files.par_iter().map(read_one).collect();
    plan.skip_tabled_work(&mut read, options);
    let (outcomes, rows): (Vec<_>, Vec<_>) = read.into_iter().unzip();
    let mut segments = Vec::new();
    for (rows, _) in rows.into_iter().zip(&outcomes).filter(|(_, it)| it.is_ok()) {
        segments.add_all(rows);
    }
    Ok((segments, plan.settle(outcomes, options)?))
}

/// Takes the segments of several files as they are read.
pub trait Receiver: Sink {
    /// Ends a file. If it turned out to be broken, its segments are to be dropped.
    fn end_file(&mut self, is_sound: bool);
}

fn read_file(candidate: &Candidate, options: &InputOptions, sink: &mut dyn Sink) -> Outcome {
    let input = &candidate.input;
    if let Content::Segments(segments) = &input.content {
        segments.iter().for_each(|row| sink.add(row.clone()));
        return Ok(Vec::new());
    }
    if let Some(log) = input.path().filter(|path| action_logs::is_one(path)) {
        sink.add_all(action_logs::read(log)?);
        return Ok(Vec::new());
    }
    let read_options = ReadOptions {
        table: &options.table,
        encoding: options.encoding,
        langs: &options.langs,
        takes_documents: candidate.may_be_a_document,
    };
    let mut measure = Measuring(sink);
    let file = input.to_string().into();
    match candidate.plain_parquet() {
        Some(path) => {
            let opened = File::open(path).map_err(|cause| input.unopened(cause))?;
            postedit_formats::read_parquet(opened, &file, read_options, &mut measure)
        }
        None => postedit_formats::read(input.open()?, &file, read_options, &mut measure),
    }
    .map_err(|cause| input.unreadable(cause))
}

/// Works out each segment's effort from its events, and passes it on.
struct Measuring<'a>(&'a mut dyn Sink);

impl Sink for Measuring<'_> {
    fn add(&mut self, mut segment: Segment) {
        measure(&mut segment);
        self.0.add(segment);
    }

    fn add_all(&mut self, mut rows: Vec<Segment>) {
        rows.iter_mut().for_each(measure);
        self.0.add_all(rows);
    }
}

fn measure(segment: &mut Segment) {
    postedit_work::checkpoint();
    let visits = std::mem::take(&mut segment.visits);
    postedit_study::apply_visits(segment, &visits);
}

/// Fills in what the user supplied, and numbers each participant's logged segments.
///
/// A PET log has no clock time, so the order is that of the files and of the units in them.
struct Completer<'a> {
    options: &'a InputOptions,
    done: HashMap<Option<ParticipantId>, f64>,
    layouts: Layouts,
}

impl<'a> Completer<'a> {
    fn new(options: &'a InputOptions) -> Self {
        Self {
            options,
            done: HashMap::new(),
            layouts: Layouts::default(),
        }
    }

    fn complete(&mut self, segment: &mut Segment) {
        self.layouts.see(segment);
        if let Some((source, target)) = &self.options.langs {
            segment.source_lang.get_or_insert_with(|| source.clone());
            segment.target_lang.get_or_insert_with(|| target.clone());
        }
        // Each tool knows the same translator by another name.
        if self.options.participant.is_some()
            && (segment.participant.is_none() || segment.provenance.start.is_some())
        {
            segment.participant.clone_from(&self.options.participant);
        }
        if self.options.memory_is_mt && segment.provenance.start == Some(Start::Memory) {
            segment.start_from(Start::Mt);
            segment.mt = segment.provenance.memory_match.take();
            segment.provenance.match_percent = None;
        }
        if segment.effort[Measure::Visits].is_some() {
            let count = self.done.entry(segment.participant.clone()).or_insert(0.0);
            *count += 1.0;
            segment.is_order_assumed = segment.effort[Measure::VisitOrder].is_none();
            segment.effort[Measure::VisitOrder].get_or_insert(*count);
        }
    }
}
