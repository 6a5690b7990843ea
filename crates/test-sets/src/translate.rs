//! Adds each engine's output to the rows. What is to be sent is known before anything is.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use indexmap::IndexSet;
use itertools::Itertools;
use postedit_core::{
    ConditionId, EngineId, Lang, Message, Segment, Value, folded_name, group_in_order,
};
use postedit_engines::{Engine, Passage, Settings, Spec, SpecError};
use postedit_files::{Destination, Input, Rows, output, provenance_column};
use postedit_formats::bilingual::Translation as TaggedText;
use postedit_study::Placeholders;
use serde::Serialize;

use crate::cache::Cache;
use crate::guidance::Guidance;
use crate::{Progress, TestSetError};

/// Gives a key by the name of the environment variable that usually holds it.
pub(crate) type Keys<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Rows and engines, ready to be sent.
pub struct Translation {
    /// The rows, which get their outputs when the translation is run.
    pub rows: Rows,
    jobs: Vec<Job>,
}

/// One engine's work on one pair of languages.
#[derive(Debug, Clone, Serialize)]
pub struct EngineReport {
    /// The engine's name.
    pub name: EngineId,
    /// What decides its output.
    #[serde(flatten)]
    pub settings: Settings,
    /// The hash of those settings, as it stands in the rows.
    pub settings_id: String,
    /// What to know before it is called, such as that it is asked for another variety of the language.
    pub note: Option<String>,
    /// Whether the text stays on this machine.
    pub local: bool,
    /// The rows that have a source text.
    pub segments: usize,
    /// How many different texts are not in the rows or the cache, and have to be sent.
    pub to_send: usize,
    /// Their characters, with those of their context, terms and examples.
    pub characters: usize,
    /// The rows that got no translation, each with the reason.
    #[serde(serialize_with = "crate::as_texts")]
    pub refused: Vec<Message>,
    /// The rows whose output lacks some of the source's markup, or has more.
    pub markup_changed: usize,
}

/// What one engine is to be sent for one pair of languages.
pub(crate) struct Job {
    engine: Engine,
    pub(crate) cache: Cache,
    /// The rows that lack an output, each with its passage.
    pub(crate) wanted: Vec<(usize, Passage)>,
    unsent: Vec<Passage>,
    pub(crate) report: EngineReport,
}

impl Translation {
    /// Sets up the engines, and looks in the rows and the cache for what need not be sent.
    pub fn plan(
        rows: Rows,
        specs: &[Spec],
        cache: &Path,
        keys: Keys,
    ) -> Result<Self, TestSetError> {
        Self::plan_only(rows, specs, cache, keys, &|_, _| true)
    }

    /// As [`plan`](Self::plan), where an engine gets only the rows whose indices it is wanted for.
    pub fn plan_only(
        mut rows: Rows,
        specs: &[Spec],
        cache: &Path,
        keys: Keys,
        is_wanted: &dyn Fn(usize, &EngineId) -> bool,
    ) -> Result<Self, TestSetError> {
        let segments = &rows.segments;
        let is_locked = |row: &Segment| row.provenance.locked == Some(true);
        if let locked @ 1.. = segments.iter().filter(|row| is_locked(row)).count() {
            let note = format!("locked segments are not sent: {locked}");
            rows.reading.notes.push(note.into());
        }
        let with_text = (0..segments.len())
            .filter(|&it| !source(&segments[it]).is_empty() && !is_locked(&segments[it]));
        let groups = group_in_order(with_text, |&it| {
            (&segments[it].source_lang, &segments[it].target_lang)
        });
        if groups.is_empty() {
            return Err(TestSetError::NoSource);
        }
        let outputs = segments.iter().flat_map(|row| &row.outputs);
        for (known, spec) in outputs
            .map(|(name, _)| name)
            .unique()
            .cartesian_product(specs)
        {
            if *known != spec.name && folded_name(known.as_str()) == folded_name(spec.name.as_str())
            {
                return Err(TestSetError::SameName(known.clone()));
            }
        }
        let mut jobs = Vec::new();
        for (spec, group) in distinct(specs)?.iter().cartesian_product(&groups) {
            let first = &segments[group[0]];
            let langs = first.source_lang.as_ref().zip(first.target_lang.as_ref());
            let langs = langs.ok_or_else(|| TestSetError::NoLanguages(first.origin.clone()))?;
            let (engine, guidance) = engine(spec, langs.into(), keys)?;
            let own = Vec::from_iter(
                group
                    .iter()
                    .copied()
                    .filter(|&row| is_wanted(row, &spec.name)),
            );
            jobs.push(Job::plan(spec, engine, guidance, segments, &own, cache)?);
        }
        Ok(Self { rows, jobs })
    }

    /// Refuses engines that could not run, before there are any rows.
    pub fn check(specs: &[Spec], langs: [&Lang; 2], keys: Keys) -> Result<(), TestSetError> {
        distinct(specs)?.iter().try_for_each(|spec| {
            let checked = engine(spec, langs, keys)?.0.check_key();
            checked.map_err(|it| TestSetError::Engine(spec.name.clone(), it))
        })
    }

    /// What each engine is to be sent, and after [`run`](Self::run) how that went.
    pub fn reports(&self) -> Vec<&EngineReport> {
        self.jobs.iter().map(|it| &it.report).collect()
    }

    /// Makes sure that every engine with something to send has its key, and a cache to write to.
    pub fn prepare(&mut self) -> Result<(), TestSetError> {
        self.jobs.iter_mut().try_for_each(Job::prepare)
    }

    /// Sends the texts, and writes the rows and the engines' settings.
    pub fn run(
        &mut self,
        destination: &Destination,
        progress: Progress,
    ) -> Result<(), TestSetError> {
        self.send(progress)?;
        self.rows.save(destination)?;
        Ok(self.save_settings(&destination.beside(".engines.json"))?)
    }

    /// Sends the texts, to all engines side by side, and gives the rows their outputs.
    pub fn send(&mut self, progress: Progress) -> Result<(), TestSetError> {
        self.prepare()?;
        let unsent = self.jobs.iter().map(|it| it.unsent.len() as u64).sum();
        postedit_work::stage("Translating", Some(unsent));
        let engines = Vec::from_iter(self.jobs.chunk_by(|a, b| a.report.name == b.report.name));
        let send = |jobs: &[Job]| jobs.iter().map(|it| it.send(progress)).collect();
        let results: Vec<Result<Vec<_>, _>> =
            postedit_work::threads(engines.len(), postedit_work::Handle::current())
                .broadcast(|thread| send(engines[thread.index()]));
        let stops: Vec<_> = results.iter().filter_map(|it| it.clone().err()).collect();
        if !stops.is_empty() {
            return Err(TestSetError::Stopped(Message::lines(stops)));
        }
        let refusals = results.into_iter().flatten().flatten();
        for (job, refused) in self.jobs.iter_mut().zip(refusals) {
            job.fill(&mut self.rows.segments, &refused);
            job.cache.forget();
        }
        Ok(())
    }

    /// Writes the settings under their hashes, beside those that the file has from earlier runs.
    fn save_settings(&self, path: &Path) -> Result<(), postedit_files::FileError> {
        let inputs = self.rows.reading.files.iter();
        let earlier = inputs.filter_map(|input| Destination::new(input.path()?).ok());
        let mut all = serde_json::Map::new();
        for path in earlier.map(|it| it.beside(".engines.json")) {
            let known = std::fs::read(path)
                .ok()
                .and_then(|it| serde_json::from_slice::<serde_json::Map<_, _>>(&it).ok());
            all.extend(known.into_iter().flatten());
        }
        for job in &self.jobs {
            all.insert(job.cache.id.clone(), serde_json::json!(job.engine.settings));
        }
        output::replace(path, |out| {
            writeln!(out, "{:#}", serde_json::Value::Object(all))
        })
    }
}

fn distinct(specs: &[Spec]) -> Result<&[Spec], TestSetError> {
    let is_scratch = |it: &&Spec| ConditionId::from(it.name.as_str()).is_from_scratch(None);
    if let Some(spec) = specs.iter().find(is_scratch) {
        return Err(TestSetError::NoEngineName(spec.name.clone()));
    }
    let names = group_in_order(specs, |it| folded_name(it.name.as_str()));
    match names.iter().find(|it| it.len() > 1) {
        Some(same) => Err(TestSetError::SameName(same[0].name.clone())),
        None => Ok(specs),
    }
}

fn engine(spec: &Spec, langs: [&Lang; 2], keys: Keys) -> Result<(Engine, Guidance), TestSetError> {
    let prompt = spec
        .option("prompt")
        .map(|it| Input::from(Path::new(it)).text(None));
    let engine = Engine::new(spec, langs, prompt.transpose()?.as_deref(), keys);
    let mut engine = engine.map_err(|it| TestSetError::Engine(spec.name.clone(), it))?;
    if spec.option("schema").is_some() {
        let cause = SpecError::BadValue("schema", "left out, since only a judge has one");
        return Err(TestSetError::Engine(spec.name.clone(), cause));
    }
    let guidance = Guidance::load(spec, langs, &mut engine)?;
    Ok((engine, guidance))
}

fn source(segment: &Segment) -> &str {
    segment.source.as_deref().unwrap_or_default().trim()
}

impl Job {
    fn plan(
        spec: &Spec,
        engine: Engine,
        guidance: Guidance,
        segments: &[Segment],
        group: &[usize],
        cache: &Path,
    ) -> Result<Self, TestSetError> {
        let (cache, name) = (Cache::read(cache, &engine)?, &spec.name);
        let (mut wanted, mut given_away) = (Vec::with_capacity(group.len()), 0);
        for document in group_in_order(group.iter().copied(), |&it| &segments[it].document) {
            // A segment has a row for each participant, but stands once in its document.
            let texts: IndexSet<_> = document.iter().map(|&it| source(&segments[it])).collect();
            for row in document {
                let segment = &segments[row];
                let has_output = segment
                    .outputs
                    .iter()
                    .any(|(own, text)| own == name && !text.trim().is_empty());
                let made_by = || segment.cell(&[&provenance_column(name)]);
                if !has_output {
                    let reach = if segment.document.is_some() {
                        engine.settings.context
                    } else {
                        0
                    };
                    let text = match engine.takes_tags {
                        true => TaggedText::source_of(segment).marked().trim().into(),
                        false => source(segment).into(),
                    };
                    let context = context(&texts, source(segment), reach);
                    wanted.push((
                        row,
                        Passage {
                            text,
                            context,
                            ..guidance.passage(source(segment))
                        },
                    ));
                    given_away += usize::from(
                        segment.reference.is_some() && guidance.has_answer(source(segment)),
                    );
                } else if !made_by().is_some_and(|it| it.contains(&cache.id)) {
                    return Err(TestSetError::Frozen(segment.origin.clone(), name.clone()));
                }
            }
        }
        let mut notes = Vec::from_iter(engine.substitution.iter().cloned().chain(guidance.notes));
        notes.extend((given_away > 0).then(|| format!(
            "the memory has the very source of {given_away} rows with a reference, so scores against those will flatter this engine"
        )));
        let mut job = Self::new(name, engine, cache, wanted);
        (job.report.segments, job.report.note) = (
            group.len(),
            notes.into_iter().reduce(|all, next| all + "; " + &next),
        );
        Ok(job)
    }

    /// Looks in the cache for what need not be sent.
    pub(crate) fn new(
        name: &EngineId,
        engine: Engine,
        cache: Cache,
        wanted: Vec<(usize, Passage)>,
    ) -> Self {
        let passages = wanted.iter().map(|(_, passage)| passage).unique();
        let mut unsent = Vec::with_capacity(wanted.len());
        unsent.extend(passages.filter(|it| cache.get(it).is_none()).cloned());
        unsent.sort_by_cached_key(|passage| engine.sends_as_markup(passage));
        let report = EngineReport {
            name: name.clone(),
            settings: engine.settings.clone(),
            settings_id: cache.id.clone(),
            note: None,
            local: engine.is_local(),
            segments: wanted.len(),
            to_send: unsent.len(),
            characters: unsent.iter().map(Passage::characters).sum(),
            refused: Vec::new(),
            markup_changed: 0,
        };
        Self {
            engine,
            cache,
            wanted,
            unsent,
            report,
        }
    }

    pub(crate) fn prepare(&mut self) -> Result<(), TestSetError> {
        if self.unsent.is_empty() {
            return Ok(());
        }
        let checked = self.engine.check_key();
        checked.map_err(|it| TestSetError::Engine(self.report.name.clone(), it))?;
        self.cache.open()
    }

    pub(crate) fn send(&self, progress: Progress) -> Result<Vec<(usize, Message)>, Message> {
        let (name, count, done) = (&self.report.name, self.unsent.len(), AtomicUsize::new(0));
        let keep = |first: usize, outputs: Vec<_>| {
            let count = outputs.len();
            let kept = self.cache.add(&self.unsent[first..], outputs);
            // Only now, so that a cancelled run loses nothing that it has paid for.
            done.fetch_add(count, Ordering::Relaxed);
            postedit_work::advance(count);
            kept.map_err(|it| it.to_string())
        };
        let waiting = |reason: &str, wait: std::time::Duration| {
            let seconds = wait.as_secs_f32();
            progress(&format!("{name}: {reason}; waiting {seconds:.0} s"));
        };
        let result = self.engine.translate(&self.unsent, &keep, &waiting);
        result.map_err(|reason| {
            let done = done.into_inner();
            reason.at(format!(
                "engine {name} stopped after {done} of {count} texts"
            ))
        })
    }

    fn fill(&mut self, segments: &mut [Segment], refused: &[(usize, Message)]) {
        let (name, kind) = (&self.report.name, self.engine.settings.kind.name());
        let column = Arc::<str>::from(provenance_column(name));
        let reasons: std::collections::HashMap<_, _> = refused
            .iter()
            .map(|(index, reason)| (self.unsent[*index].clone(), reason))
            .collect();
        self.unsent = Vec::new();
        for (row, ref passage) in std::mem::take(&mut self.wanted) {
            let segment = &mut segments[row];
            let Some(entry) = self.cache.get(passage) else {
                let place = match (&segment.document, &segment.segment) {
                    (Some(document), Some(id)) => format!("{document}, segment {id}"),
                    _ => segment.origin.to_string(),
                };
                if let Some(&reason) = reasons.get(passage) {
                    self.report.refused.push(reason.clone().at(&place));
                }
                continue;
            };
            self.report.markup_changed += usize::from(markup(&passage.text) != markup(&entry.text));
            let model = entry.model.or_else(|| self.engine.settings.model.clone());
            let model = model.map(|it| format!(" {it}")).unwrap_or_default();
            let made_by = format!("{kind}{model}, {}, settings {}", entry.date, self.cache.id);
            if self.engine.takes_tags && !segment.tags.source.is_empty() {
                let output = TaggedText::source_of(segment).unmark(&entry.text);
                // Even with none, so that the checks know that they were lost.
                segment.set_output(name, output.text, Some(output.tags));
            } else {
                segment.set_output(name, entry.text, None);
            }
            segment.other.retain(|it| it.0 != column);
            segment.other.reserve_exact(1);
            segment.other.push((column.clone(), Value::Text(made_by)));
        }
    }
}

/// A text with up to `reach` texts of its document on either side, or nothing if it has none.
fn context(document: &IndexSet<&str>, text: &str, reach: usize) -> String {
    let place = document.get_index_of(text).unwrap_or_default();
    let around = &document[place.saturating_sub(reach)..(place + reach + 1).min(document.len())];
    match around.len() {
        2.. => around.iter().join("\n"),
        _ => String::new(),
    }
}

/// The markup in a text, in an order that does not depend on the word order.
fn markup(text: &str) -> Vec<String> {
    let mut placeholders = Placeholders::default();
    let marked = placeholders.mark(text, &[]);
    let (_, tags) = placeholders.unmark(&marked);
    tags.into_iter().map(|tag| tag.code).sorted().collect()
}
