//! Scores the engines of a segment table, language by language.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use postedit_core::{ConditionId, Message, Segment, Value, group_by};
use postedit_files::{Inputs, is_post_edit};
use postedit_metrics::significance::Method;
use postedit_metrics::{External, Metric, Scorer};

use super::board::{Board, Subject, TextName};
use super::comet_column::{CometColumn, Translation};
use super::sheet::Sheet;
use super::{Against, ScoreError, ScoreOptions, Scores};

/// What one row has to compare.
struct Outputs<'a> {
    row: &'a Segment,
    references: Vec<&'a str>,
    /// The engines, by their number, and their texts.
    systems: Vec<usize>,
    texts: Vec<&'a str>,
}

/// One language's rows, grouped by the piece of source text that they translate.
struct Corpus<'a> {
    engines: IndexSet<&'a str>,
    texts: Vec<Vec<Outputs<'a>>>,
}

pub(super) fn score(inputs: &Inputs, options: &ScoreOptions) -> Result<Scores, ScoreError> {
    let (rows, reading) = inputs.read(|table| table.keep_other_columns = true)?;
    let scratch = inputs.options.scratch.as_ref();
    let has_references = rows
        .iter()
        .any(|it| !references(it, Against::Reference).is_empty());
    let against = options.against.unwrap_or(if has_references {
        Against::Reference
    } else {
        Against::Target
    });

    let has_against = rows.iter().any(|it| !references(it, against).is_empty());
    if options.comet_index().is_some() && rows.iter().all(|it| it.source.is_none()) {
        return Err(ScoreError::NoSource);
    }
    let comet = match options.reference_metric() {
        Some(_) if !has_against => None,
        _ => CometColumn::open(options, has_against)?,
    };
    let compares = options.reference_metric().is_some()
        || comet.as_ref().is_none_or(|it| it.run.needs_reference());
    let compared = Some(against).filter(|_| compares);

    let by_lang = group_by(&rows, |&row| {
        let target_lang = row.target_lang.as_ref().or(options.lang.as_ref());
        (target_lang, row.source_lang.as_ref())
    });
    let mut parts = Vec::new();
    for ((target_lang, source_lang), rows) in by_lang {
        let mut notes = Vec::new();
        let corpus = Corpus::new(&rows, compared, scratch, &mut notes);
        let counts = corpus.outputs().map(|it| it.references.len());
        let subject = Subject {
            source_lang: source_lang.cloned(),
            target_lang: target_lang.cloned(),
            against: compared,
            references: counts.max().unwrap_or(1),
            texts: corpus.names(),
        };
        let sheet =
            (!corpus.texts.is_empty()).then(|| corpus.measure(&subject, options, &mut notes));
        parts.push((corpus, subject, sheet.transpose()?, notes));
    }
    let mut scores = Scores {
        reading,
        ..Scores::default()
    };
    if let Some(comet) = comet {
        let sheets = (parts.iter_mut())
            .filter_map(|(corpus, _, sheet, _)| Some((sheet.as_mut()?, corpus.translations())));
        scores.notes = comet.fill(sheets.collect())?;
    }
    for (_, subject, sheet, mut notes) in parts {
        let lang = subject.target_lang.as_ref();
        let prefix = lang
            .map(|it| format!("{}: ", it.name()))
            .unwrap_or_default();
        let test = Some(options.paired.unwrap_or(Method::Bootstrap));
        let board = sheet.map(|sheet| Board::new(sheet, subject, test, options, &mut notes));
        scores.boards.extend(board);
        let notes = notes.into_iter();
        (scores.notes).extend(notes.map(|note| Message::new(&prefix).then(note)));
    }
    if scores.boards.is_empty() && !compares {
        return Err(ScoreError::NothingToCompare("source"));
    }
    if scores.boards.is_empty() {
        let has = |column| rows.iter().any(|it| !references(it, column).is_empty());
        let mut columns = [Against::Reference, Against::Target].into_iter();
        if let Some(found) = columns.find(|&it| has(it) && !has(against)) {
            return Err(ScoreError::OnlyOtherColumn {
                wanted: against.name(),
                found: found.name(),
            });
        }
        return Err(ScoreError::NothingToCompare(
            options.against.map_or("reference or target", Against::name),
        ));
    }
    match options
        .extras
        .iter()
        .find(|it| !it.files.is_empty() || !scores.has_external(&it.name))
    {
        Some(extra) => Err(ScoreError::NoSuchScore(extra.name.clone())),
        None => Ok(scores),
    }
}

/// Each engine's score under each metric, and nothing for single segments. The rows are in one language, and have
/// the same engines' outputs in the same order.
pub(crate) fn totals(
    rows: &[Segment],
    options: &ScoreOptions,
) -> Result<Vec<Vec<Option<f64>>>, ScoreError> {
    const BATCH: usize = 4096;
    let referenced = rows
        .iter()
        .filter(|row| !references(row, Against::Reference).is_empty());
    let rows = Vec::from_iter(referenced);
    let Some(first) = rows.first() else {
        return Ok(Vec::new());
    };
    let samples = rows
        .iter()
        .map(|row| references(row, Against::Reference)[0]);
    let metrics = options.metrics_for(first.target_lang.as_ref(), samples, &mut Vec::new());
    let engines = first.outputs.iter().map(|(engine, _)| engine.to_string());
    let mut sheet = Sheet::new(metrics, engines.collect(), false);
    for batch in rows.chunks(BATCH) {
        sheet.add(batch.len(), |scorer, index, (_, metric), out| {
            let row = batch[index];
            let outputs = Outputs {
                row,
                references: references(row, Against::Reference),
                systems: Vec::new(),
                texts: row.outputs.iter().map(|(_, text)| text.as_str()).collect(),
            };
            out.copy_from_slice(&outputs.measure(metric, scorer)?);
            Ok(())
        })?;
    }
    let of_metric = |(index, metric): (usize, &Metric)| {
        let score = |system| metric.score(sheet.statistics(&sheet.totals, index, system));
        (0..sheet.systems.len()).map(score).collect()
    };
    Ok(sheet.metrics.iter().enumerate().map(of_metric).collect())
}

/// A row's references: the column of that name, and any named `reference:NAME`.
fn references(row: &Segment, against: Against) -> Vec<&str> {
    let others = row.other.iter().filter_map(|(header, cell)| match cell {
        Value::Text(text) if header.to_lowercase().starts_with("reference:") => Some(text.as_str()),
        _ => None,
    });
    match against {
        Against::Reference => row.reference.as_deref().into_iter().chain(others).collect(),
        Against::Target => row.target.as_deref().into_iter().collect(),
    }
}

impl<'a> Corpus<'a> {
    /// Without a column that is `compared` with, no row needs a reference.
    fn new(
        rows: &[&'a Segment],
        compared: Option<Against>,
        scratch: Option<&ConditionId>,
        notes: &mut Vec<Message>,
    ) -> Self {
        let against = compared.unwrap_or(Against::Reference);
        let mut columns: HashMap<_, IndexSet<_>> = HashMap::new();
        for row in rows {
            let is_work = row.engine.is_some() || row.condition.is_some() || row.target.is_some();
            let names = columns.entry(&row.origin.file).or_default();
            names.extend((row.mt.is_some() && !is_work).then_some("mt"));
            names.extend(row.outputs.iter().map(|(engine, _)| engine.as_str()));
        }
        let (mut engines, mut texts, mut met) = (
            IndexSet::new(),
            IndexMap::<_, Vec<Outputs>>::new(),
            HashMap::new(),
        );
        let (mut unmatched, mut empty) = (0, 0);
        for &row in rows {
            let mut outputs = outputs(row, &columns[&row.origin.file], against, scratch);
            let references = references(row, against);
            let is_usable = compared.is_none() || !references.is_empty();
            let Some(&(first, _)) = outputs.first().filter(|_| is_usable) else {
                unmatched += usize::from(!outputs.is_empty());
                continue;
            };
            // A sentence that one person or engine meets twice is two texts.
            let key = (&row.document, &row.segment, &row.source, &row.reference);
            let repeat = *met
                .entry((key, &row.participant, first))
                .and_modify(|it| *it += 1)
                .or_insert(0);
            let text = texts.entry((key, repeat)).or_default();
            // Several people's rows repeat one output and its reference, but each post-edit is new.
            outputs.retain(|&(engine, output)| {
                let mut earlier = text.iter().flat_map(|it| it.systems.iter().zip(&it.texts));
                against == Against::Target
                    || !earlier.any(|(&system, &it)| (engines[system], it) == (engine, output))
            });
            empty += outputs
                .iter()
                .filter(|(_, output)| output.is_empty())
                .count();
            let number = |(engine, output)| (engines.insert_full(engine).0, output);
            let (systems, texts) = outputs.into_iter().map(number).unzip();
            text.push(Outputs {
                row,
                references,
                systems,
                texts,
            });
        }
        if unmatched > 0 {
            notes.push(
                format!(
                    "rows left out because they have no {}: {unmatched}",
                    against.name()
                )
                .into(),
            );
        }
        if empty > 0 {
            notes.push(format!("empty cells scored as empty translations: {empty}").into());
        }
        Self {
            engines,
            texts: texts.into_values().collect(),
        }
    }

    fn outputs(&self) -> impl Iterator<Item = &Outputs<'a>> {
        self.texts.iter().flatten()
    }

    fn translations(&self) -> Vec<Translation<'_>> {
        let mut translations = Vec::new();
        for (segment, text) in self.texts.iter().enumerate() {
            for outputs in text {
                let engines = outputs.systems.iter().zip(&outputs.texts);
                translations.extend(engines.map(|(&system, mt)| Translation {
                    segment,
                    system,
                    source: outputs.row.source.as_deref(),
                    mt,
                    references: &outputs.references,
                }));
            }
        }
        translations
    }

    fn names(&self) -> Vec<TextName> {
        let name = |text: &Vec<Outputs>| TextName {
            line: text[0].row.origin.line,
            document: text[0].row.document.clone(),
            segment: text[0].row.segment.clone(),
            systems: text.iter().flat_map(|it| it.systems.clone()).collect(),
        };
        self.texts.iter().map(name).collect()
    }

    fn measure(
        &self,
        subject: &Subject,
        options: &ScoreOptions,
        notes: &mut Vec<Message>,
    ) -> Result<Sheet, ScoreError> {
        let samples = self
            .outputs()
            .filter_map(|it| it.references.first().copied());
        let mut metrics = options.metrics_for(subject.target_lang.as_ref(), samples, notes);
        let given = self.given_scores(options, notes);
        given
            .keys()
            .for_each(|name| options.add_external(name, &mut metrics));
        let mut sheet = Sheet::new(
            metrics,
            self.engines.iter().map(ToString::to_string).collect(),
            true,
        );
        sheet.add(self.texts.len(), |scorer, text, (index, metric), out| {
            for outputs in &self.texts[text] {
                let found = match index.checked_sub(options.metrics.len()) {
                    Some(external) => outputs.read(metric, &given[external])?,
                    None => outputs.measure(metric, scorer)?,
                };
                for (&system, found) in outputs.systems.iter().zip(found.chunks(metric.width())) {
                    let sums = out[system * metric.width()..].iter_mut();
                    sums.zip(found).for_each(|(sum, it)| *sum += it);
                }
            }
            Ok(())
        })?;
        Ok(sheet)
    }

    /// The scores from elsewhere, each with its columns. A column is one engine's, or else the row's.
    fn given_scores(
        &self,
        options: &ScoreOptions,
        notes: &mut Vec<Message>,
    ) -> IndexMap<String, Vec<(&'a str, Option<usize>)>> {
        let cells = self.outputs().flat_map(|it| &it.row.other);
        let numeric =
            cells.filter(|(_, cell)| External::read_cell(cell).is_ok_and(|it| it.is_some()));
        let mut given: IndexMap<_, Vec<_>> = IndexMap::new();
        for header in numeric
            .map(|(header, _)| &**header)
            .collect::<IndexSet<_>>()
        {
            let of_engine = header.rsplit_once(':').and_then(|(name, engine)| {
                Some((
                    name,
                    self.engines
                        .iter()
                        .position(|it| it.eq_ignore_ascii_case(engine.trim()))?,
                ))
            });
            let (name, engine) = of_engine.map_or((header, None), |(name, it)| (name, Some(it)));
            let is_asked_for = options
                .extras
                .iter()
                .any(|it| it.name.eq_ignore_ascii_case(name.trim()));
            let is_known =
                External::recognised(name).is_some() && !External::is_derived_field(header);
            if !is_asked_for && !is_known {
                continue;
            }
            let has_one_engine = |it: &Outputs| {
                it.systems.len() == 1 && it.row.other.iter().any(|(other, _)| **other == *header)
            };
            if engine.is_none() && !self.outputs().any(has_one_engine) {
                notes.push(format!(
                    "the column {header} is left out, as its rows have several engines; give each \
                     a column {header}:NAME, such as {header}:{}",
                    self.engines[0]
                ).into());
                continue;
            }
            given
                .entry(name.to_owned())
                .or_default()
                .push((header, engine));
        }
        given
    }
}

/// The engines and outputs that a row has to compare, given its file's columns of MT.
fn outputs<'a>(
    row: &'a Segment,
    columns: &IndexSet<&'a str>,
    against: Against,
    scratch: Option<&ConditionId>,
) -> Vec<(&'a str, &'a str)> {
    let is_post_edit = is_post_edit(row, scratch);
    let edited = row
        .engine
        .as_ref()
        .map(|it| it.as_str())
        .or(row.condition.as_ref().map(|it| it.as_str()));
    let is_named = row.engine.is_some();
    match (row.draft(), against) {
        (_, Against::Target) if !is_post_edit => Vec::new(),
        // A post-edit favours the engine that it was made from, so it judges only that one.
        (Some(draft), Against::Target) => vec![(edited.unwrap_or("mt"), draft)],
        _ if !columns.is_empty() => {
            let text = |engine| {
                let named = row.outputs.iter().find(|it| it.0.as_str() == engine);
                let plain = row.mt.as_deref().filter(|_| engine == "mt");
                named.map(|it| &*it.1).or(plain).unwrap_or_default()
            };
            columns
                .iter()
                .map(|&engine| (engine, text(engine)))
                .collect()
        }
        (Some(draft), _) if is_post_edit || is_named => vec![(edited.unwrap_or("mt"), draft)],
        (None, _) if is_post_edit && is_named => {
            edited.map(|engine| (engine, "")).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

impl Outputs<'_> {
    fn measure(&self, metric: &Metric, scorer: &mut Scorer) -> Result<Vec<f64>, ScoreError> {
        let mut found = vec![0.0; self.texts.len() * metric.width()];
        match scorer.measure(metric, &self.texts, &self.references, &mut found) {
            Ok(()) => Ok(found),
            Err(refusal) => Err(ScoreError::TooLong {
                origin: self.row.origin.clone(),
                metric: metric.label().into(),
                cause: refusal.cause,
            }),
        }
    }

    fn read(
        &self,
        metric: &Metric,
        columns: &[(&str, Option<usize>)],
    ) -> Result<Vec<f64>, ScoreError> {
        let mut found = Vec::new();
        for &system in &self.systems {
            // A column of the row's own says nothing of one engine among several.
            let fits =
                |engine: Option<usize>| engine.map_or(self.systems.len() == 1, |it| it == system);
            let is_wanted = |header: &str| {
                columns
                    .iter()
                    .any(|&(it, engine)| it == header && fits(engine))
            };
            let cell = self.row.other.iter().find(|(header, _)| is_wanted(header));
            let score = cell
                .map_or(Ok(None), |(_, cell)| External::read_cell(cell))
                .map_err(|cause| ScoreError::NotAScore {
                    origin: self.row.origin.clone(),
                    name: metric.name().into(),
                    cause,
                })?;
            found.extend(score.map_or([0.0; 2], |it| [it, 1.0]));
        }
        Ok(found)
    }
}
