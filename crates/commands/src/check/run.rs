//! Checks segments a batch at a time as they are read, and adds them up.

use std::collections::BTreeMap;

use postedit_checks::{Check, Consistency, InlineTags, Row, Tally, score};
use postedit_core::{Lang, Segment, Tag, TagKind, Tags, words};
use postedit_files::{FileError, Input, Reading, Receiver};
use postedit_formats::Sink;
use postedit_report::checks::CheckReport;
use rayon::prelude::*;

use super::language_tool::LanguageTool;
use super::messages::{Form, Messages};
use super::rows::RowMaker;
use super::{CheckError, Checked, Checkers, Request, Rules, Split, json, saving};

/// How many segments are checked side by side.
const BATCH: usize = 4096;

/// The most engines, languages and parts that one report holds.
const MAX_VERSIONS: usize = 2000;

pub(super) struct Run<'a> {
    options: &'a Request,
    language_tool: Option<LanguageTool>,
    checkers: Checkers,
    consistency: Consistency,
    maker: RowMaker,
    messages: Messages,
    batch: Vec<(Segment, Form)>,
    /// The locked segments of the sound files, and of the one that is being read.
    locked: [usize; 2],
    tally: Tally,
    /// The tally at the end of the last sound file.
    kept: Tally,
    json: Option<json::Segments>,
    tables: Option<saving::Tables>,
    failure: Option<CheckError>,
}

impl<'a> Run<'a> {
    pub fn new(mut rules: Rules, options: &'a Request) -> Result<Self, CheckError> {
        if let Some(check) = options
            .gate
            .checks
            .iter()
            .find(|&&it| rules.profile.points(it) == 0.0)
        {
            return Err(CheckError::GateOnIdleCheck(check.id()));
        }
        let points = rules.profile.points(Check::Grammar);
        let address = options.language_tool.as_ref().filter(|_| points > 0.0);
        if address.is_some() {
            rules
                .profile
                .attach("grammar by LanguageTool".into(), b"LanguageTool");
        } else if options.language_tool.is_some() {
            rules.note("LanguageTool was not asked: the profile turns grammar off.".into());
        }
        Ok(Self {
            language_tool: address
                .map(|it| LanguageTool::connect(it, points))
                .transpose()?,
            consistency: Consistency::new(&rules.profile),
            maker: RowMaker::new(&options.texts, options.split.as_ref()),
            messages: Messages::default(),
            batch: Vec::new(),
            locked: [0; 2],
            tally: Tally::default(),
            kept: Tally::default(),
            json: options.keeps_json.then(json::Segments::default),
            tables: options.out.is_some().then(saving::Tables::default),
            failure: None,
            options,
            checkers: Checkers::new(rules),
        })
    }

    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<(), CheckError>) {
        if self.failure.is_none() {
            self.failure = step(self).err();
        }
        self.batch.clear();
    }

    fn check_batch(&mut self) -> Result<(), CheckError> {
        self.batch.iter().for_each(|it| self.maker.learn(&it.0));
        let mut rows: Vec<_> = self
            .batch
            .iter_mut()
            .map(|it| self.maker.row(&mut it.0))
            .collect();
        rows.iter()
            .try_for_each(|it| self.checkers.prepare(&it.langs))?;
        rows.par_iter_mut()
            .zip(&self.batch)
            .with_min_len(64)
            .for_each(|(row, (segment, form))| {
                let checker = self.checkers.get(&row.langs);
                row.words = words::count(&row.source);
                for translation in &mut row.translations {
                    let stands_alone = |it: &Tag| it.kind == TagKind::Placeholder;
                    let of_mt = segment.tags.of_output(&translation.name, &translation.text);
                    let of_mt =
                        of_mt.map(|own| Tags::new(segment.tags.source.clone(), own.clone()));
                    let tags = match &segment.tags {
                        tags if tags.is_empty() => InlineTags::None,
                        tags if self.maker.is_target(translation) => InlineTags::Known(tags),
                        _ if let Some(tags) = &of_mt => InlineTags::Known(tags),
                        tags if tags.source.iter().any(stands_alone) => InlineTags::Lost,
                        _ => InlineTags::None,
                    };
                    let context = form.context.with(tags);
                    translation.findings =
                        checker.check_in(&row.source, &translation.text, &context);
                }
            });
        self.ask_language_tool(&mut rows)?;
        for (row, (segment, form)) in rows.iter_mut().zip(&self.batch) {
            row.number = self.tally.rows + 1;
            for translation in &mut row.translations {
                // Each person and each engine is held to their own earlier translations.
                let scope = (
                    &row.langs,
                    &row.part,
                    &translation.name,
                    &segment.participant,
                    &segment.engine,
                    &segment.condition,
                    &form.identity,
                );
                translation.findings.extend(self.consistency.check(
                    scope,
                    row.number,
                    &row.source,
                    &translation.text,
                ));
                translation.score = score(&translation.findings, row.words);
                translation.triage = self
                    .checkers
                    .rules
                    .profile
                    .triage(&translation.findings, row.words);
            }
            self.tally.add(row);
            if self.tally.versions.len() > MAX_VERSIONS {
                return Err(CheckError::TooManyVersions(MAX_VERSIONS));
            }
            self.json
                .iter_mut()
                .try_for_each(|it| it.push(row))
                .map_err(FileError::Spool)?;
            self.tables
                .iter_mut()
                .try_for_each(|it| it.push(row))
                .map_err(FileError::Spool)?;
        }
        Ok(())
    }

    fn ask_language_tool(&mut self, rows: &mut [Row]) -> Result<(), CheckError> {
        let Some(server) = &self.language_tool else {
            return Ok(());
        };
        let mut by_language: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for row in rows {
            let Some(code) = row.langs[1].as_ref().and_then(|it| server.code(it)) else {
                let name = row.langs[1]
                    .as_ref()
                    .map_or("rows that name no language".into(), Lang::name);
                self.checkers.rules.note(
                    format!("LanguageTool did not check {name}: the server has no rules for that.")
                        .into(),
                );
                continue;
            };
            let filled = row.translations.iter_mut().filter(|it| !it.text.is_empty());
            by_language.entry(code).or_default().extend(filled);
        }
        by_language
            .into_iter()
            .try_for_each(|(code, mut all)| server.check(code, &mut all))
    }

    pub fn finish(mut self, reading: Reading) -> Result<Checked, CheckError> {
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let options = self.options;
        let [locked, _] = self.locked;
        if locked > 0 {
            let note = format!(
                "Segments that are locked or not to be translated were not checked: {locked}."
            );
            self.checkers.rules.note(note.into());
        }
        let is_all_locked = locked > 0 && self.tally.rows == 0;
        if !(is_all_locked || self.maker.has_seen_texts() && self.maker.has_seen_source) {
            let files: Vec<_> = reading.files.iter().take(3).map(Input::to_string).collect();
            return Err(match self.maker.has_seen_texts() {
                true => CheckError::NoSources(files.join(", ")),
                false => CheckError::NoTranslations(files.join(", ")),
            });
        }
        if let Some(Split::Column(name)) = &options.split {
            if !is_all_locked && self.tally.versions.iter().all(|it| it.part.is_none()) {
                return Err(CheckError::NoSuchColumn(name.clone()));
            }
            if options.is_over_time {
                self.tally.sort_parts();
            }
        }
        if let (true, Some(why)) = (
            options.gate.checks.contains(&Check::Spelling),
            self.checkers.rules.unspelt,
        ) {
            return Err(CheckError::GateWithoutSpelling(why));
        }
        if let (true, Some(why)) = (
            options.gate.checks.contains(&Check::Terminology),
            self.checkers.rules.unapplied,
        ) {
            return Err(CheckError::GateWithoutTerms(why));
        }
        let unread = reading.failures.iter().map(|it| {
            let file = postedit_files::file_name(it.file());
            format!("Incomplete: {file} could not be read.")
        });
        let profile = &self.checkers.rules.profile;
        let mut report = CheckReport {
            tally: self.tally,
            profile_name: postedit_files::file_name(profile.name()),
            profile_hash: profile.hash(),
            profile_changes: profile.changes(),
            notes: unread
                .chain(
                    self.checkers
                        .rules
                        .notes
                        .iter()
                        .map(|note| note.worded(options.wording)),
                )
                .collect(),
            is_over_time: options.is_over_time,
            gate: None,
        };
        report.gate = options.gate.failures(&report);
        Ok(Checked {
            report,
            reading,
            page: None,
            json: self.json,
            tables: self.tables,
        })
    }
}

impl Sink for Run<'_> {
    fn add(&mut self, segment: Segment) {
        if segment.provenance.locked == Some(true) {
            // It still shows which columns its file has.
            self.maker.learn(&segment);
            self.locked[1] += 1;
            return;
        }
        self.batch.extend(self.messages.forms(segment));
        if self.batch.len() >= BATCH {
            self.attempt(Self::check_batch);
        }
    }
}

impl Receiver for Run<'_> {
    fn end_file(&mut self, is_sound: bool) {
        let locked = std::mem::take(&mut self.locked[1]);
        self.attempt(|run| {
            if is_sound {
                run.check_batch()?;
                run.locked[0] += locked;
                run.kept.clone_from(&run.tally);
            } else {
                run.tally.clone_from(&run.kept);
                run.consistency = Consistency::new(&run.checkers.rules.profile);
            }
            run.json
                .iter_mut()
                .try_for_each(|it| it.end_file(is_sound))
                .map_err(FileError::Spool)?;
            Ok(run
                .tables
                .iter_mut()
                .try_for_each(|it| it.end_file(is_sound))
                .map_err(FileError::Spool)?)
        });
    }
}
